"""The way in: a file, its bytes or a data frame becomes a `Table`."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pandas as pd

from encoders.messages import InputError, quote
from encoders.table.column import Table
from encoders.table.delimited import read_delimited
from encoders.table.grid import Grid, distinct_names, split_header
from encoders.table.options import ReadOptions
from encoders.table.profile import gather, profile
from encoders.table.typed_files import frame_grid, read_parquet, read_workbook

AUTOMATIC = ReadOptions()


def file_bytes(path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open {quote(path, 200)}: {error.strerror}. Check the path.") from error


def read_file(path: str | Path, options: ReadOptions = AUTOMATIC) -> Table:
    return read_bytes(file_bytes(path), Path(path).name, options)


def read_bytes(data: bytes, name: str, options: ReadOptions = AUTOMATIC) -> Table:
    """The content decides the format, since file names are often wrong."""
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        return read_frame(read_parquet(data), name, options)
    reader = read_workbook if data.startswith(b"PK\x03\x04") else read_delimited
    return _profiled(name, *split_header(reader(data, options)))


def read_frame(frame: pd.DataFrame, name: str = "data frame", options: ReadOptions = AUTOMATIC) -> Table:
    """Every row is kept. An ordered categorical column brings its order along."""
    names = distinct_names([str(label) for label in frame.columns])
    table = _profiled(name, names, frame_grid(frame, options))
    for label, dtype in zip(names, frame.dtypes, strict=True):
        if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
            table.columns[label] = replace(table[label], order=tuple(map(str, dtype.categories)))
    return table


def _profiled(name: str, names: list[str], grid: Grid) -> Table:
    with ThreadPoolExecutor() as pool:  # PyArrow works outside the interpreter lock
        gathered = list(pool.map(gather, names, grid.columns))
        marks = Counter(cells.mark for cells in gathered if cells.mark)
        usual = marks.most_common(1)[0][0] if marks else None
        profiled = list(pool.map(lambda cells: profile(cells, grid.lines, grid.options, usual), gathered))
    return Table(
        name=name,
        columns={column.name: column for column, _ in profiled},
        rows=len(grid.lines),
        options=replace(grid.options, decimal=grid.options.decimal or usual),
        notes=(*grid.notes, *(note for _, notes in profiled for note in notes)),
        sheets=grid.sheets,
    )
