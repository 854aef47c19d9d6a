"""Which columns matter: what one of a comparison's models loses on its held-out rows when each is shuffled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from encoders.experiment.comparison import Result, Shuffled
from encoders.experiment.metrics import Metric, metric_named
from encoders.insight.contrast import ALPHA, corrected_error, t_value
from encoders.insight.profiles import Profile, in_ranges, profile
from encoders.insight.verdict import Verdict
from encoders.table.dataset import Dataset
from encoders.table.tags import Task

_TRIFLE = 0.1  # of the metric's usual margin
_MOST_ROWS_PROFILED = 200_000


@dataclass(frozen=True, eq=False)
class ColumnImportance:
    name: str
    together: tuple[str, ...]  # the columns that it overlaps, and whose loss it shares
    loss: float  # NaN for the faintest columns of a very wide table under a slow model
    interval: tuple[float, float] | None  # 95%, from the folds
    matters: bool
    profile: Profile | None  # None for free text, whose cells are never shown


@dataclass(frozen=True, eq=False)
class Importance:
    target: str
    task: Task
    result: Result  # whose model this is about
    metric: Metric
    deciding: Metric  # the verdict's, which `metric` stands in for if it has a threshold
    score: float  # the comparison's own
    columns: tuple[ColumnImportance, ...]  # the largest loss first

    @property
    def leading(self) -> list[ColumnImportance]:
        """The most telling column of each set that is ranked together."""
        first: dict[frozenset[str], ColumnImportance] = {}
        for column in self.columns:
            first.setdefault(frozenset([column.name, *column.together]), column)
        return list(first.values())

    @property
    def mattering(self) -> list[ColumnImportance]:
        return [column for column in self.leading if column.matters]


def rank_columns(
    dataset: Dataset, verdict: Verdict, result: Result, by_fold: Sequence[dict[tuple[str, ...], Shuffled]]
) -> Importance:
    """Return the columns by their mean loss. `by_fold` has one round of folds, so that each row is tested once."""
    metric, comparison = verdict.metric, verdict.comparison
    if metric.id not in result.fits[0].test.fixed:  # at a threshold, a worse model may well score higher
        metric = metric_named(comparison.task, None)
    score = result.score(metric.id)
    # Each fold learns from the others' test rows, so the luck of the whole table counts twice in the variance.
    critical = -special.ndtri(ALPHA / len(by_fold[0])) * np.sqrt(2)
    profiles, columns = _profiles(dataset.sample(_MOST_ROWS_PROFILED)), []
    for names in by_fold[0]:
        folds = [fold[names] for fold in by_fold]
        losses = -metric.sign * np.array([each.changes[metric.id] for each in folds])
        losses = losses[~np.isnan(losses)]
        loss = float(losses.mean()) + 0.0 if len(losses) else np.nan
        is_beyond_luck = sum(each.rise for each in folds) > critical * np.sqrt(sum(each.squares for each in folds))
        matters = bool(is_beyond_luck and loss >= _TRIFLE * metric.margin_at(score))
        interval = None
        if len(losses) > 1:
            reach = corrected_error(losses, comparison.test_to_train) * t_value(len(losses))
            interval = (loss - reach, loss + reach)
        for name in names:
            others = tuple(other for other in names if other != name)
            columns.append(ColumnImportance(name, others, loss, interval, matters, profiles.get(name)))
    shuffled = {column.name for column in columns}
    rest = [name for name in dataset.input_names if name not in shuffled]
    columns += [ColumnImportance(name, (), np.nan, None, False, profiles.get(name)) for name in rest]
    columns.sort(key=lambda column: np.inf if np.isnan(column.loss) else -column.loss)
    return Importance(comparison.target, comparison.task, result, metric, verdict.metric, score, tuple(columns))


def _profiles(dataset: Dataset) -> dict[str, Profile]:
    ranges = map(in_ranges, dataset.number_names, dataset.numbers)
    return {each.name: profile(each, dataset.required_target) for each in (*dataset.features, *ranges)}
