"""Each experiment's headline and right guess follow from its figures, and the figures from theory."""

import re

import numpy as np
import pytest

from encoders.lessons import experiments
from encoders.lessons.course import CHAPTERS, EXPERIMENTS
from tests.helpers import dataset_of, shop


def answers(name, *before, after=(), positions=None):
    for position in positions or EXPERIMENTS[name].positions:
        answer = experiments.RUNS[name](*before, position, *after)
        assert answer.right_guess in [*EXPERIMENTS[name].guesses, None]
        yield answer


def stated(answer):
    return [float(number) for number in re.findall(r"\d\.\d+", answer.headline)]


def test_leakage_fades_as_levels_get_more_rows():
    found = list(answers("leakage", positions=[2, 10, 100]))
    leaky, honest = np.transpose([stated(answer) for answer in found])
    assert honest == pytest.approx(0.5, abs=0.03)
    assert leaky[0] == pytest.approx(0.87, abs=0.02)
    assert [answer.right_guess for answer in found] == ["high", "middle", "low"]


def test_only_one_hot_is_unmoved_by_the_order():
    (answer,) = answers("order", dataset_of(shop(150)), positions=[5])
    spans = np.ptp(answer.figures, axis=0)
    assert (answer.figures.shape, answer.right_guess) == ((5, 4), "one_hot")
    assert stated(answer) == pytest.approx([spans.max(), 0], abs=0.00051)
    assert spans.max() > 0.005


def test_the_lucky_split_has_many_winners():
    (answer,) = answers("luck", dataset_of(shop(150)), positions=[1_000])
    wins = answer.figures
    assert (wins.sum(), answer.right_guess) == (pytest.approx(1), "many")
    assert f"{np.count_nonzero(wins)} of 10 encoders" in answer.headline
    assert f"{wins.idxmax()}, took {wins.max():.0%}" in answer.headline


def test_smoothing_helps_only_where_levels_are_rare():
    common, rare = answers("smoothing", positions=[10, 2_000])
    assert (common.right_guess, rare.right_guess) == ("same", "helps")
    assert stated(rare) == rare.figures[["No smoothing", "Automatic m"]].iloc[0].round(3).tolist()
    assert stated(rare)[1] - stated(rare)[0] > 0.005


def test_collisions_rise_with_the_levels_as_theory_says():
    for buckets, answer in zip(EXPERIMENTS["width"].positions, answers("width"), strict=True):
        sharing = answer.figures
        np.testing.assert_allclose(sharing, 100 * (1 - (1 - 1 / buckets) ** (sharing.index - 1)), atol=2.5)
        assert sharing.is_monotonic_increasing
        assert f"{sharing[buckets]:.0f}% of the levels" in answer.headline
        assert answer.right_guess == "many"


def test_the_encoder_matters_more_to_a_linear_model():
    answer = experiments.model_matters(dataset_of(shop(300)))
    linear, forest = np.ptp(answer.figures[["Logistic regression", "Random forest"]].to_numpy(), axis=0)
    assert stated(answer) == pytest.approx([linear, forest], abs=0.00051)
    assert (linear - forest > 0.005, answer.right_guess) == (True, "linear")


def test_each_shape_needs_its_own_encoding():
    found = list(answers("bend"))
    assert [answer.right_guess for answer in found] == ["line", "curve", "pair"]
    explainable = 0.7**2 * 60**2 / 12 + 15**2 / 4  # the variances of a steady rise and of the plan
    assert stated(found[0]) == pytest.approx([explainable / (explainable + 5**2)] * 3, abs=0.02)


def test_the_circle_wins_around_midnight_and_one_hot_at_rush_hours():
    rising, midnight, rush_hours = answers("clock")
    assert [each.right_guess for each in (rising, midnight, rush_hours)] == ["ordinal", "cyclic", "one_hot"]
    wave = 25**2 / 2  # the variance of a cosine
    assert midnight.figures[["ordinal", "cyclic"]].tolist() == pytest.approx([0, wave / (wave + 8**2)], abs=0.03)
    assert midnight.figures["one_hot"] < midnight.figures["cyclic"]


def test_spelling_helps_with_slips_and_no_more_is_said_without_the_model():
    found = list(answers("names", after=[False]))
    assert [answer.right_guess for answer in found] == ["string", None, None]
    np.testing.assert_allclose([stated(answer) for answer in found], [[0.5, 1], [0.5, 0.5], [0.5, 0.5]], atol=0.15)


@pytest.mark.language_model
def test_the_language_model_helps_with_words():
    found = list(answers("names", after=[True]))
    assert [answer.right_guess for answer in found] == ["string", "language_model", "none"]
    assert [stated(answer)[2] for answer in found] == pytest.approx([1, 1, 0.5], abs=0.15)


def test_the_course_takes_45_minutes_and_has_every_experiment():
    assert sum(chapter.minutes for chapter in CHAPTERS.values()) == 45
    assert list(CHAPTERS) == ["numbers", *experiments.RUNS, "yours"]
