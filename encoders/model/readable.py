"""A model's points beside the rows that trained it: what the charts and the scorecard show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from encoders.arrays import Floats, Ints, added
from encoders.experiment.card_options import PointScale
from encoders.experiment.points import Points, PointTable, PrintedPoints, Sources
from encoders.messages import require
from encoders.methods.axes import Axis, distinct_values, numbers_of, spread_evenly, without_far_outliers
from encoders.methods.curves import CELLS
from encoders.model.lines import Lines, nearest_points, printed_lines
from encoders.model.outcome import Outcome
from encoders.table.column import Column, Table
from encoders.table.dataset import Dataset
from encoders.table.dates import day_name
from encoders.table.derive import CODE_SUFFIX

_CURVE_POINTS = 60
_GRID_KNOTS, _GRID_LEVELS = 6, 9
_MAP_CELLS = 60
_LEAST_CHANCE = 1e-12


@dataclass(frozen=True, eq=False)
class Curve:
    values: Floats
    scores: Floats  # a row per value
    rows: Ints  # from each value up to the next
    far_out: int  # rows that lie beyond the values, so far that they would squeeze the rest of the curve flat


@dataclass(frozen=True, eq=False)
class Grid:
    """A pair's points at a few values of each column."""

    labels: tuple[list[str], list[str]]
    scores: Floats  # first column × second column × outputs
    rows: Ints  # first column × second column


@dataclass(frozen=True, eq=False)
class Map:
    """The mean points of a pair and its two columns together, in even cells. Only cells with rows are listed."""

    corners: Floats  # cells × the two columns × lowest and highest
    scores: Floats  # cells × outputs
    rows: Ints


@dataclass(frozen=True, eq=False)
class Effect:
    sources: Sources
    title: str  # its name, in which the days elapsed say since when
    encoders: tuple[str, ...]  # none for a plain number
    size: float  # its standard deviation over the rows
    tables: tuple[Lines, ...]
    curve: Curve | None
    grid: Grid | None
    map: Map | None  # for a pair with nested cells
    is_text: bool  # its lines are then the words that push most each way, with their mean points

    @property
    def name(self) -> str:
        return " × ".join(self.sources)


@dataclass(frozen=True, eq=False)
class ReadableModel:
    points: Points
    outcome: Outcome
    rows: int
    effects: tuple[Effect, ...]  # the largest first

    @property
    def printed(self) -> PrintedPoints:
        return self.points.printed

    def on_scale(self, scale: PointScale) -> "ReadableModel":
        return replace(self, points=replace(self.points, point_scale=scale))

    def at_the_average_row(self, scores: Floats) -> Floats:
        """Return what each row of `scores` does to the average row's amount, or to each class's log odds."""
        return moved_by(self.points.base, scores)


def moved_by(scores: Floats, moves: Floats) -> Floats:
    """Return the change in log odds or amount. One of several classes gains only as far as it outruns the others."""
    if scores.shape[-1] == 1:
        return moves
    before, after = (special.softmax(each, axis=-1) for each in (scores, scores + moves))
    return _log_odds(after) - _log_odds(before)


def _log_odds(chances: Floats) -> Floats:
    return special.logit(np.clip(chances, _LEAST_CHANCE, 1 - _LEAST_CHANCE))


def read_model(points: Points, dataset: Dataset, columns: Table, outcome: Outcome) -> ReadableModel:
    """Return the points with the counts and targets of the rows that they were centred on."""
    effects = []
    for sources, tables in points.by_sources.items():
        if points.whole and sources[0] in {name + CODE_SUFFIX for name in dataset.number_names}:
            continue  # its lines stand among those of its number
        moves = moved_by(points.base, added(table(dataset) for table in tables))
        is_curve = len(sources) == 1 and any(axis.knots for axis in tables[0].axes)
        effects.append(
            Effect(
                sources,
                title=" × ".join(_title(columns[name]) for name in sources),
                encoders=tuple(encoder for table in tables for encoder in table.encoders),
                size=float(np.sqrt(moves.var(axis=0).mean())),
                tables=tuple(printed_lines(points, table, dataset, columns[sources[0]]) for table in tables),
                curve=_curve(tables, dataset) if is_curve else None,
                grid=_grid(tables, dataset) if len(sources) == 2 else None,
                map=_map(points, sources, dataset) if any(CELLS in table.encoders for table in tables) else None,
                is_text=any(sources == (text.name,) for text in dataset.texts),
            )
        )
    effects.sort(key=lambda effect: -effect.size)
    return ReadableModel(points, outcome, dataset.rows, tuple(effects))


def _title(column: Column) -> str:
    if not column.derivation or column.derivation.derivation.kind != "elapsed":
        return column.name
    return f"{column.derivation.derivation.sources[0]} (days since {day_name(column.derivation.edges[0])})"


@dataclass(frozen=True, eq=False)
class RowSum:
    """From the average row to one row's prediction, largest move first."""

    output: int
    listed: list[Sources]
    others: int  # how many smaller effects share a last move
    moves: Floats  # of the score, which points measure
    effects: Floats  # on the amount or the log odds; they differ from `moves` only with several classes
    predictions: Floats  # of the average row, then after each move


def row_sum(points: Points, row: Dataset, output: int | None = None, most: int | None = None) -> RowSum:
    """Return how the prediction for a dataset of one row adds up. Of several classes, the likeliest is the default."""
    by_sources = points.moves(row)
    sources, moves = list(by_sources), np.reshape(list(by_sources.values()), (-1, len(points.base)))
    output = int((points.base + moves.sum(axis=0)).argmax()) if output is None else output
    order = np.argsort(-np.abs(moved_by(points.base, moves)[:, output]), kind="stable")
    listed, rest = (order, order[:0]) if most is None or len(order) <= most + 1 else (order[:most], order[most:])
    steps = np.vstack([moves[listed], moves[rest].sum(axis=0)]) if len(rest) else moves[listed]
    so_far = np.cumsum(np.vstack([points.base, steps]), axis=0)
    predictions = points.predictions(so_far).reshape(so_far.shape)[:, output]
    effects = moved_by(so_far[:-1], steps)[:, output]
    return RowSum(output, [sources[index] for index in listed], len(rest), steps[:, output], effects, predictions)


def training_row(dataset: Dataset, position: int) -> Dataset:
    """Return the table's row at this position, from 0."""
    found = np.flatnonzero(dataset.table_rows == position)
    require(len(found) == 1, "The table has no such row, or it lacks a target or a time. Choose another row.")
    return dataset.take(found)


def _map(points: Points, sources: Sources, dataset: Dataset) -> Map:
    """Far outliers are left off, since they would squeeze the map into a corner."""
    places = [numbers_of(dataset, name) for name in sources]
    edges = [np.linspace(*without_far_outliers(numbers), _MAP_CELLS + 1) for numbers in places]
    moves = added(table(dataset) for table in points.tables if set(table.sources) <= set(sources))
    rows, *totals = (np.histogramdd(places, edges, weights=weights)[0] for weights in (None, *moves.T))
    cells = np.nonzero(rows)
    corners = np.array([[side[index], side[index + 1]] for side, index in zip(edges, cells, strict=True)])
    scores = np.column_stack([total[cells] / rows[cells] for total in totals])
    return Map(corners.transpose(2, 0, 1), scores, rows[cells].astype(int))


def _curve(tables: Sequence[PointTable], dataset: Dataset) -> Curve | None:
    """At every knot, and at enough other values to show where the rows are. A single value makes no curve."""
    numbers = numbers_of(dataset, *tables[0].sources)
    distinct, counts = distinct_values(numbers)
    if len(distinct) < 2:
        return None
    low, high = without_far_outliers(numbers)
    near = (distinct >= low) & (distinct <= high)
    distinct, counts, far_out = distinct[near], counts[near], int(counts[~near].sum())
    knots = np.clip([knot for table in tables for knot in table.axes[0].knots], distinct[0], distinct[-1])
    values = np.union1d(distinct[spread_evenly(counts, _CURVE_POINTS)], knots)
    rows = np.bincount(np.searchsorted(values, distinct, side="right") - 1, counts, len(values)).astype(int)
    return Curve(values, added(table.of_numbers(values) for table in tables), rows, far_out)


def _grid(tables: Sequence[PointTable], dataset: Dataset) -> Grid:
    """Every combination is looked up as a row of its own, so the cells are the model's very points."""
    sides = [_side(dataset, name) for name in tables[0].sources]
    shape = tuple(len(labels) for labels, _, _ in sides)
    made_up = dataset.take(np.zeros(np.prod(shape), dtype=int))
    for name, (_, values, _), index in zip(tables[0].sources, sides, np.indices(shape), strict=True):
        cells = numbers_of(made_up, name) if name in dataset.number_names else made_up.feature(name).codes
        cells[:] = values[index.ravel()]
    rows = np.zeros((shape[0] + 1, shape[1] + 1), dtype=int)
    np.add.at(rows, (sides[0][2], sides[1][2]), 1)
    scores = added(table(made_up) for table in tables)
    return Grid((sides[0][0], sides[1][0]), np.reshape(scores, (*shape, -1)), rows[:-1, :-1])


def _side(dataset: Dataset, column: str) -> tuple[list[str], Floats | Ints, Ints]:
    """Return labels, the values or level codes that they name, and each row's place among them or just past them."""
    if column in dataset.number_names:
        distinct, counts = distinct_values(numbers_of(dataset, column))
        inner = spread_evenly(counts, 2 * _GRID_KNOTS + 1)[1::2] if len(counts) > 2 * _GRID_KNOTS else slice(None)
        axis = Axis(column, knots=tuple(distinct[inner].tolist()))
        return list(axis.labels[:-1]), distinct[inner], nearest_points(axis, dataset)
    feature = dataset.feature(column)
    counts = np.bincount(feature.codes, minlength=feature.size)
    codes = np.sort(np.argsort(-counts, kind="stable")[: min(_GRID_LEVELS, np.count_nonzero(counts))])
    place_of = np.full(feature.size, len(codes))
    place_of[codes] = np.arange(len(codes))
    return [feature.labels[code] for code in codes], codes, place_of[feature.codes]
