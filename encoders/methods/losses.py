"""The loss for each kind of target, as a function of raw scores with one column per output."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from encoders.arrays import Floats, Ints
from encoders.table.dataset import Target
from encoders.table.tags import Task


@dataclass(frozen=True, eq=False)
class Loss:
    """Log loss for classes. For amounts, half the squared error of the standardised target."""

    task: Task
    truth: Floats
    weights: Floats | None = None
    centre: float = 0.0
    scale: float = 1.0

    @classmethod
    def of(cls, target: Target, weights: Floats | None = None) -> "Loss":
        truth, weights = target.columns.T, None if weights is None else weights[:, None]
        if target.task != "regression":
            return cls(target.task, np.ascontiguousarray(truth), weights)
        centre, scale = float(truth.mean()), float(truth.std()) or 1.0
        return cls(target.task, (truth - centre) / scale, weights, centre, scale)

    def take(self, rows: Ints) -> "Loss":
        weights = None if self.weights is None else self.weights[rows]
        return Loss(self.task, self.truth[rows], weights, self.centre, self.scale)

    def __call__(self, scores: Floats) -> tuple[float, Floats]:
        """Return the summed loss, and its slope at each score."""
        losses, slopes = self.per_row(scores)
        if self.weights is not None:
            losses, slopes = losses * self.weights, slopes * self.weights
        return float(losses.sum()), slopes

    def per_row(self, scores: Floats) -> tuple[Floats, Floats]:
        if self.task == "regression":
            errors = scores - self.truth
            return errors**2 / 2, errors
        if self.task == "multiclass":
            chances, log_total = _softmax(scores)
            return (log_total - np.einsum("ij,ij->i", scores, self.truth))[:, None], chances - self.truth
        # In place and with one exponential: this is most of a fit's time.
        floored = np.maximum(scores, -700)
        inverse = np.exp(np.negative(floored))
        inverse += 1
        losses = np.log(inverse)
        losses += floored
        losses -= np.multiply(self.truth, scores, out=floored)
        slopes = np.reciprocal(inverse, out=inverse)
        slopes -= self.truth
        return losses, slopes

    def curvature(self, scores: Floats) -> Floats:
        """Return the second derivative at each score."""
        if self.task == "regression":
            curvature = np.ones_like(scores)
        else:
            chances = self.predictions(scores).reshape(scores.shape)
            curvature = np.maximum(chances * (1 - chances), 1e-12)
        return curvature if self.weights is None else curvature * self.weights

    def constant_scores(self) -> Floats:
        """Return the best scores without any feature."""
        mean = np.average(self.truth, axis=0, weights=None if self.weights is None else self.weights[:, 0])
        if self.task == "regression":
            return mean
        return (special.logit if self.task == "binary" else np.log)(np.clip(mean, 1e-9, 1 - 1e-9))

    def predictions(self, scores: Floats) -> Floats:
        """Return amounts, chances of the positive class, or a column of chances per class."""
        if self.task == "multiclass":
            return _softmax(scores)[0]
        if self.task == "binary":
            return 1 / (1 + np.exp(-np.maximum(scores[:, 0], -700)))
        return scores[:, 0] * self.scale + self.centre


def _softmax(scores: Floats) -> tuple[Floats, Floats]:
    """Return chances, and the log of each row's total. A class per row is several times faster to reduce over."""
    odds = scores.T.copy()
    highest = odds.max(axis=0)
    odds -= highest
    total = np.exp(odds, out=odds).sum(axis=0)
    odds /= total
    return odds.T, highest + np.log(total)
