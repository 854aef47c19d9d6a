"""Which of a file's first rows name the columns. One measure decides it: how unlike its column each cell is."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import Protocol

from encoders.messages import InputError
from encoders.table.numbers import MISSING_MARKERS
from encoders.table.options import MOST_HEADER_ROWS, ReadOptions

HEAD_ROWS = 200
NO_ROWS = "The file has no data rows. Check that the export finished, and save it again."
FIGURE = re.compile(r"[-+−(]?\s*[$€£¥]?\s*[-+]?\.?\d[\d.,:/\s'-]*([eE][-+]?\d+)?\s*[%$€£¥)]?")
_YEAR = re.compile(r"(19|20)\d\d")
_DAY_OR_MONTH = re.compile(r"\d{4}-\d\d(-\d\d)?|\d\d?([/.])\d\d?\2(\d\d){1,2}")
_PROMPT = re.compile(r'(?s)\w.*\?|\{".*\}|(Open-Ended )?Response')  # a question, or a survey tool's mark for one
_SURE = 3  # the weight of a word above figures
_MOST_TITLE_ROWS = 40

Row = Sequence[str]


class Expected(Protocol):
    """A table that has been read before. Its names and values say more than the few rows of a new file can."""

    @property
    def reading(self) -> ReadOptions: ...

    @property
    def width(self) -> int: ...

    def is_header(self, row: Row) -> bool: ...

    def is_data(self, row: Row) -> bool: ...

    def has_values(self, names: Row, row: Row) -> bool: ...


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def locate(head: Sequence[Row], options: ReadOptions, expected: Expected | None = None) -> ReadOptions:
    """Settle how many lines lie above the table, whether a header opens it, and of how many rows.

    `head` has a row for each line. A line that only continues a quoted cell is a row without cells.
    """
    if not any(map(filled, head[options.skip_rows :])):
        raise InputError(NO_ROWS, "skip_rows" if options.skip_rows else None)
    if expected and options.header is not False and (found := _known_header(head, options, expected)):
        return found
    start = _title_lines(head) if options.skip_rows is None else options.skip_rows
    start = next(line for line in range(start, len(head)) if filled(head[line]))
    rows = [row for row in head[start:] if filled(row)]
    if options.header is not None or options.header_rows:
        header = options.header is not False
    elif expected:
        header = len(rows) > 1 and not expected.is_data(rows[0])
    else:
        header = sum(name_weights(rows[0], rows[1:])) >= 0
    if not header:
        return replace(options, skip_rows=start, header=False, header_rows=None)
    is_complete = _name_count(rows[0]) == _name_count(header_names(rows[:2]))
    may_be_deeper = not expected and (options.drop_summary_rows or not is_complete)
    depth = options.header_rows or (_depth(rows) if may_be_deeper else 1)
    return replace(options, skip_rows=start, header=True, header_rows=depth)


def header_names(rows: Sequence[Row]) -> list[str]:
    """Return the columns' names. One that spans several is completed by the cells under it: "Rank these: Bike"."""
    width = max(map(len, rows))
    names, *lower = ([cell.strip() for cell in (*row, *[""] * (width - len(row)))] for row in rows)
    for row in lower:
        for index in range(1, width):
            if row[index] and not names[index]:
                names[index] = names[index - 1]
        uses = Counter(names)
        names = [
            ": ".join(dict.fromkeys(filter(None, (name, cell)))) if uses[name] > 1 or not name else name
            for name, cell in zip(names, row, strict=True)
        ]
    return names


def name_weights(row: Row, others: Sequence[Row]) -> Iterator[float]:
    """Yield for each cell the evidence that it is a name (above 0) or one of its column's values (below 0).

    Names sit above figures, and do not come up again in their own column.
    """
    cells = [cell.strip() for cell in row]
    whole = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 5]
    numbered = len(whole) > 2 and all(b - a == 1 for a, b in pairwise(whole))
    if not any(FIGURE.fullmatch(cell) for cell in cells):  # joined files repeat their header
        others = [other for other in others if list(other) != list(row)]
    for index, cell in enumerate(cells):
        written = [other[index].strip() for other in others if index < len(other)]
        column = [value for value in written if value.casefold() not in MISSING_MARKERS]
        is_tick_box = set(written) == {cell, ""}  # a survey repeats the answer's name where it was ticked
        if not column or is_tick_box or cell.casefold() in MISSING_MARKERS:
            yield 0
        elif _share(FIGURE, column) < 0.8:
            yield -1.5 if cell in column else float(len(set(column)) <= len(column) / 2)
        elif not FIGURE.fullmatch(cell.lstrip("<>≤≥")):  # <0.5 is a measurement
            yield _SURE
        elif cell not in column and (numbered or _is_a_period(cell, column)):
            yield 0.5
        else:
            yield -1 if cell.isdecimal() else -_SURE


def _share(pattern: re.Pattern[str], column: Sequence[str]) -> float:
    return sum(bool(pattern.fullmatch(value)) for value in column) / len(column)


def _is_a_period(cell: str, column: Sequence[str]) -> bool:
    """Return whether the cell is a year or a date above other figures, as in "country,2000,2005"."""
    return any(pattern.fullmatch(cell) and _share(pattern, column) < 0.2 for pattern in (_YEAR, _DAY_OR_MONTH))


def _has_labels(row: Row) -> bool:
    """Return whether the row is a label with its value, as in "Department:,Sales"."""
    first, *rest = (cell.strip() for cell in row if cell.strip())
    return first.endswith(":") and not any(cell.endswith(":") for cell in rest)


def _name_count(row: Row) -> int:
    return len({cell.strip() for cell in row} - {""})


def _title_lines(head: Sequence[Row]) -> int:
    """Return the number of lines above the table."""
    start = _fullest_row_of_names(head)
    if _name_evidence(head, start) < 0:
        return _top_of_data(head, start)
    above = next((line for line in reversed(range(start)) if head[line]), start)
    return above if _completes_names(head[above], head[start]) else start


def _name_evidence(head: Sequence[Row], line: int) -> float:
    return sum(name_weights(head[line], head[line + 1 :]))


def _fullest_row_of_names(head: Sequence[Row]) -> int:
    """Return the line of the best header before the data, or the first line of data if there is no header."""
    counts = [filled(row) for row in head]
    usual = Counter(count for count in counts if count).most_common(1)[0][0]
    best, *later = (line for line, count in enumerate(counts) if count > usual / 2)
    for line in later[:_MOST_TITLE_ROWS]:
        evidence = _name_evidence(head, line)
        is_data = evidence < 0 and counts[line] >= usual and not _has_labels(head[line])
        if is_data:
            break
        if _is_better_header(head, line, best, evidence):
            best = line
    return best


def _is_better_header(head: Sequence[Row], line: int, earlier: int, evidence: float) -> bool:
    more_names = _name_count(head[line]) - _name_count(head[earlier])
    follows_blank_line = any(between and not filled(between) for between in head[earlier:line])
    if _has_labels(head[earlier]):
        return more_names >= 0 and evidence >= 0
    if more_names == 0:
        return follows_blank_line and evidence >= _SURE and filled(head[line + 1]) > 0
    return more_names > 0 and evidence >= (0 if follows_blank_line else _SURE)


def _top_of_data(head: Sequence[Row], line: int) -> int:
    """Return the first of the rows that touch this one. They may be sparse, but they are no title."""
    while line and filled(head[line - 1]) and len(head[line - 1]) == len(head[line]):
        line -= 1
    return line


def _completes_names(upper: Row, lower: Row) -> bool:
    adds_names = _name_count(header_names([upper, lower])) > _name_count(lower)
    return adds_names and filled(upper) > 1 and not _has_labels(upper)


def _depth(rows: Sequence[Row]) -> int:
    """Return the number of header rows. Survey tools put questions and codes under the names."""
    for depth in range(min(MOST_HEADER_ROWS, len(rows) - 2), 1, -1):
        *between, last = rows[1:depth]
        below = rows[depth:]
        if _are_prompts(last, below) and all(min(name_weights(row, below)) >= 0 for row in between):
            return depth
        if all(_holds_names(row, rows[0], below) for row in (*between, last)):
            return depth
    return 1


def _are_prompts(row: Row, below: Sequence[Row]) -> bool:
    """Return whether the row holds questions, and the rows below hold none."""
    asks = filled(row) > 1 and all(_PROMPT.fullmatch(cell) for cell in row if cell)
    return asks and not any(_PROMPT.fullmatch(cell) for other in below for cell in other)


def _holds_names(row: Row, top: Row, below: Sequence[Row]) -> bool:
    weights = list(name_weights(row, below))
    if min(weights) < 0:
        return False
    sure = {cell for cell, weight in zip(row, weights, strict=True) if weight >= _SURE}  # "no data" twice is one word
    evidence = 1.5 * len(sure) + sum(weight for weight in weights if weight < _SURE)
    if top[0].strip() and not row[0].strip() and all(other[0].strip() for other in below):
        # Only this row has no id. Its cells may also name columns that the top row leaves open.
        evidence += 1 + sum(bool(cell.strip()) and not name.strip() for name, cell in zip(top, row, strict=False))
    return evidence >= _SURE


def _known_header(head: Sequence[Row], options: ReadOptions, expected: Expected) -> ReadOptions | None:
    """Return the options that find the training table's names, in rows that hold no value, if there are such."""
    deepest = options.header_rows or expected.reading.header_rows or 1
    starts = [line for line in range(options.skip_rows or 0, len(head)) if filled(head[line])]
    for start in starts if options.skip_rows is None else starts[:1]:
        rows = list(islice(filter(filled, head[start:]), deepest))
        for depth in range(len(rows), 0, -1):
            names = header_names(rows[:depth])
            only_names = not any(_has_values(names, rows[0], row, expected) for row in rows[1:depth])
            if only_names and expected.is_header(names) and not (depth > 1 and _is_a_title(rows, expected)):
                return replace(options, skip_rows=start, header=True, header_rows=options.header_rows or depth)
    return None


def _has_values(names: Row, top: Row, row: Row, expected: Expected) -> bool:
    """Return whether the row holds values. A cell that completes a name, as a tick box's does, is none."""
    pairs = zip(names, row, strict=False)
    return expected.has_values(names, ["" if name.endswith(cell) and name not in top else cell for name, cell in pairs])


def _is_a_title(rows: Sequence[Row], expected: Expected) -> bool:
    return not expected.is_header(rows[0]) and expected.is_header(rows[1])
