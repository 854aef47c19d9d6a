"""Tell codes from quantities by how often each whole number occurs.

Neighbouring values of a quantity are about as common as each other, apart from heaps at round
numbers. Codes are handed out arbitrarily, so a code's count says nothing about the next one's.
"""

from dataclasses import dataclass

import numpy as np

from encoders.arrays import Floats, Mask
from encoders.table.column import Column

_NOTHING = (0, 99, 999, 9999)  # what a quantity holds where there is none to measure
_NOISE = 3  # standard deviations by which counts must differ before the difference is believed


@dataclass(frozen=True, eq=False)
class Histogram:
    values: Floats  # ascending
    counts: Floats

    @classmethod
    def of(cls, column: Column) -> "Histogram":
        known = ~column.absent
        values, position = np.unique(column.values[known], return_inverse=True)
        return cls(values, np.bincount(position, column.counts[known]).astype(float))

    def share(self, chosen: Mask) -> float:
        """Return the share of rows that hold the chosen values."""
        return float(self.counts[chosen].sum() / self.counts.sum())

    def looks_like_years(self) -> bool:
        return self.share((self.values >= 1800) & (self.values <= 2100)) > 0.99

    def is_numbered_list(self) -> bool:
        """Return whether the values run 1, 2, 3 or 0, 1, 2 with few gaps, as codes, ratings and counts all do."""
        return bool(self.values[0] in (0, 1) and len(self.values) >= 0.8 * self.values[-1])

    def is_flat(self) -> bool:
        """Return whether no value is much commoner than another, in enough rows to tell."""
        mean = self.counts.mean()
        return bool(mean >= 20 and self.counts.std() < 0.1 * mean + 1.5 * np.sqrt(mean))

    def tails_off(self) -> bool:
        """Return whether the values start at 0 and thin out to a rare highest one, as counts do."""
        is_long = self.values[0] == 0 and len(self.values) > 4 and self.is_numbered_list()
        return bool(is_long and self.turns() <= 1 and self.counts[-1] < self.counts.max() / 10)

    def turns(self) -> int:
        """Return how often the counts switch between rising and falling. One hill or valley has one turn."""
        steps = np.diff(self.counts)
        directions = np.sign(steps[np.abs(steps) > _NOISE * np.sqrt(self.counts[1:] + self.counts[:-1])])
        return int(np.count_nonzero(np.diff(directions)))

    def neighbours_are_alike(self) -> bool:
        """Return whether common values lie beside common ones, even if the outline is ragged."""
        deviations = np.log(self.counts + 1) - np.log(self.counts + 1).mean()
        return bool(deviations[1:] @ deviations[:-1] > 0.3 * (deviations @ deviations))

    def spikes(self) -> Mask:
        """Return which values are far commoner than both of their neighbours."""
        middle, beside = self.counts[1:-1], np.maximum(self.counts[:-2], self.counts[2:])
        return np.pad((middle > 2 * beside) & (middle - beside > _NOISE * np.sqrt(middle + beside)), 1)

    def heaps_like_a_quantity(self) -> bool:
        """Return whether values heap at zero, at fives, dozens or weeks, or at even numbers, as counts do."""
        if self.share(np.isin(self.values, _NOTHING)) > 0.5:
            return True
        commonest = self.values[np.argsort(-self.counts, kind="stable")[:10]]
        if any((commonest % step == 0).mean() >= 0.7 for step in (5, 6, 7, 8)):
            return True
        spikes = self.spikes()
        if spikes.sum() < 3:
            return False
        fives, evens = ((self.values[spikes] % step == 0).mean() for step in (5, 2))
        # Codes may all be even too, but then there are no odd values in between.
        dense = len(self.values) > 0.5 * (self.values[-1] - self.values[0])
        return bool(fives > 0.7 or (evens >= 0.85 and (dense or self.share(spikes) < 0.5)))

    def usual_digits(self) -> int:
        """Return the number of digits that nearly all rows share, or 0. Quantities seldom keep to one length."""
        digits = np.log10(np.clip(self.values, 1, 1e300)).astype(int) + 1
        rows = np.bincount(digits, self.counts)
        return int(rows.argmax()) if rows.max() >= 0.9 * rows.sum() else 0

    def is_sparse(self) -> bool:
        """Return whether a few values, far apart, come back again and again."""
        span = self.values[-1] - self.values[0]
        return bool(np.median(self.counts) >= 3 and len(self.values) < span / 10)
