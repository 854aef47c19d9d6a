"""Names for the array types that pass between layers."""

from collections.abc import Iterable
from functools import reduce
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Any  # a NumPy array or a SciPy sparse array
Texts: TypeAlias = Any  # a PyArrow string array; PyArrow ships no type information

_FEW_ROWS = 100


def added(arrays: Iterable[Floats]) -> Floats:
    """Return the sum of one or more arrays."""
    return reduce(np.add, arrays)


def _stored(array: Floats) -> Any:
    """Return the array as lists. Where most of its rows repeat, return the distinct ones and each row's index."""
    if len(array) > _FEW_ROWS:
        distinct, indices = np.unique(array, axis=0, return_inverse=True)
        if len(distinct) < len(array) / 2:
            return {"distinct": distinct.tolist(), "indices": indices.ravel().tolist()}
    return array.tolist()


def _restored(stored: Any) -> Floats:
    if isinstance(stored, dict):
        return np.array(stored["distinct"], float)[stored["indices"]]
    return np.array(stored, float)


StoredFloats: TypeAlias = Annotated[Floats, PlainValidator(_restored), PlainSerializer(_stored)]  # in a model file
