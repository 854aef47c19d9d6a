"""The best mix: against CatBoost on real tables, under a tree model, and as tables grow."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.output import section
from benchmarks.real_tables import MULTICLASS, TWENTY, UNTUNED, RealTable
from benchmarks.tables import synthetic
from encoders.experiment.fitting import Trial
from encoders.experiment.metrics import metric_named, score_predictions
from encoders.experiment.models.learners import one_thread
from encoders.experiment.settings import Settings
from encoders.experiment.splits import Plan, plan_splits
from encoders.insight.candidates import candidate
from encoders.lab.lab import Lab

_PLAIN = ("one_hot", "ordinal", "count", "target", "m_estimate")
_FOR_TREES = (
    "Ecdat/Benefits",
    "titanic_train.csv",
    "employee_salaries.csv",
    "Ecdat/Computers",
    "modeldata/credit_data",
)


def best_mix() -> None:
    """Needs the `bench` extra."""
    for title, tables in (("Twenty real tables", TWENTY), ("Three or more classes", MULTICLASS)):
        rows = pd.DataFrame([_against_catboost(table) for table in tables if table.is_at_hand])
        seconds = rows[["Best mix, CPU s", "CatBoost, CPU s"]].sum()
        summary = {"Table": "Mean; total time", **rows[["One-hot", "Best mix", "CatBoost"]].mean(), **seconds}
        shown = pd.concat([rows, pd.DataFrame([summary])])
        shown[seconds.index] = shown[seconds.index].map("{:.1f}".format)
        section(title, shown.to_dict("records"), 4)
        print(
            f"\nThe best mix takes {seconds.iloc[0] / seconds.iloc[1]:.2f} of CatBoost's time. "
            f"Its least gain over one-hot is {(rows['Best mix'] - rows['One-hot']).min():+.4f}."
        )


def mix_untuned() -> None:
    rows = []
    for table in UNTUNED:
        lab = table.open(repeats=1)
        plan = plan_splits(lab.dataset, lab.settings)
        rows.append(
            {
                "Table": table.name,
                "Kept apart by": ", ".join(table.tags),
                "Metric": metric_named(plan.dataset.required_target.task, None).title,
                "One-hot": _score(plan, lab.settings, "one_hot"),
                "Best mix": _score(plan, lab.settings, "best_mix"),
            }
        )
    section("Tables that played no part in developing the search", rows, 4)


def mix_under_trees() -> None:
    rows = []
    for table in TWENTY:
        if table.name in _FOR_TREES and table.is_at_hand:
            lab = table.open(repeats=1, model="lightgbm")
            plan = plan_splits(lab.dataset, lab.settings)
            scores = {encoder: _score(plan, lab.settings, encoder) for encoder in (*_PLAIN, "best_mix")}
            best = max(_PLAIN, key=scores.__getitem__)
            rows.append(
                {
                    "Table": table.name,
                    "Best plain encoder": best,
                    "Its score": scores[best],
                    "Best mix": scores["best_mix"],
                }
            )
    section("Under LightGBM, five folds", rows, 4)


def mix_growth() -> None:
    rows = []
    for length, width in ((10_000, 10), (100_000, 10), (1_000_000, 10), (10_000, 100), (10_000, 500)):
        frame = synthetic(length, (3, 6, 12, 20, 5) * (width // 10), width // 2)
        frame["target"] ^= (frame["number_1"] > 60) & (frame["category_0"] == "level_0")  # a pair to find
        lab = Lab.open(frame, target="target", holdout=0.2)
        plan = plan_splits(lab.dataset, lab.settings)
        fold, row = plan.folds[0], {"Rows": f"{length:,}", "Columns": width}
        trial = Trial(plan.dataset, replace(lab.settings, split=Settings().split), fold.train, fold.test)
        for title, encoder in (("One-hot, CPU s", "one_hot"), ("Best mix, CPU s", "best_mix")):
            row[title] = _cpu_seconds(partial(trial.fit, candidate(encoder, lab.settings)))[0]
        rows.append(row)
    section("One search and fit on synthetic tables", rows, 2)


def catboost_score(plan: Plan) -> float:
    """300 trees on its own handling of categories, and otherwise its defaults."""
    from catboost import CatBoostClassifier, CatBoostRegressor

    dataset, target = plan.dataset, plan.dataset.required_target
    categories = {feature.name: feature.codes for feature in dataset.features}
    inputs = pd.DataFrame(dict(zip(dataset.number_names, dataset.numbers, strict=True)) | categories)
    options = {"iterations": 300, "thread_count": 1, "random_seed": 0, "verbose": 0, "allow_writing_files": False}
    scores = []
    for fold in plan.folds:
        learn, test, truth = inputs.iloc[fold.train], inputs.iloc[fold.test], target.values[fold.train]
        if target.task == "regression":
            predictions = CatBoostRegressor(**options).fit(learn, truth, list(categories)).predict(test)
        else:
            chances = CatBoostClassifier(**options).fit(learn, truth.astype(int), list(categories)).predict_proba(test)
            predictions = chances[:, 1] if target.task == "binary" else chances
        scores.append(score_predictions(target.take(fold.test), predictions).score(metric_named(target.task, None).id))
    return float(np.mean(scores))


def _against_catboost(table: RealTable) -> dict[str, Any]:
    lab = table.open(repeats=1)
    plan = plan_splits(lab.dataset, lab.settings)
    our_seconds, ours = _cpu_seconds(partial(_score, plan, lab.settings, "best_mix"))
    their_seconds, theirs = _cpu_seconds(partial(catboost_score, plan))
    return {
        "Table": table.name,
        "Metric": metric_named(plan.dataset.required_target.task, None).title,
        "One-hot": _score(plan, lab.settings, "one_hot"),
        "Best mix": ours,
        "CatBoost": theirs,
        "Best mix, CPU s": our_seconds,
        "CatBoost, CPU s": their_seconds,
    }


def _score(plan: Plan, settings: Settings, encoder: str) -> float:
    metric, chosen = metric_named(plan.dataset.required_target.task, None), candidate(encoder, settings)
    fits = [Trial(plan.dataset, settings, fold.train, fold.test).fit(chosen) for fold in plan.folds]
    return float(np.mean([fit.test.score(metric.id) for fit in fits]))


def _cpu_seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.process_time()
    with one_thread():
        returned = work()
    return time.process_time() - started, returned
