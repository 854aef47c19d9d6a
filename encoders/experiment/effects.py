"""The fitted effect of each original level: how the model's output moves when only that level changes."""

import numpy as np

from encoders.arrays import Ints
from encoders.experiment.comparison import LevelEffects
from encoders.experiment.models import Trained
from encoders.experiment.preparation import Preparation
from encoders.methods.training import Training

_MOST_COLUMNS, _MOST_LEVELS, _BACKGROUND_ROWS = 50, 25, 40


def level_effects(
    training: Training, preparation: Preparation, trained: Trained, test: Ints
) -> dict[str, LevelEffects]:
    """In log odds for logistic regression, and otherwise in the units of the prediction."""
    dataset = training.dataset
    columns = training.columns()[:_MOST_COLUMNS]
    if not columns:
        return {}
    encoding = preparation.encoding
    by_column = not encoding.transformed and all(len(book.sources) == 1 for book in encoding.codebooks)
    additive = trained.linear is not None and by_column
    background = test[:: max(len(test) // _BACKGROUND_ROWS, 1)][: 1 if additive else _BACKGROUND_ROWS]
    shown = [np.argsort(-column.level_counts, kind="stable")[:_MOST_LEVELS] for column in columns]
    shown = [np.sort(codes[column.level_counts[codes] > 0]) for codes, column in zip(shown, columns, strict=True)]
    ends = np.cumsum([len(codes) for codes in shown])
    rows = np.tile(background, ends[-1])

    altered = dataset.take(rows)
    for feature, codes, end in zip(altered.features, shown, ends, strict=False):
        feature.codes.reshape(ends[-1], -1)[end - len(codes) : end] = codes[:, None]
    design = preparation.design(altered, np.arange(len(rows)))
    in_log_odds = trained.linear is not None and dataset.required_target.task != "regression"
    outputs = trained.linear.scores(design) if trained.linear and in_log_odds else trained.predict(design)
    by_level = outputs.reshape(ends[-1], len(background), -1).mean(axis=1)

    found = {}
    for column, codes, effects in zip(columns, shown, np.split(by_level, ends[:-1]), strict=True):
        counts, labels = column.level_counts[codes].astype(float), column.feature.labels
        centred = effects - counts @ effects / counts.sum()
        found[column.feature.name] = LevelEffects(tuple(labels[code] for code in codes), counts, centred)
    return found
