"""A table after reading: each column typed, and held as codes into its distinct cells."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from encoders.arrays import Floats, Ints, Mask, Texts
from encoders.messages import unknown
from encoders.notes import Note
from encoders.table.formats import Format, Kind
from encoders.table.numbers import is_missing_marker, matches, number_name
from encoders.table.options import ReadOptions
from encoders.table.spelling import natural_key
from encoders.table.tags import DerivationKind, FittedDerivation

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

    def array(self, rows: Ints | slice) -> Texts:
        return pa.array([*self.names, None], pa.string()).take(self.codes[rows])


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    format: Format
    codes: Ints  # per row, an index into `cells` and `values`
    cells: pa.Array  # the distinct ones: texts, or a frame's numbers
    values: Floats  # the number or moment that each stands for; NaN if none
    order: tuple[str, ...] = ()  # the levels' order, where the source declares one
    categorical: bool = False  # the source declares it so
    derivation: FittedDerivation | None = None
    merges: dict[str, str] = field(default_factory=dict)  # levels that the user joined to others
    spellings: tuple[str, ...] = ()  # texts that were read as another spelling of a level
    missing_codes: tuple[float, ...] = ()  # numbers such as -999, whose cells have no value here
    memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def kind(self) -> Kind:
        return self.format.kind

    @property
    def made_by(self) -> DerivationKind | None:
        return self.derivation.derivation.kind if self.derivation else None

    @cached_property
    def texts(self) -> Texts:
        return self.cells.cast(pa.string()).fill_null("")

    @property
    def numbers(self) -> Floats:
        return self.values[self.codes]

    @cached_property
    def absent(self) -> Mask:
        """Per text, whether it counts as missing."""
        return np.asarray(pc.equal(self.texts, "")) if self.kind == "text" else np.isnan(self.values)

    @cached_property
    def counts(self) -> Ints:
        """The number of rows of each distinct cell."""
        return np.bincount(self.codes, minlength=len(self.cells))

    @cached_property
    def missing(self) -> int:
        return int(self.counts[self.absent].sum()) if self.absent.any() else 0

    @cached_property
    def number_spellings(self) -> list[list[str]]:
        """The groups of levels that are one number, such as 1.1 and 1.10."""
        if self.format.typed or self.kind == "date":
            return []
        texts = self.texts.filter(matches(self.texts, r"^[-+]?[\d.,]{1,15}$"))
        spellings = pd.Series(texts.to_pandas().array, index=self.format.values(texts))
        shared = spellings[spellings.index.duplicated(keep=False)]
        return [sorted(group) for _, group in shared.groupby(level=0)]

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
        """Each spelling is a level, so 1.1 and 1.10 are two. Numbers go by value, and words among them follow."""
        has_level = ~self.absent if self.kind == "text" else ~self.absent | ~is_missing_marker(self.texts)
        names = self.texts.filter(has_level).to_pylist()
        values = self.values[has_level].tolist()
        if self.format.typed and pa.types.is_floating(self.cells.type):
            names = [number_name(float(name)) for name in names]  # a float32's 0.1 stays 0.1
        value_of = dict(zip(names, values, strict=True))
        numbers = sorted((name for name, value in value_of.items() if not math.isnan(value)), key=value_of.__getitem__)
        words = sorted((name for name, value in value_of.items() if math.isnan(value)), key=natural_key)
        rank = {name: code for code, name in enumerate([*numbers, *words])}
        code_of = np.full(len(self.cells), len(rank), dtype=np.int32)
        code_of[has_level] = [rank[name] for name in names]
        return Levels(tuple(rank), code_of[self.codes])

    @cached_property
    def classes(self) -> Levels:
        """The levels of a target. Numbers go by value, and a stray word among them is missing, not a class."""
        if self.kind == "text":
            return self.levels
        values, first, ranks = np.unique(self.values[~self.absent], return_index=True, return_inverse=True)
        dates = self.texts.filter(~self.absent).take(first) if self.kind == "date" else None
        names = [number_name(value) for value in values.tolist()] if dates is None else dates.to_pylist()
        code_of = np.full(len(self.cells), len(names), dtype=np.int32)
        code_of[~self.absent] = ranks
        return Levels(tuple(names), code_of[self.codes])

    def array(self, rows: Ints | slice = slice(None)) -> pa.Array:
        """Return the rows as they were understood: numbers, moments or text, with nulls where missing."""
        if self.kind == "text":
            return pc.if_else(self.absent, None, self.texts).take(self.codes[rows])
        if self.kind == "date":
            return pa.array(pd.to_datetime(self.values, unit="s")).take(self.codes[rows])
        fits_integers = self.is_whole and np.nanmax(np.abs(self.values), initial=0) < 2**53
        numbers = pa.array(self.values, from_pandas=True).take(self.codes[rows])
        return numbers.cast(pa.int64()) if fits_integers else numbers


def text_column(name: str, labels: Sequence[str], codes: Ints, **more: Any) -> Column:
    """Return a column of these labels, less repeated and unused ones. The code after the last means missing."""
    label_codes, distinct = pd.factorize(np.array([*labels, ""], dtype=object))
    codes, used = pd.factorize(label_codes[codes])
    texts = pa.array(distinct[used], pa.string())
    return Column(name, Format(merge_case="none"), codes.astype(np.int32), texts, np.full(len(texts), np.nan), **more)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: dict[str, Column]
    lines: Ints  # the line of the file that each row starts on
    options: ReadOptions  # as settled while reading
    notes: tuple[Note, ...] = ()
    sheets: tuple[str, ...] = ()
    memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def rows(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns.values())

    def __getitem__(self, name: str) -> Column:
        if column := self.find(name):
            return column
        raise unknown("column", name, self.columns)

    def find(self, name: str) -> Column | None:
        """Return the column of this name, or failing that, of this name in another letter case."""
        if name in self.columns:
            return self.columns[name]
        alike = [column for column in self if column.name.casefold() == name.strip().casefold()]
        return alike[0] if len(alike) == 1 else None

    def only(self, names: Iterable[str]) -> "Table":
        return replace(self, columns={name: self.columns[name] for name in names})

    def frame(self, rows: Ints | slice = slice(None), as_levels: Collection[str] = ()) -> pd.DataFrame:
        """Return the rows as a frame. The columns in `as_levels` keep their spelling even if they hold numbers."""
        table = pa.table(
            {each.name: each.levels.array(rows) if each.name in as_levels else each.array(rows) for each in self}
        )
        return table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)


def joint_levels(parts: Sequence[tuple[Ints, Sequence[str]]]) -> tuple[Ints, tuple[str, ...]]:
    """Return codes and names for the combinations that occur, given each column's codes and labels."""
    codes = np.zeros(len(parts[0][0]), dtype=np.int64)
    for part, labels in parts:
        codes = pd.factorize(codes * len(labels) + part, sort=True)[0]
    example = np.empty(codes.max() + 1, dtype=int)
    example[codes] = np.arange(len(codes))
    named = [np.array(labels, dtype=object)[part[example]] for part, labels in parts]
    return codes.astype(np.int32), tuple(" × ".join(names) for names in zip(*named, strict=True))
