"""The tiny table that students edit, its encoding, and library code that gives the same."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from encoders.arrays import Floats
from encoders.messages import InputError
from encoders.methods.catalogue import CATALOGUE
from encoders.methods.codebook import Codebook
from encoders.methods.entry import Encoder, Value
from encoders.methods.mix import fit_column
from encoders.methods.training import LevelOptions, Training
from encoders.table.dataset import Dataset, Feature, Target
from encoders.table.spelling import natural_key
from encoders.table.suggesting.scales import recognise
from encoders.table.tags import Task

MOST_ROWS = 30
TOY = pd.DataFrame(
    {
        "size": ["M", "S", "L", "M", "XL", "S", "M", "L"],
        "colours": ["red;blue", "red", "blue;green", "green", "red;blue", "blue", "red;green", "red"],
        "job": ["nurse", "head nurse", "teacher", "head teacher", "nurse", "driver", "bus driver", "teacher"],
        "shop": ["north", "north", "south", "south", "north", "east", "south", "east"],
        "bought": [1, 0, 1, 0, 1, 0, 1, 0],
        "spent": [20.0, 5.0, 40.0, 12.0, 90.0, 8.0, 25.0, 30.0],
    }
)
_TARGETS: dict[str, Task] = {"bought": "binary", "spent": "regression"}


def toy_table(*encoders: str) -> pd.DataFrame:
    """Return the columns of the toy table that suit all of these encoders.

    The first column is encoded, and the second is for the encoders that need company. Then comes a target
    that they all take, or else one of each kind.
    """
    entries = [CATALOGUE[encoder] for encoder in encoders]
    first = "size"
    if "multi_hot" in encoders:
        first = "colours"
    elif any(entry.family == "text" for entry in entries):
        first = "job"
    common = [name for name, task in _TARGETS.items() if all(task in entry.tasks for entry in entries)]
    return TOY[[first, "shop", *(common[:1] or _TARGETS)]]


@dataclass(frozen=True, eq=False)
class Example:
    training: Training
    book: Codebook
    parameters: dict[str, Any]

    @property
    def values(self) -> Floats:
        own = self.book.training
        return self.book.table(self.training.column(*self.book.sources).codes) if own is None else own


def encode_toy(frame: pd.DataFrame, encoder: str, parameters: Mapping[str, Value] | None = None) -> Example:
    """Return the first column's encoding. Nothing is cross-fitted, so that the arithmetic can be followed by hand."""
    if not 2 <= len(frame) <= MOST_ROWS:
        raise InputError(f"The lesson needs from 2 to {MOST_ROWS} rows, and this table has {len(frame)}.")
    entry, rows = CATALOGUE[encoder], np.arange(len(frame))
    features = tuple(_feature(frame[name]) for name in frame.columns[:2])
    dataset = Dataset(features, (), np.empty((0, len(rows))), _target(frame, entry), rows)
    training = Training(dataset, rows, options=LevelOptions(cross_fit=False), for_linear_model=True)
    parameter_values = entry.parameter_values(parameters or {})
    return Example(
        training, fit_column(training, (features[0].name,), encoder, {encoder: parameter_values}), parameter_values
    )


def _feature(column: pd.Series) -> Feature:
    cells = column.fillna("").astype(str).str.strip()
    _require_filled(cells.eq(""))
    names = sorted(set(cells), key=natural_key)
    scale = recognise(names)
    order = scale.order if scale and sorted(scale.order) == sorted(names) else ()
    levels = tuple(order or names)
    return Feature(str(column.name), levels, np.array([levels.index(cell) for cell in cells]), ranked=len(order))


def _target(frame: pd.DataFrame, entry: Encoder) -> Target:
    name, task = next((name, task) for name, task in _TARGETS.items() if name in frame and task in entry.tasks)
    _require_filled(frame[name].isna())
    values = frame[name].to_numpy(float)
    if task == "binary" and not np.isin(values, (0, 1)).all():
        raise InputError(f"Write 1 or 0 under “{name}”.")
    if entry.uses_target and np.ptp(values) == 0:
        raise InputError(f"{entry.title} learns from “{name}”, so let at least two rows differ in it.")
    return Target(name, task, values, ("0", "1") if task == "binary" else ())


def _require_filled(blank: pd.Series) -> None:
    if blank.any():
        raise InputError(f"Fill in “{blank.name}” in row {blank.argmax() + 1}, or delete that row.")


@dataclass(frozen=True)
class Equivalent:
    """An encoder as a few lines of scikit-learn, category_encoders or skrub."""

    code: str
    difference: str = "The values are the same."
    ours: dict[str, Value] = field(default_factory=dict)

    def program(self, example: Example) -> str:
        """Return the lines, after those of the example's rows that they use, so that they run as they stand."""
        code, (first, second) = self.code.format(**example.parameters), example.training.columns()
        words = set(re.findall(r"\w+", code))
        cells = {"level": first, "shop": second} if "shop" in words else {"level": first}
        table = {name: [column.names[rank] for rank in column.ranks] for name, column in cells.items()}
        lines = [f"X = pd.DataFrame({table})"]
        if "y" in words:
            lines.append(f"y = pd.Series([{', '.join(f'{value:.15g}' for value in example.training.target.values)}])")
        if "order" in words:
            lines.append(f"order = {first.names}")
        imports, _, body = code.rpartition("\n\n")
        return "\n".join(["import pandas as pd", *imports.splitlines(), "", *lines, "", body])


_FILE = Path(__file__).with_name("equivalents.toml")
EQUIVALENTS = {name: Equivalent(**facts) for name, facts in tomllib.loads(_FILE.read_text(encoding="utf-8")).items()}
