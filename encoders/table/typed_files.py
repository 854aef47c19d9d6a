"""Workbooks, Parquet files and data frames, from typed values to the same text cells as a CSV."""

import io
import zipfile
from dataclasses import replace
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from encoders.arrays import Texts
from encoders.messages import InputError, quote, unknown
from encoders.table.grid import HEAD_ROWS, NO_ROWS, Grid, locate, title_note
from encoders.table.options import MAX_PARQUET_CELLS, MAX_WORKBOOK_CELLS, ReadOptions, check_width

_MOST_BYTES_PER_CELL = 120


def read_workbook(data: bytes, options: ReadOptions) -> Grid:
    try:
        # A sheet's declared size can be absent or wrong; the size of its unpacked text cannot.
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        _check_cells(unpacked // _MOST_BYTES_PER_CELL, MAX_WORKBOOK_CELLS, "workbook")
        with pd.ExcelFile(io.BytesIO(data), engine="openpyxl") as workbook:
            sheets = tuple(sheet.title for sheet in workbook.book.worksheets)
            sizes = [(sheet.max_row or 0, sheet.max_column or 0) for sheet in workbook.book.worksheets]
            cells = [rows * width for rows, width in sizes]  # a cover sheet or notes may come first
            sheet = options.sheet or next(
                name for name, count in zip(sheets, cells, strict=True) if count >= max(cells) / 10
            )
            if sheet not in sheets:
                raise unknown("sheet", sheet, sheets)
            _check_cells(cells[sheets.index(sheet)], MAX_WORKBOOK_CELLS, "sheet")
            frame = pd.read_excel(workbook, sheet, header=None, dtype=object, na_filter=False)
    except (zipfile.BadZipFile, KeyError, OSError, ParseError) as error:
        raise InputError("This is not a readable .xlsx workbook. Save it again as .xlsx or CSV.") from error
    check_width(frame.shape[1])
    columns = [as_texts(frame[name]) for name in frame]
    last = (options.skip_rows or 0) + HEAD_ROWS
    head = [list(row) for row in zip(*(column[:last].to_pylist() for column in columns), strict=True)]
    options = locate(head, replace(options, sheet=sheet, decimal=options.decimal or "."))
    skipped = options.skip_rows or 0
    notes = title_note(head, skipped)
    if len(sheets) > 1:
        notes = (f"Read the sheet {quote(sheet)}, one of {len(sheets)}.", *notes)
    lines = np.arange(skipped, len(frame)) + 1
    return Grid([column[skipped:] for column in columns], lines, options, notes, sheets)


def read_parquet(data: bytes) -> pd.DataFrame:
    try:
        size = pq.read_metadata(io.BytesIO(data))
        check_width(size.num_columns)
        _check_cells(size.num_rows * size.num_columns, MAX_PARQUET_CELLS, "file")
        frame = pd.read_parquet(io.BytesIO(data))
    except (pa.ArrowException, OSError) as error:
        raise InputError("This Parquet file is damaged. Export it again.") from error
    named = [name for name in frame.index.names if name is not None and name not in frame]
    return frame.reset_index(named) if named else frame


def frame_grid(frame: pd.DataFrame, options: ReadOptions) -> Grid:
    if frame.empty:
        raise InputError(NO_ROWS)
    check_width(frame.shape[1])
    columns = [as_texts(values) for _, values in frame.items()]
    options = replace(options, header=True, decimal=options.decimal or ".")
    return Grid(columns, np.arange(len(frame)) + 1, options)


def as_texts(values: pd.Series) -> Texts:
    """Values as they would be typed; the missing ones empty. Floats keep every digit."""
    numeric = pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)
    texts = pa.array(values if numeric else values.astype("str"), from_pandas=True)
    return pa.chunked_array(texts if isinstance(texts, pa.ChunkedArray) else [texts]).cast(pa.string()).fill_null("")


def _check_cells(cells: int, limit: int, what: str) -> None:
    if cells > limit:
        raise InputError(
            f"The {what} holds more than the limit of {limit:,} cells. Save the part that you need as CSV."
        )
