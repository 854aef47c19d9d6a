"""Logistic regression, or ridge regression for a continuous target, on the project's own solver."""

from dataclasses import replace
from functools import partial

import numpy as np

from encoders.arrays import Floats
from encoders.experiment.design import Design
from encoders.experiment.linear import TOLERANCE, LinearFit, fit_linear
from encoders.experiment.models.trained import LinearPredictor, ModelEntry, Trained
from encoders.methods.losses import Loss
from encoders.methods.training import Training

C_GRID = (0.01, 0.1, 1.0, 10.0, 100.0)
_VANISHING_PENALTIES = (1e-1, 1e-2, 1e-3, 1e-5)


def train_linear(
    design: Design, training: Training, loss: Loss, c: float | str = 1.0, tolerance: float = TOLERANCE
) -> Trained:
    c = _tuned_c(design, training, loss) if c == "auto" else float(c)
    if c == np.inf and loss.task != "regression":
        fit, scores, notes = _fit_without_penalty(design, loss)
    else:
        (fit, scores), notes = fit_linear(design, loss, 1 / c, tolerance=tolerance), []
    if not fit.converged:
        notes.append("The solver did not converge, so this score may be too low.")
    return Trained(LinearPredictor(fit, loss.take(np.arange(0))), loss.predictions(scores), tuple(notes))


def _fit_without_penalty(design: Design, loss: Loss) -> tuple[LinearFit, Floats, list[str]]:
    """Rows that can be separated, such as a rare level's, have no best fit: it would end wherever the solver stopped.

    A penalty that shrinks to a trace finds the widest margin for them, and moves the other rows by nothing.
    """
    squares = np.concatenate([[1.0], *(np.einsum("ij,ij->j", array, array) for array, _ in design.arrays)])
    unit, fit = squares[squares > 0].min(), None  # a trace even for a column of tiny numbers
    for penalty in _VANISHING_PENALTIES:
        tolerance = 1e-6 if penalty == _VANISHING_PENALTIES[-1] else TOLERANCE
        fit, scores = fit_linear(design, loss, penalty * unit, fit, tolerance)
        if loss.per_row(scores)[0].max() < np.log(2):
            return fit, scores, ["The training rows are completely separated, so the coefficients have no limit."]
    assert fit
    return fit, scores, []


def _tuned_c(design: Design, training: Training, loss: Loss) -> float:
    part_of, sources = training.inner
    losses = np.zeros(len(C_GRID))
    for part in range(len(sources))[-5:]:
        learn, check = np.flatnonzero(sources[part][part_of]), np.flatnonzero(part_of == part)
        if not len(learn) or not len(check):
            continue
        fit, rows, held_back = None, design.take(learn), design.take(check)
        for index, c in enumerate(C_GRID):
            fit, _ = fit_linear(rows, loss.take(learn), 1 / c, fit, tolerance=1e-2)
            losses[index] += loss.take(check)(fit.scores(held_back))[0]
    return C_GRID[losses.argmin()]


LOGISTIC = ModelEntry(
    "logistic",
    "Logistic regression",
    "Adds up one weight per column. It is quick, and takes an encoding at its word.",
    train_linear,
    ("c",),
    in_script="A linear model with scikit-learn's objective, and a solver of its own.",
    regression_title="Ridge regression",
    linear=True,
)
# It stops a small part of a standard error from the optimum. That moves a score by about 0.0001, in half the time.
ROUGH_LOGISTIC = replace(LOGISTIC, train=partial(train_linear, tolerance=0.03))
