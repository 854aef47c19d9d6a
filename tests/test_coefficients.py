"""The coefficient table, and the choice of significant columns."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from statsmodels.formula.api import logit

import encoders
from encoders.experiment.settings import Settings, Split
from encoders.experiment.splits import plan_splits
from encoders.insight.coefficients import COLLINEAR, SEPARATED
from tests.helpers import dataset_of, run, sample_table, shop


def test_the_published_wisconsin_coefficients():
    table = encoders.coefficients(sample_table("wisconsin").frame().drop(columns="id").fillna({"nuclei": 4}), "class")
    np.testing.assert_allclose(
        table["B"], [-9.671, 0.531, 0.006, 0.333, 0.240, 0.069, 0.400, 0.411, 0.145, 0.551], atol=6e-4
    )
    np.testing.assert_allclose(table["Wald p"], [0, 0, 0.975, 0.109, 0.036, 0.645, 0, 0.009, 0.157, 0.069], atol=6e-4)
    np.testing.assert_allclose(
        table["Correlation with the target"][[2, 3, 5, 8, 9]], [0.818, 0.819, 0.683, 0.712, 0.423], atol=6e-4
    )


def test_separation_and_collinearity_are_reported():
    frame = shop().assign(double=lambda table: table["price"] * 2)[["price", "double", "plan", "y"]]
    frame.loc[:7, ["plan", "y"]] = ["vip", 1]
    table = encoders.coefficients(frame, "y").set_index("Term")
    assert table["Problem"][table["Problem"] != ""].to_dict() == {"double": COLLINEAR, "plan_vip": SEPARATED}
    assert table.loc[["double", "plan_vip"], ["B", "Wald p"]].isna().all(axis=None)
    rest = frame[8:]
    expected = sm.Logit(
        rest["y"], sm.add_constant(pd.get_dummies(rest[["price", "plan"]], drop_first=True, dtype=float))
    ).fit(disp=False)
    np.testing.assert_allclose(
        table[["B", "Standard error"]].dropna(), np.column_stack([expected.params, expected.bse]), rtol=1e-6
    )
    complete = encoders.coefficients(
        frame.assign(y=(frame["price"] > 50).astype(int)), "y", numeric=["price"], ignore=["double"]
    )
    assert complete["B"].isna().all()


def test_significant_columns_are_chosen_in_each_fold():
    random = np.random.default_rng(1)
    frame = shop(2_000).assign(idle=random.choice(list("pqr"), 2_000), static=random.random(2_000))
    dataset, settings = dataset_of(frame), Settings(split=Split(3, 1))
    fits = run(dataset, ["significant:one_hot"], split=settings.split)["significant:one_hot"].fits
    for fit, fold in zip(fits, plan_splits(dataset, settings).folds, strict=True):
        fitted = logit("y ~ price + static + size + city + plan + idle", frame.iloc[fold.train]).fit(disp=False)
        p_values = fitted.wald_test_terms(scalar=True).table["pvalue"].drop("Intercept")
        assert {name for name, choice in fit.choices.items() if choice == "drop"} == set(
            p_values.index[p_values >= 0.05]
        )
    assert any("drop" in fit.choices.values() for fit in fits)
