"""Parquet files, from bytes to typed columns. Text that the file stores once is held once."""

import io

import pyarrow as pa
import pyarrow.parquet as pq

from encoders.messages import InputError
from encoders.table.cells import Cells
from encoders.table.options import MAX_PARQUET_CELLS, check_unpacked, check_width


def is_parquet(data: bytes) -> bool:
    """A download that was cut short lacks the closing mark, but a page header still follows the opening one."""
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data.startswith(b"PAR1\x15"))


def read_parquet(data: bytes) -> tuple[list[str], list[Cells | pa.ChunkedArray]]:
    try:
        about = pq.read_metadata(io.BytesIO(data))
        chunks = _chunks_within_limits(about)
        texts = {each.name for each in about.schema.to_arrow_schema() if each.type in (pa.string(), pa.large_string())}
        packed = texts - {chunk.path_in_schema for chunk in chunks if not _has_dictionary(chunk)}
        table = pq.ParquetFile(io.BytesIO(data), metadata=about, read_dictionary=list(packed)).read()
    except (pa.ArrowException, OSError) as error:
        raise InputError("This Parquet file is damaged. Export it again.") from error
    # pandas stores its index last. A named one is a column like any other, and comes first.
    index = [name for name in (table.schema.pandas_metadata or {}).get("index_columns", ()) if isinstance(name, str)]
    names = table.column_names
    kept = [position for position, name in enumerate(names) if not name.startswith("__index_level_")]
    table = table.select(sorted(kept, key=lambda position: names[position] not in index))
    # As bare dictionaries they would pass for columns that were declared categorical.
    return table.column_names, [
        Cells(name, column, from_frame=True) if name in packed else column
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]


def _chunks_within_limits(about: pq.FileMetaData) -> list[pq.ColumnChunkMetaData]:
    check_width(about.num_columns)
    if about.num_rows * about.num_columns > MAX_PARQUET_CELLS:
        raise InputError(
            f"The file holds more than the limit of {MAX_PARQUET_CELLS:,} cells. Save only the part that you need."
        )
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(about.num_columns)]
    check_unpacked(sum(chunk.total_uncompressed_size for chunk in chunks))
    return chunks


def _has_dictionary(chunk: pq.ColumnChunkMetaData) -> bool:
    return any("DICTIONARY" in name for name in chunk.encodings) and not any(
        "DELTA" in name for name in chunk.encodings
    )
