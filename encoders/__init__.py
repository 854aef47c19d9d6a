"""Encoder Lab: preview and compare categorical encoders.

Start with `compare`, whose help lists every option. `fit` trains a model that predicts, `encode` returns the encoded
table, and `TableEncoder` does that inside a scikit-learn pipeline.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"

if TYPE_CHECKING:
    from encoders.api.analysis import Analysis as Analysis
    from encoders.api.estimators import Classifier as Classifier
    from encoders.api.estimators import Regressor as Regressor
    from encoders.api.functions import advise as advise
    from encoders.api.functions import coefficients as coefficients
    from encoders.api.functions import compare as compare
    from encoders.api.functions import compare_across as compare_across
    from encoders.api.functions import encode as encode
    from encoders.api.functions import explain as explain
    from encoders.api.functions import fit as fit
    from encoders.api.functions import load as load
    from encoders.api.prepared import prepare as prepare
    from encoders.api.transformer import TableEncoder as TableEncoder
    from encoders.experiment.models import Model as Model
    from encoders.experiment.settings import Settings as Settings
    from encoders.experiment.settings import Split as Split
    from encoders.messages import InputError as InputError
    from encoders.methods.embedding import download_language_model as download_language_model
    from encoders.methods.training import LevelOptions as LevelOptions
    from encoders.model.fitted import ChangedData as ChangedData
    from encoders.model.fitted import FittedModel as FittedModel
    from encoders.notes import DataWarning as DataWarning
    from encoders.notes import Note as Note
    from encoders.table.options import ReadOptions as ReadOptions
    from encoders.table.tags import Derivation as Derivation
    from encoders.table.tags import Tags as Tags
else:
    # The same names, imported on first use, so that the command line and the first page start quickly.
    _HOMES = {
        "api.functions": ("advise", "coefficients", "compare", "compare_across", "encode", "explain", "fit", "load"),
        "api.estimators": ("Classifier", "Regressor"),
        "experiment.models": ("Model",),
        "experiment.settings": ("Settings", "Split"),
        "messages": ("InputError",),
        "methods.embedding": ("download_language_model",),
        "methods.training": ("LevelOptions",),
        "notes": ("DataWarning", "Note"),
        "api.analysis": ("Analysis",),
        "table.options": ("ReadOptions",),
        "table.tags": ("Derivation", "Tags"),
        "api.transformer": ("TableEncoder",),
        "model.fitted": ("ChangedData", "FittedModel"),
        "api.prepared": ("prepare",),
    }
    __all__ = [name for names in _HOMES.values() for name in names]

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"encoders.{home}"), name)
        raise AttributeError(f"module 'encoders' has no attribute {name!r}")

    def __dir__():
        return [*__all__, "__version__"]
