"""The form of a model's entry in the catalogue, and of what training it gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from encoders.arrays import Floats
from encoders.experiment.design import Design
from encoders.experiment.linear import LinearFit
from encoders.methods.codebook import Candidate
from encoders.methods.losses import Loss
from encoders.table.dataset import Dataset, Target

# Gives amounts, chances of the positive class, or a column of chances per class. It must pickle.
Predictor = Callable[[Design], Floats]
LARGEST_LOGARITHM = 300  # beyond it, a squared error would overflow
_LOG_HEADROOM = 1.8  # a straight line in the logarithm overshoots quickly


@dataclass(frozen=True, eq=False)
class LinearPredictor:
    fit: LinearFit
    loss: Loss  # without rows; it turns scores into predictions

    def __call__(self, design: Design) -> Floats:
        return self.loss.predictions(self.fit.scores(design))


@dataclass(frozen=True, eq=False)
class AmountPredictor:
    """Amounts that stay within bounds, from a model of them or of their logarithm."""

    predictor: Predictor
    bounds: tuple[float, float] | None
    factor: float | None = None  # under a log target, it multiplies the exponential

    def __call__(self, design: Design) -> Floats:
        return self.amounts(self.predictor(design))

    def amounts(self, values: Floats) -> Floats:
        if self.factor:
            values = self.factor * np.exp(np.minimum(values, LARGEST_LOGARITHM))
        return np.clip(values, *self.bounds) if self.bounds else values


@dataclass(frozen=True, eq=False)
class Trained:
    predict: Predictor
    on_training: Floats | None = None  # its predictions for the training rows, where training left them at hand
    notes: tuple[str, ...] = ()


def in_amounts(trained: Trained, design: Design, target: Target) -> Trained:
    """Return a model of amounts that never predicts far beyond the training amounts, nor below zero if none was."""
    fitted, factor, amounts = trained.on_training, None, target.values
    if target.is_logged:
        # The exponential of a mean logarithm is too low for a mean amount. Duan's smearing factor makes up for it.
        fitted = trained.predict(design) if fitted is None else fitted
        factor, amounts = float(np.mean(np.exp(target.values - fitted))), np.exp(target.values)
    low, high = float(amounts.min()), float(amounts.max())
    lowest = 2 * low - high if low < 0 else max(2 * low - high, 0.0)
    predictor = AmountPredictor(trained.predict, (lowest, _LOG_HEADROOM * high if factor else 2 * high - low), factor)
    return Trained(predictor, None if fitted is None else predictor.amounts(fitted), trained.notes)


@dataclass(frozen=True)
class ModelEntry:
    id: str
    title: str
    idea: str
    train: Callable[..., Trained]  # (design, training, loss, **parameters)
    parameters: tuple[str, ...] = ()  # the options of `Model` that it reads
    in_script: str = ""  # the generated script's remark on its model; {estimator} is Classifier or Regressor
    phrase: str | None = None  # inside a sentence, where that is not the title in lower case
    regression_title: str | None = None
    # "categories" are level numbers without an order, so they are never scaled.
    takes: Literal["numbers", "categories"] = "numbers"
    # A linear model is quick, has coefficients, fits in a model file, and may see raw leave-one-out values.
    linear: bool = False
    check: Callable[[Dataset], object] = lambda dataset: None  # raises if it cannot run here, or on this table
    baselines: tuple[Candidate, ...] = ()  # they join every comparison under this model

    def title_for(self, task: str | None) -> str:
        return self.regression_title if task == "regression" and self.regression_title else self.title
