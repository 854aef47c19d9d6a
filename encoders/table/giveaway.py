"""Find columns that give the target away.

Rows are sorted by the column. If neighbours then nearly always agree on the target, the column
is the answer in another form rather than a clue to it.
"""

import numpy as np
import pandas as pd

from encoders.arrays import Floats, Ints
from encoders.table.column import Column, Table

_ROWS = 4_000
_FEWEST_PAIRS = 30


def find_giveaways(table: Table, target: Column, continuous: bool) -> dict[str, str]:
    rows = _sample_rows(target, continuous)
    if len(rows) < _FEWEST_PAIRS:
        return {}
    outcome = pd.Series(_keys(target, rows)).rank().to_numpy()
    found = {}
    for column in table:
        if column is target:
            continue
        absent = column.absent[column.codes[rows]]
        if not continuous and absent.any() and _disagreement(absent * 1.0, outcome, True, False) < 0.12:
            found[column.name] = "It gives the target away by where it is missing."
        elif _disagreement(_keys(column, rows), outcome, column.kind == "text", continuous) < (
            0.002 if continuous else 0.02
        ):
            found[column.name] = "Its values give the target away."
    return found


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


def _disagreement(keys: Floats, outcome: Floats, unordered: bool, continuous: bool) -> float:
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
