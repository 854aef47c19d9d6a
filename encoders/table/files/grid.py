"""Cells as text, and which rows hold data: not the header, nor blank rows, units, totals or notes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pyarrow.compute as pc

from encoders.arrays import Floats, Ints, Mask, Texts
from encoders.messages import InputError, quote
from encoders.notes import About, Note, note
from encoders.table.files.header import FIGURE, HEAD_ROWS, Row, filled, header_names, name_weights
from encoders.table.numbers import MISSING_MARKERS, Mark, parse_numbers
from encoders.table.options import ReadOptions

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)
_MOST_FOOTER_ROWS = 20
_FEWEST_TERMS, _MOST_SUMS_CHECKED = 5, 4


@dataclass(frozen=True)
class Grid:
    """One text array per column, with the line of the file that each row starts on."""

    columns: list[Texts]
    lines: Ints
    options: ReadOptions
    notes: tuple[Note, ...] = ()
    sheets: tuple[str, ...] = ()
    with_point: frozenset[int] = frozenset()  # the columns that held true fractions, now written with a point

    def row(self, index: int) -> list[str]:
        return [column[index].as_py().strip() for column in self.columns]

    def rows(self, indexes: Ints) -> list[Row]:
        columns = (pc.utf8_trim_whitespace(column.take(indexes)).to_pylist() for column in self.columns)
        return list(zip(*columns, strict=True))


def title_note(head: Sequence[Row], skipped: int) -> tuple[Note, ...]:
    texts = [" ".join(" ".join(row).split()) for row in head[:skipped] if filled(row)]
    return (note(About.TITLE_LINES, lines=skipped, text=texts[0]),) if texts else ()


def split_header(grid: Grid, keep_empty_columns: bool = False) -> tuple[list[str], Grid]:
    """Give every column a name of its own, and keep only the rows that hold data."""
    notes = list(grid.notes)
    blank = _rows_equal_to(grid, [""] * len(grid.columns))
    top = np.flatnonzero(~blank)[: grid.options.header_rows or 0]
    header = grid.rows(top)
    written = header_names(header) if header else [""] * len(grid.columns)
    if not header:
        notes.append(note(About.NO_HEADER))
    elif len(header) > 1:
        notes.append(note(About.HEADER_ROWS, lines=grid.lines[top].tolist(), option="header_rows"))
    if header:
        body = slice(top[-1] + 1, None)
        grid, blank = replace(grid, columns=[each[body] for each in grid.columns], lines=grid.lines[body]), blank[body]

    dropped = {About.BLANK_ROWS: blank}
    if header and grid.options.drop_summary_rows:
        dropped[About.REPEATED_HEADER] = np.logical_or.reduce([_rows_equal_to(grid, row) for row in header])
    keep = ~np.logical_or.reduce(list(dropped.values()))
    if not keep.any():
        problem = f"has no data rows, only the line {quote(' '.join(written))}"
        if len(grid.sheets) > 1:
            raise InputError(f"The sheet {quote(grid.options.sheet)} {problem}. Choose another sheet.", "sheet")
        raise InputError(f"The file {problem}. Export it again.")
    for kind, rows in dropped.items():
        if rows.any():
            notes.append(note(kind, rows=int(rows.sum()), lines=grid.lines[rows].tolist()))
    if grid.options.drop_summary_rows:
        for row, what in _summary_rows(grid, np.flatnonzero(keep)).items():
            keep[row] = False
            text = " ".join(cell for cell, _ in groupby(grid.row(row)) if cell)  # a merged cell once
            notes.append(note(About.SUMMARY_ROW, line=int(grid.lines[row]), what=what, text=text))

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
    with_point = frozenset(place for place, index in enumerate(used) if index in grid.with_point)
    return names, replace(grid, columns=columns, lines=grid.lines[keep], notes=tuple(notes), with_point=with_point)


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
    """Return whether the row has words or dashes above the figures, and nothing of substance above the rest."""
    units = []
    for cell, column in zip(row, zip(*below, strict=True), strict=True):
        values = [value for value in column if value.casefold() not in MISSING_MARKERS]
        if values and all(map(FIGURE.fullmatch, values)):
            units.append(cell)
        elif cell and cell[0] not in "([-":
            return False
    named = [unit for unit in units if unit == "-" or unit.casefold() not in MISSING_MARKERS]
    return len(row) > 1 and bool(named) and not any(FIGURE.match(unit) for unit in units)


def _summary_rows(grid: Grid, rows: Ints) -> dict[int, str]:
    """Return what each row is that only describes the table: units on top, totals and notes below."""
    if len(rows) < 4:
        return {}
    found = {}
    first, *below = grid.rows(rows[:12])
    if grid.options.header and _holds_units(first, below):
        found[int(rows[0])] = "a row of units"
    tail = rows[-_MOST_FOOTER_ROWS - 1 :]
    is_spaced = len(rows) - 1 < (rows[-1] - rows[0]) / 1.5  # blank lines between all rows set nothing apart
    gaps = tail[1:][(np.diff(tail) > 1) & (not is_spaced)]
    for row in tail[:0:-1]:
        cells = grid.row(row)
        place, label = next((index, cell) for index, cell in enumerate(cells) if cell)
        block = max((gap for gap in gaps if gap <= row), default=None)
        has_only_figures = all(FIGURE.fullmatch(cell) for cell in cells if cell not in ("", label))
        if (_TOTAL.fullmatch(label) and has_only_figures) or _adds_up(grid, row, rows[rows < row]):
            what = "a totals row"
        elif block is None and filled(cells) > 1:
            break
        else:
            above = grid.rows(rows[rows < (block or row)][:HEAD_ROWS])
            heads_notes = block is not None and found.get(row + 1) == "a footnote" and filled(cells) == 1
            if not (heads_notes or _is_a_note(cells, above, is_apart=block is not None)):
                break
            what = "a footnote"
        if _cells_equal(grid.columns[place], label).sum() > 1:
            break
        found[int(row)] = what
    if grid.options.header and _adds_up(grid, rows[0], rows[1:][~np.isin(rows[1:], list(found))]):
        found[int(rows[0])] = "a totals row"
    return dict(sorted(found.items()))


def _adds_up(grid: Grid, row: int, others: Ints) -> bool:
    """Return whether the row has at most one label, its own, and half of its figures are their columns' sums."""
    cells = grid.row(row)
    places = [index for index, cell in enumerate(cells) if FIGURE.fullmatch(cell)]
    labels = {cell for cell in cells if not FIGURE.fullmatch(cell) and cell.casefold() not in MISSING_MARKERS}
    if not places or len(labels) > 1:
        return False

    def is_sum(column: Texts, mark: Mark) -> bool:
        def numbers(rows: Ints) -> Floats:
            return np.nan_to_num(parse_numbers(pc.utf8_trim_whitespace(column.take(rows)), mark)[0])

        total, *terms = numbers(np.append(row, others[:HEAD_ROWS]))
        # A total dwarfs its terms, which spares most columns from being added up.
        if np.count_nonzero(terms) < _FEWEST_TERMS or abs(total) < 1.5 * np.abs(terms).max():
            return False
        return bool(np.isclose(numbers(others).sum(), total, rtol=1e-3))

    checked = [grid.columns[place] for place in places[:_MOST_SUMS_CHECKED]]
    if sum(is_sum(column, ".") or is_sum(column, ",") for column in checked) < len(checked) / 2:
        return False
    return all(_cells_equal(grid.columns[cells.index(label)], label).sum() == 1 for label in labels)


def _is_a_note(row: Row, above: Sequence[Row], is_apart: bool) -> bool:
    """Return whether the row's words fit no column, and stand in the first one or sparsely after a blank line."""
    place, label = next((index, cell) for index, cell in enumerate(row) if cell)
    column = [other[place] for other in above if other[place]]
    usual = np.median([filled(other) for other in above])
    is_sparse = sum(bool(cell) for cell, _ in groupby(row)) <= usual / 2  # a merged cell counts once
    is_id = len(set(column)) == len(column) and _shape(label) in map(_shape, column)
    if FIGURE.fullmatch(label) or is_id:
        return False
    if not is_apart:
        return usual > 2 and not any(any(other[:place]) for other in above)
    return label.endswith(":") or (is_sparse and min(name_weights(row, above)) >= 0)


def _shape(text: str) -> tuple[str, bool]:
    """ "K-1042" and "B-7" have one shape, and "Source: CRM" another."""
    return re.sub(r"\w+", "a", text), any(map(str.isdigit, text))
