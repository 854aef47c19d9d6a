"""A readable model's arithmetic: factors, points, and how one row's prediction adds up."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from encoders.arrays import Floats
from encoders.insight.readable import Effect, Groups, ReadableModel, moved_by
from encoders.messages import require
from encoders.table.dataset import Dataset

POINTS_TO_DOUBLE, POINTS_AT_EVEN_ODDS = 20, 500


def as_shown(model: ReadableModel, effects: Floats) -> Floats:
    """Amounts as they are, and otherwise the factor on the odds or on the amount."""
    return effects if model.scale == "amount" else np.exp(np.clip(effects, -300, 300))


def points(model: ReadableModel, effects: Floats) -> Floats:
    """They add up: in the target's units, or so that `POINTS_TO_DOUBLE` doubles the odds or the amount."""
    return effects if model.scale == "amount" else effects * POINTS_TO_DOUBLE / np.log(2)


def base_points(model: ReadableModel) -> Floats:
    return points(model, model.base) + (POINTS_AT_EVEN_ODDS if model.scale == "log_odds" else 0)


def prediction(model: ReadableModel, scores: Floats, output: int = 0) -> float:
    """The chance or the amount, from a score per output."""
    if model.target.task == "multiclass":
        return float(special.softmax(scores)[output])
    return float(special.expit(scores[0]) if model.scale == "log_odds" else as_shown(model, scores)[0])


def mean_targets(groups: Groups, output: int) -> Floats:
    return groups.totals[:, output] / groups.rows


def weights_of_evidence(groups: Groups, output: int) -> Floats:
    events = groups.totals[:, output]
    return _log_shares(events) - _log_shares(groups.rows - events)


def _log_shares(counts: Floats) -> Floats:
    """Half a row is added to each count, so that none is zero."""
    return np.log((counts + 0.5) / (counts.sum() + 1))


def row_in(dataset: Dataset, position: int) -> int:
    """Where the table's row sits among the rows that have a target."""
    found = np.flatnonzero(dataset.table_rows == position)
    require(len(found) == 1, "The table has no such row, or it lacks a target or a time. Choose another row.")
    return int(found[0])


def likeliest(model: ReadableModel, dataset: Dataset, row: int) -> int:
    return int((model.base + model.for_row(dataset, row).sum(axis=0)).argmax())


@dataclass(frozen=True, eq=False)
class RowSum:
    """From the average row to one row's prediction, largest move first."""

    listed: list[Effect]
    others: int  # how many smaller effects share a last move
    moves: Floats  # of the score, which points measure
    effects: Floats  # on the amount or the log odds; they differ from `moves` only with several classes
    predictions: list[float]  # of the average row, then after each move


def row_sum(model: ReadableModel, dataset: Dataset, row: int, output: int, most: int | None) -> RowSum:
    moves = model.for_row(dataset, row).reshape(len(model.effects), len(model.base))
    order = np.argsort(-np.abs(model.at_the_average_row(moves)[:, output]), kind="stable")
    listed, rest = (order, order[:0]) if most is None or len(order) <= most + 1 else (order[:most], order[most:])
    added = np.vstack([moves[listed], moves[rest].sum(axis=0)]) if len(rest) else moves[listed]
    so_far = np.cumsum(np.vstack([model.base, added]), axis=0)
    predictions = [prediction(model, scores, output) for scores in so_far]
    effects = moved_by(so_far[:-1], added)[:, output]
    return RowSum([model.effects[index] for index in listed], len(rest), added[:, output], effects, predictions)
