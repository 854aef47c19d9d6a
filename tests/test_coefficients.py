"""The coefficient table, and the choice of significant columns."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.formula.api import logit

import encoders
from benchmarks.tables import synthetic
from encoders.experiment.settings import Settings, Split
from encoders.experiment.splits import plan_splits
from encoders.insight.coefficients import COLLINEAR, SEPARATED, coefficients
from tests.helpers import dataset_of, run, sample_table, shop, training_of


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


def table_for(frame, encoder="dummy"):
    return coefficients(training_of(dataset_of(frame)), Settings(), encoder).table


@pytest.mark.parametrize(("task", "model"), [("binary", sm.Logit), ("regression", sm.OLS), ("multiclass", sm.MNLogit)])
def test_estimates_and_intervals_match_statsmodels(task, model):
    frame = shop(800, task)[["price", "city", "plan", "y"]]
    inputs = sm.add_constant(pd.get_dummies(frame.drop(columns="y"), drop_first=True, dtype=float))
    truth = pd.factorize(frame["y"], sort=True)[0] if task == "multiclass" else frame["y"].to_numpy()
    fitted = model(truth, inputs.to_numpy()).fit(disp=False)
    expected = [each.ravel("F") for each in (fitted.params, fitted.bse, fitted.pvalues)]
    expected += list(fitted.conf_int().reshape(-1, 2).T)
    table = table_for(frame)
    np.testing.assert_allclose(table[["b", "standard_error", "wald_p", "low", "high"]].T, expected, 1e-5, 1e-9)


@pytest.mark.parametrize(
    ("encoder", "pairs"),
    [
        ("dummy", {("M", "XS"), ("team", "basic"), ("yes", "no")}),
        ("one_hot", {("M", "XL"), ("basic", "team"), ("no", "yes")}),
        ("thermometer", {("M", "S"), ("XL", "L")}),
    ],
)
def test_a_term_is_the_difference_between_its_level_and_its_reference(encoder, pairs):
    frame = shop(500, "regression")
    frame["member"] = np.where(frame["price"] > 50, "yes", "no")
    named = pd.concat(
        table_for(frame[[column, "y"]], encoder).dropna(subset="reference") for column in ("size", "plan", "member")
    )
    assert pairs <= set(zip(named["level"], named["reference"], strict=True))
    for term in named.itertuples():
        means = frame.groupby(term.column)["y"].mean()
        assert term.b == pytest.approx(means[term.level] - means[term.reference])


def test_a_level_that_lacks_one_of_several_classes_loses_that_estimate_only():
    frame = shop(900, "multiclass")[["price", "plan", "y"]]
    frame.loc[(frame["plan"] == "team") & (frame["y"] == "cat"), "y"] = "bee"
    table = table_for(frame)
    assert table.loc[table["problem"] == SEPARATED, ["for_class", "level"]].to_numpy().tolist() == [["cat", "team"]]
    assert table["b"].notna().sum() == len(table) - 1


def test_the_design_is_never_spelled_out():
    rows, levels = 40_000, 140
    training = training_of(dataset_of(synthetic(rows, (levels, levels), 2, "regression"), target="target"))
    tracemalloc.start()
    terms = len(coefficients(training, Settings()).table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * rows * terms / 2


@pytest.mark.parametrize("seed", range(6))
def test_a_term_is_collinear_also_with_two_that_are_nearly_equal(seed):
    gap = np.random.default_rng(seed).integers(-9, 10, 600)
    frame = shop()[["price", "y"]].assign(quoted=lambda table: table["price"] + gap / 8192, gap=gap / 8)
    table = encoders.coefficients(frame, "y", numeric=["price", "quoted", "gap"]).set_index("Term")
    assert table["Problem"][table["Problem"] != ""].to_dict() == {"gap": COLLINEAR}
