"""Terms for numeric columns: a smooth curve, a flag for gaps, and steps where the curve is too stiff to follow."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from encoders.arrays import Floats
from encoders.methods.axes import Axis, distinct_values, spread_evenly, without_far_outliers
from encoders.methods.codebook import Codebook
from encoders.methods.curves import (
    CAPPED,
    CURVE,
    GAPS,
    STEPS,
    gap_flag,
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
_MOST_STEPS, _FEWEST_ROWS = 30, 10  # rows beside a step or in a spike
_STEP_HEIGHTS = np.array([0.3, 1.0, 3.0])

Segment = tuple[float, float]


class Number:
    """A numeric column cut into bins so fine that the search can treat each as one value."""

    def __init__(self, training: Training, index: int) -> None:
        self.training, self.index, self.name = training, index, training.dataset.number_names[index]
        values = training.dataset.numbers[index, training.rows]
        self.distinct, counts = distinct_values(values)
        self.starts = spread_evenly(counts, _BINS)  # where in `distinct` each bin begins
        self.cells = np.searchsorted(self.distinct[self.starts], values, side="right") - 1
        self.cells[np.isnan(values)] = len(self.starts)
        self.counts = np.bincount(self.cells, minlength=len(self.starts) + 1).astype(float)
        self.means = np.bincount(self.cells, np.nan_to_num(values), len(self.counts))[:-1] / self.counts[:-1]
        self.knots = self.distinct[self.starts[spread_evenly(self.counts[:-1], _KNOTS)]]
        self.steps: list[Segment] = []  # the clearest first
        self.line = np.ones((len(self.counts), 2))  # per bin: the intercept, and the plain column

    def follow(self, model: AdditiveModel) -> None:
        """Take the plain column as the model has it: imputed, scaled and perhaps capped."""
        totals = np.bincount(self.cells, model.numbers[:, self.index], len(self.counts))
        self.line[:, 1] = totals / np.maximum(self.counts, 1)

    def cap(self, model: AdditiveModel) -> Codebook | None:
        """If the column has far outliers, and its line fits better by stopping short of them, that shorter line."""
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

    def step_term(self, bins: Sequence[int]) -> Term:
        """A step up into each of these bins, from the last value before it."""
        self.steps = [
            (float(self.distinct[start - 1]), float(self.distinct[start])) for start in self.starts[list(bins)]
        ]
        segments = sorted(self.steps)
        return Term(STEPS, (self.name,), partial(self._book, STEPS, segments), self.cells, self._basis(segments))

    def _basis(self, segments: list[Segment]) -> Floats:
        """Less what the plain column and the intercept can do, so that only the bends are judged."""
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
    """Most curves mainly rise or fall, and the mean of the ramps lets them do so at little cost."""
    return np.column_stack([values * ramp_height(values.shape[1]), values.mean(axis=1) * _TREND])


def cap_outliers(model: AdditiveModel, numbers: Sequence[Number]) -> list[Codebook]:
    """Each of these codebooks stands in for its plain column."""
    capped = [book for number in numbers if (book := number.cap(model))]
    model.fit_numbers()
    return capped


def add_curves(model: AdditiveModel, numbers: Sequence[Number]) -> None:
    for number in numbers:
        number.follow(model)
    curves = {number: number.curve() for number in numbers if len(number.distinct) > 2}
    for term in [*(number.gaps() for number in numbers if number.counts[-1]), *curves.values()]:
        look = model.look(term)
        model.fit(term, look, model.likely_weight(term, look))
    model.sweep()

    for number, curve in curves.items():
        if bins := _find_steps(model, number, curve):
            model.fit(curve, model.look(curve), curve.weight / 4)  # or it would keep its blurred copy of the steps
            steps = number.step_term(bins)
            look = model.look(steps)
            model.fit(steps, look, model.likely_weight(steps, look))


def _find_steps(model: AdditiveModel, number: Number, curve: Term) -> list[int]:
    """The bins that begin with a jump, such as a lending rule's limit. A spike at one value is a jump up and down."""
    pulls, curvatures = model.sums(curve)
    bins = len(number.starts)
    jumps = [(start,) for start in range(1, bins)] + [(start, start + 1) for start in range(1, bins - 1)]

    def over_each_jump(by_bin: Floats) -> Floats:
        """Sums over the bins that each jump lifts, along the last axis."""
        from_here_up = np.cumsum(by_bin[..., bins - 1 : 0 : -1], axis=-1)[..., ::-1]
        return np.concatenate([from_here_up, by_bin[..., 1 : bins - 1]], axis=-1)

    lifted = over_each_jump(number.counts)
    allowed = np.minimum(lifted, number.counts[:-1].sum() - lifted) >= _FEWEST_ROWS
    known = np.column_stack([curve.basis * curve.weight, 10 * number.line])  # what the model can follow already
    variances, found = _STEP_HEIGHTS[:, None, None] ** 2, list[int]()
    while len(found) < _MOST_STEPS and allowed.any():
        weighted = known.T * curvatures[:, None, :]
        overlap = over_each_jump(weighted)
        explained = np.linalg.inv(weighted @ known + np.eye(known.shape[1])) @ overlap
        pull = over_each_jump(pulls) - np.einsum("ok,okj->oj", pulls @ known, explained)
        curvature = np.maximum(over_each_jump(curvatures) - (overlap * explained).sum(axis=1), 0)
        evidence = pull**2 / model.noise * variances / (1 + variances * curvature) - np.log1p(variances * curvature)
        gains = evidence.sum(axis=1).max(axis=0) / 2 * allowed
        best = int(gains.argmax())
        if gains[best] < np.log(len(jumps)) + 1:  # the price of having tried them all
            break
        allowed[best] = False
        for start in set(jumps[best]) - set(found):
            found.append(start)
            known = np.column_stack([known, 2.0 * np.append(np.arange(bins) >= start, 0)])
    return found
