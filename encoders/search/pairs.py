"""Terms for pairs of columns. Each pair is first sized up from two sums per cell, and only the best are fitted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse, special

from encoders.arrays import Floats, Ints
from encoders.methods.axes import Axis, spread_evenly
from encoders.methods.codebook import Codebook
from encoders.methods.curves import GRID, GRID_KNOTS, Coded, axis_codes, grid_of, level_axis
from encoders.methods.mix import fit_column
from encoders.methods.training import Training
from encoders.search.evidence import AdditiveModel, Term
from encoders.search.numbers import Number

_PAIRED_COLUMNS = 32  # those with the largest effects
_MOST_PAIRS, _PAIRS_PER_ROUND, _ROUNDS = 40, 20, 3
_PAIRS_KEPT_IN_VIEW = 80  # for the next round
_JUMPS_IN_A_GRID = 2
_LARGEST_GRID = 1_500  # cells; two categorical columns with more get a flag per combination that occurs
_PLAUSIBLE_WEIGHTS = np.array([0.06, 0.125, 0.25, 0.5, 1.0])
_CLEAR_PAIR, _SMALL_TABLE = 2.0, 2_000  # a log Bayes factor, and rows
_LEAST_GAIN_PER_ROW = 1.2e-4  # less would hardly show in a score, and every pair slows the fit
_TAIL = 0.01  # the share of rows beyond each outer knot


@dataclass(frozen=True, eq=False)
class _Side:
    """One column, as it enters every pair."""

    axis: Axis
    coded: Coded
    points: Ints  # the nearest, for each row
    basis: Floats | None  # the codes turned so that they do not interfere; None for a flag per level
    codes: Ints | None  # of all its levels, if it is categorical

    @classmethod
    def of(cls, sample: Training, axis: Axis, number: Number | None) -> "_Side":
        if number:
            points = number.nearest(np.array(axis.knots))
        else:
            points = axis.positions(sample.dataset, sample.rows).astype(np.intp, copy=False)
        points = points.astype(np.intp, copy=False)
        counts = np.bincount(points, minlength=axis.size).astype(float)
        coded, basis = axis_codes(sample, axis, counts), None
        if not sparse.issparse(values := coded[0]):
            basis = values @ np.linalg.eigh((values.T * counts) @ values)[1]
        return cls(axis, coded, points, basis, None if number else sample.column(axis.column).codes)


class _Pair:
    def __init__(self, *sides: _Side) -> None:
        self.sources = tuple(side.axis.column for side in sides)
        self.first, self.second = sorted(sides, key=lambda side: side.basis is not None)  # flags first
        is_large = self.first.axis.size * self.second.axis.size > _LARGEST_GRID
        self.joint: Ints | None = None
        if self.first.codes is not None and self.second.codes is not None and (self.second.basis is None or is_large):
            self.joint = pd.factorize(self.first.codes.astype(np.int64) << 32 | self.second.codes)[0]

    def rough_gain(self, model: AdditiveModel) -> float:
        """Return the evidence, averaged over plausible weights, if the two columns were independent."""
        if self.joint is not None:
            gradient, curvature = model.sums_by_cell(self.joint, 0)
            curvature *= np.bincount(self.joint) > 1
        else:
            first, second = self.first, self.second
            assert second.basis is not None
            sums = model.sums_by_cell(self._cells(), first.axis.size * second.axis.size)
            gradient, curvature = (each.reshape(-1, first.axis.size, second.axis.size) for each in sums)
            gradient, curvature = gradient @ second.basis, curvature @ second.basis**2
            if first.basis is not None:
                gradient, curvature = first.basis.T @ gradient, first.basis.T**2 @ curvature
        evidence = model.evidence(gradient, curvature, _PLAUSIBLE_WEIGHTS)
        return float(np.logaddexp.reduce(evidence) - np.log(len(evidence)))

    def term(self, training: Training) -> Term:
        if self.joint is not None:
            flags = partial(fit_column, training, self.sources, "one_hot", {})
            return Term.of_flags("joint", self.sources, flags, self.joint)
        first, second = self.first, self.second
        assert second.basis is not None
        sides = sorted([first, second], key=lambda side: self.sources.index(side.axis.column))
        book = partial(_grid, *sides)
        if first.basis is None:
            return Term(GRID, self.sources, book, self._cells(), second.basis, copies=first.axis.size)
        return Term(GRID, self.sources, book, self._cells(), np.kron(first.basis, second.basis))

    def _cells(self) -> Ints:
        return self.first.points * self.second.axis.size + self.second.points


def _grid(first: _Side, second: _Side) -> Codebook:
    cells, size = first.points * second.axis.size + second.points, first.axis.size * second.axis.size
    return grid_of([first.axis, second.axis], [first.coded, second.coded], np.bincount(cells, minlength=size) * 1.0)


def add_pairs(model: AdditiveModel, training: Training, sample: Training, numbers: Sequence[Number]) -> float:
    """Add the clear pairs. Return their evidence, less the price of having looked at all the others."""
    left = [_Pair(*sides) for sides in combinations(_sides(model, sample, numbers), 2)]
    clear = np.inf
    added, surplus, price = 0, 0.0, np.log(max(len(left), 1)) + 1
    for _ in range(_ROUNDS):
        if not left or added == _MOST_PAIRS:
            break
        rough = np.array([pair.rough_gain(model) for pair in left])
        if not added:  # the fewer the rows, the more a false pair costs
            clear = _log_odds_against_a_pair(rough) + _SMALL_TABLE / len(sample.rows)
            clear = max(clear, _LEAST_GAIN_PER_ROW * len(sample.rows))
        best_first = np.argsort(-rough, kind="stable")
        promising = [left[index] for index in best_first if rough[index] > clear - 1.5]
        left, before = [left[index] for index in best_first[:_PAIRS_KEPT_IN_VIEW]], added
        for pair in promising[: min(_PAIRS_PER_ROUND, _MOST_PAIRS - added)]:
            term = pair.term(training)
            posterior = model.posterior(term)
            if posterior.gain > clear:
                model.fit(term, posterior)
                left.remove(pair)
                added, surplus = added + 1, surplus + max(posterior.gain - price, 0)
        if added == before:
            break
        model.sweep()
    return surplus


def _log_odds_against_a_pair(gains: Floats) -> float:
    """Return the prior log odds that a pair has no effect. They fall in a table where many pairs show some."""
    shares = np.geomspace(0.01, 0.9, 20)[:, None]
    likelihoods = np.logaddexp(np.log1p(-shares), np.log(shares) + gains).sum(axis=1)
    return float(np.clip(special.softmax(likelihoods) @ -special.logit(shares[:, 0]), 0, _CLEAR_PAIR))


def _sides(model: AdditiveModel, sample: Training, numbers: Sequence[Number]) -> list[_Side]:
    axes = [level_axis(sample, feature.name) for feature in sample.dataset.features]
    axes = [axis for axis in [*axes, *map(_number_axis, numbers)] if axis.size > 2]
    if len(axes) > _PAIRED_COLUMNS:
        sizes = _effect_sizes(model, sample)
        largest = sorted(axes, key=lambda axis: -sizes.get(axis.column, 0))[:_PAIRED_COLUMNS]
        axes = [axis for axis in axes if axis in largest]
    by_name = {number.name: number for number in numbers}
    return [_Side.of(sample, axis, by_name.get(axis.column)) for axis in axes]


def _number_axis(number: Number) -> Axis:
    """Return knots at quantiles and on both sides of the clearest jumps, since a limit may hold for some rows only."""
    counts = number.counts[:-1]
    from_an_end = np.minimum(np.cumsum(counts), np.cumsum(counts[::-1])[::-1])
    inner = np.flatnonzero(from_an_end >= _TAIL * counts.sum())  # or the grid would magnify an outlier
    quantiles = number.distinct[number.starts[inner[spread_evenly(counts[inner], GRID_KNOTS)]]]
    knots = np.union1d(quantiles, np.ravel(number.jumps[:_JUMPS_IN_A_GRID]))
    return Axis(number.name, knots=tuple(knots.tolist()))


def _effect_sizes(model: AdditiveModel, sample: Training) -> dict[str, float]:
    """Return the variance that each column adds to the scores."""
    variances = model.numbers.var(axis=0) * (model.slopes_of_numbers**2).sum(axis=1)
    sizes = dict(zip(sample.dataset.number_names, variances.tolist(), strict=False))
    for term in model.terms:
        (name,) = term.sources
        sizes[name] = sizes.get(name, 0) + np.asarray(term.effects)[:, term.cells].var(axis=1).sum()
    return sizes
