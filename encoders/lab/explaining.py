"""The linear model of a whole table under an encoder or mix, in the form that a person reads."""

from dataclasses import replace

from encoders.experiment.settings import Settings
from encoders.insight.candidates import candidate
from encoders.insight.readable import ReadableModel, read_model, with_linear_model
from encoders.lab.encoded import whole_table_training
from encoders.methods.codebook import Encoding
from encoders.methods.training import Training
from encoders.table.dataset import Dataset


def explain_model(dataset: Dataset, settings: Settings, encoder: str) -> ReadableModel:
    """It is the model that `fit_model` trains."""
    settings = with_linear_model(settings)
    settings.model.require_usable(dataset)
    training = _training(dataset, settings)
    return read_model(training, candidate(encoder, settings).fit(training), settings)


def explain_encoding(dataset: Dataset, settings: Settings, encoding: Encoding) -> ReadableModel:
    """For codebooks that were fitted to this table already. The settings' model must be linear."""
    return read_model(_training(dataset, settings), encoding, settings)


def _training(dataset: Dataset, settings: Settings) -> Training:
    return settings.model.learns_from(replace(whole_table_training(dataset, settings), for_linear_model=True))
