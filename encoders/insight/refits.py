"""The linear model on one-hot columns, fitted again with some columns changed, and scored on held-out rows.

Each refit starts from the first model's coefficients, so it takes a fraction of a fresh fit's time.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from encoders.arrays import Floats
from encoders.experiment.design import Block, Design
from encoders.experiment.linear import LinearFit, fit_linear
from encoders.experiment.metrics import Metric, metric_named, score_predictions
from encoders.experiment.models import row_weights
from encoders.experiment.preparation import NumberPreparation, Preparation
from encoders.experiment.settings import Settings
from encoders.experiment.splits import Fold, Plan, plan_splits
from encoders.insight.contrast import corrected_error, t_value
from encoders.messages import InputError
from encoders.methods.losses import Loss
from encoders.methods.mix import LEFT_OUT, fit_assignment
from encoders.methods.training import Training
from encoders.table.dataset import Dataset

Changes = Mapping[str, str]  # a column, and its new encoder or LEFT_OUT

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 30_000, 3_000, 400_000
_TOLERANCE = 0.02


@dataclass(frozen=True)
class Change:
    """In the held-out score, against the model with one-hot for every column. Positive is better."""

    gain: float
    error: float
    low: float  # a 95% interval
    high: float


class RefitFold:
    def __init__(self, dataset: Dataset, settings: Settings, fold: Fold, metric: Metric) -> None:
        self.training = Training(dataset, fold.train, settings.seed, settings.levels, for_linear_model=True)
        self._settings, self._test, self._metric = settings, fold.test, metric
        self._loss = Loss.of(self.training.target, row_weights(settings.model, self.training.target))
        self._numbers, self._learn_numbers = NumberPreparation.fit(
            self.training, settings.scaling, settings.imputation, only_gaps=True
        )
        self._test_numbers = self._numbers(dataset, self._test)
        self._one_hot = {feature.name: self._blocks(feature.name, "one_hot") for feature in dataset.features}
        design = Design([self._learn_numbers, *(learn for learn, _ in self._one_hot.values())])
        self._fit, scores = self._solve(design, None)
        self._mean_score = scores.mean(axis=0)
        self._spans = {name: slice(index, index + 1) for index, name in enumerate(dataset.number_names)}
        self._spans |= zip(self._one_hot, design.spans[1:], strict=True)
        self.score = self._held_out(self._fit, [self._test_numbers, *(test for _, test in self._one_hot.values())])

    def influence(self, column: str) -> float:
        """The variance of the column's part in the model's output; it needs no refit."""
        span = self._spans[column]
        block = self._one_hot[column][0] if column in self._one_hot else self._learn_numbers[:, span]
        return float(Design([block]).dot(self._fit.coefficients[span]).var(axis=0).sum())

    def gain(self, changes: Changes) -> float:
        kept = [index for index, name in enumerate(self._numbers.names) if name not in changes]
        pairs: list[tuple[Block, Block]] = [(self._learn_numbers[:, kept], self._test_numbers[:, kept])]
        starts = [self._fit.coefficients[kept]]
        for name, blocks in self._one_hot.items():
            if changes.get(name, "one_hot") == "one_hot":
                pairs.append(blocks)
                starts.append(self._fit.coefficients[self._spans[name]])
            elif changes[name] != LEFT_OUT:
                pairs.append(self._blocks(name, changes[name]))
                starts.append(np.zeros((pairs[-1][0].shape[1], len(self._mean_score))))
        design, start = Design([learn for learn, _ in pairs]), np.vstack(starts)
        fit, _ = self._solve(design, LinearFit(start, self._mean_score - design.dot(start).mean(axis=0)))
        return self._held_out(fit, [test for _, test in pairs]) - self.score

    def _blocks(self, column: str, encoder: str) -> tuple[Block, Block]:
        encoding = fit_assignment(self.training, {(column,): encoder}, self._settings.parameters)
        preparation = Preparation.fit(self._numbers, encoding, self._settings.scaling)
        return (
            preparation.training_design(self.training, self._learn_numbers).blocks[1],
            preparation.design(self.training.dataset, self._test, self._test_numbers).blocks[1],
        )

    def _solve(self, design: Design, start: LinearFit | None) -> tuple[LinearFit, Floats]:
        c = self._settings.model.c
        return fit_linear(design, self._loss, 1 if isinstance(c, str) else 1 / c, start, _TOLERANCE)

    def _held_out(self, fit: LinearFit, blocks: list[Block]) -> float:
        predictions = self._loss.predictions(fit.scores(Design(blocks)))
        return score_predictions(self.training.dataset.required_target.take(self._test), predictions).score(
            self._metric.id
        )


class Refits:
    """One round of the settings' folds, on a sample if the table is large, under the task's default metric."""

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        plan = _one_round(_sample(dataset, settings.seed), settings)
        self.metric = metric_named(dataset.required_target.task, None)
        self.rows, self.split = plan.dataset.rows, plan.descriptions[0]
        self.folds = [RefitFold(plan.dataset, settings, fold, self.metric) for fold in plan.folds]
        self.folds = [fold for fold in self.folds if not np.isnan(fold.score)]
        self._test_to_train = float(np.mean([len(fold.test) / len(fold.train) for fold in plan.folds]))

    @property
    def score(self) -> float:
        return float(np.mean([fold.score for fold in self.folds])) if self.folds else np.nan

    def change(self, changes: Changes) -> Change:
        return self.summed_up([fold.gain(changes) for fold in self.folds])

    def summed_up(self, gains: Sequence[float]) -> Change:
        if len(gains) < 2:
            return Change(gains[0] if gains else np.nan, np.inf, -np.inf, np.inf)
        gain, error = float(np.mean(gains)), corrected_error(np.array(gains), self._test_to_train)
        reach = error * t_value(len(gains))
        return Change(gain, error, gain - reach, gain + reach)


def _one_round(dataset: Dataset, settings: Settings) -> Plan:
    """Folds give intervals. But where the early periods are too thin to train on, only the user's hold-out works."""
    try:
        return plan_splits(dataset, replace(settings, split=replace(settings.split, repeats=1, holdout=None)))
    except InputError:
        if settings.split.holdout is None:
            raise
        return plan_splits(dataset, settings)


def _sample(dataset: Dataset, seed: int) -> Dataset:
    """A rare class keeps more than its share of rows, or its scores would be mostly noise."""
    columns, target = len(dataset.features) + len(dataset.number_names), dataset.required_target
    most = int(np.clip(_MOST_CELLS // max(columns, 1), _FEWEST_ROWS, _MOST_ROWS))
    if dataset.rows <= most or not target.classes:
        return dataset.sample(most, seed)
    random, kept = np.random.default_rng(seed), []
    for index in range(len(target.classes)):
        members = np.flatnonzero(target.values == index)
        quota = max(most * len(members) // dataset.rows, most // (10 * len(target.classes)))
        kept.append(random.permutation(members)[:quota])
    return dataset.take(np.sort(np.concatenate(kept)))
