"""How some encoders turn any name into numbers, even one never seen. As plain values, they can be saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from encoders.arrays import Floats, Matrix
from encoders.methods.library import fitted_on

HashMethod = Literal["md5", "sha1", "sha224", "sha256", "sha512", "blake2b"]


@dataclass(frozen=True)
class Hashed:
    buckets: int
    method: HashMethod

    def __call__(self, names: Sequence[str]) -> Floats:
        return fitted_on(names, "HashingEncoder", n_components=self.buckets, hash_method=self.method, max_process=1)


@dataclass(frozen=True)
class MinHashed:
    components: int

    def __call__(self, names: Sequence[str]) -> Floats:
        from skrub import MinHashEncoder

        return (
            MinHashEncoder(n_components=self.components).fit_transform(pd.Series(names, name="level")).to_numpy(float)
        )


@dataclass(frozen=True)
class ItemFlags:
    items: tuple[str, ...]
    separator: str

    def __call__(self, names: Sequence[str]) -> Matrix:
        position = {item: index for index, item in enumerate(self.items)}
        pairs = [
            (row, position[item])
            for row, name in enumerate(names)
            for item in items_in(name, self.separator)
            if item in position
        ]
        rows, columns = np.array(pairs, dtype=np.int32).reshape(-1, 2).T
        return sparse.csr_array((np.ones(len(pairs)), (rows, columns)), (len(names), len(position)))


def items_in(name: str, separator: str) -> set[str]:
    return {item.strip() for item in name.split(separator)} - {""}


@dataclass(frozen=True)
class NGramVectors:
    """TF-IDF over runs of characters, and then a projection."""

    grams: tuple[str, ...]
    weights: list[float]
    projection: list[list[float]]  # a row per component

    def __call__(self, names: Sequence[str]) -> Floats:
        counts = ngram_counter(vocabulary=self.grams).transform(names)
        weighted = sparse.csr_array(counts) * np.array(self.weights)
        lengths = np.sqrt((weighted**2).sum(axis=1))
        return weighted @ self._projection / np.where(lengths > 0, lengths, 1)[:, None]

    @cached_property
    def _projection(self) -> Floats:
        return np.array(self.projection).T


def ngram_counter(**options: Any) -> Any:
    """With the settings of skrub's `StringEncoder`."""
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(analyzer="char_wb", ngram_range=(3, 4), **options)


NameReader = Hashed | MinHashed | ItemFlags | NGramVectors
READERS: dict[str, type[NameReader]] = {
    "hashed": Hashed,
    "min_hashed": MinHashed,
    "item_flags": ItemFlags,
    "n_grams": NGramVectors,
}
