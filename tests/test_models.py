"""The models' entries, and the baselines that bring a model of their own."""

import os
import pickle
import subprocess
import sys
from typing import get_args

import lightgbm
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

import encoders
from benchmarks.peers import network
from encoders.experiment.fitting import Trial
from encoders.experiment.metrics import metrics_for
from encoders.experiment.models import MODELS, Model, ModelKind, row_weights, train
from encoders.experiment.models.native import NATIVE_BOOSTING, level_numbers
from encoders.experiment.pipeline import Pipeline
from encoders.experiment.settings import Settings, Split
from encoders.insight.candidates import candidate
from encoders.messages import InputError
from tests.helpers import ROOT, dataset_of, run, shop, training_of


def trial_of(frame, tags=None, **settings):
    """Trains on the first two thirds."""
    dataset = dataset_of(frame, **(tags or {}))
    rows, test = np.split(np.arange(dataset.rows), [dataset.rows * 2 // 3])
    return Trial(dataset, Settings(**settings), rows, test)


def test_editors_see_every_model_and_an_unknown_one_is_refused():
    assert get_args(ModelKind) == tuple(MODELS)
    with pytest.raises(InputError, match="Did you mean “forest”"):
        Model("forrest")


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_native_boosting_uses_the_categories_under_any_other_model(task):
    trial, metric = trial_of(shop(600, task, gaps=True), model=Model(balance_classes=True)), metrics_for(task)[0].id
    native, one_hot = trial.fit(NATIVE_BOOSTING, True), trial.fit(candidate("one_hot", trial.settings))
    assert native.width == 4
    assert native.test.score(metric, 0.5) > one_hot.test.score(metric, 0.5) - 0.12


def test_native_boosting_takes_more_levels_than_scikit_learn_and_sees_no_order():
    random = np.random.default_rng(0)
    level = np.where(random.random(1_800) < 0.6, random.integers(20, size=1_800), random.integers(20, 900, 1_800))
    chance = np.where(level < 20, np.where(level % 2, 0.95, 0.05), 0.5)
    frame = pd.DataFrame({"level": [f"L{each}" for each in level], "y": (random.random(1_800) < chance).astype(int)})
    trial = trial_of(frame, {"nominal": ["level"]})
    assert trial.training.column("level").k > 255
    best = roc_auc_score(frame["y"][1_200:], chance[1_200:])
    assert trial.fit(NATIVE_BOOSTING).test.score("roc_auc", 0.5) == pytest.approx(best, abs=0.03)


def test_levels_are_numbered_by_training_rows_alone():
    frame = pd.DataFrame({"level": list("bbbaacdddd"), "y": [0, 1] * 5})
    (book,) = level_numbers(training_of(dataset_of(frame, nominal=["level"]), np.arange(6)), 2).codebooks
    np.testing.assert_array_equal(book.table(np.arange(4))[:, 0], [1, 0, np.nan, np.nan])


@pytest.mark.parametrize("tags", [{"group": "plan"}, {"time": "price"}, {}])
def test_native_boosting_copes_with_a_few_rows(tags):
    frame = shop(12).assign(y=[0, 1] + [0] * 8 + [1, 0])
    assert trial_of(frame, tags).fit(NATIVE_BOOSTING).test.score("roc_auc", 0.5) == 0.5


def one_hot_inputs(trial):
    encoding = candidate("one_hot", trial.settings).fit(trial.training)
    pipeline = Pipeline(trial.training, encoding, trial.settings)
    preparation, design = pipeline.preparation, pipeline.design
    return design, preparation.design(trial.dataset, trial.test)


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
@pytest.mark.parametrize("balanced", [False, True])
def test_lightgbm_gives_what_its_own_estimator_does(task, balanced):
    model = Model("lightgbm", trees=10, balance_classes=balanced)
    trial = trial_of(shop(450, task), model=model)
    (design, test), truth = one_hot_inputs(trial), trial.training.target.values
    kind = lightgbm.LGBMRegressor if task == "regression" else lightgbm.LGBMClassifier
    weighing = "balanced" if balanced and task != "regression" else None
    theirs = kind(n_estimators=10, reg_lambda=1, n_jobs=1, verbosity=-1, class_weight=weighing)
    theirs.fit(design.matrix(), truth)
    ours = train(model, design, trial.training)
    for found, rows in ((ours.on_training, design), (pickle.loads(pickle.dumps(ours.predict))(test), test)):
        wanted = theirs.predict(rows.matrix()) if task == "regression" else theirs.predict_proba(rows.matrix())
        np.testing.assert_allclose(found, wanted[:, 1] if task == "binary" else wanted, rtol=1e-5)


def test_lightgbm_brings_its_native_categories_as_a_baseline():
    frame = shop(600)
    comparison = run(dataset_of(frame), ["one_hot"], model=Model("lightgbm", trees=10), split=Split(holdout=0.3))
    assert comparison["native_lightgbm"].family == "baseline"
    trial = trial_of(frame, model=Model("lightgbm", trees=10))
    typed = frame.drop(columns="y").astype(dict.fromkeys(["size", "city", "plan"], "category"))
    theirs = lightgbm.LGBMClassifier(n_estimators=10, reg_lambda=1, n_jobs=1, verbosity=-1, min_data_per_group=20)
    chances = theirs.fit(typed[:400], frame["y"][:400]).predict_proba(typed[400:])[:, 1]
    found = trial.fit(MODELS["lightgbm"].baselines[0]).test.score("roc_auc", 0.5)
    assert found == pytest.approx(roc_auc_score(frame["y"][400:], chances), abs=0.002)


def test_native_lightgbm_splits_the_levels_of_a_small_table_and_the_verdict_says_how_it_did():
    frame = pd.DataFrame({"city": list("ABCDEF") * 40, "y": [0, 1, 1, 0, 1, 0] * 38 + [1, 0, 0, 1, 0, 1] * 2})
    result = encoders.compare(frame, "y", encoders="one_hot", model="lightgbm", trees=10, holdout=0.3, jobs=1)
    assert result.comparison["native_lightgbm"].score("roc_auc") > 0.85
    assert "LightGBM without an encoder" in str(result)


@pytest.mark.parametrize("constant", [["price"], ["size", "city", "plan"], ["price", "size", "city", "plan"]])
def test_lightgbm_takes_columns_that_it_cannot_split(constant):
    frame = shop(150).assign(**dict.fromkeys(constant, 1))
    trial = trial_of(
        frame, {"numeric": ["price"], "nominal": ["size", "city", "plan"]}, model=Model("lightgbm", trees=5)
    )
    score = trial.fit(candidate("one_hot", trial.settings)).train.score("roc_auc", 0.5)
    assert score == 0.5 if len(constant) == 4 else score > 0.55


def test_without_openmp_lightgbm_says_what_to_install_and_the_others_run(monkeypatch, tmp_path):
    (tmp_path / "lightgbm.py").write_text("raise OSError('libgomp.so.1: cannot open shared object file')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm")
    dataset, split = dataset_of(shop(90)), Split(holdout=0.3)
    with pytest.raises(InputError, match=r"OpenMP.*(libgomp1|libomp|Redistributable)"):
        run(dataset, ["one_hot"], model=Model("lightgbm"), split=split)
    with pytest.warns(encoders.DataWarning, match="LightGBM was left out. LightGBM needs the system's OpenMP"):
        found = encoders.compare_across(
            shop(90), "y", encoders="one_hot", model=GaussianNB(), split=split, trees=2, epochs=2, jobs=1
        )
    assert list(found) == ["GaussianNB", *(entry.title for entry in MODELS.values() if entry.id != "lightgbm")]
    assert len({each.comparison["one_hot"].score("log_loss") for each in found.values()}) == len(MODELS)


@pytest.mark.parametrize("balanced", [False, True])
def test_neighbours_vote(balanced):
    model = Model("knn", neighbours=7, balance_classes=balanced)
    trial = trial_of(shop(150, "multiclass"), model=model)
    (design, test), classes = one_hot_inputs(trial), trial.training.target.values.astype(int)
    nearest = cdist(test.matrix(), design.matrix()).argsort(axis=1)[:, :7]
    votes = np.eye(3)[classes[nearest]].sum(axis=1) / (np.bincount(classes) if balanced else 1)
    np.testing.assert_allclose(train(model, design, trial.training).predict(test), votes / votes.sum(axis=1)[:, None])


def test_neighbours_refuse_a_table_that_would_take_hours():
    with pytest.raises(InputError, match="at most 100,000"):
        Model("knn").require_usable(dataset_of(shop(10)).take(np.zeros(100_001, dtype=int)))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
@pytest.mark.parametrize(("balanced", "epochs", "rate"), [(False, 8, 0.05), (True, 8, 0.05), (False, 50, 1e-6)])
def test_the_network_takes_scikit_learns_steps_and_stops_with_it(task, balanced, epochs, rate):
    model = Model("mlp", epochs=epochs, learning_rate=rate, balance_classes=balanced)
    trial = trial_of(shop(450, task), model=model, seed=3)
    (design, test), target = one_hot_inputs(trial), trial.training.target
    centre, scale = (target.values.mean(), target.values.std()) if task == "regression" else (0, 1)
    theirs = network(task, 3, **model.parameters())
    theirs.fit(design.matrix(), (target.values - centre) / scale, sample_weight=row_weights(model, target))
    wanted = theirs.predict(test.matrix()) if task == "regression" else theirs.predict_proba(test.matrix())
    ours = train(model, design, trial.training)
    np.testing.assert_allclose(ours.predict(test), wanted[:, 1] if task == "binary" else wanted * scale + centre)
    assert bool(ours.notes) == (theirs.n_iter_ == epochs)


def test_a_network_that_blows_up_names_the_cause():
    trial = trial_of(shop(450, "regression"), model=Model("mlp", learning_rate=10, epochs=500))
    with pytest.raises(InputError, match="Lower its learning rate"):
        trial.fit(candidate("one_hot", trial.settings))


def test_equal_designs_are_trained_once_and_unequal_ones_apart(monkeypatch):
    widths = []
    monkeypatch.setattr(
        "encoders.experiment.pipeline.train", lambda *given: widths.append(given[1].width) or train(*given)
    )
    frame = shop(300).assign(price=lambda table: table["price"] * 1e30)
    for scaling, trainings in (("min_max", 2), ("as_is", 3)):
        widths.clear()
        trial = trial_of(frame, model=Model("forest", trees=2), scaling=scaling)
        fits = [trial.fit(candidate(name, trial.settings)) for name in ("count", "target", "frequency")]
        assert widths == [4] * trainings
        assert fits[0].test.score("log_loss") == pytest.approx(fits[2].test.score("log_loss"), abs=0.02)


def test_no_model_starts_a_thread():
    code = """
import psutil
from tests.helpers import dataset_of, run, shop
from encoders import Model, Split
import scipy.linalg  # its BLAS starts idle threads as it loads
dataset = dataset_of(shop(300))
started = psutil.Process().num_threads()
for kind in ("boosting", "lightgbm", "knn", "forest"):
    run(dataset, ["one_hot"], model=Model(kind, trees=3), split=Split(holdout=0.3))
print(psutil.Process().num_threads() <= started)
"""
    environment = os.environ | {"OMP_NUM_THREADS": "4"}
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.stdout == "True\n", done.stderr
