"""Run other libraries' estimators on our terms, whatever the caller's global settings are."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from encoders.arrays import Floats


def plain_output() -> AbstractContextManager[object]:
    """Return a context that undoes `sklearn.set_config(transform_output=...)`, once scikit-learn is imported."""
    sklearn = sys.modules.get("sklearn")
    return sklearn.config_context(transform_output="default") if sklearn else nullcontext()


@contextmanager
def warnings_as_notes(speaker: str) -> Iterator[list[str]]:
    """Yield a list that gets the block's warnings when it ends. In a worker they would reach nobody."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield notes
    notes += dict.fromkeys(f"{speaker} warned: {' '.join(str(each.message).split())}" for each in caught)


def fresh_copy(estimator: Any, seed: int) -> Any:
    """Return an unfitted copy on one job, with the run's seed wherever it has none of its own."""
    from sklearn.base import clone

    copy = clone(estimator, safe=False)
    parameters = copy.get_params() if hasattr(copy, "get_params") else {}
    changes = {}
    for path, value in parameters.items():
        owner, _, name = path.rpartition("__")
        # To scikit-learn no `n_jobs` means one; to LightGBM and XGBoost it means every core.
        is_scikit_learn = type(parameters.get(owner, copy)).__module__.startswith("sklearn.")
        if name == "n_jobs" and not (value is None and is_scikit_learn):
            changes[path] = 1
        elif name == "random_state" and value is None:
            changes[path] = seed
    return copy.set_params(**changes) if changes else copy


def input_tags(estimator: Any) -> Any:
    """Return what the estimator says that it takes. One that says nothing takes a dense table."""
    from sklearn.utils import InputTags

    if not hasattr(estimator, "get_params") or not hasattr(estimator, "__sklearn_tags__"):
        return InputTags()
    return estimator.__sklearn_tags__().input_tags


def fitted_on(values: Sequence[int] | Sequence[str], encoder: str, **options: Any) -> Floats:
    """Return the codes that category_encoders gives these values. It is fitted on levels, not on rows."""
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
    """Return every code of this many digits. The library counts from 1, so the zero row is added."""
    if digits == 0:
        return np.zeros((1, 0))
    options = {"base": base} if encoder == "BaseNEncoder" else {}
    return np.vstack([np.zeros(digits), fitted_on(range(base**digits - 1), encoder, **options)])
