"""Choices that need real fits, judged on training rows that those fits did not see."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from encoders.arrays import Floats
from encoders.experiment.fitting import Trial
from encoders.experiment.metrics import metric_named, row_losses, score_predictions
from encoders.experiment.models import row_weights
from encoders.experiment.models.linear import ROUGH_LOGISTIC
from encoders.experiment.settings import Settings
from encoders.methods.codebook import Codebook
from encoders.methods.mix import fit_column
from encoders.methods.training import Training, assign_folds, periods
from encoders.search.additive import Step, additive_steps, encoding_with, searched_rows
from encoders.search.levels import MANY_LEVELS

_PARTS = 4
_ENOUGH_ROWS = 5_000  # further parts are not held back once this many rows have been
_MOST_CODED_COLUMNS = 8
CODED_PAIRS = "coded_pairs"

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

    def losses(self, encode: Callable[[Training], Codebooks], folds: slice = slice(None)) -> Floats:
        """Return each held-back row's loss, under the codebooks that `encode` makes for its fold."""
        return np.concatenate([[], *(self._losses(trial, _predictions(trial, encode)) for trial in self.folds[folds])])

    def score(self, encode: Callable[[Training], Codebooks]) -> float:
        """Return ROC AUC or R², summed over the folds. The loss would mostly measure a model's overconfidence."""
        metric = metric_named(self.training.target.task, None).id
        scores = [
            score_predictions(trial.test_target, _predictions(trial, encode)).score(metric) for trial in self.folds
        ]
        return float(np.nansum(scores))

    def is_clearly_lower(self, losses: Floats, than: Floats, standard_errors: float) -> bool:
        """Return whether the losses are lower by this many standard errors. A group's rows count as one."""
        gains, groups = than - losses, self.training.dataset.groups
        if groups is not None:
            gains = np.bincount(
                pd.factorize(groups[np.concatenate([trial.test for trial in self.folds])])[0], gains
            ).astype(float)
        return bool(gains.sum() > standard_errors * gains.std() * np.sqrt(len(gains)) + 1e-9)

    def _losses(self, trial: Trial, predictions: Floats) -> Floats:
        truth = trial.test_target
        losses, weights = row_losses(truth, predictions), row_weights(trial.settings.model, truth)
        if truth.task == "regression":
            return losses / (self.training.target.values.var() or 1)
        return losses if weights is None else losses * weights


def _predictions(trial: Trial, encode: Callable[[Training], Codebooks]) -> Floats:
    model = ROUGH_LOGISTIC if trial.settings.model.entry.linear else None
    return trial.predictions(trial.pipeline(encoding_with(encode(trial.training)), model))


def steps_that_hold(steps: list[Step], training: Training, settings: Settings) -> list[Step]:
    """Return the steps as far as they help on other groups, or on later rows.

    Evidence takes rows to be independent. Where they are not, the search is repeated on each inner fold.
    """
    held_back = HeldBack(searched_rows(training), settings)
    inner = {trial.training: additive_steps(trial.training, settings) for trial in held_back.folds}

    def up_to(count: int, learn: Training) -> Codebooks:
        taken = {step.name for step in steps[:count]}
        return [step for step in inner[learn] if step.name in taken][-1].codebooks

    losses = [held_back.losses(partial(up_to, count)) for count in range(1, len(steps) + 1)]
    best = int(np.argmin([each.sum() for each in losses]))
    return steps[: best + 1] if best and held_back.is_clearly_lower(losses[best], losses[0], 1) else steps[:1]


def with_coded_pairs(training: Training, settings: Settings, last: Step) -> Step | None:
    """Return a step that codes the pairs of many-level columns by the target, if that clearly helps.

    Most of their cells have a row or two. For classes the evidence is a poor guide in cells so small.
    For amounts it is sound, and `pairs` has dealt with them.
    """
    wide = [column for column in training.columns() if column.k >= MANY_LEVELS]
    widest = sorted(wide, key=lambda column: -column.k)[:_MOST_CODED_COLUMNS]
    pairs = list(combinations([column.feature.name for column in wide if column in widest], 2))
    if not pairs or training.target.task == "regression":
        return None

    def coded(learn: Training) -> tuple[Codebook, ...]:
        books = (fit_column(learn, pair, each, settings.parameters) for pair in pairs for each in ("woe", "count"))
        return (*last.codebooks, *books)

    held_back, without, with_pairs = HeldBack(searched_rows(training), settings), np.zeros(0), np.zeros(0)
    for folds in (slice(1), slice(1, None)):  # most tables show on the first fold that there is nothing to gain
        without = np.append(without, held_back.losses(lambda _: last.codebooks, folds))
        with_pairs = np.append(with_pairs, held_back.losses(coded, folds))
        if with_pairs.sum() >= without.sum():
            return None
    return Step(CODED_PAIRS, coded(training)) if held_back.is_clearly_lower(with_pairs, without, 2) else None
