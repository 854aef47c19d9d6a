"""Accounts of the encoders that read the level's name, or describe it by the other column."""

import hashlib

import numpy as np
import pandas as pd

from encoders.arrays import Floats
from encoders.lessons.arithmetic.row import Account, Row, first_terms, number, numbers
from encoders.methods.embedding import load_model
from encoders.methods.names import (
    Meanings,
    NGramVectors,
    Topics,
    items_in,
    ngram_counter,
    numbered_runs,
    short_run_counter,
)

_SHOWN_PRODUCTS = 3


def _hashing(row: Row) -> list[str]:
    method, buckets = row.parameters["method"], row.parameters["buckets"]
    digest = hashlib.new(method, row.level.encode()).hexdigest()
    bucket = int(digest, 16) % buckets
    return [
        f"The {method} hash of {row.level} is …{digest[-8:]}, in hexadecimal.",
        f"Divided by {buckets}, that number leaves {bucket}.",
        f"Flag j is on if that is j: {first_terms(f'[{bucket} = {j}]' for j in range(buckets))}",
    ]


def _string(row: Row) -> list[str]:
    reader = row.book.from_names
    assert isinstance(reader, NGramVectors)
    counts = ngram_counter(vocabulary=reader.grams).transform([row.level]).toarray()[0]
    weights, direction = counts * reader.weights, np.array(reader.projection[0])
    weights /= np.linalg.norm(weights)
    runs = sorted(np.flatnonzero(counts), key=lambda run: -abs(weights[run] * direction[run]))
    shown, rest = runs[:_SHOWN_PRODUCTS], runs[_SHOWN_PRODUCTS:]
    products = " + ".join(f"{number(weights[run])}×{number(direction[run])}" for run in shown)
    return [
        f"{row.level} has {len(runs)} runs of three or four characters. Each is weighted by its rarity.",
        "SVD gives each run a place on the first component. The largest parts come from "
        f"{', '.join(reader.grams[run].replace(' ', '_') for run in shown)}.",
        f"First value, weight × place, then the other runs: {products} + {number(weights[rest] @ direction[rest])}",
    ]


def _min_hash(row: Row) -> list[str]:
    from skrub import MinHashEncoder

    name = pd.Series([row.level], name="level")
    smallest = [
        MinHashEncoder(n_components=1, ngram_range=(size, size)).fit_transform(name).iloc[0, 0] for size in (2, 3, 4)
    ]
    others = zip(row.column.names, row.book.table(row.column.members), strict=True)
    agreeing = [f"{(values == row.values).sum()} with {other}" for other, values in others if other != row.level]
    return [
        f"Each of {len(row.values)} hash functions keeps its least value over the runs of characters in {row.level}.",
        f"Equal columns: {', '.join(agreeing) or 'there is no other level'}.",
        f"First value, from the runs of two, three and four: min({numbers(smallest)})",
    ]


def _similarity(row: Row) -> list[str]:
    runs = numbered_runs()
    own, others = set(runs(row.level)), [set(runs(name)) for name in row.book.suffixes]
    return [
        f"With a space at each end, {row.level} has {len(own)} runs of two, three or four characters.",
        f"It is compared with {first_terms(row.book.suffixes)}.",
        "Runs that both have, over runs that either has: "
        + first_terms(f"{len(own & theirs)} / {len(own | theirs)}" for theirs in others),
    ]


def _gap(row: Row) -> list[str]:
    reader = row.book.from_names
    assert isinstance(reader, Topics)
    counts, topics = (
        short_run_counter(vocabulary=reader.grams).transform([row.level]).toarray()[0],
        np.array(reader.topics),
    )
    explained = row.values[:, None] * topics
    given = (explained / explained.sum(axis=0)) @ counts
    return [
        f"{row.level} has {counts.sum()} runs of two, three or four characters. A topic gives each run a chance.",
        f"Each run is shared out by how well the topics explain it. They get {first_terms(map(number, given))}.",
        f"First value, with the prior's 0.1, scaled: ({number(given[0])} + 0.1) / {number(2 * reader.scale)}",
    ]


def _language_model(row: Row) -> list[str]:
    reader = row.book.from_names
    assert isinstance(reader, Meanings)
    if reader.directions == []:
        return [f"One level leaves no direction to keep. Its flag: {numbers(row.values)}"]
    tokens = load_model(reader.model).token_vectors(row.level)
    mean = tokens.mean(axis=0)
    others = zip(row.column.names, row.book.table(row.column.members), strict=True)
    gaps = sorted((np.linalg.norm(values - row.values), other) for other, values in others if other != row.level)
    distances = ", ".join(f"{other} {number(gap)}" for gap, other in gaps[:5]) or "there is no other level"
    steps = [
        f"The model cuts {row.level} into {len(tokens)} tokens, two of which mark its start and end, "
        f"and gives each {len(mean)} numbers.",
        f"Their mean is scaled to length 1. Distances: {distances}.",
    ]
    if reader.directions is None:
        first = f"({' + '.join(map(number, tokens[:, 0]))}) / {len(tokens)} / {number(np.linalg.norm(mean))}"
        return [*steps, f"First value, the tokens' mean over its length: {first}"]
    parts = sorted(mean / np.linalg.norm(mean) * reader.directions[0], key=abs, reverse=True)
    shown = " + ".join(map(number, [*parts[:_SHOWN_PRODUCTS], sum(parts[_SHOWN_PRODUCTS:])]))
    return [*steps, f"First value, along the levels' main direction; the largest products, then the rest: {shown}"]


def _multi_hot(row: Row) -> list[str]:
    held = items_in(row.level, row.book.details["separator"])
    return [
        f"The items in the table are {', '.join(row.book.suffixes)}.",
        f"{row.level} holds {' and '.join(sorted(held)) or 'none'}.",
        f"A flag for each item: {first_terms(str(int(item in held)) for item in row.book.suffixes)}",
    ]


def _meetings(row: Row) -> tuple[str, Floats]:
    """Return a sentence on what this row's level meets in the other column, and the counts for every level."""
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


ACCOUNTS: dict[str, Account] = {
    "group_svd": _group_svd,
    "group_entropy": _group_entropy,
    "group2vec": _group2vec,
    "hashing": _hashing,
    "string": _string,
    "min_hash": _min_hash,
    "multi_hot": _multi_hot,
    "similarity": _similarity,
    "gap": _gap,
    "language_model": _language_model,
}
