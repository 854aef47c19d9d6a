"""Model files of format 1 hold codebooks, scalers and coefficients. They open as the points that these make."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from encoders.arrays import Matrix, StoredFloats
from encoders.experiment.linear import LinearFit
from encoders.experiment.models import AmountPredictor, LinearPredictor, Predictor
from encoders.experiment.points import Points, points_of
from encoders.experiment.preparation import NumberPreparation, Preparation
from encoders.experiment.scaling import Scaler
from encoders.methods.axes import Axis
from encoders.methods.codebook import Codebook, Encoding
from encoders.methods.losses import Loss
from encoders.methods.names import StoredReader
from encoders.model.outcome import Outcome
from encoders.table.dataset import Dataset, Feature
from encoders.table.schema import Schema

_STAND_IN_ROWS = 10_000


@dataclass(frozen=True)
class _Matrix:
    shape: tuple[int, int]
    cells: StoredFloats
    rows: list[int] | None = None  # with `columns`, for a sparse one
    columns: list[int] | None = None

    def matrix(self) -> Matrix:
        if self.rows is None:
            return self.cells.reshape(self.shape)
        return sparse.csr_array((self.cells, (np.array(self.rows, int), np.array(self.columns, int))), self.shape)


@dataclass(frozen=True)
class _Codebook:
    sources: tuple[str, ...]
    encoder: str
    levels: tuple[str, ...]
    values: _Matrix
    row_of: list[int]
    counts: StoredFloats
    scaler: Scaler
    from_names: StoredReader | None
    axes: tuple[Axis, ...] = ()

    def __post_init__(self) -> None:
        if len(self.row_of) != len(self.levels) + 2 or not set(self.row_of) <= set(range(self.values.shape[0])):
            raise ValueError("A level has no row.")

    def codebook(self) -> Codebook:
        parts = (self.sources, self.encoder, self.levels, self.values.matrix(), np.array(self.row_of), self.counts)
        return Codebook(*parts, suffixes=(), from_names=self.from_names, axes=self.axes)


@dataclass(frozen=True)
class _Numbers:
    names: tuple[str, ...]
    dropped: tuple[str, ...]
    fills: StoredFloats
    scaler: Scaler


@dataclass(frozen=True)
class Format1:
    outcome: Outcome
    schema: Schema
    numbers: _Numbers
    codebooks: tuple[_Codebook, ...]
    coefficients: StoredFloats
    intercept: StoredFloats
    target_centre: float
    target_scale: float
    amount_factor: float | None = None  # under a log target

    def __post_init__(self) -> None:
        widths = [
            len(self.numbers.names) - len(self.numbers.dropped),
            *(each.values.shape[1] for each in self.codebooks),
        ]
        sources = {name for book in self.codebooks for name in book.sources}
        if len(self.coefficients) != sum(widths) or not sources <= self.schema.by_name.keys():
            raise ValueError("The codebooks do not fit the schema or the coefficients.")

    def points(self) -> Points:
        numbers = NumberPreparation(self.numbers.names, self.numbers.fills, self.numbers.scaler)
        encoding = Encoding(tuple(book.codebook() for book in self.codebooks), self.numbers.dropped)
        fit = LinearFit(self.coefficients.reshape(-1, len(self.intercept)), self.intercept)
        loss = Loss(self.outcome.task, np.zeros(0), None, self.target_centre, self.target_scale)
        predictor: Predictor = LinearPredictor(fit, loss)
        if self.amount_factor:
            predictor = AmountPredictor(predictor, None, self.amount_factor)
        points = points_of(Preparation(numbers, encoding, tuple(book.scaler for book in self.codebooks)), predictor)
        assert points
        return points.centred(self._stand_in_rows())

    def _stand_in_rows(self) -> Dataset:
        """The file has no average row, so this takes levels as often as training had them, and typical numbers."""
        random, features = np.random.default_rng(0), []
        for column in self.schema.columns:
            if column.is_categorical:
                counts = np.array([*column.counts, column.missing])
                codes = random.choice(len(counts), _STAND_IN_ROWS, p=counts / counts.sum())
                features.append(Feature(column.name, column.levels, codes))
        numbers = np.repeat(self.numbers.fills[:, None], _STAND_IN_ROWS, axis=1)
        return Dataset(tuple(features), self.numbers.names, numbers, None, np.arange(_STAND_IN_ROWS))
