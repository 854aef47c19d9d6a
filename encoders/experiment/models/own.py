"""A caller's own scikit-learn estimator as the model."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import special

from encoders.arrays import Floats, Matrix
from encoders.experiment.design import Design
from encoders.experiment.models.learners import sparse_if_smaller, train_learner
from encoders.experiment.models.trained import ModelEntry, Trained
from encoders.messages import InputError
from encoders.methods.foreign import fresh_copy, input_tags
from encoders.methods.losses import Loss
from encoders.methods.training import Training
from encoders.table.dataset import Dataset

_NO_CHANCES = "This model gives no chances, so its scores stand in for them. Do not judge it by log loss or Brier."


def check_estimator(estimator: Any) -> None:
    if isinstance(estimator, type):
        raise InputError(f"The model is a class. Pass an instance: {estimator.__name__}().")
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise InputError("The model must be an id, a Model, or an estimator with fit and predict.")


def own_entry(estimator: Any, balance_classes: bool) -> ModelEntry:
    return ModelEntry(
        "own",
        type(estimator).__name__,
        "Your own estimator.",
        partial(_train, estimator),
        phrase=type(estimator).__name__,
        check=partial(_check, estimator, balance_classes),
    )


def _check(estimator: Any, balance_classes: bool, dataset: Dataset) -> None:
    from sklearn.utils.validation import has_fit_parameter

    name, is_amount = type(estimator).__name__, dataset.required_target.task == "regression"
    says_what_it_is = hasattr(estimator, "get_params") and hasattr(estimator, "__sklearn_tags__")
    kind = estimator.__sklearn_tags__().estimator_type if says_what_it_is else None
    if kind not in (None, wanted := "regressor" if is_amount else "classifier"):
        raise InputError(f"{name} is a {kind.replace('_', ' ')}, but this target needs a {wanted}.")
    if balance_classes and not is_amount and not has_fit_parameter(estimator, "sample_weight"):
        raise InputError(f"{name} takes no sample weights, so it cannot weigh every class equally.", "balance_classes")


@dataclass
class WithChances:
    """Squashes a classifier's decision scores, which keeps their order and its own predictions."""

    classifier: Any
    classes: Any = None

    def fit(self, X: Matrix, y: np.ndarray, **weights: Floats) -> Self:
        self.classifier.fit(X, y, **weights)
        self.classes = np.unique(y)
        return self

    def predict_proba(self, X: Matrix) -> Floats:
        if not hasattr(self.classifier, "decision_function"):
            return (np.ravel(self.classifier.predict(X))[:, None] == self.classes).astype(float)
        scores = self.classifier.decision_function(X)
        return special.softmax(np.column_stack([np.zeros(len(scores)), scores]) if scores.ndim == 1 else scores, axis=1)


def _train(estimator: Any, design: Design, training: Training, loss: Loss) -> Trained:
    learner = fresh_copy(estimator, training.seed)
    inputs = sparse_if_smaller if input_tags(learner).sparse else Design.matrix
    if loss.task == "regression":  # in its own units, which a Poisson model or an SVR's margin relies on
        return train_learner(learner, design, Loss(loss.task, training.target.values[:, None]), inputs)
    if hasattr(learner, "predict_proba"):
        return train_learner(learner, design, loss, inputs)
    trained = train_learner(WithChances(learner), design, loss, inputs)
    return replace(trained, notes=(_NO_CHANCES, *trained.notes))
