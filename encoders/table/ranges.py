"""The one way to cut a number into ranges. Each range includes its upper edge, so together they leave no hole."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from encoders.arrays import Floats, Ints
from encoders.table.numbers import number_name

Edges = tuple[float, ...]
_MOST_COUNTS = 40


def equal_edges(values: Floats, count: int) -> Edges:
    """Return the edges of up to `count` ranges that hold about equally many of the values."""
    return tuple(np.unique(np.nanquantile(values, np.arange(1, count) / count, method="lower")).tolist())


def round_edges(values: Floats, count: int) -> Edges:
    """Return the edges of up to `count` ranges of about equal rows, each the roundest number near its place.

    An edge may move past a quarter of a range's rows. No range is empty, and a crowded value, such as a zero,
    uses up only one of them.
    """
    distinct, rows = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) <= count:
        return tuple(roundest(low, high) for low, high in pairwise(distinct.tolist()))
    capped = rows
    for _ in range(8):
        capped = np.minimum(rows, capped.sum() / count)
    places = np.arange(1, count) + np.array([[-0.25], [0.25]])
    first, last = np.minimum(np.searchsorted(np.cumsum(capped), places * capped.sum() / count), len(distinct) - 2)
    lows, highs = distinct[first], distinct[last + 1]
    edges = np.unique([roundest(low, high) for low, high in zip(lows.tolist(), highs.tolist(), strict=True)])
    first_of_each_cut = np.unique(np.searchsorted(distinct, edges, side="right"), return_index=True)[1]
    return tuple(edges[first_of_each_cut].tolist())


def roundest(low: float, high: float) -> float:
    """Return the number with the fewest digits from `low` up to, but not including, `high`."""
    if low <= 0 < high:
        return 0.0
    largest = int(np.floor(np.log10(max(abs(low), abs(high)))))
    for power in range(largest, max(largest - 15, -300), -1):
        for step in (5, 1):
            candidate = float(f"{int(np.ceil(round(low / 10.0**power / step, 9))) * step}e{power}")
            if low <= candidate < high:
                return candidate
    return low


def range_codes(edges: Sequence[float], values: Floats) -> Ints:
    """Return the range that each value falls in. A missing value gets the code after the last range."""
    return np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))


def are_counts(values: Floats) -> bool:
    """Return whether the values are a few whole numbers, such as children or stars, that have nothing between them."""
    distinct = np.unique(values[~np.isnan(values)])
    return len(distinct) <= _MOST_COUNTS and not (distinct % 1).any()


def range_labels(edges: Sequence[float], whole: bool = False) -> tuple[str, ...]:
    """Return a name for each range, from the lowest up. With `whole`, it names the whole numbers in the range."""
    if whole and edges:
        tops = [int(np.floor(edge)) for edge in edges]
        inner = (f"{high}" if low + 1 == high else f"{low + 1} to {high}" for low, high in pairwise(tops))
        return (f"{tops[0]} or less", *inner, f"{tops[-1] + 1} or more")
    marks = [number_name(edge) for edge in edges]
    if not marks:
        return ("any number",)
    return (f"up to {marks[0]}", *(f"over {low} to {high}" for low, high in pairwise(marks)), f"over {marks[-1]}")
