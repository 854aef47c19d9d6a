"""Encoders that read the level's name."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from encoders.arrays import Floats, Matrix
from encoders.methods.codebook import Codes
from encoders.methods.entry import Encoder, Parameter
from encoders.methods.training import POOLED, Training, TrainingColumn
from encoders.table.spelling import natural_key


def by_name(column: TrainingColumn, encode: Callable[[Sequence[str]], Floats], key: Hashable) -> Codes:
    """For encoders that learn nothing: all of a column's names are encoded once, for every fold."""
    feature = column.feature
    if key not in feature.memo:
        names = (*feature.labels, POOLED)
        feature.memo[key] = _Remembered(encode, dict(zip(names, range(len(names)), strict=True)), encode(names))
    return Codes(feature.memo[key](column.names), from_names=feature.memo[key])


class _Remembered:
    def __init__(self, encode: Callable[[Sequence[str]], Floats], rows: dict[str, int], table: Floats) -> None:
        self.encode, self.rows, self.table = encode, rows, table

    def __call__(self, names: Sequence[str]) -> Floats:
        rows = [self.rows.get(name, -1) for name in names]
        return self.encode(names) if -1 in rows else self.table[rows]


def string(column: TrainingColumn, training: Training, components: int) -> Codes:
    from sklearn.feature_extraction.text import CountVectorizer
    from skrub import StringEncoder

    # With too few levels or n-grams, skrub would keep arbitrary n-grams in place of the decomposition.
    ngrams = CountVectorizer(analyzer="char_wb", ngram_range=(3, 4)).build_analyzer()
    vocabulary = {gram for name in column.names[:500] for gram in ngrams(name)}
    width = min(components, column.k - 1, len(vocabulary) - 1)
    if width < 1:
        return Codes(np.zeros((column.k, 0)))
    encoder = StringEncoder(n_components=width, random_state=training.seed)
    values = encoder.fit_transform(pd.Series(column.names, name="level")).to_numpy(float)
    return Codes(values, from_names=partial(_transform, encoder))


def _transform(encoder: Any, names: Sequence[str]) -> Floats:
    return encoder.transform(pd.Series(names, name="level")).to_numpy(float)


def min_hash(column: TrainingColumn, training: Training, components: int) -> Codes:
    from skrub import MinHashEncoder

    encoder = MinHashEncoder(n_components=components).fit(pd.Series([""], name="level"))
    return by_name(column, partial(_transform, encoder), ("min_hash", components))


def multi_hot(column: TrainingColumn, training: Training, separator: str) -> Codes:
    if separator == "automatic":
        separator = max(";|,", key=lambda mark: sum(mark in name for name in column.names))
    items = sorted({item for name in column.names for item in _items(name, separator)}, key=natural_key)
    encode = partial(_item_flags, {item: index for index, item in enumerate(items)}, separator)
    return Codes(encode(column.names), items, from_names=encode, details={"separator": separator})


def _items(name: str, separator: str) -> set[str]:
    return {item.strip() for item in name.split(separator)} - {""}


def _item_flags(position: dict[str, int], separator: str, names: Sequence[str]) -> Matrix:
    pairs = [
        (row, position[item]) for row, name in enumerate(names) for item in _items(name, separator) if item in position
    ]
    rows, columns = np.array(pairs, dtype=np.int32).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(pairs)), (rows, columns)), (len(names), len(position)))


_COMPONENTS = Parameter("components", "Components", 30, (2, 100))

ENTRIES = (
    Encoder(
        "string",
        "String similarity",
        "text",
        string,
        idea="Names are cut into runs of three and four characters, weighted by TF-IDF and compressed by SVD. "
        "Names that look alike get vectors that lie close, even names never seen in training.",
        formula=r"x = \text{tfidf}(\text{n-grams of the name})\;V_d",
        use="Job titles, product names and other labels with shared words or typing slips.",
        avoid="Codes whose spelling means nothing.",
        width_text="the components, at most k − 1",
        width=lambda k, components: min(components, k - 1),
        parameters=(_COMPONENTS,),
        slow=True,
    ),
    Encoder(
        "min_hash",
        "Min-hash",
        "text",
        min_hash,
        idea="Each column is the smallest hash among the name's runs of characters. "
        "Two names agree in a column about as often as they share runs.",
        formula=r"x_j = \min_{g \,\in\, \text{n-grams}} h_j(g)",
        use="Dirty names under a tree model, with nothing to fit.",
        avoid="Linear models, and codes whose spelling means nothing.",
        width_text="the components",
        width=lambda k, components: components,
        parameters=(_COMPONENTS,),
        slow=True,
    ),
    Encoder(
        "multi_hot",
        "Multi-hot",
        "text",
        multi_hot,
        idea="A cell such as “red;blue” is split into items, with one flag per item. "
        "A column without separators comes out as one-hot.",
        formula=r"x_j = [\,\text{item } j \text{ is in the cell}\,]",
        use="Tags, genres and tick-all-that-apply answers.",
        avoid="Names that merely contain a comma.",
        width_text="the items",
        width=lambda k, separator: k,
        sparse=True,
        parameters=(
            Parameter("separator", "Item separator", "automatic", choices=("automatic", ";", "|", ",", "/", " ")),
        ),
    ),
)
