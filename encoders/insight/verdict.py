"""Who leads, who is tied, who is behind, and what to use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from encoders.experiment.comparison import Comparison, Result
from encoders.experiment.metrics import Metric, metric_named
from encoders.experiment.settings import Judging
from encoders.insight.contrast import Contrast, Evidence, Standing
from encoders.messages import InputError

NO_CATEGORICALS, CONSTANT = "no_categoricals", "constant"
_FAMILIAR = {"one_hot", "dummy", "ordinal", "label", "binary", "count", "frequency", "target", "m_estimate", "woe"}
_NEAR_TIE = 3  # margins: simplicity never outweighs a larger gap
# An unstable candidate's worst fold drops by this many margins, and standard deviations of the leader's folds.
_WILD, _WILD_DEVIATIONS = 20, 4
_LARGE_SHARE = 0.25  # of the way to a perfect score; chance alone rarely goes that far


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
    unstable: bool  # on some fold it fails far worse than the leader does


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

    @property
    def rivals(self) -> list[RankedResult]:
        """The encoders that are set against each other, best first: the plain ones, if the run has several."""
        return self.plain if len(self.plain) > 1 else list(self.places)

    @cached_property
    def signal(self) -> Literal["clear", "unproven", "none"]:
        """How surely the leader beats a constant guess."""
        guess = self.place(CONSTANT)
        if guess is None:
            return "clear"
        lead = self.contrast(guess, self.leader)
        if lead.standing == "behind":
            return "clear"
        return "unproven" if lead.gap > self.margin and (lead.in_every_fold or is_large_lead(lead)) else "none"

    @cached_property
    def plain_choice(self) -> RankedResult | None:
        """One-hot if it keeps up with the best plain encoder, and otherwise the simplest that is tied with that."""
        if not self.plain:
            return None
        one_hot, best = self.place("one_hot"), self.plain[0]
        return one_hot if one_hot and self._keeps_up(one_hot, best) else self._simplest_near(best, self.plain)

    @cached_property
    def recommended(self) -> RankedResult:
        """The plain choice if it keeps up with the leader, and otherwise the simplest that is tied with the leader."""
        plain = self.plain_choice
        if plain and self._keeps_up(plain, self.leader):
            return plain
        return self._simplest_near(self.leader, self.places)

    def peer_of(self, place: RankedResult) -> RankedResult:
        """Return whom a result is judged against: a plain encoder against the best of them, and a mix against all."""
        return self.rivals[0] if place in self.rivals else self.leader

    def place(self, candidate: str) -> RankedResult | None:
        return next((place for place in self.places + self.baselines if place.result.id == candidate), None)

    def contrast(self, place: RankedResult, rival: RankedResult) -> Contrast:
        return self.evidence.contrast(place.result, rival.result)

    def _keeps_up(self, simple: RankedResult, best: RankedResult) -> bool:
        """Whether simplicity may decide. An interval cannot settle that alone, since wild folds widen their own."""
        against = self.contrast(simple, best)
        if against.standing == "behind" or (simple.unstable and against.gap > self.margin):
            return False
        if self.signal == "none":  # any lead is luck, and crowns nobody
            return True
        return against.gap <= _NEAR_TIE * self.margin and (simple is best or not self._trails_a_guess(simple))

    def _trails_a_guess(self, place: RankedResult) -> bool:
        guess = self.place(CONSTANT)
        return guess is not None and self.contrast(place, guess).gap > 0

    def _simplest_near(self, best: RankedResult, places: Sequence[RankedResult]) -> RankedResult:
        return min((place for place in places if self.contrast(place, best).gap <= self.margin), key=_complexity)


def _complexity(place: RankedResult) -> tuple[bool, bool, bool, int]:
    result = place.result
    return result.family == "mix", result.uses_target, result.id not in _FAMILIAR, result.width


def is_large_lead(lead: Contrast) -> bool:
    return lead.gap > _LARGE_SHARE * abs(lead.metric.perfect - lead.score)


def _is_unstable(evidence: Evidence, result: Result, leader: Result) -> bool:
    """Whether some fold is far worse than the candidate's usual one, and the leader does not share that."""
    own, leading = (evidence.metric.sign * evidence.draws[each.id] for each in (result, leader))
    if evidence.test_to_train is None or len(own) < 3 or result.id == CONSTANT:
        return False
    gaps = leading - own
    drop = min(np.median(own) - own.min(), gaps.max() - np.median(gaps))
    return bool(drop > max(_WILD * evidence.margin, _WILD_DEVIATIONS * leading.std(ddof=1)))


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
        standing: Standing = "leader" if result is leader else against.standing
        return RankedResult(
            result,
            against.score,
            (lowest, highest),
            against.gap,
            against.low,
            against.high,
            standing,
            _is_unstable(evidence, result, leader),
        )

    return Verdict(comparison, judging, evidence, tuple(map(place, ranked)), tuple(map(place, baselines)))
