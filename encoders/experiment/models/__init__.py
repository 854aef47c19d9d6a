"""The models that judge an encoding. Each is one entry; `catalogue` lists them."""

from encoders.experiment.models.catalogue import (
    BASELINE_MODELS,
    MODEL_PARAMETERS,
    MODELS,
    Model,
    ModelKind,
    row_weights,
    train,
)
from encoders.experiment.models.trained import AmountPredictor, LinearPredictor, ModelEntry, Predictor, Trained

__all__ = [
    "BASELINE_MODELS",
    "MODELS",
    "MODEL_PARAMETERS",
    "AmountPredictor",
    "LinearPredictor",
    "Model",
    "ModelEntry",
    "ModelKind",
    "Predictor",
    "Trained",
    "row_weights",
    "train",
]
