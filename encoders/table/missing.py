"""Cells that hold something and still mean "missing": texts such as NA, and numbers such as -999."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from encoders.arrays import Mask
from encoders.doubts import Answer, DoubtKind, doubt
from encoders.memo import remembered
from encoders.messages import InputError, quote
from encoders.notes import About, Note, note
from encoders.table.column import Column, Table
from encoders.table.numbers import DOT_CODE, matches
from encoders.table.options import MissingPlaceholders

# Each may also be a level: NA is North America, or a house without a garage.
PLACEHOLDERS = ("?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n")
_FEWEST_ROWS_OF_A_CODE = 10


def without_markers(column: Column, where: MissingPlaceholders) -> tuple[Column, list[Note]]:
    """Return a text column with the texts emptied that mean "missing" in every column, and a note on them."""
    if column.kind != "text" or where == "none":
        return column, []
    markers: tuple[str, ...] = PLACEHOLDERS if where == "all" else ()
    dotted = column.texts.filter(pc.starts_with(column.texts, "."))
    if 0 < len(dotted) < column.distinct - 1 and matches(lower := pc.utf8_lower(dotted), DOT_CODE).all():
        markers = tuple(dict.fromkeys([*markers, ".", *lower.to_pylist()]))
    if not markers:
        return column, []
    found = rows_holding(column, markers)
    notes = [note(About.MISSING_MARKERS, column.name, texts=list(found), cells=found.total())] if found else []
    return _emptied(column, markers), notes


def rows_holding(column: Column, markers: tuple[str, ...]) -> Counter[str]:
    """Return the number of rows of each level that is one of these markers, in any letter case."""
    if column.kind != "text" or not (chosen := _is_among(column, markers)).any():
        return Counter()
    return Counter(dict(zip(column.texts.filter(chosen).to_pylist(), column.counts[chosen].tolist(), strict=True)))


def placeholders_in(column: Column) -> Counter[str]:
    return remembered(column, "placeholders", None, lambda: rows_holding(column, PLACEHOLDERS))


def _is_among(column: Column, markers: tuple[str, ...]) -> Mask:
    return np.asarray(pc.is_in(pc.utf8_lower(column.texts), pa.array(markers)))


def _emptied(column: Column, markers: tuple[str, ...]) -> Column:
    """Return the column without these texts. Its format names them, so that new rows are read the same way."""
    texts = pc.if_else(_is_among(column, markers), "", column.texts).dictionary_encode()
    return replace(
        column,
        format=replace(column.format, missing=(*column.format.missing, *markers)),
        codes=np.asarray(texts.indices)[column.codes],
        cells=texts.dictionary,
        values=np.full(len(texts.dictionary), np.nan),
        order=tuple(level for level in column.order if level.lower() not in markers),
    )


def without_placeholders(target: Column, where: MissingPlaceholders) -> tuple[Column, list[Note]]:
    """Return the target with its placeholders emptied, unless one is among only two classes, as in yes and NA."""
    found = placeholders_in(target)
    if where != "target" or not found or target.distinct - len(found) < 2:
        return target, []
    answers = Answer("yes"), Answer("no, it is a class", {"missing_placeholders": "none"})
    asked = doubt(
        DoubtKind.PLACEHOLDERS, [target.name], *answers, matters=False, texts=list(found), cells=found.total()
    )
    return remembered(target, "emptied", None, lambda: _emptied(target, PLACEHOLDERS)), [asked]


def placeholder_doubts(table: Table) -> list[Note]:
    """Return one doubt on all the placeholders that were kept. It hardly matters, since missing is a level too."""
    by_column = {column.name: found for column in table if (found := placeholders_in(column))}
    if not by_column:
        return []
    found = sum(by_column.values(), Counter[str]())
    answers = Answer("no, it is a level"), Answer("yes, in every column", {"missing_placeholders": "all"})
    facts: dict[str, Any] = {"texts": list(found), "cells": found.total()}
    return [doubt(DoubtKind.PLACEHOLDERS, list(by_column), *answers, matters=False, severity="info", **facts)]


def without_codes(column: Column, codes: tuple[float, ...]) -> Column:
    """Return the column with these numbers missing."""
    if column.kind == "text":
        raise InputError(f"{quote(column.name)} is no column of numbers, so it has no missing codes. Merge its levels.")
    return replace(column, values=np.where(np.isin(column.values, codes), np.nan, column.values), missing_codes=codes)


def frequent_codes(column: Column, codes: tuple[float, ...]) -> tuple[float, ...]:
    """Return the codes that fill enough rows to have an effect of their own."""
    return tuple(code for code in codes if column.counts[column.values == code].sum() >= _FEWEST_ROWS_OF_A_CODE)
