"""How one column's cells are written. It is guessed once, from the training table, and then only applied."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from encoders.arrays import Floats, Texts
from encoders.table.dates import LAST_YEAR, from_serial_days, parse_dates
from encoders.table.numbers import Mark, parse_bounds, parse_numbers
from encoders.table.options import CaseMerging

Kind = Literal["text", "number", "date"]


@dataclass(frozen=True)
class Format:
    kind: Kind = "text"
    decimal: Mark = "."
    grouped: bool = False  # it has separators between thousands
    unit: str = ""
    reads_bounds: bool = False  # "90+" and "<5" are numbers
    day_first: bool = False
    last_year: int = LAST_YEAR  # the latest that a year of two digits can mean
    serial_days: bool = False  # dates as a spreadsheet's day numbers
    merge_case: CaseMerging = "words"
    missing: tuple[str, ...] = ()  # texts, in lower case, that mean an empty cell in a text column
    from_frame: bool = False
    typed: bool = False  # it came from a frame as numbers or moments, which have no spelling

    def values(self, texts: Texts) -> Floats:
        """Return the number or moment that each text stands for, or NaN."""
        if self.kind != "date":
            values = parse_numbers(texts, self.decimal, self.unit)[0]
            if self.reads_bounds and (unread := np.isnan(values)).any():
                values[unread] = parse_bounds(texts.filter(unread), self.decimal, self.unit)
            return values
        seconds = parse_dates(texts, self.day_first, self.last_year)
        if self.serial_days:
            return np.where(np.isnan(seconds), from_serial_days(parse_numbers(texts, self.decimal)[0]), seconds)
        return seconds
