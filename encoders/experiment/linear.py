"""Logistic, multinomial and ridge regression on a `Design`, with scikit-learn's objective.

SciPy's L-BFGS does the minimising. It runs in whitened coordinates, in which the loss is nearly
round, so it needs about ten passes over the rows however the columns are scaled or encoded.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from encoders.arrays import Floats
from encoders.experiment.design import Design
from encoders.experiment.whitening import WHITENED_TOGETHER, JointWhitening, Whitening
from encoders.methods.losses import Loss

TOLERANCE = 1e-4  # in whitened coordinates, so roughly in standard errors of the coefficients
_ROUNDS = (4, 25, 50, 100, 200, 400, 800)  # iterations before the curvature is measured again
_QUICK_ITERATIONS, _EFFORT = 25, 3
_MOST_REMEMBERED = 10_000_000  # numbers; many levels times many classes would otherwise take gigabytes
_HEAD_START_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class LinearFit:
    coefficients: Floats
    intercept: Floats
    converged: bool = True

    def scores(self, design: Design) -> Floats:
        scores = design.dot(self.coefficients)
        scores += self.intercept
        return scores


def fit_linear(
    design: Design, loss: Loss, penalty: float, start: LinearFit | None = None, tolerance: float = TOLERANCE
) -> tuple[LinearFit, Floats]:
    """Minimise the summed loss plus `penalty / 2` times the squared coefficients. Also returns the scores."""
    constant = loss.constant_scores()
    fit = start or LinearFit(np.zeros((design.width, len(constant))), constant)
    rounds: tuple[int, ...] = _ROUNDS if start is None and loss.task != "regression" else _ROUNDS[1:]
    if start is None and penalty and design.rows > 5 * max(_HEAD_START_ROWS, 20 * design.width):
        few = np.arange(0, design.rows, design.rows // _HEAD_START_ROWS)
        fit, rounds = fit_linear(design.take(few), loss.take(few), penalty, tolerance=0.1)[0], _ROUNDS[1:]
    scores, steepest = fit.scores(design), np.inf
    spent = 0
    for attempt, iterations in enumerate(rounds):
        curvature = loss.curvature(scores).mean(axis=1)
        whitening: Whitening | JointWhitening
        if spent >= _QUICK_ITERATIONS and design.width > WHITENED_TOGETHER:
            whitening = JointWhitening(design, curvature, penalty, _worth_whitening(design, scores, iterations))
        else:
            sampled = max(2_000, 10 * min(design.width, WHITENED_TOGETHER)) * 2**attempt
            whitening = Whitening(design, curvature, penalty, sampled)
        spent += iterations
        fit, scores, steepest = _descend(design, loss, penalty, fit, scores, whitening, iterations, tolerance)
        if steepest <= tolerance:
            break
    return LinearFit(fit.coefficients, fit.intercept, steepest <= 100 * tolerance), scores


def _worth_whitening(design: Design, scores: Floats, iterations: int) -> int:
    """The number of directions whose cross-products take about as long as these iterations."""
    per_row = sum(block.codes[0].size for block, _ in design.lookups) + sum(
        array.shape[1] for array, _ in design.arrays
    )
    return min(
        int(np.cbrt(_EFFORT * iterations * scores.shape[1] * (design.rows * per_row + 20 * design.width))), 2_000
    )


def _descend(
    design: Design,
    loss: Loss,
    penalty: float,
    start: LinearFit,
    scores: Floats,
    whitening: Whitening | JointWhitening,
    iterations: int,
    tolerance: float,
) -> tuple[LinearFit, Floats, float]:
    def measure(fit: LinearFit, scores: Floats) -> tuple[float, Floats]:
        value, slopes = loss(scores)
        gradient = whitening.gradient(
            design.transposed_dot(slopes) + penalty * fit.coefficients, np.einsum("ij->j", slopes)
        )
        return value + penalty / 2 * float((fit.coefficients**2).sum()), gradient

    first_value, first_gradient = measure(start, scores)
    if np.abs(first_gradient).max() <= tolerance:
        return start, scores, 0.0
    # L-BFGS opens with a step of length 1. In these units, that is the Newton step.
    unit = float(np.linalg.norm(first_gradient))
    latest: tuple[Floats, LinearFit, Floats] = (np.zeros(first_gradient.size), start, scores)

    def reach(point: Floats) -> tuple[LinearFit, Floats]:
        nonlocal latest
        if not np.array_equal(point, latest[0]):
            change, shift = whitening.step(point.reshape(first_gradient.shape) * unit)
            fit = LinearFit(start.coefficients + change, start.intercept + shift)
            latest = (point.copy(), fit, fit.scores(design))
        return latest[1:]

    def objective(point: Floats) -> tuple[float, Floats]:
        value, gradient = measure(*reach(point)) if point.any() else (first_value, first_gradient)
        return (value - first_value) / unit**2, gradient.ravel() / unit

    options = {"maxiter": iterations, "gtol": tolerance / unit, "ftol": 0, "maxls": 40}
    options["maxcor"] = int(np.clip(_MOST_REMEMBERED // first_gradient.size, 2, 10))  # steps that L-BFGS remembers
    found = optimize.minimize(objective, latest[0], jac=True, method="L-BFGS-B", options=options)
    return *reach(found.x), float(np.abs(found.jac).max() * unit)
