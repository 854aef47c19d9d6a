"""Accounts of the encoders that describe a level by the other column."""

import numpy as np

from encoders.arrays import Floats
from encoders.lessons.arithmetic.row import Account, Row, first_terms, number, numbers


def _meetings(row: Row) -> tuple[str, Floats]:
    """A sentence for this row's level, and the counts for every level."""
    other = row.training.columns()[1]
    counts = np.zeros((row.k, other.k))
    np.add.at(counts, (row.column.ranks, other.ranks), 1)
    met = ", ".join(f"{name} {number(count)}×" for name, count in zip(other.names, counts[row.rank], strict=True))
    return f"{row.level} meets {met}.", counts


def _group_svd(row: Row) -> list[str]:
    met, counts = _meetings(row)
    # Read back from the codebook: where two directions are equally strong, an SVD of our own might pick the other.
    direction = counts.T @ row.book.table(row.column.members)[:, 0]
    direction /= np.linalg.norm(direction)
    products = " + ".join(f"{number(a)}×{number(b)}" for a, b in zip(counts[row.rank], direction, strict=True))
    return [
        met,
        f"The leading direction of the whole table of counts is [{numbers(direction)}].",
        f"First value: {products}",
    ]


def _group_entropy(row: Row) -> list[str]:
    met, counts = _meetings(row)
    shares = [f"{number(count)}/{row.n}" for count in counts[row.rank] if count]
    return [met, " ".join(f"− {share} × ln({share})" for share in shares)]


def _group2vec(row: Row) -> list[str]:
    trained, other = row.book.details["network"], row.training.columns()[1]
    ours, theirs = (
        trained.network.weights["embeddings"][trained.index_of[column.feature.name][column.codes[row.row]]]
        for column in (row.column, other)
    )
    return [
        f"Every vector starts near 1. Training ran {len(trained.network.curve)} epochs and "
        f"kept epoch {trained.network.best_epoch}.",
        "The network sees products with the other column's vector, first: "
        f"{number(ours[0])} × {number(theirs[0])} = {number(ours[0] * theirs[0])}",
        f"The code of {row.level} is its own vector: {first_terms(map(number, ours))}",
    ]


ACCOUNTS: dict[str, Account] = {"group_svd": _group_svd, "group_entropy": _group_entropy, "group2vec": _group2vec}
