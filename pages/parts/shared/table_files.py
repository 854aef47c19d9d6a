"""A table to take away: as CSV, or exactly, as a workbook or as Parquet."""

from typing import Any

import pandas as pd
import pyarrow as pa

from encoders.lab.encoded import EncodedTable
from encoders.present import downloads
from pages.parts.shared import files, text


def buttons(label: str, stem: str, table: pd.DataFrame | pa.Table | EncodedTable, cells: int = 0, **more: Any) -> None:
    """Show a button for each format, and say so if the CSV file changes any cell. `label` is that of the first."""
    if isinstance(table, pd.DataFrame):
        table = pa.Table.from_pandas(table, preserve_index=False)
    files.download_button(label, f"{stem}.csv", _content, table, "csv", cells=cells, **more)
    for kind, title in (("xlsx", "Excel"), ("parquet", "Parquet")):
        files.download_button(title, f"{stem}.{kind}", _content, table, kind, cells=cells, slow=kind == "xlsx")
    texts = table.passed.values() if isinstance(table, EncodedTable) else table.columns
    for each in downloads.guard_notes(texts, table.column_names):
        text.caption(each)


def _content(table: pa.Table | EncodedTable, kind: str) -> bytes:
    return downloads.table_bytes(table.batches() if isinstance(table, EncodedTable) else [table], kind)
