"""One column of new rows, read as the training table's was. Where a cell has several readings, a note says so."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from encoders.arrays import Floats, Ints
from encoders.notes import About, Note, note
from encoders.table.cells import Cells, Distinct, as_floats
from encoders.table.column import MISSING, Levels
from encoders.table.dates import from_serial_days
from encoders.table.formats import Format
from encoders.table.matching import LONG_INTEGER, READ_AS_NAN, Readings, spelled_as
from encoders.table.new_file.magnitudes import lost_percent, lost_thousands, other_thousands, severity_of, with_signs
from encoders.table.options import ReadOptions
from encoders.table.profile import lost_notes
from encoders.table.schema import ColumnSchema


def read_levels(cells: Cells, column: ColumnSchema, mapping: Mapping[str, int]) -> tuple[Levels, Ints, list[Note]]:
    """The known levels, then the new ones; the rows of each, then the missing rows; and notes."""
    distinct, known = cells.distinct, len(column.levels)
    texts = distinct.texts.to_pylist()
    readings = _readings(cells, texts, column)
    mapping = _with_other_spellings(mapping, texts, readings, column.format)
    new = sorted({text for text, fits in zip(texts, readings, strict=True) if not fits and text not in mapping})
    new_codes, missing = {text: known + index for index, text in enumerate(new)}, known + len(new)

    code_of, respelled, notes = [], [], []
    for text, fits, rows in zip(texts, readings, distinct.counts.tolist(), strict=True):
        if not fits and text not in mapping:
            code_of.append(new_codes[text])
            continue
        code = mapping[text] if text in mapping else _commonest(fits, column)
        code_of.append(missing if code == known else code)
        if text in mapping or text in column.merges:
            continue
        level, shown = _label(code, column), text or "NaN"
        if len(fits) > 1:
            levels = [_label(each, column) for each in fits]
            notes.append(note(About.SEVERAL_READINGS, column.name, cells=rows, text=shown, levels=levels, level=level))
        elif level != (text or MISSING) and not _is_the_same_value(cells, text, level):
            respelled.append((rows, shown, level))
    if respelled:
        _, text, level = max(respelled)
        count = sum(rows for rows, _, _ in respelled)
        notes.append(note(About.OTHER_SPELLING, column.name, cells=count, text=text, level=level))
    names = (*column.levels, *new) if new else column.levels
    counts = np.bincount(code_of, distinct.counts, missing + 1).astype(int)
    return Levels(names, np.array(code_of, dtype=np.int32).take(distinct.codes)), counts, notes


def _with_other_spellings(
    mapping: Mapping[str, int], texts: list[str], readings: list[Readings], written: Format
) -> Mapping[str, int]:
    """Mapping "Lds" also maps "LDS", by the rule that makes them one level in a training table."""
    if not mapping:
        return mapping
    unknown = [text for text, fits in zip(texts, readings, strict=True) if not fits]
    meant = spelled_as([text for text in mapping if text], written, unknown)
    return {text: mapping[level] for text, level in zip(unknown, meant, strict=True) if level} | dict(mapping)


def _is_the_same_value(cells: Cells, text: str, level: str) -> bool:
    """A frame's number has no spelling to change, unless the level has zeros in front."""
    return bool(text) and (cells.holds_numbers or cells.holds_moments) and not re.match(r"-?0\d", level)


def _readings(cells: Cells, texts: list[str], column: ColumnSchema) -> list[Readings]:
    known = column.known
    if cells.holds_moments:
        return known.of_values(cells.distinct_values.tolist())
    if cells.holds_numbers:
        by_value = known.of_values(float(text or "nan") for text in texts)  # by its text, a float32's 0.1 is 0.1
        # Where the value fails, as for inf or for an id with more digits than a float holds, the text decides.
        return [
            known.of_texts([text])[0] if text in ("inf", "-inf") or LONG_INTEGER.fullmatch(text) else fits
            for text, fits in zip(texts, by_value, strict=True)
        ]
    readings = known.of_texts(texts, any_case=cells.holds_flags)
    if cells.from_frame and cells.distinct.cells.null_count:
        # Only pandas reads NA as a null, and it has not done so where NA is still there, or was in training.
        spellings = cells.array.dictionary.to_pylist() if cells.categorical else texts
        kept_na = not READ_AS_NAN.isdisjoint(spellings)
        is_missing = kept_na or (known.has_missing and (column.format.from_frame or not cells.from_pandas))
        readings[cells.distinct.cells.to_pylist().index(None)] = [known.empty] if is_missing else known.of_null
    return readings


def _commonest(codes: Readings, column: ColumnSchema) -> int:
    return codes[0] if len(codes) == 1 else max(codes, key=(*column.counts, column.missing).__getitem__)


def _label(code: int, column: ColumnSchema) -> str:
    return column.levels[code] if code < len(column.levels) else MISSING


def read_numbers(cells: Cells, column: ColumnSchema, lines: Ints, reading: ReadOptions) -> tuple[Floats, list[Note]]:
    """Numbers, or seconds for dates. A decimal mark or date order in `reading` replaces the training table's."""
    written = column.format
    if written.kind == "date":
        if cells.holds_moments:
            return as_floats(cells.array), []
        if cells.holds_numbers and written.serial_days:
            return from_serial_days(as_floats(cells.array)), []
    elif cells.holds_numbers:
        numbers = as_floats(cells.array)
        return numbers, [*lost_percent(numbers, column), *([] if reading.decimal else lost_thousands(numbers, column))]

    distinct, is_date = cells.distinct, written.kind == "date"
    notes: list[Note]
    if is_date and reading.day_first is not None:
        values, notes = replace(written, day_first=reading.day_first).values(distinct.texts), []
    elif not is_date and (decimal := cells.decimal or reading.decimal):
        values, notes = replace(written, decimal=decimal).values(distinct.texts), []
    else:
        values, notes = _under_either_convention(column.name, distinct, written)
        notes = notes or other_thousands(distinct, values, column)
    if not is_date:
        values, about_signs = with_signs(distinct, values, column)
        notes += about_signs
    notes += lost_notes(column.name, distinct, values, lines, "date" if is_date else "number")
    return values.take(distinct.codes), notes


def _under_either_convention(name: str, distinct: Distinct, written: Format) -> tuple[Floats, list[Note]]:
    """A cell that only the other decimal mark or date order can read has one meaning all the same.

    It does show that the file has changed its convention, which puts in doubt the cells that both can read.
    """
    values = written.values(distinct.texts)
    unread = np.isnan(values)
    if not unread.any():
        return values, []
    if written.kind == "date":
        other, convention, option = (
            replace(written, day_first=not written.day_first),
            "order of day and month",
            "day_first",
        )
    else:
        other, convention, option = (
            replace(written, decimal="," if written.decimal == "." else "."),
            "decimal mark",
            "decimal",
        )
    if np.isnan(other.values(distinct.texts.filter(unread))).all():
        return values, []
    others = other.values(distinct.texts)
    doubtful = np.abs(values - others) > 0
    notes: list[Note] = []
    if doubtful.any():
        count, text = int(distinct.counts[doubtful].sum()), distinct.texts[int(doubtful.argmax())].as_py()
        facts = {"convention": convention, "option": option, "text": text, "cells": count}
        notes.append(note(About.OTHER_CONVENTION, name, severity_of(count, len(distinct.codes)), **facts))
    return np.where(unread, others, values), notes
