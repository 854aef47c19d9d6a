"""What calamine does not tell of a zipped sheet: its size, formulas, errors, leading zeros, OpenDocument merges."""

import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from functools import reduce
from typing import TypeAlias
from xml.etree import ElementTree

from encoders.table import options
from encoders.table.options import MAX_WORKBOOK_CELLS, check_sheet, check_unpacked

Position: TypeAlias = tuple[int, int]  # row and column, from 0
Range: TypeAlias = tuple[Position, Position]

_DECLARED_END = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)><[^/]')
_FORMULA = re.compile(rb'<c r="([A-Z]+\d+)"([^>]*)><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v>([^<]*))?')
_ERROR = re.compile(rb'<c r="([A-Z]+\d+)"[^>]* t="e"')
_STYLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)" s="(\d+)"')
_SHARED_TEXT = re.compile(rb't="s"[^<>]*><v>(\d{1,9})<')
_REPEATED_ROWS = re.compile(rb'[^>]*rows-repeated="(\d{1,9})"')
_REPEATED_CELL = re.compile(rb'(?s)columns-repeated="(\d{1,9})"[^<>]*(?<!/)>(.*?)(?:</table:|\Z)')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass(frozen=True)
class Markup:
    merges: list[Range] | None = None  # `None` leaves them to calamine
    unsaved: tuple[str, ...] = ()  # cells, such as A2, whose formula has no saved value
    errors: tuple[str, ...] = ()  # cells that hold an error such as #N/A
    digits: dict[Position, int] = field(default_factory=dict)  # of cells whose format adds leading zeros


def check_package(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()))
        if "content.xml" in archive.namelist():
            check_unpacked(_repeated_bytes(archive.read("content.xml")))


def _repeated_bytes(xml: bytes) -> int:
    """Return the size of an OpenDocument sheet once calamine has copied the equal neighbours that it writes once."""
    size = 0
    for rest in xml.split(b"<table:table-row"):
        row = rest.partition(b"</table:table-row>")[0]
        times = int(found[1]) if (found := _REPEATED_ROWS.match(row)) else 1
        texts = len(row) if b"<text:p" in row else 0
        size += times * (texts + sum(int(count) * len(text) for count, text in _REPEATED_CELL.findall(row)))
    return size


def _check_shared_texts(xml: bytes, shared: bytes) -> None:
    """Refuse texts that Excel writes once, if calamine's copies for every cell would be too large."""
    lengths = [len(text) for text in shared.split(b"</si>")]
    if max(lengths) * xml.count(b't="s"') > options.MAX_UNPACKED_BYTES:
        uses = Counter(map(int, _SHARED_TEXT.findall(xml)))
        check_unpacked(sum(length * uses[index] for index, length in enumerate(lengths)))


def sheet_markup(data: bytes, sheet: str) -> Markup:
    if not data.startswith(b"PK"):
        return Markup()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "content.xml" in archive.namelist():
            return Markup(_opendocument_merges(archive.read("content.xml"), sheet))
        if "xl/workbook.xml" not in archive.namelist():
            return Markup()
        book = archive.read("xl/workbook.xml")
        xml = archive.read(_sheet_path(book, archive.read("xl/_rels/workbook.xml.rels"), sheet))
        if "xl/sharedStrings.xml" in archive.namelist():
            _check_shared_texts(xml, archive.read("xl/sharedStrings.xml"))
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    _check_extent(xml, sheet)
    errors = tuple(map(bytes.decode, _ERROR.findall(xml))) if b't="e"' in xml else ()
    # Looking for merged cells takes calamine a second pass over the sheet.
    return Markup(None if b"mergeCell" in xml else [], _unsaved_formulas(xml, book), errors, _digits(xml, styles))


def _digits(xml: bytes, styles: bytes) -> dict[Position, int]:
    """Return the number of digits of each cell with a format such as 00000, as for postal codes."""
    if b'formatCode="00' not in styles:
        return {}
    root = ElementTree.fromstring(styles)
    formats = {each.get("numFmtId"): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/*")}
    by_style = [formats.get(each.get("numFmtId"), "") for each in root.iterfind("{*}cellXfs/*")]
    digits = {style: len(code) for style, code in enumerate(by_style) if re.fullmatch("00+", code)}
    return {
        (int(row) - 1, _column_number(letters) - 1): digits[int(style)]
        for letters, row, style in _STYLED_CELL.findall(xml)
        if int(style) in digits
    }


def _sheet_path(book: bytes, relations: bytes, sheet: str) -> str:
    entries = {each.get("name"): each for each in ElementTree.fromstring(book).iterfind(".//{*}sheet")}
    ids = {key.rpartition("}")[2]: value for key, value in entries[sheet].attrib.items()}
    target = {each.get("Id"): each.attrib["Target"] for each in ElementTree.fromstring(relations)}[ids["id"]]
    return target.removeprefix("/") if target.startswith("/") else f"xl/{target}"


def _check_extent(xml: bytes, sheet: str) -> None:
    """Refuse a sheet whose last value lies too far out. Its declared size counts formatted cells too."""
    declared = _DECLARED_END.search(xml, endpos=2_000)
    if declared and _column_number(declared[1]) * int(declared[2]) <= MAX_WORKBOOK_CELLS:
        return
    letters, last_row = set(), b"0"
    for cell in _FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        last_row = cell[2]
    check_sheet(sheet, int(last_row), max(map(_column_number, letters), default=0))


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def _unsaved_formulas(xml: bytes, book: bytes) -> tuple[str, ...]:
    """Return the cells whose formula was saved without a value, or with 0 and a request to recalculate."""
    formulas = _FORMULA.findall(xml) if b"</f>" in xml else []
    only_zeros = b'fullCalcOnLoad="1"' in book and all(value == b"0" for _, _, value in formulas)
    return tuple(cell.decode() for cell, kind, value in formulas if only_zeros or not (value or b't="str"' in kind))


def _opendocument_merges(xml: bytes, sheet: str) -> list[Range]:
    if b"-spanned=" not in xml:
        return []

    def count(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{_TABLE}number-{what}", 1))

    tables = {each.get(f"{_TABLE}name"): each for each in ElementTree.fromstring(xml).iter(f"{_TABLE}table")}
    merges, top = [], 0
    for row in tables[sheet].iter(f"{_TABLE}table-row"):
        left = 0
        for cell in row:
            end = (top + count(cell, "rows-spanned") - 1, left + count(cell, "columns-spanned") - 1)
            if end != (top, left):
                merges.append(((top, left), end))
            left += count(cell, "columns-repeated")
        top += count(row, "rows-repeated")
    return merges
