"""The tiny tables that students edit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from encoders.arrays import Floats
from encoders.messages import InputError
from encoders.methods.catalogue import CATALOGUE
from encoders.methods.codebook import Codebook
from encoders.methods.mix import fit_column
from encoders.methods.training import LevelOptions, Training
from encoders.table.dataset import build_dataset
from encoders.table.reading import read_table
from encoders.table.scales import recognise
from encoders.table.tags import Tags

MOST_ROWS = 30
_SHOPS = ["north", "north", "south", "south", "north", "east", "south", "east"]
_BOUGHT = [1, 0, 1, 0, 1, 0, 1, 0]


def toy_table(encoder: str) -> pd.DataFrame:
    """The first column is encoded, the second is for the encoders that need company, and the last is the target."""
    entry = CATALOGUE[encoder]
    first = {"size": ["M", "S", "L", "M", "XL", "S", "M", "L"]}
    if encoder == "multi_hot":
        first = {"colours": ["red;blue", "red", "blue;green", "green", "red;blue", "blue", "red;green", "red"]}
    elif entry.family == "text":
        first = {
            "job": [
                "nurse",
                "head nurse",
                "teacher",
                "head teacher",
                "nurse",
                "driver",
                "bus driver",
                "teacher",
            ]
        }
    target = {"bought": _BOUGHT} if "binary" in entry.tasks else {"spent": [20, 5, 40, 12, 90, 8, 25, 30]}
    return pd.DataFrame(first | {"shop": _SHOPS} | target)


@dataclass(frozen=True, eq=False)
class Example:
    training: Training
    book: Codebook

    @property
    def values(self) -> Floats:
        own = self.book.training
        return self.book.table(self.training.column(*self.book.sources).codes) if own is None else own


def encode_toy(frame: pd.DataFrame, encoder: str) -> Example:
    """Without cross-fitting, so that the arithmetic can be followed by hand."""
    first, second, target = frame.columns
    if len(frame) > MOST_ROWS or frame[target].isna().any() or frame[first].fillna("").str.strip().eq("").any():
        raise InputError(f"Give every row a level and a target, and keep to {MOST_ROWS} rows.")
    table = read_table(frame)
    scale = recognise(table[first].levels.names)
    binary = set(frame[target]) <= {0, 1}
    tags = Tags(
        target,
        "1" if binary else None,
        "binary" if binary else "regression",
        {first: "nominal", second: "nominal"},
    )
    if scale and len(scale.order) == len(table[first].levels.names):
        tags = tags.with_order(first, scale.order)
    training = Training(build_dataset(table, tags), np.arange(len(frame)), 0, LevelOptions(cross_fit=False), True, True)
    return Example(training, fit_column(training, (first,), encoder, {}))
