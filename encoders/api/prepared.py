"""A table in scikit-learn's terms, for the generated script."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from encoders.arrays import Floats, Ints
from encoders.experiment.metrics import metric_named, score_predictions
from encoders.experiment.settings import Settings
from encoders.experiment.splits import plan_splits
from encoders.lab.whole_table import schema_for
from encoders.model.fitted import FittedModel
from encoders.model.outcome import Outcome
from encoders.table.dataset import Dataset, Target
from encoders.table.options import ReadOptions
from encoders.table.reading import Data, read_table
from encoders.table.schema import Schema, schema_of
from encoders.table.tagging import TaggedTable, tag_table
from encoders.table.tags import Tags, Task


def _predictions(estimator: Any, X: Any, task: Task, classes: tuple[str, ...]) -> Floats:
    """Return amounts, chances of the positive class, or a column of chances for each class."""
    if task == "regression":
        return estimator.predict(X)
    chances = np.zeros((X.shape[0], len(classes)))
    chances[:, estimator.classes_] = estimator.predict_proba(X)
    return chances[:, 1] if task == "binary" else chances


@dataclass(frozen=True)
class Scorer:
    """Any of the comparison's metrics, for `scoring=`. Errors and losses keep their own sign."""

    task: Task
    classes: tuple[str, ...]
    metric: str
    threshold: float

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        predictions = _predictions(estimator, X, self.task, self.classes)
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
    split_columns: dict[str, Ints | Floats]  # `groups` or `times`, for inner splits
    settings: Settings
    tagged: TaggedTable

    def scorer(self, metric: str | None = None, threshold: float = 0.5) -> Scorer:
        return Scorer(self.task, self.classes, metric_named(self.task, metric).id, threshold)

    def model(self, pipeline: Any, threshold: float = 0.5) -> FittedModel:
        """Return a fitted pipeline that starts with a `TableEncoder` as a model that checks and predicts new rows."""
        encoder, target = pipeline[0], self.tagged.dataset.required_target

        def predict(dataset: Dataset) -> Floats:
            design = encoder.preparation_.design(dataset, slice(None))
            return _predictions(pipeline[1:], design.matrix(encoder.sparse_output), self.task, self.classes)

        schema = schema_for(self.tagged, self.tagged.dataset, encoder.preparation_.encoding)
        outcome = Outcome(target.name, self.task, self.classes, threshold)
        return FittedModel(schema, outcome, str(encoder.encoder), type(pipeline[-1]).__name__, predict)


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
        split_columns={name: values for name, values in columns.items() if values is not None},
        # Copies were looked for in the whole table just now, and are among the groups if found.
        settings=replace(settings, split=replace(settings.split, keep_copies_together=False)),
        tagged=tagged,
    )
