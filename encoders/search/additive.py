"""The search for a linear model's blocks and their weights, step by step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from encoders.experiment.preparation import NumberPreparation
from encoders.experiment.settings import Settings
from encoders.methods.codebook import Codebook, Encoding
from encoders.methods.curves import CAPPED, CELLS
from encoders.methods.losses import Loss
from encoders.methods.mix import Mix
from encoders.methods.training import Training
from encoders.search.evidence import AdditiveModel, Term
from encoders.search.levels import FLAGS, add_counts, add_levels, add_names, add_words
from encoders.search.numbers import Number, add_curves, add_finer_curves, add_nested_cells, cap_outliers
from encoders.search.pairs import add_pairs

ONE_HOT, PENALTIES, CURVES, NAMES, COUNTS, PAIRS = "one_hot", "penalties", "curves", "names", "counts", "pairs"
_MOST_ROWS, _MOST_CELLS, _ROWS_AT_LEAST = 60_000, 3_000_000, 5_000
_CLEAR = 4.0  # log Bayes factor for the target depending on anything at all
_LUCK = 0.5  # more than a term gains, on average, by choosing its weight on noise


@dataclass(frozen=True, eq=False)
class Step:
    """The mix as it stands once this step and all earlier ones are taken."""

    name: str
    codebooks: tuple[Codebook, ...]


def encoding_with(codebooks: Sequence[Codebook]) -> Encoding:
    """Return an encoding of these codebooks, in which a capped line takes the place of its plain column."""
    return Encoding(tuple(codebooks), tuple(book.name for book in codebooks if book.encoder == CAPPED))


def plain_step(training: Training) -> Step:
    return Step(ONE_HOT, Mix("one_hot")(training).codebooks)


def additive_steps(training: Training, settings: Settings) -> list[Step]:
    """Return one-hot and each step that changes something. None does if the target seems unpredictable."""
    steps = [plain_step(training)]
    sample = searched_rows(one_row_per_group(training))
    plain = NumberPreparation.fit(sample, "min_max", settings.imputation, only_gaps=True)[1]
    model = AdditiveModel(Loss.of(sample.target), plain)
    has_values = [not np.isnan(values[sample.rows]).all() for values in sample.dataset.numbers]
    numbers = [Number(sample, index) for index in np.flatnonzero(has_values).tolist()]
    weights: dict[str, dict[Term, float]] = {}

    def finish(step: str) -> None:
        weights[step] = {term: term.weight for term in model.terms if _is_worth_keeping(term)}

    signal = _fit_numbers(model)
    add_levels(model, training, sample.rows, steps[0].codebooks)
    finish(PENALTIES)
    capped = cap_outliers(model, numbers)
    add_curves(model, numbers)
    if are_independent(training):  # or the finer knots would tell groups or moments apart
        add_finer_curves(model, numbers)
    model.sweep()
    finish(CURVES)
    add_names(model, training, sample.rows, settings)
    add_words(model, training, sample.rows, settings)
    finish(NAMES)
    add_counts(model, training)
    finish(COUNTS)
    signal += sum(term.evidence.max() - _LUCK for term in model.terms if term.evidence.max() > _LUCK / 2)
    signal += add_pairs(model, training, sample, numbers)
    finish(PAIRS)
    add_nested_cells(model, numbers)
    finish(CELLS)
    if signal < _CLEAR + np.log1p(len(model.terms)):
        return steps

    codebook = cache(lambda term: term.codebook())
    known = set[Term]()
    for name, terms in weights.items():
        books = [replace(codebook(term), weight=weight) for term, weight in terms.items()]
        if name == PENALTIES:
            steps.append(Step(name, tuple(books)))
        elif terms.keys() - known or (name == CURVES and capped):
            steps.append(Step(name, (*capped, *books)))
        known |= terms.keys()
    return steps


def one_row_per_group(training: Training) -> Training:
    """Return one row of each group if most groups are single rows, as with copies. Those rows are independent."""
    if training.groups is None:
        return training
    first = np.unique(training.groups, return_index=True)[1]
    return replace(training, rows=training.rows[np.sort(first)]) if len(first) > len(training.rows) / 2 else training


def are_independent(training: Training) -> bool:
    groups = one_row_per_group(training).groups
    return training.dataset.times is None and (groups is None or len(np.unique(groups)) == len(groups))


def searched_rows(training: Training) -> Training:
    """Return a random part of a large table. The weights are beliefs about effects, so they hold for all of it."""
    dataset, outputs = training.dataset, len(training.target.column_names)
    affordable = _MOST_CELLS // (outputs * len(dataset.input_names) or 1)
    most = min(_MOST_ROWS, max(affordable, _ROWS_AT_LEAST))
    if len(training.rows) <= most:
        return training
    return replace(training, rows=np.sort(training.rows[training.shuffle[:most]]))


def _fit_numbers(model: AdditiveModel) -> float:
    """Fit the plain numbers, and return what they gain beyond luck."""
    before = model.loss(model.scores)[0]
    model.fit_numbers()
    gain = (before - model.loss(model.scores)[0]) / model.noise
    return max(gain - model.slopes_of_numbers[:-1].size, 0)


def _is_worth_keeping(term: Term) -> bool:
    return term.kind in (*FLAGS, "thermometer") or term.evidence.max() > 0.25
