"""Results as data frames with a stakeholder's column names."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from encoders.experiment.comparison import Result
from encoders.experiment.metrics import metrics_for
from encoders.insight.details import choices_by_column
from encoders.insight.ladder import ladder
from encoders.insight.verdict import Verdict
from encoders.methods.catalogue import CATALOGUE
from encoders.methods.curves import CAPPED, CELLS, GAPS, STEPS
from encoders.methods.mix import BLOCKS, LEFT_OUT
from encoders.present.wording import rung_title, standing_of

_CHOICES = {name: entry.title for name, entry in CATALOGUE.items()} | BLOCKS
_CHOICES |= {CAPPED: "Capped line", STEPS: "Steps", GAPS: "Flag for gaps", CELLS: "Nested cells"}
_CHOICES |= {LEFT_OUT: "Left out", "kept": "Kept"}


def choice_title(choice: str) -> str:
    """A column may have several codes side by side, as in "curve+steps"."""
    return " + ".join(_CHOICES[each] for each in choice.split("+"))


def results_table(verdict: Verdict) -> pd.DataFrame:
    """Best first, then the baselines, then whatever was skipped or failed. The deciding metric leads."""
    others = [metric for metric in metrics_for(verdict.comparison.task) if metric != verdict.metric]
    rows: list[dict[str, object]] = [
        {
            "Encoder": place.result.title,
            "Standing": standing_of(verdict, place),
            verdict.metric.title: place.score,
            "Width": place.result.width,
            "Seconds": place.result.seconds,
            **{metric.title: place.result.score(metric.id, verdict.threshold) for metric in others},
            "Note": " ".join(result_notes(verdict, place.result)),
        }
        for place in verdict.places + verdict.baselines
    ]
    problems = [result for result in verdict.comparison.results if result.status != "ok"]
    rows += [{"Encoder": each.title, "Standing": each.status.capitalize(), "Note": each.reason} for each in problems]
    return pd.DataFrame(rows).astype({"Width": "Int64"})


def fold_scores_table(verdict: Verdict) -> pd.DataFrame:
    """Tidy, and by id, since it is for code."""
    comparison, threshold = verdict.comparison, verdict.threshold
    rows = [
        (result.id, fold, metric.id, fit.test.score(metric.id, threshold), fit.train.score(metric.id, threshold))
        for result in comparison.scored
        for fold, fit in enumerate(result.fits)
        for metric in metrics_for(comparison.task)
    ]
    return pd.DataFrame(rows, columns=["encoder", "fold", "metric", "score", "train_score"])


def ladder_table(verdict: Verdict) -> pd.DataFrame:
    rows = [
        (rung_title(rung), rung.place.score if rung.place else np.nan, rung.gain, "Yes" if rung.recommended else "")
        for rung in ladder(verdict)
    ]
    return pd.DataFrame(rows, columns=["Rung", verdict.metric.title, "Gain", "Recommended"])


def ladder_to_read(verdict: Verdict) -> pd.DataFrame:
    """`score` and `change` are text with one number of decimals. A change is from the rung before."""
    metric, rows, before = verdict.metric, [], None
    for rung in ladder(verdict):
        if rung.place is None:
            rows.append((rung_title(rung), np.nan, "no result yet", "", False))
            continue
        score = rung.place.score
        step = "" if before is None else metric.change(before, score)
        rows.append((rung_title(rung), score, metric.format(score), step, rung.recommended))
        before = score
    return pd.DataFrame(rows, columns=["rung", "value", "score", "change", "recommended"])


def across_table(verdicts: Mapping[str, Verdict]) -> pd.DataFrame:
    """A row per encoder, and a column per model or scaling."""
    scores = {title: {place.result.title: place.score for place in each.places} for title, each in verdicts.items()}
    return pd.DataFrame(scores).reset_index(names=next(iter(verdicts.values())).metric.title)


def result_notes(verdict: Verdict, result: Result) -> list[str]:
    place = verdict.place(result.id)
    notes = [*(["It is unstable."] if place and place.unstable else []), *result.notes]
    if result.fits[0].network:
        own = verdict.metric.format(result.score(verdict.metric.id, verdict.threshold, on="network"))
        notes.append(f"The network's own predictions score {verdict.metric.title} {own}.")
    return notes


def choices_table(result: Result) -> pd.DataFrame:
    """What a search chose for each column or pair, and in what share of the folds."""
    rows = []
    for name, ranked in choices_by_column(result).items():
        others = ", ".join(f"{choice_title(choice)} ({count})" for choice, count in ranked[1:])
        rows.append((name, choice_title(ranked[0][0]), ranked[0][1] / len(result.fits), others))
    return pd.DataFrame(rows, columns=["Column", "Choice", "Share of folds", "In other folds"])
