"""Any encoder or mix as a scikit-learn transformer. It reads and encodes a table as the functions do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags as EstimatorTags
from sklearn.utils.validation import (
    _check_feature_names_in,
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from encoders.arrays import Matrix
from encoders.doubts import open_doubts
from encoders.experiment.design import Design
from encoders.experiment.settings import Settings
from encoders.insight.candidates import candidate
from encoders.lab.language import read_names
from encoders.lab.recipe import Recipe
from encoders.lab.whole_table import fit_whole_table, schema_for
from encoders.messages import InputError
from encoders.methods.catalogue import CATALOGUE, entry
from encoders.methods.curves import CURVE
from encoders.methods.mix import Parameters, sources_of
from encoders.notes import Note, warn
from encoders.options import checked
from encoders.table.column import Table
from encoders.table.dataset import Target, build_dataset
from encoders.table.files.frames import frame_columns
from encoders.table.files.grid import distinct_names
from encoders.table.new_file.new_rows import read_new_rows
from encoders.table.numbers import number_name
from encoders.table.options import ReadOptions
from encoders.table.reading import read_table
from encoders.table.schema import Schema
from encoders.table.suggesting.name_clues import name_clue
from encoders.table.suggesting.roles import MOST_CLASSES
from encoders.table.suggesting.target import suggest_task
from encoders.table.tagging import TaggedTable, tag_table
from encoders.table.tags import Derivation, Role, Task

Name = str | int
_COLUMNS = str | int | tuple[str | int, ...] | None
_ANNOTATIONS: dict[str, Any] = {
    "encoder": str | dict[str, str],
    "parameters": dict[str, dict[str, Any]] | None,
    **dict.fromkeys(["nominal", "numeric", "text", "ignore"], _COLUMNS),
    "ordinal": dict[str, Any] | _COLUMNS,  # its levels are checked as a recipe's are
    "unranked": dict[str, tuple[Any, ...]] | None,
    "derived": tuple[Derivation, ...] | None,
    "schema": Schema | None,
    "task": Task | None,
    "settings": Settings | None,
    **dict.fromkeys(["shuffle", "for_linear_model", "sparse_output", "allow_download"], bool),
}


class TableEncoder(TransformerMixin, BaseEstimator):
    """Encode the categorical columns of a table and impute its numeric ones, which come first in the output.

    `fit_transform(X, y)` is not `fit(X, y).transform(X)`: encoders that use the target give the training
    rows cross-fitted values, so that no row sees its own label. Train models on `fit_transform`.

    No column is dropped unless it is in `ignore`. One without a role gets the role that its name and values suggest,
    and a `DataWarning` names any that gives the target away. If all columns hold whole numbers, they are encoded.

    Parameters
    ----------
    encoder : an id from the catalogue, "rule_mix", "best_mix", or a dict from column to id or "drop".
        In the dict, a numeric column may have "curve", and a pair such as "age*sex" may have "grid".
    parameters : the encoders' parameters, such as `{"m_estimate": {"m": 5}}`. `set_params`, and so a grid search,
        reaches one as `m_estimate__m`, or as `encoder__m` where `encoder` is that id.
    nominal, numeric, text, ignore : columns, by name or position, whose role is not left to be suggested.
    ordinal : a dict from column to its levels, lowest first. An ordered categorical brings its own.
    unranked : a dict from ordinal column to its levels without a rank.
    derived : `Derivation`s, for columns to make from others.
    schema : how to read the columns, from `prepare` or another encoder's `schema_`. It replaces the six above.
    task : "binary", "multiclass" or "regression"; taken from `y` if not given.
    settings : parameters, pooling, imputation, scaling and seed. Without it, nothing is scaled.
    shuffle : number labels in a shuffled order, rather than in the table's.
    for_linear_model : give raw leave-one-out values, which would reveal the label to any other model.
    sparse_output : return a sparse array when the result is wide and mostly zero.
    allow_download : agree to fetch the language model from Hugging Face, if it is needed and absent.

    Attributes
    ----------
    schema_ : how each column was read and tagged. `transform` applies it and guesses nothing.
    notes_ : all that the command line would say about the training table.

    Examples
    --------
    >>> X = pd.DataFrame({"size": ["M", "S", "L"], "price": [2.0, 1.0, None]})
    >>> TableEncoder("ordinal", ordinal={"size": ["S", "M", "L"]}).fit_transform(X).tolist()
    [[2.0, 1.0], [1.0, 0.0], [1.5, 2.0]]
    """

    def __init__(
        self,
        encoder: str | Mapping[Any, str] = "one_hot",
        *,
        parameters: Parameters | None = None,
        nominal: Sequence[Name] | None = None,
        ordinal: Mapping[Any, Sequence[Any]] | None = None,
        unranked: Mapping[Any, Sequence[Any]] | None = None,
        numeric: Sequence[Name] | None = None,
        text: Sequence[Name] | None = None,
        ignore: Sequence[Name] | None = None,
        derived: Sequence[Derivation] | None = None,
        schema: Schema | None = None,
        task: Task | None = None,
        settings: Settings | None = None,
        shuffle: bool = False,
        for_linear_model: bool = False,
        sparse_output: bool = False,
        allow_download: bool = False,
    ) -> None:
        self.encoder = encoder
        self.parameters = parameters
        self.nominal = nominal
        self.ordinal = ordinal
        self.unranked = unranked
        self.numeric = numeric
        self.text = text
        self.ignore = ignore
        self.derived = derived
        self.schema = schema
        self.task = task
        self.settings = settings
        self.shuffle = shuffle
        self.for_linear_model = for_linear_model
        self.sparse_output = sparse_output
        self.allow_download = allow_download

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `deep`, also the parameters of the encoders in use."""
        found = super().get_params(deep)
        if not deep or not isinstance(self.parameters, Mapping | None):  # `fit` refuses the latter
            return found
        used = self.encoder.values() if isinstance(self.encoder, Mapping) else [self.encoder]
        for encoder in [CATALOGUE[name] for name in used if isinstance(name, str) and name in CATALOGUE]:
            chosen = self._parameters().get(encoder.id, {})
            owner = "encoder" if isinstance(self.encoder, str) else encoder.id
            found |= {f"{owner}__{each.name}": chosen.get(each.name, each.default) for each in encoder.parameters}
        return found

    def set_params(self, **params: Any) -> Self:
        nested = {path: value for path, value in params.items() if "__" in path}
        super().set_params(**{name: value for name, value in params.items() if name not in nested})
        for path, value in nested.items():
            owner, _, name = path.partition("__")
            if owner == "encoder" and not isinstance(self.encoder, str):
                raise InputError(f"A mix has several encoders, so name one in place of “encoder”: ID__{name}.")
            encoder = entry(str(self.encoder) if owner == "encoder" else owner)
            earlier = dict(self.parameters or {})
            self.parameters = earlier | {encoder.id: {**earlier.get(encoder.id, {}), name: value}}
        return self

    def fit(self, X: Any, y: Any = None, groups: Any = None, times: Any = None) -> Self:
        """`groups` stay whole in the inner splits; with `times`, rows learn only from earlier ones."""
        self._fit(X, y, groups, times)
        warn(self.notes_)
        return self

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None, times: Any = None) -> Matrix:
        design = self._fit(X, y, groups, times)
        warn(self.notes_, stacklevel=4)  # past scikit-learn's wrapper for `set_output`
        return design.matrix(self.sparse_output)

    def transform(self, X: Any) -> Matrix:
        """`X` may be a path. Named columns may come in any order, and others beside them are left out."""
        check_is_fitted(self)
        X = _collected(X)
        if not isinstance(X, str | Path) and not (_has_names(X) and hasattr(self, "feature_names_in_")):
            X = self._frame(X, reset=False)
        rows = read_new_rows(X, self.schema_)
        warn(rows.notes, stacklevel=4)
        return self.preparation_.design(rows.dataset, slice(None)).matrix(self.sparse_output)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        shown = dict(zip(self._names(), _check_feature_names_in(self, input_features), strict=True))
        books = [
            replace(book, sources=tuple(shown.get(name, name) for name in book.sources))
            for book in self.preparation_.encoding.codebooks
        ]
        names = [
            *(shown.get(name, name) for name in self.preparation_.kept_numbers),
            *(name for book in books for name in book.column_names),
        ]
        return np.array(distinct_names(names), dtype=object)

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _fit(self, X: Any, y: Any, groups: Any, times: Any) -> Design:
        X = _collected(X)
        frame = self._frame(X, reset=True)
        check_consistent_length(frame, y, groups, times)
        for option, annotation in _ANNOTATIONS.items():
            checked(option, vars(self)[option], annotation)
        settings, name = self.settings or Settings(scaling="as_is"), self.encoder
        settings = replace(settings, parameters=self._parameters())
        if not isinstance(name, str):
            settings, name = replace(settings, mix=self._by_name(name)), "my_mix"
        chosen = candidate(name, settings)
        target = _target(y, self.task) if y is not None and (chosen.uses_target or _is_a_target(y)) else None

        notes: list[Note] = []
        if self.schema:
            dataset = read_new_rows(frame, self.schema).dataset
        else:
            mix = settings.mix if name == "my_mix" else {}
            tagged, notes = self._tagged(frame, target, mix, _holds_only_numbers(X))
            dataset = build_dataset(tagged.table, replace(tagged.tags, target=None))
        dataset = replace(dataset, target=target).split_by(groups, times)
        read_names(dataset, settings, [name], allow_download=self.allow_download)
        pipeline = fit_whole_table(dataset, settings, name, self.for_linear_model, self.shuffle)
        preparation = pipeline.preparation

        self.schema_: Schema = self.schema or schema_for(tagged, dataset, preparation.encoding)
        self.preparation_, self.notes_ = preparation.without_training_rows(), (*notes, *dataset.notes)
        return pipeline.design

    def _parameters(self) -> dict[str, dict[str, Any]]:
        """Those given here, over those in `settings`."""
        merged = dict(self.settings.parameters) if isinstance(self.settings, Settings) else {}
        for encoder, chosen in checked("parameters", self.parameters or {}, dict[str, dict[str, Any]]).items():
            merged[encoder] = merged.get(encoder, {}) | chosen
        return merged

    def _tagged(
        self, frame: Any, target: Target | None, mix: Mapping[str, str], is_matrix: bool
    ) -> tuple[TaggedTable, list[Note]]:
        """Return the table tagged beside the target, which shows the columns that give it away, and its notes."""
        roles = {
            "nominal": self._named(self.nominal),
            "numeric": self._named(self.numeric),
            "text": self._named(self.text),
            "ignore": self._named(self.ignore),
            "ordinal": self._by_name(self.ordinal),
        }
        unranked = {name: tuple(map(str, levels)) for name, levels in self._by_name(self.unranked).items()}
        choices = Recipe().updated(**roles, unranked=unranked, derived=tuple(self.derived or ())).tags
        table = read_table(frame, ReadOptions(find_codes=not is_matrix))  # a matrix comes from an earlier step
        suggested = tag_table(table, choices, guess_target=False).tags.roles
        meant = _roles_that_keep(table, suggested, is_matrix, must_encode=not (mix or choices.roles))
        for name, encoder in mix.items():
            if len(sources_of(name, table.columns)) == 1:
                categorical: Role = "ordinal" if suggested.get(name) == "ordinal" else "nominal"
                meant[name] = "numeric" if encoder == CURVE else categorical
        choices = replace(choices, roles=meant | choices.roles)

        if target and not is_matrix:
            name = distinct_names([*table.columns, "y"])[-1]
            outcome = read_table(pd.DataFrame({name: target.values}))[name]
            table = replace(table, columns=table.columns | {name: outcome})
            choices = replace(choices, target=name, task=target.task, missing_codes={name: ()})
        tagged = tag_table(table, choices, guess_target=False)
        return tagged, [*table.notes, *open_doubts(tagged.notes)]

    def _frame(self, X: Any, reset: bool) -> Any:
        """scikit-learn's checks. Columns without names are called x0, x1 and so on."""
        if not hasattr(X, "columns") or not len(X):
            array = X if hasattr(X, "shape") else np.array(X, dtype=object)
            X = check_array(array, dtype=None, ensure_all_finite=False)
        validate_data(self, X, reset=reset, skip_check_array=True)
        if isinstance(X, pd.DataFrame | np.ndarray):
            return X if reset and _has_names(X) else pd.DataFrame(X).set_axis(self._names(), axis=1)
        return X if reset else pa.table(frame_columns(X)[1], names=self._names())

    def _names(self) -> list[str]:
        return list(_check_feature_names_in(self))

    def _name(self, column: Name) -> str:
        if isinstance(column, str):
            return column
        column = checked("A column that is not named", column, int)
        if not -self.n_features_in_ <= column < self.n_features_in_:
            raise InputError(f"There is no column at position {column}: the table has {self.n_features_in_}.")
        return self._names()[column]

    def _named(self, columns: Sequence[Name] | Name | None) -> list[str]:
        if columns is None:
            return []
        return [
            self._name(column)
            for column in (columns if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns])
        ]

    def _by_name(self, by_column: Mapping[Name, Any] | None) -> dict[str, Any]:
        if not isinstance(by_column, Mapping):
            return dict.fromkeys(self._named(by_column))
        return {self._name(column): value for column, value in by_column.items()}


def _roles_that_keep(table: Table, suggested: dict[str, Role], is_matrix: bool, must_encode: bool) -> dict[str, Role]:
    """Return a role for each column under which it is not dropped.

    Whole numbers are codes where there would otherwise be nothing to encode, unless they are named as amounts.
    """
    roles: dict[str, Role] = {}
    for column in table:
        by_kind: dict[str, Role] = {"text": "nominal", "number": "numeric", "date": "time"}
        is_guessed_away = is_matrix or suggested[column.name] == "ignore"
        roles[column.name] = by_kind[column.kind] if is_guessed_away else suggested[column.name]
    if must_encode and all(roles[column.name] == "numeric" and column.is_whole for column in table):
        return {name: "numeric" if name_clue(name) == "amount" else "nominal" for name in roles}
    return roles


def _collected(X: Any) -> Any:
    return X.collect() if nw.dependencies.is_polars_lazyframe(X) else X


def _has_names(X: Any) -> bool:
    if isinstance(X, pd.DataFrame):
        return all(isinstance(label, str) for label in X.columns.tolist())
    return hasattr(X, "columns")


def _holds_only_numbers(X: Any) -> bool:
    return not hasattr(X, "columns") and pd.api.types.infer_dtype(np.asarray(X).ravel()) in (
        "integer",
        "floating",
        "mixed-integer-float",
    )


def _is_a_target(y: Any) -> bool:
    """An encoder that does not use the target must accept any `y` that a later step may want."""
    y = np.asarray(y)
    if y.ndim != 1 or pd.isna(y).any():
        return False
    return pd.api.types.is_numeric_dtype(pd.Series(y).infer_objects()) or 1 < len(pd.unique(y)) <= MOST_CLASSES


def _target(y: Any, task: Task | None) -> Target:
    """Return the target with its classes sorted and the last one positive, as in scikit-learn."""
    name = str(y.name) if hasattr(y, "name") else "y"
    y = column_or_1d(y, warn=True)
    if pd.isna(y).any():
        raise InputError("The target has missing values. Leave those rows out before fitting.")
    codes, classes = pd.factorize(y, sort=True)
    if task is None and len(classes) > 2 and pd.api.types.is_numeric_dtype(pd.Series(y).infer_objects()):
        task = suggest_task(read_table(pd.DataFrame({name: y.astype(float)}))[name])[0]
    if task == "regression":
        return Target("y", "regression", np.asarray(y, dtype=float))
    if len(classes) > MOST_CLASSES:
        raise InputError(f"The target has {len(classes):,} classes, and the limit is {MOST_CLASSES}.")
    names = tuple(number_name(name) if isinstance(name, float) else str(name) for name in classes.tolist())
    return Target("y", "multiclass" if len(classes) > 2 else "binary", codes.astype(float), names)
