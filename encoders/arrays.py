"""Names for the array types that pass between layers."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Any  # a NumPy array or a SciPy sparse array
Texts: TypeAlias = Any  # a PyArrow string array; PyArrow ships no type information

# An array that a file holds as lists of numbers.
StoredFloats: TypeAlias = Annotated[
    Floats, PlainValidator(lambda lists: np.array(lists, float)), PlainSerializer(lambda array: array.tolist())
]
