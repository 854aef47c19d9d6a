"""Encoders that spell a level's identity in flags or digits."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from encoders.arrays import Ints
from encoders.messages import quote, quoted
from encoders.methods.codebook import LevelValues, dense
from encoders.methods.entry import Encoder
from encoders.methods.foreign import numerals
from encoders.methods.names import Hashed, HashMethod
from encoders.methods.text import by_name
from encoders.methods.training import Training, TrainingColumn
from encoders.options import Option


def one_hot(column: TrainingColumn, training: Training) -> LevelValues:
    return LevelValues(sparse.eye_array(column.k, format="csr"), column.names, unseen=0)


def dummy(column: TrainingColumn, training: Training) -> LevelValues:
    return LevelValues(sparse.eye_array(column.k, format="csr")[:, 1:], column.names[1:])


def effect(column: TrainingColumn, training: Training) -> LevelValues:
    rows = [sparse.csr_array(-np.ones((1, column.k - 1))), sparse.eye_array(column.k - 1, format="csr")]
    return LevelValues(sparse.vstack(rows, format="csr"), column.names[1:], unseen=0)


def digits_needed(k: int, base: int = 2, count_from_one: bool = False) -> int:
    digits = 0
    while base**digits < k + count_from_one:
        digits += 1
    return digits


def base_n(column: TrainingColumn, training: Training, base: int = 2, count_from_one: bool = False) -> LevelValues:
    table = numerals("BaseNEncoder", digits_needed(column.k, base, count_from_one), base)
    return LevelValues(table[count_from_one : column.k + count_from_one])


def gray(column: TrainingColumn, training: Training) -> LevelValues:
    return LevelValues(numerals("GrayEncoder", digits_needed(column.k), 2)[: column.k])


def hashing(column: TrainingColumn, training: Training, buckets: int, method: HashMethod) -> LevelValues:
    # One column at a time: hashed together, (yes, no) would equal (no, yes).
    codes = by_name(column, Hashed(buckets, method))
    if column.k > buckets / 2:  # so many levels are expected to collide
        return codes
    return replace(codes, note=_collision(column, dense(codes.values).argmax(axis=1)))


def _collision(column: TrainingColumn, bucket_of: Ints) -> str | None:
    """Return a note that names the levels of the fullest bucket that several share."""
    shared = [bucket for bucket, levels in enumerate(np.bincount(bucket_of)) if levels > 1]
    if not shared:
        return None
    fullest = max(shared, key=lambda bucket: column.counts[bucket_of == bucket].sum())
    names = quoted(column.names[rank] for rank in np.flatnonzero(bucket_of == fullest))
    return f"In {quote(column.feature.name)}, {names} hash to one bucket, so no model can tell them apart."


_FROM_ONE = Option("count_from_one", "Count from 1", default=False)

ENTRIES = (
    Encoder(
        "one_hot",
        "One-hot",
        "flags",
        one_hot,
        idea=(
            "Each level gets a flag of its own. "
            "It assumes nothing about the levels, so a model can give each any effect."
        ),
        formula=r"x_j = [\,r = j\,], \quad j = 0, \dots, k-1",
        use="The default for linear models, at any number of levels.",
        avoid="Tree models on thousands of levels, and wherever width is costly.",
        width_text="k",
        width=lambda k: k,
        sparse=True,
    ),
    Encoder(
        "dummy",
        "Dummy",
        "flags",
        dummy,
        idea=(
            "One-hot without the first level's flag. "
            "The first level is the reference, and each coefficient is a difference from it."
        ),
        formula=r"x_j = [\,r = j\,], \quad j = 1, \dots, k-1",
        use="Unpenalised regression, where one-hot's columns would be collinear.",
        avoid="A rare first level, or a penalty: results then depend on which level is the reference.",
        width_text="k − 1",
        width=lambda k: k - 1,
        sparse=True,
    ),
    Encoder(
        "effect",
        "Effect",
        "flags",
        effect,
        idea=(
            "Dummy coding with the first level set to −1 throughout. "
            "Each coefficient is then a level's distance from the mean of all levels."
        ),
        formula=r"x_j = [\,r = j\,] - [\,r = 0\,], \quad j = 1, \dots, k-1",
        use="Reading effects against the average, with no natural reference level.",
        avoid="Many levels under a penalty, where the first level absorbs the sum of all the others.",
        width_text="k − 1",
        width=lambda k: k - 1,
        sparse=True,
    ),
    Encoder(
        "binary",
        "Binary",
        "flags",
        base_n,
        idea=(
            "The level's rank is written in bits. "
            "A thousand levels fit in ten columns, but unrelated levels share bits."
        ),
        formula=r"r = \sum_j x_j\,2^{\,w-j}, \quad x_j \in \{0, 1\}",
        use="Tight memory, with a model that can combine columns.",
        avoid="Linear models, which cannot give each level its own effect.",
        width_text="⌈log₂ k⌉",
        width=digits_needed,
        parameters=(_FROM_ONE,),
    ),
    Encoder(
        "base_n",
        "Base N",
        "flags",
        base_n,
        idea="The level's rank is written in base N. A higher base is narrower, and comes closer to ordinal.",
        formula=r"r = \sum_j x_j\,N^{\,w-j}, \quad 0 \le x_j < N",
        use="Trading width against detail for tree models.",
        avoid="Linear models, which read each digit as an amount.",
        width_text="⌈log k / log N⌉",
        width=digits_needed,
        parameters=(Option("base", "Base", 3, (2, 16)), _FROM_ONE),
    ),
    Encoder(
        "gray",
        "Gray",
        "flags",
        gray,
        idea="The rank is written in reflected binary. Neighbours in the order differ in exactly one bit.",
        formula=r"x = \text{bits of } \; r \oplus \lfloor r/2 \rfloor",
        use="As binary, when neighbouring levels are alike.",
        avoid="Linear models with many levels: bits are still shared.",
        width_text="⌈log₂ k⌉",
        width=digits_needed,
    ),
    Encoder(
        "hashing",
        "Hashing",
        "flags",
        hashing,
        idea=(
            "A hash of the level's name picks one of a fixed number of buckets. "
            "It needs no list of levels, but levels in one bucket cannot be told apart."
        ),
        formula=r"x_j = [\,\text{hash}(\text{name}) \bmod B = j\,]",
        use="Streams in which new levels keep arriving, with many more buckets than the default.",
        avoid="Few buckets, or when the model must be explained.",
        width_text="the buckets",
        width=lambda k, buckets, method: buckets,
        parameters=(
            Option("buckets", "Buckets", 8, (2, 256)),
            Option("method", "Hash function", "md5", annotation=HashMethod),
        ),
    ),
)
