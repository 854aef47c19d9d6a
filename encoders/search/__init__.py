"""`best_mix`: start from one-hot, and add what the training rows show to help.

For a linear model that is a penalty per block, curves for numbers, what names share, and pairs (`additive`).
Other models find curves and pairs by themselves, and get the best of several encoders (`other_models`).
"""

from dataclasses import replace

from encoders.experiment.settings import Settings
from encoders.methods.codebook import Encoding
from encoders.methods.mix import LEFT_OUT
from encoders.methods.training import Training
from encoders.search.additive import (
    ONE_HOT,
    Step,
    additive_steps,
    are_independent,
    encoding_with,
    plain_step,
)
from encoders.search.held_back import steps_that_hold, with_coded_pairs
from encoders.search.other_models import encoder_steps

_FEWEST_ROWS = 60


def best_mix(training: Training, settings: Settings) -> Encoding:
    return encoding_of(search(training, settings)[-1], training)


def search(training: Training, settings: Settings) -> list[Step]:
    """Return one-hot, and then each step that was taken."""
    if len(training.rows) < _FEWEST_ROWS:
        return [plain_step(training)]
    if not settings.model.entry.linear:
        return [plain_step(training), *encoder_steps(training, settings)]

    steps = additive_steps(training, settings)
    if steps[1:] and not are_independent(training):
        steps = steps_that_hold(steps, training, settings)
    coded = with_coded_pairs(training, settings, steps[-1])
    return [*steps, coded] if coded else steps


def encoding_of(step: Step, training: Training) -> Encoding:
    dataset = training.dataset
    encoders: dict[str, list[str]] = {each.name: [] for each in (*dataset.features, *dataset.texts)}
    for book in step.codebooks:
        encoders.setdefault(book.name, []).append(book.encoder)
    choices = {name: "+".join(used) or LEFT_OUT for name, used in encoders.items()}
    return replace(encoding_with(step.codebooks), choices=choices, is_searched=step.name != ONE_HOT)
