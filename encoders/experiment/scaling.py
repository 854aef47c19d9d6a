"""Imputation and scaling, fitted on training rows. A codebook is scaled once, not row by row."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from encoders.arrays import Floats, Matrix, StoredFloats
from encoders.experiment.settings import Imputation, Scaling
from encoders.methods.codebook import dense

MOST_RANGES_OUTSIDE = 3  # how far a new row's code may lie from the training rows' codes, in their own range


@dataclass(frozen=True, eq=False)
class Scaler:
    kind: Scaling
    offset: StoredFloats
    factor: StoredFloats
    limits: StoredFloats | None = None  # each column's lowest and highest value, before scaling

    @classmethod
    def fit(cls, kind: Scaling, values: Matrix, counts: Floats | None = None) -> "Scaler":
        """`counts` says how many training rows each row of `values` stands for."""
        width = values.shape[1]
        if kind == "as_is" or width == 0:
            return cls("as_is", np.zeros(width), np.ones(width))
        if counts is not None:
            values, counts = values[counts > 0], counts[counts > 0]
        if kind == "min_max":
            offset = dense(values.min(axis=0))
            spread = dense(values.max(axis=0)) - offset
        else:
            shares = np.full(len(values), 1 / len(values)) if counts is None else counts / counts.sum()
            offset = shares @ values
            squares = shares @ values**2 - offset**2 if sparse.issparse(values) else shares @ (values - offset) ** 2
            spread = np.sqrt(np.maximum(squares, 0))
        varies = spread > 1e-7 * np.abs(offset) if sparse.issparse(values) else spread > 1e-13 * np.abs(offset) + 1e-15
        return cls(kind, offset, 1 / np.where(varies, spread, 1))

    @classmethod
    def fit_to_codes(cls, kind: Scaling, values: Matrix, counts: Floats | None = None) -> "Scaler":
        """Also limits new rows. Codes that barely vary in training would throw a rare or new level far outside."""
        scaler = cls.fit(kind, values, counts)
        if scaler.kind == "as_is" or sparse.issparse(values):
            return scaler
        seen = values if counts is None else values[counts > 0]
        low, high = seen.min(axis=0), seen.max(axis=0)
        room = MOST_RANGES_OUTSIDE * (high - low)
        return replace(scaler, limits=np.array([low - room, high + room]))

    def __call__(self, values: Matrix) -> Matrix:
        if self.kind == "as_is":
            return values
        if sparse.issparse(values):  # never centred, so that zeros stay zeros
            scaled = values.copy()
            numbers = scaled.data
            numbers *= self.factor[scaled.indices]
        else:
            scaled = numbers = (values if self.limits is None else np.clip(values, *self.limits)) - self.offset
            numbers *= self.factor
        if self.kind == "sigmoid":
            np.tanh(numbers / 2, out=numbers)  # equal to (1 - e^-z) / (1 + e^-z)
        return scaled


def typical(values: Floats, imputation: Imputation) -> float:
    """What fills a gap in this numeric column; 0 where it has no value at all."""
    known = values[~np.isnan(values)]
    if not len(known):
        return 0.0
    if imputation == "most_frequent":
        distinct, counts = np.unique(known, return_counts=True)
        return float(distinct[counts.argmax()])
    return float(np.mean(known) if imputation == "mean" else np.median(known, overwrite_input=True))
