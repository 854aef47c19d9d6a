"""The default run: encoders chosen from the table, then the best mix and the boosting reference."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import encoders
from encoders.cli import records
from encoders.experiment.comparison import Result
from encoders.experiment.models.native import NATIVE_BOOSTING
from encoders.experiment.settings import Judging, Settings, Split
from encoders.experiment.splits import plan_splits
from encoders.insight.candidates import candidate, candidates_for
from encoders.insight.default_set import names_for
from encoders.insight.verdict import judge
from encoders.jobs.run import Run
from encoders.lab.comparing import across
from encoders.lab.recipe import Recipe
from encoders.present import plain_words
from tests.helpers import dataset_of, shop

TRADES = ("Clerk", "Nurse", "Driver", "Cook", "Guard", "Judge", "Pilot")
TITLES = [f"{rank} {trade}" for rank in ("Junior", "Senior", "Chief", "Acting", "Deputy") for trade in TRADES]


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        (["red", "green", "blue"], set()),
        (["low", "medium", "high"], {"thermometer"}),
        ([f"S-{number}" for number in range(40)], {"hashing"}),
        (TITLES, {"hashing", "string"}),
    ],
)
def test_the_table_decides_which_encoders_join(levels, expected):
    frame = pd.DataFrame({"c": levels * 8, "y": [0, 1] * 4 * len(levels)})
    dataset = dataset_of(frame, nominal=[] if "low" in levels else ["c"])
    assert set(names_for(dataset, ["default"])) & {"thermometer", "hashing", "string"} == expected


def test_only_the_default_run_has_late_candidates():
    dataset = dataset_of(shop())

    def late(settings):
        return [each.id for each in candidates_for(dataset, settings) if each.late]

    assert late(Recipe.from_json(Recipe().to_json()).settings) == ["best_mix", "native_boosting"]
    assert late(Settings(("one_hot", "best_mix"))) == []
    under_scalings = across(Settings(), "scalings", "binary", late)
    assert [title for title, found in under_scalings.items() if found] == ["Min-max"]


@pytest.mark.parametrize(
    ("rows", "split", "described"),
    [
        (3_999, Split(), "5 folds × 3 repeats"),
        (4_000, Split(), "5 folds"),
        (4_000, Split(folds=4, repeats=3), "4 folds × 3 repeats"),
        (4_000, Recipe.from_json('{"encoder_lab_settings": 2}').settings.split, "5 folds × 3 repeats"),
    ],
)
def test_folds_and_repeats_follow_the_size_of_the_table_unless_they_are_chosen(rows, split, described):
    assert plan_splits(dataset_of(shop(rows)), Settings(split=split)).descriptions[-1] == described


def test_five_folds_in_parts_give_about_the_interval_that_theory_does():
    """Against a guess, ROC AUC has Hanley and McNeil's variance. Shared training rows widen it by 5 × (1/15 + 1/4)."""
    analysis = encoders.compare(shop(4_000), "y", encoders="one_hot", repeats=1, jobs=1)
    contrast = analysis.verdict.contrast(analysis.verdict.place("constant"), analysis.verdict.leader)
    auc, (negatives, positives) = contrast.rival_score, 4_000 * np.array(analysis.comparison.class_shares)
    terms = (auc / (2 - auc) - auc**2) / negatives + (2 * auc**2 / (1 + auc) - auc**2) / positives
    assert (contrast.high - contrast.low) / 2 == pytest.approx(2.09 * np.sqrt(1.58 * terms), rel=0.3)


@pytest.mark.parametrize(("factor", "remedy"), [(1e-300, "Multiply it"), (1e298, "Divide it")])
def test_a_target_whose_square_no_number_can_hold_is_refused(factor, remedy, tmp_path):
    frame = shop(60, "regression")
    frame.assign(y=frame["y"] * factor).to_csv(tmp_path / "shop.csv", index=False)
    with pytest.raises(encoders.InputError, match=remedy):
        encoders.compare(tmp_path / "shop.csv", "y")


def test_the_results_call_a_stopped_candidate_stopped():
    analysis = encoders.compare(shop(120), "y", encoders="one_hot", folds=2, repeats=1, jobs=1)
    unscored = [
        Result(name, name, "mix", True, status, "Why.") for name, status in (("a", "stopped"), ("b", "skipped"))
    ]
    comparison = replace(analysis.comparison, results=(*analysis.comparison.results, *unscored))
    assert replace(analysis, comparison=comparison).table["Standing"].tolist()[-2:] == ["Stopped", "Skipped"]


def test_a_gain_that_no_plain_encoder_reaches_is_found_and_recommended():
    random = np.random.default_rng(0)
    frame = shop(900, "regression")[["size", "plan", "price"]]
    frame["y"] = (frame["price"] - 50).abs() + 3 * (frame["plan"] == "plus") + random.normal(size=900)
    analysis = encoders.compare(frame, "y", folds=5, repeats=1, jobs=1)
    record = records.comparison(analysis, with_details=False)
    rungs = {rung["step"]: rung["score"] for rung in record["ladder"]}
    assert rungs["one_hot"] < 0.2 < 0.8 < min(rungs["best_mix"], rungs["boosting"])
    assert (record["recommended"], record["baselines"][-1]["encoder"]) == ("best_mix", "native_boosting")
    assert len(analysis.summary.answers) == 3
    assert "Thermometer is in: “size” is ordinal." in [each["reason"] for each in record["suited"]]


@pytest.mark.parametrize(
    ("split", "words"),
    [({}, "not seen, 3 times; each such test is a fold."), ({"time": "day"}, "later ones, in 3 test periods.")],
)
def test_the_reports_opening_says_how_many_rows_were_used_and_how_they_were_tested(split, words):
    frame = shop(120, "regression").assign(day=range(120))
    frame.loc[:19, "y"] = np.nan
    comparison = encoders.compare(frame, "y", encoders="one_hot", folds=3, repeats=1, jobs=1, **split).comparison
    assert plain_words.describe_target(judge(comparison, Judging())) == "The model estimates “y” for each of 100 rows."
    assert plain_words.describe_testing(comparison).endswith(words)


@pytest.mark.parametrize("question", [encoders.compare, encoders.fit])
def test_too_many_levels_for_so_many_classes_are_refused_until_they_are_pooled(question, monkeypatch):
    monkeypatch.setattr("encoders.methods.training._MOST_LEVELS_TIMES_CLASSES", 3 * 14)
    frame = shop(120, "multiclass")
    quickly = {"encoders": "one_hot", "repeats": 1} if question is encoders.compare else {"encoder": "one_hot"}
    with pytest.raises(encoders.InputError, match="14 levels in all, and they have 15"):
        question(frame, "y", **quickly)
    assert question(frame, "y", pool_below=12, **quickly)


def test_boosting_splits_many_levels_into_sets_rather_than_by_their_numbers():
    random = np.random.default_rng(0)
    shops, effects = random.integers(200, size=12_000), random.normal(size=200)
    frame = pd.DataFrame({"shop": [f"s{each}" for each in shops], "y": effects[shops] + random.normal(0, 0.5, 12_000)})
    frame = frame.join(pd.DataFrame(random.normal(size=(12_000, 6))).add_prefix("noise"))
    settings = Settings(split=Split(2, 1))
    chosen = [candidate("one_hot", settings), NATIVE_BOOSTING]
    one_hot, boosting = Run(dataset_of(frame, nominal=["shop"]), settings, chosen).finish().results
    assert boosting.score("r2") > one_hot.score("r2") - 0.05
