"""New numbers that read well, yet may stand for 100 or 1,000 times as much as in training, or for another currency."""

from dataclasses import replace
from typing import Any

import numpy as np

from encoders.arrays import Floats, Mask
from encoders.notes import About, Note, Severity, note
from encoders.table.cells import Distinct
from encoders.table.new_file.changes import LARGE_SHARE
from encoders.table.numbers import matches, number_name
from encoders.table.schema import ColumnSchema, signs_in


def with_signs(distinct: Distinct, values: Floats, column: ColumnSchema) -> tuple[Floats, list[Note]]:
    """Among shares from 0 to 1, 40% is 0.4. A sign that replaces the training table's is noted."""
    signs = signs_in(distinct.texts)
    has_value, usual = ~np.isnan(values), [sign for sign in column.signs if sign]
    if usual:
        notes = lost_percent(np.where(signs == "", values, np.nan).take(distinct.codes), column)
        if (other := has_value & ~np.isin(signs, ["", *usual])).any():
            facts = _cells(distinct, other)
            notes.append(note(About.OTHER_SIGN, column.name, _by_share(distinct, other), usual=usual, **facts))
        return values, notes
    percent = has_value & (signs == "%")
    if not percent.any():
        return values, []
    if column.range and np.abs(column.range).max() <= 1:
        values = np.where(percent, values / 100, values)
    number = number_name(round(values[percent.argmax()], 12))
    return values, [note(About.FORMATTED_NUMBERS, column.name, number=number, **_cells(distinct, percent))]


def lost_percent(numbers: Floats, column: ColumnSchema) -> list[Note]:
    """A workbook holds 40% as 0.4. Numbers that are all a hundred times too small may have come that way."""
    if column.signs != ("%",) or not column.range:
        return []
    bare = numbers[np.abs(numbers) > 0]
    if not len(bare) or np.abs(bare).max() * 100 > 2 * np.abs(column.range).max():
        return []
    facts = {"text": number_name(bare[0]), "number": number_name(round(bare[0] * 100, 10))}
    return [note(About.LOST_PERCENT, column.name, severity_of(len(bare), len(numbers)), **facts)]


def lost_thousands(numbers: Floats, column: ColumnSchema) -> list[Note]:
    """pandas reads 2.000 as 2. A frame that holds no thousand, where training had them, may have lost them so."""
    written = column.format
    if written.decimal != "," or not written.grouped or not np.nanmax(np.abs(numbers), initial=0) < 1_000:
        return []
    low, high = column.range or (0, 0)
    doubtful = numbers[(np.abs(numbers) >= 1) & (numbers * 1_000 >= 2 * min(low, 0)) & (numbers * 1_000 <= 2 * high)]
    if not len(doubtful):
        return []
    severity = severity_of(len(doubtful), len(numbers))
    facts = {"text": number_name(doubtful[0]), "number": number_name(round(doubtful[0] * 1_000, 6))}
    return [note(About.LOST_THOUSANDS, column.name, severity, option="decimal", **facts)]


def other_thousands(distinct: Distinct, values: Floats, column: ColumnSchema) -> list[Note]:
    """1.200 reads as 1.2, but not well among whole numbers or below the training range, where 1,200 would fit."""
    if not column.range:
        return []
    low, high = column.range
    odd = (values < low) | (values > high) | (column.whole & (values % 1 > 0))
    if not odd.any():
        return []
    marked = matches(distinct.texts, r"\d[.,]\d")
    others = replace(column.format, decimal="," if column.format.decimal == "." else ".").values(distinct.texts)
    if np.isnan(others[marked & ~np.isnan(values)]).any():  # such as 12.5, which shows that the mark is as it was
        return []
    doubtful = marked & (others != values) & (others >= 2 * low - high) & (others <= 2 * high - low)
    fits_better = odd & doubtful & (others >= low) & (others <= high) & ~(column.whole & (others % 1 > 0))
    if not fits_better.any():
        return []
    facts = {"convention": "decimal mark", "option": "decimal", **_cells(distinct, doubtful)}
    return [note(About.OTHER_CONVENTION, column.name, _by_share(distinct, doubtful), **facts)]


def severity_of(doubtful: int, rows: int) -> Severity:
    return "stop" if doubtful > LARGE_SHARE * rows else "warning"


def _by_share(distinct: Distinct, chosen: Mask) -> Severity:
    return severity_of(int(distinct.counts[chosen].sum()), len(distinct.codes))


def _cells(distinct: Distinct, chosen: Mask) -> dict[str, Any]:
    return {"cells": int(distinct.counts[chosen].sum()), "text": distinct.texts[int(chosen.argmax())].as_py()}
