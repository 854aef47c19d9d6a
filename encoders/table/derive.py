"""Columns made from other columns. What a derivation learns from the training table is kept, for new rows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from encoders.arrays import Floats, Ints
from encoders.messages import InputError, quote
from encoders.table.column import MISSING, Column, Table, joint_levels, text_column
from encoders.table.dates import DAY, DAY_COUNTS
from encoders.table.formats import Format
from encoders.table.numbers import number_name
from encoders.table.ranges import equal_edges, range_codes, range_labels
from encoders.table.suggesting.scales import MONTHS, WEEKDAYS
from encoders.table.tags import DATE_PARTS, Derivation, DerivationKind, FittedDerivation

_CALENDAR = {"weekday": WEEKDAYS, "month": MONTHS, "hour": tuple(f"{hour:02}:00" for hour in range(24))}
CODE_SUFFIX = " (code)"  # after a number's name, it names the column that says which code a row holds
NO_CODE = "none"  # the level of the rows that hold none of a column's codes
_FEWEST_MOMENTS = 8  # with fewer, a curve over the days elapsed says all that a cycle could
_THURSDAY = 3  # 1 January 1970


def reads_levels(derivation: Derivation) -> bool:
    return derivation.kind not in ("bins", "code") and derivation.kind not in DATE_PARTS


def date_parts(date: str) -> list[Derivation]:
    """Return every part that the date column of this name could bring."""
    return [Derivation(f"{date} ({title})", kind, (date,)) for kind, title in DATE_PARTS.items()]


def supported_parts(date: Column) -> set[DerivationKind]:
    """Return the parts that vary in this column, and whose cycle its span covers."""
    seconds = date.values[~date.absent]
    if date.distinct < _FEWEST_MOMENTS:
        return {"elapsed"} if date.distinct > 1 else set()
    days = np.unique(seconds // DAY)
    span, is_daily = days[-1] - days[0], len(days) > 1 and np.diff(days).min() < 28
    covered: dict[DerivationKind, bool] = {
        "hour": span >= 1,
        "weekday": span >= 13 and is_daily,  # the weekday on which a month begins means nothing
        "month": span >= 334,
        "day_of_year": span >= 700 and is_daily,
        "elapsed": True,
    }
    return {
        kind
        for kind, is_covered in covered.items()
        if is_covered and (kind not in _CALENDAR or np.ptp(_calendar_part(kind, seconds)))
    }


def derived_column(table: Table, derivation: Derivation, ranking: Callable[[Column], tuple[str, ...]]) -> Column:
    """Return the column that a derivation makes. `ranking` gives a source's levels from lowest to highest."""
    name, kind = derivation.name, derivation.kind
    if not name.strip():
        raise InputError("A new column needs a name of its own.")
    if not derivation.sources or derivation.size < 1:
        raise InputError(f"{quote(name)} needs a source column and a size of at least 1.")
    sources = [table[source] for source in derivation.sources]
    if kind in DATE_PARTS and sources[0].kind != "date":
        raise InputError(f"{quote(sources[0].name)} holds no dates, so it has no {DATE_PARTS[kind]}.")
    if kind in ("joint", "highest_index") and len(sources) < 2:
        raise InputError("Choose at least two columns to combine.")
    if kind in DAY_COUNTS:
        return _day_count_column(sources[0], derivation)
    fitted = FittedDerivation(
        Derivation(name, kind, tuple(source.name for source in sources), derivation.size),
        edges=_bin_edges(sources[0], derivation.size) if kind == "bins" else (),
        rankings=tuple(map(ranking, sources)) if kind == "highest_index" else (),
    )
    labels, codes = derive(fitted, [each.levels if reads_levels(derivation) else each.numbers for each in sources])
    is_ordered = kind == "bins" or kind in _CALENDAR
    return text_column(name, labels, codes, order=tuple(labels) if is_ordered else (), derivation=fitted)


def _day_count_column(date: Column, derivation: Derivation) -> Column:
    days = date.values[~date.absent] // DAY if date.distinct else np.zeros(1)
    edges = (float(days.min() * DAY), float(days.max() * DAY)) if derivation.kind == "elapsed" else ()
    fitted = FittedDerivation(replace(derivation, sources=(date.name,)), edges)
    codes, days = pd.factorize(count_days(fitted, date.values), use_na_sentinel=False)
    cells, codes = pa.array(days, from_pandas=True), codes.astype(np.int32)[date.codes]
    return Column(derivation.name, Format("number", typed=True), codes, cells, days, derivation=fitted)


def count_days(fitted: FittedDerivation, seconds: Floats) -> Floats:
    """Return the days elapsed since the training table's first day, or the day of the year from 1."""
    if fitted.derivation.kind == "elapsed":
        return (seconds - fitted.edges[0]) / DAY
    days = (np.nan_to_num(seconds) // DAY).astype(np.int64).astype("M8[D]")
    return np.where(np.isnan(seconds), np.nan, (days - days.astype("M8[Y]")).astype(float) + 1)


def code_column(source: Column, codes: tuple[float, ...], name: str) -> Column:
    """Return a column that says which of these codes each row of the source holds."""
    fitted = FittedDerivation(Derivation(name, "code", (source.name,)), codes=codes)
    return text_column(name, *derive(fitted, [source.numbers]), derivation=fitted)


def _bin_edges(source: Column, count: int) -> tuple[float, ...]:
    """Return the edges of about equally full bins. Each bin includes its upper edge."""
    if source.kind != "number" or count < 2 or not source.distinct:
        raise InputError(f"Bins need a column of numbers and a count of at least 2; check {quote(source.name)}.")
    return equal_edges(source.numbers, count)


def derive(fitted: FittedDerivation, sources: Sequence[Any]) -> tuple[Sequence[str], Ints]:
    """Return labels and each row's index among them, given the sources' `Levels` or numbers. One more is missing."""
    derivation, first = fitted.derivation, sources[0]
    if derivation.kind == "prefix":
        return [text[: derivation.size].strip() for text in first.names], first.codes
    if derivation.kind == "joint":
        codes, labels = joint_levels([(each.codes, (*each.names, MISSING)) for each in sources])
        return labels, codes
    if derivation.kind == "highest_index":
        ranks = [
            np.append(pd.Index(ranking).get_indexer(source.names), -1)[source.codes]
            for source, ranking in zip(sources, fitted.rankings, strict=True)
        ]
        return derivation.sources, np.argmax(ranks, axis=0)

    numbers = first
    if derivation.kind == "code":
        return [NO_CODE, *map(number_name, fitted.codes)], pd.Index(fitted.codes, float).get_indexer(numbers) + 1
    if derivation.kind == "bins":
        return range_labels(fitted.edges), range_codes(fitted.edges, numbers)
    labels, codes = _CALENDAR[derivation.kind], _calendar_part(derivation.kind, np.nan_to_num(numbers))
    return labels, np.where(np.isnan(numbers), len(labels), codes)


def _calendar_part(kind: str, seconds: Floats) -> Ints:
    if kind == "hour":
        return (seconds // 3_600).astype(np.int64) % 24
    days = (seconds // DAY).astype(np.int64)
    return (days + _THURSDAY) % 7 if kind == "weekday" else days.astype("M8[D]").astype("M8[M]").astype(np.int64) % 12
