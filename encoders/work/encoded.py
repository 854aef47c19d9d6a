"""The user's table with its categorical columns encoded, unscaled."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from encoders.arrays import Ints
from encoders.experiment.settings import Settings
from encoders.insight.candidates import candidate
from encoders.messages import InputError, counted, quote, quoted
from encoders.methods.codebook import Codebook, Encoding
from encoders.methods.training import Training
from encoders.table.column import Table
from encoders.table.copies import keep_copies_together
from encoders.table.dataset import Dataset, build_dataset
from encoders.table.derive import with_derived
from encoders.table.grid import distinct_names
from encoders.table.tagging import TaggedTable
from encoders.table.tags import Role, Tags

_CELLS_PER_BATCH = 20_000_000


def whole_table_training(dataset: Dataset, settings: Settings, for_linear_model: bool = False) -> Training:
    """All rows as training rows, for showing and for downloads."""
    if settings.split.keep_copies_together and not for_linear_model:
        dataset = keep_copies_together(dataset)
    rows = np.arange(dataset.rows)
    return Training(dataset, rows, settings.seed, settings.levels, for_linear_model, not _is_sorted_by_target(dataset))


def _is_sorted_by_target(dataset: Dataset) -> bool:
    """In such a file, numbering levels by first appearance would carry the target into the codes."""
    if dataset.target is None or dataset.rows < 30:
        return False
    target, position = dataset.target, np.linspace(0, 1, dataset.rows)
    sides = [target.values > np.median(target.values)] if target.task == "regression" else target.columns == 1
    for side in sides:
        if 0 < (count := side.sum()) < dataset.rows:
            # In a sorted file the two sides' mean positions lie half the file apart, however rare one side is.
            apart = abs(position[side].mean() - position[~side].mean())
            if apart > max(0.2, 4 * np.sqrt((1 / count + 1 / (dataset.rows - count)) / 12)):
                return True
    return False


@dataclass(frozen=True, eq=False)
class EncodedTable:
    """Every row of the table, in order. Training rows carry their cross-fitted values."""

    table: Table
    tags: Tags
    encoding: Encoding
    training_rows: Ints
    notes: tuple[str, ...]
    keep_ignored: bool = False

    @cached_property
    def _all_rows(self) -> Dataset:
        roles: dict[str, Role] = {
            name: "nominal" if role == "ordinal" else role for name, role in self.tags.roles.items()
        }
        return build_dataset(
            self.table, Tags(roles={name: roles[name] for name in self.table.columns if name in roles})
        )

    @cached_property
    def _parts(self) -> list[str | Codebook]:
        """In the table's order: columns that pass through by name, and codebooks in place of their columns."""
        books = {book.sources: book for book in self.encoding.codebooks}
        parts: list[str | Codebook] = []
        for name in self.table.columns:
            role = self.tags.roles.get(name, "ignore")
            if (name,) in books:
                parts.append(books.pop((name,)))
            elif (role in ("numeric", "target", "time") and name not in self.encoding.dropped_numbers) or (
                role == "ignore" and (self.keep_ignored or name == self.tags.group)
            ):
                parts.append(name)
        return [*parts, *books.values()]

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

    def batches(self, most_rows: int | None = None) -> Iterator[pa.Table]:
        """In pieces, so that a very wide table is never whole in memory."""
        dataset, total = self._all_rows, min(self.table.rows, most_rows or self.table.rows)
        indexed = {book: book.for_feature(dataset.feature(*book.sources)) for book in self.encoding.codebooks}
        position = np.full(self.table.rows, -1)
        position[self.training_rows] = np.arange(len(self.training_rows))
        step = max(_CELLS_PER_BATCH // max(len(self.column_names), 1), 1)
        for start in range(0, total, step):
            rows = slice(start, min(start + step, total))
            columns = []
            for part in self._parts:
                if isinstance(part, Codebook):
                    values = indexed[part].table(dataset.feature(*part.sources).codes[rows])
                    own = position[rows]
                    if part.training is not None:
                        values[own >= 0] = part.training[own[own >= 0]]
                    columns += list(np.ascontiguousarray(values.T) + 0.0)
                elif part in dataset.number_names:
                    columns.append(pa.array(dataset.numbers[dataset.number_names.index(part), rows], from_pandas=True))
                else:
                    columns.append(pa.array(self.table[part].cells(rows), from_pandas=True))
            yield pa.table(columns, names=self.column_names)

    def for_table(self, other: Table) -> "EncodedTable":
        """A second table, such as a test set, through the same codebooks. Its target is never used."""
        derived = {each.name for each in self.tags.derived}
        needed = {
            *self.tags.having("nominal", "ordinal", "numeric"),
            *(name for each in self.tags.derived for name in each.sources),
        }
        by_name = {name.casefold(): column for name, column in other.columns.items()}
        own = [name for name in self.table.columns if name not in derived]
        found = {name: other.columns.get(name) or by_name.get(name.casefold()) for name in own}
        if absent := [name for name, column in found.items() if column is None and name in needed]:
            raise InputError(f"The second file lacks {quoted(absent, 20)}. It needs every column that is in use.")
        columns = {name: replace(column, name=name) for name, column in found.items() if column}
        table = with_derived(replace(other, columns=columns), self.tags.derived, reference=self.table)
        second = replace(self, table=table, training_rows=np.arange(0))
        notes = list(other.notes)
        for book in self.encoding.codebooks:
            feature = second._all_rows.feature(*book.sources)
            indexed = book.for_feature(feature)
            codes = feature.codes[(indexed.counts[indexed.row_of] == 0)[feature.codes]]
            if len(codes):
                names = [feature.labels[code] for code in np.unique(codes)[:4]]
                levels = counted(len(np.unique(codes)), "level")
                notes.append(
                    f"In {quote(book.name)}, {counted(len(codes), 'row')} had {levels} unseen in "
                    f"training, such as {quoted(names)}."
                )
        if extra := [name for name, column in other.columns.items() if column not in found.values()]:
            notes.append(f"Left out columns that the first table does not have: {quoted(extra)}.")
        return replace(second, notes=tuple(notes))


def encode_table(tagged: TaggedTable, settings: Settings, encoder: str, keep_ignored: bool = False) -> EncodedTable:
    tagged.dataset.require_categories()
    training = whole_table_training(tagged.dataset, settings)
    encoding = candidate(encoder, settings).fit(training)
    notes = [book.note for book in encoding.codebooks if book.note]
    if not training.in_file_order and any(book.encoder == "label" for book in encoding.codebooks):
        notes.append("The file is sorted by the target, so labels were numbered in a shuffled order.")
    if (untrained := tagged.table.rows - training.dataset.rows) > 0:
        notes.append(f"{counted(untrained, 'row')} that cannot be trained on were encoded as new rows.")
    if not keep_ignored and (ignored := [name for name in tagged.tags.having("ignore") if name != tagged.tags.group]):
        notes.append(f"Ignored columns are left out: {quoted(ignored)}.")
    return EncodedTable(
        tagged.table,
        tagged.tags,
        encoding,
        training.dataset.table_rows,
        tuple(dict.fromkeys(notes)),
        keep_ignored,
    )
