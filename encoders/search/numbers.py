"""Terms for numeric columns: a smooth curve, a flag for gaps, jumps, and finer layers where the rows allow them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from encoders.arrays import Floats, Ints
from encoders.methods.axes import Axis, spread_evenly, without_far_outliers
from encoders.methods.codebook import Codebook
from encoders.methods.curves import (
    CAPPED,
    CELLS,
    CURVE,
    GAPS,
    GRID,
    STEPS,
    gap_flag,
    layer,
    on_axes,
    point_counts,
    ramp_codes,
    ramp_height,
    ramps,
)
from encoders.methods.training import Training
from encoders.search.evidence import AdditiveModel, Term

_BINS, _KNOTS = 255, 24
_TREND = 2.0  # beside the ramps, a steady rise over the ranks of this height
_MOST_JUMPS, _FEWEST_ROWS = 30, 10  # rows beside a jump or in a spike
_JUMP_HEIGHTS = np.array([0.3, 1.0, 3.0])
_CURVE_KNOTS, _CELL_KNOTS = (72, 216, 648, 1_944), (24, 48, 96)  # of each finer layer; for cells, along a side
_MOST_REFINED_PAIRS = 2
_CLEAR_LAYER = 10.0  # a log Bayes factor; each layer adds many lines to the scorecard

Segment = tuple[float, float]


class Number:
    """A numeric column cut into bins so fine that the search can treat each as one value."""

    def __init__(self, training: Training, index: int) -> None:
        self.training, self.index, self.name = training, index, training.dataset.number_names[index]
        values = training.dataset.numbers[index, training.rows]
        self.ranks, self.distinct = pd.factorize(values, sort=True)  # a gap has the rank -1
        self.rows_per_value = np.bincount(self.ranks + 1)[1:]
        self.starts = spread_evenly(self.rows_per_value, _BINS)  # where in `distinct` each bin begins
        bin_of_value = np.searchsorted(self.starts, np.arange(len(self.distinct)), side="right") - 1
        self.cells = np.append(bin_of_value, len(self.starts)).take(self.ranks)
        self.counts = np.bincount(self.cells, minlength=len(self.starts) + 1).astype(float)
        self.means = np.bincount(self.cells, np.nan_to_num(values), len(self.counts))[:-1] / self.counts[:-1]
        self.knots = self.distinct[self.starts[spread_evenly(self.counts[:-1], _KNOTS)]]
        self.jumps: list[Segment] = []  # the clearest first
        self.line = np.ones((len(self.counts), 2))  # per bin: the intercept, and the plain column

    def nearest_knots(self, most: int) -> tuple[Axis, Ints]:
        """Return an axis with up to this many knots at quantiles, and the point on it that each row is nearest to."""
        knots = self.distinct[spread_evenly(self.rows_per_value, most)]
        return Axis(self.name, tuple(knots.tolist())), self.nearest(knots)

    def nearest(self, knots: Floats) -> Ints:
        """Return the knot that each row is nearest to. A gap gets the point after the last knot."""
        by_value = np.searchsorted((knots[:-1] + knots[1:]) / 2, self.distinct)
        return np.append(by_value, len(knots)).take(self.ranks)

    def follow(self, model: AdditiveModel) -> None:
        """Take the plain column as the model has it: imputed, scaled and perhaps capped."""
        totals = np.bincount(self.cells, model.numbers[:, self.index], len(self.counts))
        self.line[:, 1] = totals / np.maximum(self.counts, 1)

    def cap(self, model: AdditiveModel) -> Codebook | None:
        """Return a line that stops short of the column's far outliers, if it has any and that line fits better."""
        values = self.training.dataset.numbers[self.index, self.training.rows]
        limits, lowest, highest = np.array(without_far_outliers(values)), self.distinct[0], self.distinct[-1]
        if np.ptp(limits) == highest - lowest:
            return None
        capped = np.clip(model.numbers[:, self.index], *(limits - lowest) / (highest - lowest))
        if not model.try_number(self.index, capped):
            return None
        model.stretch_number(self.index, (highest - lowest) / np.ptp(limits))
        return replace(self._book(CAPPED, [tuple(limits.tolist())]), weight=1.0)

    def curve(self) -> Term:
        segments = list(pairwise(self.knots.tolist()))
        return Term(
            CURVE, (self.name,), partial(self._curve_book, segments), self.cells, _smooth(self._basis(segments))
        )

    def gaps(self) -> Term:
        is_gap = (self.cells == len(self.starts)).astype(int)
        basis = np.array([[0.0], [1.0]]) - is_gap.mean()
        return Term(GAPS, (self.name,), partial(gap_flag, self.training, self.name), is_gap, basis)

    def jump_term(self, bins: Sequence[int]) -> Term:
        """Return a term with a jump into each of these bins, from the last value before it."""
        self.jumps = [
            (float(self.distinct[start - 1]), float(self.distinct[start])) for start in self.starts[list(bins)]
        ]
        segments = sorted(self.jumps)
        return Term(STEPS, (self.name,), partial(self._book, STEPS, segments), self.cells, self._basis(segments))

    def _basis(self, segments: list[Segment]) -> Floats:
        """Return the ramps less what the plain column and the intercept can do, so that only bends are judged."""
        values = ramps(self.means, *np.array(segments).T)
        values = np.vstack([values, self.counts[:-1] @ values / self.counts[:-1].sum()])
        weighted = self.line.T * self.counts
        return values - self.line @ np.linalg.solve(weighted @ self.line + np.diag([0, 1.0]), weighted @ values)

    def _book(self, encoder: str, segments: list[Segment]) -> Codebook:
        axis = Axis(self.name, knots=tuple(np.unique(segments).tolist()))
        counts = point_counts(self.training, [axis])
        return on_axes([axis], encoder, ramp_codes(axis, segments, counts), counts)

    def _curve_book(self, segments: list[Segment]) -> Codebook:
        book = self._book(CURVE, segments)
        return on_axes(book.axes, CURVE, (_smooth(book.values), [*book.suffixes, "rank"]), book.counts)


def _smooth(values: Floats) -> Floats:
    """Return the scaled ramps and their mean, which lets a curve mainly rise or fall at little cost."""
    return np.column_stack([values * ramp_height(values.shape[1]), values.mean(axis=1) * _TREND])


def cap_outliers(model: AdditiveModel, numbers: Sequence[Number]) -> list[Codebook]:
    """Return the capped lines. Each stands in for its plain column."""
    capped = [book for number in numbers if (book := number.cap(model))]
    model.fit_numbers()
    return capped


def add_curves(model: AdditiveModel, numbers: Sequence[Number]) -> None:
    for number in numbers:
        number.follow(model)
    curves = {number: number.curve() for number in numbers if len(number.distinct) > 2}
    for term in [*(number.gaps() for number in numbers if number.counts[-1]), *curves.values()]:
        model.fit(term)
    model.sweep()

    for number, curve in curves.items():
        if bins := _find_jumps(model, number, curve):
            model.fit(curve, weight=curve.weight / 4)  # or it would keep its blurred copy of the jumps
            model.fit(number.jump_term(bins))


def _find_jumps(model: AdditiveModel, number: Number, curve: Term) -> list[int]:
    """Return the bins at which the target jumps, such as a lending rule's limit, by forward selection.

    A candidate lifts all bins from one up, or a single bin. The latter is a spike: a jump up and a jump down.
    """
    gradients, curvatures = model.sums(curve)
    bins = len(number.starts)
    candidates = [(start,) for start in range(1, bins)] + [(start, start + 1) for start in range(1, bins - 1)]
    lifted_rows = _sum_per_candidate(number.counts)
    allowed = np.minimum(lifted_rows, number.counts[:-1].sum() - lifted_rows) >= _FEWEST_ROWS
    known = np.column_stack([curve.basis * curve.weight, 10 * number.line])  # what the model can follow already
    found: list[int] = []
    while len(found) < _MOST_JUMPS and allowed.any():
        gains = _candidate_evidence(gradients, curvatures, known, model.noise) * allowed
        best = int(gains.argmax())
        if gains[best] < np.log(len(candidates)) + 1:  # the price of having tried them all
            break
        allowed[best] = False
        for start in set(candidates[best]) - set(found):
            found.append(start)
            known = np.column_stack([known, 2.0 * np.append(np.arange(bins) >= start, 0)])
    return found


def _candidate_evidence(gradients: Floats, curvatures: Floats, known: Floats, noise: float) -> Floats:
    """Return each candidate's log Bayes factor at its best height, beyond what the `known` columns explain.

    `gradients` g and `curvatures` H are outputs × bins, and `known` K is bins × columns. A candidate's flag x is
    first replaced by its residual r = x - K (K'HK + I)⁻¹ K'Hx, whose gradient is g'r and whose curvature is x'Hr.
    """
    weighted = known.T * curvatures[:, None, :]
    overlap = _sum_per_candidate(weighted)
    projection = np.linalg.inv(weighted @ known + np.eye(known.shape[1])) @ overlap
    gradient = _sum_per_candidate(gradients) - np.einsum("ok,okj->oj", gradients @ known, projection)
    curvature = np.maximum(_sum_per_candidate(curvatures) - (overlap * projection).sum(axis=1), 0)
    variances = _JUMP_HEIGHTS[:, None, None] ** 2
    evidence = gradient**2 / noise * variances / (1 + variances * curvature) - np.log1p(variances * curvature)
    return evidence.sum(axis=1).max(axis=0) / 2


def _sum_per_candidate(by_bin: Floats) -> Floats:
    """Return sums over the bins that each candidate lifts. The last axis holds the bins, and then the gaps."""
    from_here_up = np.cumsum(by_bin[..., -2:0:-1], axis=-1)[..., ::-1]
    return np.concatenate([from_here_up, by_bin[..., 1:-2]], axis=-1)


def add_finer_curves(model: AdditiveModel, numbers: Sequence[Number]) -> None:
    for number in numbers:
        _add_layers(model, [number], CURVE, _CURVE_KNOTS)


def add_nested_cells(model: AdditiveModel, numbers: Sequence[Number]) -> None:
    """Refine the pairs of numbers whose grids have the most evidence."""
    by_name = {number.name: number for number in numbers}
    grids = [term for term in model.terms if term.kind == GRID and set(term.sources) <= by_name.keys()]
    for grid in sorted(grids, key=lambda term: -term.evidence.max())[:_MOST_REFINED_PAIRS]:
        _add_layers(model, [by_name[name] for name in grid.sources], CELLS, _CELL_KNOTS)


def _add_layers(model: AdditiveModel, numbers: Sequence[Number], encoder: str, sizes: Sequence[int]) -> None:
    """Add ever finer layers, in which each knot or cell has an effect of its own, while the evidence is clear."""
    training, sources = numbers[0].training, tuple(number.name for number in numbers)
    for size in sizes:
        if min(len(number.distinct) for number in numbers) < size / 2 or size > len(training.rows) / 4:
            return
        axes, nearest = zip(*(number.nearest_knots(size) for number in numbers), strict=True)
        cells = np.ravel_multi_index(nearest, [axis.size for axis in axes])
        term = Term.of_flags(f"{encoder} {size}", sources, partial(layer, training, axes, encoder), cells)
        posterior = model.posterior(term)
        if posterior.gain < _CLEAR_LAYER:
            return
        model.fit(term, posterior)
