"""New rows through the schema. A row's codes and numbers never depend on the other rows that came with it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from encoders.arrays import Floats, Ints
from encoders.messages import InputError, quoted, unknown
from encoders.notes import About, Note, note
from encoders.table.cells import Cells
from encoders.table.column import Column, Levels
from encoders.table.dataset import Dataset, Feature, text_feature
from encoders.table.dates import DAY_COUNTS
from encoders.table.derive import count_days, derive, reads_levels
from encoders.table.formats import Format
from encoders.table.new_file import changes
from encoders.table.new_file.alignment import Aligned, align
from encoders.table.new_file.corrections import Corrections
from encoders.table.new_file.new_cells import read_levels, read_numbers
from encoders.table.numbers import has_code_digits, matches
from encoders.table.options import ReadOptions
from encoders.table.profile import find_strays
from encoders.table.reading import Data
from encoders.table.schema import ColumnSchema, Schema
from encoders.table.suggesting.name_clues import ID_WORDS, words_in
from encoders.table.tags import FittedDerivation


@dataclass(frozen=True, eq=False)
class NewRows:
    dataset: Dataset
    notes: tuple[Note, ...]  # the gravest first
    schema: Schema
    aligned: Aligned
    reading: ReadOptions  # as the user set it

    @property
    def stops(self) -> list[Note]:
        """Return the changes that are too large to predict through without the user's consent."""
        return [each for each in self.notes if each.severity == "stop"]

    def has(self, name: str) -> bool:
        return name in self.aligned.positions

    def cells(self, name: str) -> Cells:
        """Return a column by its name in training, or else by its name in the new rows."""
        raw = self.aligned.raw
        if not self.has(name) and name not in raw.names:
            raise unknown("column in the new rows called", name, raw.names)
        return self.aligned.cells(name) if self.has(name) else raw.cells(raw.names.index(name))

    @cached_property
    def column_names(self) -> list[str]:
        """Return the names of all the new rows' columns in their order, as in training where they are known."""
        known = {position: name for name, position in self.aligned.positions.items()}
        return [known.get(position, name) for position, name in enumerate(self.aligned.raw.names)]

    @cached_property
    def ids(self) -> list[str]:
        """Return the columns that predictions carry unless others are chosen.

        They are the training table's ids, and the unused columns that are named like one.
        Failing those, it is the first unused column that tells all rows apart.
        """
        roles = {name: self.schema.by_name[name].role for name in self.aligned.positions}
        unused = [name for name in self.column_names if roles.get(name, "ignore") == "ignore"]
        named = [name for name in self.column_names if name in self.schema.ids or (name in unused and _is_id(name))]
        return named or list(islice((name for name in unused if _tells_rows_apart(self.cells(name))), 1))

    def passed_through(self, name: str) -> pa.Array | pa.ChunkedArray:
        """Return a column that models do not see, such as an id. It stays text unless every cell keeps its meaning."""
        cells, written = self.cells(name), self.schema.by_name[name].format if self.has(name) else Format()
        if cells.from_frame:
            return cells.array.cast(pa.string()) if pa.types.is_dictionary(cells.array.type) else cells.array
        distinct = cells.distinct
        values = np.full(len(distinct.cells), np.nan) if written.kind == "text" else written.values(distinct.texts)
        if written.kind != "text" and (find_strays(distinct.texts, values).any() or has_code_digits(distinct.texts)):
            written = replace(written, kind="text")
        return Column(name, written, distinct.codes, distinct.texts, values).array()


def _is_id(name: str) -> bool:
    words = words_in(name)
    return words[0] == "id" or words[-1] in ID_WORDS


def _tells_rows_apart(cells: Cells) -> bool:
    texts = cells.distinct.texts
    return len(texts) == len(cells.array) and not matches(texts, r"^$|^-?\d*[.,]\d+$").any()


def read_new_rows(data: Data, schema: Schema, corrections: Corrections | None = None) -> NewRows:
    """Return the rows as the model's inputs, with notes on how they differ from the training table."""
    corrections = corrections or Corrections()
    schema = corrections.applied_to(schema)
    aligned = align(data, schema, corrections.reading)
    for name in corrections.names:
        if name not in aligned.raw.names:
            raise unknown("column in the new rows called", name, aligned.raw.names)
    reader = _Reader(schema, aligned, corrections.reading)
    features = tuple(reader.feature(column) for column in schema.columns if column.is_categorical)
    texts = tuple(reader.text(column) for column in schema.columns if column.role == "text")
    numeric = [column for column in schema.columns if column.role == "numeric"]
    numbers = np.empty((len(numeric), reader.rows))
    for row, column in zip(numbers, numeric, strict=True):
        row[:] = reader.numbers(column)
    if reader.absent and not reader.present:
        raise InputError(f"The new rows lack every column that is in use: {quoted(reader.absent, 20)}.")

    notes = [*aligned.notes, *reader.notes]
    if extra := aligned.extra:
        notes.append(note(About.EXTRA_COLUMNS, names=extra))
    dataset = Dataset(
        features, tuple(column.name for column in numeric), numbers, None, np.arange(reader.rows), texts=texts
    )
    return NewRows(dataset, gravest_first(notes), schema, aligned, corrections.reading)


def gravest_first(notes: Iterable[Note]) -> tuple[Note, ...]:
    """Return each note once: the stops, with missing columns first, then the warnings, then the rest."""

    def rank(each: Note) -> tuple[int, bool]:
        return ("stop", "warning", "info").index(each.severity), each.kind is not About.MISSING_COLUMN

    return tuple(sorted(dict.fromkeys(notes), key=rank))


class _Reader:
    """Reads each column when it is needed, and gathers the notes."""

    def __init__(self, schema: Schema, aligned: Aligned, reading: ReadOptions) -> None:
        self.schema, self.aligned, self.reading = schema, aligned, reading
        self.rows = len(aligned.raw.lines)
        self.notes: list[Note] = []
        self.present: set[str] = set()
        self.absent: list[str] = []
        self._sources: dict[tuple[str, bool], Levels | Floats] = {}

    def feature(self, column: ColumnSchema) -> Feature:
        levels = self.levels(column)
        return Feature(column.name, levels.names, levels.codes, column.ranked)

    def text(self, column: ColumnSchema) -> Feature:
        cells = self._cells(column)
        if cells is None:
            return Feature(column.name, (), np.zeros(self.rows, dtype=np.int32))
        texts = cells.distinct.texts
        is_placeholder = pc.is_in(pc.utf8_lower(texts), pa.array(column.format.missing, pa.string()))
        text = text_feature(column.name, pc.if_else(is_placeholder, "", texts), cells.distinct.codes)
        empty = int(np.count_nonzero(text.codes == text.missing_code))
        self.notes += changes.emptied(column.name, empty, self.rows, column.missing, self.schema.rows)
        return text

    def levels(self, column: ColumnSchema) -> Levels:
        cells = self._cells(column)
        if cells is None:
            return Levels(column.levels, np.full(self.rows, column.known.empty, dtype=np.int32))
        levels, counts, notes = read_levels(cells, column)
        self.notes += notes
        if column.derivation is None:
            self.notes += changes.emptied_levels(column, counts, self.schema.rows)
        if column.is_categorical:
            self.notes += changes.new_levels(column, levels.names, counts)
        return levels

    def numbers(self, column: ColumnSchema, keep_codes: bool = False) -> Floats:
        cells = self._cells(column)
        if cells is None:
            return np.full(self.rows, np.nan)
        numbers, notes = read_numbers(cells, column, self.aligned.raw.lines, self.reading)
        if keep_codes:
            return numbers
        if column.missing_codes:
            numbers = np.where(np.isin(numbers, column.missing_codes), np.nan, numbers)
        changed = [] if column.derivation else changes.odd_numbers(column, numbers, self.schema.rows)
        if any(each.kind is About.EMPTIED and each.severity == "stop" for each in changed):
            # The cells do not look empty to the user, so the stop must name them.
            notes = [replace(each, severity="stop") if each.kind is About.UNREADABLE_CELLS else each for each in notes]
        self.notes += [*notes, *changed]
        return numbers

    def _cells(self, column: ColumnSchema) -> Cells | None:
        """Return the column's cells. A derived one is made afresh, unless it has come in place of its sources."""
        found = self.aligned.positions
        if column.derivation:
            derivation = column.derivation.derivation
            # Beside a column of its codes for missing, a number may have lost those codes already.
            has_sources = derivation.kind != "code" and all(name in found for name in derivation.sources)
            if column.name not in found or has_sources:
                return self._derived(column.name, column.derivation)
        if column.name in found:
            self.present.add(column.name)
            return self.aligned.cells(column.name)
        self.absent.append(column.name)
        others = self.aligned.extra
        nearest = next(iter(get_close_matches(column.name, others, n=1)), None)
        self.notes.append(note(About.MISSING_COLUMN, column.name, "stop", nearest=nearest, others=others))
        return None

    def _derived(self, name: str, fitted: FittedDerivation) -> Cells:
        derivation = fitted.derivation
        columns = [self.schema.by_name[source] for source in derivation.sources]
        if derivation.kind == "code":
            return _as_cells(name, *derive(fitted, [self.numbers(columns[0], keep_codes=True)]))
        sources: list[Any] = [self._source(column, reads_levels(derivation)) for column in columns]
        if derivation.kind in DAY_COUNTS:
            return Cells(name, pa.array(count_days(fitted, sources[0]), from_pandas=True))
        return _as_cells(name, *derive(fitted, sources))

    def _source(self, column: ColumnSchema, as_levels: bool) -> Levels | Floats:
        if (column.name, as_levels) not in self._sources:  # a date is read once for all its parts
            self._sources[column.name, as_levels] = self.levels(column) if as_levels else self.numbers(column)
        return self._sources[column.name, as_levels]


def _as_cells(name: str, labels: Sequence[str], codes: Ints) -> Cells:
    return Cells(name, pa.DictionaryArray.from_arrays(codes, pa.array([*labels, ""], pa.string())))
