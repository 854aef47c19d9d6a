"""Per-level sums of the target, and cross-fitting for any statistic built on them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from encoders.arrays import Floats, Ints
from encoders.methods.codebook import LevelValues
from encoders.methods.training import Training, TrainingColumn


@dataclass(frozen=True)
class Sums:
    """One target column over k levels and one empty level, whose code serves for unseen levels."""

    count: Floats
    total: Floats  # of the target less `prior`, which keeps large amounts precise
    squares: Floats
    prior: float
    rows: float
    variance: float  # over all rows

    @property
    def seen(self) -> Floats:
        return self.count[self.count > 0]

    def mean(self, smoothing: float = 0) -> Floats:
        return self.prior + self.total / np.maximum(self.count + smoothing, 1e-300) * (self.count > 0)

    @property
    def scatter(self) -> Floats:
        """Each level's sum of squares around its own mean."""
        return np.maximum(self.squares - self.total**2 / np.maximum(self.count, 1), 0)


def _centred(count: Floats, total: Floats, squares: Floats, centre: float) -> Sums:
    """Return `Sums` from those of the target less `centre`. Rows without a rank count in the prior alone."""
    rows = count.sum()
    shift = total.sum() / max(rows, 1)
    squares, total = squares - 2 * shift * total + count * shift**2, total - count * shift
    variance = max(squares.sum(), 0) / max(rows - 1, 1)
    count = count.copy()
    count[-1] = total[-1] = squares[-1] = 0
    return Sums(count, total, squares, centre + shift, rows, variance)


def _tally(cells: Ints, size: int, outcome: Floats, flags: bool) -> tuple[Floats, float]:
    """Return the count, total and squares per cell, and the centre that was taken off the outcome."""
    count = np.bincount(cells, minlength=size)
    if flags:
        total = np.bincount(cells, outcome, size)
        return np.array([count, total, total]), 0.0
    centre = float(outcome.mean())
    centred = outcome - centre
    return np.array([count, np.bincount(cells, centred, size), np.bincount(cells, centred**2, size)]), centre


def sums_of(ranks: Ints, size: int, outcome: Floats, *, flags: bool = False) -> Sums:
    tally, centre = _tally(ranks, size, outcome, flags)
    return _centred(tally[0], tally[1], tally[2], centre)


def level_sums(column: TrainingColumn, training: Training) -> list[Sums]:
    flags, ranks = training.target.task != "regression", column.ranks
    return [sums_of(ranks, column.k + 1, outcome, flags=flags) for outcome in training.target.columns]


def cross_fitted(
    column: TrainingColumn,
    training: Training,
    statistic: Callable[..., Floats],
    outcomes: Floats | None = None,
    tune: Callable[[Sums], float] | None = None,
) -> LevelValues:
    """Return the statistic per level from all training rows, and per training row from the other inner parts.

    `tune` picks the statistic's second argument once, from all training rows. Picked per part,
    it would put training values and the codebook on different scales.
    """
    part_of, sources = training.inner
    size = column.k + 1
    cells = part_of * size + column.ranks
    flags = outcomes is None and training.target.task != "regression"
    books, by_part = [], []
    for outcome in training.target.columns if outcomes is None else outcomes:
        tally, centre = _tally(cells, len(sources) * size, outcome, flags)
        tally = tally.reshape(3, len(sources), size)
        summed = tally.sum(axis=1)
        whole = _centred(summed[0], summed[1], summed[2], centre)
        tuned = (tune(whole),) if tune else ()
        book = statistic(whole, *tuned)
        books.append(book)
        if training.options.cross_fit:
            learned = (sources @ tally).swapaxes(0, 1)
            by_part.append(
                [
                    statistic(_centred(count, total, squares, centre), *tuned)
                    if count.any()
                    else np.full(size, book[-1])
                    for count, total, squares in learned
                ]
            )
    return as_codes(training, np.array(books), np.array(by_part), cells)


def as_codes(training: Training, books: Floats, by_part: Floats, cells: Ints) -> LevelValues:
    """Return codes from `books`, with a row per target column, and `by_part`, the same for each inner part."""
    own = by_part.reshape(len(books), -1).take(cells, axis=1).T if by_part.size else None
    return LevelValues(books.T[:-1], training.target.column_names, unseen=books[:, -1], training=own)
