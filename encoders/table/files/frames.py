"""pandas, Polars and Arrow columns become `Cells` of the same type. Nothing is guessed here."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from encoders.messages import InputError, quote
from encoders.table.cells import Cells
from encoders.table.numbers import number_name

FrameColumn: TypeAlias = pd.Series | pa.ChunkedArray
ITEM_SEPARATOR = ";"  # between the items of a list, which is how multi-hot expects them

_NUMBER_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal")
_OTHER_PLAIN_OBJECTS = ("string", "boolean", "date", "bytes", "empty")


def frame_columns(frame: Any) -> tuple[list[str], list[FrameColumn]]:
    """Return the names and columns of any data frame, or of a NumPy array."""
    if isinstance(frame, np.ndarray) and frame.ndim == 2:
        frame = pd.DataFrame(frame)
    if isinstance(frame, pd.DataFrame):
        return [str(label) for label in frame.columns.tolist()], [column for _, column in frame.items()]
    if isinstance(frame, pa.RecordBatch):
        frame = pa.Table.from_batches([frame])
    table = frame if isinstance(frame, pa.Table) else _through_narwhals(frame)
    return table.column_names, table.columns


def _through_narwhals(frame: Any) -> pa.Table:
    import narwhals as nw

    found = nw.from_native(frame, pass_through=True)
    if isinstance(found, nw.LazyFrame):
        found = found.collect()
    if not isinstance(found, nw.DataFrame):
        raise InputError(f"The data must be a path, or a pandas, Polars or Arrow table, not {type(frame).__name__}.")
    table = found.to_arrow()
    for index, (name, dtype) in enumerate(found.schema.items()):
        if isinstance(dtype, nw.Enum):  # Arrow's copy may list the levels in another order, or leave some out
            levels = pa.array(dtype.categories, pa.string())
            codes = pc.index_in(table[name].cast(pa.string()), levels).combine_chunks()
            table = table.set_column(index, name, pa.DictionaryArray.from_arrays(codes, levels, ordered=True))
    return table


def frame_cells(name: str, column: FrameColumn) -> Cells:
    from_pandas = isinstance(column, pd.Series)
    array = _from_pandas(column) if from_pandas else column
    if not pa.types.is_dictionary(array.type):
        return Cells(name, _plain(name, array), from_frame=True, from_pandas=from_pandas)
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    categories = Cells(name, _plain(name, array.dictionary)).distinct
    levels = categories.texts.take(categories.codes)
    order = tuple(dict.fromkeys(levels.to_pylist())) if array.type.ordered else ()
    array = pa.DictionaryArray.from_arrays(array.indices, levels)
    return Cells(name, array, from_frame=True, from_pandas=from_pandas, categorical=True, order=order)


def _from_pandas(column: pd.Series) -> pa.Array | pa.ChunkedArray:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes, levels = column.array.codes, _from_pandas(dtype.categories.to_series())
        levels = levels.combine_chunks() if isinstance(levels, pa.ChunkedArray) else levels
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), levels, ordered=dtype.ordered)
    if isinstance(dtype, pd.SparseDtype):
        return _from_pandas(column.sparse.to_dense())
    if isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype) or dtype.kind == "c":
        return pa.array(column.astype("str"), from_pandas=True)
    if dtype != np.dtype(object):
        return pa.array(column.to_numpy() if isinstance(dtype, np.dtype) else column.array, from_pandas=True)
    holds = pd.api.types.infer_dtype(column)
    if holds in _NUMBER_OBJECTS and _fit_a_float(numbers := column.astype("Float64")):
        return pa.array(numbers)
    if holds in _OTHER_PLAIN_OBJECTS:
        return pa.array(column, from_pandas=True)
    return pa.array(column.map(_as_text, na_action="ignore"), pa.string(), from_pandas=True)


def _fit_a_float(numbers: pd.Series) -> bool:
    return not (numbers.abs() >= 2**53).any()


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return ITEM_SEPARATOR.join(_as_text(item) for item in value if pd.isna(item) is not True)
    if isinstance(value, set | frozenset):
        return ITEM_SEPARATOR.join(sorted(map(_as_text, value)))
    return number_name(value) if isinstance(value, float) else str(value)


def _plain(name: str, array: Any) -> Any:
    """Return the array in one of the types that `Cells` holds: text, numbers, flags, or moments without a time zone."""
    kind, types = array.type, pa.types
    if types.is_string(kind) or types.is_large_string(kind) or types.is_integer(kind) or types.is_boolean(kind):
        return array
    if types.is_floating(kind):
        return array.cast(pa.float32()) if kind == pa.float16() else array
    if types.is_decimal(kind):
        texts = array.cast(pa.string())
        numbers = texts.cast(pa.float64())  # the direct cast rounds 0.1 differently from a file's 0.1
        return numbers if _fit_a_float(numbers.to_pandas()) else texts
    if kind == pa.uuid():
        return pa.array([each and str(each) for each in array.to_pylist()], pa.string())
    if isinstance(kind, pa.ExtensionType) and kind.extension_name.startswith("pandas."):  # periods and intervals
        return _from_pandas(pa.table([array], names=[name]).to_pandas()[name])
    if types.is_timestamp(kind):
        return pc.local_timestamp(array) if kind.tz else array
    if types.is_date(kind):
        return array.cast(pa.timestamp("s"))
    if types.is_duration(kind):
        return pa.array(array.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"), from_pandas=True)
    try:
        if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
            return _joined(array.cast(pa.list_(pa.string())))
        return array.cast(pa.string())
    except pa.ArrowException as error:
        raise InputError(
            f"The column {quote(name)} holds binary or nested data ({quote(kind)}), not text, numbers or dates. "
            "Leave it out, or turn it into text."
        ) from error


def _joined(lists: Any) -> Any:
    if pc.list_flatten(lists).null_count:  # Arrow's join makes a null of any list that holds one
        return pa.array([None if items is None else _as_text(items) for items in lists.to_pylist()], pa.string())
    return pc.binary_join(lists, ITEM_SEPARATOR)
