"""A linear model as JSON: its schema and its points. It holds no rows, and loading it runs no code."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from encoders.experiment.points import Points
from encoders.messages import InputError, quote
from encoders.model.format_1 import Format1
from encoders.model.outcome import Outcome
from encoders.table.schema import Schema

FORMAT = 2
_DAMAGED = "The model file is damaged or has been edited. Fit the model and save it again."


@dataclass(frozen=True, eq=False)
class SavedModel:
    """All that a model file holds. Each field, and each field of a field, is stored under its own name."""

    encoder: str
    model: str
    outcome: Outcome
    schema: Schema
    points: Points

    def __post_init__(self) -> None:
        outputs = len(self.outcome.classes) if self.outcome.task == "multiclass" else 1
        for table in self.points.tables:
            if table.values.shape[1] != outputs or not set(table.sources) <= self.schema.by_name.keys():
                raise ValueError("A table of points does not fit the schema or the target.")


def model_bytes(saved: SavedModel) -> bytes:
    content = TypeAdapter(SavedModel).dump_python(saved, mode="json")
    return _as_json({"encoder_lab_model": FORMAT, "sha256": _checksum(content), **content}) + b"\n"


def saved_model(data: bytes) -> SavedModel:
    """Return what a model file of any format holds."""
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        is_ours = b'"encoder_lab_model"' in data[:100]
        raise InputError(
            _DAMAGED if is_ours else "This is not an Encoder Lab model file. Save one with fit."
        ) from error
    version = content.pop("encoder_lab_model", None) if isinstance(content, dict) else None
    if version is None:
        raise InputError("This JSON file holds no Encoder Lab model. Save one with fit.")
    if version not in (1, FORMAT):
        raise InputError(f"The model has format {quote(version)}; this release reads {FORMAT}. Upgrade Encoder Lab.")
    if content.pop("sha256", None) != _checksum(content):
        raise InputError(_DAMAGED)
    try:
        if version == 1:
            content["points"] = TypeAdapter(Points).dump_python(TypeAdapter(Format1).validate_python(content).points())
        return TypeAdapter(SavedModel).validate_python(content)
    except ValidationError as error:
        raise InputError(_DAMAGED) from error


def _as_json(content: dict[str, Any]) -> bytes:
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(_as_json(content)).hexdigest()
