"""The default run: encoders chosen from the table, then the best mix and the boosting reference."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import encoders
from encoders.cli import records
from encoders.experiment.comparison import Result
from encoders.experiment.settings import Settings
from encoders.insight import default_set
from encoders.insight.candidates import candidates_for
from encoders.insight.default_set import names_for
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
    ("rows", "columns", "classes", "large"),
    [(100_000, 10, "ab", False), (100_001, 1, "", True), (10_000, 101, "", True), (10_000, 40, "abc", True)],
)
def test_a_table_is_large_by_its_rows_or_its_cells(rows, columns, classes, large):
    assert default_set.is_large(rows, columns, classes) == large


def test_a_large_table_gets_the_last_rungs_only_when_asked_in_the_way_that_it_says(monkeypatch):
    monkeypatch.setattr(default_set, "MOST_ROWS", 100)
    frame = shop(120)
    analysis = encoders.compare(frame, "y", folds=2, repeats=1, jobs=1)
    assert not {"best_mix", "native_boosting"} & {result.id for result in analysis.comparison.results}
    assert analysis.findings.absent == {"best_mix": "too_large", "native_boosting": "too_large"}
    assert analysis.ladder["ROC AUC"].notna().all()
    assert "--encoders default,best_mix" in str(analysis)
    asked = candidates_for(dataset_of(frame), Settings(("default", "best_mix")))
    assert [each.id for each in asked if each.late] == ["best_mix", "native_boosting"]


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
    assert plain_words.describe_target(comparison) == "The model estimates “y” for each of 100 rows."
    assert plain_words.describe_testing(comparison).endswith(words)
