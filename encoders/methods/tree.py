"""An encoder that merges levels into the leaves of a small decision tree."""

import numpy as np

from encoders.arrays import Floats, Ints
from encoders.methods.codebook import LevelValues
from encoders.methods.entry import Encoder
from encoders.methods.sums import Sums, cross_fitted, sums_of
from encoders.methods.training import Training, TrainingColumn
from encoders.options import Option

DEEPEST_AUTOMATIC = 4  # as in feature-engine


def leaves_by_depth(sums: Sums, depth: int, *, keep_order: bool) -> list[list[Ints]]:
    """Return the levels in each leaf after each round of cuts. Levels stand in their own order, or by rising mean."""
    seen = np.flatnonzero(sums.count)
    leaves: list[Ints] = [seen if keep_order else seen[np.argsort(sums.mean()[seen], kind="stable")]]
    rounds = []
    for _ in range(depth):
        leaves = [part for leaf in leaves for part in _cut(leaf, sums)]
        rounds.append(leaves)
    return rounds


def _cut(leaf: Ints, sums: Sums) -> list[Ints]:
    """Return the leaf, cut where that removes most squared error. For a flag that is also the best Gini cut."""
    if len(leaf) < 2:
        return [leaf]
    rows, totals = sums.count[leaf].cumsum(), sums.total[leaf].cumsum()
    left = totals[:-1] ** 2 / rows[:-1]
    right = (totals[-1] - totals[:-1]) ** 2 / (rows[-1] - rows[:-1])
    size = (left + right).argmax() + 1
    return [leaf[:size], leaf[size:]]


def _leaf_means(leaves: list[Ints], sums: Sums) -> Floats:
    means = np.full(len(sums.count), sums.prior)
    for leaf in leaves:
        means[leaf] += sums.total[leaf].sum() / max(sums.count[leaf].sum(), 1)
    return means


def best_depth(column: TrainingColumn, training: Training) -> int:
    """Return the depth that best predicts each inner part from the others; the shallowest among equals."""
    part_of, sources = training.inner
    ranks, size = column.ranks, column.k + 1
    errors = np.zeros(DEEPEST_AUTOMATIC)
    for part, source in enumerate(sources):
        learned, tested = source[part_of], part_of == part
        if not learned.any():
            continue
        for outcome in training.target.columns:
            sums = sums_of(ranks[learned], size, outcome[learned])
            rounds = leaves_by_depth(sums, DEEPEST_AUTOMATIC, keep_order=bool(column.feature.ranked))
            means = np.array([_leaf_means(leaves, sums) for leaves in rounds])
            errors += ((means[:, ranks[tested]] - outcome[tested]) ** 2).sum(axis=1)
    return int(np.argmax(errors <= errors.min() * (1 + 1e-9))) + 1


def tree(column: TrainingColumn, training: Training, depth: int) -> LevelValues:
    depth = depth or best_depth(column, training)

    def predictions(sums: Sums) -> Floats:
        return _leaf_means(leaves_by_depth(sums, depth, keep_order=bool(column.feature.ranked))[-1], sums)

    return cross_fitted(column, training, predictions)


ENTRIES = (
    Encoder(
        "tree",
        "Decision tree",
        "statistics",
        tree,
        idea="A small tree merges levels with similar targets, and each level becomes the mean target of its leaf. "
        "Levels stand in their declared order, or else by mean target, and inner folds choose a depth from 1 to 4.",
        formula=r"x = \frac{\sum_{j \,\in\, \text{leaf}(\ell)} s_j}{\sum_{j \,\in\, \text{leaf}(\ell)} n_j}",
        use="Reducing many levels to a few bands that can be explained, as in a scorecard.",
        avoid="Rare levels, which land in the outer leaves by luck.",
        uses_target=True,
        parameters=(Option("depth", "Depth (0 is automatic)", 0, (0, 8)),),
    ),
)
