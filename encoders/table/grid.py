"""Cells as text, and where the table sits among them: title, header, blank and summary rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol

import numpy as np
import pyarrow.compute as pc

from encoders.arrays import Ints, Mask, Texts
from encoders.messages import InputError
from encoders.notes import About, Note, note
from encoders.table.numbers import MISSING_MARKERS
from encoders.table.options import ReadOptions

HEAD_ROWS = 200
NO_ROWS = "The file has no data rows. Check that the export finished, and save it again."
_FIGURE = re.compile(r"[-+−(]?\s*[$€£¥]?\s*[-+]?\.?\d[\d.,:/\s'-]*([eE][-+]?\d+)?\s*[%$€£¥)]?")
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)
_MOST_FOOTER_ROWS = 5

Row = Sequence[str]


class Expected(Protocol):
    """A table that has been read before. Its names and values say more than the few rows of a new file can."""

    @property
    def reading(self) -> ReadOptions: ...

    @property
    def width(self) -> int: ...

    def is_header(self, row: Row) -> bool: ...

    def is_data(self, row: Row) -> bool: ...


@dataclass(frozen=True)
class Grid:
    """One text array per column, with the line of the file that each row starts on."""

    columns: list[Texts]
    lines: Ints
    options: ReadOptions
    notes: tuple[Note, ...] = ()
    sheets: tuple[str, ...] = ()

    def row(self, index: int) -> list[str]:
        return [column[index].as_py().strip() for column in self.columns]


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def is_header(row: Row, below: Sequence[Row]) -> bool:
    """Names sit above figures, and do not come up again in their own column."""
    cells = [cell.strip() for cell in row]
    whole = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 5]
    numbered = len(whole) > 2 and all(b - a == 1 for a, b in pairwise(whole))
    if not any(_FIGURE.fullmatch(cell) for cell in cells):  # joined files repeat their header
        below = [other for other in below if list(other) != list(row)]
    as_name = as_value = 0.0
    for index, cell in enumerate(cells):
        column = [other[index].strip() for other in below if index < len(other)]
        column = [value for value in column if value.casefold() not in MISSING_MARKERS]
        if not column or cell.casefold() in MISSING_MARKERS:
            continue
        if sum(bool(_FIGURE.fullmatch(value)) for value in column) >= 0.8 * len(column):
            if not _FIGURE.fullmatch(cell):
                as_name += 3
            elif cell in column or not numbered:
                as_value += 1 if cell.isdecimal() else 3
        elif cell in column:
            as_value += 1.5
        elif len(set(column)) <= len(column) / 2:
            as_name += 1
    return as_name >= as_value


def locate(head: Sequence[Row], options: ReadOptions, expected: Expected | None = None) -> ReadOptions:
    """Settle how many of the first rows lie above the table, and whether a header opens it."""
    if expected and options.skip_rows is None and options.header is not False:
        for start, row in enumerate(head):
            if expected.is_header(row):
                return replace(options, skip_rows=start, header=True)
    start = _title_rows(head) if options.skip_rows is None else options.skip_rows
    while start < len(head) and not _filled(head[start]):
        start += 1
    if start >= len(head):
        raise InputError(NO_ROWS)
    first, *below = head[start:]
    if options.header is not None:
        header = options.header
    elif expected:
        header = expected.is_header(first) or (any(map(_filled, below)) and not expected.is_data(first))
    else:
        header = is_header(first, below)
    return replace(options, skip_rows=start, header=header)


def _title_rows(head: Sequence[Row]) -> int:
    filled = [_filled(row) for row in head]
    if not any(filled):
        return 0
    usual = Counter(count for count in filled if count).most_common(1)[0][0]
    start = next(index for index, count in enumerate(filled) if count > usual / 2)
    following = next((index for index in range(start + 1, len(head)) if filled[index]), start)
    if filled[following] > filled[start] and is_header(head[following], head[following + 1 :]):
        names_figures = any(_FIGURE.fullmatch(cell.strip()) for row in head[following:] for cell in row)
        if names_figures or following > start + 1:
            return following  # the row above held group names or export details
    if not is_header(head[start], head[start + 1 :]):
        # Sparse rows that touch the data are part of the table, and must not be lost as a title.
        while start and filled[start - 1] and len(head[start - 1]) == len(head[start]):
            start -= 1
    return start


def title_note(head: Sequence[Row], skipped: int) -> tuple[Note, ...]:
    texts = [" ".join(row).strip() for row in head[:skipped] if _filled(row)]
    return (note(About.TITLE_LINES, lines=skipped, text=texts[0]),) if texts else ()


def split_header(grid: Grid, keep_empty_columns: bool = False) -> tuple[list[str], Grid]:
    """Give every column a name of its own, and keep only the rows that hold data."""
    written = grid.row(0) if grid.options.header else [""] * len(grid.columns)
    notes = list(grid.notes)
    if grid.options.header:
        grid = replace(grid, columns=[column[1:] for column in grid.columns], lines=grid.lines[1:])
    else:
        notes.append(note(About.NO_HEADER))

    dropped = {About.BLANK_ROWS: _rows_equal_to(grid, [""] * len(written))}
    if grid.options.header and grid.options.drop_summary_rows:
        dropped[About.REPEATED_HEADER] = _rows_equal_to(grid, written)
    keep = ~np.logical_or.reduce(list(dropped.values()))
    if not keep.any():
        raise InputError(NO_ROWS)
    for kind, rows in dropped.items():
        if rows.any():
            notes.append(note(kind, rows=int(rows.sum()), lines=grid.lines[rows].tolist()))
    if grid.options.drop_summary_rows:
        for row, what in _summary_rows(grid, np.flatnonzero(keep)).items():
            keep[row] = False
            notes.append(
                note(About.SUMMARY_ROW, line=int(grid.lines[row]), what=what, text=" ".join(grid.row(row)).strip())
            )

    columns = grid.columns if keep.all() else [column.filter(keep) for column in grid.columns]
    used = [
        index
        for index, name in enumerate(written)
        if name or keep_empty_columns or not _cells_equal(columns[index], "").all()
    ]
    names = distinct_names([written[index] or f"column_{index + 1}" for index in used])
    if grid.options.header:
        renamed = [name for name, index in zip(names, used, strict=True) if name != written[index]]
        if renamed and not keep_empty_columns:
            notes.append(note(About.RENAMED_COLUMNS, names=renamed))
    columns = [columns[index] for index in used]
    return names, replace(grid, columns=columns, lines=grid.lines[keep], notes=tuple(notes))


def distinct_names(names: Sequence[str]) -> list[str]:
    """Number the repeats, without taking a name that another column already has."""
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        if seen[name] > 1:
            while f"{name}_{seen[name]}" in taken:
                seen[name] += 1
            name = f"{name}_{seen[name]}"
            taken.add(name)
        result.append(name)
    return result


def _cells_equal(column: Texts, text: str) -> Mask:
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(column), text))


def _rows_equal_to(grid: Grid, row: Row) -> Mask:
    equal = np.ones(len(grid.lines), dtype=bool)
    for column, cell in zip(grid.columns, row, strict=True):
        equal &= _cells_equal(column, cell)
        if not equal.any():
            break
    return equal


def _holds_units(row: Row, below: Sequence[Row]) -> bool:
    """Words or dashes above the figures, and nothing of substance above the other columns."""
    units = []
    for cell, column in zip(row, zip(*below, strict=True), strict=True):
        values = [value for value in column if value.casefold() not in MISSING_MARKERS]
        if values and all(map(_FIGURE.fullmatch, values)):
            units.append(cell)
        elif cell and cell[0] not in "([-":
            return False
    named = [unit for unit in units if unit == "-" or unit.casefold() not in MISSING_MARKERS]
    return len(row) > 1 and bool(named) and not any(_FIGURE.match(unit) for unit in units)


def _summary_rows(grid: Grid, rows: Ints) -> dict[int, str]:
    """Rows that describe the table rather than belong to it: units on top, totals and notes below."""
    if len(rows) < 4:
        return {}
    found = {}
    first, *below = (grid.row(row) for row in rows[:12])
    if grid.options.header and _holds_units(first, below):
        found[int(rows[0])] = "a row of units"
    for row in rows[: -_MOST_FOOTER_ROWS - 1 : -1]:
        cells = grid.row(row)
        place, label = next((index, cell) for index, cell in enumerate(cells) if cell)
        rest = [cell for cell in cells[place + 1 :] if cell]
        if _TOTAL.fullmatch(label) and all(_FIGURE.fullmatch(cell) for cell in rest):
            what = "a totals row"
        elif place == 0 and not rest and _filled(below[0]) > 2 and not _FIGURE.fullmatch(label):
            what = "a footnote"
        else:
            break
        if _cells_equal(grid.columns[place], label).sum() > 1:
            break
        found[int(row)] = what
    return found
