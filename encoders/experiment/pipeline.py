"""An encoding and a model, fitted on one set of rows. A fold and the whole table are trained by this same code."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from encoders.arrays import Floats
from encoders.experiment.design import Design
from encoders.experiment.linear import LinearFit
from encoders.experiment.models import LinearPredictor, ModelEntry, Predictor, Trained, train
from encoders.experiment.points import Points, points_of
from encoders.experiment.preparation import NumberPreparation, Preparation
from encoders.experiment.settings import Settings
from encoders.methods.codebook import Encoding
from encoders.methods.losses import Loss
from encoders.methods.training import Training
from encoders.table.dataset import Dataset

_MOST_ROWS_READ = 200_000


@dataclass(frozen=True, eq=False)
class EncodingPredictor:
    """What a model without points needs for new rows."""

    preparation: Preparation
    predictor: Predictor

    def __call__(self, dataset: Dataset) -> Floats:
        return self.predictor(self.preparation.design(dataset, slice(None)))


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Each stage is fitted when it is first read, so a caller who wants only the codes trains no model."""

    training: Training
    encoding: Encoding
    settings: Settings
    own_model: ModelEntry | None = None  # in place of the settings' model
    shared_numbers: tuple[NumberPreparation, Floats] | None = None  # a fold prepares them once for all its candidates

    @property
    def entry(self) -> ModelEntry:
        return self.own_model or self.settings.model.entry

    @cached_property
    def preparation(self) -> Preparation:
        scaling = "as_is" if self.entry.takes == "categories" else self.settings.scaling
        return Preparation.fit(self._numbers[0], self.encoding, scaling)

    @cached_property
    def design(self) -> Design:
        """The model's input for the training rows, with their cross-fitted values."""
        return self.preparation.training_design(self.training, self._numbers[1])

    @cached_property
    def trained(self) -> Trained:
        entry, whole = self.entry, self.encoding.whole
        if whole and entry.linear:
            entry = replace(entry, train=partial(_added_up, whole.base), parameters=())
        return train(self.settings.model, self.design, self.training, entry)

    @cached_property
    def typical_rows(self) -> Dataset:
        """The training rows, or a sample of very many. Means and counts are taken from them."""
        return self.training.dataset.take(self.training.rows).sample(_MOST_ROWS_READ, self.training.seed)

    @cached_property
    def predictor(self) -> Points | EncodingPredictor:
        """All that new rows need. For a linear model that is its points, counted from the average training row."""
        if points := points_of(self.preparation, self.trained.predict):
            return replace(points.centred(self.typical_rows), point_scale=self.settings.point_scale)
        return EncodingPredictor(self.preparation.without_training_rows(), self.trained.predict)

    @cached_property
    def _numbers(self) -> tuple[NumberPreparation, Floats]:
        settings = self.settings
        return self.shared_numbers or NumberPreparation.fit(self.training, settings.scaling, settings.imputation)


def _added_up(base: Floats, design: Design, training: Training, loss: Loss) -> Trained:
    """Return the model that gives every code a coefficient of 1 towards its own output."""
    coefficients = np.tile(np.eye(len(base)), (design.width // len(base), 1))
    return Trained(LinearPredictor(LinearFit(coefficients, base), Loss(loss.task, np.zeros(0))))
