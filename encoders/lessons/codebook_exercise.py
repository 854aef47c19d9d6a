"""Fill in a codebook by hand, and have it marked."""

import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd

from encoders.arrays import Floats
from encoders.lessons.arithmetic import worked
from encoders.lessons.toy import Example, encode_toy, toy_table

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
    """Return the lessons' own table as number 1. Later ones are drawn at random, with every size and both classes."""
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
    right = _is_number(answer, expected[0]) if len(expected) == 1 else _are_flags(answer, expected)
    if right is None:
        several = f"Write {len(expected)} flags, each 0 or 1."
        return Mark(right=False, remark="Write one number, such as 2, 0.5 or 1/3." if len(expected) == 1 else several)
    return Mark(right, arithmetic=() if right else tuple(worked(example, row)))


def _are_flags(answer: str, expected: Floats) -> bool | None:
    """Return whether the answer spells these flags, with or without marks between them, or None if it is no flags."""
    flags = re.sub(r"[\s,;()\[\]]", "", answer)
    return list(map(float, flags)) == list(expected) if re.fullmatch(f"[01]{{{len(expected)}}}", flags) else None


def _is_number(answer: str, expected: float) -> bool | None:
    """Return whether 0.5, 0,5, 50% or 1/2 is the expected value, or None if the answer is no number.

    A fraction must be exact. Any other number may be rounded or cut off, after two decimals or more.
    """
    written = re.sub(r"\s*([/%])\s*", r"\1", answer.strip()).replace(",", ".").replace("−", "-")
    exact, number = Fraction(expected).limit_denominator(1_000), r"(-?\d{0,9}\.?\d{1,20})"
    if fraction := re.fullmatch(f"{number}/{number}", written):
        above, below = map(Fraction, fraction.groups())
        return above / below == exact if below else None
    if not (match := re.fullmatch(f"{number}(%?)", written)):
        return None
    shift = 2 * len(match[2])
    scale = 10 ** max(len(match[1].partition(".")[2]) + shift, 2)
    return -0.5 <= (exact - Fraction(match[1]) / 10**shift) * scale < 1
