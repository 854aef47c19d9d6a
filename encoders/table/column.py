"""A table after reading: each column typed, and held as codes into its distinct texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from encoders.arrays import Floats, Ints, Mask, Texts
from encoders.messages import unknown
from encoders.table.numbers import is_missing_marker, number_name
from encoders.table.options import ReadOptions
from encoders.table.spelling import natural_key

Kind = Literal["text", "number", "date"]
MISSING, UNSEEN = "(missing)", "(unseen)"


@dataclass(frozen=True, eq=False)
class Levels:
    """A column seen as categories, in natural order. A missing cell has the code `len(names)`."""

    names: tuple[str, ...]
    codes: Ints

    @cached_property
    def counts(self) -> Ints:
        """Rows per level, then the missing rows."""
        return np.bincount(self.codes, minlength=len(self.names) + 1)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    codes: Ints  # per row, an index into `texts` and `values`
    texts: Texts
    values: Floats  # the number or moment that each text stands for; NaN if none
    order: tuple[str, ...] = ()  # the levels' order, where the source declares one
    memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def numbers(self) -> Floats:
        return self.values[self.codes]

    @cached_property
    def absent(self) -> Mask:
        """Per text, whether it counts as missing."""
        return np.asarray(pc.equal(self.texts, "")) if self.kind == "text" else np.isnan(self.values)

    @cached_property
    def missing(self) -> int:
        return int(self.absent[self.codes].sum()) if self.absent.any() else 0

    @cached_property
    def distinct(self) -> int:
        if self.kind == "text":
            return int((~self.absent).sum())
        ascending = np.sort(self.values[~self.absent])
        return int(np.count_nonzero(np.diff(ascending))) + bool(len(ascending))

    @cached_property
    def is_whole(self) -> bool:
        known = self.values[~self.absent]
        return self.kind == "number" and bool((known == np.floor(known)).all())

    @cached_property
    def levels(self) -> Levels:
        """Numbers go by value, so "1" and "1.0" are one level; words among them stay levels too."""
        numbered = np.isfinite(self.values) & (self.kind != "text")
        values, first, ranks = np.unique(self.values[numbered], return_index=True, return_inverse=True)
        if self.kind == "date":
            names = self.texts.filter(numbered).take(first).to_pylist()
        else:
            names = [number_name(value) for value in values.tolist()]
        worded = ~self.absent if self.kind == "text" else ~numbered & ~is_missing_marker(self.texts)
        words = self.texts.filter(worded).to_pylist()
        rank = {word: len(names) + index for index, word in enumerate(sorted(set(words), key=natural_key))}
        code_of = np.full(len(self.texts), len(names) + len(rank), dtype=np.int32)
        code_of[numbered] = ranks
        code_of[worded] = [rank[word] for word in words]
        return Levels((*names, *rank), code_of[self.codes])

    @cached_property
    def classes(self) -> Levels:
        """The levels of a target. A stray word among its numbers is missing, not a class."""
        if self.kind == "text":
            return self.levels
        return Levels(self.levels.names[: self.distinct], np.minimum(self.levels.codes, self.distinct))

    def cells(self, rows: Ints | slice) -> pd.Series:
        """The rows as they were understood: numbers, moments or text, with gaps where missing."""
        codes = self.codes[rows]
        if self.kind == "text":
            return self.texts.take(codes).to_pandas().mask(self.absent[codes])
        values = pd.Series(self.values[codes])
        if self.kind == "date":
            return pd.to_datetime(values, unit="s")
        return values.astype("Int64") if self.is_whole and values.abs().max() < 2**53 else values


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: dict[str, Column]
    rows: int
    options: ReadOptions  # as settled while reading
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns.values())

    def __getitem__(self, name: str) -> Column:
        if name in self.columns:
            return self.columns[name]
        alike = [column for column in self if column.name.casefold() == name.strip().casefold()]
        if len(alike) != 1:
            raise unknown("column", name, self.columns)
        return alike[0]

    def frame(self, rows: Ints | slice = slice(None)) -> pd.DataFrame:
        return pd.DataFrame({column.name: column.cells(rows) for column in self})


def joint_levels(parts: Sequence[tuple[Ints, Sequence[str]]]) -> tuple[Ints, tuple[str, ...]]:
    """Codes and names for the combinations that occur, given each column's codes and labels."""
    codes = np.zeros(len(parts[0][0]), dtype=np.int64)
    for part, labels in parts:
        codes = pd.factorize(codes * len(labels) + part, sort=True)[0]
    example = np.empty(codes.max() + 1, dtype=int)
    example[codes] = np.arange(len(codes))
    named = [np.array(labels, dtype=object)[part[example]] for part, labels in parts]
    return codes.astype(np.int32), tuple(" × ".join(names) for names in zip(*named, strict=True))
