"""Guess how each column is written, from its distinct cells, and say what reading it that way changed."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from encoders.arrays import Floats, Ints, Mask, Texts
from encoders.doubts import Answer, DoubtKind, doubt
from encoders.notes import About, Note, note
from encoders.table import dates, numbers
from encoders.table.cells import Cells, Distinct
from encoders.table.column import Column
from encoders.table.formats import Format
from encoders.table.missing import without_markers
from encoders.table.options import ReadOptions
from encoders.table.spelling import case_rule, merge_spellings
from encoders.table.suggesting.scales import has_no_rank

Profiled = tuple[Column, list[Note]]

_SAMPLE = 400
_FEWEST_BESIDE_BOUNDS = 8  # numbers; with fewer, as in "1, 2, 3, 4+", the cells are levels
_MOST_YEARS_AHEAD = 15  # an expiry date may lie so far ahead; a later year is taken for one of birth


@dataclass(frozen=True)
class Survey:
    """A text column before its kind is known."""

    name: str
    distinct: Distinct  # trimmed
    sample: Texts  # a spread of the texts, without the missing markers
    unit: str
    mark: numbers.Mark | None  # the decimal mark, where the column itself shows it
    trimmed: int


def survey(cells: Cells) -> Survey | None:
    """Return a text column's survey, and nothing for a frame's numbers and moments, whose type is believed."""
    if cells.holds_moments or (cells.holds_numbers and not _too_long_for_floats(cells.array)):
        return None
    distinct = cells.distinct
    codes, texts = distinct.codes, distinct.texts
    padded = np.asarray(pc.not_equal(texts, distinct.cells.cast(pa.string())).fill_null(fill_value=False))
    if padded.any() or cells.from_frame:  # there, a null and an empty text are the same
        encoded = texts.dictionary_encode()
        codes, texts = np.asarray(encoded.indices)[codes], encoded.dictionary
    sample = texts.take(np.arange(0, len(texts), max(len(texts) // _SAMPLE, 1)))
    sample = sample.filter(~numbers.is_missing_marker(sample))
    unit, trimmed = numbers.shared_unit(sample.to_pylist()), int(distinct.counts[padded].sum()) if padded.any() else 0
    mark = cells.decimal or numbers.evident_mark(sample, unit)
    return Survey(cells.name, Distinct(codes, texts), sample, unit, mark, trimmed)


def _too_long_for_floats(array: pa.Array) -> bool:
    return pa.types.is_integer(array.type) and any(abs(end or 0) >= 2**53 for end in pc.min_max(array).as_py().values())


def profile(
    cells: Cells, seen: Survey | None, lines: Ints, options: ReadOptions, usual: numbers.Mark | None
) -> Profiled:
    """Return the typed column and its notes. `usual` is the decimal mark that the file's other columns show."""
    if seen is None:
        written, distinct = (
            Format("date" if cells.holds_moments else "number", from_frame=True, typed=True),
            cells.distinct,
        )
        return Column(cells.name, written, distinct.codes, distinct.cells, cells.distinct_values), []
    found = None
    if not cells.categorical and not (cells.from_frame and _are_digits(seen)):
        found = _as_dates(seen, lines, options) or _as_numbers(seen, lines, options, usual)
    column, notes = found or _as_text(cells, seen, options)
    column, emptied = without_markers(column, options.missing_placeholders)
    notes += emptied
    if seen.trimmed:
        notes.append(note(About.TRIMMED, cells.name, cells=seen.trimmed))
    return column, notes


def _are_digits(seen: Survey) -> bool:
    """Return whether every cell is a plain integer. Whoever left those as text in a frame meant them as text."""
    texts = seen.distinct.cells
    if not numbers.matches(seen.sample, r"^-?\d+(\.0)?$").all() or seen.trimmed:
        return False
    return bool(numbers.matches(texts, r"^(-?\d+(\.0)?)?$").all())


def _as_text(cells: Cells, seen: Survey, options: ReadOptions) -> Profiled:
    codes, texts = seen.distinct.codes, seen.distinct.cells
    case = "none" if cells.order else case_rule(texts, options.merge_case)
    standing, notes = merge_spellings(cells.name, texts, seen.distinct.counts, case)
    if notes:
        kept, position = np.unique(standing, return_inverse=True)
        codes, texts = position.astype(np.int32)[codes], texts.take(kept)
    texts = pc.replace_substring(pc.utf8_normalize(texts, "NFC"), "\xa0", " ")
    written = Format("text", seen.mark or options.decimal or ".", merge_case=case, from_frame=cells.from_frame)
    column = Column(cells.name, written, codes, texts, np.full(len(texts), np.nan), cells.order, cells.categorical)
    as_typed = seen.distinct.cells
    if notes or not texts.equals(as_typed):
        column = replace(column, spellings=tuple(as_typed.filter(pc.invert(pc.is_in(as_typed, texts))).to_pylist()))
    return column, notes


def _as_numbers(seen: Survey, lines: Ints, options: ReadOptions, usual: numbers.Mark | None) -> Profiled | None:
    customary: numbers.Mark = "," if options.separator == ";" else "."  # semicolons come from where the comma is taken
    mark, distinct = seen.mark or options.decimal or usual or customary, seen.distinct
    if not len(seen.sample) or np.isfinite(numbers.parse_numbers(seen.sample, mark, seen.unit)[0]).mean() < 0.4:
        return None
    texts = distinct.cells
    values, dressed = numbers.parse_numbers(texts, mark, seen.unit)
    reads_bounds = bool(np.isfinite(values).sum() >= _FEWEST_BESIDE_BOUNDS)
    written = Format("number", mark, unit=seen.unit, reads_bounds=reads_bounds, merge_case=options.merge_case)
    if (unread := np.isnan(values)).any():
        values[unread] = written.values(texts.filter(unread))
        dressed |= unread & np.isfinite(values)
    if not _are_mostly_read(distinct, values) or numbers.has_code_digits(texts.filter(values % 1 == 0)):
        return None

    notes = lost_notes(seen.name, distinct, values, lines, "number")
    if dressed.any():
        first, count = int(dressed.argmax()), int(distinct.counts[dressed].sum())
        example = {"text": texts[first].as_py(), "number": numbers.number_name(values[first])}
        notes.append(note(About.FORMATTED_NUMBERS, seen.name, cells=count, **example))
        thousands = r"\d\.\d" if mark == "," else r"\d,\d"
        written = replace(written, grouped=bool(numbers.matches(texts.filter(dressed), thousands).any()))
    # Other columns settle the mark only if they agree with the separator: "2.1" may be a version number.
    if not (seen.mark or options.decimal) and (usual is None or (usual != customary and options.separator != "\t")):
        notes += _decimal_doubt(seen, mark, options)
    if dates.are_serial_days(seen.name, values):
        notes.append(note(About.SERIAL_DAYS, seen.name))
        written, values = replace(written, kind="date", serial_days=True), dates.from_serial_days(values)
    return Column(seen.name, written, distinct.codes, texts, values), notes


def _decimal_doubt(seen: Survey, mark: numbers.Mark, options: ReadOptions) -> list[Note]:
    pattern = r"\d,\d" if options.separator == "," else r"\d[.,]\d"
    ambiguous = seen.sample.filter(numbers.matches(seen.sample, pattern)).to_pylist()
    if not ambiguous:
        return []
    text = min(ambiguous, key=lambda each: each.endswith("0"))

    def answer(decimal: numbers.Mark) -> Answer:
        number = numbers.number_name(numbers.parse_numbers(pa.array([text]), decimal, seen.unit)[0][0])
        return Answer(f"the {'point' if decimal == '.' else 'comma'}, so it is {number}", {"decimal": decimal})

    return [doubt(DoubtKind.DECIMAL_MARK, [seen.name], answer(mark), answer("," if mark == "." else "."), text=text)]


def _as_dates(seen: Survey, lines: Ints, options: ReadOptions) -> Profiled | None:
    if not len(seen.sample) or not dates.look_like_dates(seen.sample):
        return None
    texts = seen.distinct.cells
    order_matters, evident = dates.day_first_evidence(texts)
    customary = options.separator == ";" or bool(numbers.matches(seen.sample, r"^\d+\.\d+\.").any())
    day_first = next(choice for choice in (evident, options.day_first, customary) if choice is not None)
    written, doubts = _with_century(seen, Format("date", day_first=day_first), options.future_dates)
    seconds = written.values(texts)
    if not _are_mostly_read(seen.distinct, seconds):
        return None
    if order_matters and evident is None and options.day_first is None:
        day, month = Answer("the day", {"day_first": True}), Answer("the month", {"day_first": False})
        answers = (day, month) if day_first else (month, day)
        doubts.append(doubt(DoubtKind.DATE_ORDER, [seen.name], *answers, text=seen.sample[0].as_py()))
    notes = [*lost_notes(seen.name, seen.distinct, seconds, lines, "date"), *doubts]
    return Column(seen.name, written, seen.distinct.codes, texts, seconds), notes


def _with_century(seen: Survey, written: Format, future_dates: bool | None) -> tuple[Format, list[Note]]:
    """Return the format with the latest year that two digits can mean, and a doubt if a date could lie ahead."""
    if future_dates:
        return written, []
    this_year = date.today().year
    past, soon = (replace(written, last_year=this_year + ahead) for ahead in (0, _MOST_YEARS_AHEAD))
    if future_dates is not None:
        return past, []
    texts = seen.distinct.cells.filter(~numbers.matches(seen.distinct.cells, r"\d{4}"))
    latest = written.values(texts)
    ahead = latest > past.values(texts)
    if not ahead.any():
        return soon, []
    text = texts[int(np.argmax(np.where(ahead, latest, 0)))].as_py()
    year = datetime.fromtimestamp(latest[ahead].max(), UTC).year
    yes = Answer(f"yes, it is {year}", {"future_dates": True})
    no = Answer(f"no, it is {year - 100}", {"future_dates": False})
    chosen, answers = (soon, (yes, no)) if year <= soon.last_year else (past, (no, yes))
    return chosen, [doubt(DoubtKind.CENTURY, [seen.name], *answers, text=text)]


def find_strays(texts: Texts, values: Floats) -> Mask:
    """Return which texts have no value, and are no usual mark for a missing one."""
    strays = np.isnan(values)
    strays[strays] = ~numbers.is_missing_marker(texts.filter(pa.array(strays)))
    return strays


def _are_mostly_read(distinct: Distinct, values: Floats) -> bool:
    """Return whether the words among these values are slips, and not levels as in "1, 2, 3, more"."""
    parsed, strays = np.isfinite(values), find_strays(distinct.cells, values)
    if not strays.any():
        return bool(parsed.any())
    if parsed.sum() >= 20 and strays.sum() <= 5 and all(map(has_no_rank, distinct.cells.filter(strays).to_pylist())):
        return True  # they say "unknown" or "refused", however often
    stray_rows, rows = distinct.counts[strays].sum(), distinct.counts[parsed].sum()
    return bool(stray_rows <= rows / 8 and (parsed.sum() >= 12 or stray_rows <= 2))


def lost_notes(name: str, distinct: Distinct, values: Floats, lines: Ints, kind: str) -> list[Note]:
    """Return notes that name the cells which held something and have no value."""
    if not np.isnan(values).any():
        return []
    notes, texts = [], distinct.texts
    strays = find_strays(texts, values)
    markers = np.isnan(values) & ~strays & np.asarray(pc.not_equal(texts, ""))
    if markers.any():
        count = int(distinct.counts[markers].sum())
        notes.append(note(About.MISSING_MARKERS, name, texts=texts.filter(markers).to_pylist(), cells=count))
    if strays.any():
        rows = np.flatnonzero(strays[distinct.codes])
        examples = [(int(lines[row]), texts[distinct.codes[row]].as_py()) for row in rows[:4]]
        notes.append(note(About.UNREADABLE_CELLS, name, cells=len(rows), kind=kind, examples=examples))
    return notes
