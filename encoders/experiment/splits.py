"""Which rows train and which are tested. Every candidate gets the same folds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from encoders.arrays import Floats, Ints
from encoders.experiment.settings import Settings, Split
from encoders.messages import InputError, counted, quote
from encoders.methods.training import assign_folds, periods, units
from encoders.notes import About, Note, note
from encoders.table.copies import keep_copies_together
from encoders.table.dataset import Dataset
from encoders.table.dates import DAY

_FEWEST_ROWS = 6
_TIME_BLOCKS = 20

# Folds and repeats, by the fewest rows to which they apply. More of them narrow the intervals of a small table.
# A large one gets as far by scoring each test fold in parts, which takes no more training.
_SUITED_SPLITS = {0: (5, 3), 4_000: (5, 1), 300_000: (3, 1), 750_000: (2, 1)}
_TEST_PARTS, _FEWEST_IN_A_PART = 4, 150


@dataclass(frozen=True, eq=False)
class Fold:
    label: str
    part_of: Ints  # one small array, shared by the folds of a repeat
    tested: int
    unused: int = -1  # the gap and the future, under a time split

    @property
    def train(self) -> Ints:
        return np.flatnonzero((self.part_of != self.tested) & (self.part_of != self.unused))

    @property
    def test(self) -> Ints:
        return np.flatnonzero(self.part_of == self.tested)


@dataclass(frozen=True, eq=False)
class Plan:
    dataset: Dataset  # with copies grouped, where that applies
    folds: tuple[Fold, ...]
    descriptions: tuple[str, ...]  # of the splits so far, after each repeat
    notes: tuple[Note, ...] = ()


def folds_and_repeats(dataset: Dataset, split: Split) -> tuple[int, int]:
    """Return the numbers that were chosen, or else those that suit a table of this size."""
    rows = dataset.rows if dataset.times is None else 0  # a period cannot be scored in like parts
    folds, repeats = _SUITED_SPLITS[max(fewest for fewest in _SUITED_SPLITS if fewest <= rows)]
    return split.folds or folds, split.repeats or repeats


def plan_splits(dataset: Dataset, settings: Settings) -> Plan:
    split, target = settings.split, dataset.required_target
    asked, repeats = folds_and_repeats(dataset, split)
    if dataset.rows < _FEWEST_ROWS:
        raise InputError(f"A comparison needs at least {_FEWEST_ROWS} rows with a target; there are {dataset.rows}.")
    if split.gap and dataset.times is None:
        raise InputError("A gap needs a split by time. Choose a time column.", "time")
    by_group = ", groups kept whole" if dataset.groups is not None else ""
    if split.keep_copies_together:
        dataset = keep_copies_together(dataset)
    notes: tuple[Note, ...] = ()
    if dataset.times is not None:
        folds = tuple(_forward(dataset, dataset.times, split))
        descriptions = [f"{counted(len(folds), 'test period')}, forward in time"]
    else:
        random, count = np.random.default_rng(settings.seed), _most_folds(dataset)
        if split.holdout:
            folds = (_hold_out(dataset, split.holdout, random),)
            descriptions = [f"one {split.holdout:.0%} hold-out{by_group}"]
        else:
            if count < asked:
                notes = (note(About.FEWER_FOLDS, used=count, asked=asked),)
            count = min(count, asked)
            assigned = [assign_folds(target, dataset.groups, count, random) for _ in range(repeats)]
            folds = tuple(
                Fold(f"Repeat {repeat + 1}, fold {part + 1}", part_of, part)
                for repeat, part_of in enumerate(assigned)
                for part in range(count)
            )
            descriptions = [f"{count} folds{by_group}"]
            descriptions += [f"{count} folds × {done} repeats{by_group}" for done in range(2, repeats + 1)]
    if dataset.times is not None or split.holdout:
        for fold in folds:
            if len(fold.test) < 2 or len(pd.unique(target.values[fold.train])) < 2:
                raise InputError(
                    f"{fold.label} leaves too few rows to test, or one target value to train on. "
                    "Use fewer folds, a smaller gap or another hold-out share."
                )
    return Plan(dataset, folds, tuple(descriptions), notes)


def _most_folds(dataset: Dataset) -> int:
    target = dataset.required_target
    unit_of, sizes, _ = units(target, dataset.groups)
    most = min(len(sizes), dataset.rows // 2)
    if most < 2:
        raise InputError("All rows are in one group, so none can be held out. Choose another group column.")
    if target.task == "binary":
        for index, name in enumerate(target.classes):
            most = min(most, int(np.count_nonzero(np.bincount(unit_of[target.values == index]))))
            if most < 2:
                raise InputError(
                    f"The class {quote(name)} is too rare to split: it needs at least two rows, in separate "
                    "groups. Add rows or choose another target."
                )
    return int(most)


def _hold_out(dataset: Dataset, share: float, random: np.random.Generator) -> Fold:
    unit_of, sizes, strata = units(dataset.required_target, dataset.groups)
    tested = np.zeros(len(sizes), dtype=np.int8)
    for stratum in np.unique(strata):
        members = random.permutation(np.flatnonzero(strata == stratum))
        reached = np.cumsum(sizes[members], dtype=int)
        count = np.abs(reached - share * reached[-1]).argmin() + 1
        tested[members[: min(count, len(members) - 1)]] = 1
    return Fold("The hold-out", tested[unit_of], 1)


def _forward(dataset: Dataset, times: Floats, split: Split) -> Iterator[Fold]:
    if split.holdout:
        period_of: Ints = (times >= np.quantile(times, 1 - split.holdout, method="higher")).astype(int)
    else:
        period_of = periods(times, folds_and_repeats(dataset, split)[0] + 1)
    if period_of.min() == period_of.max():
        raise InputError("The time column has too few distinct values to split on. Choose another.")
    for period in range(1, period_of.max() + 1):
        tested = period_of == period
        first, last = times[tested].min(), times[tested].max()
        part_of = np.where(tested, 1, np.where(times < first - split.gap, 0, -1)).astype(np.int8)
        yield Fold(f"Period {period}: {_moment(first, dataset)} to {_moment(last, dataset)}", part_of, 1)


def _moment(time: float, dataset: Dataset) -> str:
    if not dataset.times_are_dates:
        return f"{time:.10g}"
    return pd.Timestamp(round(time * DAY), unit="s").strftime("%Y-%m-%d %H:%M").removesuffix(" 00:00")


def parts_of_test(dataset: Dataset, test: Ints, seed: int) -> list[Ints]:
    """Return the positions of a large test fold in a few like parts. A small fold or a period has none."""
    if dataset.times is not None or len(test) < _TEST_PARTS * _FEWEST_IN_A_PART:
        return []
    groups = None if dataset.groups is None else dataset.groups[test]
    part_of = assign_folds(dataset.required_target.take(test), groups, _TEST_PARTS, np.random.default_rng([seed, 5]))
    parts: list[Ints] = [np.flatnonzero(part_of == part) for part in range(_TEST_PARTS)]
    return parts if min(map(len, parts)) >= len(test) / _TEST_PARTS / 2 else []


def resamples(dataset: Dataset, test: Ints, seed: int) -> Iterator[Ints]:
    """Bootstrap draws of a hold-out's positions: single rows, whole groups, or blocks of time."""
    if dataset.times is not None:
        unit_of = periods(dataset.times[test], _TIME_BLOCKS)
    else:
        unit_of = np.arange(len(test)) if dataset.groups is None else pd.factorize(dataset.groups[test])[0]
    count, random = unit_of.max() + 1, np.random.default_rng([seed, 4])
    for _ in range(200 if len(test) <= 20_000 else 50):
        drawn = np.bincount(random.integers(count, size=count), minlength=count)
        yield np.repeat(np.arange(len(test)), drawn[unit_of])
