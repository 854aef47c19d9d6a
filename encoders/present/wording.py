"""The verdict in words that a manager can repeat."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from encoders.insight.verdict import CONSTANT, NO_CATEGORICALS, Place, Standing, Verdict
from encoders.messages import counted, listing, quote
from encoders.work.fitted import Outcome

STANDINGS: dict[Standing, str] = {
    "leader": "Leader",
    "tied": "Tied",
    "close": "Close",
    "unclear": "Unclear",
    "behind": "Behind",
}
STANDINGS_EXPLAINED = (
    "Tied: surely within the margin of the leader. Close: worse, by too little to matter. "
    "Unclear: the data cannot tell. Behind: surely worse, and by more than the margin."
)
_THRESHOLD_METRICS = ("accuracy", "balanced_accuracy", "precision", "recall", "f1")


@dataclass(frozen=True)
class Summary:
    headline: str
    reason: str
    groups: dict[str, str]  # a standing, and who has it
    remarks: tuple[str, ...]  # what could change the decision
    caveats: tuple[str, ...]  # how far to trust it

    def __str__(self) -> str:
        groups = (f"{name}: {text}" for name, text in self.groups.items())
        return "\n".join([f"{self.headline} {self.reason}", *groups, *self.remarks, *self.caveats])


def summarise(verdict: Verdict) -> Summary:
    chosen, constant = verdict.recommended, verdict.place(CONSTANT)
    headline = f"Use {chosen.result.title}."
    if constant and constant.low <= 0:
        headline = f"No encoder clearly beats a constant guess. If you need one, use {chosen.result.title}."
    return Summary(headline, _reason(verdict), _groups(verdict), tuple(_remarks(verdict)), tuple(_caveats(verdict)))


def _worst_case(verdict: Verdict, place: Place) -> str:
    return (
        f"could be up to {verdict.metric.format(place.high)} worse" if np.isfinite(place.high) else "cannot be bounded"
    )


def _reason(verdict: Verdict) -> str:
    chosen, leader, metric = verdict.recommended, verdict.leader, verdict.metric
    score = f"{metric.title} {metric.format(chosen.score)}"
    if len(verdict.places) == 1:
        return f"It is the only encoder that was scored ({score})."
    one_hot = verdict.place("one_hot")
    if chosen is leader:
        lead = (
            f", and One-hot is behind it by {metric.format(one_hot.gap)}" if one_hot and one_hot is not chosen else ""
        )
        return f"It has the best score ({score}){lead or ', and nothing simpler does as well' * (one_hot is None)}."
    relation = {
        "tied": f"is tied with the leader, {leader.result.title}",
        "close": f"trails the leader, {leader.result.title}, by too little to matter",
    }.get(
        chosen.standing,
        f"cannot be told apart from the leader, {leader.result.title} ({metric.format(leader.score)})",
    )
    why = (
        "It is the standard choice and assumes nothing about the levels"
        if chosen is one_hot
        else ("It is the simplest encoder within the margin")
    )
    return f"At {score} it {relation}. {why}."


def _groups(verdict: Verdict) -> dict[str, str]:
    def describe(place: Place) -> str:
        if place.standing == "unclear":
            return f"{place.result.title} ({_worst_case(verdict, place)})"
        gap = f" (by {verdict.metric.format(place.gap)})" if place.standing in ("close", "behind") else ""
        return place.result.title + gap

    names = {"tied": "Tied with the leader", "close": "Worse, by too little to matter"}
    names |= {"unclear": "The data cannot tell", "behind": "Behind"}
    members = {name: [describe(each) for each in verdict.places if each.standing == key] for key, name in names.items()}
    return {name: f"{listing(texts, 7)}." for name, texts in members.items() if texts}


def _remarks(verdict: Verdict) -> list[str]:
    chosen, leader, metric, remarks = verdict.recommended, verdict.leader, verdict.metric, []
    if chosen.standing == "unclear" and chosen.gap > 2 * verdict.margin:
        remarks.append(
            f"{leader.result.title} leads by {metric.format(chosen.gap)}. That would matter, but it is unproven: "
            "more rows or more repeats may settle it."
        )
    equals = [place for place in verdict.places if place.standing in ("leader", "tied", "close")]
    narrowest = min(equals, key=lambda place: place.result.width).result
    if chosen.result.width >= max(2 * narrowest.width, narrowest.width + 10):
        remarks.append(
            f"{narrowest.title} does about as well with {narrowest.width:,} columns instead of {chosen.result.width:,}."
        )
    without = verdict.place(NO_CATEGORICALS)
    if without and without.standing != "behind":
        remarks.append(
            "No encoder clearly beats leaving the categorical columns out "
            f"({metric.title} {metric.format(without.score)})."
        )
    comparison = verdict.comparison
    if comparison.class_shares and max(comparison.class_shares) >= 0.9:
        commonest = comparison.classes[int(np.argmax(comparison.class_shares))]
        remarks.append(
            f"Accuracy says little here: always guessing {quote(commonest)} is right for "
            f"{max(comparison.class_shares):.1%} of rows. Judge by ROC AUC or average precision."
        )
    return remarks


def _caveats(verdict: Verdict) -> list[str]:
    comparison, metric = verdict.comparison, verdict.metric
    caveats = [
        f"{counted(len(verdict.places), 'encoder')} compared. The 95% intervals allow for every pair, so they widen "
        f"with that number. Gaps under {metric.format(verdict.margin)} count as no difference.",
        f"The verdict holds for {comparison.settings.model.in_a_sentence(comparison.task)} on this table; "
        "another model may prefer another encoder.",
    ]
    if comparison.task == "binary" and metric.id in _THRESHOLD_METRICS:
        caveats.append(f"A row is called positive when its chance is above {verdict.threshold:g}.")
    if len(comparison.fold_labels) == 1:
        caveats.append(
            "One split was used. Its intervals come from resampling the test rows, and "
            "miss the luck of the training rows."
        )
    elif comparison.forward_in_time:
        caveats.append(
            "The intervals treat the test periods as interchangeable. If things drift, go by the latest periods."
        )
    if undefined := int(np.isnan(verdict.leader.result.fold_scores(metric.id, verdict.threshold)).sum()):
        caveats.append(f"{counted(undefined, 'fold')} had one target value among the test rows, and did not count.")
    if comparison.classes and (rarest := round(min(comparison.class_shares) * comparison.rows)) < 50:
        caveats.append(f"The rarest class has only {counted(rarest, 'row')}, so the scores are noisy.")
    elif comparison.rows < 200:
        caveats.append(f"There are only {comparison.rows} rows, so the scores are noisy.")
    for status in ("skipped", "failed"):
        if titles := [result.title for result in comparison.results if result.status == status]:
            caveats.append(f"{status.capitalize()}: {listing(titles)}.")
    return [*caveats, *map(str, comparison.notes)]


def describe_predictions(outcome: Outcome, predictions: pa.Table) -> str:
    predicted, rows = predictions["prediction"], counted(predictions.num_rows, "row")
    if outcome.task == "regression":
        low, middle, high = (
            f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" for value in np.quantile(predicted, (0, 0.5, 1))
        )
        spread = low if low == high else f"{middle} at the median, and runs from {low} to {high}"
        return f"For {rows}, the predicted {quote(outcome.name)} is {spread}."
    if outcome.task == "binary":
        called = int(np.count_nonzero(predictions["probability"].to_numpy() > outcome.threshold))
        return (
            f"{quote(outcome.name)} is predicted to be {quote(outcome.classes[1])} for {called:,} of {rows} "
            f"({called / predictions.num_rows:.1%}): those with a probability above {outcome.threshold:g}."
        )
    counts = sorted(predicted.value_counts().to_pylist(), key=lambda each: -each["counts"])
    shares = listing(f"{quote(each['values'])} for {each['counts']:,}" for each in counts)
    return f"Of {rows}, {quote(outcome.name)} is predicted to be {shares}."
