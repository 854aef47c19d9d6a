"""Make the atlas: every encoder under three models on twenty real tables.

    REAL_TABLES=FOLDER python -m benchmarks.atlas [RESULTS_FOLDER]

Results that the folder already holds are kept, so a stopped run resumes and a new encoder costs only its own fits.
Delete atlas_scores.csv, or some of its lines, to measure again.
"""

import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from benchmarks.real_tables import TWENTY, RealTable
from encoders.experiment.fitting import Trial
from encoders.experiment.metrics import metric_named
from encoders.experiment.models import ModelKind
from encoders.experiment.models.learners import one_thread
from encoders.experiment.settings import Model, Settings, Split
from encoders.experiment.splits import plan_splits
from encoders.insight.candidates import candidate
from encoders.lessons.atlas import (
    FOLDER,
    FOLDS,
    LANGUAGE_COMPONENTS,
    MODELS,
    MOST_DENSE_COLUMNS,
    MOST_ROWS,
)
from encoders.messages import NotApplicable
from encoders.methods.catalogue import CATALOGUE
from encoders.methods.codebook import Candidate, Encoding
from encoders.methods.embedding import NotDownloaded
from encoders.methods.training import Training
from encoders.table.dataset import Dataset

SETTINGS = Settings(
    parameters={"language_model": {"components": LANGUAGE_COMPONENTS}}, split=Split(folds=len(FOLDS), repeats=1)
)
Record = dict[str, Any]


def describe(table: RealTable, dataset: Dataset) -> Record:
    return {
        "table": table.name,
        "credit": table.credit,
        "task": dataset.required_target.task,
        "rows": dataset.rows,
        "columns": len(dataset.features),
        "ordinal_columns": sum(feature.ranked > 0 for feature in dataset.features),
        "most_levels": max(len(np.unique(feature.codes)) for feature in dataset.features),
    }


def measure(dataset: Dataset, encoders: Sequence[str]) -> Iterator[list[Record]]:
    """For each encoder, a record per model. An encoder that does not apply has a reason instead of scores."""
    plan = plan_splits(dataset, SETTINGS)
    folds = [
        [
            Trial(plan.dataset, replace(SETTINGS, model=Model(cast(ModelKind, model))), fold.train, fold.test)
            for model in MODELS
        ]
        for fold in plan.folds
    ]
    for encoder in encoders:
        try:
            by_fold = np.array([_scores(encoder, trials) for trials in folds])
            outcomes: list[Record] = [dict(zip(FOLDS, scores, strict=True)) for scores in by_fold.T]
        except NotDownloaded:
            raise  # recorded as skipped, it would never be tried again
        except NotApplicable as reason:
            outcomes = [{"skipped": str(reason)} for _ in MODELS]
        yield [{"model": model, "encoder": encoder} | outcome for model, outcome in zip(MODELS, outcomes, strict=True)]


def _scores(encoder: str, trials: Sequence[Trial]) -> list[float]:
    """One fold, under each model."""
    entry, training = CATALOGUE[encoder], trials[0].training
    parameters = entry.parameter_values(SETTINGS.parameters.get(encoder, {}))
    width = sum(entry.width(column.k, **parameters) for column in training.columns())
    if width > MOST_DENSE_COLUMNS and not entry.sparse:
        raise NotApplicable(f"It would make {width:,} dense columns, and the atlas stops at {MOST_DENSE_COLUMNS:,}.")
    shared, metric = _fitted_once(candidate(encoder, SETTINGS)), metric_named(training.target.task, None)
    return [trial.fit(shared).test.score(metric.id) for trial in trials]


def _fitted_once(slow_or_not: Candidate) -> Candidate:
    """A slow encoder's codebooks serve all models of a fold. Only leave-one-out, a quick one, asks for the model."""
    if not slow_or_not.slow:
        return slow_or_not
    made: list[Encoding] = []

    def fit(training: Training) -> Encoding:
        if not made:
            made.append(slow_or_not.fit(training))
        return made[0]

    return replace(slow_or_not, fit=fit)


def main(folder: Path = FOLDER) -> None:
    scores, described = folder / "atlas_scores.csv", []
    columns = ["table", "model", "encoder", *FOLDS, "skipped"]
    if not scores.exists():
        pd.DataFrame(columns=columns).to_csv(scores, index=False)
    done = pd.read_csv(scores)
    for table in TWENTY:
        dataset = table.open().dataset.sample(MOST_ROWS)
        described.append(describe(table, dataset))
        left = [name for name in CATALOGUE if name not in set(done.loc[done["table"] == table.name, "encoder"])]
        for records in measure(dataset, left):
            rows = pd.DataFrame(records, columns=columns).assign(table=table.name)
            rows.to_csv(scores, mode="a", header=False, index=False, float_format="%.5f")
            print(f"{time.process_time():7.1f} CPU s  {table.name}  {records[0]['encoder']}", flush=True)
    pd.DataFrame(described).to_csv(folder / "atlas_tables.csv", index=False)


if __name__ == "__main__":
    with one_thread():
        main(*map(Path, sys.argv[1:]))
