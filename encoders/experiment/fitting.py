"""The one fold evaluator: train on some rows, and score on others."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from encoders.arrays import Floats, Ints, added
from encoders.experiment.comparison import Fit, LevelEffects, Problem
from encoders.experiment.design import Design
from encoders.experiment.fingerprint import Fingerprint
from encoders.experiment.metrics import Scores, score_predictions
from encoders.experiment.models import BASELINE_MODELS, ModelEntry, Trained
from encoders.experiment.models.learners import one_thread
from encoders.experiment.models.linear import LOGISTIC, ROUGH_LOGISTIC
from encoders.experiment.pipeline import Pipeline
from encoders.experiment.points import points_of
from encoders.experiment.preparation import NumberPreparation
from encoders.experiment.settings import Settings
from encoders.experiment.shuffling import overlapping_columns, shuffle_columns
from encoders.experiment.splits import Fold, folds_and_repeats, parts_of_test, resamples
from encoders.messages import InputError, NotApplicable
from encoders.methods.codebook import Candidate, Encoding
from encoders.methods.training import Training
from encoders.table.dataset import Dataset

_EXAMPLES, _TRAINING_ROWS_SCORED = 1_500, 5_000
_COLUMNS_SHOWN, _LEVELS_SHOWN = 50, 25


def fit_fold(
    dataset: Dataset, settings: Settings, fold: Fold, index: int, candidates: Sequence[Candidate]
) -> list[tuple[str, int, Fit | Problem]]:
    outcomes: list[tuple[str, int, Fit | Problem]] = []
    with one_thread():
        trial = Trial(dataset, settings, fold.train, fold.test)
        for candidate in candidates:
            try:
                outcomes.append((candidate.id, index, trial.fit(candidate, index)))
            except NotApplicable as reason:
                outcomes.append((candidate.id, index, Problem("skipped", str(reason))))
            except Exception as error:  # reported on the candidate's row, so that the others go on
                message = " ".join(str(error).split())
                outcomes.append((candidate.id, index, Problem("failed", f"{type(error).__name__}: {message}")))
    return outcomes


def fit_again(dataset: Dataset, settings: Settings, folds: Sequence[Fold], candidate: Candidate) -> list[Fit]:
    """Return one candidate's fit on each of these folds, and refuse if any fails."""
    fits = []
    for index, fold in enumerate(folds):
        ((*_, fit),) = fit_fold(dataset, settings, fold, index, [candidate])
        if isinstance(fit, Problem):
            raise InputError(f"{candidate.title} could not be fitted again. {fit.reason}")
        fits.append(fit)
    return fits


class Trial:
    """Training rows and test rows, with the work that all their candidates share."""

    def __init__(self, dataset: Dataset, settings: Settings, rows: Ints, test: Ints) -> None:
        self.dataset, self.settings, self.test = dataset, settings, test
        linear = settings.model.entry.linear
        self.training = settings.model.learns_from(Training(dataset, rows, settings.seed, settings.levels, linear))
        self.test_target = dataset.required_target.take(test)
        self._numbers = NumberPreparation.fit(self.training, settings.scaling, settings.imputation, only_gaps=True)
        self._test_numbers = self._numbers[0](dataset, test)
        self._judged: list[tuple[Fingerprint, Fit]] = []

    @cached_property
    def unseen(self) -> dict[str, float]:
        """For each column, the share of test rows whose level no training row has."""
        return {
            column.feature.name: float((column.level_counts == 0)[column.feature.codes[self.test]].mean())
            for column in self.training.columns()
        }

    @cached_property
    def _parts(self) -> list[Ints]:
        return [] if self.settings.split.holdout else parts_of_test(self.dataset, self.test, self.settings.seed)

    def pipeline(self, encoding: Encoding, own_model: ModelEntry | None = None) -> Pipeline:
        if encoding.is_searched and not own_model and self.settings.model.entry is LOGISTIC:
            own_model = ROUGH_LOGISTIC
        return Pipeline(self.training, encoding, self.settings, own_model, self._numbers)

    def test_design(self, pipeline: Pipeline) -> Design:
        return pipeline.preparation.design(self.dataset, self.test, self._test_numbers)

    def predictions(self, pipeline: Pipeline) -> Floats:
        """Return the pipeline's predictions for the test rows."""
        return pipeline.trained.predict(self.test_design(pipeline))

    def fit(self, candidate: Candidate, index: int | None = None) -> Fit:
        """Return the candidate's scores. The first folds of a run, by `index`, add what the closer looks need."""
        dataset, training, look_inside = self.dataset, self.training, index == 0
        started = time.perf_counter()
        encoding = candidate.fit(training)
        pipeline = self.pipeline(encoding, BASELINE_MODELS[candidate.model] if candidate.model else None)
        design, test_design = pipeline.design, self.test_design(pipeline)
        encoding_seconds = time.perf_counter() - started

        if pipeline.entry.linear or candidate.model or encoding.dropped_numbers:
            fit = self._judge(pipeline, test_design, look_inside)
        else:  # a model this slow is trained once on each design
            fingerprint = Fingerprint.of(design, test_design)
            equal = [fit for earlier, fit in self._judged if earlier.matches(fingerprint)]
            fit = equal[0] if equal else self._judge(pipeline, test_design, look_inside)
            self._judged.append((fingerprint, fit))

        is_first_round = index is not None and index < folds_and_repeats(dataset, self.settings.split)[0]
        if candidate.shuffles_columns and is_first_round:
            shuffled = shuffle_columns(pipeline, dataset.take(self.test), overlapping_columns(dataset))
            fit = replace(fit, shuffled=shuffled)
        network = next((book.details["network"] for book in encoding.codebooks if "network" in book.details), None)
        if training.target.is_logged:
            network = None  # it predicts logarithms, so its score could not stand beside the others
        return replace(
            fit,
            seconds=encoding_seconds + fit.seconds,
            notes=(*fit.notes, *encoding.notes),
            choices=encoding.choices,
            network=network and score_predictions(self.test_target, network.predict(dataset, self.test)),
        )

    def _judge(self, pipeline: Pipeline, test_design: Design, look_inside: bool) -> Fit:
        target, started = self.test_target, time.perf_counter()
        trained, design = pipeline.trained, pipeline.design
        predictions = trained.predict(test_design)
        seconds = time.perf_counter() - started

        single = self.settings.split.holdout is not None
        draws = resamples(self.dataset, self.test, self.settings.seed) if single else ()
        spread = slice(None, None, len(self.test) // _EXAMPLES + 1)
        return Fit(
            test=score_predictions(target, predictions),
            train=self._training_scores(trained, design),
            width=design.width,
            seconds=seconds,
            unseen=self.unseen,
            notes=trained.notes,
            resampled=tuple(score_predictions(target.take(rows), predictions[rows]) for rows in draws),
            parts=tuple(score_predictions(target.take(rows), predictions[rows]) for rows in self._parts),
            effects=_level_effects(pipeline) if look_inside else {},
            examples=np.array([target.values[spread], predictions[spread]])
            if look_inside and target.task == "regression"
            else None,
        )

    def _training_scores(self, trained: Trained, design: Design) -> Scores:
        """Where they must be predicted, a sample is enough to show overfitting."""
        target = self.dataset.required_target.take(self.training.rows)
        if trained.on_training is not None:
            return score_predictions(target, trained.on_training)
        rows = np.sort(self.training.shuffle[:_TRAINING_ROWS_SCORED])
        return score_predictions(target.take(rows), trained.predict(design.take(rows)))


def _level_effects(pipeline: Pipeline) -> dict[str, LevelEffects]:
    """Return the points of each categorical column's most frequent levels. Only a linear model has any."""
    points, found = points_of(pipeline.preparation, pipeline.trained.predict), {}
    for column in pipeline.training.columns()[:_COLUMNS_SHOWN]:
        feature, counts = column.feature, column.level_counts.astype(float)
        if points and (tables := points.by_sources.get((feature.name,))):
            scores = added(table.of_levels(feature.levels) for table in tables)
            shown = np.sort(np.argsort(-counts, kind="stable")[: min(_LEVELS_SHOWN, np.count_nonzero(counts))])
            centred = scores[shown] - counts @ scores / counts.sum()
            found[feature.name] = LevelEffects(tuple(feature.labels[code] for code in shown), counts[shown], centred)
    return found
