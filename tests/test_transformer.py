"""`TableEncoder` as a scikit-learn transformer."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from encoders import TableEncoder
from encoders.methods.catalogue import CATALOGUE
from tests.helpers import SIZES, shop


@parametrize_with_checks([TableEncoder(), TableEncoder("count", nominal=["x0"])])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("encoder", [*CATALOGUE, "rule_mix", "best_mix", {"city": "woe", "plan": "drop"}], ids=str)
def test_the_transformer_clones_pickles_and_names(encoder):
    frame = shop(200, "regression" if encoder in ("quantile", "summary") else "binary", gaps=True)
    X, y = frame.drop(columns="y"), frame["y"]
    fitted = clone(TableEncoder(encoder, ordinal={"size": SIZES})).set_output(transform="pandas")
    trained = fitted.fit_transform(X, y)
    new = X.tail(20).assign(city="Atlantis", size="XXL")
    restored = pickle.loads(pickle.dumps(fitted)).transform(new)
    pd.testing.assert_frame_equal(restored, fitted.transform(new))
    assert list(restored.columns) == list(trained.columns) == list(fitted.get_feature_names_out())
    assert list(restored.index) == list(new.index)
    assert np.isfinite(restored).all(axis=None)


def test_the_transformer_matches_numbers_by_value():
    fitted = TableEncoder("ordinal", nominal=["code"]).fit(pd.DataFrame({"code": [10, 2, 7]}))
    assert fitted.transform(pd.DataFrame({"code": [7.0, 10.0, np.nan]})).ravel().tolist() == [1, 2, 1]
