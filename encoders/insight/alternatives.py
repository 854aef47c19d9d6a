"""Other encoders against one-hot, for one column or for all, on one round of folds under the linear model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from encoders.experiment.comparison import Fit, Problem
from encoders.experiment.fitting import fit_fold
from encoders.experiment.metrics import metric_named
from encoders.experiment.settings import Settings
from encoders.experiment.splits import plan_splits
from encoders.insight.candidates import candidate
from encoders.insight.contrast import corrected_error, t_value
from encoders.insight.default_set import looks_like_free_text
from encoders.insight.importance import Importance
from encoders.methods.codebook import Candidate
from encoders.methods.mix import Mix
from encoders.table.dataset import Dataset, Feature

TRIFLE = 0.0005  # a gain that the scores' three decimals do not show
_MOST_COLUMNS = 5
_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 10_000, 2_000, 150_000


@dataclass(frozen=True)
class Change:
    """A gain in ROC AUC or R² over one-hot for every column."""

    gain: float
    error: float
    low: float  # a 95% interval
    high: float


@dataclass(frozen=True)
class ColumnEncoders:
    """The encoders that were tried for one categorical column, while the others kept one-hot."""

    levels: int
    tried: dict[str, Change]

    @property
    def best(self) -> str:
        """To displace one-hot, a gain must pass its own standard error."""
        gains = {name: each.gain for name, each in self.tried.items() if each.gain > max(each.error, TRIFLE)}
        return max(gains, key=lambda name: gains[name], default="one_hot")


def encoders_by_column(dataset: Dataset, settings: Settings, importance: Importance) -> dict[str, ColumnEncoders]:
    """Return what suits each categorical column. Other encoders are tried for the few that matter most."""
    features = {feature.name: feature for feature in dataset.features}
    others = {
        each.name: _alternatives(features[each.name])
        for each in importance.columns
        if each.matters and each.name in features
    }
    worth_trying = [name for name, encoders in others.items() if encoders][:_MOST_COLUMNS]
    pairs = [(name, encoder) for name in worth_trying for encoder in others[name]]
    mixes = [
        Candidate(f"{encoder} for {name}", "", "mix", Mix("one_hot", {name: encoder}, settings.parameters))
        for name, encoder in pairs
    ]
    found = {name: ColumnEncoders(len(feature.levels), {}) for name, feature in features.items()}
    for (name, encoder), change in zip(pairs, gains_over_one_hot(dataset, settings, mixes), strict=True):
        if isinstance(change, Change):
            found[name].tried[encoder] = change
    return found


def gains_over_one_hot(dataset: Dataset, settings: Settings, rivals: Sequence[Candidate]) -> list[Change | Problem]:
    """Return each rival's gain, or why it has no score. A large table is sampled."""
    if not rivals:
        return []
    plan = plan_splits(_sample(dataset, settings.seed), replace(settings, split=replace(settings.split, repeats=1)))
    candidates, metric = [candidate("one_hot", settings), *rivals], metric_named(dataset.required_target.task, None)
    by_fold = [[fit for *_, fit in fit_fold(plan.dataset, settings, fold, 1, candidates)] for fold in plan.folds]
    test_to_train = float(np.mean([len(fold.test) / len(fold.train) for fold in plan.folds]))

    def change(one_hot: Sequence[Fit | Problem], rival: Sequence[Fit | Problem]) -> Change | Problem:
        gains = []
        for before, after in zip(one_hot, rival, strict=True):
            if isinstance(before, Problem):
                return before
            if isinstance(after, Problem):
                return after
            gains.append(after.test.score(metric.id) - before.test.score(metric.id))
        defined = np.array([gain for gain in gains if not np.isnan(gain)])
        if len(defined) < 2:
            return Change(float(defined[0]) if len(defined) else np.nan, np.inf, -np.inf, np.inf)
        gain, error = float(defined.mean()), corrected_error(defined, test_to_train)
        reach = error * t_value(len(defined))
        return Change(gain, error, gain - reach, gain + reach)

    one_hot, *others = zip(*by_fold, strict=True)
    return [change(one_hot, rival) for rival in others]


def _alternatives(feature: Feature) -> list[str]:
    """Return one encoder of each kind. With two levels there is none, since every encoder gives the same model."""
    if len(feature.levels) <= 2:
        return []
    by_order = ["ordinal", "thermometer"] if feature.ranked else ["count"]
    return ["m_estimate", *by_order, *(["string"] if looks_like_free_text(feature) else [])]


def _sample(dataset: Dataset, seed: int) -> Dataset:
    """Return enough rows to judge by. A rare class keeps more than its share, or its scores would be mostly noise."""
    target = dataset.required_target
    most = int(np.clip(_MOST_CELLS // len(dataset.input_names), _FEWEST_ROWS, _MOST_ROWS))
    if dataset.rows <= most or not target.classes:
        return dataset.sample(most, seed)
    random, kept = np.random.default_rng(seed), []
    for index in range(len(target.classes)):
        members = np.flatnonzero(target.values == index)
        quota = max(most * len(members) // dataset.rows, most // (10 * len(target.classes)))
        kept.append(random.permutation(members)[:quota])
    return dataset.take(np.sort(np.concatenate(kept)))
