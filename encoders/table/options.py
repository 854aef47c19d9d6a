"""The choices made while reading a file, and the limits on what is read."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

from encoders.messages import InputError, quote, unknown

MAX_COLUMNS = 2_000
MAX_WORKBOOK_CELLS = 5_000_000
MAX_PARQUET_CELLS = 100_000_000
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}

CaseMerging = Literal["words", "all", "none"]


@dataclass(frozen=True)
class ReadOptions:
    """`None` means "work it out from the file"."""

    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    header: bool | None = None
    skip_rows: int | None = None
    sheet: str | None = None
    day_first: bool | None = None
    merge_case: CaseMerging = "words"
    drop_summary_rows: bool = True

    def __post_init__(self) -> None:
        separator = self.separator
        if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n'):
            raise InputError("The separator must be one plain character, such as a comma or a semicolon.")
        if self.skip_rows is not None and self.skip_rows < 0:
            raise InputError("The number of lines to skip cannot be negative.")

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


def check_cells(cells: int, limit: int, what: str) -> None:
    if cells > limit:
        raise InputError(
            f"The {what} holds more than the limit of {limit:,} cells. Save the part that you need as CSV."
        )
