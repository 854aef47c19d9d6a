"""Codes for numbers and pairs: a curve is a codebook over knots, and a grid is one over two axes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
from scipy import sparse

from encoders.arrays import Floats, Matrix
from encoders.messages import NotApplicable, quote
from encoders.methods.axes import Axis, corners, distinct_values, number_labels, numbers_of, spread_evenly
from encoders.methods.codebook import Codebook
from encoders.methods.training import Training
from encoders.table.column import MISSING

CURVE, STEPS, GAPS, CAPPED, GRID, CELLS = "curve", "steps", "gaps", "capped", "grid", "cells"
CURVE_KNOTS, GRID_KNOTS = 12, 10
GRID_LEVELS = 200  # the most frequent; the rest take no part in a grid
FEW_LEVELS = 8  # up to here a grid's axis is centred, which makes it dense
_GRID_WEIGHT = 0.5  # where no search has chosen one

Coded = tuple[Matrix, list[str]]  # a row per point of an axis, and a name per column


def number_axis(training: Training, column: str, most_knots: int) -> Axis:
    """Return an axis with knots at quantiles of the training rows."""
    values, counts = distinct_values(numbers_of(training.dataset, column)[training.rows])
    if len(values) < 2:
        raise NotApplicable(f"{quote(column)} has fewer than two values, so it has no curve.")
    return Axis(column, knots=tuple(values[spread_evenly(counts, most_knots)].tolist()))


def level_axis(training: Training, column: str, most_levels: int = GRID_LEVELS) -> Axis:
    counts = training.column(column).level_counts
    frequent = np.argsort(-counts, kind="stable")[:most_levels]
    labels = training.dataset.feature(column).labels
    return Axis(column, levels=tuple(labels[code] for code in np.sort(frequent) if counts[code]))


def ramps(positions: Floats, starts: Floats, ends: Floats) -> Floats:
    """Return a column per segment: 0 up to its start, 1 from its end on, and a straight line between."""
    return np.clip((positions[:, None] - starts) / (ends - starts), 0, 1)


def curve(training: Training, column: str) -> Codebook:
    """Return a ramp between each two knots, and a flag for gaps if the training rows have any."""
    axis = number_axis(training, column, CURVE_KNOTS)
    counts = point_counts(training, [axis])
    coded = _with_gap_flag(ramp_codes(axis, list(pairwise(axis.knots)), counts), counts)
    return on_axes([axis], CURVE, coded, counts)


def ramp_codes(axis: Axis, segments: Sequence[tuple[float, float]], counts: Floats) -> Coded:
    """Return a ramp for each segment, from one knot to a later one. A gap gets the average row's values."""
    starts, ends = np.array(segments).T
    values = ramps(np.array(axis.knots), starts, ends)
    label_of = dict(zip(axis.knots, number_labels(axis.knots), strict=True))
    names = [f"{label_of[start]}_to_{label_of[end]}" for start, end in segments]
    return np.vstack([values, counts[:-1] @ values / counts[:-1].sum()]), names


def gap_flag(training: Training, column: str) -> Codebook:
    axis = Axis(column, knots=(0.0,))  # every number falls on the one knot
    return on_axes([axis], GAPS, (np.array([[0.0], [1.0]]), ["is_missing"]), point_counts(training, [axis]))


def grid(training: Training, sources: Sequence[str]) -> Codebook:
    """Return every product of the two columns' codes. It holds what the pair adds to the two columns alone."""
    numeric = training.dataset.number_names
    axes = [
        number_axis(training, name, GRID_KNOTS) if name in numeric else level_axis(training, name) for name in sources
    ]
    coded = [axis_codes(training, axis, point_counts(training, [axis])) for axis in axes]
    return replace(grid_of(axes, coded, point_counts(training, axes)), weight=_GRID_WEIGHT)


def grid_of(axes: Sequence[Axis], coded: Sequence[Coded], counts: Floats) -> Codebook:
    (first, first_names), (second, second_names) = coded
    if sparse.issparse(first) or sparse.issparse(second):
        values = sparse.kron(sparse.csr_array(first), sparse.csr_array(second), format="csr")
    else:
        values = np.kron(first, second)
    names = [" × ".join(both) for both in product(first_names, second_names)]
    return on_axes(axes, GRID, (values, names), counts)


def layer(training: Training, axes: Sequence[Axis], encoder: str) -> Codebook:
    """Return a column for each knot or cell that has training rows. A row between knots is shared among them."""
    counts = point_counts(training, axes)
    occupied = np.flatnonzero(counts)
    if len(axes) == 1:  # an outer knot's few rows would otherwise decide all that lies beyond it
        occupied = np.setdiff1d(occupied, [0, len(counts) - 2])
    book = on_axes(axes, encoder, (sparse.eye_array(len(counts), format="csr")[:, occupied], []), counts)
    labels = (*book.levels, MISSING)
    return replace(book, suffixes=[f"near_{labels[cell]}" for cell in occupied])


def axis_codes(training: Training, axis: Axis, counts: Floats) -> Coded:
    """Return ramps for a number or an order, so that a penalty keeps neighbours close, or else a flag per level.

    They are centred, so that a product of two says little about either column alone.
    """
    if axis.knots:
        values, names = ramp_codes(axis, list(pairwise(axis.knots)), counts)
        values, names = _with_gap_flag((values * ramp_height(len(names)), names), counts)
        return values - counts @ values / counts.sum(), names
    if len(axis.levels) > FEW_LEVELS:
        return sparse.eye_array(axis.size, axis.size - 1, format="csr"), list(axis.levels)

    feature, values, names = training.dataset.feature(axis.column), np.eye(len(axis.levels)), list(axis.levels)
    ranked = sum(level in axis.levels for level in feature.levels[: feature.ranked])
    if ranked > 2:
        values[:ranked, :ranked] = np.tri(ranked) * ramp_height(ranked - 1)
        values, names = values[:, 1:], names[1:]
    elif len(names) == 2:
        values, names = values[:, 1:] * np.sqrt(2), names[1:]  # one column that is as free as two flags
    centred = values - counts[:-1] @ values / counts[:-1].sum()
    return np.vstack([centred, np.zeros(len(names))]), names


def ramp_height(count: int) -> float:
    """Return the height at which any number of ramps bend as much in all, under a ridge penalty."""
    return 2 / np.sqrt(count)


def point_counts(training: Training, axes: Sequence[Axis]) -> Floats:
    """Return the training rows per cell. A row between knots is shared out."""
    cells, shares = corners(axes, training.dataset, training.rows)
    size = np.prod([axis.size for axis in axes])
    return np.bincount(cells.ravel(), None if shares is None else shares.ravel(), size).astype(float)


def on_axes(axes: Sequence[Axis], encoder: str, coded: Coded, counts: Floats) -> Codebook:
    """Return a codebook over the axes. Its last cell, of gaps and unlisted levels, is the missing and unseen row."""
    values, names = coded
    cells = [" × ".join(labels) for labels in product(*(axis.labels for axis in axes))]
    return Codebook(
        sources=tuple(axis.column for axis in axes),
        encoder=encoder,
        levels=tuple(cells[:-1]),
        values=values,
        row_of=np.append(np.arange(len(cells)), len(cells) - 1),
        counts=counts,
        suffixes=names,
        axes=tuple(axes),
    )


def _with_gap_flag(coded: Coded, counts: Floats) -> Coded:
    values, names = coded
    if not counts[-1]:
        return coded
    return np.column_stack([values, np.arange(len(values)) == len(values) - 1]), [*names, "is_missing"]
