"""Pairs of columns with many levels, coded by the target. Most of their cells have a row or two.

For classes, the evidence is a poor guide in cells so small, so these are judged on held-back rows. For amounts it
is sound, and `pairs` has dealt with them.
"""

from collections.abc import Sequence
from itertools import combinations

from encoders.experiment.settings import Settings
from encoders.methods.codebook import Codebook
from encoders.methods.mix import fit_column
from encoders.methods.training import Training
from encoders.search.additive import Step, searched_rows
from encoders.search.held_back import HeldBack
from encoders.search.levels import MANY_LEVELS

CODED_PAIRS = "coded_pairs"
_MOST_COLUMNS = 8
_STANDARD_ERRORS = 2.0


def with_coded_pairs(training: Training, settings: Settings, last: Step) -> Step | None:
    wide = sorted((column for column in training.columns() if column.k >= MANY_LEVELS), key=lambda column: -column.k)
    chosen = {column.feature.name for column in wide[:_MOST_COLUMNS]}
    pairs = list(combinations([feature.name for feature in training.dataset.features if feature.name in chosen], 2))
    if not pairs or training.target.task == "regression":
        return None
    held_back = HeldBack(searched_rows(training), settings)
    if not held_back.folds:
        return None

    without = held_back.losses(lambda _: last.codebooks)
    coded = held_back.losses(lambda learn: [*last.codebooks, *_coded(learn, pairs, settings)])
    if not held_back.is_clearly_lower(coded, without, _STANDARD_ERRORS):
        return None
    return Step(CODED_PAIRS, (*last.codebooks, *_coded(training, pairs, settings)))


def _coded(training: Training, pairs: Sequence[tuple[str, ...]], settings: Settings) -> list[Codebook]:
    """Each combination's cross-fitted weight of evidence, and how common it is."""
    books = []
    for pair in pairs:
        books += [fit_column(training, pair, encoder, settings.parameters) for encoder in ("woe", "count")]
    return books
