"""The exercises, which mark themselves: fill in a codebook, spot the leak, and choose the encoder."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd

from encoders.arrays import Floats
from encoders.lessons.arithmetic import worked
from encoders.lessons.toy import Example, encode_toy, toy_table
from encoders.messages import counted, listing
from encoders.methods.catalogue import CATALOGUE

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


NO_LEAK = "Nothing leaks"
TRAINING_ROWS = 6  # of the toy table's eight

Code = tuple[float, str]  # the last row's code, and its arithmetic


@dataclass(frozen=True)
class LeakPuzzle:
    steps: tuple[str, ...]
    leaking_step: int | None  # from 0
    last_code: Callable[[pd.DataFrame], Code]
    question = "A colleague predicts “bought” like this. Which step leaks into the test?"
    table = toy_table("target")

    @property
    def choices(self) -> list[str]:
        return [*(f"Step {number}: {step}" for number, step in enumerate(self.steps, 1)), NO_LEAK]

    def mark(self, choice: str) -> Mark:
        """Return the mark for this choice. A step leaks if a test row's code changes with that row's own label."""
        table, last = self.table, len(self.table)
        (before, first), (after, second) = (
            self.last_code(table.assign(bought=[*table["bought"][:-1], label])) for label in (0, 1)
        )
        arithmetic = (
            f"Row {last} is a test row, so its code must not depend on its own label.",
            f"With bought = 0 in row {last}: {first} = {before:.3g}",
            f"With bought = 1 in row {last}: {second} = {after:.3g}",
            "The code stays the same." if before == after else "The code moves with the label, so it gives it away.",
        )
        if self.leaking_step is None:
            return Mark(choice == NO_LEAK, "No test row's label reaches a code.", arithmetic)
        remark = f"Step {self.leaking_step + 1} uses the labels of the test rows."
        return Mark(choice == self.choices[self.leaking_step], remark, arithmetic)


def _mean_of_last_size(table: pd.DataFrame, rows: slice) -> Code:
    used = table[rows]
    labels = used.loc[used["size"] == table["size"].iloc[-1], "bought"]
    return labels.mean(), f"({' + '.join(map(str, labels))}) / {len(labels)}"


def _rank_of_last_size(table: pd.DataFrame) -> Code:
    means, size = table.groupby("size")["bought"].mean(), table["size"].iloc[-1]
    listed = ", ".join(f"{name} {mean:.2g}" for name, mean in means.sort_values().items())
    return means.rank()[size] - 1, f"the means are {listed}, so the rank of {size} from 0"


def _count_of_last_size(table: pd.DataFrame) -> Code:
    size = table["size"].iloc[-1]
    return (table["size"][:TRAINING_ROWS] == size).sum(), f"the training rows with {size}"


_HOLD_OUT, _SCORE = "Set rows 7 and 8 aside for testing.", "Train on rows 1 to 6, and score on rows 7 and 8."
LEAK_PUZZLES = (
    LeakPuzzle(
        ("Replace each size by its mean of “bought”.", _HOLD_OUT, _SCORE),
        0,
        lambda table: _mean_of_last_size(table, slice(None)),
    ),
    LeakPuzzle(
        (
            _HOLD_OUT,
            "In rows 1 to 6, replace each size by its mean of “bought” in those rows.",
            "Do the same within rows 7 and 8.",
            _SCORE,
        ),
        2,
        lambda table: _mean_of_last_size(table, slice(TRAINING_ROWS, None)),
    ),
    LeakPuzzle(
        (
            _HOLD_OUT,
            "Work out each size's mean of “bought” in rows 1 to 6.",
            "Replace the size in all eight rows by those means.",
            _SCORE,
        ),
        None,
        lambda table: _mean_of_last_size(table, slice(TRAINING_ROWS)),
    ),
    LeakPuzzle(
        (
            "Chart how often each size is bought, and put the sizes in that order.",
            _HOLD_OUT,
            "Replace each size by its rank in the order.",
            _SCORE,
        ),
        0,
        _rank_of_last_size,
    ),
    LeakPuzzle(
        (_HOLD_OUT, "Count each size in rows 1 to 6.", "Replace the size in all eight rows by those counts.", _SCORE),
        None,
        _count_of_last_size,
    ),
)

Check = tuple[bool, str]  # whether a codebook meets the need, and the figures that show it


@dataclass(frozen=True)
class ChoicePuzzle:
    question: str
    encoders: tuple[str, ...]
    check: Callable[[Example], Check]
    worked_row: int
    table = toy_table("target")

    @property
    def choices(self) -> list[str]:
        return [CATALOGUE[encoder].title for encoder in self.encoders]

    def mark(self, choice: str) -> Mark:
        example = encode_toy(self.table, self.encoders[self.choices.index(choice)])
        met, remark = self.check(example)
        return Mark(met, remark, (f"Row {self.worked_row + 1}", *worked(example, self.worked_row)))


def _codes(example: Example) -> pd.DataFrame:
    levels = example.book.levels
    return pd.DataFrame(example.book.table(np.arange(len(levels))), levels)


def _rises(example: Example) -> Check:
    codes = _codes(example)[0]
    listed = listing(f"{level} {code:.2g}" for level, code in codes.items())
    return bool((np.diff(codes) > 0).all()), f"The codes are {listed}."


def _is_narrow_and_distinct(example: Example) -> Check:
    codes = _codes(example)
    distinct, width = len(codes.drop_duplicates()), example.book.width
    remark = f"It takes {counted(width, 'column')}, and gives the {len(codes)} sizes {distinct} different codes."
    return width <= 2 and distinct == len(codes), remark


def _doubts_one_row(example: Example) -> Check:
    code = _codes(example).loc["XL", 0]
    return bool(code < 1 - 1e-9), f"XL gets {code:.2g}."


def _frees_every_level(example: Example) -> Check:
    codes = _codes(example)
    free = int(np.linalg.matrix_rank(codes.assign(intercept=1.0)))
    return free == len(codes), f"With the intercept, the model can set {free} of the {len(codes)} effects freely."


CHOICE_PUZZLES = (
    ChoicePuzzle(
        "A linear model must be free to give each of the four sizes any effect at all. Which encoder?",
        ("ordinal", "binary", "one_hot", "frequency"),
        _frees_every_level,
        2,
    ),
    ChoicePuzzle(
        "You want one column that rises from S through M and L to XL. Which encoder?",
        ("label", "ordinal", "count", "target"),
        _rises,
        1,
    ),
    ChoicePuzzle(
        "XL has one row, and that customer bought. You want a chance of buying for each size, "
        "but one row must not make it a certainty. Which encoder?",
        ("target", "james_stein", "m_estimate"),
        _doubts_one_row,
        4,
    ),
    ChoicePuzzle(
        "Memory is tight: at most two columns, and no two sizes may get the same code. Which encoder?",
        ("one_hot", "count", "hashing", "binary"),
        _is_narrow_and_distinct,
        2,
    ),
)
