"""Points are the trained model itself, for every row that could come."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import encoders
from encoders.experiment.models import Model
from encoders.experiment.pipeline import Pipeline
from encoders.experiment.points import points_of
from encoders.experiment.settings import Settings
from encoders.insight.candidates import candidate
from encoders.methods.catalogue import CATALOGUE
from encoders.methods.training import Training
from tests.helpers import dataset_of, shop

PAIRS = {"price": "curve", "price*city": "grid", "size*plan": "hashing", "city": "n_grams"}
CASES = [
    *((name, each.tasks[0], "min_max", False) for name, each in CATALOGUE.items() if not each.slow),
    ("woe", "multiclass", "z_score", False),
    ("best_mix", "binary", "min_max", False),
    ("short_mix", "multiclass", "z_score", False),
    ("short_mix", "regression", "min_max", True),
    ("hashing", "binary", "as_is", False),
    ("multi_hot", "binary", "z_score", False),
    ("my_mix", "multiclass", "sigmoid", False),
    ("my_mix", "regression", "z_score", True),
]


@cache
def trained(encoder, task, scaling, log_target):
    frame = shop(300, task, gaps=True)
    frame["y"] = frame["y"] - frame["y"].min() + 1 if log_target else frame["y"]
    frame.loc[:20, "city"] = "(missing)"
    dataset = dataset_of(frame)
    chosen = Settings(mix=PAIRS, scaling=scaling, model=Model(log_target=log_target))
    training = chosen.model.learns_from(Training(dataset, np.arange(dataset.rows)))
    pipeline = Pipeline(training, candidate(encoder, chosen).fit(training), chosen)
    preparation, predictor = pipeline.preparation, pipeline.trained.predict
    return dataset, preparation, predictor, points_of(preparation, predictor).centred(dataset)


@st.composite
def new_rows(draw, dataset, rows=12):
    """Known, missing and new levels, and numbers of any size."""
    features = []
    for feature in dataset.features:
        levels = (*feature.levels, "Berne;Oslo", draw(st.text("abé ;", min_size=1)) + "!")
        codes = draw(st.lists(st.integers(0, len(levels)), min_size=rows, max_size=rows))
        features.append(replace(feature, levels=levels, codes=np.array(codes), memo={}))
    numbers = st.floats(0, 100) | st.floats(-1e4, 1e4) | st.just(np.nan)
    values = np.array([draw(st.lists(numbers, min_size=rows, max_size=rows)) for _ in dataset.number_names])
    return replace(dataset.take(np.arange(rows)), features=tuple(features), numbers=values)


@pytest.mark.parametrize("case", CASES, ids=lambda case: "-".join(map(str, case)))
@settings(max_examples=4)
@given(data=st.data())
def test_points_add_up_to_the_trained_model_s_prediction(case, data):
    dataset, preparation, predictor, points = trained(*case)
    rows = data.draw(new_rows(dataset))
    expected = predictor(preparation.design(rows, slice(None)))
    np.testing.assert_allclose(points(rows), expected, rtol=1e-10, atol=1e-12)
    np.testing.assert_allclose(points.predictions(points.base + sum(points.moves(rows).values())), expected, 1e-10)


def test_the_base_is_the_average_row_and_a_number_has_one_table():
    dataset, _, _, points = trained("my_mix", "regression", "z_score", True)
    moves = points.moves(dataset)
    assert all(abs(each.mean()) < 1e-12 for each in moves.values())
    assert [each.var() for each in moves.values()] == sorted((each.var() for each in moves.values()), reverse=True)
    assert len(points.by_sources["price",]) == 1


@pytest.mark.parametrize("model", ["logistic", "mlp"])
def test_amounts_stay_near_those_of_training(model):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(0, 10, (300, 3)), columns=list("abc"))
    frame["y"] = frame.sum(axis=1) ** 2
    far = pd.DataFrame({name: [-9.0, 19.0] for name in "abc"})
    low, high = encoders.fit(frame, "y", "my_mix", model=model).predict(far, accept_changes=True)["prediction"]
    assert 0 <= low < high <= 2 * frame["y"].max() - frame["y"].min()
    logged = encoders.fit(frame, "y", "my_mix", log_target=True).predict(far, accept_changes=True)
    assert logged["prediction"][1] == pytest.approx(1.8 * frame["y"].max())


def test_a_scorecard_with_a_curve_adds_up_by_hand():
    frame = shop(400, "regression", gaps=True)[["price", "city", "y"]]
    card = encoders.explain(frame, "y", mix={"price": "curve"}).scorecard
    price, city = (card[card["Column"] == name].set_index("Level or range")["Points"] for name in ("price", "city"))
    knots = price.filter(regex="^at ").rename(lambda label: float(label[3:]))
    (step,), (rate,) = price.index.str.extract(r"each (\S+) above")[0].dropna(), price.filter(like="above")
    new = pd.DataFrame({"price": [41.3, knots.index[-1] + 7, np.nan], "city": ["Bern", "Paris", None]})
    by_hand = [
        np.interp(41.3, knots.index, knots) + city["Bern"],
        knots.iloc[-1] + 7 / float(step) * rate + city["(unseen)"],
        price["(missing)"] + city["(missing)"],
    ]
    predicted = encoders.fit(frame, "y", mix={"price": "curve"}).predict(new, accept_changes=True)["prediction"]
    np.testing.assert_allclose(card["Points"][0] + np.array(by_hand), predicted, rtol=1e-12)
