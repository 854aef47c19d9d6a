"""What training any model gives."""

from collections.abc import Callable
from dataclasses import dataclass

from encoders.arrays import Floats
from encoders.experiment.design import Design
from encoders.experiment.linear import LinearFit
from encoders.methods.losses import Loss

# Gives amounts, chances of the positive class, or a column of chances per class. It must pickle.
Predictor = Callable[[Design], Floats]


@dataclass(frozen=True, eq=False)
class LinearPredictor:
    fit: LinearFit
    loss: Loss  # without rows; it turns scores into predictions

    def __call__(self, design: Design) -> Floats:
        return self.loss.predictions(self.fit.scores(design))


@dataclass(frozen=True, eq=False)
class Trained:
    predict: Predictor
    on_training: Floats | None = None  # its predictions for the training rows, where training left them at hand
    notes: tuple[str, ...] = ()

    @property
    def linear(self) -> LinearFit | None:
        return self.predict.fit if isinstance(self.predict, LinearPredictor) else None
