"""Gains, calibration and costs, against the same figures from the predictions themselves."""

import re

import numpy as np
import pytest
from scipy.special import expit
from sklearn.calibration import calibration_curve

import encoders
from encoders.experiment.comparison import Fit, Result
from encoders.experiment.metrics import score_predictions
from encoders.experiment.settings import Judging
from encoders.insight.decisions import calibration, gains
from encoders.lab.recipe import Recipe
from encoders.table.dataset import Target
from tests.helpers import shop


def predicted(shift):
    random = np.random.default_rng(0)
    chances = expit(random.normal(shift, 1.3, 20_000))
    truth = (random.random(len(chances)) < chances**1.2).astype(float)
    card = score_predictions(Target("y", "binary", truth, ("no", "yes")), chances)
    return truth, chances, Result("x", "X", "flags", False, "ok", fits=(Fit(card, card, 1, 0, {}),))


@pytest.mark.parametrize("shift", [-4, -1, 3])
def test_gains(shift):
    truth, chances, result = predicted(shift)
    for of_negatives, sought in ((False, truth[np.argsort(-chances)]), (True, 1 - truth[np.argsort(chances)])):
        expected = np.append(0, sought.cumsum())[::200] / sought.sum()
        np.testing.assert_allclose(gains(result, of_negatives=of_negatives)["found"], expected, atol=0.02)


def test_calibration():
    truth, chances, result = predicted(0)
    actual, mean_chance = calibration_curve(truth, chances, n_bins=10, strategy="quantile")
    np.testing.assert_allclose(calibration(result)[["predicted", "actual"]].T, [mean_chance, actual], atol=0.012)


def test_costs_set_the_threshold_until_one_is_given():
    recipe = Recipe().updated(miss_cost=400, false_alarm_cost=100)
    assert Recipe.from_json(recipe.to_json()).judging == Judging(threshold=0.2, miss_cost=400, false_alarm_cost=100)
    assert [Recipe().updated(miss_cost=cost).judging.threshold for cost in (3, 30, 1e9, 1e-9)] == [
        0.25,
        0.032,
        0.001,
        0.99,
    ]
    assert recipe.updated(threshold=0.7).judging == Judging(threshold=0.7)
    assert recipe.updated(miss_cost=None, false_alarm_cost=None).judging == Judging()
    for wrong in ({"miss_cost": 0}, {"miss_cost": 2, "threshold": 0.3}):
        with pytest.raises(encoders.InputError):
            recipe.updated(**wrong)


@pytest.mark.parametrize(
    ("task", "words"),
    [("binary", "Act on the top"), ("multiclass", "guessing the commonest"), ("regression", "off by")],
)
def test_the_reports_first_page_is_in_a_stakeholders_terms(task, words):
    frame, costs = shop(600, task), {"miss_cost": 4} if task == "binary" else {}
    analysis = encoders.compare(frame, "y", encoders=["one_hot", "count"], folds=3, repeats=1, **costs)
    first_page, appendix = analysis.report().split("Try it yourself")
    assert words in first_page
    assert re.findall(r"<tr><th>(\w+)", first_page)[1:] == [column.name for column in analysis.importance.mattering]
    assert "Width" in appendix
    assert "Width" not in first_page
    assert "rule" not in re.sub("<svg.*?</svg>", "", first_page + appendix)
