"""Who leads, who is tied, who is behind, and what to use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from encoders.experiment.comparison import Comparison, Result
from encoders.experiment.metrics import Metric, metric_named
from encoders.experiment.settings import Judging
from encoders.insight.contrast import Contrast, Evidence, Outcome
from encoders.messages import InputError

Standing = Literal["leader"] | Outcome

NO_CATEGORICALS, CONSTANT = "no_categoricals", "constant"
_FAMILIAR = {"one_hot", "dummy", "ordinal", "label", "binary", "count", "frequency", "target", "m_estimate", "woe"}


@dataclass(frozen=True, eq=False)
class RankedResult:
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
    judging: Judging
    evidence: Evidence
    places: tuple[RankedResult, ...]  # best first
    baselines: tuple[RankedResult, ...]

    @property
    def metric(self) -> Metric:
        return self.evidence.metric

    @property
    def margin(self) -> float:
        return self.evidence.margin

    @property
    def threshold(self) -> float:
        return self.judging.threshold

    @property
    def leader(self) -> RankedResult:
        return self.places[0]

    @property
    def plain(self) -> list[RankedResult]:
        """The encoders that treat every column alike, best first."""
        return [place for place in self.places if place.result.family != "mix"]

    @property
    def mixes(self) -> list[RankedResult]:
        return [place for place in self.places if place.result.family == "mix"]

    @cached_property
    def plain_choice(self) -> RankedResult | None:
        """Never a lucky leader: one-hot unless it is behind the best plain encoder, else the simplest near that."""
        one_hot = self.place("one_hot")
        if one_hot and self.contrast(one_hot, self.plain[0]).outcome != "behind":
            return one_hot
        return _simplest(self._near(self.plain[0], self.plain)) if self.plain else None

    @cached_property
    def recommended(self) -> RankedResult:
        """The plain choice, unless a mix within the margin of the leader is clearly ahead of it."""
        plain, mixes = self.plain_choice, self._near(self.leader, self.mixes)
        if plain is None:
            return _simplest(mixes)
        ahead = [mix for mix in mixes if self.contrast(plain, mix).outcome == "behind"]
        return _simplest(ahead) if ahead else plain

    def place(self, candidate: str) -> RankedResult | None:
        return next((place for place in self.places + self.baselines if place.result.id == candidate), None)

    def contrast(self, place: RankedResult, rival: RankedResult) -> Contrast:
        return self.evidence.contrast(place.result, rival.result)

    def _near(self, best: RankedResult, places: Sequence[RankedResult]) -> list[RankedResult]:
        return [place for place in places if self.contrast(place, best).gap <= self.margin]


def _simplest(places: Sequence[RankedResult]) -> RankedResult:
    return min(places, key=lambda each: (each.result.uses_target, each.result.id not in _FAMILIAR, each.result.width))


def judge(comparison: Comparison, judging: Judging) -> Verdict:
    metric = metric_named(comparison.task, judging.metric)
    if not comparison.contenders:
        reasons = [f"{result.title}: {result.reason}" for result in comparison.results if result.reason]
        raise InputError(f"No encoder could be scored. {' '.join(reasons[:1])}".strip())
    evidence = Evidence.of(comparison, metric, judging.threshold, judging.margin)
    if np.isnan(list(evidence.scores.values())).any():
        raise InputError(f"{metric.title} is undefined: the test rows have one target value. Test on more rows.")
    ranked = evidence.ranked(comparison.contenders)
    leader, baselines = ranked[0], [result for result in comparison.scored if result.family == "baseline"]
    # Where the encoders have nothing real to find, luck is all that sets them apart.
    if not all(evidence.leads_beyond_luck(leader, result) for result in baselines if result.id == CONSTANT):
        evidence = replace(evidence, cautious=True)

    def place(result: Result) -> RankedResult:
        against = evidence.contrast(result, leader)
        ends = (0.025, 0.975) if evidence.test_to_train is None else (0, 1)
        lowest, highest = np.quantile(evidence.draws[result.id], ends)
        standing: Standing = "leader" if result is leader else against.outcome
        return RankedResult(result, against.score, (lowest, highest), against.gap, against.low, against.high, standing)

    return Verdict(comparison, judging, evidence, tuple(map(place, ranked)), tuple(map(place, baselines)))
