"""A quick additive model that tells, for any block of columns, whether it helps and how hard to penalise it.

A ridge penalty is a belief that a block's coefficients are about `weight` in size. With the rest of the model held
still, the probability of the training rows under that belief (the evidence) has a closed form. It needs two sums per
cell of the block and no fit, and it already charges the block for its freedom, so noise gets none.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import special

from encoders.arrays import Floats, Ints, Mask
from encoders.methods.codebook import Codebook
from encoders.methods.losses import Loss

WEIGHTS = 2.0 ** np.arange(-7, 4.1, 0.5)  # those tried for every block
_LOG_PRIOR = -2 * np.log(np.maximum(WEIGHTS, 1))  # large weights need evidence
_OUTLYING = 3.0  # an amount's error counts for at most this many standard deviations
_LONGEST_MOVE = 2.5  # in log odds; Newton's step overshoots in a cell of few rows
_SPREAD_IN_A_KIND = 0.7  # of the log weights of blocks of one kind
_UNLIKE_ITS_KIND = 0.1  # the chance that a block's weight has nothing to do with the others'
_MOST_DIRECTIONS = 200  # beyond this, directions of like curvature are added up


@dataclass(eq=False)
class Term:
    """One block in the search. Cell `copy * len(basis) + point` has the values `basis[point]`, in columns of its copy.

    So a curve is one copy of its ramps, one-hot is a copy of [[1]] per level, and a curve per level is both.
    """

    kind: str  # terms of a kind lean towards one penalty
    sources: tuple[str, ...]
    codebook: Callable[[], Codebook]  # made only if the term is kept
    cells: Ints  # of each row
    basis: Floats
    copies: int = 1
    weight: float = 0.0
    evidence: Floats = field(default_factory=lambda: np.zeros(len(WEIGHTS)))  # log Bayes factors, at `WEIGHTS`
    freedom: float = 0.0  # effective number of coefficients
    effects: Floats | float = 0.0  # a row per output and a column per cell
    eigenvectors: Floats | None = None  # of its Hessians, as values per point
    vote: Floats | float = 0.0  # its log likelihood for each weight being the one that is typical of its kind

    @classmethod
    def of_flags(cls, kind: str, sources: tuple[str, ...], codebook: Callable[[], Codebook], cells: Ints) -> "Term":
        """Return a term in which each cell has an effect of its own."""
        return cls(kind, sources, codebook, cells, np.ones((1, 1)), copies=int(cells.max()) + 1)

    @cached_property
    def rows(self) -> Floats:
        return np.bincount(self.cells, minlength=self.copies * len(self.basis)).astype(float)

    @cached_property
    def has_several_rows(self) -> Mask:
        """Return which copies have several rows. A level's only row cannot tell the level's effect from noise."""
        return self.rows.reshape(self.copies, -1).sum(axis=1) > 1


@dataclass(frozen=True, eq=False)
class Posterior:
    """What the rows say about a term's coefficients while the other terms are held still.

    Each array has a row per output and copy. It is given along the Hessian's eigenvectors, which do not interfere.
    """

    gradient: Floats  # of the log likelihood, where the coefficients are zero
    curvature: Floats  # the Hessian's eigenvalues
    evidence: Floats  # log Bayes factors, at `WEIGHTS`

    @property
    def gain(self) -> float:
        return float(self.evidence.max())


class AdditiveModel:
    """Fitted by backfitting: a Newton step on one term at a time."""

    def __init__(self, loss: Loss, numbers: Floats) -> None:
        self.loss = loss
        self.terms: list[Term] = []
        self.numbers = np.column_stack([numbers, np.ones(len(numbers))])
        self.scores = np.tile(loss.constant_scores(), (len(numbers), 1))
        self.slopes_of_numbers = np.zeros((self.numbers.shape[1], self.scores.shape[1]))
        # Each class moves as if the others stood still, so together they would overshoot.
        self._damping = 0.7 if loss.task == "multiclass" else 1.0
        self.noise, self.curvatures = 1.0, np.ones_like(self.scores.T)
        self._measure()

    def fit_numbers(self) -> None:
        """Take one Newton step on the plain numeric columns and the intercept together."""
        penalty = np.diag([*np.ones(self.numbers.shape[1] - 1), 1e-6])
        change = np.empty_like(self.slopes_of_numbers)
        for output, (slope, curvature) in enumerate(zip(self.slopes, self.curvatures, strict=True)):
            gradient = slope @ self.numbers + penalty @ self.slopes_of_numbers[:, output]
            hessian = (self.numbers.T * curvature) @ self.numbers + penalty
            change[:, output] = -self._damping * np.linalg.solve(hessian, gradient)
        self.slopes_of_numbers += change
        self.scores += self.numbers @ change
        self._measure()

    def try_number(self, index: int, values: Floats) -> bool:
        """Put these values in place of a plain column's if they fit better at its present slope."""
        scores = self.scores + np.outer(values - self.numbers[:, index], self.slopes_of_numbers[index])
        if self.loss(scores)[0] >= self.loss(self.scores)[0]:
            return False
        self.scores, self.numbers[:, index] = scores, values
        self._measure()
        return True

    def stretch_number(self, index: int, factor: float) -> None:
        """Weaken the penalty on a plain column, and leave the fit as it is."""
        self.numbers[:, index] *= factor
        self.slopes_of_numbers[index] /= factor

    def sums(self, term: Term) -> tuple[Floats, Floats]:
        """Return the log likelihood's gradient and curvature per output and cell, as if the term were absent."""
        if self.loss.task == "regression":  # every row has the curvature 1
            slopes: Floats = np.bincount(term.cells, self.slopes[0], len(term.rows))[None].astype(float, copy=False)
            curvatures = term.rows[None]
        else:
            slopes, curvatures = self.sums_by_cell(term.cells, len(term.rows))
        return curvatures * term.effects - slopes, curvatures

    def sums_by_cell(self, cells: Ints, size: int) -> tuple[Floats, Floats]:
        """Return the loss's slope and curvature per output and cell."""
        return (
            np.array([np.bincount(cells, slope, size) for slope in self.slopes]),
            np.array([np.bincount(cells, curvature, size) for curvature in self.curvatures]),
        )

    def posterior(self, term: Term) -> Posterior:
        gradients, curvatures = (each.reshape(-1, len(term.basis)) for each in self.sums(term))
        if term.basis.shape[1] == 1:
            gradient, curvature = gradients @ term.basis, curvatures @ term.basis**2
        else:
            if term.eigenvectors is None or self.loss.task != "regression":  # for amounts the Hessians never change
                hessians = (term.basis.T * curvatures[:, None, :]) @ term.basis
                term.eigenvectors = term.basis @ np.linalg.eigh(hessians)[1]
            gradient = (gradients[:, None, :] @ term.eigenvectors)[:, 0]
            curvature = (curvatures[:, None, :] @ term.eigenvectors**2)[:, 0]
        informative = curvature.reshape(len(self.slopes), term.copies, -1) * term.has_several_rows[:, None]
        return Posterior(gradient, curvature, self.evidence(gradient.ravel(), informative.ravel()))

    def evidence(self, gradient: Floats, curvature: Floats, weights: Floats = WEIGHTS) -> Floats:
        """Return the log Bayes factor for these directions at each weight w.

        A direction with gradient g and curvature h adds (g² w² / (1 + w² h) - log(1 + w² h)) / 2.
        """
        in_use = curvature > 1e-9
        squares, curvature = gradient[in_use] ** 2 / self.noise, curvature[in_use]
        if self.loss.task == "regression":  # or a level of one or two outliers would decide its block's weight
            squares = np.minimum(squares, (_OUTLYING * curvature) ** 2 * np.maximum(curvature, 1))
        count: Floats = np.ones(len(curvature))
        if len(curvature) > _MOST_DIRECTIONS:
            alike = (4 * np.log(curvature / curvature.min())).astype(int)
            count, squares = np.bincount(alike).astype(float), np.bincount(alike, squares).astype(float)
            curvature = np.bincount(alike, curvature) / np.maximum(count, 1)
        variances = weights[:, None] ** 2
        shrinkage = 1 + variances * curvature
        return ((variances / shrinkage) @ squares - np.log(shrinkage) @ count) / 2

    def fit(self, term: Term, posterior: Posterior | None = None, weight: float | None = None) -> None:
        """Add the term or refit it. Its posterior and its likely weight are worked out unless they are given."""
        posterior = posterior or self.posterior(term)
        weight = self.likely_weight(term, posterior) if weight is None else weight
        if term not in self.terms:
            self.terms.append(term)
        variance = weight**2 / (1 + weight**2 * posterior.curvature)
        directions = term.basis if term.eigenvectors is None else term.eigenvectors
        effects = np.einsum("...ck,...k->...c", directions, variance * posterior.gradient)
        change = effects.reshape(len(self.slopes), -1) - term.effects
        if self.loss.task != "regression":
            change = self._damping * np.clip(change, -_LONGEST_MOVE, _LONGEST_MOVE)
        term.weight, term.evidence, term.freedom = weight, posterior.evidence, np.sum(variance * posterior.curvature)
        term.vote = np.log(_softmax(term.evidence) @ _GIVEN_TYPICAL)
        self._move(term, change)

    def sweep(self) -> None:
        """Refit everything once, and choose each weight again."""
        self.fit_numbers()
        for term in self.terms:
            self.fit(term)

    def likely_weight(self, term: Term, posterior: Posterior) -> float:
        """Return the mean weight, given the term's own evidence and that of its kind. Small blocks say little alone."""
        votes = [each.vote for each in self.terms if each.kind == term.kind and each is not term]
        belief = posterior.evidence + _LOG_PRIOR
        if votes:
            belief += np.log(_GIVEN_TYPICAL.dot(_softmax(np.array(votes).sum(axis=0))))
        return float(_softmax(belief) @ WEIGHTS)

    def _move(self, term: Term, change: Floats) -> None:
        term.effects = term.effects + change
        self.scores += change.T.take(term.cells, axis=0)
        self._measure()

    def _measure(self) -> None:
        """Set the loss's slope and curvature per output and row, and for amounts the variance of the noise."""
        if self.loss.task == "regression":
            errors, rows = (self.scores - self.loss.truth).T, len(self.scores)
            spent = self.numbers.shape[1] + sum(term.freedom for term in self.terms)
            free_rows = max(rows - spent, rows / 4)
            limit = _OUTLYING * np.sqrt(errors[0] @ errors[0] / free_rows)
            self.slopes = errors.clip(-limit, limit, out=errors)
            self.noise = max(float(errors[0] @ errors[0]) / free_rows, 1e-6)
        else:
            chances = np.ascontiguousarray(self.loss.predictions(self.scores).reshape(self.scores.shape).T)
            self.slopes, self.curvatures = chances - self.loss.truth.T, chances * (1 - chances) + 1e-9


def _softmax(logarithms: Floats) -> Floats:
    """Return SciPy's softmax of a vector in a tenth of its time, which matters over thousands of small refits."""
    odds = np.exp(logarithms - logarithms.max())
    return odds / odds.sum()


def _chances_given_typical() -> Floats:
    """Return the prior of a block's weight (rows), given the weight that is typical of its kind (columns)."""
    apart = np.log(WEIGHTS[:, None] / WEIGHTS) / _SPREAD_IN_A_KIND
    return (1 - _UNLIKE_ITS_KIND) * special.softmax(-(apart**2) / 2, axis=0) + _UNLIKE_ITS_KIND / len(WEIGHTS)


_GIVEN_TYPICAL = _chances_given_typical()
