"""Train anything that has scikit-learn's interface on a design."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from encoders.arrays import Floats, Matrix
from encoders.experiment.design import Design
from encoders.experiment.models.threads import one_thread
from encoders.experiment.models.trained import Trained
from encoders.methods.losses import Loss

Inputs = Callable[[Design], Matrix]
sparse_if_smaller: Inputs = partial(Design.matrix, keep_sparse=True)


@dataclass(frozen=True, eq=False)
class LearnerPredictor:
    learner: Any
    inputs: Inputs
    loss: Loss  # without rows

    def __call__(self, design: Design) -> Floats:
        inputs = self.inputs(design)
        with one_thread():
            if self.loss.task == "regression":
                return self.loss.predictions(self.learner.predict(inputs).reshape(-1, 1))
            chances = np.zeros((inputs.shape[0], max(self.loss.truth.shape[1], 2)))
            chances[:, self.learner.classes_] = self.learner.predict_proba(inputs)
        return chances[:, 1] if self.loss.task == "binary" else chances


def labels(loss: Loss) -> np.ndarray:
    """The target as libraries take it: standardised amounts, or the number of each row's class."""
    if loss.task == "multiclass":
        return loss.truth.argmax(axis=1)
    return loss.truth[:, 0] if loss.task == "regression" else loss.truth[:, 0].astype(int)


def weights(loss: Loss) -> Floats | None:
    return None if loss.weights is None else loss.weights[:, 0]


def train_learner(
    learner: Any, design: Design, loss: Loss, inputs: Inputs = sparse_if_smaller, unfinished: str | None = None
) -> Trained:
    """Its warnings become notes on the result; `unfinished` is the note for one that says it did not converge."""
    from sklearn.exceptions import ConvergenceWarning

    weighted = {} if loss.weights is None else {"sample_weight": weights(loss)}
    with warnings.catch_warnings(record=True) as caught, one_thread():
        warnings.simplefilter("always")
        learner.fit(inputs(design), labels(loss), **weighted)
    notes = [
        unfinished if unfinished and each.category is ConvergenceWarning else f"The model warned: {each.message}"
        for each in caught
    ]
    return Trained(LearnerPredictor(learner, inputs, loss.take(np.arange(0))), notes=tuple(dict.fromkeys(notes)))
