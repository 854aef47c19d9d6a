"""All that an encoder may see: the training rows. Level order, missing and rare levels are settled here."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from encoders.arrays import Floats, Ints, Mask
from encoders.messages import InputError
from encoders.options import check_fields, option
from encoders.table.dataset import Dataset, Feature, Target

INNER_FOLDS, INNER_PERIODS = 5, 10
_MOST_LEVELS_TIMES_CLASSES = 2_000_000
_MOST_AT_THE_START = 0.75
POOLED = "(rare)"


@dataclass(frozen=True)
class LevelOptions:
    pool_below: int = option(
        0,
        "Fewest rows of a level",
        "Nominal levels with fewer training rows become one.",
        bounds=(0, math.inf),
    )
    fill_missing: bool = option(
        False, "Fill missing levels", "Empty cells take the most frequent level, in place of one of their own."
    )
    cross_fit: bool = option(True, "Cross-fitting", "No training row's code uses that row's own target.")

    def __post_init__(self) -> None:
        check_fields(self)


def require_room(dataset: Dataset, options: LevelOptions) -> None:
    """Refuse a table whose models would take gigabytes: they hold several numbers for each level and class."""
    if dataset.target is None or dataset.target.task != "multiclass":
        return
    classes, fewest = len(dataset.target.classes), max(options.pool_below, 1)
    levels = sum(int(np.count_nonzero(np.bincount(feature.codes) >= fewest)) for feature in dataset.features)
    if levels * classes > _MOST_LEVELS_TIMES_CLASSES:
        raise InputError(
            f"With {classes} classes, the columns may have {_MOST_LEVELS_TIMES_CLASSES // classes:,} levels in all, "
            f"and they have {levels:,}. Ignore those with the most levels, or pool rare levels.",
            "pool_below",
        )


@dataclass(frozen=True, eq=False)
class Training:
    dataset: Dataset
    rows: Ints
    seed: int = 0
    options: LevelOptions = field(default_factory=LevelOptions)
    for_linear_model: bool = False  # only a linear model may see raw leave-one-out values
    shuffles_labels: bool = False  # rather than number them as they appear in the file
    memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def target(self) -> Target:
        return self.dataset.required_target.take(self.rows)

    @cached_property
    def groups(self) -> Ints | None:
        return None if self.dataset.groups is None else self.dataset.groups[self.rows]

    @cached_property
    def times(self) -> Floats | None:
        """The rows' moments under a time split. None too if most rows share the first, and so have no past."""
        if self.dataset.times is None:
            return None
        times = self.dataset.times[self.rows]
        return times if np.mean(times == times.min()) <= _MOST_AT_THE_START else None

    @cached_property
    def shuffle(self) -> Ints:
        return np.random.default_rng([self.seed, 1]).permutation(len(self.rows))

    @cached_property
    def is_sorted_by_target(self) -> bool:
        """In such a file, numbering levels by first appearance would carry the target into the codes."""
        if self.dataset.target is None or (rows := len(self.rows)) < 30:
            return False
        target, position = self.target, np.linspace(0, 1, rows)
        sides = [target.values > np.median(target.values)] if target.task == "regression" else target.columns == 1
        for side in sides:
            if 0 < (count := side.sum()) < rows:
                # In a sorted file the two sides' mean positions lie half the file apart, however rare one side is.
                apart = abs(position[side].mean() - position[~side].mean())
                if apart > max(0.2, 4 * np.sqrt((1 / count + 1 / (rows - count)) / 12)):
                    return True
        return False

    @cached_property
    def arrival(self) -> tuple[Ints, Ints]:
        """The rows in the order that they arrive, and a tick for each; a group or a moment shares a tick."""
        if self.times is not None:
            ticks = np.unique(self.times, return_inverse=True)[1]
        elif self.groups is not None:
            ticks = np.empty(len(self.rows), dtype=int)
            ticks[self.shuffle] = pd.factorize(self.groups[self.shuffle])[0]
        else:
            return self.shuffle, np.arange(len(self.rows))
        order = np.argsort(ticks, kind="stable")
        return order, ticks[order]

    @cached_property
    def inner(self) -> tuple[Ints, Mask]:
        """Each row's inner part, and for each part the parts that it may learn from."""
        if self.times is not None:
            part_of = periods(self.times, INNER_PERIODS)
            return part_of, np.tri(part_of.max() + 1, k=-1, dtype=bool)
        part_of = assign_folds(self.target, self.groups, INNER_FOLDS, np.random.default_rng([self.seed, 2]))
        return part_of.astype(np.intp), ~np.eye(INNER_FOLDS, dtype=bool)

    def column(self, *names: str) -> "TrainingColumn":
        if names not in self.memo:
            self.memo[names] = TrainingColumn(self.dataset.feature(*names), self.rows, self.options)
        return self.memo[names]

    def columns(self) -> list["TrainingColumn"]:
        return [self.column(feature.name) for feature in self.dataset.features]


class TrainingColumn:
    """One column's levels as ranks 0..k-1, in order. Whatever has no rank gets the rank k.

    A nominal column ranks the levels that have training rows, missing included. An ordinal column
    ranks its declared levels, with or without rows; its other levels get a flag instead.
    """

    def __init__(self, feature: Feature, rows: Ints, options: LevelOptions) -> None:
        self.feature = feature
        codes = feature.codes[rows]
        counts = np.bincount(codes, minlength=feature.size)
        stands_for = np.arange(feature.size)
        if options.fill_missing and counts[: feature.missing_code].any():
            stands_for[feature.missing_code] = counts[: feature.missing_code].argmax()
        self.pooled: int | None = None
        filled = np.bincount(stands_for, counts, feature.size)
        rare = np.flatnonzero((filled > 0) & (filled < options.pool_below))
        if not feature.ranked and len(rare) > 1:
            self.pooled = int(rare[-1])
            stands_for[np.isin(stands_for, rare)] = self.pooled
        present = np.flatnonzero(np.bincount(stands_for, counts, feature.size))

        self.members: Ints = np.arange(feature.ranked) if feature.ranked else present
        self.k = len(self.members)
        self.flagged: Ints = present[present >= feature.ranked] if feature.ranked else present[:0]
        self.stands_for: Ints = stands_for
        rank_of = np.full(feature.size, self.k)
        rank_of[self.members] = np.arange(self.k)
        self.rank_of: Ints = rank_of[stands_for]
        self.level_counts: Ints = counts
        self.codes: Ints = codes
        self.counts = np.bincount(self.rank_of, counts, self.k + 1)[: self.k]

    @property
    def ranks(self) -> Ints:
        """The rank of each training row."""
        return self.rank_of.take(self.codes)

    @cached_property
    def names(self) -> list[str]:
        labels = self.feature.labels
        return [POOLED if code == self.pooled else labels[code] for code in self.members.tolist()]


def units(target: Target, groups: Ints | None) -> tuple[Ints, Ints, Ints]:
    """Return each row's unit, which no split may divide, and each unit's size and rarest class."""
    rows = len(target.values)
    strata = np.zeros(rows, dtype=np.int8) if target.task == "regression" else target.values.astype(np.int8)
    if groups is None:
        return np.arange(rows), np.ones(rows, dtype=np.int8), strata
    unit_of = pd.factorize(groups)[0]
    sizes = np.bincount(unit_of)
    unit_strata = np.zeros(len(sizes), dtype=np.int8)
    for stratum in np.argsort(-np.bincount(strata), kind="stable"):
        unit_strata[unit_of[strata == stratum]] = stratum
    return unit_of, sizes, unit_strata


def assign_folds(target: Target, groups: Ints | None, parts: int, random: np.random.Generator) -> Ints:
    """Return each row's part, for outer and inner splits alike. Classes spread evenly and groups stay whole."""
    unit_of, sizes, strata = units(target, groups)
    part_of = np.empty(len(sizes), dtype=np.int8)
    assigned = np.zeros(parts)
    for stratum in range(strata.max() + 1):
        members = random.permutation(np.flatnonzero(strata == stratum))
        rounds, left = divmod(len(members), parts)
        hands = np.tile(np.arange(parts, dtype=np.int8), (rounds, 1))
        if groups is not None:  # each round hands out groups of like size
            members = members[np.argsort(-sizes[members].astype(int), kind="stable")]
            hands = random.permuted(hands, axis=1)
        emptiest = np.argsort(assigned, kind="stable")[:left]
        part_of[members] = np.concatenate([hands.ravel(), emptiest])
        assigned[emptiest] += 1
    return part_of if groups is None else part_of[unit_of]


def periods(times: Floats, parts: int) -> Ints:
    """Return each row's period, from 0 for the earliest. Equal timestamps share a period, so there may be fewer."""
    ascending = np.sort(times)
    starts = np.unique(ascending[len(times) * np.arange(1, parts) // parts])
    return np.searchsorted(starts[starts > ascending[0]], times, side="right")
