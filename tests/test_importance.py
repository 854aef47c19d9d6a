"""Which columns matter, on tables whose truth is built here; the encoder that suits each; and their profiles."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import train_test_split

import encoders
from encoders.insight.profiles import in_ranges, profile, strongest_first
from encoders.present.plain_words import describe_importance, describe_shuffling
from tests.helpers import dataset_of, shop


def normal(rows, names, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(random.normal(size=(rows, len(names))), columns=list(names)), random


def ranked(frame, compared=("one_hot", "best_mix"), **options):
    frame = frame.assign(shop=np.random.default_rng(9).choice(list("pqrs"), len(frame)))
    return encoders.compare(frame, "y", encoders=compared, repeats=1, jobs=1, **options).importance


def needed(importance):
    return {column.name for column in importance.columns if column.matters}


@pytest.mark.parametrize(
    ("task", "model", "scoring"), [("binary", LogisticRegression(), "roc_auc"), ("regression", Ridge(), "r2")]
)
def test_losses_match_scikit_learns_permutation_importance(task, model, scoring):
    frame, random = normal(8_000, "abc")
    signal = 2 * frame["a"] + frame["b"]
    y = signal + random.normal(size=8_000) if task == "regression" else random.random(8_000) < expit(signal)
    train, test, y_train, y_test = train_test_split(frame, y, test_size=0.5, random_state=0)
    theirs = permutation_importance(model.fit(train, y_train), test, y_test, scoring=scoring, random_state=0)
    ours = {column.name: column.loss for column in ranked(frame.assign(y=y), "one_hot").columns}
    assert [ours[name] for name in "abc"] == pytest.approx(theirs.importances_mean, rel=0.1, abs=0.002)
    assert list(ours.values()) == sorted(ours.values(), reverse=True)


@pytest.mark.parametrize("model", ["logistic", "boosting"])
def test_twins_are_ranked_together(model):
    frame, random = normal(1_200, ["minutes", "calls", "noise"])
    frame["charge"] = 0.17 * frame["minutes"] + random.normal(0, 0.005, 1_200)
    frame["y"] = random.random(1_200) < expit(2 * frame["minutes"] + frame["calls"])
    found = ranked(frame, "one_hot", model=model, **({"trees": 20} if model == "boosting" else {}))
    first, second = found.columns[:2]
    assert ({first.name, second.name}, first.together, first.loss) == (
        {"minutes", "charge"},
        (second.name,),
        second.loss,
    )
    assert needed(found) == {"minutes", "charge", "calls"}
    assert f"“{first.name}” (or “{second.name}”) and “calls”" in describe_importance(found)


@pytest.mark.parametrize(
    ("truth", "wanted", "options"),
    [
        (lambda x: x["a"] ** 2, {"a"}, {}),
        (lambda x: 2 * np.sign(x["a"]) * np.sign(x["b"]), {"a", "b"}, {}),
        (lambda x: 2 * x["a"] + x["c"], {"a", "c"}, {"log_target": True}),
    ],
    ids=["a U shape", "a pure pair", "a log target"],
)
def test_the_recommended_model_shows_what_a_line_misses(truth, wanted, options):
    frame, random = normal(800, "abcd")
    y = truth(frame) + random.normal(0, 0.4, 800)
    assert needed(ranked(frame.assign(y=np.exp(y) if options else y), **options)) == wanted


def test_noise_is_rarely_needed():
    def finds_something(seed):
        frame, random = normal(200, "abcdef", seed)
        frame = frame.assign(town=random.integers(30, size=200).astype(str), y=random.integers(2, size=200))
        return bool(needed(ranked(frame, "one_hot")))

    assert sum(map(finds_something, range(20))) <= 1


def test_the_advice_is_the_encoder_that_tested_best():
    random = np.random.default_rng(0)
    frame = shop(900, "regression").assign(stall=random.integers(300, size=900), rung=random.integers(200, size=900))
    frame["y"] += frame["rung"] / 5
    table = encoders.advise(frame, "y", nominal=["stall"], ordinal=["rung"], encoders="ordinal").set_index("Column")
    assert table.loc[["city", "rung", "price"], "Encoder"].tolist() == ["One-hot", "Ordinal", ""]
    assert table.loc[["rung", "stall"], "Clearly needed"].tolist() == ["Yes", "No"]
    assert table.loc["rung", "Reason"].startswith("Ordinal tested best")
    assert "The rule's encoder" not in table


def test_a_profile_shows_the_highest_and_the_lowest_levels():
    towns = np.repeat(np.arange(30), 130 - 3 * np.arange(30))
    dataset = dataset_of(pd.DataFrame({"town": towns, "y": towns * 1.5}), nominal=["town"])
    shown = [int(group.name) for group in profile(dataset.feature("town"), dataset.required_target).groups]
    assert shown == [29, 28, 27, 26, 25, 24, 5, 4, 3, 2, 1, 0]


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
@example([float(each**2) for each in range(30)])
@example([each / 7 for each in range(-30, 30)])
def test_every_value_lies_in_the_range_that_names_it(values):
    ranges = in_ranges("x", np.array(values))
    assert len(ranges.levels) <= 10
    for value, code in zip(values, ranges.codes, strict=True):
        if np.isnan(value):
            assert code == ranges.missing_code
        else:
            label = ranges.levels[code]
            ends = [float(end) for end in re.findall(r"-?[\d.]+", label)]
            low = -np.inf if label.startswith("up to") or label.endswith("or less") else ends[0]
            high = np.inf if label.endswith("or more") or re.fullmatch(r"over \S+", label) else ends[-1]
            assert low <= value <= high and not (label.startswith("over") and value == low)
    assert set(ranges.codes) >= set(range(len(ranges.levels)))


@pytest.mark.parametrize(("metric", "says_so"), [("accuracy", True), ("log_loss", False)])
def test_a_metric_that_stands_in_for_the_chosen_one_is_named(metric, says_so):
    said = describe_shuffling(ranked(shop(), "one_hot", metric=metric))
    assert said.startswith("Accuracy is too coarse to rank columns, so ROC AUC does.") == says_so
