"""Encoder Lab: preview and compare categorical encoders.

>>> import encoders
>>> result = encoders.compare("loans.csv", target="defaulted")  # doctest: +SKIP
>>> result.recommended, result.table, result.charts["gaps"]  # doctest: +SKIP
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that the command line and the first page start quickly.
_HOMES = {
    "api": ("advise", "coefficients", "compare", "compare_across", "encode", "fit", "load"),
    "estimators": ("Classifier", "Regressor"),
    "notes": ("DataWarning", "Note"),
    "work.fitted": ("ChangedData", "FittedModel"),
    "work.prepared": ("prepare",),
    "transformer": ("TableEncoder",),
    "methods.embedding": ("download_language_model",),
    "messages": ("InputError",),
    "table.options": ("ReadOptions",),
    "table.tags": ("Derivation", "Tags"),
    "methods.training": ("LevelOptions",),
    "experiment.settings": ("Model", "Settings", "Split"),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"encoders.{home}"), name)
    raise AttributeError(f"module 'encoders' has no attribute {name!r}")
