"""One task: some candidates on one fold. It is all that a worker runs."""

import time
from collections.abc import Sequence

import numpy as np

from encoders.arrays import Ints
from encoders.experiment.comparison import Fit, Problem
from encoders.experiment.design import Design
from encoders.experiment.effects import level_effects
from encoders.experiment.metrics import Scorecard, score_predictions
from encoders.experiment.models import BASELINE_MODELS, Trained, train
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
        self.training = Training(dataset, rows, settings.seed, settings.levels, linear)
        self.numbers, self.training_numbers = NumberPreparation.fit(
            self.training, settings.scaling, settings.imputation, only_gaps=True
        )
        self.test_numbers, self.test_target = (
            self.numbers(dataset, self.test),
            dataset.labelled.take(self.test),
        )
        self.unseen = {
            column.feature.name: float((column.level_counts == 0)[column.feature.codes[self.test]].mean())
            for column in self.training.columns()
        }

    def fit(self, candidate: Candidate, look_inside: bool = False) -> Fit:
        dataset, training, target = self.dataset, self.training, self.test_target
        started = time.perf_counter()
        encoding = candidate.fit(training)
        entry = BASELINE_MODELS[candidate.model] if candidate.model else self.settings.model.entry
        scaling = "as_is" if entry.takes == "categories" else self.settings.scaling
        preparation = Preparation.fit(self.numbers, encoding, scaling)
        design = preparation.training_design(training, self.training_numbers)
        trained = train(self.settings.model, design, training, entry)
        predictions = trained.predict(preparation.design(dataset, self.test, self.test_numbers))
        seconds = time.perf_counter() - started

        books = () if candidate.model else encoding.codebooks
        network = next((book.details["network"] for book in books if "network" in book.details), None)
        single = self.settings.split.holdout is not None
        draws = resamples(dataset, self.test, self.settings.seed) if single else ()
        spread = slice(None, None, len(self.test) // _EXAMPLES + 1)
        return Fit(
            test=score_predictions(target, predictions),
            train=self._training_scores(trained, design),
            width=design.width,
            seconds=seconds,
            unseen=self.unseen,
            notes=(*trained.notes, *(book.note for book in books if book.note)),
            choices=encoding.choices,
            resampled=tuple(score_predictions(target.take(rows), predictions[rows]) for rows in draws),
            network=network and score_predictions(target, network.predict(dataset, self.test)),
            effects=level_effects(training, preparation, trained, self.test) if look_inside and books else {},
            examples=np.array([target.values[spread], predictions[spread]])
            if look_inside and target.task == "regression"
            else None,
        )

    def _training_scores(self, trained: Trained, design: Design) -> Scorecard:
        """Where they must be predicted, a sample no smaller than the test is enough to show overfitting."""
        target = self.training.target
        if trained.on_training is not None:
            return score_predictions(target, trained.on_training)
        rows = np.sort(self.training.shuffle[: max(_TRAINING_ROWS_SCORED, len(self.test))])
        return score_predictions(target.take(rows), trained.predict(design.take(rows)))
