"""The user's table with its categorical columns encoded. Nothing is scaled, but a mix's weights are applied."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from encoders.arrays import Ints
from encoders.experiment.design import Lookup
from encoders.experiment.pipeline import Pipeline
from encoders.lab.whole_table import fitting_notes, schema_for
from encoders.messages import InputError
from encoders.methods.codebook import Codebook, Encoding, dense
from encoders.notes import About, Note, note
from encoders.table.dataset import Dataset, build_dataset
from encoders.table.files.grid import distinct_names
from encoders.table.new_file.new_rows import NewRows
from encoders.table.schema import Schema
from encoders.table.tagging import CHOSEN, TaggedTable

_CELLS_PER_BATCH = 20_000_000


@dataclass(frozen=True, eq=False)
class EncodedTable:
    """Every row of the table, in order. Training rows carry their cross-fitted values."""

    schema: Schema
    encoding: Encoding
    dataset: Dataset  # of every row
    passed: dict[str, pa.Array]  # the columns that models do not see, and that are kept
    training_rows: Ints
    notes: tuple[Note, ...]

    @cached_property
    def _parts(self) -> list[str | Codebook]:
        """In the table's order: columns that pass through by name, and codebooks in place of their columns."""
        numbers = set(self.dataset.number_names) - set(self.encoding.dropped_numbers)
        parts: list[str | Codebook] = []
        for name in self.schema.by_name:
            if name in numbers or name in self.passed:
                parts.append(name)
            parts += [book for book in self.encoding.codebooks if book.sources == (name,)]
        return [*parts, *(book for book in self.encoding.codebooks if book not in parts)]

    @cached_property
    def column_names(self) -> list[str]:
        """The table's own names are never changed; an encoded name that would collide gets a number."""
        kept = [part for part in self._parts if isinstance(part, str)]
        encoded = [name for part in self._parts if isinstance(part, Codebook) for name in part.column_names]
        renamed = iter(distinct_names([*kept, *encoded])[len(kept) :])
        return [
            name
            for part in self._parts
            for name in ([part] if isinstance(part, str) else [next(renamed) for _ in range(part.width)])
        ]

    def batches(self) -> Iterator[pa.Table]:
        """In pieces, so that a very wide table is never whole in memory."""
        dataset, total = self.dataset, self.dataset.rows
        lookups = {book: Lookup.of(book, dataset) for book in self.encoding.codebooks}
        position = np.full(total, -1)
        position[self.training_rows] = np.arange(len(self.training_rows))
        step = max(_CELLS_PER_BATCH // max(len(self.column_names), 1), 1)
        for start in range(0, total, step):
            rows = slice(start, min(start + step, total))
            columns = []
            for part in self._parts:
                if isinstance(part, Codebook):
                    values = dense(lookups[part][rows].spelled_out())
                    own = position[rows]
                    if part.training is not None:
                        values[own >= 0] = part.training[own[own >= 0]]
                    columns += list(np.ascontiguousarray(values.T) * (part.weight or 1) + 0.0)
                elif part in dataset.number_names:
                    columns.append(pa.array(dataset.numbers[dataset.number_names.index(part), rows], from_pandas=True))
                else:
                    columns.append(self.passed[part][rows])
            yield pa.table(columns, names=self.column_names)

    def without_ignored(self, tagged: TaggedTable, keep_ids: bool = False) -> "EncodedTable":
        kept = tagged.ids if keep_ids else (tagged.tags.group,)
        left_out = [name for name in tagged.tags.having("ignore") if name not in kept]
        if not left_out:
            return self
        was_asked = all(tagged.reasons[name] == CHOSEN for name in left_out)
        said = note(About.IGNORED_COLUMNS, severity="info" if was_asked else "warning", names=left_out)
        passed = {name: values for name, values in self.passed.items() if name not in left_out}
        return replace(self, passed=passed, notes=(*self.notes, said))

    def for_new_rows(self, rows: NewRows) -> "EncodedTable":
        """Rows that were read through `schema`, such as a test set. Its target is never used."""
        passed = {name: rows.passed_through(name) for name in self.passed if rows.has(name)}
        return EncodedTable(self.schema, self.encoding, rows.dataset, passed, np.arange(0), rows.notes)


def encode_table(tagged: TaggedTable, pipeline: Pipeline) -> EncodedTable:
    """Return every row of the table under the pipeline's codebooks, with the ignored columns passed through."""
    table, tags, training = tagged.table, tagged.tags, pipeline.training
    encoding = pipeline.encoding
    if encoding.transformed:
        raise InputError("Your own transformer has no codebooks. Call its fit_transform.")
    notes, every_row = fitting_notes(training, encoding), tagged.dataset
    if untrained := table.rows - training.dataset.rows:
        notes.append(note(About.UNTRAINED_ROWS, rows=untrained))
        every_row = build_dataset(table, replace(tags, target=None, time=None))
    passed = {name: table[name].array() for name in tags.having("target", "time", "ignore")}
    schema = schema_for(tagged, tagged.dataset, encoding)
    return EncodedTable(schema, encoding, every_row, passed, training.dataset.table_rows, tuple(notes))
