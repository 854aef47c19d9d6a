"""A caller's own transformers and estimators, against the same ones in a scikit-learn pipeline."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, PoissonRegressor, RidgeClassifier
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, OrdinalEncoder, TargetEncoder

import encoders
from encoders.experiment.splits import plan_splits
from encoders.methods.foreign import fresh_copy
from tests.helpers import shop

CATEGORICAL = ["size", "city", "plan"]
BRIEF = {"folds": 2, "repeats": 1, "jobs": 1}


def pipeline_of(transformer, model):
    columns = make_column_transformer(("passthrough", ["price"]), (transformer, CATEGORICAL), sparse_threshold=0)
    return make_pipeline(columns, MinMaxScaler(), model)


def folds_of(result):
    return [(fold.train, fold.test) for fold in plan_splits(result.tagged.dataset, result.recipe.settings).folds]


@pytest.mark.parametrize(
    ("task", "transformer", "model", "metric"),
    [
        ("binary", TargetEncoder(cv=KFold(3)), LogisticRegression(), "roc_auc"),
        ("binary", OneHotEncoder(), RidgeClassifier(), "roc_auc"),
        ("multiclass", make_pipeline(OneHotEncoder(sparse_output=False), PCA(4)), RidgeClassifier(), "accuracy"),
        ("multiclass", OrdinalEncoder(), KNeighborsClassifier(), "accuracy"),
        ("regression", OneHotEncoder(), PoissonRegressor(), "r2"),
    ],
)
def test_they_score_as_in_a_pipeline(task, transformer, model, metric):
    frame = shop(300, task)
    result = encoders.compare(frame, "y", encoders={"mine": transformer}, model=model, **BRIEF)
    wanted = cross_val_score(pipeline_of(transformer, model), frame, frame["y"], cv=folds_of(result), scoring=metric)
    np.testing.assert_allclose(result.comparison["mine"].fold_scores(metric), wanted, atol=1e-6)
    assert not hasattr(model, "n_features_in_")


@pytest.mark.parametrize("scaling", ["as_is", "min_max", "z_score", "sigmoid"])
def test_sparse_output_under_the_projects_own_solver(scaling):
    chosen = {"ours": "one_hot", "theirs": OneHotEncoder()}
    scores = encoders.compare(shop(300), "y", encoders=chosen, scaling=scaling, **BRIEF).comparison
    np.testing.assert_allclose(scores["theirs"].fold_scores("log_loss"), scores["ours"].fold_scores("log_loss"), 1e-3)


def test_a_transformer_is_fitted_on_training_rows_and_never_sees_a_test_label():
    seen = []

    class Spy(TransformerMixin, BaseEstimator):
        def fit(self, X, y):
            seen.append((list(X.columns), X["row"].tolist(), y.tolist(), X["row"].dtype))
            return self

        def transform(self, X):
            return np.zeros(len(X))

    frame = shop(60).assign(row=[f"r{number}" for number in range(60)])
    result = encoders.compare(frame, "y", encoders=Spy(), nominal="row", positive=1, **BRIEF)
    assert seen == [
        ([*CATEGORICAL, "row"], frame["row"][rows].tolist(), frame["y"][rows].tolist(), object)
        for rows, _ in folds_of(result)
    ]


def test_classes_from_a_notebook_work_in_workers():
    class Lengths:
        def fit(self, X, y):
            pass

        def transform(self, X):
            return X.map(len)

    class Trees(ExtraTreesClassifier):
        pass

    options = BRIEF | {"encoders": {"one_hot": "one_hot", "mine": Lengths()}, "model": Trees(5, n_jobs=-1)}
    here, there = (encoders.compare(shop(200), "y", **options | {"jobs": jobs}).fold_scores for jobs in (1, 2))
    assert "mine" in set(there["encoder"])
    pd.testing.assert_frame_equal(here, there)


def test_fit_predicts_new_levels_as_a_pipeline_does_and_pickles(tmp_path):
    frame, new = shop(300), shop(20, seed=1).replace({"Oslo": "Porto"})
    transformer, model = OneHotEncoder(handle_unknown="ignore"), LogisticRegression()
    fitted = pickle.loads(pickle.dumps(encoders.fit(frame, "y", transformer, model=model, positive=1)))
    wanted = pipeline_of(transformer, model).fit(frame, frame["y"]).predict_proba(new)[:, 1]
    np.testing.assert_allclose(fitted.predict(new, accept_changes=True)["probability"], wanted, atol=1e-6)
    with pytest.raises(encoders.InputError, match="and pickle"):
        encoders.fit(frame, "y", transformer).save(tmp_path / "model.json")


def test_awkward_transformers_run_or_fail_on_their_own_row():
    chosen = {
        "flags": "one_hot",
        "gaps": OrdinalEncoder(),
        "one_column": CountVectorizer(),
        "text": FunctionTransformer(),
        "short": FunctionTransformer(lambda X: np.ones((3, 1))),
    }
    result = encoders.compare(shop(200, gaps=True), "y", encoders=chosen, **BRIEF)
    found = result.comparison
    assert "left cells empty" in found["gaps"].notes[0]
    assert found["one_column"].score("roc_auc") == pytest.approx(found["flags"].score("roc_auc"), abs=0.02)
    assert "table of numbers" in found["text"].reason
    assert "returned 3 rows" in found["short"].reason
    assert "one_column" in result.report()
    assert result.workbook("gaps").startswith(b"PK")
    assert "TableEncoder('one_hot'" in result.script("flags")
    with pytest.raises(encoders.InputError, match="cannot hold your own"):
        result.script("gaps")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"encoders": {"target": TargetEncoder()}}, "is taken"),
        ({"encoders": {"all": TargetEncoder()}}, "is taken"),
        ({"encoders": [OneHotEncoder(), OneHotEncoder()]}, "Two encoders"),
        ({"encoders": {"mine": OneHotEncoder}}, "Pass an instance"),
        ({"encoders": {"mine": LogisticRegression()}}, "fit and transform"),
        ({"encoders": {"mine": "one_hut"}}, "Did you mean"),
        ({"model": LogisticRegression}, "Pass an instance"),
        ({"model": PCA()}, "fit and predict"),
        ({"model": PoissonRegressor()}, "needs a classifier"),
        ({"model": KNeighborsClassifier(), "balance_classes": True}, "no sample weights"),
    ],
)
def test_what_cannot_work_is_refused_before_any_training(options, said):
    with pytest.raises(encoders.InputError, match=said):
        encoders.compare(shop(40), "y", **options)


def test_a_copy_keeps_to_one_job_and_its_own_seed():
    from lightgbm import LGBMClassifier

    copy = fresh_copy(make_pipeline(PCA(random_state=7), LGBMClassifier()), 3)
    assert (copy[0].random_state, copy[1].random_state, copy[1].n_jobs) == (7, 3, 1)
