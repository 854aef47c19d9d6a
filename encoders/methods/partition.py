"""Divide rows into parts, for the outer splits and the inner ones alike."""

import numpy as np
import pandas as pd

from encoders.arrays import Floats, Ints
from encoders.table.dataset import Target


def units(target: Target, groups: Ints | None) -> tuple[Ints, Ints, Ints]:
    """What moves as one: each row's unit, then each unit's size and its rarest class."""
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
    """Each row's part. Classes spread evenly and groups stay whole."""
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
    """Each row's period, from 0 for the earliest. Equal timestamps share a period, so there may be fewer."""
    ascending = np.sort(times)
    starts = np.unique(ascending[len(times) * np.arange(1, parts) // parts])
    return np.searchsorted(starts[starts > ascending[0]], times, side="right")
