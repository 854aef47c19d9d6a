"""The short mix against optbinning's scorecard of eight columns. Needs the `bench` extra."""

import time
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.output import section
from benchmarks.real_tables import BINARY, RealTable
from encoders.arrays import Floats
from encoders.experiment.fitting import Trial
from encoders.experiment.models.learners import one_thread
from encoders.experiment.settings import Settings
from encoders.experiment.splits import Fold, Plan, plan_splits
from encoders.insight.candidates import candidate
from encoders.table.dataset import Dataset

_SEVEN = ("credit_risk_dataset.csv", "german.data", "Telco-Customer-Churn.csv", "adult.data", "bank-additional.csv")
TUNED = (
    *(table for table in BINARY if table.name in _SEVEN),
    RealTable("modeldata/mlc_churn", "churn", "R package modeldata"),
    RealTable("ISLR/Caravan", "Purchase", "R package ISLR"),
)
# No rule of the short mix was chosen by its score on these. Keep it so, or they stop being a check.
UNTUNED = (
    *(table for table in BINARY if table.name not in _SEVEN),
    RealTable("AER/HMDA", "deny", "R package AER"),
    RealTable("AER/SwissLabor", "participation", "R package AER"),
    RealTable("modeldata/lending_club", "Class", "R package modeldata"),
)


def short_mix() -> None:
    for title, tables in (("Seven tables that shaped it", TUNED), ("Tables that played no part", UNTUNED)):
        section(f"The short mix: {title.lower()}", _rows(tables), 4)


def _rows(tables: Sequence[RealTable]) -> list[dict]:
    rows = pd.DataFrame([_row(table) for table in tables if table.is_at_hand])
    summary = {"Table": "Mean; total time", **rows.iloc[:, 1:3].mean(), **rows.iloc[:, 3:].sum()}
    shown = pd.concat([rows, pd.DataFrame([summary])])
    shown[rows.columns[3:]] = shown[rows.columns[3:]].map("{:.1f}".format)
    return shown.to_dict("records")


def _row(table: RealTable) -> dict:
    plan = plan_of(table)
    (ours, our_seconds), (theirs, their_seconds) = scored(plan, _ours), scored(plan, optbinning_card)
    scores = {"Table": table.name, "Short mix": ours, "optbinning": theirs}
    return scores | {"Short mix, CPU s": our_seconds, "optbinning, CPU s": their_seconds}


def plan_of(table: RealTable) -> Plan:
    """Return three folds, three times over, of up to 12,000 rows."""
    lab = table.open(folds=3, repeats=3)
    return plan_splits(lab.dataset.sample(12_000), lab.settings)


def scored(plan: Plan, chances: Callable[[Dataset, Fold], Floats]) -> tuple[float, float]:
    """Return the mean ROC AUC, and the CPU seconds of all the folds."""
    started = time.process_time()
    with one_thread():
        predicted = [chances(plan.dataset, fold) for fold in plan.folds]
    seconds, truth = time.process_time() - started, plan.dataset.required_target.values
    scores = [roc_auc_score(truth[fold.test], each) for fold, each in zip(plan.folds, predicted, strict=True)]
    return float(np.mean(scores)), seconds


def _ours(dataset: Dataset, fold: Fold) -> Floats:
    trial = Trial(dataset, Settings(), fold.train, fold.test)
    return trial.predictions(trial.pipeline(candidate("short_mix", trial.settings).fit(trial.training)))


def optbinning_card(dataset: Dataset, fold: Fold) -> Floats:
    """Its own bins, the eight columns of highest information value, and each special line's own weight of evidence."""
    from optbinning import BinningProcess, Scorecard

    levels = [feature.name for feature in dataset.features]
    frame, truth = dataset.frame().astype(dict.fromkeys(levels, object)), dataset.required_target.values.astype(int)
    largest = {"iv": {"strategy": "highest", "top": min(8, frame.shape[1])}}
    bins = BinningProcess(list(frame), categorical_variables=levels, selection_criteria=largest)
    card = Scorecard(bins, LogisticRegression(max_iter=1_000))
    card.fit(frame.iloc[fold.train], truth[fold.train], metric_missing="empirical")
    return card.predict_proba(frame.iloc[fold.test])[:, 1]
