"""A look at a file by which the user can judge how it is read: its first lines, its sheets, its accented words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from encoders.messages import InputError
from encoders.table.column import Column
from encoders.table.files.delimited import first_lines
from encoders.table.files.parquet import is_parquet
from encoders.table.files.workbook import first_rows, is_workbook, sheet_names
from encoders.table.numbers import matches
from encoders.table.options import ReadOptions

_LINES_SHOWN, _WORDS_SHOWN, _TEXTS_SEARCHED = 20, 5, 200


@dataclass(frozen=True)
class Glimpse:
    rows: list[list[str]]  # a text file's line is one cell
    sheets: tuple[str, ...] = ()


def glimpse(content: bytes, options: ReadOptions) -> Glimpse:
    """As much as can be shown, even of a file that reading has refused with its own message."""
    most, sheets = (options.skip_rows or 0) + _LINES_SHOWN, tuple[str, ...]()
    try:
        if is_workbook(content):
            sheets = sheet_names(content)
            return Glimpse(first_rows(content, options.sheet, most), sheets)
        return Glimpse([] if is_parquet(content) else [[line] for line in first_lines(content, options.encoding, most)])
    except InputError:
        return Glimpse([], sheets)


def accented_words(columns: Iterable[Column]) -> list[str]:
    """A few words as they were read, each with a letter or sign that the others lack."""
    words: list[str] = []
    for column in columns:
        texts = column.texts.filter(matches(column.texts, r"[^\x00-\x7f]"))[:_TEXTS_SEARCHED].to_pylist()
        for word in " ".join([column.name, *texts]).split():
            if set(re.findall(r"[^\x00-\x7f]", word)) - set("".join(words)):
                words.append(word)
            if len(words) == _WORDS_SHOWN:
                return words
    return words
