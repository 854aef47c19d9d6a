"""A model trained on a whole table. It reads new rows through the table's schema, checks them and predicts."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa

from encoders.arrays import Floats
from encoders.checking import checked
from encoders.experiment.models import Predictor
from encoders.experiment.preparation import Preparation
from encoders.lab.keywords import ReadKeywords, spelled_out
from encoders.messages import InputError, quote
from encoders.notes import About, Note, warn
from encoders.table.column import Column
from encoders.table.files.grid import distinct_names
from encoders.table.new_file.corrections import Corrections
from encoders.table.new_file.new_rows import NewRows, read_new_rows
from encoders.table.options import ReadOptions
from encoders.table.reading import Data
from encoders.table.schema import Schema
from encoders.table.tags import Task

ClassType = Literal["automatic", "number", "text"]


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


@dataclass(frozen=True)
class Outcome:
    """What is predicted."""

    name: str
    task: Task
    classes: tuple[str, ...] = ()  # of two, the positive one is last
    threshold: float = 0.5
    class_type: ClassType = "automatic"


@dataclass(frozen=True, eq=False)
class FittedModel:
    """Made by `encoders.fit` and `encoders.load`. It holds no training rows, unless its model is made of them."""

    schema: Schema
    outcome: Outcome
    encoder: str
    model: str
    preparation: Preparation
    predictor: Predictor
    notes: tuple[Note, ...] = ()  # from reading and training; not saved

    def __repr__(self) -> str:
        return f"<{self.model} with {self.encoder}, predicting {quote(self.outcome.name)}>"

    @spelled_out
    def predict(
        self,
        data: Data,
        *,
        mapping: Mapping[str, Mapping[Any, Any]] | None = None,
        rename: Mapping[str, str] | None = None,
        accept_changes: bool = False,
        **reading: Unpack[ReadKeywords],
    ) -> pd.DataFrame:
        """Predict each row of a file or frame.

        Parameters
        ----------
        data : a path, or a pandas, Polars or Arrow table. Its columns may come in any order.
        mapping : per column, a dict from a new spelling to the level that it was in training.
        rename : a dict from a new column name to the name in training.
        accept_changes : predict even if a column is missing or many rows have changed; `check` lists the changes.
        **reading : fields of `ReadOptions`, such as `sheet`, or a `decimal` mark that differs from training.

        Returns
        -------
        The id columns, `prediction`, and `probability` for two classes or `probability_CLASS` for several.

        Examples
        --------
        >>> import encoders
        >>> table = pd.DataFrame({"city": ["Bern", "Cork"] * 20, "late": ["no", "yes"] * 19 + ["yes", "no"]})
        >>> new = pd.DataFrame({"city": ["Corcaigh"]})
        >>> encoders.fit(table, "late").predict(new, mapping={"city": {"Corcaigh": "Cork"}})["prediction"].tolist()
        ['yes']
        """
        rows = self._read(data, mapping, rename, reading)
        if not checked("accept_changes", accept_changes, bool) and rows.stops:
            raise ChangedData(rows.stops)
        warn(rows.notes)
        index = data.index if isinstance(data, pd.DataFrame) else None
        columns = {name: _for_pandas(values) for name, values in self._columns(rows).items()}
        return pd.DataFrame(columns, index, copy=False)

    @spelled_out
    def check(
        self,
        data: Data,
        *,
        mapping: Mapping[str, Mapping[Any, Any]] | None = None,
        rename: Mapping[str, str] | None = None,
        **reading: Unpack[ReadKeywords],
    ) -> list[Note]:
        """How these rows differ from the training table. A note whose `severity` is "stop" stops `predict`."""
        return list(self._read(data, mapping, rename, reading).notes)

    def save(self, path: str | Path) -> None:
        """Write a linear model as JSON, for `encoders.load` and `encoder-lab predict`."""
        from encoders.model.model_file import model_bytes
        from encoders.outputs import write_whole

        content = model_bytes(self)
        write_whole(path, lambda file: file.write(content))

    def predictions(self, rows: NewRows) -> pa.Table:
        return pa.table(self._columns(rows))

    def _read(self, data: Data, mapping: Any, rename: Any, reading: Mapping[str, Any]) -> NewRows:
        checked("mapping", mapping, dict[str, Any] | None)
        checked("rename", rename, dict[str, str] | None, as_names=True)
        return read_new_rows(data, self.schema, Corrections(mapping or {}, rename or {}, ReadOptions.of(reading)))

    def _columns(self, rows: NewRows) -> dict[str, Any]:
        scores = self.predictor(self.preparation.design(rows.dataset, slice(None)))
        predicted = _predicted(self.outcome, scores)
        ids = [name for name in self.schema.ids if rows.has(name)]
        names = distinct_names([*predicted, *ids])[len(predicted) :]
        return dict(zip(names, map(rows.passed_through, ids), strict=True)) | predicted


def _for_pandas(values: Any) -> Any:
    if isinstance(values, np.ndarray):
        return values
    return values.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get if values.null_count else None).array


def _predicted(outcome: Outcome, scores: Floats) -> dict[str, Any]:
    if outcome.task == "regression":
        return {"prediction": scores}
    classes = _typed_classes(outcome.classes, outcome.class_type)
    if outcome.task == "binary":
        return {"prediction": classes.take((scores > outcome.threshold).astype(np.int8)), "probability": scores}
    chances = {f"probability_{name}": column for name, column in zip(outcome.classes, scores.T, strict=True)}
    return {"prediction": classes.take(scores.argmax(axis=1)), **chances}


def class_type_of(target: Column) -> ClassType:
    """A frame's "1" was meant as text. A file's, and a categorical's, is told by its spelling."""
    if target.kind == "number":
        return "number"
    is_flag = set(target.classes.names) == {"False", "True"}
    return "text" if target.format.from_frame and not target.categorical and not is_flag else "automatic"


def _typed_classes(classes: tuple[str, ...], class_type: ClassType) -> Any:
    """Numbers and flags come back as such, so that they compare equal to a frame's target."""
    if class_type == "text":
        return pa.array(classes, pa.large_string())
    if set(classes) == {"False", "True"}:
        return np.array([name == "True" for name in classes])
    if all(name.removeprefix("-").isdecimal() and len(name) < 16 and str(int(name)) == name for name in classes):
        return np.array([int(name) for name in classes])
    return np.array(classes, float) if class_type == "number" else pa.array(classes, pa.large_string())
