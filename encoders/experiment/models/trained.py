"""What training any model gives."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from encoders.arrays import Floats
from encoders.experiment.design import Design
from encoders.experiment.linear import LinearFit
from encoders.methods.losses import Loss

# Gives amounts, chances of the positive class, or a column of chances per class. It must pickle.
Predictor = Callable[[Design], Floats]
_LARGEST_LOGARITHM = 300  # beyond it, a squared error would overflow


@dataclass(frozen=True, eq=False)
class LinearPredictor:
    fit: LinearFit
    loss: Loss  # without rows; it turns scores into predictions

    def __call__(self, design: Design) -> Floats:
        return self.loss.predictions(self.fit.scores(design))


@dataclass(frozen=True, eq=False)
class AmountPredictor:
    """Amounts, from a model of their logarithm."""

    of_logarithm: Predictor
    factor: float

    def __call__(self, design: Design) -> Floats:
        return self.factor * np.exp(np.minimum(self.of_logarithm(design), _LARGEST_LOGARITHM))


@dataclass(frozen=True, eq=False)
class Trained:
    predict: Predictor
    on_training: Floats | None = None  # its predictions for the training rows, where training left them at hand
    notes: tuple[str, ...] = ()

    @property
    def linear(self) -> LinearFit | None:
        return self.predict.fit if isinstance(self.predict, LinearPredictor) else None


def in_amounts(trained: Trained, design: Design, logarithms: Floats) -> Trained:
    """The exponential of a mean logarithm is too low for a mean amount. Duan's smearing factor makes up for it."""
    fitted = trained.predict(design) if trained.on_training is None else trained.on_training
    factor = float(np.mean(np.exp(logarithms - fitted)))
    return Trained(AmountPredictor(trained.predict, factor), factor * np.exp(fitted), trained.notes)
