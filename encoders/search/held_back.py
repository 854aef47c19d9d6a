"""Choices that need real fits, judged on training rows that those fits did not see."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from encoders.arrays import Floats
from encoders.experiment.fitting import Trial
from encoders.experiment.metrics import metric_named, score_predictions
from encoders.experiment.models import row_weights
from encoders.experiment.models.linear import LOGISTIC, train_linear
from encoders.experiment.settings import Settings
from encoders.methods.codebook import Codebook
from encoders.methods.training import Training, assign_folds, periods
from encoders.search.additive import encoding_with

_PARTS = 4
_ENOUGH_ROWS = 5_000  # further parts are not held back once this many rows have been
_ROUGH_LINEAR = replace(LOGISTIC, train=partial(train_linear, tolerance=0.1))  # close enough to choose by

Codebooks = Sequence[Codebook]


class HeldBack:
    """Inner folds. Groups stay whole, and under a time split each learns from earlier rows only, latest first."""

    def __init__(self, training: Training, settings: Settings) -> None:
        self.training = training
        # The training rows' target is on the model's scale already.
        settings = replace(settings, model=replace(settings.model, log_target=False))
        times = training.times
        if times is None:
            part_of = assign_folds(training.target, training.groups, _PARTS, np.random.default_rng([training.seed, 7]))
            masks = [(part_of != part, part_of == part) for part in range(_PARTS)]
        else:
            part_of = periods(times, _PARTS + 1)
            masks = [(part_of < part, part_of == part) for part in range(_PARTS, 1, -1)]

        self.folds: list[Trial] = []
        for learn, check in masks:
            has_enough = sum(len(trial.test) for trial in self.folds) >= _ENOUGH_ROWS
            if check.any() and len(pd.unique(training.target.values[learn])) > 1 and not has_enough:
                self.folds.append(Trial(training.dataset, settings, training.rows[learn], training.rows[check]))

    def losses(self, encode: Callable[[Training], Codebooks]) -> Floats:
        """Of each held-back row, when the model is trained on the codebooks that `encode` makes for its fold."""
        return np.concatenate([self._losses(trial, _predictions(trial, encode)) for trial in self.folds])

    def score(self, encode: Callable[[Training], Codebooks]) -> float:
        """ROC AUC or R², summed over the folds. An overfitted model's loss would mostly measure its confidence."""
        metric = metric_named(self.training.target.task, None).id
        scores = [
            score_predictions(trial.test_target, _predictions(trial, encode)).score(metric) for trial in self.folds
        ]
        return float(np.nansum(scores))

    def is_clearly_lower(self, losses: Floats, than: Floats, standard_errors: float) -> bool:
        """A group's rows err together, so each group counts once."""
        gains, groups = than - losses, self.training.dataset.groups
        if groups is not None:
            gains = np.bincount(
                pd.factorize(groups[np.concatenate([trial.test for trial in self.folds])])[0], gains
            ).astype(float)
        return bool(gains.sum() > standard_errors * gains.std() * np.sqrt(len(gains)) + 1e-9)

    def _losses(self, trial: Trial, predictions: Floats) -> Floats:
        truth = trial.test_target
        if truth.task == "regression":
            return ((predictions - truth.values) / (self.training.target.values.std() or 1)) ** 2
        chances = np.column_stack([1 - predictions, predictions]) if truth.task == "binary" else predictions
        losses = -np.log(np.maximum(chances[np.arange(len(trial.test)), truth.values.astype(int)], 1e-3))
        weights = row_weights(trial.settings.model, truth)
        return losses if weights is None else losses * weights


def _predictions(trial: Trial, encode: Callable[[Training], Codebooks]) -> Floats:
    model = _ROUGH_LINEAR if trial.settings.model.entry.linear else None
    return trial.predictions(trial.pipeline(encoding_with(encode(trial.training)), model))
