"""Decide what each column holds, from its distinct texts, and say what that changed."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from encoders.arrays import Floats, Ints, Mask, Texts
from encoders.messages import counted, listing, quote, quoted
from encoders.table import dates, numbers
from encoders.table.column import Column
from encoders.table.options import ReadOptions
from encoders.table.spelling import merge_spellings

_SAMPLE = 400
_PADDING = " \t\n\r\x00\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True)
class Cells:
    """A column's trimmed texts, before its kind is known."""

    name: str
    codes: Ints
    texts: Texts
    counts: Ints
    sample: Texts  # a spread of the texts, without the missing markers
    unit: str
    mark: numbers.Mark | None  # the decimal mark, where the column itself shows it
    trimmed: int


def gather(name: str, column: Texts) -> Cells:
    spread = column.take(np.arange(0, len(column), max(len(column) // 5_000, 1))).unique()
    if len(spread) > 4_900 and numbers.matches(spread, r"^-?\d*\.\d").mean() > 0.9:
        # Measurements hardly repeat, so finding the distinct ones would cost more than it saves.
        codes, raw = np.arange(len(column), dtype=np.int32), column.combine_chunks()
    else:
        encoded = column.dictionary_encode().combine_chunks()
        codes, raw = np.asarray(encoded.indices), encoded.dictionary
    counts = np.bincount(codes)
    texts = pc.utf8_trim(raw, _PADDING)
    padded = np.asarray(pc.not_equal(texts, raw))
    trimmed = int(counts[padded].sum())
    if trimmed:
        encoded = texts.dictionary_encode()
        codes, texts = np.asarray(encoded.indices)[codes], encoded.dictionary
        counts = np.bincount(codes)
    sample = texts.take(np.arange(0, len(texts), max(len(texts) // _SAMPLE, 1)))
    sample = sample.filter(~numbers.is_missing_marker(sample))
    unit = numbers.shared_unit(sample.to_pylist())
    return Cells(name, codes, texts, counts, sample, unit, numbers.evident_mark(sample, unit), trimmed)


def profile(cells: Cells, lines: Ints, options: ReadOptions, usual: numbers.Mark | None) -> tuple[Column, list[str]]:
    """`usual` is the decimal mark that the file's other columns show."""
    found = _as_dates(cells, lines, options) or _as_numbers(cells, lines, options, usual)
    column, notes = found or _as_text(cells, options)
    if cells.trimmed:
        notes.append(f"In {quote(cells.name)}, removed spaces around {counted(cells.trimmed, 'cell')}.")
    return column, notes


def _as_text(cells: Cells, options: ReadOptions) -> tuple[Column, list[str]]:
    standing, notes = merge_spellings(cells.name, cells.texts, cells.counts, options.merge_case)
    codes, texts = cells.codes, cells.texts
    if notes:
        kept, position = np.unique(standing, return_inverse=True)
        codes, texts = position.astype(np.int32)[codes], texts.take(kept)
    texts = pc.replace_substring(pc.utf8_normalize(texts, "NFC"), "\xa0", " ")
    return Column(cells.name, "text", codes, texts, np.full(len(texts), np.nan)), notes


def _as_numbers(
    cells: Cells, lines: Ints, options: ReadOptions, usual: numbers.Mark | None
) -> tuple[Column, list[str]] | None:
    mark = cells.mark or options.decimal or usual
    if mark is None:
        mark = "," if options.separator == ";" else "."  # semicolons come from where the comma is taken
    if not len(cells.sample) or np.isfinite(numbers.parse_numbers(cells.sample, mark, cells.unit)[0]).mean() < 0.4:
        return None
    values, dressed = numbers.parse_numbers(cells.texts, mark, cells.unit)
    strays = _strays(cells, values)
    if not _few_enough(cells, values, strays) or numbers.has_code_digits(cells.texts.filter(values % 1 == 0)):
        return None

    notes = _lost_notes(cells, values, strays, lines, "number")
    name = quote(cells.name)
    if dressed.any():
        first = int(dressed.argmax())
        notes.append(
            f"In {name}, read {counted(int(cells.counts[dressed].sum()), 'cell')} such as "
            f"{quote(cells.texts[first])} as {numbers.number_name(values[first])}."
        )
    if not (cells.mark or options.decimal or usual):
        doubtful = cells.sample.filter(
            numbers.matches(cells.sample, r"\d,\d" if options.separator == "," else r"\d[.,]\d")
        )
        if len(doubtful):
            notes.append(
                f"In {name}, {quote(doubtful[0])} could hold a decimal mark or a thousands separator; "
                f"{quote(mark)} was taken as the decimal mark. If that is wrong, set it (--decimal)."
            )
    if (seconds := dates.from_serial_days(cells.name, values)) is not None:
        notes.append(f"Read {name} as a spreadsheet's day numbers, which are dates.")
        return Column(cells.name, "date", cells.codes, cells.texts, seconds), notes
    return Column(cells.name, "number", cells.codes, cells.texts, values), notes


def _as_dates(cells: Cells, lines: Ints, options: ReadOptions) -> tuple[Column, list[str]] | None:
    if not len(cells.sample) or not dates.look_like_dates(cells.sample):
        return None
    matters, evident = dates.day_first_evidence(cells.texts)
    customary = options.separator == ";" or bool(numbers.matches(cells.sample, r"^\d+\.\d+\.").any())
    day_first = next(choice for choice in (evident, options.day_first, customary) if choice is not None)
    seconds = dates.parse_dates(cells.texts, day_first)
    strays = _strays(cells, seconds)
    if not _few_enough(cells, seconds, strays):
        return None
    notes = _lost_notes(cells, seconds, strays, lines, "date")
    if matters and evident is None and options.day_first is None:
        notes.append(
            f"In {quote(cells.name)}, day and month cannot be told apart ({quote(cells.sample[0])}); the "
            f"{'day' if day_first else 'month'} was taken to come first. If that is wrong, set the order (--dates)."
        )
    return Column(cells.name, "date", cells.codes, cells.texts, seconds), notes


def _strays(cells: Cells, values: Floats) -> Mask:
    strays = np.isnan(values)
    strays[strays] = ~numbers.is_missing_marker(cells.texts.filter(pa.array(strays)))
    return strays


def _few_enough(cells: Cells, values: Floats, strays: Mask) -> bool:
    """A few words among many values are slips. Among a few values ("1, 2, 3, more") they are levels."""
    parsed = np.isfinite(values)
    if not strays.any():
        return bool(parsed.any())
    stray_rows, rows = cells.counts[strays].sum(), cells.counts[parsed].sum()
    if parsed.sum() >= 20 and strays.sum() <= 5:
        return True
    return bool(stray_rows <= rows / 8 and (parsed.sum() >= 12 or stray_rows <= 2))


def _lost_notes(cells: Cells, values: Floats, strays: Mask, lines: Ints, kind: str) -> list[str]:
    notes = []
    markers = np.isnan(values) & ~strays
    if markers.any():
        markers &= np.asarray(pc.not_equal(cells.texts, ""))
    if markers.any():
        count = counted(int(cells.counts[markers].sum()), "cell")
        notes.append(f"In {quote(cells.name)}, read {quoted(cells.texts.filter(markers))} as missing ({count}).")
    if strays.any():
        rows = np.flatnonzero(strays[cells.codes])
        shown = [f"line {lines[row]}, {quote(cells.texts[cells.codes[row]])}" for row in rows[:4]]
        more = [f"{len(rows) - 4:,} more"] if len(rows) > 4 else []
        notes.append(
            f"In {quote(cells.name)}, {counted(len(rows), 'cell')} held no {kind} and became missing: "
            f"{listing([*shown, *more])}."
        )
    return notes
