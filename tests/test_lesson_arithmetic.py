"""The worked rows: what they write out is evaluated, and must give what the encoder gave."""

import re

import numpy as np
import pandas as pd
import pytest

from encoders.lessons.arithmetic import worked
from encoders.lessons.toy import encode_toy, toy_table
from encoders.messages import InputError
from encoders.methods.catalogue import CATALOGUE
from encoders.methods.embedding import DEFAULT_MODEL, obstacle

WITHOUT_MODEL = pytest.mark.skipif(obstacle(DEFAULT_MODEL) is not None, reason="the language model is not at hand")
ENCODERS = [pytest.param(name, marks=[WITHOUT_MODEL] if name == "language_model" else []) for name in CATALOGUE]
SYMBOLS = {
    "2π": str(2 * np.pi),
    "×": "*",
    "−": "-",
    "XOR": "^",
    "≥": ">=",
    " = ": " == ",
    "[": "(",
    "]": ")",
    ", …": "",
}
FUNCTIONS = {"ln": np.log, "exp": np.exp, "sqrt": np.sqrt, "sin": np.sin, "cos": np.cos}


def evaluate(written):
    for symbol, python in SYMBOLS.items():
        written = written.replace(symbol, python)
    written = re.sub(r"√([\d.]+)", r"sqrt(\1)", written)
    assert re.fullmatch(r"([-+*/^<>=(),. \de]|ln|exp|sqrt|min|sin|cos)+", written), written
    return np.atleast_1d(np.array(eval(written, dict(FUNCTIONS)), float))


def check(example, row):
    *steps, last, result = worked(example, row)
    values = example.values[row]
    rounding = {"rtol": 0.004, "atol": 0.006}
    written = evaluate(last.split(": ")[-1])
    np.testing.assert_allclose(written, values[: len(written)], **rounding, err_msg=last)
    np.testing.assert_allclose(evaluate(result.removeprefix("x = ")), values[:8], **rounding)
    for step in steps:
        if equation := re.search(r"(?:^\w = |: )([^:=]+) = ([−\d.]+)$", step):
            np.testing.assert_allclose(*map(evaluate, equation.groups()), **rounding, err_msg=step)


def other_value(parameter):
    if parameter.bounds:
        return min(parameter.default + (2 if parameter.bounds[1] > 1 else 0.1), parameter.bounds[1])
    return parameter.choices[1] if parameter.choices else not parameter.default


def edited(table, seed):
    """Other rows, and a level of the student's own that reads like a missing value."""
    random = np.random.default_rng(seed)
    drawn = pd.DataFrame({name: random.choice(table[name], 13) for name in table})
    drawn.iloc[:2, 0] = "NA"
    return drawn


@pytest.mark.parametrize("encoder", ENCODERS)
def test_the_written_arithmetic_gives_the_encoded_value(encoder):
    table = toy_table(encoder)
    changed = {each.name: other_value(each) for each in CATALOGUE[encoder].parameters if each.name != "model"}
    for frame, parameters in ((table, {}), (edited(table, 1), {}), (edited(table, 2), changed)):
        example = encode_toy(frame, encoder, parameters)
        for row in range(len(frame)):
            check(example, row)


@pytest.mark.parametrize("encoder", ["target", "glmm", "james_stein", "catboost", "tree", "m_estimate"])
def test_the_arithmetic_of_amounts(encoder):
    example = encode_toy(toy_table(encoder, "quantile"), encoder)
    assert example.training.target.name == "spent"
    for row in range(8):
        check(example, row)


@pytest.mark.parametrize("encoder", ENCODERS)
def test_one_level_is_worked_out_or_makes_no_column(encoder):
    table = toy_table(encoder).head(5)
    example = encode_toy(table.assign(**{table.columns[0]: "a"}), encoder)
    if example.book.width:
        check(example, 0)
    else:
        assert "no column" in worked(example, 0)[0]


def test_any_two_encoders_share_a_table():
    for first in CATALOGUE.values():
        for second in CATALOGUE.values():
            tasks = {
                {"bought": "binary", "spent": "regression"}[name] for name in toy_table(first.id, second.id).columns[2:]
            }
            assert tasks & set(first.tasks)
            assert tasks & set(second.tasks)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda table: table.assign(bought=1), "let at least two rows differ"),
        (lambda table: table.assign(bought=[2, 1, 0, 1, 0, 1, 0, 1]), "Write 1 or 0 under “bought”"),
        (lambda table: table.assign(bought=table["bought"].where(table.index != 2)), "Fill in “bought” in row 3"),
        (lambda table: table.replace("XL", " "), "Fill in “size” in row 5"),
        (lambda table: table.head(0), "from 2 to 30 rows"),
        (lambda table: pd.concat([table] * 4), "this table has 32"),
    ],
)
def test_an_unusable_table_gets_a_message_about_the_lesson(edit, message):
    with pytest.raises(InputError, match=message):
        encode_toy(edit(toy_table("woe")), "woe")
