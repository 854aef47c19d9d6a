"""Least squares and maximum likelihood with their covariances, a few thousand rows at a time.

statsmodels, to which tests hold these, needs the whole design spelled out several times over.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy import linalg, special

from encoders.arrays import Floats, Mask
from encoders.experiment.design import Design
from encoders.experiment.linear import fit_linear
from encoders.messages import NotApplicable
from encoders.methods.losses import Loss
from encoders.table.dataset import Target

_CELLS_AT_ONCE = 1_000_000
_RULED_OUT = 9  # log odds against a class, past which a row may be separated from it
_MOST_STEPS = 50


@dataclass(frozen=True, eq=False)
class Estimate:
    """In standardised terms: all of them for each class but the first."""

    estimates: Floats
    covariance: Floats
    freedom: float
    free: Floats  # a column per direction in which the coefficients can grow for ever
    separated_rows: int = 0


class Terms:
    """A constant and the design's columns, standardised."""

    def __init__(self, design: Design) -> None:
        self.design, self.count = design, design.width + 1
        self.means = design.transposed_dot(np.ones((design.rows, 1)))[:, 0] / design.rows
        self.spreads = np.ones(design.width)
        products = sum((chunk.T @ chunk for _, chunk in self.chunks()), np.zeros((self.count,) * 2)) / design.rows
        spreads = np.sqrt(np.diag(products)[1:])
        self.spreads = np.where(spreads > 1e-11 * np.abs(self.means), spreads, 1)
        self.products = products / np.outer(np.append(1, self.spreads), np.append(1, self.spreads))
        self.independent = independent(self.products)
        self.to_raw = np.diag(np.append(1, 1 / self.spreads))
        self.to_raw[0, 1:] = -self.means / self.spreads

    def chunks(self) -> Iterator[tuple[slice, Floats]]:
        step = _CELLS_AT_ONCE // self.count
        for start in range(0, self.design.rows, step):
            rows = slice(start, start + step)
            raw = self.design.take(rows).matrix()
            raw -= self.means
            raw /= self.spreads
            yield rows, np.column_stack([np.ones(len(raw)), raw])

    def dot(self, coefficients: Floats) -> Floats:
        raw = self.to_raw @ coefficients
        return self.design.dot(raw[1:]) + raw[0]

    def transposed_dot(self, values: Floats) -> Floats:
        return self.to_raw.T @ np.vstack([values.sum(axis=0), self.design.transposed_dot(values)])

    def correlations(self, outcome: Floats) -> Floats:
        standardised = (outcome - outcome.mean()) / (outcome.std() or 1)
        return np.append(np.nan, self.transposed_dot(standardised[:, None])[1:, 0] / len(outcome))


def independent(products: Floats) -> Mask:
    """Return which terms the earlier ones do not already determine, given the terms' cross-products."""
    left, kept = products.copy(), np.zeros(len(products), dtype=bool)
    makeup = np.eye(len(products))  # what is left of each term, as a sum of the terms
    for index in range(len(left)):
        # Nearly equal terms enter that sum with large weights, which magnify rounding.
        rounding = 1e-12 * makeup[index] ** 2 @ np.diag(products)
        if left[index, index] > max(1e-9, rounding):
            kept[index] = True
            shares = left[index, index:] / left[index, index]
            makeup[index:, : index + 1] -= np.outer(shares, makeup[index, : index + 1])
            left[index:, index:] -= np.outer(left[index, index:], shares)
    return kept


def _inverse(matrix: Floats, kept: Mask) -> Floats:
    """Return the inverse of the kept rows and columns, with zeros for the rest."""
    inverse = np.zeros_like(matrix)
    inverse[np.ix_(kept, kept)] = np.linalg.inv(matrix[np.ix_(kept, kept)])
    return inverse


def fit_amounts(terms: Terms, target: Target) -> Estimate:
    rows, truth = len(target.values), target.values[:, None]
    freedom = rows - int(terms.independent.sum())
    if freedom < 1:
        raise NotApplicable("The model has as many terms as the table has rows. Ignore the columns with many levels.")
    inverse, estimates = _inverse(terms.products * rows, terms.independent), np.zeros((terms.count, 1))
    for _ in range(2):  # the second pass takes out the first one's rounding
        estimates += inverse @ terms.transposed_dot(truth - terms.dot(estimates))
    variance = ((truth - terms.dot(estimates)) ** 2).sum() / freedom
    return Estimate(estimates[:, 0], variance * inverse, freedom, np.zeros((terms.count, 0)))


def fit_classes(terms: Terms, target: Target) -> Estimate:
    """Return the maximum-likelihood fit of a logistic or multinomial model, without the rows that are separated."""
    actual = target.values[:, None] == np.arange(len(target.classes))
    usable = np.tile(terms.independent, actual.shape[1] - 1)
    rough = _rough_fit(terms, target)
    possible, constraints, free = _find_separation(terms, actual, usable, rough)

    estimable = usable.copy()
    estimable[usable] = independent(constraints[np.ix_(usable, usable)])
    start = _inverse(constraints, estimable) @ constraints @ rough  # the rough fit without its free directions
    estimates, covariance = _newton(terms, actual, possible, estimable, start)
    return Estimate(estimates, covariance, np.inf, free, int((~possible).any(axis=1).sum()))


def _find_separation(terms: Terms, actual: Mask, usable: Mask, rough: Floats) -> tuple[Mask, Floats, Floats]:
    """Return the classes that stay possible for each row, the information that they give, and the free directions.

    A direction is free if only classes that the rough fit rules out constrain it. A row is separated from a class
    if a free direction moves the odds between that class and the row's own.
    """

    def log_odds_against(coefficients: Floats) -> Floats:
        scores = _class_scores(terms, coefficients)
        return scores[actual][:, None] - scores

    def information_from(classes: Mask) -> Floats:
        return _information(terms, classes / classes.sum(axis=1, keepdims=True)) / len(actual)

    plausible = log_odds_against(rough) < _RULED_OUT
    constraints = information_from(plausible)
    eigenvalues, directions = linalg.eigh(constraints[np.ix_(usable, usable)])
    free = np.zeros((len(usable), np.count_nonzero(eigenvalues <= 1e-10)))
    free[usable] = directions[:, : free.shape[1]]
    # A random mix of the free directions moves whatever any of them does.
    any_free = free @ np.random.default_rng(0).normal(size=free.shape[1])
    possible = plausible | (np.abs(log_odds_against(any_free)) < 1e-6)
    return possible, information_from(possible) if (possible != plausible).any() else constraints, free


def _newton(terms: Terms, actual: Mask, possible: Mask, estimable: Mask, estimates: Floats) -> tuple[Floats, Floats]:
    """Return the estimates at which Newton's method settles, and their covariance."""
    for _ in range(_MOST_STEPS):
        chances = special.softmax(np.where(possible, _class_scores(terms, estimates), -np.inf), axis=1)
        covariance = _inverse(_information(terms, chances), estimable)
        gradient = terms.transposed_dot((actual - chances)[:, 1:]).T.ravel()
        estimates = estimates + covariance @ gradient
        if gradient @ covariance @ gradient < 1e-12:
            return estimates, covariance
    raise NotApplicable("The coefficients do not settle on finite values. Pool rare levels, or use fewer columns.")


def _class_scores(terms: Terms, coefficients: Floats) -> Floats:
    """Return a column of scores per class. The first class is the reference, and scores zero."""
    return np.pad(terms.dot(coefficients.reshape(-1, terms.count).T), [(0, 0), (1, 0)])


def _rough_fit(terms: Terms, target: Target) -> Floats:
    """Return coefficients from the quick solver, which needs no cross-products."""
    fit, _ = fit_linear(terms.design, Loss.of(target), 0, tolerance=1e-6)
    raw = np.vstack([fit.intercept, fit.coefficients])
    against_first = raw if target.task == "binary" else raw[:, 1:] - raw[:, :1]
    return linalg.solve_triangular(terms.to_raw, against_first).T.ravel()


def _information(terms: Terms, chances: Floats) -> Floats:
    """Return Fisher's information, with a block for each pair of classes but the first."""
    outputs = chances.shape[1] - 1
    blocks = np.zeros((outputs, terms.count, outputs, terms.count))
    for rows, chunk in terms.chunks():
        own = chances[rows, 1:]
        for first, second in combinations_with_replacement(range(outputs), 2):
            other = 1 - own[:, first] if first == second else own[:, second]
            weighted = chunk * np.sqrt(own[:, first] * other)[:, None]
            blocks[first, :, second] += weighted.T @ weighted if first == second else -(weighted.T @ weighted)
            blocks[second, :, first] = blocks[first, :, second]
    return blocks.reshape(outputs * terms.count, -1)
