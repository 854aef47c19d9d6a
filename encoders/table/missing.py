"""Texts such as ? and NA, which may be a level (North America; no garage) or may stand for an empty cell."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from encoders.notes import About, Note, note
from encoders.table.column import PLACEHOLDERS, Column, Table

_OPTION = "missing_placeholders"


def as_missing(column: Column) -> Column:
    """The column with its placeholders emptied. Its format says so, and new rows are then read the same way."""
    if column.kind != "text":
        return column
    written = replace(column.format, missing=PLACEHOLDERS)
    if not column.placeholders:
        return replace(column, format=written)
    emptied = pc.if_else(column.is_placeholder, "", column.texts).dictionary_encode()
    return replace(
        column,
        format=written,
        codes=np.asarray(emptied.indices)[column.codes],
        cells=emptied.dictionary,
        values=np.full(len(emptied.dictionary), np.nan),
        order=tuple(level for level in column.order if level not in column.placeholders),
    )


def emptied_note(column: Column) -> list[Note]:
    found = column.placeholders
    if not found:
        return []
    cells = sum(found.values())
    return [note(About.MISSING_MARKERS, column.name, texts=list(found), cells=cells, option=_OPTION)]


def empties_in_target(table: Table, target: Column) -> bool:
    """Not where a placeholder is one of only two classes, as in yes and NA."""
    classes = target.distinct - len(target.placeholders)
    return table.options.missing_placeholders == "target" and bool(target.placeholders) and classes > 1


def kept_note(table: Table) -> list[Note]:
    columns = [column for column in table if column.placeholders]
    found = sum((Counter(column.placeholders) for column in columns), Counter[str]())
    if not found:
        return []
    names = [column.name for column in columns]
    return [note(About.PLACEHOLDERS_KEPT, texts=list(found), cells=found.total(), names=names, option=_OPTION)]
