"""Find the training table's columns in a new file or frame: by name in any order, or failing that by position."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from encoders.messages import InputError, quote, quoted
from encoders.notes import About, Note, note
from encoders.table.cells import Cells
from encoders.table.files.header import Row
from encoders.table.options import ReadOptions
from encoders.table.reading import Data, RawTable, read_columns
from encoders.table.schema import ColumnSchema, Schema


@dataclass(frozen=True, eq=False)
class Aligned:
    raw: RawTable
    positions: dict[str, int]  # of the schema's columns that were found
    notes: tuple[Note, ...]

    def cells(self, name: str) -> Cells:
        return self.raw.cells(self.positions[name])

    @property
    def extra(self) -> list[str]:
        taken = set(self.positions.values())
        return [name for index, name in enumerate(self.raw.names) if index not in taken and not _is_unnamed(name)]


def align(data: Data, schema: Schema, reading: ReadOptions) -> Aligned:
    """Return the new rows' raw cells, and the position of each of the schema's columns among them."""
    expected = _Expected(schema)
    reading = replace(reading, drop_summary_rows=reading.drop_summary_rows and schema.reading.drop_summary_rows)
    raw = read_columns(data, reading, expected)
    rename = {new: known for new, known in schema.renames.items() if new in raw.names}
    notes = [each for each in raw.notes if each.kind is not About.NO_HEADER]
    # A column that another has replaced is left out, wherever it stands.
    names = [rename.get(name, "" if name in rename.values() else name) for name in raw.names]
    has_names = raw.options.header and not (raw.from_frame and all(name.isdecimal() for name in names))
    positions = _by_name(names, schema) if raw.options.header else {}
    if not positions and (not has_names or not schema.reading.header):
        # A frame without names has numbered columns, and the numbers still hold after a shuffle.
        numbers = [int(name) for name in names] if raw.from_frame and not has_names else range(len(names))
        slots = expected.slots(max(numbers) + 1)
        positions = {slots[number]: index for index, number in enumerate(numbers) if number < len(slots)}
        positions = {name: index for name, index in positions.items() if name in schema.by_name}
        if positions and (has_names or schema.reading.header):
            notes.append(note(About.BY_POSITION))
    if not positions:
        wanted = quoted(column.name for column in schema.in_file)
        lack = f"none of the training table's columns: {wanted}"
        if len(raw.sheets) > 1:
            raise InputError(
                f"The sheet {quote(raw.options.sheet)} has {lack}. Choose from {quoted(raw.sheets)}.", "sheet"
            )
        raise InputError(f"The new rows have {lack}. Give them its header.")
    return Aligned(raw, positions, (*notes, *_second_columns(raw, positions, schema)))


def _second_columns(raw: RawTable, positions: dict[str, int], schema: Schema) -> Iterator[Note]:
    """Yield a note for each column that comes twice with different cells, as after a join."""
    taken = set(positions.values())
    spare = {_name_key(name): index for index, name in enumerate(raw.names) if index not in taken}
    for name, first in positions.items() if spare else ():
        second = spare.get(_name_key(f"{raw.names[first]}_2"))
        if second is None or schema.by_name[name].role in ("ignore", "target"):
            continue
        if not raw.cells(first).array.equals(raw.cells(second).array):
            yield note(About.SECOND_COLUMN, name, second=raw.names[second])


def _by_name(names: list[str], schema: Schema) -> dict[str, int]:
    exact = {name: index for index, name in enumerate(names)}
    positions = {name: exact[name] for name in schema.by_name if name in exact}
    if len(positions) < min(len(names), len(schema.in_file)):
        loose = {_name_key(name): index for name, index in exact.items() if name not in positions}
        for name in schema.by_name:
            if name not in positions and _name_key(name) in loose:
                positions[name] = loose.pop(_name_key(name))
    return positions


def _name_key(name: str) -> str:
    """Return the name without case and spacing, and with pandas' names for empty and repeated ones made ours."""
    name = re.sub(r"^Unnamed: (\d+)$", lambda found: f"column_{int(found[1]) + 1}", name)
    name = re.sub(r"\.(\d+)$", lambda found: f"_{int(found[1]) + 1}", name)
    return " ".join(name.casefold().replace("_", " ").split())


def _is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"column \d+", _name_key(name)))


@dataclass(frozen=True, eq=False)
class _Expected:
    """Tells the readers where a new file's table starts, which one or two rows could not."""

    schema: Schema

    @property
    def reading(self) -> ReadOptions:
        return self.schema.reading

    @property
    def width(self) -> int:
        return len(self.schema.in_file)

    def slots(self, width: int) -> list[str]:
        """Return the column at each position of a table this wide. If it is one short, the target is left out."""
        names = [column.name for column in self.schema.in_file]
        if not self.reading.header:  # empty columns were dropped, but the others kept their numbers
            names = [f"column_{number}" for number in range(1, int(names[-1].removeprefix("column_")) + 1)]
        targets = [column.name for column in self.schema.in_file if column.role == "target"]
        if width == len(names) - 1 and targets:
            return [name for name in names if name not in targets]
        return names if width in (len(names), len(names) + 1) else []  # a row may end with a separator

    @cached_property
    def _keys(self) -> set[str]:
        return {_name_key(name) for name in (*self.schema.by_name, *self.schema.renames)}

    def is_header(self, row: Row) -> bool:
        filled = [_name_key(cell) for cell in row if cell.strip()]
        return len(self._keys.intersection(filled)) > min(len(filled), self.width) / 2

    def is_data(self, row: Row) -> bool:
        if self._keys.intersection(map(_name_key, row)):
            return False
        columns = (self.schema.by_name.get(name) for name in self.slots(len(row)))
        return any(column and _fits(column, cell.strip()) for column, cell in zip(columns, row, strict=False))

    def has_values(self, names: Row, row: Row) -> bool:
        columns = {_name_key(column.name): column for column in self.schema.in_file}
        found = ((columns.get(_name_key(name)), cell.strip()) for name, cell in zip(names, row, strict=False))
        return any(column and _fits(column, cell) for column, cell in found)


def _fits(column: ColumnSchema, cell: str) -> bool:
    if column.format.kind == "text":
        return bool(cell) and cell in column.known.code_of
    return bool(np.isfinite(column.format.values(pa.array([cell]))).all())
