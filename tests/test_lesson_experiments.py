"""Every experiment at every position of its control: the headline and the right guess follow from the figures."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from encoders.lessons.course import STEPS
from encoders.lessons.questions import EXPERIMENTS
from encoders.methods.embedding import DEFAULT_MODEL, obstacle
from tests.helpers import dataset_of, shop


def at_every_position(name):
    experiment, small = EXPERIMENTS[name], cache(lambda sample: dataset_of(shop(150, seed=len(sample))))
    for position in experiment.control.positions:
        figures = experiment.figures(position, small)
        finding = experiment.read(figures, position)
        assert finding.right_guess in experiment.guesses
        yield position, figures, finding


def stated(finding):
    return [float(number) for number in re.findall(r"\d\.\d+", finding.headline)]


def test_leakage():
    leaks = []
    for _, figures, finding in at_every_position("leakage"):
        leaky, honest = stated(finding)
        assert [leaky, honest] == pytest.approx(figures["score"].tolist(), abs=0.0051)
        assert honest == pytest.approx(0.5, abs=0.03)
        assert finding.right_guess == ("Under 0.6" if leaky < 0.6 else "0.6 to 0.8" if leaky < 0.8 else "0.8 or more")
        leaks.append(leaky)
    assert leaks == sorted(leaks, reverse=True)
    assert leaks[1] == pytest.approx(0.87, abs=0.02)


def test_false_order():
    for orders, figures, finding in at_every_position("order"):
        spans = figures.groupby("encoder")["score"].agg(np.ptp)
        assert len(figures) == 4 * orders
        assert stated(finding) == pytest.approx([spans.max(), 0], abs=0.00051)
        assert spans["label"] > 0.005
        assert finding.right_guess == "One-hot"


def test_the_lucky_split():
    for _, figures, finding in at_every_position("luck"):
        winners = np.count_nonzero(figures["share"])
        assert figures["share"].sum() == pytest.approx(1)
        assert f"{winners} of 10 encoders" in finding.headline
        assert f"{figures['encoder'][0]}, took {figures['share'].max():.0%}" in finding.headline
        assert (finding.right_guess == "Five or more") == (winners >= 5)


def test_smoothing_claims_a_lift_only_where_there_is_one():
    lifted = []
    for levels, figures, finding in at_every_position("smoothing"):
        plain, smoothed = stated(finding)
        assert [plain, smoothed] == pytest.approx([figures["plain"][0], figures["automatic"][0]], abs=0.00051)
        assert ("lifts" in finding.headline) == (finding.right_guess == "It helps") == (smoothed - plain > 0.0051)
        lifted += [levels] if "lifts" in finding.headline else []
    assert lifted == [500, 2_000]
    worse = EXPERIMENTS["smoothing"].read(pd.DataFrame({"plain": [0.7], "automatic": [0.6]}), 10)
    assert (worse.right_guess, "lowers" in worse.headline) == ("It hurts", True)


def test_width():
    for buckets, figures, finding in at_every_position("width"):
        full = figures.set_index("levels").loc[buckets]
        assert full["colliding"] == pytest.approx(1 - (1 - 1 / buckets) ** (buckets - 1), abs=0.13)
        assert (full["One-hot"], 2 ** full["Binary"]) == (buckets, buckets)
        assert f"{full['colliding']:.0%} of the levels" in finding.headline
        assert finding.right_guess == "40% or more"


def test_the_model_matters():
    """A position only picks the table, so one run serves, stretched until each model in turn depends more."""
    _, measured, _ = next(at_every_position("model"))
    ranks = measured.groupby("side")["value"].rank(method="first")
    is_forest, guesses = measured["side"] == "Random forest", set()
    stretched = [measured.assign(value=ranks * np.where(is_forest, step, 0.02)) for step in (0.01, 0.02, 0.03)]
    for figures in (measured, *stretched):
        finding = EXPERIMENTS["model"].read(figures, "loans")
        guesses.add(finding.right_guess)
        linear, forest = stated(finding)
        spans = figures.groupby("side")["value"].agg(np.ptp)
        assert [linear, forest] == pytest.approx(spans[["Logistic regression", "Random forest"]].tolist(), abs=0.00051)
        assert (finding.right_guess == "Logistic regression") == (linear - forest > 0.0051)
        assert (finding.right_guess == "The forest") == (forest - linear > 0.0051)
    assert guesses == set(EXPERIMENTS["model"].guesses)


def test_each_shape_needs_its_own_encoding():
    needed = []
    for _, rows, finding in at_every_position("bend"):
        scores = [r2_score(own["spending"], own["predicted"]) for _, own in rows.groupby("way", sort=False)]
        assert stated(finding) == pytest.approx(scores, abs=0.0051)
        needed.append(finding.right_guess)
    assert needed == ["Line", "Curve", "Curve and pair"]


def test_spelling_helps_with_slips_and_meaning_with_words():
    slips, words, codes = (finding for _, _, finding in at_every_position("names"))
    assert [each.right_guess for each in (slips, words, codes)] == ["N-grams, but not one-hot", "Neither", "Neither"]
    with_model = obstacle(DEFAULT_MODEL) is None
    ways = 3 if with_model else 2
    assert stated(slips) == pytest.approx([0.5, 1, 1][:ways], abs=0.05)
    assert stated(words) == pytest.approx([0.5, 0.5, 1][:ways], abs=0.15)
    assert stated(codes) == pytest.approx([0.5, 0.5, 0.5][:ways], abs=0.15)


def test_the_course_takes_45_minutes_and_has_every_experiment():
    assert sum(step.minutes for step in STEPS.values()) == 45
    assert list(STEPS) == ["numbers", *EXPERIMENTS, "yours"]
