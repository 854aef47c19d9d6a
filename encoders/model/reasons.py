"""Each row's reasons: the columns whose points move its prediction furthest from the average row's, in words."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from encoders.arrays import Floats, Ints
from encoders.experiment.metrics import amount
from encoders.experiment.points import Points
from encoders.methods.axes import numbers_of
from encoders.model.outcome import Outcome
from encoders.model.readable import moved_by
from encoders.table.column import MISSING
from encoders.table.dataset import Dataset
from encoders.table.dates import DAY, day_name
from encoders.table.formats import Format
from encoders.table.numbers import number_name
from encoders.table.schema import ColumnSchema, Schema

_CELLS_PER_BATCH = 5_000_000
_LONGEST_VALUE = 60


def reason_columns(
    points: Points, dataset: Dataset, schema: Schema, outcome: Outcome, count: int
) -> dict[str, pa.ChunkedArray]:
    """Return `reason_1`, `reason_2` and so on. Where the model has too few columns, the last ones are empty."""
    step = max(_CELLS_PER_BATCH // max(len(points.tables) * len(points.base), 1), 1)
    batches = [
        _reasons(points, dataset.take(np.arange(start, min(start + step, dataset.rows))), schema, outcome, count)
        for start in range(0, dataset.rows, step)
    ]
    return {
        f"reason_{rank + 1}": pa.chunked_array([batch[rank] for batch in batches], pa.large_string())
        for rank in range(count)
    }


def _reasons(points: Points, dataset: Dataset, schema: Schema, outcome: Outcome, count: int) -> np.ndarray:
    """Return sentences, with a row per rank. With several classes they are about each row's predicted class."""
    by_sources, rows = points.moves(dataset), np.arange(dataset.rows)
    reasons = np.full((count, dataset.rows), None, object)
    if not by_sources:
        return reasons
    moves = np.array(list(by_sources.values()))  # terms × rows × outputs
    output = (points.base + moves.sum(axis=0)).argmax(axis=1)
    moves = np.array([moved_by(points.base, each)[rows, output] for each in moves])
    largest = np.argsort(-np.abs(moves), axis=0, kind="stable")[:count]
    for term, sources in enumerate(by_sources):
        ranks, chosen = np.nonzero((largest == term) & (moves[term] != 0))
        facts = [_facts(schema.by_name[name], dataset, chosen) for name in sources]
        subject = facts[0] if len(facts) == 1 else facts[0] + " and " + facts[1]
        reasons[ranks, chosen] = subject + _effects(points, outcome, moves[term, chosen], output[chosen])
    return reasons


def _facts(column: ColumnSchema, dataset: Dataset, rows: Ints) -> np.ndarray:
    """Return what each of these rows holds in the column, such as "age is 40"."""
    if column.name in dataset.number_names:
        codes, numbers = pd.factorize(numbers_of(dataset, column.name)[rows], use_na_sentinel=False)
        if (made := column.derivation) and made.derivation.kind == "elapsed":  # a date says more than a count of days
            numbers = made.edges[0] + numbers * DAY
            column = replace(column, name=made.derivation.sources[0], format=Format("date"))
        values = [MISSING if np.isnan(number) else _written(number, column) for number in numbers.tolist()]
    else:
        feature = dataset.feature(column.name)
        codes, used = pd.factorize(feature.codes[rows])
        values = np.array(feature.labels, object)[used].tolist()
    texts = [f"{column.name} is {'empty' if value == MISSING else value[:_LONGEST_VALUE]}" for value in values]
    return np.array(texts, object)[codes]


def _written(number: float, column: ColumnSchema) -> str:
    if column.format.kind == "date":
        return day_name(int(number))
    return number_name(float(f"{number:.10g}"))


def _effects(points: Points, outcome: Outcome, moves: Floats, outputs: Ints) -> np.ndarray:
    """Return what each move does to the prediction, as the end of a sentence."""
    verbs = np.array([", which lowers the ", ", which raises the "], object)[(moves > 0).astype(int)]
    if outcome.task != "regression":
        chances = [outcome.quantity(output).replace("“", "").replace("”", "") for output in range(len(points.base))]
        return verbs + np.array(chances, object)[outputs]
    codes, distinct = pd.factorize(moves)
    sizes = [
        f"{abs(np.expm1(move)):.1%}" if points.scale == "log_amount" else amount(abs(move))
        for move in distinct.tolist()
    ]
    return verbs + np.array([f"prediction by {size}" for size in sizes], object)[codes]
