"""`short_mix`: a scorecard that fits on one page.

Columns are chosen one by one, by the evidence for what each adds to those before it. Then the cells that differ least
are merged until the lines fit, the effects are fitted again, and each is rounded to whole points.
"""

from dataclasses import replace

import numpy as np

from encoders.arrays import Floats
from encoders.experiment.card_options import ShortMixOptions
from encoders.experiment.models.catalogue import row_weights
from encoders.experiment.settings import Settings
from encoders.messages import quote, require, unknown
from encoders.methods.codebook import Encoding, WholePoints
from encoders.methods.losses import Loss
from encoders.methods.mix import LEFT_OUT
from encoders.methods.training import Training
from encoders.search.additive import searched_rows
from encoders.search.short_columns import ShortColumn
from encoders.table.dataset import Dataset
from encoders.table.derive import CODE_SUFFIX

MOST_LINES = 60
_LEAST_EVIDENCE = 0.5  # a log Bayes factor, for a column to be worth its lines
_FREE_MERGE = 0.1  # in log likelihood; cells that differ by less are merged even if there is room
_CANDIDATES = 60  # the columns that stay in the running after a first look at each alone
_LARGEST_STEP = 1.5  # in log odds; Newton's step overshoots for a rare class


class _Card:
    """An additive model that is fitted one column at a time."""

    def __init__(self, loss: Loss) -> None:
        self.loss, self.base = loss, loss.constant_scores()
        self.damping = 0.6 if loss.task == "multiclass" else 1.0  # each class steps as if the others stood still
        self.effects: dict[ShortColumn, Floats] = {}
        self.add_up()

    def add_up(self) -> None:
        """Work out every row's score afresh."""
        self.scores = np.tile(self.base, (len(self.loss.truth), 1))
        self.scores += sum(effects[column.of_row] for column, effects in self.effects.items())
        self._measure()

    def sums(self, column: ShortColumn) -> tuple[Floats, Floats]:
        """Return the gradient and the precision by cell, as `ShortColumn.posterior` takes them."""
        precision = column.sums(self.curvatures)
        return precision * self.effects.get(column, 0) - column.sums(self.slopes), precision

    def evidence(self, column: ShortColumn) -> float:
        return column.posterior(*self.sums(column))[1]

    def fit(self, column: ShortColumn) -> None:
        before = self.effects.get(column, 0.0)
        change = column.posterior(*self.sums(column))[0] - before
        if self.loss.task != "regression":
            change /= max(np.abs(change).max() / _LARGEST_STEP, 1)
        self.set(column, before + change * self.damping)

    def set(self, column: ShortColumn, effects: Floats) -> None:
        self.scores += (effects - self.effects.get(column, 0))[column.of_row]
        self.effects[column] = effects
        self._measure()

    def drop(self, column: ShortColumn) -> None:
        self.set(column, np.zeros_like(self.effects[column]))
        del self.effects[column]

    def sweep(self, times: int = 1) -> None:
        for column in [*self.effects] * times:
            self.fit(column)
            shift = -self.damping * self.slopes.sum(axis=0) / self.curvatures.sum(axis=0)
            self.base, self.scores = self.base + shift, self.scores + shift
            self._measure()

    def _measure(self) -> None:
        total, slopes = self.loss(self.scores)
        noise = max(2 * total / len(slopes), 1e-6) if self.loss.task == "regression" else 1.0
        self.slopes, self.curvatures = slopes / noise, self.loss.curvature(self.scores) / noise


def short_mix(training: Training, settings: Settings) -> Encoding:
    """Return codebooks that hold the finished points of a few columns."""
    sample, options = searched_rows(training), settings.short_mix
    require_fitting_options(training.dataset, options)
    card = _Card(Loss.of(sample.target, row_weights(settings.model, sample.target)))
    columns = _columns(sample, options)
    _choose_columns(card, columns, options)
    _merge_cells(card)
    card.sweep(5)

    loss, per_point = card.loss, _per_point(training, settings)
    books, base = [], card.base
    for column, effects in card.effects.items():
        # Counted from the average row, a line with too few training rows is worth nothing.
        counts = column.counts * column.has_points
        mean, has_rows = counts @ effects / max(counts.sum(), 1), column.has_points[:, None]
        scores, base = np.round((effects - mean) * has_rows * loss.scale / per_point) * per_point, base + mean
        for cell in reversed(range(column.ordered - 1)):  # rounding may have made neighbours equal
            if column.ordered > 2 and (scores[cell] == scores[cell + 1]).all():
                column.merge(cell, cell + 1)
                scores = np.delete(scores, cell, axis=0)
        books += [replace(book, weight=1.0) for book in column.codebooks(sample, scores)]
    base = np.round((base * loss.scale + loss.centre) / per_point) * per_point
    choices = {column.name: "kept" if column in card.effects else LEFT_OUT for column in columns}
    return Encoding(tuple(books), training.dataset.number_names, choices, whole=WholePoints(base, per_point))


def require_fitting_options(dataset: Dataset, options: ShortMixOptions) -> None:
    """Raise if the options name a column that is not in use, or give a direction to one that has no order."""
    has_order = dict.fromkeys(dataset.number_names, True) | {each.name: each.ranked > 0 for each in dataset.features}
    for name in {*options.force_in, *options.force_out, *options.directions} - has_order.keys():
        raise unknown("column in use called", name, has_order)
    for name in options.directions:
        require(dataset.required_target.task != "multiclass", "A direction needs two classes, or an amount.")
        require(has_order[name], f"{quote(name)} has no order, so it has no direction. Tag it ordinal.")


def _columns(training: Training, options: ShortMixOptions) -> list[ShortColumn]:
    features = {each.name: each for each in training.dataset.features if each.name not in options.force_out}
    numbers = training.dataset.number_names
    columns = [ShortColumn.of_number(training, name, features.pop(f"{name}{CODE_SUFFIX}", None)) for name in numbers]
    columns += [ShortColumn.of_levels(training, name) for name in features]
    for column in columns:
        column.direction = options.directions.get(column.name)
    return [column for column in columns if column.name not in options.force_out]


def _choose_columns(card: _Card, columns: list[ShortColumn], options: ShortMixOptions) -> None:
    forced = [each for each in columns if {each.name, f"{each.name}{CODE_SUFFIX}"} & set(options.force_in)]
    candidates = sorted(columns, key=card.evidence, reverse=True)[:_CANDIDATES]
    least = _LEAST_EVIDENCE + np.log(max(len(columns) / _CANDIDATES, 1))  # among very many, some are lucky

    def add_best() -> None:
        evidence = {column: card.evidence(column) for column in candidates if column not in card.effects}
        if evidence and evidence[best := max(evidence, key=evidence.__getitem__)] > least:
            card.fit(best)
            card.sweep()

    for column in forced:
        card.fit(column)
    for _ in range(options.short_columns - len(forced)):
        add_best()
    # A column that came early may have been made redundant by later ones.
    for column in [each for each in card.effects if each not in forced]:
        card.drop(column)
        card.sweep()
        add_best()
    card.sweep(2)


def _merge_cells(card: _Card) -> None:
    precisions = {column: card.sums(column)[1] for column in card.effects}
    merges = {column: column.cheapest_merge(card.effects[column], precisions[column]) for column in card.effects}
    excess = 1 + sum(column.lines for column in card.effects) - MOST_LINES
    while merges:
        crowded = [column for column in merges if column.has_too_many_ranges]
        column = min(crowded or merges, key=merges.__getitem__)
        lost, first, second = merges[column]
        if lost == np.inf or (lost > _FREE_MERGE and excess <= 0 and not crowded):
            break
        effects, precision, adding = card.effects[column], precisions[column], column.merge(first, second)
        precisions[column] = adding @ precision
        card.effects[column] = adding @ (effects * precision) / np.maximum(precisions[column], 1e-300)
        merges[column], excess = column.cheapest_merge(card.effects[column], precisions[column]), excess - 1
    card.add_up()


def _per_point(training: Training, settings: Settings) -> float:
    """Return the score that one point stands for. For an amount it is a power of ten, far below the amount's spread."""
    target = training.target
    if target.task != "regression" or target.is_logged:
        return abs(settings.point_scale.per_point)
    return float(10 ** np.floor(np.log10((target.values.std() or 1) / 20)))
