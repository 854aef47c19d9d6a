"""Dates in their usual spellings, as seconds since 1970."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from encoders.arrays import Floats, Texts
from encoders.table.numbers import matches

DAY_COUNTS = ("day_of_year", "elapsed")  # the parts of a date that are numbers
_DAY_AND_MONTH = r"^(?P<first>\d{1,2})[-/.](?P<second>\d{1,2})[-/.](\d{4}|\d{2})\b"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = rf"(?i)^\d{{4}}[-/.]\d\d?[-/.]\d\d?|{_DAY_AND_MONTH}|^\d\d?[- ]{_MONTH},?[- ]\d\d|^{_MONTH} \d\d?,? \d{{4}}"
_OFFSET = r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)$"
_NAMED = ["%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y", "%Y %m %d"]
_CLOCKS = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
_SPREADSHEET_DAYS_TO_1970 = 25_569
DAY = 86_400
_PLACEHOLDERS = np.array(
    ["0001-01-01", "1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01", "2099-12-31"], "M8[D]"
)
_NEVER, _FAR = np.datetime64("2999-01-01"), 15 * 365 * DAY
LAST_YEAR = 2068  # where `strptime` turns from one century to the other


def look_like_dates(sample: Texts) -> bool:
    return bool(matches(sample, _DATE).mean() >= 0.8)


def day_first_evidence(texts: Texts) -> tuple[bool, bool | None]:
    """Return whether the order of day and month matters here, and the order if a value above 12 shows it."""
    parts = pc.extract_regex(texts, _DAY_AND_MONTH.replace(r"(\d{4}", r"(?:\d{4}")).drop_null()
    if not len(parts):
        return False, None
    first, second = (np.asarray(part.cast("int32")) for part in parts.flatten())
    days_first, days_second = (first > 12).sum(), (second > 12).sum()
    return True, None if days_first == days_second == 0 else bool(days_first > days_second)


def parse_dates(texts: Texts, day_first: bool, last_year: int = LAST_YEAR) -> Floats:
    """Return seconds since 1970, or NaN where a text is no date. Times keep the clock as written."""
    seconds = np.full(len(texts), np.nan)
    texts = pc.replace_substring_regex(texts, _OFFSET, r"\1")
    iso = matches(texts, r"^\d{4}-")
    seconds[iso] = _seconds(texts.filter(iso), "ISO8601", last_year)
    pending = np.flatnonzero(np.isnan(seconds))
    spaced = pc.replace_substring_regex(texts.take(pending), r"[-/., ]+", " ")
    # Texts of one shape, such as "9 a 9", fit the same few layouts, so the others need not be tried.
    shapes = pc.replace_substring_regex(pc.replace_substring_regex(spaced, r"\pL+", "a"), r"\d+", "9")
    order = "%d %m" if day_first else "%m %d"
    present = set(shapes.unique().to_pylist())
    for date, clock in product([f"{order} %Y", f"{order} %y", *_NAMED], _CLOCKS):
        shape = re.sub("%.", "9", re.sub("%[bBp]", "a", date + clock))
        if shape in present:
            fitting = np.asarray(pc.equal(shapes, shape)) & np.isnan(seconds[pending])
            seconds[pending[fitting]] = _seconds(spaced.filter(fitting), date + clock, last_year)
    return seconds


def placeholder_dates(seconds: Floats) -> tuple[float, ...]:
    """Return the dates that databases write for "none" or "never", where they lie far from all the others."""
    known = seconds[~np.isnan(seconds)]
    is_usual = np.isin(known // DAY, _PLACEHOLDERS.astype(int)) | (known >= _NEVER.astype(int) * DAY)
    others, usual = known[~is_usual], np.unique(known[is_usual])
    if not len(others):
        return ()
    return tuple(usual[(usual < others.min() - _FAR) | (usual > others.max() + _FAR)].tolist())


def day_name(seconds: float) -> str:
    return str(np.datetime64(int(seconds // DAY), "D"))


def are_serial_days(name: str, values: Floats) -> bool:
    """Return whether a column that is called a date holds a spreadsheet's day numbers (1954 to 2064)."""
    known = values[np.isfinite(values)]
    words = name.casefold().replace("_", " ").split()
    is_called_a_date = words == ["day"] or not {"date", "datum", "fecha"}.isdisjoint(words)
    return is_called_a_date and known.min() >= 20_000 and known.max() <= 60_000


def from_serial_days(days: Floats) -> Floats:
    return (days - _SPREADSHEET_DAYS_TO_1970) * DAY


def _seconds(texts: Texts, layout: str, last_year: int) -> Floats:
    moments = pd.to_datetime(texts.to_pandas(), format=layout, errors="coerce", utc=True)
    if "%y" in layout:
        moments = moments.mask(moments.dt.year > last_year, moments - pd.DateOffset(years=100))
    return (moments - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds().to_numpy()
