"""Boosting on the categories themselves: the score to be had without choosing an encoder."""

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
_PILOT_RATE, _PILOT_PATIENCE, _PATIENCE = 0.4, 3, 5
_ROWS_TO_SPARE = 10_000  # with this many, the held-back rows add too little to be worth a second fit

# By the fewest training rows to which each applies. With more rows, fewer and larger steps learn as much.
_SETTINGS: dict[int, dict[str, float]] = {
    0: {"learning_rate": 0.12, "max_iter": 180, "max_leaf_nodes": 12, "min_samples_leaf": 10},
    _ROWS_TO_SPARE: {"learning_rate": 0.2, "max_iter": 100, "max_leaf_nodes": 24},
    150_000: {"learning_rate": 0.3, "max_iter": 55, "max_leaf_nodes": 31},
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


def _learner(design: Design, training: Training, loss: Loss) -> Any:
    settings = _SETTINGS[max(fewest for fewest in _SETTINGS if fewest <= design.rows)]
    # Two levels can be split in one way only, and scikit-learn takes numbers much sooner than categories.
    has_more = {span.start for block, span in design.lookups if block.values.shape[1] == 1 and (block.values > 1).sum()}
    categories = [column for column in category_columns(design, training) if column in has_more]
    return boosting(loss.task, training.seed, 1, 2).set_params(
        **settings, categorical_features=categories or None, max_features=0.4, l2_regularization=4.0
    )


def _stop_early(learner: Any, design: Design, loss: Loss, learn: Ints, check: Ints, patience: int) -> Any:
    """Return the learner, fitted on some rows until its loss on the others has stopped falling."""
    matrix, learning, checking = design.matrix(), loss.take(learn), loss.take(check)
    with one_thread(), plain_output():
        return learner.set_params(early_stopping=True, n_iter_no_change=patience, tol=1e-4).fit(
            matrix[learn],
            labels(learning),
            weights(learning),
            X_val=matrix[check],
            y_val=labels(checking),
            sample_weight_val=weights(checking),
        )


def _train(design: Design, training: Training, loss: Loss) -> Trained:
    """The number of trees is chosen on held-back training rows, since a fixed number overfits small tables."""
    learner, has_rows_to_spare = _learner(design, training, loss), design.rows >= _ROWS_TO_SPARE
    learn, check = _held_back(training, loss, 10 if has_rows_to_spare else 5)
    if not len(check) or len(np.unique(labels(loss)[learn])) < 2:  # too few rows or groups to hold any back
        return train_learner(learner, design, loss, Design.matrix)
    if has_rows_to_spare and training.times is None:
        _stop_early(learner, design, loss, learn, check, _PATIENCE)
        return Trained(LearnerPredictor.of(learner, Design.matrix, loss.take(learn)))

    # A pilot with long steps finds how far to go. It overfits sooner than short steps on all rows do.
    steps_per_tree = _PILOT_RATE / learner.learning_rate
    pilot = _learner(design, training, loss)
    pilot.set_params(learning_rate=_PILOT_RATE, max_iter=int(learner.max_iter / steps_per_tree))
    best = _stop_early(pilot, design, loss, learn, check, _PILOT_PATIENCE).validation_score_.argmax()
    learner.set_params(max_iter=min(round(1.3 * steps_per_tree * best) + 8, learner.max_iter))
    return train_learner(learner, design, loss, Design.matrix)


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
