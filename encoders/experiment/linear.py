"""Logistic, multinomial and ridge regression on a `Design`, with scikit-learn's objective.

SciPy's L-BFGS does the minimising. It runs in whitened coordinates, in which the loss is nearly
round, so it needs about ten passes over the rows however the columns are scaled or encoded.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize, sparse

from encoders.arrays import Floats, Ints
from encoders.experiment.design import Design
from encoders.methods.losses import Loss

TOLERANCE = 1e-4  # in whitened coordinates, so roughly in standard errors of the coefficients
_ROUNDS = (4, 25, 50, 100, 200, 400, 800)  # iterations before the curvature is measured again
_WHITENED_TOGETHER = 400
_HEAD_START_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class LinearFit:
    coefficients: Floats
    intercept: Floats
    converged: bool = True

    def scores(self, design: Design) -> Floats:
        scores = design.times(self.coefficients)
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
    for attempt, iterations in enumerate(rounds):
        sampled = max(2_000, 10 * min(design.width, _WHITENED_TOGETHER)) * 2**attempt
        whitening = _Whitening(design, loss.curvature(scores).mean(axis=1), penalty, sampled)
        fit, scores, steepest = _descend(design, loss, penalty, fit, scores, whitening, iterations, tolerance)
        if steepest <= tolerance:
            break
    return LinearFit(fit.coefficients, fit.intercept, steepest <= 100 * tolerance), scores


class _Whitening:
    """A change of coordinates that undoes the loss's curvature, approximately. It affects speed only."""

    def __init__(self, design: Design, weights: Floats, penalty: float, sampled: int) -> None:
        total = weights.sum()
        self.intercept_scale = total**-0.5
        self.means = design.transposed_times(weights[:, None])[:, 0] / total
        by_level = [sums[:, 0] for sums in design.codebook_sums(weights[:, None])]
        self.blocks: list[tuple[slice | Ints, Floats]] = []
        together = design.width <= _WHITENED_TOGETHER
        diagonal = np.zeros(design.width)
        for (block, span), level_weights in zip(design.lookups, by_level, strict=True):
            if together or sparse.issparse(block.values):
                diagonal[span] = np.maximum(level_weights @ block.values**2 - total * self.means[span] ** 2, 0)
            else:
                centred = (block.values - self.means[span]) * np.sqrt(level_weights)[:, None]
                self.blocks.append((span, _inverse_root(centred.T @ centred, penalty)))
        self.scales = (diagonal + penalty + 1e-12) ** -0.5

        joined = [*zip(design.blocks, design.spans, strict=True)] if together else design.arrays
        columns = np.array([index for _, span in joined for index in range(span.start, span.stop)], dtype=int)
        if len(columns):
            gram = _sampled_gram(Design([block for block, _ in joined]), weights, self.means[columns], sampled)
            missed = np.flatnonzero(np.diag(gram) < diagonal[columns] / 3)  # levels too rare for the sample
            gram[missed, missed] = diagonal[columns][missed]
            self.blocks.append((columns, _inverse_root(gram, penalty)))

    def step(self, whitened: Floats) -> tuple[Floats, Floats]:
        change = whitened[1:] * self.scales[:, None]
        for columns, root in self.blocks:
            change[columns] = root @ whitened[1:][columns]
        return change, whitened[0] * self.intercept_scale - self.means @ change

    def gradient(self, at_coefficients: Floats, at_intercept: Floats) -> Floats:
        centred = at_coefficients - np.outer(self.means, at_intercept)
        whitened = centred * self.scales[:, None]
        for columns, root in self.blocks:
            whitened[columns] = root.T @ centred[columns]
        return np.vstack([at_intercept * self.intercept_scale, whitened])


def _sampled_gram(design: Design, weights: Floats, means: Floats, sampled: int) -> Floats:
    """The weighted, centred cross-products, from rows drawn in proportion to their weight."""
    sampled = min(sampled, 20_000_000 // design.width)
    if design.rows > sampled:
        reached = np.cumsum(weights)
        marks = (np.arange(sampled) + np.random.default_rng(0).random(sampled)) * (reached[-1] / sampled)
        design = design.take(np.searchsorted(reached[:-1], marks))
        weights = np.full(sampled, reached[-1] / sampled)
    rows = design.matrix()
    rows -= means
    rows *= np.sqrt(weights)[:, None]
    return rows.T @ rows


def _inverse_root(gram: Floats, penalty: float) -> Floats:
    # The added sliver keeps exactly collinear columns solvable when there is no penalty.
    gram[np.diag_indices_from(gram)] = np.diag(gram) * (1 + 1e-9) + penalty + 1e-12
    return linalg.lapack.dtrtri(linalg.cholesky(gram, check_finite=False))[0]


def _descend(
    design: Design,
    loss: Loss,
    penalty: float,
    start: LinearFit,
    scores: Floats,
    whitening: _Whitening,
    iterations: int,
    tolerance: float,
) -> tuple[LinearFit, Floats, float]:
    def measure(fit: LinearFit, scores: Floats) -> tuple[float, Floats]:
        value, slopes = loss(scores)
        gradient = whitening.gradient(
            design.transposed_times(slopes) + penalty * fit.coefficients, np.einsum("ij->j", slopes)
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
    found = optimize.minimize(objective, latest[0], jac=True, method="L-BFGS-B", options=options)
    return *reach(found.x), float(np.abs(found.jac).max() * unit)
