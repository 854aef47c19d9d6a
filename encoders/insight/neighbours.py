"""Which levels lie close together in a codebook, and where a new name would land among them."""

from dataclasses import dataclass

import numpy as np

from encoders.arrays import Floats, Ints
from encoders.methods.codebook import Codebook, dense


@dataclass(frozen=True, eq=False)
class LevelMap:
    """The plane along which some levels differ most."""

    centre: Floats
    directions: Floats  # two rows

    @classmethod
    def of(cls, vectors: Floats) -> "LevelMap":
        centre = vectors.mean(axis=0)
        directions = np.linalg.svd(vectors - centre, full_matrices=False)[2][:2]
        return cls(centre, np.pad(directions, [(0, 2 - len(directions)), (0, 0)]))

    def places(self, vectors: Floats) -> Floats:
        return (vectors - self.centre) @ self.directions.T


def vector_of_name(book: Codebook, name: str) -> Floats:
    """What a row with this level would get, whether or not the table has it."""
    if name in book.levels or book.from_names is None:
        return book.table(np.array([book.levels.index(name) if name in book.levels else -1]))[0]
    vector = dense(book.from_names([name]))[0]
    return np.pad(vector, (0, book.width - len(vector)))  # it has no flag for missing or unranked


def closest(book: Codebook, vector: Floats, count: int) -> Ints:
    """The codes of the closest levels that have training rows, closest first."""
    known = np.flatnonzero(book.counts[book.row_of[:-2]] > 0)
    distances = (book.values**2).sum(axis=1) - 2 * (book.values @ vector)
    return known[np.argsort(distances[book.row_of[known]], kind="stable")[:count]]


def nearest_levels(book: Codebook, codes: Ints, count: int = 3) -> list[list[str]]:
    """For each of these levels, the closest others."""
    return [
        [book.levels[other] for other in closest(book, vector, count + 1) if other != code][:count]
        for code, vector in zip(codes, book.table(codes), strict=True)
    ]
