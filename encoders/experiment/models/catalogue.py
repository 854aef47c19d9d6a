"""Every model, the choice of one, and training it."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from encoders.arrays import Floats
from encoders.experiment.design import Design
from encoders.experiment.models.lightgbm import LIGHTGBM, NATIVE_LIGHTGBM_MODEL
from encoders.experiment.models.linear import LOGISTIC, train_linear
from encoders.experiment.models.native import NATIVE_BOOSTING_MODEL
from encoders.experiment.models.neighbours import NEIGHBOURS
from encoders.experiment.models.network import NETWORK
from encoders.experiment.models.own import check_estimator, own_entry
from encoders.experiment.models.trained import ModelEntry, Trained, in_amounts
from encoders.experiment.models.trees import BOOSTING, FOREST
from encoders.messages import unknown
from encoders.methods.losses import Loss
from encoders.methods.training import Training
from encoders.options import check_fields, option
from encoders.table.dataset import Dataset, Target

ModelKind = Literal["logistic", "mlp", "forest", "boosting", "lightgbm", "knn"]  # the ids again, for editors

MODELS: dict[str, ModelEntry] = {
    entry.id: entry for entry in (LOGISTIC, NETWORK, FOREST, BOOSTING, LIGHTGBM, NEIGHBOURS)
}
MODEL_PARAMETERS = {name for entry in MODELS.values() for name in entry.parameters}
# These judge no encoder. A baseline names one as its own model.
BASELINE_MODELS: dict[str, ModelEntry] = {entry.id: entry for entry in (NATIVE_BOOSTING_MODEL, NATIVE_LIGHTGBM_MODEL)}


@dataclass(frozen=True)
class Model:
    """A kind of model, and the parameters of every kind. Each kind reads those that its entry names."""

    kind: ModelKind = option(
        "logistic",
        "Model",
        "The model that judges the encoders. For amounts, logistic stands for ridge regression.",
        titles={kind: entry.title for kind, entry in MODELS.items()},
    )
    c: float | Literal["auto", "inf"] = option(
        1.0,
        "C",
        "The inverse of a linear model's penalty: inf for none, or auto to tune it on training rows.",
        bounds=(0, math.inf),
        ends="()",
        titles={"auto": "Tuned", "inf": "No penalty"},
    )
    balance_classes: bool = option(
        False, "Weigh every class equally", "Rows of a rare class weigh more.", tasks=("binary", "multiclass")
    )
    hidden_units: int = option(16, "Hidden units", "The size of the network's hidden layer.", bounds=(1, 1_000))
    learning_rate: float = option(0.05, "Learning rate", "The size of the network's steps.", bounds=(0, 10), ends="(]")
    momentum: float = option(0.9, "Momentum", "The share of a step that the network repeats.", bounds=(0, 1), ends="[)")
    epochs: int = option(50, "Epochs", "The most passes that the network makes over the rows.", bounds=(1, 10_000))
    trees: int = option(100, "Trees", "The number of trees in a forest or in boosting.", bounds=(1, 5_000))
    leaves: int = option(31, "Leaves per tree", "The most leaves that a boosted tree has.", bounds=(2, 1_000))
    neighbours: int = option(15, "Neighbours", "How many similar rows are asked.", bounds=(1, 1_000))
    log_target: bool = option(
        False,
        "Learn the target's logarithm",
        "For skewed positive amounts, such as prices. Predictions and errors stay in the target's units.",
        tasks=("regression",),
    )
    estimator: Any = None  # the caller's own, which takes the place of `kind`

    def __post_init__(self) -> None:
        if isinstance(self.kind, str) and self.kind not in MODELS:
            raise unknown("model", self.kind, MODELS)
        check_fields(self)
        if self.estimator is not None:
            check_estimator(self.estimator)

    @property
    def entry(self) -> ModelEntry:
        return MODELS[self.kind] if self.estimator is None else own_entry(self.estimator, self.balance_classes)

    def require_usable(self, dataset: Dataset) -> None:
        """Refuse before any work if this machine or this table rules the model out."""
        self.entry.check(dataset)
        if self.log_target:
            dataset.required_target.logged()

    def learns_from(self, training: Training) -> Training:
        """With the target on the model's scale, which encoders that use the target must share."""
        dataset = training.dataset
        if not self.log_target or dataset.target is None or dataset.target.is_logged:
            return training
        return replace(training, dataset=replace(dataset, target=dataset.target.logged()))

    def parameters(self, entry: ModelEntry | None = None) -> dict[str, Any]:
        return {name: vars(self)[name] for name in (entry or self.entry).parameters}

    def title(self, task: str | None) -> str:
        return self.entry.title_for(task)

    def in_a_sentence(self, task: str | None) -> str:
        return self.entry.phrase or self.title(task).lower()


def train(model: Model, design: Design, training: Training, entry: ModelEntry | None = None) -> Trained:
    """`entry` is for a candidate that brings its own model."""
    training = model.learns_from(training)
    trained = _train(model, design, training, entry)
    return in_amounts(trained, design, training.target) if training.target.task == "regression" else trained


def _train(model: Model, design: Design, training: Training, entry: ModelEntry | None) -> Trained:
    loss = Loss.of(training.target, row_weights(model, training.target))
    if design.width == 0:
        return train_linear(design, training, loss)
    entry = entry or model.entry
    return entry.train(design, training, loss, **model.parameters(entry))


def row_weights(model: Model, target: Target) -> Floats | None:
    if not model.balance_classes or target.task == "regression":
        return None
    classes = target.values.astype(int)
    counts = np.bincount(classes)
    return len(classes) / np.count_nonzero(counts) / counts[classes]
