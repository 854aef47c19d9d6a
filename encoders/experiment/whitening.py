"""Coordinates in which a linear model's loss is nearly round, so that the solver needs few steps."""

import numpy as np
from scipy import linalg, sparse

from encoders.arrays import Floats, Ints
from encoders.experiment.design import Design

WHITENED_TOGETHER = 400


class Whitening:
    """A change of coordinates that undoes the loss's curvature, approximately. It affects speed only."""

    def __init__(self, design: Design, weights: Floats, penalty: float, sampled: int) -> None:
        total = weights.sum()
        self.intercept_scale = total**-0.5
        self.means = design.transposed_times(weights[:, None])[:, 0] / total
        by_level = [sums[:, 0] for sums in design.codebook_sums(weights[:, None])]
        self.blocks: list[tuple[slice | Ints, Floats]] = []
        together = design.width <= WHITENED_TOGETHER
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
