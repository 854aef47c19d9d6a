"""Codebooks from category_encoders, fitted once on ranks 0..k-1 rather than on rows."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from encoders.arrays import Floats
from encoders.methods.foreign import plain_output


def fitted_on(values: Sequence[int] | Sequence[str], encoder: str, **options: Any) -> Floats:
    import category_encoders  # slow to import, and several encoders never need it

    # A fixed column name: the library gives some names a meaning of their own.
    levels = pd.DataFrame({"level": values})
    with plain_output():
        return getattr(category_encoders, encoder)(cols=["level"], **options).fit_transform(levels).to_numpy(float)


@lru_cache(maxsize=32)
def contrasts(encoder: str, k: int) -> Floats:
    return fitted_on(range(k), encoder) if k > 1 else np.zeros((k, 0))


@lru_cache(maxsize=32)
def numerals(encoder: str, digits: int, base: int) -> Floats:
    """Every code of this many digits. The library counts from 1, so the zero row is added."""
    if digits == 0:
        return np.zeros((1, 0))
    options = {"base": base} if encoder == "BaseNEncoder" else {}
    return np.vstack([np.zeros(digits), fitted_on(range(base**digits - 1), encoder, **options)])
