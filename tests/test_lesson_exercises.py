"""The exercises mark right answers right and wrong ones wrong."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoders.lessons.exercises import (
    CHOICE_PUZZLES,
    LEAK_PUZZLES,
    NO_LEAK,
    RULES,
    codebook_example,
    exercise_table,
    mark,
)

SIZES = ["S", "M", "L", "XL"]


def by_hand(encoder, table, size):
    rank, bought = SIZES.index(size), table.loc[table["size"] == size, "bought"]
    return {
        "ordinal": str(rank),
        "one_hot": " ".join("1" if each == size else "0" for each in SIZES),
        "thermometer": ("1" * (rank + 1)).ljust(4, "0"),
        "binary": f"{rank:02b}",
        "count": str(len(bought)),
        "frequency": f"{len(bought)}/8",
        "target": f"{bought.mean():.2f}",
        "m_estimate": f"{(bought.sum() + 2 * table['bought'].mean()) / (len(bought) + 2):.2f}",
    }[encoder]


@pytest.mark.parametrize("encoder", RULES)
def test_codebooks_worked_by_hand_are_right(encoder):
    for number in range(1, 6):
        example, table = codebook_example(encoder, number), exercise_table(number)
        assert all(mark(example, size, by_hand(encoder, table, size)).right for size in SIZES)


@pytest.mark.parametrize("answer", ["2/3", " 2 / 3 ", "0.67", "0,67", ".66", "0.6666666667", "67%", "66.7 %"])
def test_a_number_may_be_written_in_many_ways(answer):
    assert mark(codebook_example("target", 1), "M", answer).right


@pytest.mark.parametrize(
    ("answer", "right"), [("0.25", True), ("25%", True), ("0.259", False), ("0.26", False), ("0.3", False)]
)
def test_a_decimal_is_right_to_its_last_digit(answer, right):
    assert mark(codebook_example("frequency", 1), "S", answer).right == right


def test_a_fraction_may_hold_decimals():
    example = codebook_example("m_estimate", 1)  # two of three with M bought, and half of all
    assert [mark(example, "M", answer).right for answer in ("3/5", "1.5/2.5", "2,25 / 3,75", "3.01/5")] == [1, 1, 1, 0]


def test_a_wrong_answer_gets_the_arithmetic_and_an_unreadable_one_a_hint():
    example = codebook_example("target", 1)
    for answer in ("0.68", "0.5", "-0.67", "2"):
        assert mark(example, "M", answer).arithmetic[-2:] == ("2 / 3", "x = 0.667")
    for answer in ("two thirds", "2/0", "nan", "1e999999999", "%"):
        assert "Write one number" in mark(example, "M", answer).remark
    assert "Write 4 flags" in mark(codebook_example("one_hot", 1), "M", "0 1 0").remark


@given(st.text("01/.,%- −e٣", max_size=6))
def test_any_answer_is_marked(answer):
    marked = mark(codebook_example("target", 1), "M", answer)
    assert marked.right or marked.remark or marked.arithmetic


@pytest.mark.parametrize("puzzle", LEAK_PUZZLES)
def test_a_leak_is_named_exactly_where_the_label_moves_the_code(puzzle):
    (right,) = [choice for choice in puzzle.choices if puzzle.mark(choice).right]
    assert (right == NO_LEAK) == (puzzle.mark(right).arithmetic[-1] == "The code stays the same.")


def test_the_leak_of_encoding_before_splitting():
    arithmetic = LEAK_PUZZLES[0].mark(NO_LEAK).arithmetic
    assert [line.split(": ")[1] for line in arithmetic[1:3]] == ["(1 + 0) / 2 = 0.5", "(1 + 1) / 2 = 1"]


def test_one_encoder_meets_each_need():
    right = [[choice for choice in puzzle.choices if puzzle.mark(choice).right] for puzzle in CHOICE_PUZZLES]
    assert right == [["One-hot"], ["Ordinal"], ["M-estimate"], ["Binary"]]
