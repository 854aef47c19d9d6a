"""Curves, grids, the search's steps, the log target and the readable model."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score

import encoders
from benchmarks.tables import noise
from encoders.experiment.design import Design, Lookup
from encoders.experiment.linear import fit_linear
from encoders.experiment.pipeline import Pipeline
from encoders.experiment.settings import Model, Settings
from encoders.insight.candidates import candidate
from encoders.messages import InputError
from encoders.methods.axes import Axis, corners
from encoders.methods.losses import Loss
from encoders.methods.mix import fit_column, mix_that_fits
from encoders.notes import About
from encoders.search import best_mix, pairs, search
from encoders.search.evidence import WEIGHTS, AdditiveModel, Term
from encoders.table.tags import Tags
from tests.helpers import dataset_of, shop, training_of


def loans(rows=3_000, seed=0, task="binary"):
    """A bend in age, a limit on the share, a gap that matters, and a slope that depends on the home."""
    random = np.random.default_rng(seed)
    age, share = random.uniform(20, 80, rows).round(1), random.integers(0, 60, rows) / 100
    income, home = random.normal(0, 1, rows).round(2), random.choice(["own", "rent", "other"], rows)
    is_gap = random.random(rows) < 0.1
    signal = ((age - 50) / 20) ** 2 + 2.5 * (share > 0.3) + income * np.where(home == "rent", 1.5, -0.5) - 2
    signal = np.where(is_gap, 2.0, signal)
    targets = {
        "binary": (random.random(rows) < special.expit(signal)).astype(int),
        "multiclass": np.array(["low", "mid", "top"])[np.digitize(signal + random.normal(0, 1, rows), [-1, 1])],
        "regression": np.exp(3 + (signal + random.normal(0, 0.3, rows)) / 2).round(3),
    }
    columns = {"age": age, "share": share, "income": np.where(is_gap, np.nan, income), "home": home}
    return pd.DataFrame(columns | {"y": targets[task]})


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(-50, 50), min_size=4, max_size=40, unique=True), st.floats(-80, 80))
def test_a_curve_is_a_ramp_between_each_two_knots(values, new):
    frame = pd.DataFrame({"x": np.array(values) / 4, "c": "a"})
    book = fit_column(training_of(dataset_of(frame, numeric="x", find_codes=False)), ("x",), "curve", {})
    knots, dataset = np.array(book.axes[0].knots), dataset_of(frame, numeric="x", find_codes=False)
    dataset.numbers[0, 0] = new
    expected = np.clip((dataset.numbers[0][:, None] - knots[:-1]) / np.diff(knots), 0, 1)
    np.testing.assert_allclose(Lookup.of(book, dataset).spelled_out(), expected, atol=1e-12)


def test_a_row_in_a_grid_blends_its_four_corners():
    dataset = dataset_of(pd.DataFrame({"a": [2.5, np.nan], "b": [15.0, 99.0]}), numeric=["a", "b"])
    cells, shares = corners([Axis("a", (0.0, 10.0)), Axis("b", (10.0, 20.0))], dataset, slice(None))
    blended = [np.bincount(*row, minlength=9).reshape(3, 3) for row in zip(cells, shares, strict=True)]
    np.testing.assert_allclose(blended[0], np.outer([0.75, 0.25, 0], [0.5, 0.5, 0]))
    np.testing.assert_allclose(blended[1], np.outer([0, 0, 1], [0, 1, 0]))


def test_evidence_is_the_ratio_of_two_normal_densities():
    random = np.random.default_rng(0)
    cells, basis = random.integers(5, size=60), random.normal(size=(5, 3))
    frame = pd.DataFrame({"c": cells.astype(str), "y": random.uniform(size=60) + cells / 9})
    loss = Loss.of(dataset_of(frame).target)
    model = AdditiveModel(loss, np.empty((60, 0)))
    truth, rows = loss.truth[:, 0], basis[cells]
    without = stats.multivariate_normal(cov=model.noise * np.eye(60)).logpdf(truth)
    expected = [
        stats.multivariate_normal(cov=model.noise * (np.eye(60) + weight**2 * rows @ rows.T)).logpdf(truth) - without
        for weight in WEIGHTS[::4]
    ]
    np.testing.assert_allclose(
        model.posterior(Term("any", ("c",), None, cells, basis)).evidence[::4], expected, atol=1e-6
    )


def test_a_wide_mix_is_solved_as_scikit_learn_solves_it():
    frame = loans(1_500, task="regression").assign(shop=np.random.default_rng(1).integers(60, size=1_500))
    mix = {"age": "curve", "age*income": "grid", "shop*share": "grid"}
    training = training_of(dataset_of(frame, nominal="shop"))
    encoding = candidate("my_mix", Settings(mix=mix)).fit(training)
    design, loss = Pipeline(training, encoding, Settings()).design, Loss.of(training.target)
    assert design.width > 600
    expected = Ridge(alpha=0.01).fit(design.matrix(), loss.truth)
    np.testing.assert_allclose(
        fit_linear(design, loss, 0.01)[1][:, 0], expected.predict(design.matrix()).ravel(), atol=1e-3
    )
    np.testing.assert_allclose(Design(design.blocks).take(np.arange(9)).matrix(), design.matrix()[:9])


def test_the_search_finds_a_bend_a_limit_a_gap_and_a_pair():
    encoding = best_mix(training_of(dataset_of(loans(6_000))), Settings())
    assert "curve" in encoding.choices["age"] and "gaps" in encoding.choices["income"]
    assert encoding.choices["home × income"] == "grid"
    (steps,) = (book for book in encoding.codebooks if (book.name, book.encoder) == ("share", "steps"))
    assert "0.3_to_0.31" in steps.suffixes


@pytest.mark.parametrize("seed", range(5))
def test_on_noise_the_mix_is_one_hot(seed):
    encoding = best_mix(training_of(dataset_of(noise(seed))), Settings())
    assert [(book.encoder, book.weight) for book in encoding.codebooks] == [("one_hot", None)] * 3


def test_names_carry_over_to_levels_never_seen(tmp_path):
    random = np.random.default_rng(0)
    ranks = random.choice(["junior", "senior"], 900)
    titles = [f"{rank} clerk {''.join(random.choice(list('bdfgkmpt'), 3))}" for rank in ranks]
    frame = pd.DataFrame({"title": titles, "y": (ranks == "senior") * 10 + random.normal(size=900)})
    encoders.fit(frame, "y", "best_mix", nominal="title").save(tmp_path / "model.json")
    new = pd.DataFrame({"title": ["junior cook", "senior cook"]})
    low, high = encoders.load(tmp_path / "model.json").predict(new, accept_changes=True)["prediction"]
    assert high - low > 7


def test_numbers_that_only_tell_groups_apart_get_no_curves():
    random = np.random.default_rng(0)
    group = np.repeat(np.arange(40), 30)
    columns = {name: random.normal(size=40).round(3)[group] for name in "abc"}
    frame = pd.DataFrame(columns | {"kind": random.choice(list("xyz"), 1_200), "group": group})
    frame["y"] = random.normal(size=40)[group] + random.normal(size=1_200)
    taken = [
        [step.name for step in search(training_of(dataset_of(frame, numeric=list("abc"), **tags)), Settings())]
        for tags in ({"ignore": "group"}, {"group": "group"})
    ]
    assert "curves" in taken[0]
    assert not {"curves", "pairs"} & set(taken[1])


def test_many_columns_do_not_mean_all_their_pairs(monkeypatch):
    random, sized_up, rough_gain = np.random.default_rng(0), set(), pairs._Pair.rough_gain
    frame = pd.DataFrame(random.choice(["p", "q", "r"], (300, 60))).add_prefix("c")
    frame["y"] = (frame["c0"] == "p") * 2 + random.normal(size=300)
    monkeypatch.setattr(pairs._Pair, "rough_gain", lambda pair, model: sized_up.add(pair) or rough_gain(pair, model))
    best_mix(training_of(dataset_of(frame)), Settings())
    assert len(sized_up) == 32 * 31 / 2


def test_a_tree_gets_another_encoder_where_one_hot_fails():
    random = np.random.default_rng(0)
    level = random.integers(100, size=1_200)
    frame = pd.DataFrame({"shop": level, "y": random.normal(size=100)[level] + random.normal(0, 0.3, 1_200)})
    trees = Settings(model=Model("boosting", trees=15, leaves=6))
    assert best_mix(training_of(dataset_of(frame, nominal="shop"), linear=False), trees).choices["shop"] != "one_hot"


def test_the_mix_is_the_same_in_the_table_the_transformer_and_the_model_file(tmp_path):
    frame, new = loans(), loans(500, seed=1)
    model = encoders.fit(frame, "y", "best_mix")
    model.save(tmp_path / "model.json")
    chances = encoders.load(tmp_path / "model.json").predict(new)["probability"]
    np.testing.assert_allclose(chances, model.predict(new)["probability"])
    assert roc_auc_score(new["y"], chances) > 0.83
    longest = max(len(table.values) for table in model.points.tables)
    assert longest < 200

    transformer = encoders.TableEncoder("best_mix", settings=Settings())
    peer = LogisticRegression(tol=1e-8, max_iter=2_000).fit(
        transformer.fit_transform(frame.drop(columns="y"), frame["y"]), frame["y"]
    )
    inputs = pd.DataFrame(transformer.transform(new.drop(columns="y")), columns=transformer.get_feature_names_out())
    np.testing.assert_allclose(peer.predict_proba(inputs.to_numpy())[:, 1], chances, atol=1e-3)
    encoded = encoders.encode(frame, "best_mix", "y", apply_to=new)
    coded = [name for name in inputs if name not in frame]
    np.testing.assert_allclose(encoded[coded], inputs[coded], atol=1e-12)


@pytest.mark.parametrize(
    ("mix", "message"),
    [
        ({"price": "one_hot"}, "is numeric"),
        ({"city": "curve"}, "a curve needs numbers"),
        ({"city": "grid"}, "needs a pair"),
        ({"city*price": "woe"}, "cannot take"),
        ({"city × city": "grid"}, "with itself"),
        ({"city*cost": "grid"}, "no column"),
    ],
)
def test_a_mix_that_cannot_be_is_refused_and_dropped_with_the_tags(mix, message):
    with pytest.raises(InputError, match=message):
        encoders.encode(shop(50), "my_mix", "y", mix=mix)
    assert mix_that_fits(mix | {"price*city": "grid"}, Tags(roles={"city": "nominal", "price": "numeric"})) == {
        "price*city": "grid"
    }


def test_a_log_target_predicts_amounts(tmp_path):
    frame = loans(400, task="regression")[["home", "y"]]
    encoders.fit(frame, "y", log_target=True).save(tmp_path / "model.json")
    flags, logs = pd.get_dummies(frame["home"]), np.log(frame["y"])
    fitted = Ridge().fit(flags, logs).predict(flags)
    expected = np.exp(fitted) * np.exp(logs - fitted).mean()
    np.testing.assert_allclose(encoders.load(tmp_path / "model.json").predict(frame)["prediction"], expected, rtol=1e-5)
    with pytest.raises(InputError, match="zero or less in 1 row,"):
        encoders.compare(frame.assign(y=[0, *frame["y"][1:]]), "y", log_target=True)
    with pytest.raises(InputError, match="needs a regression target"):
        encoders.compare(shop(60), "y", log_target=True)


@pytest.mark.parametrize("multiplies", [True, False])
def test_a_log_target_is_suggested_only_where_it_helps(multiplies):
    random = np.random.default_rng(0)
    first, second = random.integers(6, size=(2, 900))
    skewed = np.exp((first + second) / 2 + random.normal(0, 0.1, 900))
    amounts = skewed if multiplies else 3.0**first + 2.5**second + random.uniform(size=900)
    frame = pd.DataFrame({"a": first, "b": second, "y": amounts})
    analysis = encoders.compare(frame, "y", encoders="one_hot", nominal=["a", "b"], repeats=1)
    assert stats.skew(amounts) > 1
    assert (About.LOG_TARGET_HELPS in [note.kind for note in analysis.notes]) == multiplies


@pytest.mark.parametrize(
    ("task", "options"), [("binary", {}), ("multiclass", {}), ("regression", {}), ("regression", {"log_target": True})]
)
def test_a_row_adds_up_to_the_fitted_model_s_prediction(task, options):
    frame = loans(900, task=task)
    explained, predicted = (
        encoders.explain(frame, "y", **options),
        encoders.fit(frame, "y", "best_mix", **options).predict(frame),
    )
    expected = predicted["prediction"] if task == "regression" else predicted.filter(like="probability").max(axis=1)
    for row in (0, 5, int(frame["income"].isna().idxmax())):
        assert explained.row(row)["Prediction so far"].iloc[-1] == pytest.approx(expected[row])
    assert all(chart.to_dict() for chart in list(explained.charts().values())[:2])


def test_the_scorecard_against_pandas():
    frame = shop(800)
    analysis = encoders.compare(frame, "y", encoders="one_hot", holdout=0.3)
    card = pd.read_excel(io.BytesIO(analysis.workbook()), "Scorecard", engine="openpyxl")
    cities, by_city = card[card["Column"] == "city"].set_index("Level or range")[:-2], frame.groupby("city")["y"]
    assert cities["Rows"].to_dict() == by_city.size().to_dict()
    np.testing.assert_allclose(cities["Target rate"], by_city.mean())
    ones, zeros = by_city.sum(), by_city.size() - by_city.sum()
    expected = np.log((ones + 0.5) / (ones.sum() + 1) / ((zeros + 0.5) / (zeros.sum() + 1)))
    np.testing.assert_allclose(cities["Weight of evidence"], expected)
    assert card[card["Column"] == "price"]["Rows"].sum() == 800

    moved = pd.concat([frame[:1].assign(city=city) for city in ("Bern", "Cork")])
    bern, cork = special.logit(analysis.fit().predict(moved, accept_changes=True)["probability"])
    assert cities["Points"]["Bern"] - cities["Points"]["Cork"] == pytest.approx(20 * (bern - cork) / np.log(2))


def test_the_steps_run_from_one_hot_to_the_best_mix():
    frame = loans(1_200)
    steps = encoders.explain(frame, "y", folds=2, repeats=1).steps
    compared = encoders.compare(frame, "y", encoders=["one_hot", "best_mix"], folds=2, repeats=1).comparison
    assert steps["ROC AUC"].iloc[[0, -1]].tolist() == pytest.approx(
        [compared[name].score("roc_auc") for name in ("one_hot", "best_mix")]
    )
    assert steps.set_index("Step")["Gain"]["Curves for numbers"] > 0.02


def test_of_several_classes_a_factor_is_on_the_odds_against_all_the_others():
    frame = loans(900, task="multiclass")
    explained = encoders.explain(frame, "y", "one_hot")
    for name in ("low", "mid", "top"):
        table = explained.row(3, name)
        factors = np.exp(np.diff(special.logit(table["Prediction so far"])))
        assert [float(each[1:]) for each in table["Effect"][1:]] == pytest.approx(factors, rel=0.06)

    card = explained.scorecard
    scores = card[card["Column"] == "(the average row)"]["Points"].to_numpy() * np.log(2) / 20
    rent = card[card["Level or range"] == "rent"]
    chances = special.softmax([scores, scores + rent["Points"].to_numpy() * np.log(2) / 20], axis=1)
    expected = np.exp(np.diff(special.logit(chances), axis=0))[0]
    np.testing.assert_allclose(rent["Odds factor"], expected)
    bars = explained.charts("mid")["home"].data.set_index("level")
    assert np.exp(bars["effect"]["rent"]) == pytest.approx(expected[1])


@pytest.mark.parametrize("small_shops_differ", [True, False])
def test_the_mix_takes_counts_only_where_rare_levels_are_alike(small_shops_differ):
    random = np.random.default_rng(0)
    sizes = random.integers(1, 12, 300)
    shops = np.repeat(np.arange(300), sizes)
    effects = random.normal(0, 0.3, 300) + (sizes / 4 if small_shops_differ else 0)
    frame = pd.DataFrame({"shop": shops, "y": effects[shops] + random.normal(size=len(shops))})
    choice = best_mix(training_of(dataset_of(frame, nominal="shop")), Settings()).choices["shop"]
    assert choice == ("one_hot+count" if small_shops_differ else "one_hot")


def test_numbers_alone_get_curves_and_plain_encoders_are_refused():
    frame = loans(900).drop(columns="home")
    analysis = encoders.compare(frame, "y", encoders=["suited", "best_mix"], repeats=1)
    assert analysis.recommended == "best_mix" and "Plain numbers" in analysis.summary.reason
    assert "categorical" not in str(analysis.summary)
    new = loans(500, seed=1)
    assert roc_auc_score(new["y"], analysis.fit().predict(new)["probability"]) > 0.8
    assert encoders.encode(frame, "best_mix", "y").shape[1] > 10
    with pytest.raises(InputError, match="choose the best mix"):
        encoders.compare(frame, "y", encoders="quick")
    with pytest.raises(InputError, match="choose the best mix"):
        encoders.encode(frame, "one_hot", "y")
    assert analysis.workbook("one_hot")


def test_a_verdict_under_a_log_target_says_so_and_does_not_overshoot():
    random = np.random.default_rng(0)
    size = random.lognormal(0, 0.7, 400)
    frame = pd.DataFrame({"size": size, "kind": random.choice(list("ab"), 400)})
    frame["y"] = size**2 * random.lognormal(0, 0.1, 400)
    summary = encoders.compare(frame, "y", encoders="one_hot", log_target=True, repeats=1).summary
    assert "and a log target" in summary.reason and "trails a guess" not in str(summary)
