"""Workbooks (.xlsx, .xls, .ods), from typed values to the same text cells as a CSV."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import python_calamine as calamine

from encoders.arrays import Texts
from encoders.messages import InputError, quote, unknown
from encoders.notes import About, note
from encoders.table.files.grid import Grid, title_note
from encoders.table.files.header import HEAD_ROWS, NO_ROWS, Expected, locate
from encoders.table.files.sheet_markup import Markup, Range, check_package, sheet_markup
from encoders.table.numbers import evident_mark, matches, number_name, parse_numbers
from encoders.table.options import ReadOptions, check_sheet, check_unpacked, check_width

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# What zipfile and ElementTree raise, depending on which bytes are damaged.
_DAMAGED_PACKAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError, UnicodeError, ParseError)


@dataclass(frozen=True)
class _Sheet:
    cells: calamine.CalamineSheet
    markup: Markup

    @property
    def size(self) -> int:
        return self.cells.height * self.cells.width

    def rows(self, most: int | None = None) -> list[list[Any]]:
        try:
            rows: list[list[Any]] = self.cells.to_python(skip_empty_area=False, nrows=most) if self.size else []
        except BaseException as error:  # a panic in Rust is no Exception, and its class cannot be imported
            if type(error).__name__ not in ("OverflowError", "PanicException"):
                raise
            raise InputError(
                f"In the sheet {quote(self.cells.name)}, a cell with the format of a date or a duration holds a "
                "number too large for that, and shows as ####. Correct it, or give it the format General."
            ) from error
        for (row, column), digits in self.markup.digits.items():
            if row < len(rows) and column < len(rows[row]) and type(value := rows[row][column]) in (int, float):
                rows[row][column] = number_name(value).zfill(digits) if value % 1 == 0 else value
        return rows

    @property
    def merges(self) -> list[Range]:
        return self.cells.merged_cell_ranges if self.markup.merges is None else self.markup.merges


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(data: bytes, options: ReadOptions, expected: Expected | None) -> Grid:
    with _opened(data) as book:
        sheets = _names(book)
        usual = expected.reading.sheet if expected and expected.reading.sheet in sheets else None
        sheet = _chosen(book, data, options.sheet or usual)
    name, rows = sheet.cells.name, sheet.rows()
    if not rows:
        raise InputError(NO_ROWS, "sheet" if len(sheets) > 1 else None)
    check_width(len(rows[0]))
    text_of = lru_cache(maxsize=None, typed=True)(_as_text)  # typed, since True equals 1.0
    # A merged name is written once. Spread over its cells, it would pass for a value that repeats.
    head = [list(map(text_of, row)) for row in rows[: (options.skip_rows or 0) + HEAD_ROWS]]
    _fill_merged(rows, sheet.merges)
    options = locate(head, replace(options, sheet=name, decimal=options.decimal or "."), expected)
    skipped = options.skip_rows or 0
    notes = [note(About.SHEET, sheet=name, sheets=len(sheets))] if len(sheets) > 1 else []
    notes += title_note(head, skipped)
    if unsaved := sheet.markup.unsaved:
        notes.append(note(About.UNSAVED_FORMULAS, count=len(unsaved), cells=unsaved[:3]))
    if errors := sheet.markup.errors:
        notes.append(note(About.ERROR_CELLS, count=len(errors), cells=errors[:3]))
    columns, with_point = [], set()
    for index, values in enumerate(zip(*rows[skipped:], strict=True)):
        texts = pa.array(list(map(text_of, values)), pa.string())
        if any(isinstance(value, float) and not value.is_integer() for value in values):
            texts = _with_decimal_points(values, texts)
            with_point.add(index)
        columns.append(texts)
    return Grid(columns, np.arange(skipped, len(rows)) + 1, options, tuple(notes), sheets, frozenset(with_point))


def sheet_names(data: bytes) -> tuple[str, ...]:
    with _opened(data) as book:
        return _names(book)


def first_rows(data: bytes, sheet: str | None, most: int) -> list[list[str]]:
    with _opened(data) as book:
        return [list(map(_as_text, row)) for row in _chosen(book, data, sheet).rows(most)]


@contextmanager
def _opened(data: bytes) -> Iterator[calamine.CalamineWorkbook]:
    try:
        if data.startswith(_ZIP):
            check_package(data)
        with calamine.load_workbook(io.BytesIO(data)) as book:
            yield book
    except calamine.PasswordError as error:
        raise InputError("The workbook is locked with a password. Save a copy without one.") from error
    except (calamine.CalamineError, *_DAMAGED_PACKAGE) as error:
        raise InputError(
            "This is a damaged workbook, or another kind of file such as a zip archive or a document. "
            "Save the table again as .xlsx or CSV; unpack an archive first."
        ) from error


def _names(book: calamine.CalamineWorkbook) -> tuple[str, ...]:
    return tuple(sheet.name for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet)


def _chosen(book: calamine.CalamineWorkbook, data: bytes, name: str | None) -> _Sheet:
    """Return the named sheet, or else the first visible one of some size, since a cover may precede the table."""
    names = _names(book)
    if not names:
        raise InputError(NO_ROWS)
    if name is not None:
        if name not in names:
            raise unknown("sheet", name, names)
        return _load(book, data, name)
    hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != calamine.SheetVisibleEnum.Visible}
    sheets = [_load(book, data, each) for each in [each for each in names if each not in hidden] or names]
    largest = max(sheet.size for sheet in sheets)
    return next(sheet for sheet in sheets if sheet.size >= largest / 10)


def _load(book: calamine.CalamineWorkbook, data: bytes, name: str) -> _Sheet:
    markup = sheet_markup(data, name)
    cells = book.get_sheet_by_name(name, load_merged_cells=markup.merges is None)
    last_row, last_column = cells.end or (0, 0)
    check_sheet(name, last_row + 1, last_column + 1)
    return _Sheet(cells, markup)


def _fill_merged(rows: list[list[Any]], merges: list[Range]) -> None:
    """Copy each merged cell into all that it covers, unless it spreads alone across its row, as a title does."""
    size = 0
    for (top, left), (bottom, right) in sorted(merges):
        if top >= len(rows) or left >= len(rows[top]):
            continue
        if left == right or sum(cell != "" for cell in rows[top]) > 1:
            covered = rows[top : bottom + 1]
            size += len(str(rows[top][left])) * len(covered) * len(rows[top][left : right + 1])
            check_unpacked(size)
            for row in covered:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])


def _with_decimal_points(values: Sequence[Any], texts: Texts) -> Texts:
    """Return the texts with a point in any "0,5" that is stored as text among true numbers."""
    if not pc.any(pc.match_substring(texts, ",")).as_py():
        return texts
    typed_in = pc.if_else([isinstance(value, str) for value in values], pc.utf8_trim_whitespace(texts), "")
    if evident_mark(typed_in.filter(matches(typed_in, r"\d,\d"))) != ",":
        return texts
    with_point = pc.replace_substring(pc.replace_substring(typed_in, ".", ""), ",", ".")
    return pc.if_else(np.isfinite(parse_numbers(typed_in, ",")[0]), with_point, texts)


def _as_text(value: Any) -> str:
    if isinstance(value, timedelta):  # in seconds, like a frame's durations
        return str(round(value.total_seconds()))
    return number_name(value) if isinstance(value, float) else str(value)
