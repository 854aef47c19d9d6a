"""Encoders that describe a name by what it resembles: other names, or topics found among them."""

import re

import numpy as np
import pandas as pd

from encoders.methods.codebook import LevelValues
from encoders.methods.entry import Encoder, Parameter
from encoders.methods.foreign import plain_output
from encoders.methods.names import Similarities, Topics, short_run_counter
from encoders.methods.training import Training, TrainingColumn

_MOST_TOPIC_NAMES = 1_000


def most_frequent(column: TrainingColumn, most: int) -> list[str]:
    """Their names, in the column's order."""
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
    """Each topic's number, and the two words that belong to it most."""
    words = sorted({word for name in names for word in re.findall(r"\w\w+", name.lower())})
    amounts = reader(words)
    shares = amounts / amounts.sum(axis=1, keepdims=True)
    titles = []
    for topic, share in enumerate(shares.T):
        own = [words[word] for word in np.argsort(-share, kind="stable")[:2] if share[word] > 0.5]
        titles.append("_".join([str(topic + 1), *own]))
    return titles


ENTRIES = (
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
        parameters=(Parameter("prototypes", "Levels to compare with", 300, (2, 2_000)),),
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
        parameters=(Parameter("topics", "Topics", 10, (2, 100)),),
        slow=True,
    ),
)
