"""An encoding and a model, fitted on one set of rows. A fold and the whole table are trained by this same code."""

from dataclasses import dataclass
from functools import cached_property

from encoders.arrays import Floats
from encoders.experiment.design import Design
from encoders.experiment.models import ModelEntry, Trained, train
from encoders.experiment.preparation import NumberPreparation, Preparation
from encoders.experiment.settings import Settings
from encoders.methods.codebook import Encoding
from encoders.methods.training import Training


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
        return train(self.settings.model, self.design, self.training, self.entry)

    @cached_property
    def _numbers(self) -> tuple[NumberPreparation, Floats]:
        settings = self.settings
        return self.shared_numbers or NumberPreparation.fit(self.training, settings.scaling, settings.imputation)
