"""Encoders that read the level's name."""

import re
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from encoders.arrays import Matrix
from encoders.memo import remembered
from encoders.methods.codebook import LevelValues, encode_names
from encoders.methods.entry import Encoder
from encoders.methods.foreign import plain_output
from encoders.methods.names import (
    ItemFlags,
    MinHashed,
    NameReader,
    NGramVectors,
    NGramWeights,
    Similarities,
    Topics,
    items_in,
    ngram_counter,
    short_run_counter,
    tf_idf,
)
from encoders.methods.training import POOLED, Training, TrainingColumn
from encoders.options import Option
from encoders.table.dataset import Feature
from encoders.table.spelling import natural_key

_MOST_TOPIC_NAMES = 1_000


def by_name(column: TrainingColumn, reader: NameReader) -> LevelValues:
    return LevelValues(encode_names(column.feature, reader, column.names), from_names=reader)


def string(column: TrainingColumn, training: Training, components: int) -> LevelValues:
    from skrub import StringEncoder

    # With too few levels or n-grams, skrub would keep arbitrary n-grams in place of the decomposition.
    ngrams = ngram_counter().build_analyzer()
    vocabulary = {gram for name in column.names[:500] for gram in ngrams(name)}
    width = min(components, column.k - 1, len(vocabulary) - 1)
    if width < 1:
        return LevelValues(np.zeros((column.k, 0)))
    encoder = StringEncoder(n_components=width, random_state=training.seed)
    with plain_output():
        values = encoder.fit_transform(pd.Series(column.names, name="level")).to_numpy(float)
    reader = NGramVectors(
        grams=tuple(encoder.vectorizer_.get_feature_names_out()),
        weights=encoder.vectorizer_.idf_.tolist(),
        projection=(encoder.tsvd_.components_ / encoder.scaling_factor_).tolist(),
    )
    return LevelValues(values, from_names=reader)


def n_grams(column: TrainingColumn, training: Training) -> LevelValues:
    """Return all runs of characters that two names share. A linear model loses their signal to any compression."""
    counts, grams = remembered(column.feature, "n-grams", None, partial(_count_n_grams, column.feature))
    counts = counts[np.where(column.members == column.pooled, -1, column.members)]
    names_with = np.bincount(counts.indices, minlength=len(grams))
    shared = np.flatnonzero(names_with > 1)
    reader = NGramWeights(tuple(grams[shared]), (np.log((1 + column.k) / (1 + names_with[shared])) + 1).tolist())
    suffixes = [gram.replace(" ", "·") for gram in reader.grams]
    return LevelValues(tf_idf(counts[:, shared], reader.weights), suffixes, from_names=reader)


def _count_n_grams(feature: Feature) -> tuple[Matrix, np.ndarray]:
    """Return the counts for every level and then the pooled one, and the n-grams. They serve every fold."""
    counter = ngram_counter()
    return counter.fit_transform([*feature.labels, POOLED]), counter.get_feature_names_out()


def min_hash(column: TrainingColumn, training: Training, components: int) -> LevelValues:
    return by_name(column, MinHashed(components))


def multi_hot(column: TrainingColumn, training: Training, separator: str) -> LevelValues:
    if separator == "automatic":
        # Items often hold commas themselves, and seldom the other two.
        weights = {";": 5, "|": 5, ",": 1}
        separator = max(weights, key=lambda mark: weights[mark] * sum(mark in name for name in column.names))
    items = sorted({item for name in column.names for item in items_in(name, separator)}, key=natural_key)
    reader = ItemFlags(tuple(items), separator)
    return LevelValues(reader(column.names), items, from_names=reader, details={"separator": separator})


def most_frequent(column: TrainingColumn, most: int) -> list[str]:
    """Return the names of the most frequent levels, in the column's order."""
    return [column.names[rank] for rank in np.sort(np.argsort(-column.counts, kind="stable")[:most])]


def similarity(column: TrainingColumn, training: Training, prototypes: int) -> LevelValues:
    reader = Similarities(tuple(most_frequent(column, prototypes)))
    note = f"Names are compared with the {prototypes:,} most frequent levels." if column.k > prototypes else None
    return LevelValues(reader(column.names), reader.prototypes, from_names=reader, note=note)


def gap(column: TrainingColumn, training: Training, topics: int) -> LevelValues:
    from skrub import GapEncoder

    names = most_frequent(column, _MOST_TOPIC_NAMES)
    if not any(map(short_run_counter().build_analyzer(), names)):
        return LevelValues(
            np.zeros((column.k, 0)), note="Names of one character hold no topics, so the column is left out."
        )
    with plain_output():
        fitted = GapEncoder(min(topics, len(names)), random_state=training.seed).fit(pd.Series(names, name="level"))
    reader = Topics(tuple(fitted.vocabulary), fitted.W_.tolist(), float(fitted.scaling_factor_))
    note = f"Topics are learned from the {len(names):,} most frequent levels." if column.k > len(names) else None
    return LevelValues(reader(column.names), _topic_titles(reader, names), from_names=reader, note=note)


def _topic_titles(reader: Topics, names: list[str]) -> list[str]:
    """Return each topic's number with the two words that belong to it most."""
    words = sorted({word for name in names for word in re.findall(r"\w\w+", name.lower())})
    amounts = reader(words)
    shares = amounts / amounts.sum(axis=1, keepdims=True)
    titles = []
    for topic, share in enumerate(shares.T):
        own = [words[word] for word in np.argsort(-share, kind="stable")[:2] if share[word] > 0.5]
        titles.append("_".join([str(topic + 1), *own]))
    return titles


_COMPONENTS = Option("components", "Components", 30, (2, 100))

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
            Option(
                "separator", "Item separator", "automatic", annotation=Literal["automatic", ";", "|", ",", "/", " "]
            ),
        ),
    ),
    Encoder(
        "similarity",
        "Similarity to levels",
        "text",
        similarity,
        idea="Like one-hot, but each column says how alike the name and that level are spelled, from 0 to 1. "
        "A misspelled or unseen name still lights up the levels that it resembles.",
        formula=r"x_j = \frac{|G(\text{name}) \cap G(\text{level } j)|}{|G(\text{name}) \cup G(\text{level } j)|}, "
        r"\quad G = \text{runs of 2 to 4 characters}",
        use="Up to a few hundred names with typing slips or shared words, under a linear model.",
        avoid="Codes whose spelling means nothing.",
        width_text="k, at most the levels compared with",
        width=lambda k, prototypes: min(k, prototypes),
        parameters=(Option("prototypes", "Levels to compare with", 300, (2, 2_000)),),
        slow=True,
    ),
    Encoder(
        "gap",
        "GaP topics",
        "text",
        gap,
        idea="Runs of characters that occur together form topics, and a name becomes the amount of each that it holds. "
        "The model is a Gamma-Poisson factorisation, and each column is named after its topic's words.",
        formula=r"\text{counts of runs} \sim \text{Poisson}(x\,\Lambda), \quad x_j \sim \text{Gamma}(1.1,\ 1)",
        use="Long names made of recurring words, when the columns must be readable.",
        avoid="Short codes, and linear models when there are far more kinds of name than topics.",
        width_text="the topics, at most k",
        width=lambda k, topics: min(k, topics),
        parameters=(Option("topics", "Topics", 10, (2, 100)),),
        slow=True,
    ),
)
