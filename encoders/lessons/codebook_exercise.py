"""Fill in a codebook by hand, and have it marked."""

import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd

from encoders.lessons.arithmetic import worked
from encoders.lessons.toy import Example, encode_toy, toy_table

TOLERANCE = 0.01  # two decimals, rounded or cut off
RULES = {
    "ordinal": "Write each size's rank, counting from 0.",
    "one_hot": "Write four flags for each size, in the order S, M, L, XL.",
    "thermometer": "Write four flags for each size: its own and those of all smaller sizes are on.",
    "binary": "Write each size's rank, counting from 0, in two bits.",
    "count": "Write how many rows have each size.",
    "frequency": "Write each size's share of the rows.",
    "target": "Write each size's mean of “bought”.",
    "m_estimate": "Add m = 2 average rows to each size, then write its mean of “bought”.",
}
_PARAMETERS = {"m_estimate": {"m": 2.0}}


@dataclass(frozen=True)
class Mark:
    right: bool
    remark: str = ""
    arithmetic: tuple[str, ...] = ()


def exercise_table(number: int) -> pd.DataFrame:
    """Table 1 is the lessons' own. Later ones are drawn at random, with every size and both outcomes."""
    table = toy_table("target")
    if number == 1:
        return table
    random, sizes = np.random.default_rng(number), table["size"].unique().tolist()
    return table.assign(
        size=random.permutation([*sizes, *random.choice(sizes, len(table) - len(sizes))]),
        bought=random.permutation([0, 1, *random.integers(2, size=len(table) - 2)]),
    )


def codebook_example(encoder: str, number: int) -> Example:
    return encode_toy(exercise_table(number), encoder, _PARAMETERS.get(encoder))


def mark(example: Example, level: str, answer: str) -> Mark:
    column = example.training.column(*example.book.sources)
    row = int(np.argmax(column.ranks == column.names.index(level)))
    expected = example.values[row]
    given = _numbers(answer, len(expected))
    if given is None:
        several = f"Write {len(expected)} flags, each 0 or 1."
        return Mark(right=False, remark="Write one number, such as 2, 0.5 or 1/3." if len(expected) == 1 else several)
    if np.abs(np.array(given) - expected).max() < TOLERANCE - 1e-9:
        return Mark(right=True)
    return Mark(right=False, arithmetic=tuple(worked(example, row)))


def _numbers(answer: str, count: int) -> list[float] | None:
    """One number as 0.5, 0,5, 50% or 1/2; several flags with or without marks between them. None if it is neither."""
    if count > 1:
        flags = re.sub(r"[\s,;()\[\]]", "", answer)
        return [float(flag) for flag in flags] if re.fullmatch(f"[01]{{{count}}}", flags) else None
    written = re.sub(r"\s*([/%])\s*", r"\1", answer.strip()).replace(",", ".").replace("−", "-")
    if not re.fullmatch(r"-?(\d{1,9}/[1-9]\d{0,8}|\d{0,9}\.?\d{1,20}%?)", written):
        return None
    return [float(Fraction(written.removesuffix("%"))) / (100 if written.endswith("%") else 1)]
