"""A model's held-out predictions in a decision-maker's terms: gains, calibration, and what acting on them is worth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from encoders.arrays import Floats
from encoders.experiment.comparison import Result
from encoders.experiment.metrics import THRESHOLDS
from encoders.insight.verdict import CONSTANT, Verdict
from encoders.messages import require

TOP_SHARE = 0.2
_COMMON_SHARE = 0.7
_PERCENTS = np.arange(101) / 100
_CALIBRATION_GROUPS = 10
CUTS = np.concatenate([[0], THRESHOLDS, [1]])


def counts_above(result: Result, output: int) -> Floats:
    """Return counts shaped folds × (negatives, positives) × (all rows, those above each threshold, none)."""
    above = np.array([fit.test.above[output] for fit in result.fits if fit.test.above is not None], dtype=float)
    return np.pad(above, [(0, 0), (0, 0), (0, 1)])


def gains(result: Result, output: int = 0, of_negatives: bool = False) -> pd.DataFrame:
    """The share of a class that is `found` among the `share` of rows that are given the highest chance of it."""
    counts = counts_above(result, output)
    counts = counts[:, ::-1, :1] - counts[:, ::-1] if of_negatives else counts[:, :, ::-1]
    found = np.zeros(len(_PERCENTS))
    for others, sought in counts:
        found += np.interp(_PERCENTS * (others[-1] + sought[-1]), others + sought, sought)
    return pd.DataFrame({"share": _PERCENTS, "found": found / max(found[-1], 1)})


def calibration(result: Result, output: int = 0) -> pd.DataFrame:
    """Rows in about ten equal groups by their chance: the `predicted` and `actual` share of the class in each."""
    negatives, positives = -np.diff(counts_above(result, output).sum(axis=0))
    rows, edges = negatives + positives, CUTS
    group = ((np.cumsum(rows) - rows / 2) / rows.sum() * _CALIBRATION_GROUPS).astype(int)
    sums = pd.DataFrame({"rows": rows, "predicted": rows * (edges[:-1] + edges[1:]) / 2, "actual": positives})
    sums = sums[rows > 0].groupby(group[rows > 0]).sum()
    return sums[["predicted", "actual"]].div(sums["rows"], axis=0).assign(share=sums["rows"] / rows.sum())


@dataclass(frozen=True, eq=False)
class Worth:
    """What it nets to act on the rows that are likeliest to be of the sought class, by held-out predictions."""

    sought: int  # the class that counts as a success
    earns: float  # per success
    costs: float  # per action
    is_an_example: bool  # the user has given no costs
    rows: int
    curve: pd.DataFrame  # at each of the `thresholds`, the shares of all rows that are `acted` on and are `successes`
    threshold: float

    @property
    def nets(self) -> pd.Series:
        """The net at each point, from whole numbers of rows, so that a reader's own sum agrees."""
        counts = (self.rows * self.curve).round()
        return self.earns * counts["successes"] - self.costs * counts["acted"]

    @property
    def chosen(self) -> int:
        """The point of the curve at which a success's chance just pays for the action."""
        return int((self.curve["thresholds"] - self.threshold).abs().argmin())


def worth(verdict: Verdict, result: Result) -> Worth | None:
    """Return the worth under the verdict's costs, or under an example's. Only two classes have one."""
    comparison = verdict.comparison
    if comparison.task != "binary":
        return None
    sought, judging = 0 if seeks_negatives(verdict) else 1, verdict.judging
    if judging.costs is None:
        example = max(float(f"{100 * comparison.class_shares[sought]:.1g}"), 0.1)
        judging = judging.changed(**costs_of_errors(100, example, sought))
    assert judging.costs
    above = counts_above(result, 0).sum(axis=0)
    acted = above if sought else above[:, :1] - above
    rows = above[:, 0].sum()
    curve = {"thresholds": CUTS, "acted": acted.sum(axis=0) / rows, "successes": acted[sought] / rows}
    earns, costs, is_an_example = sum(judging.costs), judging.costs[1 - sought], verdict.judging.costs is None
    return Worth(sought, earns, costs, is_an_example, comparison.rows, pd.DataFrame(curve), judging.threshold)


def costs_of_errors(earns: float, costs: float, sought: int) -> dict[str, float]:
    """Return the options that say the same: a wasted action loses its cost, and a missed success its profit."""
    require(0 < costs < earns, "A success must earn more than an action costs, and both must be above zero.")
    wasted, missed = ("false_alarm_cost", "miss_cost") if sought else ("miss_cost", "false_alarm_cost")
    return {wasted: costs, missed: earns - costs}


@dataclass(frozen=True)
class TopShare:
    sought: str  # a class
    overall: float  # its share of all rows
    found: float  # the share of it that the top rows hold


@dataclass(frozen=True)
class RightClass:
    accuracy: float
    of_a_guess: float


@dataclass(frozen=True)
class TypicalError:
    error: float
    of_a_guess: float


Performance = TopShare | RightClass | TypicalError


def seeks_negatives(verdict: Verdict) -> bool:
    """The top rows can hold little of a class that most rows have."""
    return verdict.comparison.task == "binary" and verdict.comparison.class_shares[1] > _COMMON_SHARE


def performance(verdict: Verdict) -> Performance:
    """Of the recommendation."""
    comparison, result = verdict.comparison, verdict.recommended.result
    if comparison.task == "regression":
        return TypicalError(*(each.score("mean_absolute_error") for each in (result, comparison[CONSTANT])))
    if comparison.task == "multiclass":
        return RightClass(result.score("accuracy"), max(comparison.class_shares))
    sought = 0 if seeks_negatives(verdict) else 1
    curve = gains(result, of_negatives=seeks_negatives(verdict))
    found = float(np.interp(TOP_SHARE, curve["share"], curve["found"]))
    return TopShare(comparison.classes[sought], comparison.class_shares[sought], found)
