"""Find the cells that do not belong with a column's numbers: codes for "missing", a wild cell, and words."""

import re

import numpy as np

from encoders.arrays import Floats
from encoders.memo import remembered
from encoders.table.column import Column
from encoders.table.numbers import has_code_digits, is_missing_marker, matches, number_name
from encoders.table.suggesting.histogram import Histogram

_NINES = r"9+[6-9](\.9+)?|7{3,}|8{3,}|3276[78]|65535"
_CODE = re.compile(rf"-?({_NINES})|-(\d|\d0{{2,}}|66|77|88|9\.9+)")
_NEIGHBOURS = 5  # the other values nearest to a code, which show how closely real values follow each other
_FEWEST_VALUES = 10  # distinct ones, to know a column's range
_MOST_WORDS, _HEAVY_TAIL_STEP = 10, 3
_LONE_CODE, _WILD = 5, 20  # how many times the range of the others a single cell must lie away from them


def find_codes(column: Column) -> tuple[float, ...]:
    """Return the numbers such as -999 or 9999 that stand apart at either end of the column."""
    return remembered(column, "codes", None, lambda: _codes(column)) if column.kind == "number" else ()


def _codes(column: Column) -> tuple[float, ...]:
    if column.distinct < 3 or not any(map(_looks_like_a_code, (np.nanmin(column.values), np.nanmax(column.values)))):
        return ()
    histogram = Histogram.of(column)
    values, counts = histogram.values, histogram.counts
    low, high = _leading_codes(values), _leading_codes(values[::-1])
    ordinary = values[low : len(values) - high]
    if len(ordinary) < 2 or np.mean(ordinary % 10 == 9) > 0.5:  # prices such as 29, 49 and 99
        return ()
    width = float(np.ptp(ordinary))
    found = [*_apart(values, counts, low, width), *_apart(values[::-1], counts[::-1], high, width)]
    return tuple(sorted(map(float, found)))


def _looks_like_a_code(value: float | np.floating) -> bool:
    return bool(_CODE.fullmatch(number_name(round(float(value), 4))))


def _leading_codes(values: Floats) -> int:
    return next((place for place, value in enumerate(values) if not _looks_like_a_code(value)), len(values))


def _apart(values: Floats, counts: Floats, most: int, width: float) -> Floats:
    """Return the longest run of the first `most` values that stands apart from the others, whose range is `width`."""
    for size in range(most, 0, -1):
        others, rows = values[size:], counts[:size].sum()
        code, nearest = values[size - 1], others[:_NEIGHBOURS]
        gap, is_repeated = abs(others[0] - code), rows > 2
        if 0 < code < _HEAVY_TAIL_STEP * others[0] and others[0] > 10 * np.median(others):
            continue  # the end of a heavy tail, as of amounts that are capped at 99999
        is_far = gap > max(width if is_repeated else _LONE_CODE * width, code / 4)
        if code < 0 <= others.min() and (is_repeated or code % 100):  # the sign sets it apart, but may be a refund
            is_detached = gap > np.ptp(nearest) or counts[size - 1] > 2 * counts[size : size + _NEIGHBOURS].max() + 2
        else:
            is_detached = is_repeated and gap > 2 * np.ptp(nearest)
        if is_far or (is_detached and len(others) >= _FEWEST_VALUES):
            return values[:size]
    return values[:0]


def find_wild_cell(column: Column) -> int | None:
    """Return the row of a single number that lies much farther from the others than they lie apart."""
    return remembered(column, "wild", None, lambda: _wild_cell(column)) if column.kind == "number" else None


def _wild_cell(column: Column) -> int | None:
    if column.distinct <= _FEWEST_VALUES:
        return None
    numbers = column.numbers
    lowest, low, high, highest = np.partition(numbers[~np.isnan(numbers)], [0, 1, -2, -1])[[0, 1, -2, -1]]
    for value, gap in ((highest, highest - high), (lowest, low - lowest)):
        if value and gap > _WILD * (high - low):
            return int(np.argmax(numbers == value))
    return None


def words_among_numbers(column: Column) -> dict[str, int]:
    """Return the rows of each word in a text column that holds many numbers and only a few words."""
    return remembered(column, "words", None, lambda: _words(column)) if column.kind == "text" else {}


def _words(column: Column) -> dict[str, int]:
    if (~matches(column.texts[:100], r"\d")).sum() > _MOST_WORDS + 1 or has_code_digits(column.texts[:100]):
        return {}
    values = column.format.values(column.texts)
    words = np.isnan(values) & ~is_missing_marker(column.texts)
    if words.sum() > _MOST_WORDS or np.isfinite(values).sum() < _FEWEST_VALUES:
        return {}
    return dict(zip(column.texts.filter(words).to_pylist(), column.counts[words].tolist(), strict=True))
