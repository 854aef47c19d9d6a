"""One column of new rows, read as the training table's was. Where a cell has several readings, a note says so."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from encoders.arrays import Floats, Ints, Mask
from encoders.notes import About, Note, Severity, note
from encoders.table.cells import Cells, Distinct, as_floats
from encoders.table.column import MISSING, Levels
from encoders.table.dates import from_serial_days
from encoders.table.formats import Format
from encoders.table.matching import LONG_INTEGER, READ_AS_NAN, Readings
from encoders.table.new_file.changes import LARGE_SHARE
from encoders.table.numbers import matches, number_name
from encoders.table.options import ReadOptions
from encoders.table.profile import lost_notes
from encoders.table.schema import ColumnSchema, signs_in

_DECIMAL_MARK = {"convention": "decimal mark", "option": "decimal"}


def read_levels(cells: Cells, column: ColumnSchema) -> tuple[Levels, Ints, list[Note]]:
    """Return the levels, with the unseen ones last; the rows of each, then the empty rows; and notes."""
    distinct, known = cells.distinct, len(column.levels)
    texts = distinct.texts.to_pylist()
    readings = _readings(cells, texts, column)
    new = sorted({text for text, fits in zip(texts, readings, strict=True) if not fits})
    new_codes, missing = {text: known + index for index, text in enumerate(new)}, known + len(new)

    code_of, respelled, notes = [], [], []
    for text, fits, rows in zip(texts, readings, distinct.counts.tolist(), strict=True):
        if not fits:
            code_of.append(new_codes[text])
            continue
        code = _commonest(fits, column)
        code_of.append(missing if code == known else code)
        if text in column.merges:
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


def _is_the_same_value(cells: Cells, text: str, level: str) -> bool:
    """Return whether the cell is a frame's number, which has no spelling, and the level has no leading zero."""
    return bool(text) and (cells.holds_numbers or cells.holds_moments) and not re.match(r"-?0\d", level)


def _readings(cells: Cells, texts: list[str], column: ColumnSchema) -> list[Readings]:
    """Return the known levels that each distinct cell may stand for."""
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
    """Return numbers, or seconds for dates, and notes. A mark or date order in `reading` replaces the schema's."""
    written, is_date = column.format, column.format.kind == "date"
    if is_date and cells.holds_moments:
        return as_floats(cells.array), []
    if is_date and cells.holds_numbers and written.serial_days:
        return from_serial_days(as_floats(cells.array)), []
    if not is_date and cells.holds_numbers and not column.merges:
        numbers = as_floats(cells.array)
        # pandas reads 2.000 as 2, which is in doubt unless the frame holds thousands too.
        lost_points = written.decimal == "," and written.grouped and not reading.decimal and not (numbers >= 1e3).any()
        return numbers, _too_small(numbers, column, lost_percent=column.signs == ("%",), lost_thousands=lost_points)

    distinct, decimal = _with_mapped_cells(cells.distinct, column), cells.decimal or reading.decimal
    notes: list[Note] = []
    if is_date and reading.day_first is not None:
        values = replace(written, day_first=reading.day_first).values(distinct.texts)
    elif not is_date and (decimal or cells.holds_numbers):
        values = replace(written, decimal=decimal or ".").values(distinct.texts)
    else:
        values, notes = _under_either_convention(column.name, distinct, written)
        notes = notes or _other_thousands(distinct, values, column)
    if not is_date:
        values, about_signs = _with_signs(distinct, values, column)
        notes += about_signs
    notes += lost_notes(column.name, distinct, values, lines, "date" if is_date else "number")
    return values.take(distinct.codes), notes


def _with_mapped_cells(distinct: Distinct, column: ColumnSchema) -> Distinct:
    """Return the cells with each mapped text, such as No, replaced by its number."""
    if not column.merges:
        return distinct
    numbers = {text.casefold(): number for text, number in column.merges.items()}
    texts = [numbers.get(text.casefold(), text) for text in distinct.texts.to_pylist()]
    return Distinct(distinct.codes, pa.array(texts, pa.string()))


def _under_either_convention(name: str, distinct: Distinct, written: Format) -> tuple[Floats, list[Note]]:
    """Return the values, taking the other decimal mark or date order for cells that only it can read.

    Such cells show that the file has changed its convention, which puts in doubt the cells that both can read.
    """
    values = written.values(distinct.texts)
    unread = np.isnan(values)
    if written.kind == "date":
        other = replace(written, day_first=not written.day_first)
        facts = {"convention": "order of day and month", "option": "day_first"}
    else:
        other = replace(written, decimal="," if written.decimal == "." else ".")
        facts = _DECIMAL_MARK
    if not unread.any() or np.isnan(other.values(distinct.texts.filter(unread))).all():
        return values, []
    others = other.values(distinct.texts)
    notes = _about_cells(About.OTHER_CONVENTION, name, distinct, np.abs(values - others) > 0, **facts)
    return np.where(unread, others, values), notes


def _other_thousands(distinct: Distinct, values: Floats, column: ColumnSchema) -> list[Note]:
    """Return a note on cells such as 1.200, if 1,200 would fit the training table and 1.2 does not."""
    if not (fits_better := _fits_better(values, 1_000, column)).any():
        return []
    mark = re.escape(column.format.decimal)
    could_group = matches(distinct.texts, rf"\d{mark}\d{{3}}(\D|$)")
    has_decimals = matches(distinct.texts, rf"\d{mark}\d") & ~could_group  # 12.5 shows that the mark is as it was
    if has_decimals.any() or not (fits_better & could_group).any():
        return []
    return _about_cells(About.OTHER_CONVENTION, column.name, distinct, could_group, **_DECIMAL_MARK)


def _with_signs(distinct: Distinct, values: Floats, column: ColumnSchema) -> tuple[Floats, list[Note]]:
    """Return the values, with 40% as 0.4 among shares from 0 to 1, and notes on signs that training did not have."""
    signs, has_value = signs_in(distinct.texts), ~np.isnan(values)
    if usual := [sign for sign in column.signs if sign]:
        bare = np.where(signs == "", values, np.nan).take(distinct.codes)
        other = has_value & ~np.isin(signs, ["", *usual])
        notes = _too_small(bare, column, lost_percent=column.signs == ("%",))
        return values, notes + _about_cells(About.OTHER_SIGN, column.name, distinct, other, usual=usual)
    percent = has_value & (signs == "%")
    if not percent.any():
        return values, []
    if column.range and np.abs(column.range).max() <= 1:
        values = np.where(percent, values / 100, values)
    number = number_name(round(values[percent.argmax()], 12))
    (said,) = _about_cells(About.FORMATTED_NUMBERS, column.name, distinct, percent, number=number)
    return values, [replace(said, severity="warning")]


def _too_small(numbers: Floats, column: ColumnSchema, lost_percent: bool, lost_thousands: bool = False) -> list[Note]:
    """Return a note if the numbers seem to have lost their percent sign, or the points between their thousands."""
    if lost_percent and column.range and not (np.abs(numbers) > np.abs(column.range).max() / 50).any():
        kind, factor, doubtful = About.LOST_PERCENT, 100, numbers[np.abs(numbers) > 0]
    elif lost_thousands:
        kind, factor, doubtful = About.LOST_THOUSANDS, 1_000, numbers[_fits_better(numbers, 1_000, column)]
    else:
        return []
    if not len(doubtful):
        return []
    facts = {"text": number_name(doubtful[0]), "number": number_name(round(doubtful[0] * factor, 8))}
    return [note(kind, column.name, _severity(len(doubtful), len(numbers)), **facts)]


def _fits_better(numbers: Floats, factor: int, column: ColumnSchema) -> Mask:
    """Return which numbers are unlike any in training, yet lie in its range when multiplied by the factor."""
    low, high = column.range or (np.nan, np.nan)
    is_odd = (numbers < low) | (numbers > high) | (column.whole & (numbers % 1 > 0))
    return is_odd & (numbers * factor >= low) & (numbers * factor <= high)


def _about_cells(kind: About, name: str, distinct: Distinct, chosen: Mask, **facts: Any) -> list[Note]:
    """Return a note with the count of the chosen cells and the first of them, unless none is chosen."""
    if not chosen.any():
        return []
    count, text = int(distinct.counts[chosen].sum()), distinct.texts[int(chosen.argmax())].as_py()
    return [note(kind, name, _severity(count, len(distinct.codes)), cells=count, text=text, **facts)]


def _severity(doubtful: int, rows: int) -> Severity:
    return "stop" if doubtful > LARGE_SHARE * rows else "warning"
