"""Nearest neighbours. An encoding decides which rows are near, so no model depends on it more."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from encoders.arrays import Floats
from encoders.experiment.design import Design
from encoders.experiment.models.learners import labels, train_learner, weights
from encoders.experiment.models.trained import ModelEntry, Predictor, Trained
from encoders.messages import NotApplicable
from encoders.methods.losses import Loss
from encoders.methods.training import Training
from encoders.table.dataset import Dataset

MOST_ROWS = 100_000  # the work grows with their square


def nearest_neighbours(task: str, seed: int, neighbours: int) -> Any:
    from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

    # Search trees are slower on codes, which tie often and have many dimensions.
    return (KNeighborsRegressor if task == "regression" else KNeighborsClassifier)(neighbours, algorithm="brute")


@dataclass(frozen=True, eq=False)
class WeightedVotes:
    """Each neighbour's vote counts by the weight of its class."""

    votes: Predictor
    class_weights: Floats

    def __call__(self, design: Design) -> Floats:
        votes = self.votes(design)
        weighted = (np.column_stack([1 - votes, votes]) if votes.ndim == 1 else votes) * self.class_weights
        chances = weighted / weighted.sum(axis=1, keepdims=True)
        return chances[:, 1] if votes.ndim == 1 else chances


def _train(design: Design, training: Training, loss: Loss, neighbours: int) -> Trained:
    learner = nearest_neighbours(loss.task, training.seed, min(neighbours, design.rows))
    trained = train_learner(learner, design, replace(loss, weights=None))
    if loss.weights is None:
        return trained
    class_weights = np.zeros(len(training.target.classes))
    class_weights[labels(loss)] = weights(loss)
    return replace(trained, predict=WeightedVotes(trained.predict, class_weights))


def _check(dataset: Dataset) -> None:
    if dataset.rows > MOST_ROWS:
        raise NotApplicable(
            f"Nearest neighbours measures every pair of rows, so it takes at most {MOST_ROWS:,}, and this table has "
            f"{dataset.rows:,}. Use fewer rows or another model."
        )


NEIGHBOURS = ModelEntry(
    "knn",
    "Nearest neighbours",
    "Asks the most similar training rows. The encoding decides what is similar, so it matters most here.",
    _train,
    ("neighbours",),
    in_script="It trains sklearn.neighbors.KNeighbors{estimator}.",
    check=_check,
)
