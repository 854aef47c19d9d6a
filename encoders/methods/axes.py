"""Where a row falls in a codebook that is laid out along numbers: between two knots, or on a level."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from encoders.arrays import Floats, Ints
from encoders.table.column import MISSING
from encoders.table.dataset import Dataset
from encoders.table.ranges import range_codes, range_labels

OTHER = "(other)"
_TAIL, _FAR = 0.01, 0.5  # a share of the rows; and a share of the range that lies between the two tails


@dataclass(frozen=True)
class Axis:
    """The points along one column: a number's knots or ranges and then gaps, or some levels and then the rest."""

    column: str
    knots: tuple[float, ...] = ()
    levels: tuple[str, ...] = ()
    edges: tuple[float, ...] = ()  # between ranges, each of which is one point

    @property
    def size(self) -> int:
        return len(self.edges) + 2 if self.edges else len(self.knots or self.levels) + 1

    @property
    def labels(self) -> tuple[str, ...]:
        if self.edges:
            return (*range_labels(self.edges), MISSING)
        return (*number_labels(self.knots), MISSING) if self.knots else (*self.levels, OTHER)

    def positions(self, dataset: Dataset, rows: Ints | slice) -> Floats | Ints:
        """Return each row's place, where 2.25 is a quarter of the way from point 2 to 3. None passes an outer knot."""
        if self.edges:
            return range_codes(self.edges, numbers_of(dataset, self.column)[rows])
        if not self.knots:
            feature = dataset.feature(self.column)
            point_of = {level: point for point, level in enumerate(self.levels)}
            return np.array([point_of.get(label, len(self.levels)) for label in feature.labels])[feature.codes[rows]]
        values = numbers_of(dataset, self.column)[rows]
        between = np.interp(values, self.knots, np.arange(len(self.knots)))
        return np.where(np.isnan(values), len(self.knots), between)

    def neighbours(self, dataset: Dataset, rows: Ints | slice) -> list[tuple[Ints, Floats]]:
        """Return the one or two points that each row lies at or between, with the share that it takes from each."""
        positions = self.positions(dataset, rows)
        lower = positions.astype(np.int32)
        beyond = (positions - lower).astype(float)
        if not beyond.any():
            return [(lower, np.ones(len(lower)))]
        return [(lower, 1 - beyond), (lower + (beyond > 0), beyond)]


def corners(axes: Sequence[Axis], dataset: Dataset, rows: Ints | slice) -> tuple[Ints, Floats | None]:
    """Return the cells around each row and its share of each, a column per corner; or its one cell, and None."""
    cells, shares = [], []
    for corner in product(*(axis.neighbours(dataset, rows) for axis in axes)):
        cell, share = corner[0]
        for axis, (point, its_share) in zip(axes[1:], corner[1:], strict=True):
            cell, share = cell * axis.size + point, share * its_share
        cells.append(cell)
        shares.append(share)
    return (cells[0], None) if len(cells) == 1 else (np.column_stack(cells), np.column_stack(shares))


def numbers_of(dataset: Dataset, column: str) -> Floats:
    return dataset.numbers[dataset.number_names.index(column)]


def number_labels(values: Sequence[float]) -> list[str]:
    """Return labels with the fewest digits, from four up, that tell the numbers apart."""
    for digits in range(4, 18):
        labels = [_rounded(value, digits) for value in values]
        if len(set(labels)) == len(set(values)):
            break
    return labels


def _rounded(value: float, digits: int) -> str:
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value + 0.0:.{digits}g}"


def distinct_values(values: Floats) -> tuple[Floats, Ints]:
    """Return the distinct numbers in ascending order, and how often each occurs."""
    return np.unique(values[pd.notna(values)], return_counts=True)


def without_far_outliers(values: Floats) -> tuple[float, float]:
    """Return the lowest and highest value, or the end of the middle 98% where one lies far beyond that."""
    lowest, low, high, highest = np.nanquantile(values, [0, _TAIL, 1 - _TAIL, 1], method="nearest").tolist()
    far = (high - low) * _FAR or np.inf
    return (low if low - lowest > far else lowest), (high if highest - high > far else highest)


def spread_evenly(counts: Ints | Floats, most: int) -> Ints:
    """Return positions in `counts`, the first and last among them, with about as many rows between each two.

    A value that many rows share, such as a zero, counts as one step at most, so it cannot use up the quantiles.
    """
    if len(counts) <= most:
        return np.arange(len(counts))
    capped = counts.astype(float)
    for _ in range(4):
        capped = np.minimum(counts, capped.sum() / most)
    middles = np.cumsum(capped) - capped / 2
    inner = np.searchsorted(middles, np.linspace(middles[0], middles[-1], most)[1:-1])
    return np.unique([0, *inner, len(counts) - 1])
