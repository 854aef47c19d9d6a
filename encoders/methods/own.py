"""A caller's own scikit-learn transformer as an encoder. It sees all the categorical columns at once."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from encoders.arrays import Floats, Ints, Matrix
from encoders.messages import InputError, quote
from encoders.methods.foreign import fresh_copy, input_tags, plain_output, warnings_as_notes
from encoders.methods.training import Training
from encoders.table.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Transformed:
    """Its output may depend on several columns, so it is the one encoding that has no codebook."""

    transformer: Any  # fitted
    sources: tuple[str, ...]
    fills: Floats  # for the cells that it leaves empty: each column's training mean
    training: Matrix  # from `fit_transform`, which may cross-fit
    notes: tuple[str, ...]

    def __call__(self, dataset: Dataset, rows: Ints | slice) -> Matrix:
        with plain_output():
            values = _numbers(self.transformer.transform(_texts(dataset, self.sources, rows)))
        return _filled(values, self.fills)

    def without_training_rows(self) -> "Transformed":
        return replace(self, training=self.training[:0].copy())


def check_transformer(name: str, transformer: Any) -> None:
    if isinstance(transformer, type):
        raise InputError(f"The encoder {quote(name)} is a class. Pass an instance: {transformer.__name__}().")
    if not (hasattr(transformer, "fit") and hasattr(transformer, "transform")):
        raise InputError(f"The encoder {quote(name)} must be an id, or a transformer with fit and transform.")


def fit_transformer(training: Training, transformer: Any) -> Transformed:
    dataset, sources = training.dataset, tuple(feature.name for feature in training.dataset.features)
    transformer = _over_columns(fresh_copy(transformer, training.seed), sources)
    X, y = _texts(dataset, sources, training.rows), None
    if dataset.target is not None:
        y = training.target.values if dataset.target.task == "regression" else training.target.values.astype(int)
    with warnings_as_notes("The transformer") as notes, plain_output():
        if hasattr(transformer, "fit_transform"):
            values = _numbers(transformer.fit_transform(X, y))
        else:
            transformer.fit(X, y)
            values = _numbers(transformer.transform(X))
    if values.shape[0] != len(X):
        raise InputError(f"The transformer returned {values.shape[0]:,} rows for {len(X):,}.")

    fills = np.zeros(values.shape[1]) if sparse.issparse(values) else pd.DataFrame(values).mean().fillna(0).to_numpy()
    if np.isnan(values.data if sparse.issparse(values) else values).any():
        notes.append("The transformer left cells empty, and they were filled as an average row would fill them.")
    return Transformed(transformer, sources, fills, _filled(values, fills), tuple(notes))


def _over_columns(transformer: Any, sources: tuple[str, ...]) -> Any:
    """Return the transformer, or a copy for each column if it takes only one, as the text vectorizers do."""
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    if input_tags(transformer).two_d_array and not hasattr(transformer, "__single_column_transformer__"):
        return transformer
    each = make_pipeline(FunctionTransformer(_without_gaps), transformer)
    return make_column_transformer(*((each, name) for name in sources))


def _without_gaps(column: pd.Series) -> pd.Series:
    return column.fillna("").astype(str)


def _texts(dataset: Dataset, sources: tuple[str, ...], rows: Ints | slice) -> pd.DataFrame:
    """Return the cells as plain text, since a categorical would name the levels that only test rows have."""
    columns = {}
    for feature in map(dataset.feature, sources):
        cells = np.array([*feature.levels, np.nan, feature.labels[-1]], dtype=object)
        columns[feature.name] = pd.Series(cells[feature.codes[rows]], dtype=object)
    return pd.DataFrame(columns)


def _numbers(output: Any) -> Matrix:
    if sparse.issparse(output):
        values = sparse.csr_array(output, dtype=float, copy=True)
    else:
        try:
            values = pd.DataFrame(np.asarray(output)).to_numpy(float, copy=True, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f"The transformer must return a table of numbers ({error}).") from error
    if np.isinf(values.data if sparse.issparse(values) else values).any():
        raise InputError("The transformer returned an infinite number.")
    return values


def _filled(values: Matrix, fills: Floats) -> Matrix:
    if values.shape[1] != len(fills):
        raise InputError(f"The transformer made {len(fills):,} columns in training, and now {values.shape[1]:,}.")
    if sparse.issparse(values):
        np.nan_to_num(values.data, copy=False)
        return values
    return np.where(np.isnan(values), fills, values)
