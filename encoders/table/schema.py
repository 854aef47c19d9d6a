"""How the training table was read and tagged, as a plain value. New rows go through it, and nothing is guessed."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc

from encoders.arrays import Floats, Ints, Texts
from encoders.table.column import Column
from encoders.table.dataset import Dataset, Feature, column_numbers
from encoders.table.dates import DAY_COUNTS
from encoders.table.derive import reads_levels
from encoders.table.formats import Format
from encoders.table.matching import KnownLevels
from encoders.table.numbers import matches
from encoders.table.options import ReadOptions
from encoders.table.ranges import equal_edges
from encoders.table.tagging import TaggedTable
from encoders.table.tags import FittedDerivation, Role

_FOLDS = 5
_SIGN = r"(?P<sign>[%\p{Sc}])"


@dataclass(frozen=True)
class Histogram:
    """A numeric column's training values, in about ten equally full ranges that each include their upper edge."""

    edges: tuple[float, ...]
    counts: tuple[int, ...]
    medians: tuple[float, ...]

    @classmethod
    def of(cls, numbers: Floats) -> "Histogram":
        ascending = np.sort(numbers[~np.isnan(numbers)])
        edges = np.unique([*equal_edges(ascending, 10), ascending[-1]])
        ends = np.searchsorted(ascending, edges, side="right")
        counts = np.diff(ends, prepend=0)
        return cls(tuple(edges.tolist()), tuple(counts.tolist()), tuple(ascending[ends - 1 - counts // 2].tolist()))


@dataclass(frozen=True)
class ColumnSchema:
    name: str
    role: Role
    format: Format = field(default_factory=Format)
    levels: tuple[str, ...] = ()  # in order
    ranked: int = 0  # how many of them have a rank
    merges: dict[str, str] = field(default_factory=dict)
    derivation: FittedDerivation | None = None
    spellings: tuple[str, ...] = ()  # other ways in which training wrote its levels; SQL knows only these
    missing_codes: tuple[float, ...] = ()  # numbers such as -999, which count as missing

    # What was usual in training, to tell when new rows differ.
    counts: tuple[int, ...] = ()  # rows per level
    missing: int = 0
    unseen_share: float = 0.0  # of held-out rows, whose level no other row had
    range: tuple[float, float] | None = None
    whole: bool = False  # no number had a fraction
    signs: tuple[str, ...] = ()  # such as % or $ beside the numbers, and "" if some had none
    histogram: Histogram | None = None

    @property
    def is_categorical(self) -> bool:
        return self.role in ("nominal", "ordinal")

    @cached_property
    def known(self) -> KnownLevels:
        return KnownLevels(self.levels, self.format, self.merges, self.missing > 0)


@dataclass(frozen=True)
class Schema:
    columns: tuple[ColumnSchema, ...]  # in the table's order, the derived ones last
    reading: ReadOptions
    rows: int
    ids: tuple[str, ...] = ()
    renames: dict[str, str] = field(default_factory=dict)  # other names under which a column may come

    def __repr__(self) -> str:
        return f"<Schema of {len(self.columns)} columns>"

    @cached_property
    def by_name(self) -> dict[str, ColumnSchema]:
        return {column.name: column for column in self.columns}

    @cached_property
    def in_file(self) -> tuple[ColumnSchema, ...]:
        return tuple(column for column in self.columns if column.derivation is None)


def schema_of(tagged: TaggedTable, dataset: Dataset, left_out: Collection[str] = ()) -> Schema:
    """Return the schema. Of columns that models do not see or that are `left_out`, it has only name and format."""
    tags, table = tagged.tags, tagged.table
    roles: dict[str, Role] = tags.roles | dict.fromkeys(left_out, "ignore")
    as_levels = {name for name, role in roles.items() if role in ("nominal", "ordinal")}
    as_numbers = {name for name, role in roles.items() if role == "numeric"}
    for column in reversed(list(table)):
        if column.derivation and column.name in as_levels | as_numbers:
            derivation = column.derivation.derivation
            (as_levels if reads_levels(derivation) else as_numbers).update(derivation.sources)

    features, fold_of = {feature.name: feature for feature in dataset.features}, _folds(dataset)
    columns = []
    for column in table:
        name = column.name
        usual: dict[str, Any] = {"missing_codes": column.missing_codes}
        if roles[name] == "text":
            usual["missing"] = column.missing
        if name in as_numbers:
            usual |= _usual_numbers(column)
        if name in as_levels:
            feature = features.get(name)
            usual |= _usual_levels(column, feature, fold_of) if feature else _levels_of_a_source(column)
        kept = column.merges.values() if name == tags.target else usual.get("levels", ())
        merges = {old: new for old, new in column.merges.items() if not new or new in kept}
        columns.append(
            ColumnSchema(name, roles[name], column.format, merges=merges, derivation=column.derivation, **usual)
        )
    return Schema(tuple(columns), table.options, table.rows, tagged.ids)


def _usual_numbers(column: Column) -> dict[str, Any]:
    numbers = column_numbers(column)
    missing = int(np.isnan(numbers).sum())
    is_amount = column.kind != "date" and column.made_by not in DAY_COUNTS and missing < len(numbers)  # time moves on
    if not is_amount:
        return {"missing": missing}
    signs = () if column.format.typed else np.unique(signs_in(column.texts)[np.abs(column.values) > 0]).tolist()
    span = (float(np.nanmin(numbers)), float(np.nanmax(numbers)))
    written = {"whole": column.is_whole, "signs": tuple(signs)}
    return {"missing": missing, "range": span, "histogram": Histogram.of(numbers), **written}


def signs_in(texts: Texts) -> np.ndarray:
    """Return the percent or currency sign in each text, or an empty string."""
    signs, signed = np.full(len(texts), ""), matches(texts, _SIGN)
    if signed.any():
        signs[signed] = pc.extract_regex(texts.filter(signed), _SIGN).field("sign").to_pylist()
    return signs


def _usual_levels(column: Column, feature: Feature, fold_of: Ints) -> dict[str, Any]:
    *counts, missing = column.levels.counts.tolist()
    rows_of = dict(zip(column.levels.names, counts, strict=True))
    by_fold = np.bincount(feature.codes.astype(np.int64) * _FOLDS + fold_of, minlength=feature.size * _FOLDS)
    by_fold = by_fold.reshape(feature.size, _FOLDS)[: feature.missing_code]
    in_one_fold = np.count_nonzero(by_fold, axis=1) == 1
    return {
        "levels": feature.levels,
        "ranked": feature.ranked,
        "spellings": column.spellings,
        "counts": tuple(rows_of.get(level, 0) for level in feature.levels),
        "missing": missing,
        "unseen_share": float(by_fold[in_one_fold].sum() / len(fold_of)),
    }


def _levels_of_a_source(column: Column) -> dict[str, Any]:
    """Return the levels whose spelling a new row could change or lose, so that names and remarks are not stored."""
    levels = column.levels
    kept = [code for code, name in enumerate(levels.names) if levels.counts[code] > 1 or not name.upper().isupper()]
    names, counts = tuple(levels.names[code] for code in kept), tuple(levels.counts[kept].tolist())
    return {"levels": names, "counts": counts, "missing": int(levels.counts[-1])}


def _folds(dataset: Dataset) -> Ints:
    """Return each row's fold. As in a comparison, groups stay whole, and under a time split a fold is a period."""
    if dataset.times is not None:
        return np.searchsorted(np.quantile(dataset.times, np.arange(1, _FOLDS) / _FOLDS), dataset.times)
    units = np.arange(dataset.rows) if dataset.groups is None else dataset.groups
    return np.random.default_rng(0).permutation(units.max() + 1)[units] % _FOLDS
