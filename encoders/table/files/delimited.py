"""CSV and its relatives, from bytes to cells."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import chardet
import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from encoders.arrays import Texts
from encoders.doubts import Answer, DoubtKind, doubt
from encoders.messages import InputError, quote
from encoders.notes import About, Note, note
from encoders.table.files.grid import Grid, title_note
from encoders.table.files.header import HEAD_ROWS, NO_ROWS, Expected, filled, locate
from encoders.table.numbers import matches
from encoders.table.options import SEPARATORS, ReadOptions, check_width

_SNIFFED_CHARACTERS = 30_000
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_CODE_PAGES = (*(f"cp{page}" for page in range(1250, 1257)), "cp932", "gb18030", "cp949")
_LATIN_PAGES = ("cp1250", "cp1252", "cp1254")
_ONLY_IF_CHOSEN = ("big5hkscs", "iso8859-15", "mac-roman")  # offered unasked, Big5 wins on small Western tables
_SHOWN_BYTES = 1_000_000
_MOST_PROSE_LINES = 30
FORMULA_START = r"('*[=+\-@\t\r])"  # a cell that starts so is written with one more apostrophe before it
_OTHER_TEXT = {
    r"<(!doctype|!--|html|head|body|meta|table|h1|title|script|div|br)(?![a-z]|>[,;\t|])": (
        "This is a web page (HTML), not a table. A download may have led to a sign-in or error page. "
        "Download the file again, or open it in a spreadsheet and save it as CSV."
    ),
    r"<\?xml|<[a-z](?s:.*)</\w+>\s*\Z": (
        "This is XML, not a table. Export it as CSV, or open it in a spreadsheet and save it as .xlsx."
    ),
    r'\{\s*["}]|\[\s*[\[{"\]\n]': "This is JSON, not a table. Export the data as CSV or Parquet.",
    r"HTTP/[\d.]+ \d{3}": "This is a web server's reply, not a table. Download the file again.",
    r"\{\\rtf": "This is a formatted document (RTF), not a table. Save it as plain text or CSV.",
    r"%PDF-": "This is a PDF, not a table. Export the data as CSV or .xlsx.",
    r"version \S+git-lfs": "This is a Git LFS pointer, not the table itself. Fetch the table with git lfs pull.",
}
csv.field_size_limit(2**31 - 1)  # a long cell is not an error


def read_delimited(data: bytes, options: ReadOptions, expected: Expected | None) -> Grid:
    encoding = options.encoding or _detect_encoding(data, expected.reading.encoding if expected else None)
    text = _decode(data, encoding)
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    head_lines = [line.decode() for line in islice(io.BytesIO(text), (options.skip_rows or 0) + HEAD_ROWS)]
    if not "".join(head_lines).strip():
        raise InputError(NO_ROWS)
    if options.separator is None:
        start = "".join(head_lines[options.skip_rows :]).strip()
        _refuse_other_text(start)
        if not expected and _is_prose(start):
            raise InputError(
                f"The file holds a message, {quote(' '.join(start.split()))}, and no table. Export it again."
            )
    declared = re.fullmatch(r'"?sep=([ -~\t])"?\n?', head_lines[0], re.IGNORECASE)
    if declared:
        head_lines[0] = "\n"
    separator = options.separator or (declared[1] if declared else _sniff(head_lines[options.skip_rows :], expected))
    if separator == " ":
        text = re.sub(rb"(?m)^ +| +$", b"", text)
        head_lines = [line.strip(" \n") + "\n" for line in head_lines]

    # Title lines are counted in lines, so each record is padded to the lines that it spans.
    head: list[list[str]] = []
    for line, row in _records(iter(head_lines), separator, 1):
        head += [*([[]] * (line - 1 - len(head))), row or [""]]
    notes = [] if options.encoding or expected else _code_page_doubt(data, encoding)
    options = locate(head, replace(options, encoding=encoding, separator=separator), expected)
    skipped = options.skip_rows or 0
    rows = [row for row in head[skipped:] if filled(row)]
    width = max(map(len, rows[: options.header_rows])) if options.header else _usual_width(rows)
    check_width(width)

    stream = io.BytesIO(text)
    body = text[sum(len(stream.readline()) for _ in range(skipped)) :]
    columns = _parse(body, separator, width)
    lines = np.arange(len(columns[0]) if columns else 0) + skipped + 1
    if not columns or _is_irregular(body, columns, separator):
        widest, starts, irregular = _audit(body, separator, width, skipped + 1)
        notes += irregular
        columns = columns or _parse(body, separator, widest)[:width]
        if not columns:
            raise InputError(f"A quote opened on line {starts[-1]} is never closed. Close it or remove it.")
        lines = np.array(starts)
    if body.startswith(b'"') and b"\"'" in body:  # a file that we wrote has quotes around all of its texts
        columns, unguarded = _without_guards(columns)
        notes += unguarded
    return Grid(columns, lines, options, (*title_note(head, skipped), *notes))


def _without_guards(columns: list[Texts]) -> tuple[list[Texts], list[Note]]:
    cells = sum(int(matches(column, f"^'{FORMULA_START}").sum()) for column in columns)
    plain = [pc.replace_substring_regex(column, f"^'{FORMULA_START}", r"\1") for column in columns]
    return plain, [note(About.GUARDS_REMOVED, cells=cells)] if cells else []


def _code_page_doubt(data: bytes, encoding: str) -> list[Note]:
    """Return a doubt that shows one word under each likely code page, if they spell it differently."""
    if encoding not in _LATIN_PAGES:
        return []
    words = dict.fromkeys(re.findall(rb"[A-Za-z\x80-\xff]{2,}", data[:_SHOWN_BYTES]))
    rival = "cp1250" if encoding == "cp1252" else "cp1252"
    for word in (word for word in words if not word.isascii()):
        read, other = (word.decode(page, "replace") for page in (encoding, rival))
        if read != other and other.isalpha():
            answers = Answer(quote(read), {"encoding": encoding}), Answer(quote(other), {"encoding": rival})
            # The detector seldom errs when it says Western, and often when it does not.
            matters = encoding != "cp1252"
            return [
                doubt(DoubtKind.CODE_PAGE, [], *answers, matters=matters, severity="warning" if matters else "info")
            ]
    return []


def first_lines(data: bytes, encoding: str | None, most: int) -> list[str]:
    """Return the lines as they stand in the file. A byte that is no letter appears as a question mark."""
    start = data[:_SHOWN_BYTES]
    try:
        text = start.decode(encoding or _detect_encoding(start, None), "replace")
    except LookupError as error:
        raise _unknown_encoding(str(encoding)) from error
    return [line.rstrip("\n") for line in islice(io.StringIO(text.removeprefix("\ufeff"), newline=None), most)]


def _refuse_other_text(start: str) -> None:
    """Refuse a web page or the like, which a failed download often leaves under the table's name."""
    for pattern, message in _OTHER_TEXT.items():
        if re.match(pattern, start, re.IGNORECASE):
            raise InputError(message)


def _is_prose(text: str) -> bool:
    """Return whether these are a few lines of sentences, in which every comma is punctuation."""
    if text.count("\n") > _MOST_PROSE_LINES or re.search(r"[\t|]|[,;][^\s\d]|\D[,;]\d", text):
        return False
    runs = re.findall(r"(?:[^\W\d][\w'’-]* ){3,}\w+", text)
    is_wordy = sum(map(len, runs)) > 0.4 * len(text) and bool(re.search(r"\w[.!?](\s|$)", text))
    return is_wordy or bool(re.match(r"(.* [^\W\d]+[.!?]\n+){3}", text + "\n"))  # even its header is a sentence


def _unknown_encoding(encoding: str) -> InputError:
    return InputError(f"There is no text encoding {quote(encoding)}. Try utf-8 or cp1252.")


def _detect_encoding(data: bytes, earlier: str | None) -> str:
    """Return the text encoding. New rows hold too few letters to tell, so only the training code page is tried."""
    code_pages = [earlier] if earlier in (*_CODE_PAGES, *_ONLY_IF_CHOSEN) else _CODE_PAGES
    found = chardet.detect(
        data,
        max_bytes=max(len(data), 1),
        include_encodings=[*_UNICODE, *code_pages],
        prefer_superset=False,
        compat_names=False,
    )
    if found["encoding"] is None:
        raise InputError(
            "This is not a table that can be read. Save it as CSV, .xlsx or Parquet. "
            "If it is a CSV with many control characters, remove them or name its text encoding."
        )
    return found["encoding"]


def _decode(data: bytes, encoding: str) -> bytes:
    """Return the file as UTF-8, without a byte-order mark."""
    if encoding == "ascii" and data.isascii():  # already UTF-8; two copies of a large file are spared
        return data
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError as error:
        raise _unknown_encoding(encoding) from error
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"Line {line} is not {quote(encoding)} text. Choose another encoding.") from error


def _sniff(lines: list[str], expected: Expected | None) -> str:
    sample = ""
    for line in lines:
        if len(sample) > _SNIFFED_CHARACTERS:
            break
        sample += line if line.strip() else ""
    # A space is also punctuation, so it separates only where no other separator is in general use.
    rows = re.sub(r'"[^"]*"', "x", sample).splitlines()
    if expected and _still_separates(rows, expected):
        return str(expected.reading.separator)
    common = [mark for mark in SEPARATORS if sum(mark in row for row in rows) > len(rows) / 2]
    marks = [mark for mark in common if mark != " "] or common
    if marks == [" "]:
        widths = [len(row.split()) for row in rows]
        regular = len(set(widths)) == 1 or (len(set(widths[3:])) == 1 and re.search(r"\d", rows[-1]))
        marks = marks if regular else []
    if len(marks) < 2:
        return marks[0] if marks else ","
    dialect = clevercsv.Sniffer().sniff(sample[:_SNIFFED_CHARACTERS], delimiters=marks)
    if dialect is None or not dialect.delimiter:
        names = " or ".join(SEPARATORS[mark] for mark in marks)
        raise InputError(f"The separator could be {names}. Choose it in the reading options.", "separator")
    return dialect.delimiter


def _still_separates(rows: list[str], expected: Expected) -> bool:
    """Return whether the training file's separator is this file's too."""
    earlier = expected.reading.separator
    if earlier is None or not rows:
        return False
    rivals = [rows[0].count(mark) for mark in SEPARATORS if mark != " "]
    return rows[0].count(earlier) >= max(rivals) and (expected.width == 1 or all(earlier in row for row in rows))


def _records(lines: Iterator[str], separator: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = first_line
    for row in reader:
        yield line, row
        line = first_line + reader.line_num


def _usual_width(rows: list[list[str]]) -> int:
    widths = [len(row) for row in rows]
    return max(len(rows[0]), max(set(widths), key=widths.count))


def _parse(body: bytes, separator: str, width: int) -> list[Texts]:
    """Return every cell as text, or nothing if a row is too long or a quote stays open, which `_audit` explains."""
    try:
        frame = pd.read_csv(
            io.BytesIO(body),
            sep=separator,
            header=None,
            names=range(width),
            dtype=pd.ArrowDtype(pa.string()),
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        )
    except pd.errors.ParserError:
        return []
    return pa.Table.from_pandas(frame, preserve_index=False).columns


def _is_irregular(body: bytes, columns: list[Texts], separator: str) -> bool:
    """Return whether a row may span lines or stop short. Most files skip the slower audit this way."""
    rows = len(columns[0])
    if b'"' in body and body.count(b"\n") + (not body.endswith(b"\n")) != rows:
        return True
    ends_empty = pc.and_(pc.equal(columns[-1], ""), pc.not_equal(columns[0], ""))
    return pc.any(ends_empty).as_py() and body.count(separator.encode()) != rows * (len(columns) - 1)


def _audit(body: bytes, separator: str, width: int, first_line: int) -> tuple[int, list[int], list[Note]]:
    """Refuse rows that are too long. Return the widest row, each row's line, and what to tell the user."""
    widest, starts, short, spanning = width, [], [], []
    for line, row in _records(io.StringIO(body.decode(), newline="\n"), separator, first_line):
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"Line {line} has {len(row)} fields where the table has {width}. "
                "Remove the extra field, or put quotes around a value that contains the separator."
            )
        widest = max(widest, len(row))
        starts.append(line)
        if len(row) < width and "".join(row).strip():
            short.append(line)
        if "\n" in "".join(row):
            spanning.append(line)
    check_width(widest)
    found = {About.SHORT_ROWS: short, About.SPANNING_ROWS: spanning}
    return widest, starts, [note(kind, rows=len(lines), lines=lines) for kind, lines in found.items() if lines]
