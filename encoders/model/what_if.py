"""The columns that matter most as a few choices each, with the exact points of every choice.

The points are found by sending made-up rows through the model as `predict` does, so whoever shows them only looks
them up and adds. Nothing here comes from a single row: levels are common ones, and numbers are round.
"""

from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
import pyarrow as pa

from encoders.arrays import Floats
from encoders.methods.axes import numbers_of
from encoders.model.model_file import SavedModel
from encoders.table.dataset import Dataset
from encoders.table.new_file.new_rows import read_new_rows
from encoders.table.schema import ColumnSchema, Schema

Value = str | float | None  # a level, a number, or an empty cell

_MOST_CONTROLS, _MOST_CHOICES, _MOST_CELLS = 8, 30, 2_000
_FEWEST_ROWS, _SMALLEST_SHARE = 20, 0.005  # that a level must hold to be offered


@dataclass(frozen=True)
class Control:
    column: str
    choices: list[Value]
    typical: int  # the index of the commonest level, or of the number nearest to the median


@dataclass(frozen=True)
class Term:
    """The points of a column or pair, with a row for each combination of its controls' choices, in row-major order."""

    controls: list[int]
    points: list[list[float]]  # a column per output


@dataclass(frozen=True)
class WhatIf:
    controls: list[Control]
    terms: list[Term]
    fixed: dict[str, Value]  # the typical values of all other columns
    base: list[float]  # the average row's score
    of_fixed: list[float]  # what the other columns add to it
    scale: str
    limits: list[float]  # the lowest and the highest prediction that the model gives


def what_if(model: SavedModel, dataset: Dataset) -> WhatIf:
    """Return the model laid out over choices that are drawn from its training table."""
    schema, points = model.schema, model.points
    in_use = set(dataset.input_names)
    in_use -= {column.name for column in schema.columns if column.role == "ignore"}
    inputs = {
        column.name: _control(column, dataset)
        for column in schema.columns
        if column.name in in_use and _inputs_of(column.name, schema, in_use) == [column.name]
    }
    depends_on = {
        sources: list(dict.fromkeys(name for source in sources for name in _inputs_of(source, schema, in_use)))
        for sources in points.by_sources
    }
    offered: list[str] = []
    for name in dict.fromkeys(name for names in depends_on.values() for name in names):  # the largest effects first
        tried = {*offered, name}
        cells = max(
            prod(len(inputs[each].choices) for each in tried.intersection(names)) for names in depends_on.values()
        )
        if len(inputs[name].choices) > 1 and cells <= _MOST_CELLS:
            offered.append(name)
        if len(offered) == _MOST_CONTROLS:
            break

    typical = {name: control.choices[control.typical] for name, control in inputs.items()}

    def rows_varying(names: list[str]) -> Dataset:
        combinations = list(product(*(inputs[name].choices for name in names)))
        columns = {name: [value] * len(combinations) for name, value in typical.items()}
        columns |= dict(zip(names, map(list, zip(*combinations, strict=True)), strict=True))
        return read_new_rows(pa.table(columns), schema).dataset

    terms, of_fixed, typical_row = [], np.zeros_like(points.base), rows_varying([])
    for sources, tables in points.by_sources.items():
        varied = [name for name in depends_on[sources] if name in offered]
        rows = rows_varying(varied) if varied else typical_row
        moves = np.sum([table(rows) for table in tables], axis=0)
        if varied:
            terms.append(Term([offered.index(name) for name in varied], moves.round(12).tolist()))
        else:
            of_fixed += moves[0]
    limits = points.predictions(np.outer([-1e300, 1e300], np.ones(len(points.base)))).ravel()
    return WhatIf(
        controls=[inputs[name] for name in offered],
        terms=terms,
        fixed={name: value for name, value in typical.items() if name not in offered},
        base=points.base.tolist(),
        of_fixed=of_fixed.tolist(),
        scale=points.scale,
        limits=limits[:2].tolist(),
    )


def _inputs_of(name: str, schema: Schema, in_use: set[str]) -> list[str]:
    """Return the columns that set this one: its sources, if the model sees them all, and otherwise itself."""
    derivation = schema.by_name[name].derivation
    if derivation is None or not in_use.issuperset(derivation.derivation.sources):
        return [name]
    return [each for source in derivation.derivation.sources for each in _inputs_of(source, schema, in_use)]


def _control(column: ColumnSchema, dataset: Dataset) -> Control:
    if column.role == "text":
        return Control(column.name, [None], 0)
    if column.name in dataset.number_names:
        numbers = numbers_of(dataset, column.name)
        if column.format.kind == "date" or np.count_nonzero(~np.isnan(numbers)) < _FEWEST_ROWS:
            return Control(column.name, [None], 0)
        steps = _round_steps(numbers[~np.isnan(numbers)])
        return Control(column.name, steps.tolist(), int(np.abs(steps - np.nanmedian(numbers)).argmin()))
    feature = dataset.feature(column.name)
    counts = np.bincount(feature.codes, minlength=feature.size)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_CHOICES]
    common = np.sort(commonest[counts[commonest] >= max(_FEWEST_ROWS, _SMALLEST_SHARE * dataset.rows)]).tolist()
    if not common:
        return Control(column.name, [None], 0)
    levels: list[Value] = [feature.levels[code] if code < feature.missing_code else None for code in common]
    return Control(column.name, levels, common.index(commonest[0]))


def _round_steps(numbers: Floats) -> Floats:
    """Return evenly spaced round numbers that span all but the most extreme values."""
    tail = min(max(0.01, 5 / len(numbers)), 0.25)
    low, high = np.quantile(numbers, [tail, 1 - tail], method="nearest")
    if low == high:
        return np.array([low])
    roughly = max((high - low) / _MOST_CHOICES, 0 if (numbers % 1).any() else 1)
    power = int(np.floor(np.log10(roughly)))
    step = next(size * 10.0**power for size in (1, 2, 5, 10) if size * 10.0**power >= roughly)
    return (np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step).round(max(-power, 0)) + 0.0
