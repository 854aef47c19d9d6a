"""Dates in their usual spellings, as seconds since 1970."""

from itertools import product

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from encoders.arrays import Floats, Texts
from encoders.table.numbers import matches

_DAY_AND_MONTH = r"^(?P<first>\d{1,2})[-/.](?P<second>\d{1,2})[-/.](\d{4}|\d{2})\b"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = rf"(?i)^\d{{4}}[-/.]\d\d?[-/.]\d\d?|{_DAY_AND_MONTH}|^\d\d?[- ]{_MONTH},?[- ]\d\d|^{_MONTH} \d\d?,? \d{{4}}"
_NAMED = ["%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y", "%Y %m %d"]
_CLOCKS = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
_SPREADSHEET_DAYS_TO_1970 = 25_569
DAY = 86_400


def look_like_dates(sample: Texts) -> bool:
    return bool(matches(sample, _DATE).mean() >= 0.8)


def day_first_evidence(texts: Texts) -> tuple[bool, bool | None]:
    """Whether the order of day and month matters here, and the order if a value above 12 shows it."""
    parts = pc.extract_regex(texts, _DAY_AND_MONTH.replace(r"(\d{4}", r"(?:\d{4}")).drop_null()
    if not len(parts):
        return False, None
    first, second = (np.asarray(part.cast("int32")) for part in parts.flatten())
    days_first, days_second = (first > 12).sum(), (second > 12).sum()
    return True, None if days_first == days_second == 0 else bool(days_first > days_second)


def parse_dates(texts: Texts, day_first: bool) -> Floats:
    """NaN where a text is no date. Times with an offset become UTC; the others stay as written."""
    seconds = np.full(len(texts), np.nan)
    iso = matches(texts, r"^\d{4}-")
    seconds[iso] = _seconds(texts.filter(iso), "ISO8601")
    spaced = pc.replace_substring_regex(texts, r"[-/., ]+", " ")
    order = "%d %m" if day_first else "%m %d"
    for date, clock in product([f"{order} %Y", f"{order} %y", *_NAMED], _CLOCKS):
        pending = np.flatnonzero(np.isnan(seconds))
        if not len(pending):
            break
        probe = pending[:: max(len(pending) // 50, 1)]
        if np.isfinite(_seconds(spaced.take(probe), date + clock)).any():
            seconds[pending] = _seconds(spaced.take(pending), date + clock)
    return seconds


def from_serial_days(name: str, values: Floats) -> Floats | None:
    """A column called a date that holds a spreadsheet's day numbers (1954 to 2064)."""
    known = values[np.isfinite(values)]
    if "date" not in name.casefold().replace("_", " ").split() or known.min() < 20_000 or known.max() > 60_000:
        return None
    return (values - _SPREADSHEET_DAYS_TO_1970) * DAY


def _seconds(texts: Texts, layout: str) -> Floats:
    moments = pd.to_datetime(texts.to_pandas(), format=layout, errors="coerce", utc=True)
    return (moments - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds().to_numpy()
