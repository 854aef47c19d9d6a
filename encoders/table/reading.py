"""The way in: a file, its bytes or a data frame becomes columns, and for a first table, a `Table`."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from encoders.arrays import Ints
from encoders.doubts import Doubt, DoubtKind
from encoders.messages import InputError, quote
from encoders.notes import Note
from encoders.outputs import own_file_kind
from encoders.table.cells import Cells
from encoders.table.column import Table
from encoders.table.files.delimited import first_lines, read_delimited
from encoders.table.files.frames import frame_cells, frame_columns
from encoders.table.files.grid import distinct_names, split_header
from encoders.table.files.header import NO_ROWS, Expected
from encoders.table.files.parquet import is_parquet, read_parquet
from encoders.table.files.workbook import first_rows, is_workbook, read_workbook, sheet_names
from encoders.table.options import ReadOptions, check_width
from encoders.table.profile import profile, survey

AUTOMATIC = ReadOptions()
_LINES_SHOWN = 20

Data: TypeAlias = Any  # a path, a `File`, or a pandas, Polars or Arrow table


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


@dataclass(frozen=True, eq=False)
class RawTable:
    """Named columns, not yet typed."""

    name: str
    names: list[str]
    columns: Sequence[Any]
    lines: Ints  # the line of the file that each row starts on
    options: ReadOptions  # as settled while reading
    from_frame: bool = False
    notes: tuple[Note, ...] = ()
    sheets: tuple[str, ...] = ()

    def cells(self, index: int) -> Cells:
        name, column = self.names[index], self.columns[index]
        if isinstance(column, Cells):
            return replace(column, name=name)
        return frame_cells(name, column)


def file_bytes(path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open {quote(path, 200)}: {error.strerror}. Check the path.") from error


def read_columns(data: Data, options: ReadOptions = AUTOMATIC, expected: Expected | None = None) -> RawTable:
    """Return the untyped columns. The content decides the format; `expected` describes a table that is known."""
    if isinstance(data, str | Path):
        data = File(Path(data).name, file_bytes(data))
    if not isinstance(data, File):
        return _from_frame(*frame_columns(data), "data frame", options)
    if kind := own_file_kind(data.content):
        use = "Predict new rows with it" if kind == "model" else "Load it as the settings of its table"
        raise InputError(f"{quote(data.name)} is an Encoder Lab {kind} file, not a table. {use}.")
    if is_parquet(data.content):
        return _from_frame(*read_parquet(data.content), data.name, options)
    reader = read_workbook if is_workbook(data.content) else read_delimited
    names, grid = split_header(reader(data.content, options, expected), keep_empty_columns=expected is not None)
    if len(grid.lines) == 1 and not (expected or grid.options.header or options.header is False):
        raise InputError(f"The file holds one line, {quote(' '.join(grid.row(0)))}, and no table. Export it again.")
    columns = [
        Cells(name, texts, decimal="." if index in grid.with_point else None)
        for index, (name, texts) in enumerate(zip(names, grid.columns, strict=True))
    ]
    return RawTable(data.name, names, columns, grid.lines, grid.options, notes=grid.notes, sheets=grid.sheets)


def _from_frame(names: list[str], columns: Sequence[Any], name: str, options: ReadOptions) -> RawTable:
    """Return a frame's columns with every row kept."""
    rows = len(columns[0].array if isinstance(columns[0], Cells) else columns[0]) if columns else 0
    if not rows:
        raise InputError(NO_ROWS)
    check_width(len(columns))
    lines = np.arange(1, rows + 1)
    return RawTable(name, distinct_names(names), columns, lines, replace(options, header=True), from_frame=True)


def read_table(data: Data, options: ReadOptions = AUTOMATIC) -> Table:
    """Return a training table. How each column is written is guessed from all of its rows."""
    return data if isinstance(data, Table) else guess_table(read_columns(data, options))


def _asked_once(notes: list[Note]) -> list[Note]:
    """Return the notes with one doubt for each choice that holds for the whole file, naming all of its columns."""
    for kind in (DoubtKind.DECIMAL_MARK, DoubtKind.DATE_ORDER, DoubtKind.CENTURY):
        if alike := [each for each in notes if isinstance(each, Doubt) and each.kind is kind]:
            joined = replace(alike[0], columns=tuple(name for each in alike for name in each.columns))
            notes = [*(each for each in notes if each.kind is not kind), joined]
    return notes


def guess_table(raw: RawTable) -> Table:
    columns = [raw.cells(index) for index in range(len(raw.names))]
    with ThreadPoolExecutor() as pool:  # PyArrow works outside the interpreter lock
        surveys = list(pool.map(survey, columns))
        marks = Counter(seen.mark for seen in surveys if seen and seen.mark)
        usual = marks.most_common(1)[0][0] if marks else None
        profiled = list(
            pool.map(lambda cells, seen: profile(cells, seen, raw.lines, raw.options, usual), columns, surveys)
        )
    notes = _asked_once([*raw.notes, *(each for _, found in profiled for each in found)])
    return Table(
        name=raw.name,
        columns={column.name: column for column, _ in profiled},
        lines=raw.lines,
        options=replace(raw.options, decimal=raw.options.decimal or usual),
        notes=tuple(notes),
        sheets=raw.sheets,
    )


@dataclass(frozen=True)
class Glimpse:
    rows: list[list[str]]  # a text file's line is one cell
    sheets: tuple[str, ...] = ()


def glimpse(content: bytes, options: ReadOptions) -> Glimpse:
    """Return the first rows and the sheets, as far as they can be shown even of a file that was refused."""
    most, sheets = (options.skip_rows or 0) + _LINES_SHOWN, tuple[str, ...]()
    try:
        if is_workbook(content):
            sheets = sheet_names(content)
            return Glimpse(first_rows(content, options.sheet, most), sheets)
        return Glimpse([] if is_parquet(content) else [[line] for line in first_lines(content, options.encoding, most)])
    except InputError:
        return Glimpse([], sheets)
