"""`best_mix`: start from one-hot, and add what the training rows show to help.

For a linear model that is a penalty per block, curves for numbers, what names share, and pairs (`additive`).
Other models find curves and pairs by themselves, and get the best of several encoders (`other_models`).
"""

from dataclasses import replace
from functools import partial

import numpy as np

from encoders.experiment.settings import Settings
from encoders.methods.codebook import Encoding
from encoders.methods.mix import LEFT_OUT
from encoders.methods.training import Training
from encoders.search.additive import (
    Step,
    additive_steps,
    are_independent,
    encoding_with,
    plain_step,
    searched_rows,
)
from encoders.search.held_back import Codebooks, HeldBack
from encoders.search.many_levels import with_coded_pairs
from encoders.search.other_models import encoder_steps

_FEWEST_ROWS = 60


def best_mix(training: Training, settings: Settings) -> Encoding:
    return encoding_of(search(training, settings)[-1], training)


def search(training: Training, settings: Settings) -> list[Step]:
    """One-hot, and then each step that was taken."""
    steps = [plain_step(training)]
    if len(training.rows) < _FEWEST_ROWS:
        return steps
    if not settings.model.entry.linear:
        return steps + encoder_steps(training, settings)

    found = additive_steps(training, settings)
    if found and not are_independent(training):
        found = _those_that_hold(found, training, settings)
    steps += found
    coded = with_coded_pairs(training, settings, steps[-1])
    return [*steps, coded] if coded else steps


def encoding_of(step: Step, training: Training) -> Encoding:
    dataset = training.dataset
    encoders: dict[str, list[str]] = {each.name: [] for each in (*dataset.features, *dataset.texts)}
    for book in step.codebooks:
        encoders.setdefault(book.name, []).append(book.encoder)
    choices = {name: "+".join(used) or LEFT_OUT for name, used in encoders.items()}
    return replace(encoding_with(step.codebooks), choices=choices)


def _those_that_hold(steps: list[Step], training: Training, settings: Settings) -> list[Step]:
    """Evidence takes rows to be independent. So the search is repeated without some groups, or the latest rows,
    and it goes only as far as helps on those."""
    held_back = HeldBack(searched_rows(training), settings)
    if not held_back.folds:
        return []
    inner = {
        learn: [plain_step(learn), *additive_steps(learn, settings)]
        for learn in (trial.training for trial in held_back.folds)
    }
    order = [step.name for step in steps]

    def up_to(count: int, learn: Training) -> Codebooks:
        return [inner[learn][0], *(step for step in inner[learn] if step.name in order[:count])][-1].codebooks

    losses = [held_back.losses(partial(up_to, count)) for count in range(len(steps) + 1)]
    best = int(np.argmin([each.sum() for each in losses]))
    return steps[:best] if held_back.is_clearly_lower(losses[best], losses[0], standard_errors=1) else []
