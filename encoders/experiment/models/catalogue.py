"""Every model, the choice of one, and training it."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from encoders.arrays import Floats
from encoders.checking import check_fields
from encoders.experiment.design import Design
from encoders.experiment.models.entry import ModelEntry
from encoders.experiment.models.lightgbm import LIGHTGBM, NATIVE_LIGHTGBM_MODEL
from encoders.experiment.models.linear import LOGISTIC, train_linear
from encoders.experiment.models.native import NATIVE_BOOSTING_MODEL
from encoders.experiment.models.neighbours import NEIGHBOURS
from encoders.experiment.models.network import NETWORK
from encoders.experiment.models.own import check_estimator, own_entry
from encoders.experiment.models.trained import Trained, in_amounts
from encoders.experiment.models.trees import BOOSTING, FOREST
from encoders.messages import require, unknown
from encoders.methods.losses import Loss
from encoders.methods.training import Training
from encoders.table.dataset import Dataset, Target

ModelKind = Literal["logistic", "mlp", "forest", "boosting", "lightgbm", "knn"]  # the ids again, for editors

MODELS: dict[str, ModelEntry] = {
    entry.id: entry for entry in (LOGISTIC, NETWORK, FOREST, BOOSTING, LIGHTGBM, NEIGHBOURS)
}
# These judge no encoder. A baseline names one as its own model.
BASELINE_MODELS: dict[str, ModelEntry] = {entry.id: entry for entry in (NATIVE_BOOSTING_MODEL, NATIVE_LIGHTGBM_MODEL)}


@dataclass(frozen=True)
class Model:
    """A kind of model, and the parameters of every kind. Each kind reads those that its entry names."""

    kind: ModelKind = "logistic"
    c: float | Literal["auto", "inf"] = 1.0
    balance_classes: bool = False
    hidden_units: int = 16
    learning_rate: float = 0.05
    momentum: float = 0.9
    epochs: int = 50
    trees: int = 100
    leaves: int = 31
    neighbours: int = 15
    log_target: bool = False  # learn the logarithm of a positive amount, and predict the amount
    estimator: Any = None  # the caller's own, which takes the place of `kind`

    def __post_init__(self) -> None:
        if isinstance(self.kind, str) and self.kind not in MODELS:
            raise unknown("model", self.kind, MODELS)
        check_fields(self)
        if self.estimator is not None:
            check_estimator(self.estimator)
        positive = isinstance(self.c, str) or 0 < self.c < math.inf
        require(positive, 'C must be a positive number, "inf" for no penalty, or "auto".')
        require(1 <= self.hidden_units <= 1_000, "Hidden units must be from 1 to 1,000.")
        require(0 < self.learning_rate <= 10, "The learning rate must be above 0 and at most 10.")
        require(0 <= self.momentum < 1, "Momentum must be at least 0 and below 1.")
        require(1 <= self.epochs <= 10_000, "Epochs must be from 1 to 10,000.")
        require(1 <= self.trees <= 5_000, "Trees must be from 1 to 5,000.")
        require(2 <= self.leaves <= 1_000, "Leaves must be from 2 to 1,000.")
        require(1 <= self.neighbours <= 1_000, "Neighbours must be from 1 to 1,000.")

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
        return {each.name: vars(self)[each.name] for each in (entry or self.entry).parameters}

    def title(self, task: str | None) -> str:
        return self.entry.title_for(task)

    def in_a_sentence(self, task: str | None) -> str:
        return self.entry.phrase or self.title(task).lower()


def train(model: Model, design: Design, training: Training, entry: ModelEntry | None = None) -> Trained:
    """`entry` is for a candidate that brings its own model."""
    training = model.learns_from(training)
    trained = _train(model, design, training, entry)
    return in_amounts(trained, design, training.target.values) if model.log_target else trained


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
