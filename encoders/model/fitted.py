"""A model trained on a whole table. It reads new rows through the table's schema, checks them and predicts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from encoders.arrays import Floats
from encoders.experiment.points import Points
from encoders.messages import InputError, quote, require
from encoders.model.evaluation import Evaluation, evaluate, with_known_classes
from encoders.model.exports.workbook import model_workbook
from encoders.model.model_file import SavedModel, model_bytes, saved_model
from encoders.model.outcome import Outcome
from encoders.model.reasons import reason_columns
from encoders.model.shifts import judged_notes, shifts_table
from encoders.notes import About, Note, note, warn
from encoders.options import Name, checked, options_of, taking
from encoders.outputs import write_whole
from encoders.table.dataset import Dataset
from encoders.table.files.grid import distinct_names
from encoders.table.new_file.corrections import Corrections
from encoders.table.new_file.new_rows import NewRows, gravest_first, read_new_rows
from encoders.table.options import ReadOptions
from encoders.table.reading import Data
from encoders.table.schema import Schema

_MOST_REASONS = 20
ONLY_LINEAR = (
    "Only a linear model with Encoder Lab's own encoders can be saved or exported. Any other lives in Python: "
    "call encoders.fit there, and pickle what it returns."
)


class ChangedData(InputError):
    """New rows differ so much from the training table that predictions would mislead. `changes` has the notes."""

    def __init__(self, changes: list[Note]) -> None:
        told = " ".join(map(str, changes[:5])) + (f" And {len(changes) - 5} more." if changes[5:] else "")
        option = next((each.facts["option"] for each in changes if "option" in each.facts), None)
        can_map = any(each.kind in (About.NEW_LEVELS, About.MISSING_COLUMN) for each in changes)
        mend = "Map what was respelled or renamed" if can_map else "Mend the new rows"
        remedy = "" if option else f" {mend}, or accept the changes."
        super().__init__(told + remedy, option or "accept_changes")
        self.changes = changes

    def __reduce__(self) -> tuple[Any, ...]:
        return ChangedData, (self.changes,)


@dataclass(frozen=True, eq=False)
class FittedModel:
    """Made by `encoders.fit` and `encoders.load`. It holds no training rows, unless its model is made of them."""

    schema: Schema
    outcome: Outcome
    encoder: str
    model: str
    predictor: Callable[[Dataset], Floats]  # a linear model's is its `Points`
    notes: tuple[Note, ...] = ()  # from reading and training; not saved

    def __repr__(self) -> str:
        return f"<{self.model} with {self.encoder}, predicting {quote(self.outcome.name)}>"

    @taking(options_of(ReadOptions))
    def predict(
        self,
        data: Data,
        *,
        mapping: Mapping[str, Mapping[Any, Any]] | None = None,
        rename: Mapping[str, str] | None = None,
        accept_changes: bool = False,
        ids: str | Sequence[str] | None = None,
        reasons: int = 0,
        **reading: Any,
    ) -> pd.DataFrame:
        """Predict each row of a file or frame.

        Parameters
        ----------
        data : a path, or a pandas, Polars or Arrow table. Its columns may come in any order.
        mapping : per column, a dict from a new spelling to the level that it was in training.
        rename : a dict from a new column name to the name in training.
        accept_changes : predict even if a column is missing or many rows have changed; `check` lists the changes.
        ids : the columns to carry along. By default they are those that look like ids.
        reasons : add this many columns, `reason_1` and so on, that say what moved each row most.

        Returns
        -------
        The id columns, `prediction`, and `probability` for two classes or `probability_CLASS` for several.
        `probability` is that of the positive class, which is the last of `outcome.classes`.

        Examples
        --------
        >>> import encoders
        >>> table = pd.DataFrame({"city": ["Bern", "Cork"] * 20, "late": ["no", "yes"] * 19 + ["yes", "no"]})
        >>> new = pd.DataFrame({"city": ["Corcaigh"]})
        >>> encoders.fit(table, "late").predict(new, mapping={"city": {"Corcaigh": "Cork"}})["prediction"].tolist()
        ['yes']
        """
        rows = self.read(data, _corrections(mapping, rename, reading))
        if not checked("accept_changes", accept_changes, bool) and rows.stops:
            raise ChangedData(rows.stops)
        ids = checked("ids", ids, Name | tuple[Name, ...] | None)
        index = data.index if isinstance(data, pd.DataFrame) else None
        found = self._columns(rows, [ids] if isinstance(ids, str) else ids, checked("reasons", reasons, int))
        # A frame's rows all come back in their order, so only a file's predictions can lose their place.
        is_bare = ids is None and not rows.ids and isinstance(data, str | Path)
        warn([*rows.notes, *([note(About.NO_IDS)] if is_bare else [])])
        columns = {name: _for_pandas(values) for name, values in found.items()}
        return pd.DataFrame(columns, index, copy=False)

    @taking(options_of(ReadOptions))
    def check(
        self,
        data: Data,
        *,
        mapping: Mapping[str, Mapping[Any, Any]] | None = None,
        rename: Mapping[str, str] | None = None,
        **reading: Any,
    ) -> list[Note]:
        """Return how these rows differ from the training table. A note whose `severity` is "stop" stops `predict`."""
        return list(self.read(data, _corrections(mapping, rename, reading)).notes)

    @taking(options_of(ReadOptions))
    def shifts(self, data: Data, **reading: Any) -> pd.DataFrame:
        """Return each column's shift from training (PSI) and how far it moves the predictions, the furthest first."""
        rows = read_new_rows(data, self.schema, _corrections(None, None, reading))
        return self.shifts_of(rows)

    @taking(options_of(ReadOptions))
    def evaluate(
        self,
        data: Data,
        *,
        by: str | None = None,
        mapping: Mapping[str, Mapping[Any, Any]] | None = None,
        rename: Mapping[str, str] | None = None,
        **reading: Any,
    ) -> Evaluation:
        """Return the model's scores on rows that have the target, in all and `by` the periods or values of a column."""
        found = self.evaluation(self.read(data, _corrections(mapping, rename, reading)), checked("by", by, str | None))
        warn(found.notes)
        return found

    def with_mapping(
        self, mapping: Mapping[str, Mapping[Any, Any]] | None = None, rename: Mapping[str, str] | None = None
    ) -> "FittedModel":
        """Return a model that always applies this `mapping` and `rename`, and keeps them in its file."""
        return replace(self, schema=_corrections(mapping, rename, {}).applied_to(self.schema))

    def save(self, path: str | Path) -> None:
        """Write a linear model as JSON, for `encoders.load` and `encoder-lab predict`."""
        content = self.to_bytes()
        write_whole(path, lambda file: file.write(content))

    def to_sql(self, dialect: str = "duckdb", table: str = "new_rows") -> str:
        """Return one SELECT that gives the columns of `predict` for a table with the training columns.

        The dialects are "duckdb", "postgres", "sqlite", "bigquery", "snowflake" and "tsql".
        """
        from encoders.model.exports.sql import model_sql  # sqlglot is slow to import

        return model_sql(self.saved, checked("dialect", dialect, str), checked("table", table, str))

    def to_workbook(self) -> bytes:
        """Return an .xlsx file whose formulas predict the rows that are pasted into it."""
        return model_workbook(self.saved)

    def to_bytes(self) -> bytes:
        """Return the model file."""
        return model_bytes(self.saved)

    @classmethod
    def from_bytes(cls, data: bytes) -> "FittedModel":
        """Return the model in a model file."""
        saved = saved_model(data)
        return cls(saved.schema, saved.outcome, saved.encoder, saved.model, saved.points)

    @property
    def points(self) -> Points | None:
        """The look-up tables that a linear model is made of."""
        return self.predictor if isinstance(self.predictor, Points) else None

    @property
    def saved(self) -> SavedModel:
        """What a model file holds, and what every export is printed from."""
        if not self.points:
            raise InputError(ONLY_LINEAR)
        return SavedModel(self.encoder, self.model, self.outcome, self.schema, self.points)

    def scores(self, dataset: Dataset) -> Floats:
        """Return the amounts, the chances of the positive class, or a column of chances for each class."""
        return self.predictor(dataset)

    def read(self, data: Data, corrections: Corrections) -> NewRows:
        """Return new rows, with notes on all that has changed since training."""
        names_the_target = self.outcome.name in corrections.levels
        schema = with_known_classes(self.schema, self.outcome) if names_the_target else self.schema
        rows = read_new_rows(data, schema, corrections)
        return replace(rows, notes=gravest_first(judged_notes(rows, self.scores, self.outcome)))

    def predictions(self, rows: NewRows, ids: Sequence[str] | None = None, reasons: int = 0) -> pa.Table:
        return pa.table(self._columns(rows, ids, reasons))

    def shifts_of(self, rows: NewRows) -> pd.DataFrame:
        return shifts_table(rows, self.scores)

    def evaluation(self, rows: NewRows, by: str | None) -> Evaluation:
        return evaluate(self.outcome, rows, self.scores(rows.dataset), by)

    def _columns(self, rows: NewRows, ids: Sequence[str] | None, reasons: int) -> dict[str, Any]:
        require(0 <= reasons <= _MOST_REASONS, f"A row can have from 0 to {_MOST_REASONS} reasons.")
        predicted = self.outcome.columns(self.scores(rows.dataset))
        if reasons:
            if not self.points:
                raise InputError("Only a linear model has exact reasons. Ask for none, or train a linear model.")
            predicted |= reason_columns(self.points, rows.dataset, self.schema, self.outcome, reasons)
        ids = rows.ids if ids is None else list(dict.fromkeys(ids))
        names = distinct_names([*predicted, *ids])[len(predicted) :]
        return dict(zip(names, map(rows.passed_through, ids), strict=True)) | predicted


def _corrections(mapping: Any, rename: Any, reading: Mapping[str, Any]) -> Corrections:
    checked("mapping", mapping, dict[str, Any] | None)
    checked("rename", rename, dict[str, Name] | None)
    return Corrections(mapping or {}, rename or {}, ReadOptions.of(reading))


def _for_pandas(values: Any) -> Any:
    if isinstance(values, np.ndarray):
        return values
    return values.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get if values.null_count else None).array
