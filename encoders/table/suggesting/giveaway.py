"""Find columns that give the target away.

Rows are sorted by the column. If neighbours then nearly always agree on the target, the column
is the answer in another form rather than a clue to it.
"""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from encoders.arrays import Floats, Ints
from encoders.table.column import Column, Table
from encoders.table.suggesting.name_clues import name_clue

_ROWS = 4_000
_FEWEST_PAIRS = 30
# Disagreement between neighbours, as a share of chance. See docs/reference/suggestions.md for what set these limits.
_GIVES_AWAY_CLASS, _GIVES_AWAY_NUMBER = 0.02, 0.002
_NEARLY_CLASS, _NEARLY_NUMBER = 0.05, 0.01
_NEARLY_CLASS_BY_LABEL = 0.1  # a label that decides the class is more suspect than a measurement that does


def find_giveaways(table: Table, target: Column, continuous: bool) -> dict[str, str]:
    """The columns to ignore by default, each with the reason."""
    rows, outcome = _sample(target, continuous)
    if len(rows) < _FEWEST_PAIRS:
        return {}
    reasons = {column.name: _giveaway(column, rows, outcome, continuous) for column in table if column is not target}
    return {name: reason for name, reason in reasons.items() if reason}


def find_near_giveaways(table: Table, target: Column, continuous: bool) -> dict[str, str]:
    """The columns to warn about, each with the reason. None of them is among `find_giveaways`.

    They stay in use, because the numbers alone cannot tell a leak from an excellent predictor.
    """
    rows, outcome = _sample(target, continuous)
    if len(rows) < _FEWEST_PAIRS:
        return {}
    found = {}
    for column in table:
        if column is target:
            continue
        is_label = column.kind == "text" or name_clue(column.name) == "code"
        limit = _NEARLY_NUMBER if continuous else _NEARLY_CLASS_BY_LABEL if is_label else _NEARLY_CLASS
        # Text is sorted by its spelling, because codes that start alike, such as postcodes, belong together.
        keys = _spelling_ranks(column, rows) if column.kind == "text" else _keys(column, rows)
        if _disagreement(keys, outcome, unordered=False, continuous=continuous) < limit and not _giveaway(
            column, rows, outcome, continuous
        ):
            found[column.name] = (
                "Alone it predicts the target almost perfectly, so it may be the answer in another form."
            )
    return found


def _giveaway(column: Column, rows: Ints, outcome: Floats, continuous: bool) -> str | None:
    absent = column.absent[column.codes[rows]]
    if (
        not continuous
        and absent.any()
        and _disagreement(absent * 1.0, outcome, unordered=True, continuous=False) < 0.12
    ):
        return "It gives the target away by where it is missing."
    limit = _GIVES_AWAY_NUMBER if continuous else _GIVES_AWAY_CLASS
    if _disagreement(_keys(column, rows), outcome, unordered=column.kind == "text", continuous=continuous) < limit:
        return "Its values give the target away."
    return None


def _sample(target: Column, continuous: bool) -> tuple[Ints, Floats]:
    """The rows to judge by, and the rank of the target in each."""
    rows = _sample_rows(target, continuous)
    return rows, pd.Series(_keys(target, rows)).rank().to_numpy()


def _spelling_ranks(column: Column, rows: Ints) -> Floats:
    used, position = np.unique(column.codes[rows], return_inverse=True)
    return np.asarray(pc.rank(column.texts.take(used), tiebreaker="dense"), dtype=float)[position]


def _keys(column: Column, rows: Ints) -> Floats:
    codes = column.codes[rows]
    return codes.astype(float) if column.kind == "text" else np.nan_to_num(column.values[codes], nan=-1e300)


def _sample_rows(target: Column, continuous: bool) -> Ints:
    """Shuffled rows, with about as many of each class, so that a rare class counts in full."""
    random = np.random.default_rng(0)
    if continuous:
        classes = [np.flatnonzero(~target.absent[target.codes])]
    else:
        classes = [np.flatnonzero(target.classes.codes == code) for code in range(len(target.classes.names))]
    sizes = sorted(map(len, classes))
    if not continuous and (len(sizes) < 2 or sizes[-2] < 10):
        return np.array([], dtype=int)
    most = _ROWS if continuous else min(2 * sizes[-2], _ROWS // len(classes))
    chosen = [random.choice(rows, min(most, len(rows)), replace=False) for rows in classes]
    return random.permutation(np.concatenate(chosen))


def _disagreement(keys: Floats, outcome: Floats, *, unordered: bool, continuous: bool) -> float:
    """How much neighbours differ in outcome, as a share of what chance would give."""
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
