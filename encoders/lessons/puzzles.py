"""Exercises with one right choice: spot the leak, and choose the encoder."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from encoders.lessons.arithmetic import worked
from encoders.lessons.codebook_exercise import Mark
from encoders.lessons.toy import Example, encode_toy, toy_table
from encoders.messages import counted, listing
from encoders.methods.catalogue import CATALOGUE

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
