"""The solver, scaling and whole comparisons, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, StandardScaler

from encoders.experiment.design import Design
from encoders.experiment.fitting import Trial
from encoders.experiment.linear import fit_linear
from encoders.experiment.metrics import metrics_for
from encoders.experiment.models import MODELS, row_weights
from encoders.experiment.preparation import NumberPreparation, Preparation
from encoders.experiment.settings import Model, Settings, Split
from encoders.experiment.splits import plan_splits
from encoders.insight import details
from encoders.insight.candidates import candidate
from encoders.methods.losses import Loss
from encoders.methods.mix import Mix
from encoders.table.dataset import Target
from tests.helpers import dataset_of, run, shop, training_of

TASKS = ["binary", "multiclass", "regression"]


ONCE = Split(folds=3, repeats=1)


def design_of(dataset, encoder, scaling="min_max", imputation="median"):
    training = training_of(dataset)
    numbers, values = NumberPreparation.fit(training, scaling, imputation)
    return Preparation.fit(numbers, Mix(encoder)(training), scaling).training_design(training, values)


def reference_model(task, c=1.0, **options):
    return (
        Ridge(alpha=1 / c, solver="svd")
        if task == "regression"
        else LogisticRegression(C=c, solver="newton-cholesky", tol=1e-12, **options)
    )


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    ("encoder", "c", "balanced"),
    [
        ("one_hot", 1, False),
        ("helmert", 0.05, True),
        ("target", 30, False),
        ("effect", 1, True),
        ("dummy", np.inf, False),
    ],
)
def test_the_solver_matches_scikit_learn(task, encoder, c, balanced):
    dataset = dataset_of(shop(task=task, gaps=True))
    design, loss = (
        design_of(dataset, encoder),
        Loss.of(dataset.target, row_weights(Model(balance_classes=balanced), dataset.target)),
    )
    fit, scores = fit_linear(design, loss, 1 / c)
    reference = reference_model(task, c, class_weight="balanced" if balanced else None).fit(
        design.matrix(), dataset.target.values
    )
    expected = reference.predict(design.matrix()) if task == "regression" else reference.predict_proba(design.matrix())
    assert fit.converged
    np.testing.assert_allclose(
        loss.predictions(scores), expected[:, 1] if task == "binary" else expected, atol=2e-5, rtol=2e-5
    )


@pytest.mark.parametrize("encoder", ["one_hot", "effect", "backward_difference"])
def test_the_solver_on_wide_designs(encoder):
    frame = shop(2_500).assign(many=np.random.default_rng(0).zipf(1.15, 2_500) % 700)
    dataset = dataset_of(frame, nominal=["many"])
    design, loss = design_of(dataset, encoder), Loss.of(dataset.target)
    assert design.width > 400
    expected = reference_model("binary").fit(design.matrix(), frame["y"]).predict_proba(design.matrix())[:, 1]
    np.testing.assert_allclose(loss.predictions(fit_linear(design, loss, 1)[1]), expected, atol=1e-4)


def test_the_solver_on_many_unscaled_rows():
    random = np.random.default_rng(0)
    standard = random.normal(size=(150_000, 3))
    truth = (random.logistic(size=150_000) < standard @ [1, -1, 0.2] - 4).astype(float)
    loss = Loss.of(Target("y", "binary", truth, ("0", "1")))
    _, scores = fit_linear(Design([standard * [1e6, 1e3, 1e2] + [0, 1.7e9, 5]]), loss, 1)
    np.testing.assert_allclose(
        loss.predictions(scores),
        reference_model("binary", np.inf).fit(standard, truth).predict_proba(standard)[:, 1],
        atol=1e-5,
    )


@pytest.mark.parametrize("task", TASKS)
def test_a_whole_comparison_matches_a_pipeline(task):
    frame = shop(task=task).assign(price=lambda table: table["price"].mask(table.index % 9 == 0))
    dataset = dataset_of(frame)
    folds = [(fold.train, fold.test) for fold in plan_splits(dataset, Settings()).folds]
    columns = make_column_transformer(
        (OneHotEncoder(), ["size", "city", "plan"]),
        (make_pipeline(SimpleImputer(strategy="median"), MinMaxScaler()), ["price"]),
        sparse_threshold=0,
    )
    names = [metric for metric in metrics_for(task) if metric.id not in ("gini", "ks", "average_precision")]
    scoring = {metric.id: metric.id if metric.higher_is_better else f"neg_{metric.id}" for metric in names}
    expected = cross_validate(
        make_pipeline(columns, reference_model(task)),
        frame,
        frame["y"],
        cv=folds,
        scoring=scoring,
        return_train_score=True,
    )
    result = run(dataset, ["one_hot"])["one_hot"]
    for metric in names:
        np.testing.assert_allclose(result.fold_scores(metric.id), np.abs(expected[f"test_{metric.id}"]), atol=1e-4)
        assert result.score(metric.id, on="train") == pytest.approx(
            abs(expected[f"train_{metric.id}"].mean()), abs=1e-4
        )


@pytest.mark.parametrize("imputation", ["median", "mean", "most_frequent"])
@pytest.mark.parametrize(
    ("scaling", "reference"),
    [
        ("min_max", MinMaxScaler()),
        ("z_score", StandardScaler()),
        (
            "sigmoid",
            make_pipeline(StandardScaler(), FunctionTransformer(lambda z: (1 - np.exp(-z)) / (1 + np.exp(-z)))),
        ),
    ],
)
def test_scaling_codebooks_equals_scaling_rows(imputation, scaling, reference):
    frame = shop(gaps=True)
    dataset = dataset_of(frame)
    for encoder in ("helmert", "target", "ordinal"):
        raw = design_of(dataset, encoder, "as_is").matrix()
        raw[:, :1] = SimpleImputer(strategy=imputation).fit_transform(frame[["price"]])
        np.testing.assert_allclose(
            design_of(dataset, encoder, scaling, imputation).matrix(), reference.fit_transform(raw), atol=1e-9
        )


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    "model",
    [*(Model(kind, epochs=15, trees=20, neighbours=30) for kind in MODELS), Model(c="auto")],
    ids=[*MODELS, "tuned"],
)
def test_every_model_learns(task, model):
    comparison = run(dataset_of(shop(500, task)), ["one_hot"], model=model, split=Split(holdout=0.3))
    metric = metrics_for(task)[0].id
    assert (
        comparison["one_hot"].score(metric)
        > comparison["no_categoricals"].score(metric)
        > comparison["constant"].score(metric)
    )


def test_tuning_penalises_noise():
    frame = shop(400).assign(noise=np.random.default_rng(0).integers(200, size=400))[["noise", "y"]]
    tuned, fixed = (
        run(dataset_of(frame, nominal=["noise"]), ["one_hot"], model=Model(c=c), split=ONCE)["one_hot"]
        for c in ("auto", 10.0)
    )
    assert tuned.score("log_loss") < 0.7 < fixed.score("log_loss")


@pytest.mark.parametrize("kind", ["forest", "boosting"])
def test_leave_one_out_does_not_collapse_under_trees(kind):
    comparison = run(dataset_of(shop(900)), ["leave_one_out", "ordinal"], model=Model(kind), split=Split(holdout=0.4))
    assert comparison["leave_one_out"].score("roc_auc") > comparison["ordinal"].score("roc_auc") - 0.03
    assert "Cross-fitted" in comparison["leave_one_out"].notes[0]


def test_level_effects_curves_and_unseen_shares():
    frame = shop(900)
    frame.loc[800:, "plan"] = "new"
    dataset, settings = dataset_of(frame), Settings()
    fit = Trial(dataset, settings, np.arange(700), np.arange(700, 900)).fit(candidate("one_hot", settings), index=0)
    assert fit.unseen == {"size": 0, "city": 0, "plan": 0.5}
    inputs = pd.get_dummies(
        frame[:700].drop(columns="y").assign(price=lambda table: MinMaxScaler().fit_transform(table[["price"]]))
    )
    weights = pd.Series(reference_model("binary").fit(inputs, frame["y"][:700]).coef_[0], inputs.columns).filter(
        like="city_"
    )
    np.testing.assert_allclose(np.diff(fit.effects["city"].effects[:, 0]), np.diff(weights), atol=1e-4)
    result = run(dataset, ["one_hot"], split=Split(holdout=0.5))["one_hot"]
    points = details.curves(result)
    assert metrics.auc(points["false_positive_rate"], points["recall"]) == pytest.approx(
        result.score("roc_auc"), abs=0.002
    )
