"""What a verdict tells the user, as values. Each rests on its own comparison; `present.wording` has the sentences."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np

from encoders.experiment.comparison import Comparison, Result
from encoders.experiment.metrics import metrics_for
from encoders.insight.contrast import Contrast, Evidence
from encoders.insight.default_set import BEST_MIX, DEFAULT, NATIVE_BOOSTING, NATIVE_LIGHTGBM
from encoders.insight.verdict import CONSTANT, NO_CATEGORICALS, RankedResult, Verdict, is_large_lead
from encoders.messages import require

Absence = Literal["awaited", "stopped", "failed"]

_SECOND_OPINIONS = ("roc_auc", "roc_auc_ovr", "accuracy", "r2")
_LOPSIDED_SHARE, _FEW_IN_A_CLASS, _FEW_ROWS = 0.9, 50, 200


@dataclass(frozen=True, eq=False)
class Gain:
    """What `contrast.rival` gains over `contrast.result`."""

    contrast: Contrast
    by_other_metric: Contrast | None = None  # a clear, large gain that the deciding metric misses

    @property
    def kind(self) -> Literal["clear", "unproven", "same", "loss"]:
        gap, margin = self.contrast.gap, self.contrast.margin
        if gap > margin:
            return "clear" if self.contrast.standing == "behind" else "unproven"
        return "loss" if gap < -margin else "same"


@dataclass(frozen=True, eq=False)
class Signal(Gain):
    """The leader against a constant guess."""

    strength: Literal["clear", "unproven", "none"] = "none"


@dataclass(frozen=True, eq=False)
class Choice:
    """Does it matter which plain encoder is used?"""

    others: tuple[Contrast, ...]  # each against the best plain encoder, best first

    @property
    def behind(self) -> list[Contrast]:
        return [each for each in self.others if each.standing == "behind"]

    @property
    def kind(self) -> Literal["matters", "all_tied", "all_near", "unclear"]:
        if self.behind:
            return "matters"
        if all(each.standing == "tied" for each in self.others):
            return "all_tied"
        return "all_near" if all(each.gap <= each.margin for each in self.others) else "unclear"


@dataclass(frozen=True, eq=False)
class Findings:
    """A finding is None where the run lacks the candidates for it."""

    signal: Signal | None
    choice: Choice | None
    categories: Gain | None  # the plain choice over leaving the categorical columns out
    over_one_hot: Gain | None  # the plain choice, where that is another encoder
    mixes: tuple[Gain, ...]  # each over the plain choice; the best mix first
    other_model: Gain | None  # boosting over the recommendation
    no_encoder: Gain | None  # LightGBM's own handling of categories, over the recommendation
    absent: dict[str, Absence]  # why the best mix or boosting has no score
    narrower: Result | None  # as good as the recommendation, with far fewer columns
    lopsided: tuple[str, float] | None  # a class that nearly all rows have, and its share
    undefined_folds: tuple[str, ...]  # the labels of those that have no score
    unstable: tuple[RankedResult, ...]
    rarest_class_rows: int | None  # where they are few
    few_rows: bool


def find(verdict: Verdict) -> Findings:
    comparison, plain, chosen = verdict.comparison, verdict.plain_choice, verdict.recommended
    constant, without, one_hot, boosting = map(verdict.place, (CONSTANT, NO_CATEGORICALS, "one_hot", NATIVE_BOOSTING))
    native = verdict.place(NATIVE_LIGHTGBM)
    mixes = sorted(verdict.mixes, key=lambda place: place.result.id != BEST_MIX)
    shares = comparison.class_shares
    rarest = round(min(shares) * comparison.rows) if shares else None
    others = tuple(verdict.contrast(place, verdict.plain[0]) for place in verdict.plain[1:])
    scores = chosen.result.fold_scores(verdict.metric.id, verdict.threshold)
    return Findings(
        signal=Signal(*_by_any_metric(verdict, constant, verdict.leader), strength=verdict.signal)
        if constant
        else None,
        choice=Choice(others) if others else None,
        categories=Gain(*_by_any_metric(verdict, without, plain or chosen)) if without else None,
        over_one_hot=Gain(verdict.contrast(one_hot, plain)) if one_hot and plain and plain is not one_hot else None,
        mixes=tuple(Gain(verdict.contrast(plain, mix)) for mix in mixes) if plain else (),
        other_model=Gain(verdict.contrast(chosen, boosting)) if boosting else None,
        no_encoder=Gain(verdict.contrast(chosen, native)) if native else None,
        absent=absent(comparison),
        narrower=_narrower(verdict),
        lopsided=(comparison.classes[int(np.argmax(shares))], max(shares))
        if max(shares, default=0) >= _LOPSIDED_SHARE
        else None,
        undefined_folds=tuple(compress(comparison.fold_labels, np.isnan(scores))),
        unstable=tuple(place for place in verdict.places if place.unstable),
        rarest_class_rows=rarest if rarest is not None and rarest < _FEW_IN_A_CLASS else None,
        few_rows=comparison.rows < _FEW_ROWS,
    )


def absent(comparison: Comparison) -> dict[str, Absence]:
    """Which of the best mix and boosting have no score, though the run would normally give them one, and why."""
    named, results = comparison.settings.encoders, {result.id: result for result in comparison.results}
    reasons: dict[str, Absence] = {}
    for name in (BEST_MIX, NATIVE_BOOSTING):
        result = results.get(name)
        if result is None and DEFAULT in named:
            reasons[name] = "awaited"
        elif result and result.status != "ok":
            reasons[name] = "stopped" if result.status == "stopped" else "failed"
    return reasons


def _by_any_metric(verdict: Verdict, baseline: RankedResult, place: RankedResult) -> tuple[Contrast, Contrast | None]:
    """One metric can miss a gain: a model may rank the rows well and still call them all the commonest class."""
    deciding = verdict.contrast(baseline, place)
    if deciding.standing != "behind":
        for metric in metrics_for(verdict.comparison.task):
            if metric.id in _SECOND_OPINIONS and metric != verdict.metric:
                evidence = Evidence.of(verdict.comparison, metric, verdict.threshold)
                second = evidence.contrast(baseline.result, place.result)
                if second.standing == "behind" and is_large_lead(second):
                    return deciding, second
    return deciding, None


def _narrower(verdict: Verdict) -> Result | None:
    chosen = verdict.recommended
    equals = [place.result for place in verdict.places if verdict.contrast(place, chosen).high <= verdict.margin]
    narrowest = min(equals, key=lambda result: result.width)
    return narrowest if chosen.result.width >= max(2 * narrowest.width, narrowest.width + 10) else None


@dataclass(frozen=True, eq=False)
class Across:
    """The best score under any model or scaling, against the recommendation under the user's own."""

    best: str
    own: str
    gain: Gain
    comparison: Comparison  # the user's own


def on_the_same_folds(verdicts: Mapping[str, Verdict]) -> bool:
    """A run that is still going, or was stopped early, has fewer folds than the others."""
    return len({tuple(verdict.comparison.fold_labels) for verdict in verdicts.values()}) == 1


def find_across(verdicts: Mapping[str, Verdict], own: str) -> Across:
    """`verdicts` are by the model's or scaling's title."""
    require(on_the_same_folds(verdicts), "These comparisons have different folds, so their scores cannot be paired.")
    mine = verdicts[own]
    best = max([own, *verdicts], key=lambda title: mine.metric.sign * verdicts[title].leader.score)
    cells = {
        (title, place.result.id): replace(place.result, id=f"{title}: {place.result.id}")
        for title, verdict in verdicts.items()
        for place in verdict.places
    }
    together = replace(mine.comparison, results=tuple(cells.values()))
    contrast = Evidence.of(together, mine.metric, mine.threshold, mine.margin).contrast(
        cells[own, mine.recommended.result.id], cells[best, verdicts[best].leader.result.id]
    )
    return Across(best, own, Gain(contrast), mine.comparison)
