"""One candidate against another on the same folds, with an interval that allows for the other rivals."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import special

from encoders.arrays import Floats
from encoders.experiment.comparison import Comparison, Result
from encoders.experiment.metrics import Metric

Standing = Literal["leader", "ahead", "tied", "close", "unclear", "behind"]

ALPHA = 0.05
_CAUTIOUS_ALPHA = 0.01
_ENOUGH_FOLDS = 15
_SIMULATIONS = 4_000
_FEWEST_DRAWS = 10  # with fewer, rivals seem to move together by chance


@dataclass(frozen=True, eq=False)
class Contrast:
    """How far `result` trails `rival`. A positive gap is worse, whichever way the metric runs."""

    result: Result
    rival: Result
    metric: Metric
    margin: float
    score: float
    rival_score: float
    gap: float
    low: float
    high: float
    in_every_fold: bool  # it trails in each one

    @property
    def standing(self) -> Standing:
        return standing(self.gap, self.low, self.high, self.margin)

    @property
    def gap_text(self) -> str:
        return self.metric.gap_between(self.score, self.rival_score)


def standing(gap: float, low: float, high: float, margin: float) -> Standing:
    if low > 0 and gap > margin:
        return "behind"
    if high < 0 and gap < -margin:
        return "ahead"
    if -margin <= low and high <= margin:
        return "tied"
    return "close" if low > 0 or high < 0 else "unclear"


def corrected_error(differences: Floats, test_to_train: float) -> float:
    """Nadeau and Bengio's standard error, which allows for folds that share training rows."""
    return float(np.sqrt((1 / len(differences) + test_to_train) * differences.var(ddof=1)))


def t_value(draws: int, comparisons: int = 1, alpha: float = ALPHA) -> float:
    """Standard errors to each end of a two-sided interval, with Bonferroni's correction."""
    return float(special.stdtrit(draws - 1, 1 - alpha / 2 / comparisons))


def luckiest_lead(own: Floats, rivals: Floats) -> float:
    """The lead, in standard errors, that the luckiest of these rivals reaches in 5% of runs if none is better.

    This is the critical value of Hsu's comparisons with the best. Rivals that move together over the folds count as
    fewer, so it is simulated with the folds' own covariance. `rivals` has a row per rival.
    """
    differences = rivals - own
    differences -= differences.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(differences, axis=1)
    directions = differences[lengths > 0] / lengths[lengths > 0, None]
    if len(directions) < 2:
        return t_value(len(own))
    if len(own) < _FEWEST_DRAWS:
        return t_value(len(own), len(directions), 2 * ALPHA)
    random, freedom = np.random.default_rng(0), len(own) - 1
    root = np.linalg.qr(directions.T).R
    leads = (root.T @ random.standard_normal((len(root), _SIMULATIONS))).max(axis=0)
    leads /= np.sqrt(random.chisquare(freedom, _SIMULATIONS) / freedom)
    return max(float(np.quantile(leads, 1 - ALPHA)), t_value(len(own)))


@dataclass(frozen=True, eq=False)
class Evidence:
    """One metric's paired scores: per fold, or per resample of a single hold-out."""

    metric: Metric
    scores: Mapping[str, float]
    draws: Mapping[str, Floats]
    test_to_train: float | None  # None for resamples
    contenders: Sequence[str]
    margin: float
    finer: Mapping[str, Floats] | None = None  # per part of a test fold, where the folds alone are too few
    cautious: bool = False  # for rivals that may differ by nothing but the luck of this table

    @classmethod
    def of(cls, comparison: Comparison, metric: Metric, threshold: float, margin: float | None = None) -> "Evidence":
        results, contenders = comparison.scored, [result.id for result in comparison.contenders]
        by_fold = np.array([result.fold_scores(metric.id, threshold) for result in results])
        resampled = len(comparison.fold_labels) == 1 and all(result.fits[0].resampled for result in results)
        draws = by_fold
        if resampled:
            draws = np.array(
                [[card.score(metric.id, threshold) for card in each.fits[0].resampled] for each in results]
            )
        names, by_fold = [result.id for result in results], _where_defined(by_fold)
        means = by_fold.mean(axis=1) if by_fold.size else np.full(len(names), np.nan)
        scores = dict(zip(names, means.tolist(), strict=True))
        if margin is None:
            margin = metric.margin_at((max if metric.higher_is_better else min)(scores[name] for name in contenders))
        test_to_train = None if resampled else comparison.test_to_train
        metric = metric.for_scores(scores.values())
        paired = dict(zip(names, _where_defined(draws), strict=True))
        return cls(metric, scores, paired, test_to_train, contenders, margin, _by_part(results, metric, threshold))

    def ranked(self, results: Sequence[Result]) -> list[Result]:
        """Best first. Rounded, so that encoders that differ only in the solver's last digits keep their order."""
        return sorted(results, key=lambda result: -self.metric.sign * float(f"{self.scores[result.id]:.9g}"))

    def contrast(self, result: Result, rival: Result) -> Contrast:
        score, rival_score = self.scores[result.id], self.scores[rival.id]
        gap, differences = self.metric.sign * (rival_score - score), self.draws[rival.id] - self.draws[result.id]
        if result is rival:
            low = high = 0.0
        elif len(differences) < 2:
            low, high = -np.inf, np.inf
        else:
            error = self._error(result, rival, self.cautious)
            low, high = gap - error * self._critical[result.id], gap + error * self._critical[rival.id]
        always = bool((self.metric.sign * differences > 0).all())
        return Contrast(result, rival, self.metric, self.margin, score, rival_score, gap, low, high, always)

    def leads_beyond_luck(self, leader: Result, guess: Result) -> bool:
        """Strict, since folds share their rows, and so take the luck of the whole table for a real pattern."""
        if (draws := len(self._finest[leader.id])) < 2:
            return False
        lead = self.metric.sign * (self.scores[leader.id] - self.scores[guess.id])
        return lead > t_value(draws, len(self.contenders), _CAUTIOUS_ALPHA) * self._error(leader, guess, True)

    @property
    def _finest(self) -> Mapping[str, Floats]:
        return self.finer or self.draws

    def _error(self, result: Result, rival: Result, may_be_noise: bool) -> float:
        differences = self._finest[rival.id] - self._finest[result.id]
        if self.test_to_train is None:
            return float(differences.std(ddof=1))
        if not self.finer:
            return corrected_error(differences, self.test_to_train)
        # Repeats average away the luck of the split. A real pattern in a large table owes it little, but noise does.
        folds = len(self.draws[result.id])
        fold_variance = differences.var(ddof=1) * folds / len(differences)
        return float(np.sqrt((1 / (folds if may_be_noise else _ENOUGH_FOLDS) + self.test_to_train) * fold_variance))

    @cached_property
    def _critical(self) -> dict[str, float]:
        """For each candidate, the standard errors by which a rival must lead it."""
        rivals = np.array([self._finest[name] for name in self.contenders])
        count, draws = rivals.shape
        if self.cautious:
            return dict.fromkeys(self.draws, t_value(draws, max(math.comb(count, 2), count), _CAUTIOUS_ALPHA))
        among_contenders = {name: luckiest_lead(self._finest[name], rivals) for name in self.contenders}
        return dict.fromkeys(self.draws, t_value(draws, count)) | among_contenders


def _by_part(results: Sequence[Result], metric: Metric, threshold: float) -> dict[str, Floats] | None:
    """Return the scores on each part of each test fold. They estimate the same spread as few folds do, more surely."""
    if len(results[0].fits) >= _ENOUGH_FOLDS or not all(fit.parts for result in results for fit in result.fits):
        return None
    scores = {
        result.id: np.array([part.score(metric.id, threshold) for fit in result.fits for part in fit.parts])
        for result in results
    }
    return None if np.isnan(list(scores.values())).any() else scores


def _where_defined(scores: Floats) -> Floats:
    """A fold whose test rows have one target value leaves some metrics undefined, for all candidates alike."""
    return scores[:, ~np.isnan(scores).any(axis=0)]
