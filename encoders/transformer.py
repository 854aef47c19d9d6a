"""Any encoder or mix as a scikit-learn transformer. It runs the same code as a comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags as EstimatorTags
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import (
    _check_feature_names_in,
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from encoders.arrays import Floats, Matrix
from encoders.experiment.design import Design
from encoders.experiment.preparation import NumberPreparation, Preparation
from encoders.experiment.settings import Settings
from encoders.insight.candidates import candidate
from encoders.messages import InputError, quote, quoted, unknown
from encoders.methods.training import Training
from encoders.table.copies import keep_copies_together
from encoders.table.dataset import Dataset, Feature, Target
from encoders.table.grid import distinct_names
from encoders.table.numbers import number_name
from encoders.table.roles import MOST_CLASSES
from encoders.table.spelling import natural_key
from encoders.table.tags import Task


class TableEncoder(TransformerMixin, BaseEstimator):
    """Encode the categorical columns of a table and impute its numeric ones, which come first in the output.

    `fit_transform(X, y)` is not `fit(X, y).transform(X)`: encoders that use the target give the training
    rows cross-fitted values, so that no row sees its own label. Train models on `fit_transform`.

    Parameters
    ----------
    encoder : an id from the catalogue, "rule_mix", "best_mix", or a dict from column to id or "drop".
    nominal : numeric columns to treat as categories. Text and categorical columns always are.
    ordinal : a dict from column to its levels, lowest first. An ordered categorical brings its own.
    unranked : a dict from ordinal column to its levels without a rank.
    task : "binary", "multiclass" or "regression"; taken from `y` if not given.
    settings : parameters, pooling, imputation, scaling and seed. Without it, nothing is scaled.
    sparse_output : return a sparse array when the result is wide and mostly zero.

    Examples
    --------
    >>> X = pd.DataFrame({"size": ["M", "S", "L"], "price": [2.0, 1.0, None]})
    >>> TableEncoder("ordinal", ordinal={"size": ["S", "M", "L"]}).fit_transform(X).tolist()
    [[2.0, 1.0], [1.0, 0.0], [1.5, 2.0]]
    """

    def __init__(
        self,
        encoder: str | Mapping[str, str] = "one_hot",
        *,
        nominal: Sequence[str] | None = None,
        ordinal: Mapping[str, Sequence[Any]] | None = None,
        unranked: Mapping[str, Sequence[Any]] | None = None,
        task: Task | None = None,
        settings: Settings | None = None,
        sparse_output: bool = False,
    ) -> None:
        self.encoder = encoder
        self.nominal = nominal
        self.ordinal = ordinal
        self.unranked = unranked
        self.task = task
        self.settings = settings
        self.sparse_output = sparse_output

    def fit(self, X: Any, y: Any = None, groups: Any = None, times: Any = None) -> "TableEncoder":
        """`groups` stay whole in the inner splits; with `times`, rows learn only from earlier ones."""
        self._fit(X, y, groups, times)
        return self

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None, times: Any = None) -> Matrix:
        return self._fit(X, y, groups, times).matrix(self.sparse_output)

    def transform(self, X: Any) -> Matrix:
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        dataset = self._dataset(frame, tuple(_feature(name, frame[name]) for name in self.categorical_))
        return self.preparation_.design(dataset, dataset.table_rows).matrix(self.sparse_output)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        shown = dict(zip(self._names(), _check_feature_names_in(self, input_features), strict=True))
        books = [
            replace(book, sources=tuple(shown[name] for name in book.sources))
            for book in self.preparation_.encoding.codebooks
        ]
        names = [
            *(shown[name] for name in self.preparation_.kept_numbers),
            *(name for book in books for name in book.column_names),
        ]
        return np.array(distinct_names(names), dtype=object)

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _fit(self, X: Any, y: Any, groups: Any, times: Any) -> Design:
        frame = self._frame(X, reset=True)
        check_consistent_length(frame, y, groups, times)
        settings, name = self.settings or Settings(scaling="as_is"), self.encoder
        if not isinstance(name, str):
            settings, name = replace(settings, mix=dict(name)), "my_mix"
        chosen, ordinal, unranked = candidate(name, settings), self.ordinal or {}, self.unranked or {}
        named = [*(self.nominal or ()), *ordinal]
        for absent in set(named) - set(frame):
            raise unknown("column", absent, frame)
        self.categorical_ = [name for name in frame if name in named or not pd.api.types.is_numeric_dtype(frame[name])]
        features = tuple(
            _feature(name, frame[name], ordinal.get(name), unranked.get(name, ())) for name in self.categorical_
        )
        dataset = replace(
            self._dataset(frame, features),
            target=_target(y, self.task) if y is not None and chosen.uses_target else None,
            groups=None if groups is None else pd.factorize(np.asarray(groups), use_na_sentinel=False)[0],
            times=None if times is None else pd.Series(times).rank(method="dense").to_numpy(),
        )
        if settings.split.keep_copies_together:
            dataset = keep_copies_together(dataset)
        training = Training(dataset, dataset.table_rows, settings.seed, settings.levels)
        numbers, values = NumberPreparation.fit(training, settings.scaling, settings.imputation)
        preparation = Preparation.fit(numbers, chosen.fit(training), settings.scaling)
        # The training rows' own values are not kept, so a pickle holds no rows.
        books = tuple(replace(book, training=None) for book in preparation.encoding.codebooks)
        self.preparation_ = replace(preparation, encoding=replace(preparation.encoding, codebooks=books))
        return preparation.training_design(training, values)

    def _names(self) -> list[str]:
        return list(_check_feature_names_in(self))

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame) or X.empty:
            X = check_array(
                X if hasattr(X, "shape") else np.array(X, dtype=object), dtype=None, ensure_all_finite=False
            )
        validate_data(self, X, reset=reset, skip_check_array=True)
        return pd.DataFrame(X).infer_objects().set_axis(self._names(), axis=1)

    def _dataset(self, frame: pd.DataFrame, features: tuple[Feature, ...]) -> Dataset:
        names = [name for name in frame if name not in self.categorical_]
        numbers = frame[names].to_numpy(float, na_value=np.nan, copy=True).T
        numbers[np.isinf(numbers)] = np.nan
        return Dataset(features, tuple(names), numbers, None, np.arange(len(frame)))


def _name(level: Any) -> str:
    return number_name(float(level)) if isinstance(level, float | np.floating) else str(level)


def _feature(name: str, values: pd.Series, order: Sequence[Any] | None = None, unranked: Sequence[Any] = ()) -> Feature:
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes, found = values.cat.codes.to_numpy(), [_name(level) for level in values.cat.categories]
        levels, order = found, found if order is None and values.cat.ordered else order
    else:
        numeric = pd.api.types.is_numeric_dtype(values)
        codes, distinct = pd.factorize(
            values.map(_name, na_action="ignore") if values.dtype == object else values, sort=numeric
        )
        found = [_name(level) for level in distinct]
        levels = found if numeric else sorted(found, key=natural_key)
    ranked = 0
    if order is not None:
        without = [_name(level) for level in unranked]
        levels = [*(level for level in map(_name, order) if level not in without), *without]
        ranked = len(levels) - len(without)
        if absent := sorted(set(found) - set(levels)):
            raise InputError(
                f"The order of {quote(name)} leaves out {quoted(absent)}. Add each to the order, or to `unranked`."
            )
    position = {level: code for code, level in enumerate(levels)}
    return Feature(
        name,
        tuple(levels),
        np.array([*map(position.__getitem__, found), len(levels)], np.int32)[codes],
        ranked,
    )


def _target(y: Any, task: Task | None) -> Target:
    y = column_or_1d(y, warn=True)
    if pd.isna(y).any():
        raise InputError("The target has missing values. Leave those rows out before fitting.")
    codes, classes = pd.factorize(y, sort=True)
    numeric = pd.api.types.is_numeric_dtype(pd.Series(y).infer_objects())
    if (
        task is None
        and numeric
        and len(classes) > 2
        and (len(classes) > MOST_CLASSES or type_of_target(classes.astype(float)) == "continuous")
    ):
        task = "regression"
    if task == "regression":
        values: Floats = np.asarray(y, dtype=float)
        return Target("y", "regression", values)
    if len(classes) > MOST_CLASSES:
        raise InputError(f"The target has {len(classes):,} classes, and the limit is {MOST_CLASSES}.")
    return Target("y", "multiclass" if len(classes) > 2 else "binary", codes.astype(float), tuple(map(_name, classes)))
