"""Each lesson's library code runs as shown. It gives our values, or differs in just the way that it names."""

import numpy as np
import pytest

from encoders.lessons.toy import EQUIVALENTS, encode_toy, toy_table
from tests.test_lesson_arithmetic import ENCODERS

TWO_DECIMALS = {"glmm", "gap"}
DIFFERENT = {"gray", "catboost", "woe", "group_svd", "group2vec"}


def both(encoder, table=None):
    table, equivalent, names = toy_table(encoder) if table is None else table, EQUIVALENTS[encoder], {}
    exec(equivalent.program(encode_toy(table, encoder)), names)
    ours = encode_toy(table, encoder, equivalent.ours).values
    return ours, np.asarray(names["codes"], float).reshape(len(table), -1)


@pytest.mark.parametrize("encoder", [each for each in ENCODERS if each.values[0] not in DIFFERENT])
def test_the_library_gives_our_values(encoder):
    np.testing.assert_allclose(*both(encoder), atol=0.02 if encoder in TWO_DECIMALS else 1e-6)


def test_gray_counts_from_one():
    sizes = toy_table("gray")["size"]
    ours, theirs = both("gray")
    for size, next_size in (("S", "M"), ("M", "L"), ("L", "XL")):
        assert theirs[sizes == size][0].tolist() == [0, *ours[sizes == next_size][0]]


def test_catboost_agrees_once_the_rows_are_shuffled():
    table = toy_table("catboost")
    example = encode_toy(table, "catboost")
    arrival = example.training.arrival[0]
    np.testing.assert_allclose(example.values[arrival], both("catboost", table.iloc[arrival])[1])


def test_weight_of_evidence_agrees_for_equal_classes_and_levels_of_several_rows():
    table = toy_table("woe")
    ours, theirs = both("woe")
    single = table["size"] == "XL"
    np.testing.assert_allclose(ours[~single], theirs[~single], atol=1e-12)
    assert theirs[single] == 0 < ours[single]
    assert not np.allclose(*(values[~single] for values in both("woe", table.assign(bought=[1, 1, 1, 0, 1, 0, 1, 0]))))


def test_group_svd_agrees_up_to_signs():
    np.testing.assert_allclose(*map(np.abs, both("group_svd")), atol=1e-9)


def test_the_nearest_thing_to_group2vec_is_a_vector_for_each_level():
    ours, theirs = both("group2vec")
    assert theirs.shape == ours.shape
    assert len(np.unique(theirs, axis=0)) == 4


def test_a_typed_level_stays_text_in_the_program():
    np.testing.assert_allclose(*both("one_hot", toy_table("one_hot").replace("XL", "'] + {x}\\\"")))
