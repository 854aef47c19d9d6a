"""The choices made while reading a file, and the limits on what is read."""

from dataclasses import dataclass
from typing import Literal

from encoders.messages import InputError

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


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Remove those that you do not need."
        )
