"""Files to take away. In each, users' text stays text when a spreadsheet opens it."""

import io
import mmap
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from scipy import sparse

from encoders.arrays import Texts
from encoders.messages import InputError, quote
from encoders.methods.codebook import Codebook, Encoding
from encoders.notes import About, Note, note
from encoders.table.column import MISSING, UNSEEN
from encoders.table.files.delimited import FORMULA_START
from encoders.table.options import MAX_WORKBOOK_CELLS

if TYPE_CHECKING:
    from encoders.present.style import Chart

_ADDRESSES_FOR_DRAWING = 70_000_000_000
_TEXT_TYPES = (pa.string(), pa.large_string())
_EXCEL_ROWS, _EXCEL_COLUMNS = 2**20, 2**14
_MOST_SHEET_CELLS, _MOST_SHEET_ROWS, _MOST_WORKBOOK_CELLS = 300_000, 200_000, 1_000_000


def _needs_guard(texts: Texts) -> Any:
    is_number = pc.match_substring_regex(texts, r"^[-+]?[\d.]*$")
    return pc.and_not(pc.match_substring_regex(texts, f"^{FORMULA_START}"), is_number)


def _guarded(column: Any) -> Any:
    """Return the column with an apostrophe before each text that a spreadsheet would run. CSV has no other way."""
    if column.type not in _TEXT_TYPES:
        return column
    return pc.if_else(_needs_guard(column), pc.replace_substring_regex(column, f"^{FORMULA_START}", r"'\1"), column)


def guard_notes(columns: Iterable[Any], names: Sequence[str]) -> list[Note]:
    """Return a note on the cells and names that a CSV file cannot hold as they are, if there are any."""
    texts = [each for each in (*columns, pa.array(names)) if each.type in _TEXT_TYPES]
    cells = sum(pc.sum(_needs_guard(each), min_count=0).as_py() for each in texts)
    return [note(About.GUARDED, cells=cells)] if cells else []


def write_csv(batches: Iterable[pa.Table], target: BinaryIO) -> list[Note]:
    """Write the batches as one table, and return its `guard_notes`."""
    texts, names = [], []
    for index, batch in enumerate(batches):
        texts += [each for each in batch.columns if each.type in _TEXT_TYPES]
        names = batch.column_names
        safe = pa.table(list(map(_guarded, batch.columns)), names=_guarded(pa.array(names)).to_pylist())
        pyarrow.csv.write_csv(safe, target, pyarrow.csv.WriteOptions(include_header=index == 0))
    return guard_notes(texts, names)


def write_xlsx(batches: Iterable[pa.Table], target: BinaryIO) -> None:
    tables: list[pa.Table] = []
    for batch in batches:
        tables.append(batch)
        rows, width = sum(map(len, tables)), batch.num_columns
        if rows >= _EXCEL_ROWS or width > _EXCEL_COLUMNS or rows * width > MAX_WORKBOOK_CELLS:
            raise InputError(f"The table is too large for a workbook of {MAX_WORKBOOK_CELLS:,} cells. Choose Parquet.")
    frame = pa.concat_tables(tables, promote_options="permissive").to_pandas(integer_object_nulls=True)
    _write_sheets({"Table": frame}, target)


def write_parquet(batches: Iterable[pa.Table], target: BinaryIO) -> None:
    rest = iter(batches)
    first = next(rest)
    with pq.ParquetWriter(target, first.schema) as writer:
        writer.write_table(first)
        for batch in rest:
            writer.write_table(batch.cast(first.schema))


WRITERS = {"csv": write_csv, "xlsx": write_xlsx, "parquet": write_parquet}


def table_bytes(batches: Iterable[pa.Table], kind: str) -> bytes:
    target = io.BytesIO()
    WRITERS[kind](batches, target)
    return target.getvalue()


def frame_csv(frame: pd.DataFrame) -> bytes:
    return table_bytes([pa.Table.from_pandas(frame, preserve_index=False)], "csv")


def _is_listed(book: Codebook) -> bool:
    return sparse.issparse(book.values) and len(book.levels) * book.width > _MOST_SHEET_CELLS


def _books_that_fit(books: Iterable[Codebook]) -> list[Codebook]:
    """The smallest first. A workbook is built in memory, at some 250 bytes a cell."""

    def cells(book: Codebook) -> int:
        return 3 * book.values.nnz if _is_listed(book) else len(book.levels) * (book.width + 1)

    by_size = sorted((book for book in books if len(book.levels) < _MOST_SHEET_ROWS), key=cells)
    totals = accumulate(map(cells, by_size))
    return [book for book, total in zip(by_size, totals, strict=True) if total <= _MOST_WORKBOOK_CELLS]


def codebook_frame(book: Codebook) -> pd.DataFrame:
    """A row per level. A large sparse codebook lists only its non-zero entries."""
    levels = np.array([*book.levels, MISSING, UNSEEN], dtype=object)
    if _is_listed(book):
        ranked = np.flatnonzero(book.counts[book.row_of] > 0)
        entries = book.values[book.row_of[np.append(ranked, -1)]].tocoo()
        names = np.append(levels[ranked], UNSEEN)[entries.row]
        return pd.DataFrame(
            {
                "Level": names,
                "Column": np.array(book.column_names, dtype=object)[entries.col],
                "Value": entries.data,
            }
        )
    frame = pd.DataFrame(book.table(), columns=book.column_names)
    frame.insert(0, "Level", levels, allow_duplicates=True)
    return frame


def workbook(sheets: Mapping[str, pd.DataFrame], encoding: Encoding) -> bytes:
    """The given sheets, then an index of the codebooks and a sheet for each."""
    index, books, fitting = [], {}, _books_that_fit(encoding.codebooks)
    for number, book in enumerate(encoding.codebooks, 1):
        fits = book in fitting
        sheet = f"{number} {re.sub(r'[^0-9A-Za-z _-]', '', book.name)}"[:31].strip()
        index.append(
            (
                book.name,
                book.encoder,
                book.width,
                book.weight,
                sheet if fits else "Too large for a workbook; use the encoded table",
            )
        )
        if fits:
            books[sheet] = codebook_frame(book)
    listed = pd.DataFrame(index, columns=["Column", "Encoder", "Width", "Weight in the mix", "Sheet"])
    target = io.BytesIO()
    _write_sheets({**sheets, "Codebooks": listed, **books}, target)
    return target.getvalue()


def _write_sheets(sheets: Mapping[str, pd.DataFrame], target: BinaryIO) -> None:
    import xlsxwriter

    options = {"in_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(target, options) as file:
        bold = file.add_format({"bold": True, "bottom": 1})
        for name, frame in sheets.items():
            page = file.add_worksheet(name)
            page.freeze_panes(1, 1)
            page.set_column(0, 0, 30)
            page.set_column(1, max(frame.shape[1], 1), 18)
            for column, (title, values) in enumerate(frame.items()):
                page.write_string(0, column, str(title), bold)
                for row, value in enumerate(values.tolist(), 1):
                    _write_cell(page, row, column, value)


def _write_cell(page: Any, row: int, column: int, value: Any) -> None:
    if pd.isna(value) is True:
        return
    is_number = isinstance(value, float | int) and np.isfinite(float(value))
    is_long_id = isinstance(value, int) and abs(value) >= 10**15  # a spreadsheet keeps 15 digits
    if (is_number and not is_long_id) or (isinstance(value, datetime) and value.year >= 1900):
        page.write(row, column, value)
    elif page.write_string(row, column, str(value)):  # never `write`, which would take "=1+1" for a formula
        raise InputError(f"The text {quote(value)} is too long for a cell of a workbook. Choose CSV or Parquet.")


@cache  # once it has drawn, the engine holds them
def _require_address_space() -> None:
    """The engine that draws reserves far more addresses than it uses, and aborts the process if it cannot."""
    try:
        if sys.platform == "linux":
            mmap.mmap(-1, _ADDRESSES_FOR_DRAWING, mmap.MAP_PRIVATE, prot=0).close()
    except OSError as error:
        raise InputError(
            f"Drawing a chart reserves {_ADDRESSES_FOR_DRAWING / 1e9:.0f} GB of addresses, though little memory, and "
            "this process may not. Lift the limit on virtual memory (ulimit -v), or use a limit on real memory."
        ) from error


def image(chart: "Chart", kind: str, width: int = 560) -> bytes:
    """PNG or SVG, drawn here without a browser or a network."""
    import altair as alt
    import vl_convert

    _require_address_space()
    styled = (
        chart.properties(width=width)
        .configure(font="Helvetica, Arial, Liberation Sans, sans-serif", background="white")
        .configure_axis(
            labelFontSize=12,
            titleFontSize=12,
            titleFontWeight="normal",
            gridColor="#E8EAEE",
            domainColor="#C5C9D1",
        )
        .configure_legend(labelFontSize=12)
        .configure_text(fontSize=12)
        .configure_view(stroke=None)
    )
    with alt.data_transformers.enable("default", max_rows=None):  # the caller's own may write files or cap the rows
        specification = styled.to_dict()
    if kind == "png":
        return vl_convert.vegalite_to_png(specification, scale=3, allowed_base_urls=[])
    return vl_convert.vegalite_to_svg(specification, allowed_base_urls=[]).encode()
