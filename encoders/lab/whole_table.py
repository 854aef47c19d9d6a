"""The one whole-table trainer. Previews, downloads, models and the transformer all get their codebooks here."""

from dataclasses import replace

import numpy as np

from encoders.experiment.pipeline import Pipeline
from encoders.experiment.settings import Settings
from encoders.insight.candidates import candidate
from encoders.messages import quote
from encoders.methods.codebook import Encoding
from encoders.methods.names import Meanings
from encoders.methods.training import Training
from encoders.notes import About, Note, note
from encoders.table.copies import keep_copies_together
from encoders.table.dataset import Dataset
from encoders.table.schema import Schema, schema_of
from encoders.table.tagging import TaggedTable


def fit_whole_table(
    dataset: Dataset, settings: Settings, encoder: str, for_linear_model: bool = False, shuffle: bool = False
) -> Pipeline:
    """Return this encoder or mix, fitted on every row, with the settings' model ready to train on it.

    `for_linear_model` allows raw leave-one-out values, and `shuffle` numbers labels in a shuffled order.
    """
    training = whole_table_training(dataset, settings)
    training = replace(training, for_linear_model=for_linear_model, shuffles_labels=shuffle)
    return Pipeline(training, candidate(encoder, settings).fit(training), settings)


def whole_table_training(dataset: Dataset, settings: Settings) -> Training:
    """Return all rows as training rows, with the target on the model's scale."""
    if settings.split.keep_copies_together:
        dataset = keep_copies_together(dataset)
    rows = np.arange(dataset.rows)
    training = Training(dataset, rows, settings.seed, settings.levels)
    return settings.model.learns_from(training)


def schema_for(tagged: TaggedTable, dataset: Dataset, encoding: Encoding, has_points: bool = False) -> Schema:
    """New rows need not have the columns that a mix leaves out. Only points can do without a number, though."""
    needed = set(dataset.number_names) - set(encoding.dropped_numbers if has_points else ())
    return schema_of(tagged, dataset, set(dataset.input_names) - needed - encoding.sources)


def fitting_notes(training: Training, encoding: Encoding) -> list[Note]:
    notes = [note(About.FROM_FITTING, text=text) for text in encoding.notes]
    if any(book.encoder == "label" for book in encoding.codebooks) and training.is_sorted_by_target:
        notes.append(note(About.SHUFFLED_LABELS))
    for book in encoding.codebooks:
        if isinstance(book.from_names, Meanings):
            needed = "every text" if book.is_text else "any new level"
            said = f"Reading {needed} of {quote(book.name)} needs the language model {quote(book.from_names.model)}."
            notes.append(note(About.FROM_FITTING, text=f"{said} A model file does not hold it."))
    return notes
