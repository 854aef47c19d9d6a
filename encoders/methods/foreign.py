"""Run a scikit-learn estimator on our terms, whatever the caller's global settings are."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any


def plain_output() -> AbstractContextManager[object]:
    """Undoes `sklearn.set_config(transform_output=...)`. Nobody has set that before scikit-learn is imported."""
    sklearn = sys.modules.get("sklearn")
    return sklearn.config_context(transform_output="default") if sklearn else nullcontext()


@contextmanager
def warnings_as_notes(speaker: str) -> Iterator[list[str]]:
    """A worker's warnings would reach nobody. The list is filled when the block ends."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield notes
    notes += dict.fromkeys(f"{speaker} warned: {' '.join(str(each.message).split())}" for each in caught)


def fresh_copy(estimator: Any, seed: int) -> Any:
    """Unfitted, on one job, and with the run's seed wherever it has none of its own."""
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
    """What it says that it takes. One that says nothing takes a dense table."""
    from sklearn.utils import InputTags

    if not hasattr(estimator, "get_params") or not hasattr(estimator, "__sklearn_tags__"):
        return InputTags()
    return estimator.__sklearn_tags__().input_tags
