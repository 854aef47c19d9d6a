"""One column of the short mix: its rows in cells, and a smoothed effect for each cell.

Effects have a normal prior. Neighbouring ranges of a number are believed to be alike, and levels to be independent.
With the other columns held still, two sums per cell give the effects and the evidence for them in closed form.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from encoders.arrays import Floats, Ints, Mask
from encoders.experiment.card_options import Direction
from encoders.methods.axes import Axis, numbers_of
from encoders.methods.codebook import Codebook
from encoders.methods.curves import on_axes
from encoders.methods.training import Training
from encoders.table.dataset import Feature
from encoders.table.derive import NO_CODE
from encoders.table.ranges import range_codes, round_edges

RANGES, GROUPS = "ranges", "groups"

_FINE_RANGES, _MOST_LEVELS = 32, 40
_FEWEST_ROWS = 5  # for a line to have points of its own
_PRIOR_VARIANCES = 0.05**2 * 2.0 ** np.arange(14)
_TREND, _JUMPS = 3.0, 0.02  # beside a random walk's variance: that of a steady rise, and of each range on its own
# What one bend, and then any further bends, must gain: in log likelihood, and as a share of the column's own gain.
_CLEAR_BENDS = ((5.0, 0.03), (10.0, 0.08))
_MOST_RANGES = 9


@dataclass(eq=False)
class ShortColumn:
    """The cells come in this order: those with an order, a number's special codes or other levels, and missing.

    The last of the other levels stands for any that has no cell of its own.
    """

    name: str
    of_row: Ints
    of_level: Ints | None  # the cell of each level code, unless the column is numeric
    edges: list[float]  # between the cells of a number
    ordered: int  # how many cells have an order
    covariance: Floats  # of the cells' effects, up to a factor
    direction: Direction | None = None
    codes: Feature | None = None  # which special code a number holds

    @classmethod
    def of_number(cls, training: Training, name: str, codes: Feature | None) -> "ShortColumn":
        values = numbers_of(training.dataset, name)[training.rows]
        edges = round_edges(values, _FINE_RANGES)
        ranges, special = len(edges) + 1, _special_codes(codes)
        of_row = np.where(np.isnan(values), ranges + len(special), range_codes(edges, values))
        if codes:
            for cell, code in enumerate(special, ranges):
                of_row[codes.codes[training.rows] == code] = cell
        return cls(name, of_row, None, list(edges), ranges, _prior(ranges, len(special) + 1), codes=codes)

    @classmethod
    def of_levels(cls, training: Training, name: str) -> "ShortColumn":
        feature, column = training.dataset.feature(name), training.column(name)
        codes = column.stands_for[column.codes]
        edges = round_edges(np.where(codes < feature.ranked, codes, np.nan), _FINE_RANGES)
        ordered = len(edges) + 1 if feature.ranked else 0
        counts = np.bincount(codes, minlength=feature.size)[: feature.missing_code]
        counts[: feature.ranked] = 0
        named = [code for code in np.argsort(-counts, kind="stable")[:_MOST_LEVELS] if counts[code] >= _FEWEST_ROWS]
        of_level = np.full(feature.size, ordered + len(named))
        of_level[: feature.ranked] = np.searchsorted(edges, np.arange(feature.ranked))
        of_level[named] = ordered + np.arange(len(named))
        of_level[feature.missing_code] += 1
        of_level = of_level[column.stands_for]
        return cls(name, of_level[column.codes], of_level, [], ordered, _prior(ordered, len(named) + 2))

    @property
    def size(self) -> int:
        return len(self.covariance)

    @property
    def counts(self) -> Ints:
        return np.bincount(self.of_row, minlength=self.size)

    @property
    def has_points(self) -> Mask:
        return self.counts >= _FEWEST_ROWS

    @property
    def lines(self) -> int:
        """How many lines it prints. Where no level is missing, missing shares the line of any other level."""
        is_shared = self.of_level is not None and not self.counts[-1] and not self.has_points[-2]
        return self.size - is_shared

    def sums(self, by_row: Floats) -> Floats:
        return np.array([np.bincount(self.of_row, each, self.size) for each in by_row.T], float).T

    def posterior(self, gradient: Floats, precision: Floats) -> tuple[Floats, float]:
        """Return each cell's effect, and the log evidence for having any.

        Both arguments are sums by cell, with a column per output: of the log likelihood's slope where this column
        has no effect, and of its curvature.
        """
        variances = _PRIOR_VARIANCES[:, None]
        evidence, effects = np.zeros(len(variances)), []
        for slopes, weights in zip(gradient.T, precision.T, strict=True):
            centring = np.eye(self.size) - weights / weights.sum()  # the intercept takes the mean, free of charge
            covariance, root = centring @ self.covariance @ centring.T, np.sqrt(weights)
            spreads, directions = np.linalg.eigh(covariance * np.outer(root, root))
            signal = directions.T @ (slopes / np.where(root > 0, root, 1))
            ratios = variances * np.maximum(spreads, 0)
            evidence += (signal**2 * ratios / (1 + ratios) - np.log1p(ratios)).sum(axis=1) / 2
            effects.append(variances * (signal / (1 + ratios)) @ directions.T * root @ covariance * (weights > 0))
        best = int(evidence.argmax())
        free = np.array(effects)[:, best].T
        kept = np.column_stack(list(map(self._simplest_shape, free.T, gradient.T, precision.T)))
        return kept, float(evidence[best] - max(_gain(free, gradient, precision) - _gain(kept, gradient, precision), 0))

    def _simplest_shape(self, effects: Floats, gradient: Floats, precision: Floats) -> Floats:
        """Return the nearest effects that move one way only, unless one bend, or many, fit clearly better."""
        if self.ordered < 2:
            return effects

        def gain(shape: Floats) -> float:
            return _gain(shape, gradient, precision)

        def turning(cell: int, rises: bool) -> Floats:
            """Return effects that rise or fall up to this cell, and go the other way from there."""
            shape = effects.copy()
            for span, way in ((slice(cell), rises), (slice(cell, self.ordered), not rises)):
                if len(shape[span]) > 1:
                    shape[span] = isotonic_regression(shape[span], weights=precision[span] + 1e-12, increasing=way).x
            return shape

        if self.direction:
            return turning(self.ordered, self.direction == "up")
        best = max(turning(self.ordered, True), turning(self.ordered, False), key=gain)
        if gain(effects) - gain(best) <= _CLEAR_BENDS[0][0]:
            return best
        peak, dip = int(effects[: self.ordered].argmax()), int(effects[: self.ordered].argmin())
        with_a_bend = max(turning(peak, True), turning(dip, False), key=gain)
        simpler = best
        for shape, (least, share) in zip((with_a_bend, effects), _CLEAR_BENDS, strict=True):
            best = shape if gain(shape) - gain(simpler) > max(least, share * gain(effects)) else best
            simpler = shape
        return best

    @property
    def has_too_many_ranges(self) -> bool:
        return self.ordered > _MOST_RANGES

    def cheapest_merge(self, effects: Floats, precision: Floats) -> tuple[float, int, int]:
        """Return the log likelihood that the cheapest merge of two cells loses, and those cells."""
        first, second = np.triu_indices(self.size - 1, 1)  # missing is never merged
        are_neighbours = (second == first + 1) & (second < self.ordered) & (self.ordered > 2)
        are_levels = (first >= self.ordered) & self.has_points[second] & (self.of_level is not None)
        first, second = first[are_neighbours | are_levels], second[are_neighbours | are_levels]
        if not len(first):
            return np.inf, 0, 0
        weights = precision[first] * precision[second] / (precision[first] + precision[second])
        losses = (weights * (effects[first] - effects[second]) ** 2).sum(axis=1) / 2
        losses *= self.has_points[first] & self.has_points[second]
        return float(losses.min()), int(first[losses.argmin()]), int(second[losses.argmin()])

    def merge(self, first: int, second: int) -> Floats:
        """Make the first cell part of the second, and return the matrix that adds old cells up into new ones."""
        new_cell = np.arange(self.size) - (np.arange(self.size) > first)
        new_cell[first] = new_cell[second]
        adding = (new_cell == np.arange(self.size - 1)[:, None]).astype(float)
        shares = adding * (self.counts + 1e-9)
        shares /= shares.sum(axis=1, keepdims=True)
        self.covariance, self.of_row = shares @ self.covariance @ shares.T, new_cell[self.of_row]
        self.ordered -= first < self.ordered
        if self.of_level is None:
            del self.edges[first]
        else:
            self.of_level = new_cell[self.of_level]
        return adding

    def codebooks(self, training: Training, scores: Floats) -> Iterator[Codebook]:
        """Yield codebooks whose codes are these scores, with a column per output."""
        names, counts = list(training.target.column_names), self.counts.astype(float)
        if self.of_level is not None:
            levels = training.dataset.feature(self.name).levels
            yield Codebook((self.name,), GROUPS, levels, scores, self.of_level, counts, names)
            return
        # A number with one value and gaps has no edge, and every number falls on one knot.
        axis = Axis(self.name, edges=tuple(self.edges)) if self.edges else Axis(self.name, knots=(0.0,))
        of_number = [*range(self.ordered), -1]
        yield on_axes([axis], RANGES, (scores[of_number], names), counts[of_number])
        if self.codes:  # a special code is read as missing, so its line holds the difference from that
            special, extra = _special_codes(self.codes), scores[self.ordered :] - scores[-1]
            row_of = np.full(self.codes.size, len(special))
            row_of[special] = np.arange(len(special))
            yield Codebook((self.codes.name,), GROUPS, self.codes.levels, extra, row_of, counts[self.ordered :], names)


def _special_codes(codes: Feature | None) -> list[int]:
    return [code for code, level in enumerate(codes.levels) if level != NO_CODE] if codes else []


def _prior(ordered: int, others: int) -> Floats:
    """Return the covariance of cells in an order, followed by independent cells."""
    covariance = np.eye(ordered + others) / 4
    if ordered:
        places = np.linspace(-0.5, 0.5, ordered) * (ordered > 1)
        walk = (np.add.outer(np.abs(places), np.abs(places)) - np.abs(np.subtract.outer(places, places))) / 2
        covariance[:ordered, :ordered] = walk + _TREND * np.outer(places, places) + _JUMPS * np.eye(ordered)
    return covariance


def _gain(effects: Floats, gradient: Floats, precision: Floats) -> float:
    """Return the log likelihood that these effects gain over none."""
    return float((gradient * effects - precision * effects**2 / 2).sum())
