"""What the encoders and models work on: integer codes, numbers and a target."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from encoders.arrays import Floats, Ints, Texts
from encoders.messages import InputError, counted, quote, unknown
from encoders.notes import About, Note, note
from encoders.table.column import MISSING, UNSEEN, Column, Table, joint_levels
from encoders.table.dates import DAY
from encoders.table.numbers import LARGEST
from encoders.table.suggesting.roles import MOST_CLASSES
from encoders.table.tags import Tags, Task


@dataclass(frozen=True, eq=False)
class Feature:
    """A categorical column. With k levels, code k is missing and code k + 1 is a level never met."""

    name: str
    levels: tuple[str, ...]
    codes: Ints
    ranked: int = 0  # the first `ranked` levels are in a declared order; 0 for a nominal column
    memo: dict[Any, Any] = field(default_factory=dict, repr=False)  # for work that depends on names alone

    @property
    def missing_code(self) -> int:
        return len(self.levels)

    @property
    def size(self) -> int:
        return len(self.levels) + 2

    @property
    def labels(self) -> tuple[str, ...]:
        return (*self.levels, MISSING, UNSEEN)


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    task: Task
    values: Floats  # the number, or the index of the class; 1 is the positive class
    classes: tuple[str, ...] = ()
    is_logged: bool = False  # `values` are the amounts' natural logarithms

    @cached_property
    def columns(self) -> Floats:
        """What level statistics average, one row each: the value itself, or a flag per class."""
        if self.task == "multiclass":
            return (self.values == np.arange(len(self.classes))[:, None]).astype(float)
        return self.values[None, :]

    @property
    def column_names(self) -> tuple[str, ...]:
        return self.classes if self.task == "multiclass" else ("",)

    def take(self, rows: Ints) -> "Target":
        return replace(self, values=self.values[rows])

    def logged(self) -> "Target":
        if self.is_logged:
            return self
        if self.task != "regression":
            raise InputError(f"A log target needs amounts, and {quote(self.name)} holds classes.", "log_target")
        if lacking := np.count_nonzero(self.values <= 0):
            rows = counted(int(lacking), "row")
            raise InputError(f"{quote(self.name)} is zero or less in {rows}, so it has no logarithm.", "log_target")
        return replace(self, values=np.log(self.values), is_logged=True)


@dataclass(frozen=True, eq=False)
class Dataset:
    features: tuple[Feature, ...]
    number_names: tuple[str, ...]
    numbers: Floats  # one row per numeric column; NaN where missing
    target: Target | None
    table_rows: Ints  # where each row sits in the table
    groups: Ints | None = None
    times: Floats | None = None  # days since 1970 for dates, else the column's own numbers
    times_are_dates: bool = False
    notes: tuple[Note, ...] = ()
    texts: tuple[Feature, ...] = ()  # free text; its levels are whole cells, so they are never shown or saved
    trends: tuple[str, ...] = ()  # the numeric columns that count the days elapsed
    unused: dict[str, str] = field(default_factory=dict)  # the table's columns that are left out, and why

    @property
    def input_names(self) -> list[str]:
        """The categorical, numeric and text columns."""
        return [*(each.name for each in self.features), *self.number_names, *(each.name for each in self.texts)]

    @property
    def rows(self) -> int:
        return len(self.table_rows)

    @property
    def required_target(self) -> Target:
        if self.target is None:
            raise InputError("No target is chosen. Choose the column to predict.", "target")
        return self.target

    def require_inputs(self) -> None:
        if not self.input_names:
            raise InputError("No column is tagged nominal, ordinal, numeric or text, so there is nothing to encode.")

    def take(self, rows: Ints) -> "Dataset":
        return replace(
            self,
            features=tuple(replace(feature, codes=feature.codes[rows], memo={}) for feature in self.features),
            numbers=self.numbers[:, rows],
            texts=tuple(replace(text, codes=text.codes[rows]) for text in self.texts),
            target=self.target and self.target.take(rows),
            table_rows=self.table_rows[rows],
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
        )

    def split_by(self, groups: Any, times: Any) -> "Dataset":
        """Return the dataset with groups or times as scikit-learn passes them: one for each row, or nothing."""
        return replace(
            self,
            groups=None if groups is None else pd.factorize(np.asarray(groups), use_na_sentinel=False)[0],
            times=None if times is None else pd.Series(times).rank(method="dense").to_numpy(),
        )

    def sample(self, rows: int, seed: int = 0) -> "Dataset":
        """Return at most this many rows, drawn at random."""
        if rows >= self.rows:
            return self
        return self.take(np.sort(np.random.default_rng(seed).choice(self.rows, rows, replace=False)))

    def frame(self) -> pd.DataFrame:
        """Return the columns that models use, with each categorical column's levels in order."""
        columns: dict[str, Any] = dict(zip(self.number_names, self.numbers, strict=True))
        for feature in (*self.features, *self.texts):
            codes = np.where(feature.codes == feature.missing_code, -1, feature.codes)
            columns[feature.name] = pd.Categorical.from_codes(codes, feature.levels, ordered=bool(feature.ranked))
        return pd.DataFrame(columns)

    def feature(self, *names: str) -> Feature:
        """Return one categorical or text column, or the joint level of two categorical ones."""
        by_name = {feature.name: feature for feature in (*self.features, *self.texts)}
        if absent := [name for name in names if name not in by_name]:
            raise unknown("categorical column", absent[0], by_name)
        first = by_name[names[0]]
        if len(names) > 1 and names not in first.memo:
            parts = [(by_name[name].codes, by_name[name].labels) for name in names]
            codes, levels = joint_levels(parts)
            first.memo[names] = Feature(" × ".join(names), levels, codes)
        return first.memo[names] if len(names) > 1 else first


def build_dataset(table: Table, tags: Tags) -> Dataset:
    """Return the models' inputs under complete tags. Rows that cannot be scored are left out, with a note."""
    if tags.group and tags.time:
        raise InputError("A split goes by groups or by time, not both. Choose one.")
    if tags.target and tags.target in (tags.group, tags.time):
        raise InputError("The target cannot also decide the splits. Choose another group or time column.")
    usable, target = np.ones(table.rows, dtype=bool), None
    notes: list[Note] = []
    if tags.target:
        target, notes = _target(table[tags.target], tags)
        usable &= np.isfinite(target.values)
    times = None
    if tags.time:
        times = column_numbers(table[tags.time]) / (DAY if table[tags.time].kind == "date" else 1)
    if times is not None and (undated := usable & np.isnan(times)).any():
        notes.append(note(About.NO_TIME, tags.time, rows=int(undated.sum())))
        usable &= ~undated
    rows = np.flatnonzero(usable)
    if not len(rows):
        raise InputError("No row has both a target and a time. Choose other columns.")
    kept = slice(None) if usable.all() else rows

    names = tags.having("numeric")
    numbers = np.empty((len(names), len(rows)))
    for index, name in enumerate(names):
        numbers[index] = column_numbers(table[name])[kept]
        if table[name].kind == "text" and (lost := int(np.isnan(numbers[index]).sum()) - table[name].missing) > 0:
            notes.append(note(About.TEXT_AS_NUMBERS, name, cells=lost))
    return Dataset(
        features=tuple(_feature(table[name], tags, kept) for name in tags.having("nominal", "ordinal")),
        number_names=tuple(names),
        numbers=numbers,
        target=target and target.take(rows),
        table_rows=rows,
        groups=_groups(table[tags.group])[kept] if tags.group else None,
        times=None if times is None else times[kept],
        times_are_dates=bool(tags.time and table[tags.time].kind == "date"),
        notes=tuple(notes),
        texts=tuple(text_feature(name, table[name].texts, table[name].codes[kept]) for name in tags.having("text")),
        trends=tuple(name for name in names if table[name].made_by == "elapsed"),
    )


def text_feature(name: str, cells: Texts, codes: Ints) -> Feature:
    """Return a column of free text, from its distinct cells and each row's index among them."""
    is_filled = np.asarray(pc.not_equal(cells, ""))
    code_of = np.where(is_filled, np.cumsum(is_filled) - 1, is_filled.sum())
    return Feature(name, tuple(cells.filter(is_filled).to_pylist()), code_of[codes].astype(np.int32))


def holds_numbers(column: Column) -> bool:
    """Return whether the column is empty, or any of its cells can be read as a number or a date."""
    return column.kind != "text" or not column.distinct or not np.isnan(column.format.values(column.texts)).all()


def possible_tasks(target: Column) -> list[Task]:
    if target.distinct > MOST_CLASSES:
        return ["regression"] if holds_numbers(target) else ["binary"]  # one class against the rest
    tasks: list[Task] = ["binary", "multiclass"] if target.distinct > 2 else ["binary"]
    return [*tasks, "regression"] if holds_numbers(target) else tasks


def column_numbers(column: Column) -> Floats:
    if column.kind != "text":
        return column.numbers
    values = column.format.values(column.texts)
    if np.isnan(values).all() and column.distinct:
        raise InputError(f"{quote(column.name)} holds no numbers or dates. Give it another role.")
    return values[column.codes]


def _feature(column: Column, tags: Tags, rows: Ints | slice) -> Feature:
    levels = column.levels
    if column.name not in tags.orders:
        return Feature(column.name, levels.names, levels.codes[rows])
    order = tags.orders[column.name]
    names = (*order, *tags.unranked[column.name])
    position = {name: code for code, name in enumerate(names)}
    recode = np.array([*(position[name] for name in levels.names), len(names)], dtype=np.int32)
    return Feature(column.name, names, recode[levels.codes[rows]], len(order))


def _groups(column: Column) -> Ints:
    """Return each row's group. A row without one is a group of its own."""
    codes = column.codes if column.kind == "text" else pd.factorize(column.values)[0][column.codes]
    return np.where(column.absent[column.codes], len(column.cells) + np.arange(len(codes)), codes)


def _is_mostly_too_large(texts: tuple[str, ...]) -> bool:
    """Such numbers are read as text."""
    return bool((pd.to_numeric(pd.Series(texts[:1_000]), "coerce").abs() > LARGEST).mean() > 0.5)


def _target(column: Column, tags: Tags) -> tuple[Target, list[Note]]:
    name, notes = quote(column.name), []
    if column.kind == "text" and _is_mostly_too_large(column.classes.names):
        raise InputError(f"The target {name} is too large to square its errors. Divide it by a constant.")
    if column.distinct < 2:
        held = "one value" if column.distinct else "no value, or only numbers too large to square"
        raise InputError(f"The target {name} has {held}. Choose another column.")
    if tags.task == "regression":
        target = Target(column.name, "regression", column_numbers(column))
        missing = int(np.isnan(target.values).sum())
        if 0 < np.nanmax(np.abs(target.values), initial=0) < 1 / LARGEST:
            raise InputError(f"The target {name} is too near zero to square its errors. Multiply it by a constant.")
    elif column.distinct > MOST_CLASSES and tags.task != "binary":
        raise InputError(
            f"The target {name} has {column.distinct:,} classes, and the limit is {MOST_CLASSES}. "
            "Choose another column, or treat numbers as a regression."
        )
    else:
        names, counts = column.classes.names, column.classes.counts
        missing = int(counts[-1])
        if tags.task == "binary":
            others = [each for each in names if each != tags.positive]
            classes: tuple[str, ...] = (
                others[0] if len(others) == 1 else f"not {tags.positive}",
                str(tags.positive),
            )
            value_of = [float(each == tags.positive) for each in names]
        else:
            classes = tuple(each for each, count in zip(names, counts, strict=False) if count > 1)
            value_of = [classes.index(each) if each in classes else np.nan for each in names]
            if lone := [each for each in names if each not in classes]:
                notes.append(note(About.LONE_CLASSES, column.name, rows=len(lone), classes=lone))
            if len(classes) < 2:
                raise InputError(f"The target {name} needs two classes that occur more than once. Choose another.")
        values = np.array([*value_of, np.nan])[column.classes.codes]
        target = Target(column.name, "binary" if len(classes) == 2 else "multiclass", values, classes)
    if missing:
        notes.append(note(About.NO_TARGET, column.name, rows=missing))
    return target, notes
