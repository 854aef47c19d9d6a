"""Find the single columns that give the target away.

Rows are sorted by the column. If neighbours then nearly always agree on the target, the column is the answer in
another form rather than a clue to it. So is a column that is filled, or empty, only for some of the classes.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from encoders.arrays import Floats, Ints, Mask
from encoders.messages import quote
from encoders.table.column import Column, Table
from encoders.table.numbers import is_missing_marker
from encoders.table.suggesting.name_clues import name_clue

_ROWS, _ROWS_BESIDE_A_RARE_CLASS = 4_000, 300
_FEWEST_PAIRS, _FEWEST_CASES = 30, 5
# Disagreement between neighbours, as a share of chance. The manual has the columns that set these limits.
_GIVES_AWAY_CLASS, _GIVES_AWAY_NUMBER = 0.02, 0.002
_NEARLY_CLASS, _NEARLY_NUMBER = 0.05, 0.01
_NEARLY_CLASS_BY_LABEL = 0.1  # a label that decides the class is more suspect than a measurement that does
_COMMON, _HARDLY_EVER, _BY_CHANCE = 0.25, 0.02, 1e-5


@dataclass(frozen=True)
class Giveaway:
    reason: str
    is_certain: bool = True  # otherwise it stays in use, since it may be an excellent predictor


def find_giveaways(table: Table, target: Column, continuous: bool) -> dict[str, Giveaway]:
    rows = _sample_rows(target, continuous)
    if len(rows) < _FEWEST_PAIRS:
        return {}
    ranks = pd.Series(_keys(target, rows)).rank().to_numpy()
    found = {
        column.name: _by_values(column, rows, ranks, continuous)
        or (None if continuous else _by_presence(column, target, rows))
        or _nearly_by_values(column, rows, ranks, continuous)
        for column in table
        if column is not target
    }
    return {name: giveaway for name, giveaway in found.items() if giveaway}


def _by_values(column: Column, rows: Ints, ranks: Floats, continuous: bool) -> Giveaway | None:
    disagreement = _disagreement(_keys(column, rows), ranks, unordered=column.kind == "text", continuous=continuous)
    limit = _GIVES_AWAY_NUMBER if continuous else _GIVES_AWAY_CLASS
    return Giveaway("Its values give the target away.") if disagreement < limit else None


def _nearly_by_values(column: Column, rows: Ints, ranks: Floats, continuous: bool) -> Giveaway | None:
    is_label = column.kind == "text" or name_clue(column.name) == "code"
    limit = _NEARLY_NUMBER if continuous else _NEARLY_CLASS_BY_LABEL if is_label else _NEARLY_CLASS
    # Text is sorted by its spelling, because codes that start alike, such as postcodes, belong together.
    keys = _spelling_ranks(column, rows) if column.kind == "text" else _keys(column, rows)
    if _disagreement(keys, ranks, unordered=False, continuous=continuous) >= limit:
        return None
    return Giveaway("Alone it predicts the target almost perfectly.", is_certain=False)


def _by_presence(column: Column, target: Column, rows: Ints) -> Giveaway | None:
    """Return a giveaway if a state of the cell is common in one class and as good as absent from another."""
    classes, empty = target.classes.codes[rows], column.absent[column.codes[rows]]
    if column.kind == "text":  # a blank may be written out, as N/A or none
        empty = is_missing_marker(column.texts.take(column.codes[rows]))
    states = [("filled", ~empty, True), ("empty", empty, True)] if empty.any() else []
    if column.kind == "number" and column.distinct > 10 and target.distinct == 2:
        states.append(("other than zero", ~empty & (column.values[column.codes[rows]] != 0), False))
    for state, holds, is_certain in states:
        if found := _common_and_absent(holds, classes):
            share, common, absent = found[0], *(quote(target.classes.names[code]) for code in found[1:])
            reason = f"It is {state} in {share:.0%} of the rows of the class {common}, and hardly ever for {absent}."
            return Giveaway(reason, is_certain)
    return None


def _common_and_absent(holds: Mask, classes: Ints) -> tuple[float, int, int] | None:
    """Return the highest share of a class in which this holds, that class, and one in which it all but never does."""
    rows, cases = np.bincount(classes), np.bincount(classes, holds)
    shares = cases / rows
    common = int(np.argmax(np.where(rows >= _FEWEST_CASES, shares, 0)))
    # About the probability that all of the cases of two classes fall into the one by chance.
    by_chance = (rows[common] / (rows[common] + rows)) ** cases[common]
    absent = (shares <= _HARDLY_EVER * shares[common]) & (by_chance < _BY_CHANCE)
    return (shares[common], common, int(absent.argmax())) if shares[common] >= _COMMON and absent.any() else None


def _spelling_ranks(column: Column, rows: Ints) -> Floats:
    used, position = np.unique(column.codes[rows], return_inverse=True)
    return np.asarray(pc.rank(column.texts.take(used), tiebreaker="dense"), dtype=float)[position]


def _keys(column: Column, rows: Ints) -> Floats:
    codes = column.codes[rows]
    return codes.astype(float) if column.kind == "text" else np.nan_to_num(column.values[codes], nan=-1e300)


def _sample_rows(target: Column, continuous: bool) -> Ints:
    """Return shuffled rows, with about as many of each class, so that a rare class counts in full."""
    random = np.random.default_rng(0)
    if continuous:
        classes = [np.flatnonzero(~target.absent[target.codes])]
    else:
        classes = [np.flatnonzero(target.classes.codes == code) for code in range(len(target.classes.names))]
    sizes = sorted(map(len, classes))
    if not continuous and (len(sizes) < 2 or sizes[-2] < _FEWEST_CASES):
        return np.array([], dtype=int)
    most = _ROWS if continuous else min(max(2 * sizes[-2], _ROWS_BESIDE_A_RARE_CLASS), _ROWS // len(classes))
    chosen = [random.choice(rows, min(most, len(rows)), replace=False) for rows in classes]
    return random.permutation(np.concatenate(chosen))


def _disagreement(keys: Floats, outcome: Floats, *, unordered: bool, continuous: bool) -> float:
    """Return how much neighbours differ in outcome, as a share of what chance would give."""
    order = np.argsort(keys, kind="stable")
    steps = np.diff(outcome[order])
    if unordered:
        steps = steps[np.diff(keys[order]) == 0]
    shares = np.unique(outcome, return_counts=True)[1] / len(outcome)
    if len(steps) < max(_FEWEST_PAIRS, len(keys) / 2) or len(shares) < 2:
        return 1.0
    if continuous:
        return float(np.mean(steps**2) / (2 * outcome.var()))
    unavoidable = 0 if unordered else len(shares) - 1  # sorted classes still meet at their borders
    return float((np.count_nonzero(steps) - unavoidable) / len(steps) / (1 - shares @ shares))
