"""From a dataset's rows to a design: impute, encode and scale, all fitted on training rows."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from encoders.arrays import Floats, Ints, Matrix
from encoders.experiment.design import Block, Design, Lookup
from encoders.experiment.scaling import Scaler, typical
from encoders.experiment.settings import Imputation, Scaling
from encoders.methods.codebook import Codebook, Encoding
from encoders.methods.training import Training
from encoders.table.dataset import Dataset

# How far a number is followed beyond the training rows, in their own range. Past that its effect stays level,
# so that one wild cell cannot give a wild prediction.
_REACH = 1.0
_SHORT_REACH = 0.1  # for a trend in time, and under a log target, where a straight line grows exponentially


@dataclass(frozen=True, eq=False)
class NumberPreparation:
    """The same for every encoder, so a fold fits it once."""

    names: tuple[str, ...]
    fills: Floats
    scaler: Scaler
    limits: dict[str, tuple[float, float]] = field(default_factory=dict)  # at which each number's effect stops

    @classmethod
    def fit(
        cls, training: Training, scaling: Scaling, imputation: Imputation, only_gaps: bool = False
    ) -> tuple["NumberPreparation", Floats]:
        """Also returns the prepared training rows. With `only_gaps`, a column that has none gets any fill."""
        dataset = training.dataset
        values = dataset.numbers.take(training.rows, axis=1)
        needed = [not only_gaps or np.isnan(row).any() for row in dataset.numbers]
        fills = np.array(
            [typical(row, imputation) if need else row[0] for row, need in zip(values, needed, strict=True)]
        )
        scaler = Scaler.fit(scaling, _filled(values, fills))
        reach = _SHORT_REACH if dataset.target and dataset.target.is_logged else _REACH
        # The sigmoid levels off by itself, and whoever asks for numbers as they are gets them, apart from a trend.
        reaches = dict.fromkeys(dataset.number_names if scaling in ("min_max", "z_score") else (), reach)
        reaches |= dict.fromkeys(() if scaling == "sigmoid" else dataset.trends, _SHORT_REACH)
        columns = zip(dataset.number_names, values, strict=True)
        limits = {name: _limits(column, reaches[name]) for name, column in columns if name in reaches}
        return cls(dataset.number_names, fills, scaler, limits), scaler(values.T)

    def __call__(self, dataset: Dataset, rows: Ints | slice) -> Floats:
        values = dataset.numbers[:, rows].copy() if isinstance(rows, slice) else dataset.numbers.take(rows, axis=1)
        for name, column in zip(self.names, values, strict=True):
            if name in self.limits:
                column.clip(*self.limits[name], out=column)
        return self.scaler(_filled(values, self.fills))


def _limits(values: Floats, reach: float) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    return low - reach * (high - low), high + reach * (high - low)


def _filled(values: Floats, fills: Floats) -> Floats:
    """Fills in place, and returns one row per table row."""
    for row, fill in zip(values, fills, strict=True):
        row[np.isnan(row)] = fill
    return values.T


@dataclass(frozen=True, eq=False)
class Preparation:
    numbers: NumberPreparation
    encoding: Encoding
    scalers: tuple[Scaler, ...]
    transformed_scaler: Scaler | None = None

    @classmethod
    def fit(cls, numbers: NumberPreparation, encoding: Encoding, scaling: Scaling) -> "Preparation":
        scalers = tuple(_scaler(codebook, scaling) for codebook in encoding.codebooks)
        if not encoding.transformed:
            return cls(numbers, encoding, scalers)
        values = encoding.transformed.training
        return cls(numbers, encoding, scalers, Scaler.fit(scaling, values, np.ones(values.shape[0])))

    @property
    def kept_numbers(self) -> list[str]:
        return [name for name in self.numbers.names if name not in self.encoding.dropped_numbers]

    @property
    def column_names(self) -> list[str]:
        return [*self.kept_numbers, *(name for book in self.encoding.codebooks for name in book.column_names)]

    def training_design(self, training: Training, numbers: Floats) -> Design:
        blocks: list[Block] = [self._kept(numbers)]
        for book, scaler, scaled in zip(self.encoding.codebooks, self.scalers, self._scaled, strict=True):
            is_cross_fitted = book.training is not None
            blocks.append(
                scaler(book.training)
                if is_cross_fitted
                else _block(book, scaler, scaled, training.dataset, training.rows)
            )
        if self.encoding.transformed and self.transformed_scaler:
            blocks.append(as_block(self.transformed_scaler(self.encoding.transformed.training)))
        return Design(blocks)

    def design(self, dataset: Dataset, rows: Ints | slice, numbers: Floats | None = None) -> Design:
        """For new rows, of the same table or another. `numbers` are their prepared numbers, if at hand."""
        blocks: list[Block] = [self._kept(self.numbers(dataset, rows) if numbers is None else numbers)]
        for book, scaler, scaled in zip(self.encoding.codebooks, self.scalers, self._scaled, strict=True):
            blocks.append(_block(book, scaler, scaled, dataset, rows))
        if self.encoding.transformed and self.transformed_scaler:
            blocks.append(as_block(self.transformed_scaler(self.encoding.transformed(dataset, rows))))
        return Design(blocks)

    def without_training_rows(self) -> "Preparation":
        """All that new rows need, and so all that is pickled or saved."""
        books = tuple(replace(book, training=None, details={}) for book in self.encoding.codebooks)
        transformed = self.encoding.transformed and self.encoding.transformed.without_training_rows()
        return replace(self, encoding=replace(self.encoding, codebooks=books, transformed=transformed))

    @cached_property
    def _scaled(self) -> list[Matrix]:
        return [scaler(book.values) for book, scaler in zip(self.encoding.codebooks, self.scalers, strict=True)]

    def _kept(self, numbers: Floats) -> Floats:
        dropped = self.encoding.dropped_numbers
        return numbers[:, [name not in dropped for name in self.numbers.names]] if dropped else numbers


def as_block(matrix: Matrix) -> Block:
    """A sparse matrix becomes a codebook with a level for every row."""
    if not sparse.issparse(matrix):
        return matrix
    return Lookup(sparse.csr_array(matrix), np.arange(matrix.shape[0]))


def _scaler(book: Codebook, scaling: Scaling) -> Scaler:
    if book.weight is not None:  # a shift of nothing, and then the weight
        return Scaler("min_max", np.zeros(book.width), np.full(book.width, book.weight))
    if book.training is None:
        return Scaler.fit_to_codes(scaling, book.values, book.counts)
    return Scaler.fit_to_codes(scaling, book.training)


def _block(book: Codebook, scaler: Scaler, scaled: Matrix, dataset: Dataset, rows: Ints | slice) -> Block:
    lookup = Lookup.of(book, dataset, rows)
    values = scaled if lookup.values is book.values else scaler(lookup.values)
    if values.shape[1] > 2 or sparse.issparse(values) or lookup.shares is not None:
        return replace(lookup, values=values)
    return values.T.take(lookup.codes, axis=1).T  # so narrow that spelling it out is the faster form
