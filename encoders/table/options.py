"""The choices made while reading a file, and the limits on what is read."""

from dataclasses import dataclass
from typing import Literal

from encoders.messages import InputError, quote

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

    def for_second_file(self) -> "ReadOptions":
        """How values are spelled carries over to a test set; where its table sits may differ."""
        return ReadOptions(decimal=self.decimal, day_first=self.day_first, merge_case=self.merge_case)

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
