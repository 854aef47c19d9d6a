"""Parquet files, from bytes to typed columns. Text that the file stores once is held once."""

import io

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from encoders.messages import InputError
from encoders.table.cells import Cells
from encoders.table.options import MAX_PARQUET_CELLS, check_unpacked, check_width


def is_parquet(data: bytes) -> bool:
    # A download that was cut short lacks the closing mark, but a page header still follows the opening one.
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data.startswith(b"PAR1\x15"))


def read_parquet(data: bytes) -> tuple[list[str], list[Cells | pa.ChunkedArray]]:
    try:
        about = pq.read_metadata(io.BytesIO(data))
        chunks = _chunks_within_limits(about)
        schema = about.schema.to_arrow_schema()
        texts = {each.name for each in schema if each.type in (pa.string(), pa.large_string())}
        packed = texts - {chunk.path_in_schema for chunk in chunks if not _has_dictionary(chunk)}
        _check_repeats(data, about, packed | {each.name for each in schema if pa.types.is_dictionary(each.type)})
        pa.array(pd.array([], "period[M]"))  # only from now on does Arrow know pandas' periods from integers
        # In nanoseconds, which is the default, old files' times overflow after the year 2262.
        options = {"read_dictionary": list(packed), "coerce_int96_timestamp_unit": "us"}
        table = _with_named_index(pq.ParquetFile(io.BytesIO(data), metadata=about, **options).read())
    except (pa.ArrowException, OSError) as error:
        raise InputError("This Parquet file is damaged. Export it again.") from error
    # As bare dictionaries they would pass for columns that were declared categorical.
    return table.column_names, [
        Cells(name, column, from_frame=True) if name in packed else column
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]


def _with_named_index(table: pa.Table) -> pa.Table:
    """Return the table with pandas' index first if it has a name, and without it otherwise."""
    names = []
    for index in (table.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, str):
            names.append(index)
        elif index["name"] and len(steps := range(index["start"], index["stop"], index["step"])) == table.num_rows:
            names.append(str(index["name"]))  # a RangeIndex, of which only the ends are stored
            table = table.append_column(names[-1], pa.array(steps))
    columns = table.column_names
    kept = [position for position, name in enumerate(columns) if not name.startswith("__index_level_")]
    return table.select(sorted(kept, key=lambda position: columns[position] not in names))


def _chunks_within_limits(about: pq.FileMetaData) -> list[pq.ColumnChunkMetaData]:
    check_width(about.num_columns)
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(about.num_columns)]
    if sum(chunk.num_values for chunk in chunks) > MAX_PARQUET_CELLS:  # each item of a list counts
        raise InputError(
            f"The file holds more than the limit of {MAX_PARQUET_CELLS:,} cells. Save only the part that you need."
        )
    check_unpacked(sum(chunk.total_uncompressed_size for chunk in chunks))
    return chunks


def _check_repeats(data: bytes, about: pq.FileMetaData, packed: set[str]) -> None:
    """Refuse bytes or listed texts that would be too large once per row. They are measured in their dictionaries."""
    paths = [each.path for each in about.schema if each.physical_type == "BYTE_ARRAY" and each.path not in packed]
    file, size = pq.ParquetFile(io.BytesIO(data), metadata=about, read_dictionary=paths), 0
    for group in range(about.num_row_groups):
        for chunk in map(about.row_group(group).column, range(about.num_columns)):
            if chunk.path_in_schema in paths and _has_dictionary(chunk):
                size += sum(map(_spelled_out, file.read_row_group(group, [chunk.path_in_schema]).column(0).chunks))
                check_unpacked(size)


def _spelled_out(array: pa.Array) -> int:
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices), min_count=0).as_py()
    if pa.types.is_struct(array.type):
        return sum(map(_spelled_out, array.flatten()))
    return _spelled_out(array.values) if pa.types.is_nested(array.type) else array.nbytes


def _has_dictionary(chunk: pq.ColumnChunkMetaData) -> bool:
    return any("DICTIONARY" in name for name in chunk.encodings) and not any(
        "DELTA" in name for name in chunk.encodings
    )
