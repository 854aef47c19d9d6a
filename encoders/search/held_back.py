"""Choices that need real fits, judged on training rows that those fits did not see."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from encoders.arrays import Floats, Ints
from encoders.experiment.linear import fit_linear
from encoders.experiment.metrics import metric_named, score_predictions
from encoders.experiment.models import row_weights, train
from encoders.experiment.preparation import prepare_training
from encoders.experiment.settings import Settings
from encoders.methods.codebook import Codebook
from encoders.methods.losses import Loss
from encoders.methods.training import Training, assign_folds, periods
from encoders.search.additive import encoding_with

_PARTS = 4
_ENOUGH_ROWS = 5_000  # further parts are not held back once this many rows have been

Codebooks = Sequence[Codebook]


class HeldBack:
    """Inner folds. Groups stay whole, and under a time split each learns from earlier rows only, latest first."""

    def __init__(self, training: Training, settings: Settings) -> None:
        self.training, self.settings = training, settings
        times = training.dataset.times
        if times is None:
            part_of = assign_folds(training.target, training.groups, _PARTS, np.random.default_rng([training.seed, 7]))
            masks = [(part_of != part, part_of == part) for part in range(_PARTS)]
        else:
            part_of = periods(times[training.rows], _PARTS + 1)
            masks = [(part_of < part, part_of == part) for part in range(_PARTS, 1, -1)]

        self.folds: list[tuple[Training, Ints]] = []
        for learn, check in masks:
            has_enough = sum(len(rows) for _, rows in self.folds) >= _ENOUGH_ROWS
            if check.any() and len(pd.unique(training.target.values[learn])) > 1 and not has_enough:
                self.folds.append((replace(training, rows=training.rows[learn]), training.rows[check]))

    def losses(self, encode: Callable[[Training], Codebooks]) -> Floats:
        """Of each held-back row, when the model is trained on the codebooks that `encode` makes for its fold."""
        return np.concatenate([self._losses(learn, check, encode(learn)) for learn, check in self.folds])

    def score(self, encode: Callable[[Training], Codebooks]) -> float:
        """ROC AUC or R², summed over the folds. An overfitted model's loss would mostly measure its confidence."""
        target = self.training.dataset.required_target
        metric = metric_named(target.task, None).id
        scores = [
            score_predictions(target.take(check), self._predictions(learn, check, encode(learn))).score(metric)
            for learn, check in self.folds
        ]
        return float(np.nansum(scores))

    def is_clearly_lower(self, losses: Floats, than: Floats, standard_errors: float) -> bool:
        """A group's rows err together, so each group counts once."""
        gains, groups = than - losses, self.training.dataset.groups
        if groups is not None:
            gains = np.bincount(
                pd.factorize(groups[np.concatenate([rows for _, rows in self.folds])])[0], gains
            ).astype(float)
        return bool(gains.sum() > standard_errors * gains.std() * np.sqrt(len(gains)) + 1e-9)

    def _predictions(self, learn: Training, check: Ints, codebooks: Codebooks) -> Floats:
        model = replace(self.settings.model, log_target=False)  # the target is on the model's scale already
        preparation, design = prepare_training(learn, encoding_with(codebooks), self.settings)
        held_back = preparation.design(learn.dataset, check)
        if not model.entry.linear:
            return train(model, design, learn).predict(held_back)
        loss = Loss.of(learn.target, row_weights(model, learn.target))
        fit, _ = fit_linear(design, loss, 1 if isinstance(model.c, str) else 1 / model.c, tolerance=0.1)
        return loss.predictions(fit.scores(held_back))

    def _losses(self, learn: Training, check: Ints, codebooks: Codebooks) -> Floats:
        truth, predictions = learn.dataset.required_target.take(check), self._predictions(learn, check, codebooks)
        if truth.task == "regression":
            return ((predictions - truth.values) / (self.training.target.values.std() or 1)) ** 2
        chances = np.column_stack([1 - predictions, predictions]) if truth.task == "binary" else predictions
        losses = -np.log(np.maximum(chances[np.arange(len(check)), truth.values.astype(int)], 1e-3))
        weights = row_weights(self.settings.model, truth)
        return losses if weights is None else losses * weights
