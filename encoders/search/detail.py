"""Finer detail where the rows allow it: more knots for a long trend, and nested cells for a pair such as a place.

Each layer gives every knot or cell an effect of its own, on top of the coarser layers. The search goes on to a finer
layer only while the evidence for the last one is clear.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from encoders.methods.curves import CELLS, CURVE, GRID, layer
from encoders.search.evidence import AdditiveModel, Term
from encoders.search.numbers import Number

_CURVE_KNOTS = (72, 216, 648, 1_944)
_CELL_KNOTS = (24, 48, 96)  # along each side
_MOST_PAIRS = 2
_CLEAR = 10.0  # a log Bayes factor; each layer adds many lines to the scorecard


def add_finer_curves(model: AdditiveModel, numbers: Sequence[Number]) -> None:
    for number in numbers:
        _add_layers(model, [number], CURVE, _CURVE_KNOTS)


def add_nested_cells(model: AdditiveModel, numbers: Sequence[Number]) -> None:
    """Refine the pairs of numbers whose grids have the most evidence."""
    by_name = {number.name: number for number in numbers}
    grids = [term for term in model.terms if term.kind == GRID and set(term.sources) <= by_name.keys()]
    for grid in sorted(grids, key=lambda term: -term.evidence.max())[:_MOST_PAIRS]:
        _add_layers(model, [by_name[name] for name in grid.sources], CELLS, _CELL_KNOTS)


def _add_layers(model: AdditiveModel, numbers: Sequence[Number], encoder: str, sizes: Sequence[int]) -> None:
    training, sources = numbers[0].training, tuple(number.name for number in numbers)
    for size in sizes:
        if min(len(number.distinct) for number in numbers) < size / 2 or size > len(training.rows) / 4:
            return
        axes, nearest = zip(*(number.nearest_knots(size) for number in numbers), strict=True)
        cells = np.ravel_multi_index(nearest, [axis.size for axis in axes])
        term = Term.of_flags(f"{encoder} {size}", sources, partial(layer, training, axes, encoder), cells)
        posterior = model.posterior(term)
        if posterior.gain < _CLEAR:
            return
        model.fit(term, posterior)
