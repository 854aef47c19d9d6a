"""A table in scikit-learn's terms, for the generated script."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from encoders.arrays import Floats, Ints
from encoders.experiment.metrics import metric_named, score_predictions
from encoders.experiment.settings import Settings
from encoders.experiment.splits import plan_splits
from encoders.table.dataset import Target
from encoders.table.options import ReadOptions
from encoders.table.reading import Data, read_table
from encoders.table.schema import Schema, schema_of
from encoders.table.tagging import tag_table
from encoders.table.tags import Tags, Task


@dataclass(frozen=True)
class Scorer:
    """Any of the comparison's metrics, for `scoring=`. Errors and losses keep their own sign."""

    task: Task
    classes: tuple[str, ...]
    metric: str
    threshold: float

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        if self.task == "regression":
            predictions = estimator.predict(X)
        else:
            chances = np.zeros((len(y), len(self.classes)))
            chances[:, estimator.classes_] = estimator.predict_proba(X)
            predictions = chances[:, 1] if self.task == "binary" else chances
        truth = Target("y", self.task, np.asarray(y, dtype=float), self.classes)
        return score_predictions(truth, predictions).score(self.metric, self.threshold)


@dataclass(frozen=True, eq=False)
class Prepared:
    X: pd.DataFrame  # the columns that models use
    y: Floats | Ints  # amounts, or positions in `classes`
    task: Task
    classes: tuple[str, ...]
    schema: Schema  # for `TableEncoder`, which then reads raw rows as this table was read
    folds: list[tuple[Ints, Ints]]  # those of a comparison
    unranked: dict[str, tuple[str, ...]]  # the levels of the ordered columns of `X` that have no rank
    split_columns: dict[str, Ints | Floats]  # `groups` or `times`, for inner splits
    settings: Settings

    def scorer(self, metric: str | None = None, threshold: float = 0.5) -> Scorer:
        return Scorer(self.task, self.classes, metric_named(self.task, metric).id, threshold)


def prepare(data: Data, reading: ReadOptions, tags: Tags, settings: Settings) -> Prepared:
    tagged = tag_table(read_table(data, reading), tags)
    plan = plan_splits(tagged.dataset, settings)
    dataset, target = plan.dataset, plan.dataset.required_target
    columns: dict[str, Ints | Floats | None] = {"groups": dataset.groups, "times": dataset.times}
    return Prepared(
        X=dataset.frame(),
        y=target.values if target.task == "regression" else target.values.astype(np.int64),
        task=target.task,
        classes=target.classes,
        schema=schema_of(tagged, tagged.dataset),
        folds=[(fold.train, fold.test) for fold in plan.folds],
        unranked=tagged.tags.unranked,
        split_columns={name: values for name, values in columns.items() if values is not None},
        # Copies were looked for in the whole table just now, and are among the groups if found.
        settings=replace(settings, split=replace(settings.split, keep_copies_together=False)),
    )
