"""A model's points beside the rows that trained it: what the charts and the scorecard show."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, product

import numpy as np
from scipy import special

from encoders.arrays import Floats, Ints, added
from encoders.experiment.card_options import PointScale
from encoders.experiment.points import Points, PointTable, PrintedPoints, Sources
from encoders.messages import require
from encoders.methods.axes import Axis, distinct_values, numbers_of, spread_evenly, without_far_outliers
from encoders.methods.codebook import pad
from encoders.methods.curves import CELLS
from encoders.methods.names import STEM_LETTERS, Words
from encoders.table.column import MISSING, UNSEEN
from encoders.table.dataset import Dataset, Target
from encoders.table.numbers import number_name

ANY_OTHER = "(any other)"
_CURVE_POINTS = 60
_GRID_KNOTS, _GRID_LEVELS = 6, 9
_MOST_NAMED = 12  # levels of a short model that are named although they score as any other does
_WORDS_EACH_WAY, _MAP_CELLS = 10, 60
_LEAST_CHANCE = 1e-12


@dataclass(frozen=True, eq=False)
class Lines:
    """One table of points as it is printed. A row between two knots is counted at the nearer one."""

    labels: list[str]
    scores: Floats  # a row per line and a column per output
    rows: Ints
    totals: Floats  # of the target, shaped like the scores
    rates: dict[str, Floats]  # for a number that goes on past its knots, such as "each 10 more"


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
    target: Target  # without rows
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


def read_model(points: Points, dataset: Dataset, missing_codes: Mapping[str, Sequence[float]]) -> ReadableModel:
    """Return the points with the counts and targets of the rows that they were centred on."""
    effects = []
    for sources, tables in points.by_sources.items():
        moves = moved_by(points.base, added(table(dataset) for table in tables))
        is_curve = len(sources) == 1 and any(axis.knots for axis in tables[0].axes)
        is_text = any(sources == (text.name,) for text in dataset.texts)
        printed = [_words(each, dataset) if is_text else _lines(each, dataset, bool(points.whole)) for each in tables]
        if len(sources) == 1 and tables[0].axes and (codes := missing_codes[sources[0]]):
            for lines in printed:
                lines.labels[-1] = ", ".join([MISSING, *map(number_name, codes)])
        effects.append(
            Effect(
                sources,
                encoders=tuple(encoder for table in tables for encoder in table.encoders),
                size=float(np.sqrt(moves.var(axis=0).mean())),
                tables=tuple(printed),
                curve=_curve(tables, dataset) if is_curve else None,
                grid=_grid(tables, dataset) if len(sources) == 2 else None,
                map=_map(points, sources, dataset) if any(CELLS in table.encoders for table in tables) else None,
                is_text=is_text,
            )
        )
    effects.sort(key=lambda effect: -effect.size)
    target = dataset.required_target.take(np.arange(0))
    return ReadableModel(points, target, dataset.rows, tuple(effects))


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


def _lines(table: PointTable, dataset: Dataset, merge: bool) -> Lines:
    labels, scores = line_labels(table), table.values
    if table.axes:
        nearest = [_nearest(axis, dataset) for axis in table.axes]
        line_of_row: Ints = np.ravel_multi_index(nearest, [axis.size for axis in table.axes])
        if table.encoders == (CELLS,):  # most cells had no rows near them, and they all score alike
            commonest = Counter(map(tuple, scores)).most_common(1)[0][0]
            is_listed = (scores != commonest).any(axis=1)
            labels, scores = [*compress(labels, is_listed), ANY_OTHER], np.vstack([scores[is_listed], commonest])
            line_of_row = np.where(is_listed, np.cumsum(is_listed) - 1, len(labels) - 1)[line_of_row]
    else:
        feature = dataset.feature(*table.sources)
        line_of = {level: line for line, level in enumerate(table.levels)}
        lines = [*(line_of.get(level, len(labels) - 1) for level in feature.levels), len(table.levels)]
        line_of_row = np.array(lines)[feature.codes]
        if merge:
            labels, scores, merged = _merged_levels(table, has_gaps=len(table.levels) in line_of_row)
            line_of_row = merged[line_of_row]
    totals = np.array([np.bincount(line_of_row, outcome, len(labels)) for outcome in _outcomes(dataset)], float).T
    return Lines(labels, scores, np.bincount(line_of_row, minlength=len(labels)), totals, _rates(table, dataset))


def line_labels(table: PointTable) -> list[str]:
    """Return a name for each row of the table's values."""
    if not table.axes:
        return [*table.levels, MISSING, UNSEEN]
    return [" × ".join(each) for each in product(*map(_axis_labels, table.axes))]


def _words(table: PointTable, dataset: Dataset) -> Lines:
    """Return the terms that push most each way, with the mean points that each adds to the rows that hold it."""
    text, part = dataset.feature(*table.sources), table.names[0]
    if not isinstance(part.reader, Words):  # only the text's meaning helped
        return Lines([], table.values[:0], np.zeros(0, dtype=int), table.values[:0], {})
    values = pad(part.reader.of_column(text), len(part.coefficients))
    values = values[text.codes[text.codes < text.missing_code]]
    held, outcomes = values.sign().T, _outcomes(dataset)[:, text.codes < text.missing_code]
    rows = held.sum(axis=1).astype(int)
    scores = part.coefficients * (values.sum(axis=0) / np.maximum(rows, 1))[:, None]
    position = {term: index for index, term in enumerate(part.reader.terms)}
    whole = np.array([index for term, index in position.items() if rows[index] and not term.endswith("…")], dtype=int)
    for index in whole:  # a word's stem pushes with it
        term = part.reader.terms[index]
        if " " not in term and (stem := position.get(term[:STEM_LETTERS] + "…")) is not None:
            scores[index] += scores[stem]
    ranked = whole[np.argsort(-scores[whole], axis=0, kind="stable")]
    shown = list(dict.fromkeys([*ranked[:_WORDS_EACH_WAY].T.ravel(), *ranked[-_WORDS_EACH_WAY:].T.ravel()]))
    labels = [part.reader.terms[index] for index in shown]
    return Lines(labels, scores[shown], rows[shown], held[shown] @ outcomes.T, {})


def _outcomes(dataset: Dataset) -> Floats:
    target = dataset.required_target
    return np.exp(target.columns) if target.is_logged else target.columns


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


def _axis_labels(axis: Axis) -> Sequence[str]:
    return [*(f"at {number_name(knot)}" for knot in axis.knots), MISSING] if axis.knots else axis.labels


def _nearest(axis: Axis, dataset: Dataset) -> Ints:
    return np.rint(axis.positions(dataset, slice(None))).astype(np.intp)


def _merged_levels(table: PointTable, has_gaps: bool) -> tuple[list[str], Floats, Ints]:
    """Return labels and scores with one line for the levels that score alike, and the new line of each old one."""
    keys = [tuple(values) for values in table.values.tolist()]
    if has_gaps:  # missing cells that training had keep a line of their own
        keys[-2] += (np.inf,)
    alike: dict[tuple[float, ...], list[str]] = {}
    for label, key in zip([*table.levels, MISSING, ANY_OTHER], keys, strict=True):
        alike.setdefault(key, []).append(label)
    if len(others := alike[keys[-1]]) > _MOST_NAMED:
        del alike[keys[-1]]
        alike[keys[-1]] = [label for label in others[-2:] if label in (MISSING, ANY_OTHER)]
    line_of = {key: line for line, key in enumerate(alike)}
    scores = np.array([key[: table.values.shape[1]] for key in alike])
    return [", ".join(labels) for labels in alike.values()], scores, np.array([line_of[key] for key in keys])


def _rates(table: PointTable, dataset: Dataset) -> dict[str, Floats]:
    """A slope is given per power of ten near the column's spread, so that it has digits to read."""
    if table.slope is None:
        return {}
    knots = [number_name(knot) for knot in table.axes[0].knots]
    if table.squash:
        return {f"times tanh({table.squash} × (value − {knots[0]}))": table.slope}
    distinct = distinct_values(numbers_of(dataset, *table.sources))[0]
    step = 10.0 ** np.floor(np.log10(np.ptp(distinct) / 2 if len(distinct) > 2 else 1))
    each = f"each {step:,.15g}"
    down, up = (f", as far as {number_name(float(f'{end:.12g}'))}" for end in table.reach) if table.reach else ("", "")
    return {f"{each} below {knots[0]}{down}": -table.slope * step, f"{each} above {knots[-1]}{up}": table.slope * step}


def _curve(tables: Sequence[PointTable], dataset: Dataset) -> Curve | None:
    """At every knot, and at enough other values to show where the rows are. Two values or fewer make no curve."""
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
        return list(axis.labels[:-1]), distinct[inner], _nearest(axis, dataset)
    feature = dataset.feature(column)
    counts = np.bincount(feature.codes, minlength=feature.size)
    codes = np.sort(np.argsort(-counts, kind="stable")[: min(_GRID_LEVELS, np.count_nonzero(counts))])
    place_of = np.full(feature.size, len(codes))
    place_of[codes] = np.arange(len(codes))
    return [feature.labels[code] for code in codes], codes, place_of[feature.codes]
