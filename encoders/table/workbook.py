"""Workbooks, from typed values to the same text cells as a CSV."""

import io
import zipfile
from dataclasses import replace
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd
import pyarrow as pa

from encoders.arrays import Texts
from encoders.messages import InputError, unknown
from encoders.notes import About, note
from encoders.table.grid import HEAD_ROWS, Expected, Grid, locate, title_note
from encoders.table.options import MAX_WORKBOOK_CELLS, ReadOptions, check_cells, check_width

_MOST_BYTES_PER_CELL = 120


def read_workbook(data: bytes, options: ReadOptions, expected: Expected | None) -> Grid:
    try:
        # A sheet's declared size can be absent or wrong; the size of its unpacked text cannot.
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_cells(unpacked // _MOST_BYTES_PER_CELL, MAX_WORKBOOK_CELLS, "workbook")
        with pd.ExcelFile(io.BytesIO(data), engine="openpyxl") as workbook:
            sheets = tuple(sheet.title for sheet in workbook.book.worksheets)
            sizes = [(sheet.max_row or 0, sheet.max_column or 0) for sheet in workbook.book.worksheets]
            cells = [rows * width for rows, width in sizes]  # a cover sheet or notes may come first
            usual = expected.reading.sheet if expected and expected.reading.sheet in sheets else None
            sheet = (
                options.sheet
                or usual
                or next(name for name, count in zip(sheets, cells, strict=True) if count >= max(cells) / 10)
            )
            if sheet not in sheets:
                raise unknown("sheet", sheet, sheets)
            check_cells(cells[sheets.index(sheet)], MAX_WORKBOOK_CELLS, "sheet")
            frame = pd.read_excel(workbook, sheet, header=None, dtype=object, na_filter=False)
    except (zipfile.BadZipFile, KeyError, OSError, ParseError) as error:
        raise InputError("This is not a readable .xlsx workbook. Save it again as .xlsx or CSV.") from error
    check_width(frame.shape[1])
    columns = [_as_texts(frame[name]) for name in frame]
    last = (options.skip_rows or 0) + HEAD_ROWS
    head = [list(row) for row in zip(*(column[:last].to_pylist() for column in columns), strict=True)]
    options = locate(head, replace(options, sheet=sheet, decimal=options.decimal or "."), expected)
    skipped = options.skip_rows or 0
    notes = title_note(head, skipped)
    if len(sheets) > 1:
        notes = (note(About.SHEET, sheet=sheet, sheets=len(sheets)), *notes)
    lines = np.arange(skipped, len(frame)) + 1
    return Grid([column[skipped:] for column in columns], lines, options, notes, sheets)


def _as_texts(values: pd.Series) -> Texts:
    return pa.array(values.astype("str"), from_pandas=True).cast(pa.string()).fill_null("")
