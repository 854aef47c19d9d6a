"""The choices made while reading a file, and the limits on what is read."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from encoders.messages import InputError, quote, unknown
from encoders.options import check_fields, option

MAX_COLUMNS = 2_000
MAX_WORKBOOK_CELLS = 5_000_000
MAX_PARQUET_CELLS = 100_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MOST_HEADER_ROWS = 3  # that are found unasked
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}

CaseMerging = Literal["words", "all", "none"]
MissingPlaceholders = Literal["target", "all", "none"]


@dataclass(frozen=True)
class ReadOptions:
    """`None` means "work it out from the file"."""

    encoding: str | None = option(None, "Text encoding", "The text encoding, such as utf-8 or cp1252.")
    separator: str | None = option(None, "Separator", "The character between cells.")
    decimal: Literal[".", ","] | None = option(None, "Decimal mark", "The decimal mark.")
    header: bool | None = option(None, "Header", "Without a header, the columns are column_1, column_2 and so on.")
    skip_rows: int | None = option(None, "Lines to skip", "The lines above the table.", bounds=(0, math.inf))
    sheet: str | None = option(None, "Sheet", "The sheet of a workbook.")
    day_first: bool | None = option(None, "Day first", "The order of day and month, where the dates leave it open.")
    future_dates: bool | None = option(None, "Future dates", "Whether a year of two digits can lie in the future.")
    merge_case: CaseMerging = option("words", "Letter case", "Which levels that differ only in letter case are one.")
    drop_summary_rows: bool = option(True, "Drop summary rows", "Rows of units, totals and footnotes are left out.")
    header_rows: int | None = option(
        None, "Header rows", "The rows that the header takes up, as in a survey export.", bounds=(1, math.inf)
    )
    missing_placeholders: MissingPlaceholders = option(
        "target", "Placeholders", "The columns in which ?, NA, N/A and NULL among text mean an empty cell."
    )
    find_codes: bool = option(True, "Find codes", "A number such as -999, far from its column's others, is missing.")

    def __post_init__(self) -> None:
        check_fields(self)
        separator = self.separator
        if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n'):
            raise InputError("The separator must be one plain character, such as a comma or a semicolon.")

    def on_sheet(self, sheet: str | None) -> "ReadOptions":
        """Return the options for this sheet, without where the table sat on another."""
        if sheet == self.sheet:
            return self
        return replace(self, sheet=sheet, skip_rows=None, header=None, header_rows=None)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "ReadOptions":
        names = [each.name for each in fields(cls)]
        for name in options.keys() - set(names):
            raise unknown("reading option", name, names)
        return cls(**options)

    def describe(self) -> str:
        parts = [
            self.sheet and f"sheet {quote(self.sheet)}",
            self.separator
            and f"{SEPARATORS.get(self.separator, quote(self.separator))}-separated {self.encoding} text",
            "with a header" if self.header else "without a header",
            "decimal commas" if self.decimal == "," else None,
        ]
        return f"Read as {', '.join(filter(None, parts))}.".replace("as with", "with")


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Remove those that you do not need."
        )


def check_sheet(name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_WORKBOOK_CELLS:
        raise InputError(
            f"The sheet {quote(name)} has values as far as row {rows:,} and column {columns:,}, which is more than the "
            f"limit of {MAX_WORKBOOK_CELLS:,} cells. Delete any stray value far from the table, or save it as CSV."
        )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to {size / 1e6:,.0f} MB, and the limit is {MAX_UNPACKED_BYTES / 1e6:,.0f} MB. "
            "Save only the part that you need."
        )
