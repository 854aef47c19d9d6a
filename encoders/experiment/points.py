"""A linear model as its points: a base, and a look-up table for each column or pair.

A table is a codebook times its coefficients, so nothing is rounded or averaged: a row's points add up to the score
that the trained model gives it. Points are held as scores, that is as log odds, amounts or logarithms of amounts.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import sparse, special

from encoders.arrays import Floats, StoredFloats, added
from encoders.experiment.card_options import PointScale
from encoders.experiment.models import AmountPredictor, LinearPredictor, Predictor
from encoders.experiment.models.trained import LARGEST_LOGARITHM
from encoders.experiment.preparation import Preparation
from encoders.experiment.scaling import Scaler
from encoders.methods.axes import Axis, corners, numbers_of
from encoders.methods.codebook import Codebook, encode_names, pad
from encoders.methods.names import StoredReader
from encoders.table.dataset import Dataset, Feature

Sources = tuple[str, ...]  # a column, or the two of a pair
Scale = Literal["log_odds", "amount", "log_amount"]


@dataclass(frozen=True, eq=False)
class NamePoints:
    """What a new level gets for its name, on top of the line for unseen levels."""

    reader: StoredReader
    coefficients: StoredFloats  # a row for each column that the reader makes
    shift: StoredFloats
    scaler: Scaler | None = None  # only one that bends or limits the columns; any other is part of the coefficients

    def __call__(self, names: Sequence[str], text: Feature | None = None) -> Floats:
        """Return the names' points. If they are all the cells of a column of `text`, they are read only once."""
        codes = pad(encode_names(text, self.reader, names) if text else self.reader(names), len(self.coefficients))
        return (self.scaler(codes) if self.scaler else codes) @ self.coefficients + self.shift


@dataclass(frozen=True, eq=False)
class PointTable:
    """The points of a column or pair, with a row of `values` per line and a column per output.

    Without axes, the lines are the levels, then missing, then unseen. With axes they are every combination of the
    axes' points, and a number between two knots takes a blend of their lines.
    """

    sources: Sources
    encoders: tuple[str, ...]  # none for a plain number
    values: StoredFloats
    levels: tuple[str, ...] = ()
    axes: tuple[Axis, ...] = ()
    names: tuple[NamePoints, ...] = ()
    slope: StoredFloats | None = None  # per unit beyond the outer knots
    reach: tuple[float, float] | None = None  # the numbers at which the slope stops
    squash: float = 0.0  # under sigmoid scaling, the slope multiplies tanh(squash × distance) instead of the distance

    def __post_init__(self) -> None:
        lines = np.prod([axis.size for axis in self.axes]) if self.axes else len(self.levels) + 2
        if self.values.ndim != 2 or len(self.values) != lines:
            raise ValueError("A table of points needs a row for each of its lines.")

    def __call__(self, dataset: Dataset) -> Floats:
        """Return the points of each row, with a column per output."""
        if not self.axes:
            feature = dataset.feature(*self.sources)
            return self.of_levels(feature.levels, feature if feature in dataset.texts else None)[feature.codes]
        cells, shares = corners(self.axes, dataset, slice(None))
        points = self.values[cells] if shares is None else np.einsum("rc,rco->ro", shares, self.values[cells])
        if self.slope is not None:
            numbers, knots = numbers_of(dataset, *self.sources), self.axes[0].knots
            numbers = np.clip(numbers, *self.reach) if self.reach else numbers
            beyond = np.nan_to_num(numbers - np.clip(numbers, knots[0], knots[-1]))
            points += np.outer(np.tanh(self.squash * beyond) if self.squash else beyond, self.slope)
        return points

    def of_levels(self, levels: Sequence[str], text: Feature | None = None) -> Floats:
        """Return the points of any levels, known or new, followed by those of a missing cell and an unseen level."""
        lines = np.array([*(self._line_of.get(level, -1) for level in levels), -2, -1])
        points, new = self.values[lines], np.flatnonzero(lines[:-2] < 0)
        for from_names in self.names if len(new) else ():
            points[new] += from_names([levels[code] for code in new.tolist()], text)
        return points

    def of_numbers(self, numbers: Sequence[float] | Floats) -> Floats:
        """Return the points of a numeric column at these values."""
        return self(Dataset((), self.sources, np.array([numbers], float), None, np.arange(len(numbers))))

    @cached_property
    def _line_of(self) -> dict[str, int]:
        return {level: line for line, level in enumerate(self.levels)}


@dataclass(frozen=True)
class PrintedPoints:
    """Scores as a scorecard prints them. A row's score is `at_zero + per_point * total`."""

    per_point: float
    at_zero: float

    def moves(self, scores: Floats) -> Floats:
        """Return scores as points. One that is a whole number but for the arithmetic's last digits is made whole."""
        points = scores / self.per_point
        return np.where(np.isclose(points, np.round(points), rtol=1e-12, atol=1e-13), np.round(points), points) + 0.0

    def total(self, scores: Floats) -> Floats:
        return self.moves(scores - self.at_zero)


@dataclass(frozen=True, eq=False)
class Points:
    scale: Scale
    base: StoredFloats  # one for each output: several classes have an output each, and any other target has one
    tables: tuple[PointTable, ...]
    bounds: tuple[float, float] | None = None  # of a predicted amount
    whole: float | None = None  # if every line is a whole number of points, the score that one point is worth
    point_scale: PointScale = field(default_factory=PointScale)

    def __call__(self, dataset: Dataset) -> Floats:
        """Return each row's prediction."""
        scores = np.tile(self.base, (dataset.rows, 1))
        for table in self.tables:
            scores += table(dataset)
        return self.predictions(scores)

    def moves(self, dataset: Dataset) -> dict[Sources, Floats]:
        """Return what each column or pair adds to the base, with a row per row and a column per output."""
        return {sources: added(table(dataset) for table in tables) for sources, tables in self.by_sources.items()}

    def predictions(self, scores: Floats) -> Floats:
        """Return amounts, chances of the positive class, or a column of chances per class."""
        if len(self.base) > 1:
            return special.softmax(scores, axis=-1)
        if self.scale == "log_odds":
            return special.expit(scores[..., 0])
        amounts = scores[..., 0] if self.scale == "amount" else np.exp(np.minimum(scores[..., 0], LARGEST_LOGARITHM))
        return np.clip(amounts, *self.bounds) if self.bounds else amounts

    @cached_property
    def by_sources(self) -> dict[Sources, list[PointTable]]:
        """The tables of each column or pair. Most have one."""
        grouped = defaultdict(list)
        for table in self.tables:
            grouped[table.sources].append(table)
        return dict(grouped)

    @property
    def printed(self) -> PrintedPoints:
        """Log odds are printed on `point_scale`, logarithms from the average row, and amounts as they are."""
        scale = self.point_scale
        if self.scale == "log_odds":
            return PrintedPoints(scale.per_point, -scale.at_even_odds * scale.per_point)
        if self.scale == "log_amount":
            return PrintedPoints(abs(scale.per_point), float(self.base[0]))
        return PrintedPoints(min(self.whole or 1.0, 1.0), 0.0)

    def centred(self, dataset: Dataset) -> "Points":
        """Return the same model with these rows' mean score as its base, and the largest effects first."""
        means = [table(dataset).mean(axis=0) for table in self.tables]
        if self.whole:
            means = [np.round(mean / self.whole) * self.whole for mean in means]
        variances = {sources: moves.var(axis=0).sum() for sources, moves in self.moves(dataset).items()}
        tables = [replace(table, values=table.values - mean) for table, mean in zip(self.tables, means, strict=True)]
        tables.sort(key=lambda table: -variances[table.sources])
        return replace(self, base=added([self.base, *means]), tables=tuple(tables))


def points_of(preparation: Preparation, predictor: Predictor) -> Points | None:
    """Return a trained model's points, or None if it is not linear or reads a caller's own transformer."""
    factor = bounds = None
    if isinstance(predictor, AmountPredictor):
        factor, bounds, predictor = predictor.factor, predictor.bounds, predictor.predictor
    if not isinstance(predictor, LinearPredictor) or preparation.encoding.transformed:
        return None
    fit, loss, books = predictor.fit, predictor.loss, preparation.encoding.codebooks
    widths = [len(preparation.kept_numbers), *(book.width for book in books)]
    of_numbers, *of_books = np.split(fit.coefficients * loss.scale, np.cumsum(widths)[:-1])
    tables = [*_number_tables(preparation, of_numbers), *map(_codebook_table, books, preparation.scalers, of_books)]
    return Points(
        scale="log_odds" if loss.task != "regression" else "log_amount" if factor else "amount",
        base=fit.intercept * loss.scale + loss.centre + np.log(factor or 1),
        tables=_merged(tables),
        bounds=bounds,
        whole=preparation.encoding.whole.per_point if preparation.encoding.whole else None,
    )


def _number_tables(preparation: Preparation, coefficients: Floats) -> Iterator[PointTable]:
    """A plain number is one knot and a slope. An empty cell gets the points of the number that fills it."""
    numbers, scaler = preparation.numbers, preparation.numbers.scaler
    at_fills = scaler(numbers.fills[None, :])[0]
    for name, coefficient in zip(preparation.kept_numbers, coefficients, strict=True):
        index = numbers.names.index(name)
        factor, missing = float(scaler.factor[index]), at_fills[index] * coefficient
        if scaler.kind == "sigmoid":
            knot, at_knot, slope, squash = scaler.offset[index], np.zeros_like(missing), coefficient, factor / 2
        else:
            knot, at_knot, slope, squash = numbers.fills[index], missing, coefficient * factor, 0.0
        axes, values = (Axis(name, knots=(float(knot),)),), np.array([at_knot, missing])
        yield PointTable((name,), (), values, axes=axes, slope=slope, reach=numbers.limits.get(name), squash=squash)


def _codebook_table(book: Codebook, scaler: Scaler, coefficients: Floats) -> PointTable:
    by_row = scaler(book.values) @ coefficients
    values = by_row[book.row_of]
    if book.axes:
        return PointTable(book.sources, (book.encoder,), values[:-1], axes=book.axes)
    if not book.from_names:
        return PointTable(book.sources, (book.encoder,), values, book.levels)

    # Where names cannot be read, as in SQL, a new level is best taken for an average one.
    values[-1] = book.counts @ by_row / max(book.counts.sum(), 1)
    if scaler.kind == "sigmoid" or scaler.limits is not None:
        names = NamePoints(book.from_names, coefficients, -values[-1], scaler)
    else:
        folded = coefficients * scaler.factor[:, None]
        at_zero = 0 if sparse.issparse(book.values) else -scaler.offset @ folded  # sparse codes are never centred
        names = NamePoints(book.from_names, folded, at_zero - values[-1])
    return PointTable(book.sources, (book.encoder,), values, book.levels, names=(names,))


def _merged(tables: Sequence[PointTable]) -> tuple[PointTable, ...]:
    """Tables with the same lines become one, and so do a number's line, curve, steps and flag for gaps."""
    alike = defaultdict(list)
    for table in tables:
        layout = "knots" if _is_a_curve(table) else (table.axes, table.levels, table.squash)
        alike[table.sources, layout].append(table)
    return tuple(_sum_of(group) for group in alike.values())


def _is_a_curve(table: PointTable) -> bool:
    return len(table.axes) == 1 and bool(table.axes[0].knots) and not table.squash


def _sum_of(tables: Sequence[PointTable]) -> PointTable:
    first, encoders = tables[0], tuple(encoder for table in tables for encoder in table.encoders)
    if not _is_a_curve(first):
        names = tuple(each for table in tables for each in table.names)
        return replace(first, encoders=encoders, values=added(table.values for table in tables), names=names)
    bends = [table.axes[0].knots for table in tables if len(table.axes[0].knots) > 1]
    knots = tuple(sorted(set().union(*bends))) or first.axes[0].knots
    values = added(table.of_numbers([*knots, np.nan]) for table in tables)
    line = next((table for table in tables if table.slope is not None), first)
    return replace(line, encoders=encoders, values=values, axes=(Axis(first.sources[0], knots=knots),))
