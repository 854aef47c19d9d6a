"""Coordinates in which a linear model's loss is nearly round, so that the solver needs few steps."""

from dataclasses import replace

import numpy as np
from scipy import linalg, sparse

from encoders.arrays import Floats, Ints
from encoders.experiment.design import Block, Design, Lookup

WHITENED_TOGETHER = 400
_ROWS_PER_DIRECTION = 6


class Whitening:
    """A change of coordinates that undoes the loss's curvature, approximately. It affects speed only."""

    def __init__(self, design: Design, weights: Floats, penalty: float, sampled: int) -> None:
        total = weights.sum()
        self.intercept_scale = total**-0.5
        self.means = design.transposed_dot(weights[:, None])[:, 0] / total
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


class JointWhitening:
    """For wide blocks that nearly cancel each other, as a pair and its two columns do. It takes longer to set up.

    Each block is turned to its own principal directions. The `together` most curved ones of all blocks are then
    whitened jointly. In the others the penalty outweighs the rows, so they hardly interfere.
    """

    def __init__(self, design: Design, weights: Floats, penalty: float, together: int) -> None:
        total = weights.sum()
        self.intercept_scale = total**-0.5
        self.means = design.transposed_dot(weights[:, None])[:, 0] / total
        self.turns: dict[int, tuple[slice, Floats]] = {}  # by the block's first column
        curvature, turned_means = np.zeros(design.width), self.means.copy()
        for array, span in design.arrays:
            curvature[span] = weights @ (array - self.means[span]) ** 2
        for (block, span), sums in zip(design.lookups, design.codebook_sums(weights[:, None]), strict=True):
            if sparse.issparse(block.values):
                curvature[span] = sums[:, 0] @ block.values**2 - total * self.means[span] ** 2
            else:
                centred = (block.values - self.means[span]) * np.sqrt(sums)
                curvature[span], turn = np.linalg.eigh(centred.T @ centred)
                self.turns[span.start], turned_means[span] = (span, turn), self.means[span] @ turn
        self.scales = (np.maximum(curvature, 0) + penalty + 1e-12) ** -0.5

        most_curved = np.argsort(-curvature)[:together]
        self.joint = np.sort(most_curved[curvature[most_curved] >= min(penalty, curvature.max())])
        narrowed = Design([self._narrowed(*each) for each in zip(design.blocks, design.spans, strict=True)])
        gram = _sampled_gram(narrowed, weights, turned_means[self.joint], _ROWS_PER_DIRECTION * len(self.joint))
        missed = np.flatnonzero(np.diag(gram) < curvature[self.joint] / 10)
        gram[missed, missed] = curvature[self.joint][missed]
        self.root = _inverse_root(gram, penalty)

    def step(self, whitened: Floats) -> tuple[Floats, Floats]:
        change = whitened[1:] * self.scales[:, None]
        change[self.joint] = self.root @ whitened[1:][self.joint]
        for span, turn in self.turns.values():
            change[span] = turn @ change[span]
        return change, whitened[0] * self.intercept_scale - self.means @ change

    def gradient(self, at_coefficients: Floats, at_intercept: Floats) -> Floats:
        turned = at_coefficients - np.outer(self.means, at_intercept)
        for span, turn in self.turns.values():
            turned[span] = turn.T @ turned[span]
        whitened = turned * self.scales[:, None]
        whitened[self.joint] = self.root.T @ turned[self.joint]
        return np.vstack([at_intercept * self.intercept_scale, whitened])

    def _narrowed(self, block: Block, span: slice) -> Block:
        """The block along its joint directions only."""
        columns = self.joint[(self.joint >= span.start) & (self.joint < span.stop)] - span.start
        if not isinstance(block, Lookup):
            return block[:, columns]
        if sparse.issparse(block.values) or not len(columns):
            return replace(block, values=block.values[:, columns])
        return replace(block, values=block.values @ self.turns[span.start][1][:, columns])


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
