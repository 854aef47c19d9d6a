"""Find the cells that do not belong with a column's numbers: codes for "missing", wild cells, and words."""

import re
from dataclasses import dataclass

import numpy as np

from encoders.arrays import Floats
from encoders.memo import remembered
from encoders.table.column import Column
from encoders.table.dates import placeholder_dates
from encoders.table.numbers import has_code_digits, is_missing_marker, matches, number_name
from encoders.table.suggesting.histogram import Histogram

_NINES = r"9+[6-9](\.9+)?|7{3,}|8{3,}|3276[78]|65535"
_CODE = re.compile(rf"9|-?({_NINES})|-(\d|\d0{{2,}}|66|77|88|9\.9+)")
_NEIGHBOURS = 5  # the other values nearest to a code, which show how closely real values follow each other
_FEWEST_VALUES = 10  # distinct ones, to know a column's range
_MOST_WORDS, _MOST_WILD, _HEAVY_TAIL_STEP = 10, 5, 3
_LONE_CODE, _WILD = 5, 20  # how many times the range of the others a rare number must lie away from them


@dataclass(frozen=True)
class OddNumbers:
    codes: tuple[float, ...] = ()  # they look like -999, or lie far out again and again
    wild: tuple[float, ...] = ()  # the others that lie far out


def odd_numbers(column: Column) -> OddNumbers:
    """Return the numbers that stand apart at either end of the column."""
    if column.kind == "date":
        return remembered(column, "odd numbers", None, lambda: OddNumbers(placeholder_dates(column.values)))
    if column.kind != "number" or column.distinct < 3:
        return OddNumbers()
    return remembered(column, "odd numbers", None, lambda: _odd_numbers(column))


def _odd_numbers(column: Column) -> OddNumbers:
    known = column.values[~column.absent]
    inner = min(_MOST_WILD, len(known) - 1)
    lowest, low, high, highest = np.partition(known, [0, inner, -1 - inner, -1])[[0, inner, -1 - inner, -1]]
    if highest - lowest < _WILD * (high - low) and not (_looks_like_a_code(lowest) or _looks_like_a_code(highest)):
        return OddNumbers()  # most columns are spared the histogram
    histogram = Histogram.of(column)
    values, counts = histogram.values, histogram.counts
    is_far = np.isin(values, [*_far_out(values), *_far_out(values[::-1])])
    repeated = [value for value, rows in zip(values[is_far], counts[is_far], strict=True) if rows > 2]
    codes = {*repeated, *filter(_looks_like_a_code, values[is_far]), *_codes(values[~is_far], counts[~is_far])}
    return OddNumbers(
        tuple(sorted(map(float, codes))), tuple(float(each) for each in values[is_far] if each not in codes)
    )


def _far_out(values: Floats) -> Floats:
    """Return the first few values, if they lie much farther from the others than those lie apart."""
    other_end = values[-1 - _MOST_WILD if len(values) > 3 * _FEWEST_VALUES else -1]
    for size in range(min(_MOST_WILD, len(values) - _FEWEST_VALUES), 0, -1):
        if abs(values[size - 1] - values[size]) > _WILD * abs(values[size] - other_end) and 0 not in values[:size]:
            return values[:size]
    return values[:0]


def _looks_like_a_code(value: float | np.floating) -> bool:
    return bool(_CODE.fullmatch(number_name(round(float(value), 4))))


def _codes(values: Floats, counts: Floats) -> list[float]:
    first = [place for place, value in enumerate(values[:20]) if not _looks_like_a_code(value)]
    last = [place for place, value in enumerate(values[::-1][:20]) if not _looks_like_a_code(value)]
    rest = values[first[0] : len(values) - last[0]] if first and last else values[:0]
    if len(rest) < 2 or np.mean(rest % 10 == 9) > 0.5:  # prices such as 29, 49 and 99
        return []
    width = float(np.ptp(rest))
    return [*_apart(values, counts, first[0], width), *_apart(values[::-1], counts[::-1], last[0], width)]


def _apart(values: Floats, counts: Floats, most: int, width: float) -> Floats:
    """Return the longest run of the first `most` values that stands apart from the others, whose range is `width`."""
    for size in range(most, 0, -1):
        code, others, nearest = values[size - 1], values[size:], values[size : size + _NEIGHBOURS]
        gap, is_repeated = abs(others[0] - code), counts[:size].sum() > 2
        if 0 < code < _HEAVY_TAIL_STEP * others[0] and others[0] > 10 * np.median(others) > 0:
            continue  # the end of a heavy tail, as of amounts that are capped at 99999
        is_far = gap > max(width if is_repeated else _LONE_CODE * width, code / 4)
        is_detached = is_repeated and len(others) >= _FEWEST_VALUES and gap > 2 * np.ptp(nearest)
        may_be_a_refund = not is_repeated and code % 100 == 0
        has_another_sign = code < 0 <= others.min() and not may_be_a_refund
        if is_far or is_detached or (has_another_sign and _breaks_the_run(values[size - 1 :], counts[size - 1 :])):
            return values[:size]
    return values[:0]


def _breaks_the_run(values: Floats, counts: Floats) -> bool:
    """Return whether the first value fails to continue the others: it lies beyond a gap, or is a heap."""
    steps = np.diff(values[: _NEIGHBOURS + 1])
    is_heap = len(values) > _FEWEST_VALUES and counts[0] > 2 * counts[1 : _NEIGHBOURS + 1].max() + 2
    return bool(is_heap or (len(values) > 3 and steps[0] >= 2 * steps[1:].max()))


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
