"""Boosting on the categories themselves: the score to be had without choosing an encoder."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from encoders.arrays import Ints
from encoders.experiment.design import Design
from encoders.experiment.models.learners import LearnerPredictor, labels, one_thread, train_learner, weights
from encoders.experiment.models.trained import ModelEntry, Trained
from encoders.experiment.models.trees import boosting
from encoders.methods.codebook import Candidate, Codebook, Encoding
from encoders.methods.foreign import plain_output
from encoders.methods.losses import Loss
from encoders.methods.training import INNER_PERIODS, Training, TrainingColumn, assign_folds, periods
from encoders.methods.words import common_words

MOST_LEVELS = 255  # scikit-learn's limit for one column
_ROWS_TO_SPARE = 10_000  # with this many, the held-back rows add too little to be worth a second fit

_SHORT_STEPS = {"learning_rate": 0.12, "max_iter": 180, "max_leaf_nodes": 12, "min_samples_leaf": 10}
# The fit that stops on held-back rows, by the fewest training rows to which it applies.
_LONG_STEPS = {
    0: _SHORT_STEPS | {"learning_rate": 0.4, "max_iter": 54, "n_iter_no_change": 3},
    _ROWS_TO_SPARE: {"learning_rate": 0.2, "max_iter": 100, "max_leaf_nodes": 24, "n_iter_no_change": 5},
    150_000: {"learning_rate": 0.3, "max_iter": 60, "max_leaf_nodes": 31, "n_iter_no_change": 5},
}


def level_numbers(training: Training, most_levels: int | None = None) -> Encoding:
    """Levels are numbered from the most frequent. Those past `most_levels`, and unseen ones, are NaN."""
    return Encoding((*(_numbered(column, most_levels) for column in training.columns()), *common_words(training)))


def _numbered(column: TrainingColumn, most_levels: int | None) -> Codebook:
    feature = column.feature
    counts = np.bincount(column.stands_for, column.level_counts, feature.size).astype(float)
    kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)][:most_levels]
    numbers = np.full((feature.size, 1), np.nan)
    numbers[kept, 0] = np.arange(len(kept))
    return Codebook((feature.name,), "native", feature.levels, numbers, column.stands_for, counts, [""])


def category_columns(design: Design, training: Training) -> list[int]:
    return list(range(design.spans[0].stop, design.spans[len(training.dataset.features)].stop))


def _held_back(training: Training, loss: Loss, parts: int) -> tuple[Ints, Ints]:
    """Return rows to learn from and rows to stop by. Groups stay whole, and under a time split the latest stop it."""
    if training.times is None:
        part_of = assign_folds(training.target, training.groups, parts, np.random.default_rng([training.seed, 2]))
    else:
        part_of = periods(training.times, INNER_PERIODS)
    is_held_back = part_of == part_of.max()
    learn, check = np.flatnonzero(~is_held_back), np.flatnonzero(is_held_back)
    if loss.task == "regression":
        return learn, check
    classes = labels(loss)
    return learn, check[np.isin(classes[check], classes[learn])]


def _learner(design: Design, training: Training, loss: Loss, steps: Mapping[str, float]) -> Any:
    # Two levels can be split in one way only, and scikit-learn takes numbers much sooner than categories.
    places = zip(category_columns(design, training), training.columns(), strict=True)
    categories = [place for place, column in places if np.count_nonzero(column.level_counts) > 2]
    return boosting(loss.task, training.seed, 1, 2).set_params(
        **steps, categorical_features=categories or None, max_features=0.5, l2_regularization=4.0
    )


def _stop_early(learner: Any, design: Design, loss: Loss, learn: Ints, check: Ints) -> Any:
    """Return the learner, fitted on some rows until its loss on the others has stopped falling."""
    matrix, learning, checking = design.matrix(), loss.take(learn), loss.take(check)
    with one_thread(), plain_output():
        return learner.set_params(early_stopping=True, tol=1e-4).fit(
            matrix[learn],
            labels(learning),
            weights(learning),
            X_val=matrix[check],
            y_val=labels(checking),
            sample_weight_val=weights(checking),
        )


def _train(design: Design, training: Training, loss: Loss) -> Trained:
    """A quick fit with long steps finds how far to go, since a fixed number of trees overfits small tables."""
    learner = _learner(design, training, loss, _SHORT_STEPS)
    learn, check = _held_back(training, loss, 10 if design.rows >= _ROWS_TO_SPARE else 5)
    if not len(check) or len(np.unique(labels(loss)[learn])) < 2:  # too few rows or groups to hold any back
        return train_learner(learner, design, loss, Design.matrix)
    long_steps = _LONG_STEPS[max(fewest for fewest in _LONG_STEPS if fewest <= design.rows)]
    quick = _stop_early(_learner(design, training, loss, long_steps), design, loss, learn, check)
    if design.rows >= _ROWS_TO_SPARE and training.times is None:
        return Trained(LearnerPredictor.of(quick, Design.matrix, loss.take(learn)))
    # Short steps on all rows overfit later than long ones on some, so they go a little further.
    further = round(1.3 * quick.validation_score_.argmax() * quick.learning_rate / learner.learning_rate) + 8
    return train_learner(learner.set_params(max_iter=min(further, learner.max_iter)), design, loss, Design.matrix)


def _within_limit(training: Training) -> Encoding:
    return level_numbers(training, MOST_LEVELS)


NATIVE_BOOSTING_MODEL = ModelEntry(
    "native_boosting",
    "Boosting, no encoder",
    "Gradient boosting that splits the levels of a column into two sets by itself.",
    _train,
    takes="categories",
)
NATIVE_BOOSTING = Candidate(
    "native_boosting", NATIVE_BOOSTING_MODEL.title, "baseline", _within_limit, slow=True, model="native_boosting"
)
