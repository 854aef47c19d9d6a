"""Who leads, who is tied, who is behind, and what to use."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from scipy import special

from encoders.arrays import Floats
from encoders.experiment.comparison import Comparison, Result
from encoders.experiment.metrics import Metric, metric_named
from encoders.experiment.settings import Judging
from encoders.messages import InputError

Standing = Literal["leader", "tied", "close", "unclear", "behind"]

ALPHA = 0.05
NO_CATEGORICALS, CONSTANT = "no_categoricals", "constant"
_FAMILIAR = {
    "one_hot",
    "dummy",
    "ordinal",
    "label",
    "binary",
    "count",
    "frequency",
    "target",
    "m_estimate",
    "woe",
}


@dataclass(frozen=True, eq=False)
class Place:
    """A result against the leader. A positive gap is worse, whichever way the metric runs."""

    result: Result
    score: float
    spread: tuple[float, float]  # lowest and highest fold, or a hold-out's 95% bootstrap range
    gap: float
    low: float
    high: float
    standing: Standing


@dataclass(frozen=True, eq=False)
class Verdict:
    comparison: Comparison
    metric: Metric
    margin: float
    threshold: float
    places: tuple[Place, ...]  # best first
    baselines: tuple[Place, ...]
    memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def leader(self) -> Place:
        return self.places[0]

    @property
    def recommended(self) -> Place:
        """Never a lucky leader: one-hot unless it is behind, else the simplest within the margin."""
        one_hot = self.place("one_hot")
        if one_hot and one_hot.standing != "behind":
            return one_hot
        near = [place for place in self.places if place.gap <= self.margin]
        return min(
            near,
            key=lambda each: (each.result.uses_target, each.result.id not in _FAMILIAR, each.result.width),
        )

    def place(self, candidate: str) -> Place | None:
        return next((place for place in self.places + self.baselines if place.result.id == candidate), None)


def corrected_error(differences: Floats, test_to_train: float) -> float:
    """Nadeau and Bengio's standard error, which allows for folds that share training rows."""
    return float(np.sqrt((1 / len(differences) + test_to_train) * differences.var(ddof=1)))


def half_width(error: float, draws: int, pairs: int) -> float:
    return float(special.stdtrit(draws - 1, 1 - ALPHA / 2 / pairs) * error)


def standing(gap: float, low: float, high: float, margin: float) -> Standing:
    if low > 0 and gap > margin:
        return "behind"
    if -margin <= low and high <= margin:
        return "tied"
    return "close" if low > 0 else "unclear"


def judge(comparison: Comparison, judging: Judging) -> Verdict:
    metric, threshold = metric_named(comparison.task, judging.metric), judging.threshold
    if not comparison.contenders:
        reasons = [f"{result.title}: {result.reason}" for result in comparison.results if result.reason]
        raise InputError(f"No encoder could be scored. {' '.join(reasons[:1])}".strip())
    sign = 1 if metric.higher_is_better else -1
    single = len(comparison.fold_labels) == 1 and bool(comparison.contenders[0].fits[0].resampled)
    scores = {result.id: result.score(metric.id, threshold) for result in comparison.scored}
    if np.isnan(list(scores.values())).any():
        raise InputError(f"{metric.title} is undefined: the test rows have one target value. Test on more rows.")

    def draws(result: Result) -> Floats:
        cards = result.fits[0].resampled if single else [fit.test for fit in result.fits]
        values = np.array([card.score(metric.id, threshold) for card in cards])
        return values[~np.isnan(values)]  # undefined for all candidates alike

    # Rounded, so that encoders that differ only in the solver's last digits keep the catalogue's order.
    ranked = sorted(comparison.contenders, key=lambda result: -sign * float(f"{scores[result.id]:.9g}"))
    leader, leading = ranked[0], draws(ranked[0])
    margin = judging.margin
    if margin is None:
        margin = metric.margin_at(scores[leader.id])
    # The leader is picked after the fact, so every pair counts as a comparison.
    pairs = max(len(ranked) * (len(ranked) - 1) // 2, 1)

    def place(result: Result) -> Place:
        own, gap = draws(result), sign * (scores[leader.id] - scores[result.id])
        reach = 0.0 if result is leader else np.inf
        if len(own) > 1:
            error = (leading - own).std(ddof=1) if single else corrected_error(leading - own, comparison.test_to_train)
            reach = half_width(float(error), len(own), pairs)
        low, high = np.quantile(own, (0.025, 0.975) if single else (0, 1))
        verdict = "leader" if result is leader else standing(gap, gap - reach, gap + reach, margin)
        return Place(result, scores[result.id], (low, high), gap, gap - reach, gap + reach, verdict)

    baselines = [result for result in comparison.scored if result.family == "baseline"]
    return Verdict(comparison, metric, margin, threshold, tuple(map(place, ranked)), tuple(map(place, baselines)))
