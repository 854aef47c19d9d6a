"""What the model loses without each column, the encoder that tests best, and each column's profile."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from encoders.experiment.settings import Settings, Split
from encoders.experiment.splits import plan_splits
from encoders.insight.importance import rank_columns
from encoders.insight.profiles import in_ranges, profile, strongest_first
from encoders.present.column_tables import importance_table
from encoders.present.plain_words import describe_importance
from tests.helpers import dataset_of, shop

SETTINGS = Settings(split=Split(3, 1))


@pytest.mark.parametrize(
    ("task", "model", "scoring"),
    [
        ("binary", LogisticRegression(), "roc_auc"),
        ("multiclass", LogisticRegression(), "roc_auc_ovr"),
        ("regression", Ridge(), "r2"),
    ],
)
def test_losses_match_scikit_learn_fitted_without_the_column(task, model, scoring):
    frame = shop(900, task)
    dataset = dataset_of(frame)
    folds = [(fold.train, fold.test) for fold in plan_splits(dataset, SETTINGS).folds]

    def score(without):
        inputs = pd.get_dummies(frame.drop(columns=["y", *without]), dtype=float)
        return cross_val_score(
            make_pipeline(MinMaxScaler(), model), inputs, frame["y"], cv=folds, scoring=scoring
        ).mean()

    found = rank_columns(dataset, SETTINGS, try_encoders=False)
    losses, whole = {column.name: column.loss for column in found.columns}, score([])
    assert found.score == pytest.approx(whole, abs=5e-4)
    for name in ("city", "price"):
        assert losses[name] == pytest.approx(whole - score([name]), abs=1e-3)
    assert list(losses.values()) == sorted(losses.values(), reverse=True)


def test_the_advice_is_the_encoder_that_tested_best():
    random = np.random.default_rng(0)
    frame = shop(900, "regression").assign(stall=random.integers(300, size=900), rung=random.integers(200, size=900))
    frame["y"] += frame["rung"] / 5
    found = rank_columns(dataset_of(frame, nominal=["stall"], ordinal=["rung"]), Settings())
    advised = {column.name: column.encoder for column in found.columns}
    assert (advised["city"], advised["rung"], advised["price"]) == ("one_hot", "ordinal", None)
    assert advised["stall"] != "one_hot"
    table = importance_table(found).set_index("Column")
    assert table.loc[["rung", "stall"], "Clearly needed"].tolist() == ["Yes", "No"]
    assert table.loc["rung", "Reason"].startswith("Ordinal tested best")


def test_no_column_is_needed_for_noise():
    frame = shop(600).assign(y=np.random.default_rng(5).integers(2, size=600))
    assert describe_importance(rank_columns(dataset_of(frame), Settings())).startswith("No single column")


def test_a_profile_and_its_information_value():
    frame = shop(6_000)
    dataset = dataset_of(frame.assign(id=np.arange(6_000) % 1_500), nominal=["id"])
    found = profile(dataset.feature("city"), dataset.required_target)
    shares, rates = pd.crosstab(frame["city"], frame["y"], normalize="columns"), frame.groupby("city")["y"].mean()
    expected = ((shares[1] - shares[0]) * np.log(shares[1] / shares[0])).sum()
    assert found.information_value == pytest.approx(expected, rel=0.01)
    assert (found.highest.name, found.lowest.mean) == (rates.idxmax(), pytest.approx(rates.min()))
    assert profile(dataset.feature("id"), dataset.required_target).highest is None  # four rows a level
    assert strongest_first(dataset)[0] == "city"


@given(st.lists(st.sampled_from([np.nan, 0.0, 1.0]) | st.integers(-999, 999).map(float), min_size=1, max_size=60))
def test_every_value_lies_in_the_range_that_names_it(values):
    ranges = in_ranges("x", np.array(values))
    assert len(ranges.levels) <= 10
    for value, code in zip(values, ranges.codes, strict=True):
        if np.isnan(value):
            assert code == ranges.missing_code
        else:
            ends = ranges.levels[code].replace("up to", "-inf to").removeprefix("over ").split(" to ")
            if ranges.levels[code][0] in "uo":
                assert float(ends[0]) < value <= float([*ends, "inf"][1])
            else:
                assert float(ends[0]) == value
    assert set(ranges.codes) >= set(range(len(ranges.levels)))
