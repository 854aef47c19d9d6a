"""What the accounts share: the chosen row's facts, and how numbers are written."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from encoders.lessons.toy import Example
from encoders.methods.sums import Sums, level_sums

MOST_TERMS = 8


def number(value: float | np.floating) -> str:
    """Return a number with three decimals, or with three digits of a small number."""
    plain = float(value)
    rounded = float(f"{plain:.3g}") if 1e-9 < abs(plain) < 0.1 else round(plain, 3)
    return f"{rounded + 0.0:.10g}".replace("-", "−")


def numbers(values: Iterable[float], between: str = ", ") -> str:
    return between.join(map(number, values))


def first_terms(terms: Iterable[str]) -> str:
    listed = list(terms)
    return ", ".join(listed if len(listed) <= MOST_TERMS else [*listed[:MOST_TERMS], "…"])


class Row:
    def __init__(self, example: Example, row: int) -> None:
        self.training, self.book, self.parameters = example.training, example.book, example.parameters
        self.row, self.values = row, example.values[row]
        self.column = self.training.column(*self.book.sources)
        self.rank, self.k = int(self.column.ranks[row]), self.column.k
        self.level, self.y = self.column.names[self.rank], self.training.target.values
        self.same = self.column.ranks == self.rank
        self.n, self.total, self.prior = int(self.same.sum()), self.y[self.same].sum(), self.y.mean()

    @property
    def result(self) -> str:
        written = first_terms(map(number, self.values))
        return written if len(self.values) == 1 else f"[{written}]"

    @cached_property
    def sums(self) -> Sums:
        return level_sums(self.column, self.training)[0]


Account = Callable[[Row], list[str]]
