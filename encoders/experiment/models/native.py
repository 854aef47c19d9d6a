"""Boosting on the categories themselves: the score to be had without choosing an encoder."""

import numpy as np

from encoders.arrays import Ints
from encoders.experiment.design import Design
from encoders.experiment.models.entry import ModelEntry
from encoders.experiment.models.learners import LearnerPredictor, labels, train_learner, weights
from encoders.experiment.models.threads import one_thread
from encoders.experiment.models.trained import Trained
from encoders.experiment.models.trees import boosting
from encoders.methods.codebook import Candidate, Codebook, Encoding
from encoders.methods.foreign import plain_output
from encoders.methods.losses import Loss
from encoders.methods.training import Training, TrainingColumn
from encoders.methods.words import common_words

MOST_LEVELS = 255  # scikit-learn's limit for one column
_MOST_TREES, _LEAVES, _PATIENCE = 200, 15, 10
_ROWS_TO_SPARE = 10_000  # with this many, the held-back fifth adds too little to be worth a second fit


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


def _held_back(training: Training, loss: Loss) -> tuple[Ints, Ints]:
    """Rows to learn from and rows to stop by. Groups stay whole, and under a time split the latest rows stop it."""
    part_of, sources = training.inner
    last = part_of.max()
    learn, check = np.flatnonzero(sources[last][part_of]), np.flatnonzero(part_of == last)
    if loss.task == "regression":
        return learn, check
    classes = labels(loss)
    return learn, check[np.isin(classes[check], classes[learn])]


def _train(design: Design, training: Training, loss: Loss) -> Trained:
    """The number of trees is chosen on held-back training rows, since a fixed number overfits small tables."""
    learner = boosting(loss.task, training.seed, _MOST_TREES, _LEAVES)
    learner.set_params(categorical_features=category_columns(design, training), max_features=0.5)
    learn, check = _held_back(training, loss)
    if not len(check) or np.ptp(labels(loss)[learn]) == 0:  # too few rows, groups or moments to hold any back
        return train_learner(learner, design, loss, Design.matrix)

    matrix, learning, checking = design.matrix(), loss.take(learn), loss.take(check)
    with one_thread(), plain_output():
        learner.set_params(early_stopping=True, n_iter_no_change=_PATIENCE, tol=1e-4).fit(
            matrix[learn],
            labels(learning),
            weights(learning),
            X_val=matrix[check],
            y_val=labels(checking),
            sample_weight_val=weights(checking),
        )
    if design.rows >= _ROWS_TO_SPARE and training.dataset.times is None:
        return Trained(LearnerPredictor.of(learner, Design.matrix, learning))
    learner.set_params(early_stopping=False, max_iter=max(int(learner.validation_score_.argmax()), 1))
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
