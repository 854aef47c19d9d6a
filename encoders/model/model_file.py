"""A linear model as JSON: schema, codebooks and coefficients. It holds no rows, and loading it runs no code."""

import hashlib
import json
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from encoders.arrays import Matrix
from encoders.experiment.linear import LinearFit
from encoders.experiment.models import AmountPredictor, LinearPredictor, Predictor
from encoders.experiment.preparation import NumberPreparation, Preparation
from encoders.experiment.scaling import Scaler
from encoders.messages import InputError, quote
from encoders.methods.axes import Axis
from encoders.methods.codebook import Codebook, Encoding
from encoders.methods.losses import Loss
from encoders.methods.names import READERS
from encoders.model.fitted import FittedModel
from encoders.model.outcome import Outcome
from encoders.table.new_file.new_rows import read_new_rows
from encoders.table.schema import Schema

FORMAT = 1
ONLY_LINEAR = (
    "Only linear models can be saved as a model file. Any other lives in Python: "
    "call encoders.fit there, and pickle what it returns."
)
_DAMAGED = "The model file is damaged or has been edited. Fit the model and save it again."

Record = dict[str, Any]


def model_bytes(model: FittedModel) -> bytes:
    predictor, preparation = model.predictor, model.preparation
    amount_factor = None
    if isinstance(predictor, AmountPredictor):
        amount_factor, predictor = predictor.factor, predictor.of_logarithm
    if not isinstance(predictor, LinearPredictor):
        raise InputError(ONLY_LINEAR)
    if preparation.encoding.transformed:
        raise InputError("A model file cannot hold your own transformer. Pickle the model instead.")
    numbers = preparation.numbers
    content = {
        "outcome": asdict(model.outcome),
        "encoder": model.encoder,
        "model": model.model,
        "schema": asdict(model.schema),
        "numbers": {
            "names": numbers.names,
            "dropped": preparation.encoding.dropped_numbers,
            "fills": numbers.fills.tolist(),
            "scaler": _scaler_record(numbers.scaler),
        },
        "codebooks": [
            _codebook_record(*each) for each in zip(preparation.encoding.codebooks, preparation.scalers, strict=True)
        ],
        "coefficients": predictor.fit.coefficients.tolist(),
        "intercept": predictor.fit.intercept.tolist(),
        "target_centre": predictor.loss.centre,
        "target_scale": predictor.loss.scale,
        "amount_factor": amount_factor,  # under a log target
    }
    return _as_json({"encoder_lab_model": FORMAT, "sha256": _checksum(content), **content}) + b"\n"


def model_from_bytes(data: bytes) -> FittedModel:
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
    if version != FORMAT:
        raise InputError(f"The model has format {quote(version)}; this release reads {FORMAT}. Upgrade Encoder Lab.")
    try:
        if content.pop("sha256") != _checksum(content):
            raise ValueError("The checksum differs.")
        return _model(content)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(_DAMAGED) from error


def _as_json(content: Record) -> bytes:
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode()


def _checksum(content: Record) -> str:
    return hashlib.sha256(_as_json(content)).hexdigest()


def _model(content: Record) -> FittedModel:
    from pydantic import TypeAdapter

    schema, outcome = TypeAdapter(tuple[Schema, Outcome]).validate_python((content["schema"], content["outcome"]))
    numbers, books = content["numbers"], content["codebooks"]
    preparation = Preparation(
        NumberPreparation(tuple(numbers["names"]), np.array(numbers["fills"], float), _scaler(numbers["scaler"])),
        Encoding(tuple(map(_codebook, books)), tuple(numbers["dropped"])),
        tuple(_scaler(book["scaler"]) for book in books),
    )
    intercept = np.array(content["intercept"], float)
    coefficients = np.array(content["coefficients"], float).reshape(len(preparation.column_names), len(intercept))
    loss = Loss(outcome.task, np.zeros(0), None, float(content["target_centre"]), float(content["target_scale"]))
    predictor: Predictor = LinearPredictor(LinearFit(coefficients, intercept), loss)
    if content.get("amount_factor"):
        predictor = AmountPredictor(predictor, float(content["amount_factor"]))
    model = FittedModel(schema, outcome, str(content["encoder"]), str(content["model"]), preparation, predictor)
    # Parts that do not fit together fail here, rather than on the user's rows.
    model.predictions(read_new_rows(pa.table({column.name: [None] for column in schema.in_file}), schema))
    return model


def _scaler_record(scaler: Scaler) -> Record:
    limits = None if scaler.limits is None else scaler.limits.tolist()
    return {"kind": scaler.kind, "offset": scaler.offset.tolist(), "factor": scaler.factor.tolist(), "limits": limits}


def _scaler(record: Record) -> Scaler:
    limits = np.array(record["limits"], float) if record.get("limits") else None
    return Scaler(record["kind"], np.array(record["offset"], float), np.array(record["factor"], float), limits)


def _codebook_record(book: Codebook, scaler: Scaler) -> Record:
    reader = book.from_names
    kind = next((name for name, made in READERS.items() if isinstance(reader, made)), None)
    return {
        "sources": book.sources,
        "encoder": book.encoder,
        "levels": book.levels,
        "columns": list(book.suffixes),
        "values": _matrix_record(book.values),
        "row_of": book.row_of.tolist(),
        "counts": book.counts.tolist(),
        "scaler": _scaler_record(scaler),
        "axes": [asdict(axis) for axis in book.axes],
        "weight": book.weight,
        "from_names": reader and {"kind": kind, **asdict(reader)},
    }


def _codebook(record: Record) -> Codebook:
    from pydantic import TypeAdapter

    values, row_of, reader = _matrix(record["values"]), np.array(record["row_of"], int), record["from_names"]
    if len(row_of) != len(record["levels"]) + 2 or row_of.min() < 0 or row_of.max() >= values.shape[0]:
        raise ValueError("A level has no row.")
    return Codebook(
        sources=tuple(record["sources"]),
        encoder=record["encoder"],
        levels=tuple(record["levels"]),
        values=values,
        row_of=row_of,
        counts=np.array(record["counts"], float).reshape(values.shape[0]),
        suffixes=record["columns"],
        from_names=reader and TypeAdapter(READERS[reader.pop("kind")]).validate_python(reader),
        axes=TypeAdapter(tuple[Axis, ...]).validate_python(record.get("axes", ())),
        weight=record.get("weight"),
    )


def _matrix_record(matrix: Matrix) -> Record:
    if not sparse.issparse(matrix):
        return {"shape": matrix.shape, "cells": matrix.ravel().tolist()}
    entries = matrix.tocoo()
    return {
        "shape": matrix.shape,
        "rows": entries.row.tolist(),
        "columns": entries.col.tolist(),
        "cells": entries.data.tolist(),
    }


def _matrix(record: Record) -> Matrix:
    cells, shape = np.array(record["cells"], float), tuple(record["shape"])
    if "rows" not in record:
        return cells.reshape(shape)
    return sparse.csr_array((cells, (np.array(record["rows"], int), np.array(record["columns"], int))), shape)
