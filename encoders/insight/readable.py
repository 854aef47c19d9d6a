"""A linear model as a person reads it: what each column or pair adds to the prediction for the average row."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import special

from encoders.arrays import Floats, Ints
from encoders.experiment.design import Design
from encoders.experiment.models import AmountPredictor, LinearPredictor, Model
from encoders.experiment.pipeline import Pipeline
from encoders.experiment.preparation import Preparation
from encoders.experiment.settings import Settings
from encoders.insight.ranges import Ranges, ranges_of
from encoders.methods.axes import distinct_values, numbers_of, spread_evenly, without_far_outliers
from encoders.methods.curves import STEPS
from encoders.table.dataset import Dataset, Target

Sources = tuple[str, ...]
# What effects are in: they add up to log odds, to an amount, or under a log target to an amount's logarithm.
Scale = Literal["log_odds", "amount", "log_amount"]

_RANGES, _LEVELS = 10, 500
_PAIR_RANGES, _PAIR_LEVELS = 6, 9
_CURVE_POINTS = 60
_LEAST_CHANCE = 1e-12
_MOST_ROWS = 200_000  # that effects and counts are taken from


@dataclass(frozen=True, eq=False)
class Groups:
    """The levels or ranges of a column, or the cells of a pair, that have rows."""

    labels: tuple[list[str], ...]  # a list for each source
    order: tuple[list[str], ...]  # each source's labels, once and in order
    rows: Ints
    totals: Floats  # of the target, with a column per output
    effects: Floats  # the mean over the group's rows, with a column per output


@dataclass(frozen=True, eq=False)
class Curve:
    values: Floats
    effects: Floats  # a row per value
    rows: Ints  # from each value up to the next
    far_out: int  # rows that lie beyond the values, so far that they would squeeze the rest of the curve flat


@dataclass(frozen=True, eq=False)
class Effect:
    sources: Sources
    encoders: tuple[str, ...]  # none for a plain number
    size: float  # its standard deviation over the rows
    groups: Groups
    curve: Curve | None  # for a number

    @property
    def name(self) -> str:
        return " × ".join(self.sources)


@dataclass(frozen=True, eq=False)
class Parts:
    """A fitted linear model that gives its score part by part."""

    preparation: Preparation
    coefficients: Floats  # in the units of the effects

    @property
    def sources(self) -> list[Sources]:
        numbers = [(name,) for name in self.preparation.kept_numbers]
        return list(dict.fromkeys([*numbers, *(book.sources for book in self.preparation.encoding.codebooks)]))

    def of(self, sources: Sources, design: Design) -> Floats:
        """A row per row of the design, and a column per output."""
        part = np.zeros((design.rows, self.coefficients.shape[1]))
        for index, name in enumerate(self.preparation.kept_numbers):
            if (name,) == sources:
                part += np.outer(design.arrays[0][0][:, index], self.coefficients[index])
        for book, block, span in zip(
            self.preparation.encoding.codebooks, design.blocks[1:], design.spans[1:], strict=True
        ):
            if book.sources == sources:
                part += Design([block]).dot(self.coefficients[span])
        return part


@dataclass(frozen=True, eq=False)
class ReadableModel:
    target: Target  # without rows
    scale: Scale
    rows: int
    base: Floats  # the mean score, for each output
    effects: tuple[Effect, ...]  # the largest first
    parts: Parts
    means: dict[Sources, Floats]

    def for_row(self, dataset: Dataset, row: int) -> Floats:
        """A row per effect. With `base` they add up to the row's score."""
        design = self.parts.preparation.design(dataset.take(np.array([row])), slice(None))
        return np.array([self.parts.of(each.sources, design)[0] - self.means[each.sources] for each in self.effects])

    def at_the_average_row(self, effects: Floats) -> Floats:
        """What each row of `effects` does to the average row's amount, or to each class's log odds."""
        return moved_by(self.base, effects)


def moved_by(scores: Floats, effects: Floats) -> Floats:
    """Of several classes, one gains only as far as its score rises more than the others' do."""
    if scores.shape[-1] == 1:
        return effects
    return _log_odds(scores + effects) - _log_odds(scores)


def _log_odds(scores: Floats) -> Floats:
    """Of each class against all the others."""
    chances = np.clip(special.softmax(scores, axis=-1), _LEAST_CHANCE, 1 - _LEAST_CHANCE)
    return special.logit(chances)


def read_model(pipeline: Pipeline) -> ReadableModel:
    """The pipeline's model must be linear."""
    training, preparation = pipeline.training, pipeline.preparation
    predictor, factor = pipeline.trained.predict, None
    if isinstance(predictor, AmountPredictor):
        factor, predictor = predictor.factor, predictor.of_logarithm
    assert isinstance(predictor, LinearPredictor)
    fit, loss = predictor.fit, predictor.loss
    parts = Parts(preparation.without_training_rows(), fit.coefficients * loss.scale)

    dataset = training.dataset.take(training.rows).sample(_MOST_ROWS, training.seed)
    design = parts.preparation.design(dataset, slice(None))
    base = design.dot(parts.coefficients).mean(axis=0) + fit.intercept * loss.scale + loss.centre + np.log(factor or 1)
    means, effects = {}, []
    for sources in parts.sources:
        part = parts.of(sources, design)
        means[sources] = part.mean(axis=0)
        effects.append(_effect(sources, part, base, parts, dataset))

    target = dataset.required_target
    return ReadableModel(
        target=target.take(np.arange(0)),
        scale="log_odds" if target.task != "regression" else "log_amount" if factor else "amount",
        rows=dataset.rows,
        base=base,
        effects=tuple(sorted(effects, key=lambda effect: -effect.size)),
        parts=parts,
        means=means,
    )


def with_linear_model(settings: Settings) -> Settings:
    """Only the linear model can be read, whichever one the comparison uses."""
    model = settings.model
    return replace(settings, model=Model(c=model.c, balance_classes=model.balance_classes, log_target=model.log_target))


def _effect(sources: Sources, part: Floats, base: Floats, parts: Parts, dataset: Dataset) -> Effect:
    books = [book for book in parts.preparation.encoding.codebooks if book.sources == sources]
    mean, is_number = part.mean(axis=0), [name in dataset.number_names for name in sources]
    curve = None
    knots = [knot for book in books for axis in book.axes if axis.size > 2 for knot in axis.knots]
    if len(sources) == 2:
        ranges = [
            ranges_of(dataset, name, _PAIR_RANGES if number else _PAIR_LEVELS, _steps(name, parts, knots))
            for name, number in zip(sources, is_number, strict=True)
        ]
    elif is_number[0]:
        ranges = [ranges_of(dataset, sources[0], _RANGES, _steps(sources[0], parts, knots))]
        curve = _curve(sources[0], knots, parts, dataset, mean)
    else:
        ranges = [ranges_of(dataset, sources[0], _LEVELS)]
    size = float(np.sqrt(moved_by(base, part - mean).var(axis=0).mean()))
    return Effect(sources, tuple(book.encoder for book in books), size, _groups(ranges, part - mean, dataset), curve)


def _steps(column: str, parts: Parts, knots: list[float]) -> list[float]:
    """The value just after each of the column's steps that has knots on both sides."""
    found = []
    for book in parts.preparation.encoding.codebooks:
        if book.encoder == STEPS and book.sources == (column,):
            own = book.axes[0].knots
            found += [own[top] for top in book.values[:-1].argmax(axis=0) if {own[top - 1], own[top]} <= set(knots)]
    return found


def _groups(ranges: list[Ranges], part: Floats, dataset: Dataset) -> Groups:
    shape = [len(each.labels) for each in ranges]
    used, cells = np.unique(np.ravel_multi_index([each.codes for each in ranges], shape), return_inverse=True)
    codes, rows, target = np.unravel_index(used, shape), np.bincount(cells), dataset.required_target
    outcomes = np.exp(target.columns) if target.is_logged else target.columns
    return Groups(
        labels=tuple([each.labels[code] for code in its] for each, its in zip(ranges, codes, strict=True)),
        order=tuple([each.labels[code] for code in np.unique(its)] for each, its in zip(ranges, codes, strict=True)),
        rows=rows,
        totals=np.array([np.bincount(cells, outcome) for outcome in outcomes], dtype=float).T,
        effects=np.array([np.bincount(cells, output) / rows for output in part.T]).T,
    )


def _curve(column: str, knots: list[float], parts: Parts, dataset: Dataset, mean: Floats) -> Curve | None:
    """At every knot, and at enough other values to show where the rows are. None if the column is empty."""
    distinct, counts = distinct_values(numbers_of(dataset, column))
    if not len(distinct):
        return None
    low, high = without_far_outliers(numbers_of(dataset, column))
    near = (distinct >= low) & (distinct <= high)
    distinct, counts, far_out = distinct[near], counts[near], int(counts[~near].sum())
    values = np.union1d(distinct[spread_evenly(counts, _CURVE_POINTS)], np.clip(knots, distinct[0], distinct[-1]))
    along = dataset.take(np.zeros(len(values), dtype=int))
    numbers_of(along, column)[:] = values
    rows = np.bincount(np.searchsorted(values, distinct, side="right") - 1, counts, len(values)).astype(int)
    return Curve(values, parts.of((column,), parts.preparation.design(along, slice(None))) - mean, rows, far_out)
