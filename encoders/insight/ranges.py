"""A column's rows in a few named groups that a person can read: ranges of a number, or its most frequent levels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from encoders.arrays import Ints
from encoders.methods.axes import distinct_values, number_labels, numbers_of, spread_evenly
from encoders.table.column import MISSING
from encoders.table.dataset import Dataset
from encoders.table.files.grid import distinct_names


@dataclass(frozen=True, eq=False)
class Ranges:
    labels: list[str]
    codes: Ints  # of each row


def ranges_of(dataset: Dataset, column: str, most: int, limits: Sequence[float] = ()) -> Ranges:
    """About `most` groups. A number's range also starts at each of `limits`."""
    if column in dataset.number_names:
        return _of_numbers(dataset, column, most, limits)
    feature = dataset.feature(column)
    counts = np.bincount(feature.codes, minlength=feature.size)
    present = np.count_nonzero(counts)
    shown = np.sort(np.argsort(-counts, kind="stable")[: present if present <= most + 1 else most])
    group_of = np.full(feature.size, len(shown))
    group_of[shown] = np.arange(len(shown))
    labels = [*(feature.labels[code] for code in shown), f"({present - len(shown):,} others)"]
    return Ranges(distinct_names(labels), group_of[feature.codes])


def _of_numbers(dataset: Dataset, column: str, most: int, limits: Sequence[float]) -> Ranges:
    """Each is named by the lowest and the highest value that it holds."""
    values = numbers_of(dataset, column)
    distinct, counts = distinct_values(values)
    if len(distinct) <= most:
        starts = np.arange(len(distinct))
    else:
        crowded = np.flatnonzero(counts > counts.sum() / most * 2)  # such as a zero, which gets a range to itself
        wanted = [spread_evenly(counts, most + 1)[:-1], np.searchsorted(distinct, limits), crowded, crowded + 1]
        starts = np.setdiff1d(np.concatenate(wanted), [len(distinct)])
    spans = [(distinct[start], distinct[end - 1]) for start, end in pairwise([*starts, len(distinct)])]
    named = iter(number_labels([value for span in spans for value in span]))
    labels = [low if low == high else f"{low} to {high}" for low, high in zip(named, named, strict=True)]
    codes = np.searchsorted(distinct[starts], values, side="right") - 1
    return Ranges([*labels, MISSING], np.where(np.isnan(values), len(labels), codes))
