"""Files to take away. In each, users' text stays text when a spreadsheet opens it."""

import io
import mmap
import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from scipy import sparse

from encoders.arrays import Texts
from encoders.messages import InputError
from encoders.methods.codebook import Codebook, Encoding
from encoders.table.column import MISSING, UNSEEN

if TYPE_CHECKING:
    from encoders.present.style import Chart

_ADDRESSES_FOR_DRAWING = 70_000_000_000
_FORMULA_START = r"^([=+\-@\t\r])"
_MOST_SHEET_CELLS, _MOST_SHEET_ROWS, _MOST_WORKBOOK_CELLS = 300_000, 200_000, 1_000_000


def _as_text(texts: Texts) -> Texts:
    """CSV has no types, so an apostrophe is the only way to stop a spreadsheet from running a cell."""
    harmless = pc.match_substring_regex(texts, r"^[-+]?[\d.]*$")
    return pc.if_else(harmless, texts, pc.replace_substring_regex(texts, _FORMULA_START, r"'\1"))


def write_csv(batches: Iterable[pa.Table], target: BinaryIO) -> None:
    for index, batch in enumerate(batches):
        is_text = [pa.types.is_string(kind) or pa.types.is_large_string(kind) for kind in batch.schema.types]
        columns = [_as_text(column) if text else column for column, text in zip(batch.columns, is_text, strict=True)]
        safe = pa.table(columns, names=_as_text(pa.array(batch.column_names)).to_pylist())
        pyarrow.csv.write_csv(safe, target, pyarrow.csv.WriteOptions(include_header=index == 0))


def write_parquet(batches: Iterable[pa.Table], target: BinaryIO) -> None:
    rest = iter(batches)
    first = next(rest)
    with pq.ParquetWriter(target, first.schema) as writer:
        writer.write_table(first)
        for batch in rest:
            writer.write_table(batch.cast(first.schema))


def table_bytes(batches: Iterable[pa.Table], kind: str) -> bytes:
    target = io.BytesIO()
    (write_parquet if kind == "parquet" else write_csv)(batches, target)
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
    import xlsxwriter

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
    with xlsxwriter.Workbook(target, {"in_memory": True}) as file:
        bold = file.add_format({"bold": True, "bottom": 1})
        for name, frame in {**sheets, "Codebooks": listed, **books}.items():
            page = file.add_worksheet(name)
            page.freeze_panes(1, 1)
            page.set_column(0, 0, 30)
            page.set_column(1, max(frame.shape[1], 1), 16)
            for column, (title, values) in enumerate(frame.items()):
                page.write_string(0, column, str(title), bold)
                for row, value in enumerate(values.tolist(), 1):
                    if isinstance(value, str):  # never `write`, which would take "=1+1" for a formula
                        page.write_string(row, column, value)
                    elif not pd.isna(value) and np.isfinite(value):
                        page.write_number(row, column, value)
    return target.getvalue()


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
