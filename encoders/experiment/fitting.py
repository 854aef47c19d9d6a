"""One task: some candidates on one fold. It is all that a worker runs."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from encoders.arrays import Ints
from encoders.experiment.comparison import Fit, Problem
from encoders.experiment.design import Design
from encoders.experiment.effects import level_effects
from encoders.experiment.fingerprint import Fingerprint
from encoders.experiment.metrics import Scorecard, score_predictions
from encoders.experiment.models import BASELINE_MODELS, ModelEntry, Trained, train
from encoders.experiment.models.threads import one_thread
from encoders.experiment.preparation import NumberPreparation, Preparation
from encoders.experiment.settings import Settings
from encoders.experiment.splits import Fold, resamples
from encoders.messages import NotApplicable
from encoders.methods.codebook import Candidate
from encoders.methods.training import Training
from encoders.table.dataset import Dataset

Outcome = tuple[str, int, Fit | Problem]
_EXAMPLES, _TRAINING_ROWS_SCORED = 1_500, 5_000


def fit_fold(
    dataset: Dataset, settings: Settings, fold: Fold, index: int, candidates: Sequence[Candidate]
) -> list[Outcome]:
    outcomes: list[Outcome] = []
    with one_thread():
        trial = Trial(dataset, settings, fold.train, fold.test)
        for candidate in candidates:
            try:
                outcomes.append((candidate.id, index, trial.fit(candidate, look_inside=index == 0)))
            except NotApplicable as reason:
                outcomes.append((candidate.id, index, Problem("skipped", str(reason))))
            except Exception as error:  # reported on the candidate's row, so that the others go on
                message = " ".join(str(error).split())
                outcomes.append((candidate.id, index, Problem("failed", f"{type(error).__name__}: {message}")))
    return outcomes


class Trial:
    """What the candidates of a fold share."""

    def __init__(self, dataset: Dataset, settings: Settings, rows: Ints, test: Ints) -> None:
        self.dataset, self.settings, self.test = dataset, settings, test
        linear = settings.model.entry.linear
        self.training = settings.model.learns_from(Training(dataset, rows, settings.seed, settings.levels, linear))
        self.numbers, self.training_numbers = NumberPreparation.fit(
            self.training, settings.scaling, settings.imputation, only_gaps=True
        )
        self.test_numbers, self.test_target = (
            self.numbers(dataset, self.test),
            dataset.required_target.take(self.test),
        )
        self._judged: list[tuple[Fingerprint, Fit]] = []
        self.unseen = {
            column.feature.name: float((column.level_counts == 0)[column.feature.codes[self.test]].mean())
            for column in self.training.columns()
        }

    def fit(self, candidate: Candidate, look_inside: bool = False) -> Fit:
        dataset, training = self.dataset, self.training
        started = time.perf_counter()
        encoding = candidate.fit(training)
        entry = BASELINE_MODELS[candidate.model] if candidate.model else self.settings.model.entry
        scaling = "as_is" if entry.takes == "categories" else self.settings.scaling
        preparation = Preparation.fit(self.numbers, encoding, scaling)
        design = preparation.training_design(training, self.training_numbers)
        test_design = preparation.design(dataset, self.test, self.test_numbers)
        encoding_seconds = time.perf_counter() - started

        if entry.linear or candidate.model or encoding.dropped_numbers:
            fit = self._judge(entry, preparation, design, test_design, look_inside)
        else:  # a model this slow is trained once on each design
            fingerprint = Fingerprint.of(design, test_design)
            equal = [fit for earlier, fit in self._judged if earlier.matches(fingerprint)]
            fit = equal[0] if equal else self._judge(entry, preparation, design, test_design, look_inside)
            self._judged.append((fingerprint, fit))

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

    def _judge(
        self, entry: ModelEntry, preparation: Preparation, design: Design, test_design: Design, look_inside: bool
    ) -> Fit:
        """Train the model on one design, and score it on the other."""
        target, started = self.test_target, time.perf_counter()
        trained = train(self.settings.model, design, self.training, entry)
        predictions = trained.predict(test_design)
        seconds = time.perf_counter() - started

        single = self.settings.split.holdout is not None
        draws = resamples(self.dataset, self.test, self.settings.seed) if single else ()
        spread = slice(None, None, len(self.test) // _EXAMPLES + 1)
        has_effects = look_inside and entry.takes == "numbers" and preparation.encoding.sources
        return Fit(
            test=score_predictions(target, predictions),
            train=self._training_scores(trained, design),
            width=design.width,
            seconds=seconds,
            unseen=self.unseen,
            notes=trained.notes,
            resampled=tuple(score_predictions(target.take(rows), predictions[rows]) for rows in draws),
            effects=level_effects(self.training, preparation, trained, self.test) if has_effects else {},
            examples=np.array([target.values[spread], predictions[spread]])
            if look_inside and target.task == "regression"
            else None,
        )

    def _training_scores(self, trained: Trained, design: Design) -> Scorecard:
        """Where they must be predicted, a sample no smaller than the test is enough to show overfitting."""
        target = self.dataset.required_target.take(self.training.rows)
        if trained.on_training is not None:
            return score_predictions(target, trained.on_training)
        rows = np.sort(self.training.shuffle[: max(_TRAINING_ROWS_SCORED, len(self.test))])
        return score_predictions(target.take(rows), trained.predict(design.take(rows)))
