"""Columns made from other columns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from encoders.arrays import Ints
from encoders.messages import InputError, quote
from encoders.table.column import MISSING, Column, Table, joint_levels
from encoders.table.numbers import number_name
from encoders.table.scales import MONTHS, WEEKDAYS
from encoders.table.tags import Derivation

_CALENDAR = {"weekday": WEEKDAYS, "month": MONTHS, "hour": tuple(f"{hour:02}:00" for hour in range(24))}


def with_derived(table: Table, derivations: Sequence[Derivation], reference: Table | None = None) -> Table:
    """Add the columns. Bin edges and level indices come from `reference`, for a second file."""
    for derivation in derivations:
        if derivation.name in table.columns or not derivation.name.strip():
            raise InputError(f"A new column needs a name of its own; {quote(derivation.name)} will not do.")
        if not derivation.sources or derivation.size < 1:
            raise InputError(f"{quote(derivation.name)} needs a source column and a size of at least 1.")
        sources = [table[name] for name in derivation.sources]
        known = [(reference or table)[name] for name in derivation.sources]
        table = replace(table, columns=table.columns | {derivation.name: _derive(derivation, sources, known)})
    return table


def _derive(derivation: Derivation, sources: list[Column], known: list[Column]) -> Column:
    name, kind, source = derivation.name, derivation.kind, sources[0]
    if kind == "prefix":
        texts = [text[: derivation.size].strip() for text in source.levels.names]
        return _column(name, texts, source.levels.codes)
    if kind == "bins":
        return _bins(name, source, known[0], derivation.size)
    if kind in _CALENDAR:
        if source.kind != "date":
            raise InputError(f"{quote(source.name)} holds no dates, so it has no {kind}.")
        moments = pd.to_datetime(np.nan_to_num(source.values), unit="s")
        parts = {"weekday": moments.day_of_week, "month": moments.month - 1, "hour": moments.hour}[kind]
        labels = _CALENDAR[kind]
        return _column(name, labels, np.where(source.absent, len(labels), parts)[source.codes], labels)
    if len(sources) < 2:
        raise InputError("Choose at least two columns to combine.")
    if kind == "highest_index":
        indices = [
            np.append(pd.Index(old.levels.names).get_indexer(new.levels.names), -1)[new.levels.codes]
            for new, old in zip(sources, known, strict=True)
        ]
        return _column(name, derivation.sources, np.argmax(indices, axis=0))
    codes, joint = joint_levels([(each.levels.codes, (*each.levels.names, MISSING)) for each in sources])
    return _column(name, joint, codes)


def _bins(name: str, source: Column, known: Column, count: int) -> Column:
    """About equally full bins. Each includes its upper edge."""
    if source.kind != "number" or count < 2:
        raise InputError(f"Bins need a column of numbers and a count of at least 2; check {quote(source.name)}.")
    edges = np.unique(np.nanquantile(known.numbers, np.arange(1, count) / count, method="lower"))
    marks = [number_name(edge) for edge in edges]
    labels = [f"up to {marks[0]}", *(f"over {a} to {b}" for a, b in pairwise(marks)), f"over {marks[-1]}"]
    bins = np.where(source.absent, len(labels), np.searchsorted(edges, source.values))
    return _column(name, labels, bins[source.codes], tuple(labels))


def _column(name: str, labels: Sequence[str], codes: Ints, order: tuple[str, ...] = ()) -> Column:
    """The code after the last label means missing. Labels that repeat or go unused are folded away."""
    label_codes, distinct = pd.factorize(np.array([*labels, ""], dtype=object))
    codes, used = pd.factorize(label_codes[codes])
    texts = pa.array(distinct[used], pa.string())
    return Column(name, "text", codes.astype(np.int32), texts, np.full(len(texts), np.nan), order)
