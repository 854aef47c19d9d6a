"""A column as it arrived, before anything is guessed. Files and frames differ only up to here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from encoders.arrays import Floats, Ints, Texts
from encoders.table.numbers import LARGEST, Mark, matches

_PADDING = " \t\n\r\x00\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True, eq=False)
class Distinct:
    """A column's different cells, and for each row which of them it holds."""

    codes: Ints
    cells: pa.Array

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.cells))

    @cached_property
    def texts(self) -> Texts:
        """As they would be typed, without surrounding spaces. A null is empty."""
        return pc.utf8_trim(self.cells.cast(pa.string()).fill_null(""), _PADDING)


@dataclass(frozen=True, eq=False)
class Cells:
    name: str
    array: pa.Array | pa.ChunkedArray  # text from a file; from a frame also numbers, flags, moments and nulls
    from_frame: bool = False
    from_pandas: bool = False
    categorical: bool = False  # its type says so
    order: tuple[str, ...] = ()  # its type's order of levels, if it has one
    decimal: Mark | None = None  # where it is certain, as for a workbook's true numbers

    @property
    def holds_numbers(self) -> bool:
        return pa.types.is_integer(self.array.type) or pa.types.is_floating(self.array.type)

    @property
    def holds_moments(self) -> bool:
        return pa.types.is_timestamp(self.array.type)

    @property
    def holds_flags(self) -> bool:
        return pa.types.is_boolean(self.array.type)

    @cached_property
    def distinct(self) -> Distinct:
        array = self.array
        if pa.types.is_dictionary(array.type):
            return _from_dictionary(_whole(array))
        if _hardly_repeats(array):
            return Distinct(np.arange(len(array), dtype=np.int32), _whole(array))
        encoded = _whole(array.dictionary_encode(null_encoding="encode"))
        cells = encoded.dictionary
        if self.holds_flags:
            cells = pc.if_else(cells, "True", "False")
        elif self.holds_moments:
            cells = pc.replace_substring_regex(cells.cast(pa.string()), r"( 00:00:00)?(\.0+)?$", "")
        return Distinct(encoded.indices.to_numpy(), cells)

    @property
    def distinct_values(self) -> Floats:
        """For numbers and moments, the value of each distinct cell."""
        if self.holds_numbers:
            return as_floats(self.distinct.cells)
        values = np.empty(len(self.distinct.cells))
        values[self.distinct.codes] = as_floats(self.array)
        return values


def as_floats(array: pa.Array | pa.ChunkedArray) -> Floats:
    """Return numbers as they are, and moments as seconds since 1970. Nulls and infinities become NaN."""
    values = array.to_numpy(zero_copy_only=False)
    if values.dtype.kind == "M":
        return (values - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    values = values.astype(float)
    if pa.types.is_floating(array.type):
        values[np.abs(values) > LARGEST] = np.nan
    return values


def _whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _from_dictionary(array: pa.DictionaryArray) -> Distinct:
    """Return the distinct cells, without the categories that no row has."""
    cells = pa.concat_arrays([array.dictionary, pa.nulls(1, array.dictionary.type)])
    codes = array.indices.cast(pa.int32()).fill_null(len(cells) - 1).to_numpy()
    used = np.bincount(codes, minlength=len(cells)) > 0
    return Distinct((np.cumsum(used, dtype=np.int32) - 1)[codes], cells.filter(used))


def _hardly_repeats(array: pa.Array | pa.ChunkedArray) -> bool:
    """Return whether these are measurements, whose distinct values would cost more to find than they save."""
    if len(array) < 5_000 or not (pa.types.is_floating(array.type) or pa.types.is_string(array.type)):
        return False
    spread = array.take(np.arange(0, len(array), len(array) // 5_000)).unique().drop_null()
    return len(spread) > 4_900 and matches(spread.cast(pa.string()), r"^-?\d*\.\d").mean() > 0.9
