"""scikit-learn's random forest and histogram boosting."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from encoders.arrays import Ints, Matrix
from encoders.experiment.design import Design, Lookup
from encoders.experiment.models.learners import train_learner
from encoders.experiment.models.trained import ModelEntry, Trained
from encoders.methods.losses import Loss
from encoders.methods.training import Training

FOREST_LEAF_ROWS, BOOSTING_LEAF_ROWS = 5, 20


def forest(task: str, seed: int, trees: int) -> Any:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    if task == "regression":
        return RandomForestRegressor(trees, min_samples_leaf=FOREST_LEAF_ROWS, max_features=0.33, random_state=seed)
    return RandomForestClassifier(trees, min_samples_leaf=FOREST_LEAF_ROWS, random_state=seed)


def boosting(task: str, seed: int, trees: int, leaves: int) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    return (HistGradientBoostingRegressor if task == "regression" else HistGradientBoostingClassifier)(
        max_iter=trees,
        max_leaf_nodes=leaves,
        min_samples_leaf=BOOSTING_LEAF_ROWS,
        l2_regularization=1.0,
        early_stopping=False,  # its random validation split would cut through groups and time
        random_state=seed,
    )


@dataclass(frozen=True, eq=False)
class SplittableColumns:
    """Boosting can never split on a flag with fewer rows than a leaf. Those can go."""

    kept: dict[int, Ints]  # by sparse block

    @classmethod
    def of(cls, design: Design) -> "SplittableColumns":
        kept: dict[int, Ints] = {}
        for index, block in enumerate(design.blocks):
            if isinstance(block, Lookup) and sparse.issparse(block.values):
                by_row = np.bincount(block.codes.ravel(), minlength=block.values.shape[0])
                rows = by_row @ (block.values != 0)
                kept[index] = np.flatnonzero((rows >= BOOSTING_LEAF_ROWS) | (rows == rows.max(initial=0)))
        return cls(kept)

    def within(self, design: Design) -> Design:
        blocks = [
            replace(block, values=block.values[:, self.kept[index]])
            if isinstance(block, Lookup) and index in self.kept
            else block
            for index, block in enumerate(design.blocks)
        ]
        return Design(blocks)

    def __call__(self, design: Design) -> Matrix:
        return self.within(design).matrix()


def _train_forest(design: Design, training: Training, loss: Loss, trees: int) -> Trained:
    return train_learner(forest(loss.task, training.seed, trees), design, loss)


def _train_boosting(design: Design, training: Training, loss: Loss, trees: int, leaves: int) -> Trained:
    return train_learner(boosting(loss.task, training.seed, trees, leaves), design, loss, SplittableColumns.of(design))


FOREST = ModelEntry(
    "forest",
    "Random forest",
    "Averages deep trees, each grown on a sample of the rows. Trees can undo a false order.",
    _train_forest,
    ("trees",),
    phrase="a random forest",
    in_script="It trains sklearn.ensemble.RandomForest{estimator}.",
)
BOOSTING = ModelEntry(
    "boosting",
    "Gradient boosting",
    "Adds small trees, each of which mends the errors of those before it.",
    _train_boosting,
    ("trees", "leaves"),
    in_script="It trains sklearn.ensemble.HistGradientBoosting{estimator}.",
)
