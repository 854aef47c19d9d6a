"""Train anything that has scikit-learn's interface on a design, on one thread."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from encoders.arrays import Floats, Ints, Matrix
from encoders.experiment.design import Design
from encoders.experiment.models.trained import Trained
from encoders.methods.foreign import plain_output, warnings_as_notes
from encoders.methods.losses import Loss

Inputs = Callable[[Design], Matrix]
sparse_if_smaller: Inputs = partial(Design.matrix, keep_sparse=True)


@dataclass(frozen=True, eq=False)
class LearnerPredictor:
    learner: Any
    inputs: Inputs
    loss: Loss  # without rows
    classes: Ints  # those that training rows have

    @classmethod
    def of(cls, learner: Any, inputs: Inputs, loss: Loss) -> "LearnerPredictor":
        """`loss` is that of the rows which `learner` was fitted on."""
        classes = np.arange(0) if loss.task == "regression" else np.unique(labels(loss))
        return cls(learner, inputs, loss.take(np.arange(0)), classes)

    def __call__(self, design: Design) -> Floats:
        inputs = self.inputs(design)
        with one_thread(), plain_output():
            if self.loss.task == "regression":
                return self.loss.predictions(np.reshape(self.learner.predict(inputs), (-1, 1)))
            chances = np.zeros((inputs.shape[0], max(self.loss.truth.shape[1], 2)))
            chances[:, self.classes] = self.learner.predict_proba(inputs)
        return chances[:, 1] if self.loss.task == "binary" else chances


def labels(loss: Loss) -> np.ndarray:
    """The target as libraries take it: standardised amounts, or the number of each row's class."""
    if loss.task == "multiclass":
        return loss.truth.argmax(axis=1)
    return loss.truth[:, 0] if loss.task == "regression" else loss.truth[:, 0].astype(int)


def weights(loss: Loss) -> Floats | None:
    return None if loss.weights is None else loss.weights[:, 0]


def train_learner(learner: Any, design: Design, loss: Loss, inputs: Inputs = sparse_if_smaller) -> Trained:
    weighted = {} if loss.weights is None else {"sample_weight": weights(loss)}
    with warnings_as_notes("The model") as notes, one_thread(), plain_output():
        learner.fit(inputs(design), labels(loss), **weighted)
    return Trained(LearnerPredictor.of(learner, inputs, loss), notes=tuple(notes))


def one_thread() -> AbstractContextManager[object]:
    """Hold BLAS and OpenMP to one thread. It reaches the libraries loaded so far, so import first.

    More threads would crowd the other jobs, and make the last digits depend on the machine.
    """
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """The search takes as long as a small fit, so it is repeated only after an import."""
    return ThreadpoolController()
