"""Next month's file: shifts, mappings, ids, reasons, and scores once the outcomes are known."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import encoders
from encoders import ChangedData, DataWarning, InputError
from encoders.cli.main import main
from encoders.model.fitted import FittedModel
from encoders.model.shifts import Effect
from encoders.notes import About
from encoders.table.new_file.corrections import Corrections, plausible_level
from encoders.table.schema import ColumnSchema
from tests.helpers import FILES, shop


@pytest.fixture(scope="module")
def model():
    return encoders.fit(shop(2_000), "y")


@pytest.fixture
def new():
    return shop(400, seed=1).drop(columns="y")


def test_incomes_in_thousands_and_zeros_are_stopped():
    model = encoders.fit(FILES / "drift_train.csv", "y")
    assert model.check(FILES / "drift_same.csv") == []
    for name in ("drift_thousands.csv", "drift_zeros.csv"):
        with pytest.raises(
            ChangedData, match=r"“income” has shifted: 100% of rows are below 18,800.*from 4\d\.\d% to 7\.2%"
        ):
            model.predict(FILES / name)


def test_psi_and_the_move_match_arithmetic():
    train = pd.DataFrame({"c": ["a", "b"] * 500, "y": [10.0, 20.0] * 500}).eval("y = y + index / 1e6")
    (shift,) = encoders.fit(train, "y", c="inf").shifts(pd.DataFrame({"c": ["a"] * 80 + ["b"] * 20})).itertuples()
    assert shift.psi == pytest.approx(0.3 * np.log(0.8 / 0.5) - 0.3 * np.log(0.2 / 0.5))
    # Thirty rows in a hundred move by 10, and predictions usually lie 5 from their mean.
    assert (shift.with_shift, shift.without_shift, shift.move) == pytest.approx((12, 15, 3 / 5), abs=0.01)


@pytest.mark.parametrize("kind", ["logistic", "boosting"])
def test_shifts_come_in_the_order_of_their_effect(kind, new):
    model = encoders.fit(shop(1_000), "y", model=kind)
    changed = new.assign(size="XL", plan="plus")
    assert model.shifts(changed)["column"].tolist()[:2] == ["size", "plan"]
    assert (model.check(changed)[0].column, model.check(changed)[0].severity) == ("size", "stop")


def test_a_moderate_shift_warns_and_next_years_rows_are_not_stopped(model, new):
    assert [note.severity for note in model.check(new.assign(price=new["price"] + 5))] == ["warning"]
    dated = shop(600).assign(year=2020 + np.arange(600) % 4, day=pd.date_range("2020-01-01", periods=600))
    later = new.assign(year=2024, day=pd.Timestamp("2021-09-01"))
    assert [(note.column, note.severity) for note in encoders.fit(dated, "y").check(later)] == [("year", "warning")]


@given(size=st.integers(1, 300), seed=st.integers(1, 10_000))
def test_rows_like_the_training_tables_are_not_stopped(model, size, seed):
    assert all(note.severity != "stop" for note in model.check(shop(size, seed=seed)))


def test_a_respelled_level_among_many_new_ones_is_a_warning():
    random = np.random.default_rng(0)
    titles = np.where(random.random(3_000) < 0.2, random.integers(10**6, size=3_000).astype(str), "Clerk").astype(
        object
    )
    titles[::40] = "Bus Operator"
    frame = pd.DataFrame({"title": titles, "y": np.where(titles == "Bus Operator", 40, 80) + random.normal(size=3_000)})
    model, new = encoders.fit(frame[:2_000], "y", nominal=["title"]), frame[2_000:].replace("Bus Operator", "Bus Oper.")
    found = model.check(new)[0]
    assert (found.kind, found.severity, found.facts["known"]) == (About.RESPELLED, "warning", "Bus Operator")


@pytest.mark.parametrize(
    ("level", "known", "meant"),
    [
        ("E-check", ["Mailed check", "Electronic check"], "Electronic check"),
        ("E-check", ["Mailed check", "Card"], None),
        ("Officer II", ["Officer III", "Clerk"], None),
        ("Librarian 1", ["Librarian I", "Librarian II"], "Librarian I"),
        ("Senior Retirement Analyst", ["Senior Investment Analyst", "Clerk"], None),
        ("North West", ["North East", "South West"], None),
        ("Female", ["Male", "Other"], None),
        ("Grade 12", ["Grade 11", "Grade 10"], None),
        ("Cherbourg", ["C", "Q", "S"], "C"),
        ("Yes", ["0", "1"], "1"),
    ],
)
def test_only_plausible_mappings_are_offered(level, known, meant):
    column = ColumnSchema("c", "nominal", levels=tuple(known), counts=(50,) * len(known))
    assert plausible_level(level, column, np.zeros(len(known))) == meant


def test_mappings_are_kept_in_the_model_file(new):
    model = encoders.fit(shop().assign(senior=np.arange(600) % 2), "y", numeric=["senior"])
    new["senior"] = np.arange(400) % 2
    changed = new.replace({"plan": {"basic": "entry"}, "senior": {0: "No", 1: "YES"}}).rename(columns={"city": "town"})
    mapped = model.with_mapping({"plan": {"entry": "basic"}, "senior": {"No": 0, "Yes": 1}}, {"town": "city"})
    saved = FittedModel.from_bytes(mapped.to_bytes())
    for rows in (changed, new):
        pd.testing.assert_frame_equal(saved.predict(rows), model.predict(new))
    with pytest.raises(InputError, match="holds numbers"):
        model.with_mapping({"senior": {"No": "never"}})


def test_ids_are_carried_or_their_lack_is_said(model, new, tmp_path):
    repeating = new.assign(customer_id=np.arange(400) // 2, remark="x")
    assert list(model.predict(repeating))[:2] == ["customer_id", "prediction"]
    assert next(iter(model.predict(new.assign(code=[f"k{row}" for row in range(400)])))) == "code"
    assert list(model.predict(repeating, ids=["remark", "city"]))[:3] == ["remark", "city", "prediction"]
    new.to_csv(tmp_path / "new.csv", index=False)
    with pytest.warns(DataWarning, match="carry no id"):
        model.predict(tmp_path / "new.csv")
    with pytest.raises(InputError, match="Did you mean “city”"):
        model.predict(new, ids="cty")


def test_reasons_are_the_largest_parts_of_the_prediction():
    train = pd.DataFrame([(a, b, x) for a in "pq" for b in "rs" for x in (0.5, 1.5, 2.5)] * 5, columns=["a", "b", "x"])
    train["y"] = 100 * (train["a"] == "q") + 10 * (train["b"] == "s") + 20 * train["x"]
    model = encoders.fit(train, "y", c="inf", task="regression", numeric=["x"])
    found = model.predict(pd.DataFrame({"a": ["p"], "b": ["s"], "x": [2.5]}), reasons=4)
    assert found.iloc[0, 1:4].tolist() == [
        "a is p, which lowers the prediction by 50",
        "x is 2.5, which raises the prediction by 20",
        "b is s, which raises the prediction by 5",
    ]
    assert found["reason_4"].isna().all()
    with pytest.raises(InputError, match="Only a linear model"):
        encoders.fit(train, "y", model="knn", task="regression").predict(train, reasons=1)


def test_scores_match_scikit_learn_in_all_and_by_month(model):
    known = shop(400, seed=1).assign(day=pd.date_range("2024-01-01", periods=400))
    chances = model.predict(known)["probability"]
    found = model.evaluate(known.replace({"y": {0: "No", 1: "Yes"}}), by="day")
    assert found.scores["roc_auc"] == pytest.approx(metrics.roc_auc_score(known["y"], chances))
    assert found.scores["f1"] == pytest.approx(metrics.f1_score(known["y"], chances > 0.5))
    january = found.by.iloc[0]
    assert (january["group"], january["rows"], january["actual"]) == ("2024-01", 31, known["y"][:31].mean())
    assert january["log_loss"] == pytest.approx(metrics.log_loss(known["y"][:31], chances[:31]))
    with pytest.raises(InputError, match="none of the model's classes"):
        model.evaluate(known.replace({"y": {1: "won"}}))
    assert model.evaluate(known.replace({"y": {1: "won"}}), mapping={"y": {"won": 1}}).scores == found.scores


@pytest.mark.parametrize(("task", "metric"), [("regression", "r2"), ("multiclass", "accuracy")])
def test_evaluate_on_the_command_line(task, metric, tmp_path, capfd):
    train, new, saved = (str(tmp_path / name) for name in ("train.csv", "new.csv", "model.json"))
    shop(300, task).to_csv(train, index=False)
    known = shop(100, task, seed=1)
    known.assign(y=known["y"].mask(known.index < 5)).to_csv(new, index=False)
    quick = ["--encoders", "one_hot", "--folds", "2", "--repeats", "1", "--jobs", "1"]
    assert main(["compare", train, "--target", "y", *quick, "--save-model", saved]) == 0
    capfd.readouterr()
    assert main(["evaluate", saved, new, "--by", "plan", "--json"]) == 0
    output, errors = capfd.readouterr()
    record, predicted = json.loads(output), encoders.load(saved).predict(known)["prediction"]
    score = {"r2": metrics.r2_score, "accuracy": metrics.accuracy_score}[metric]
    assert record["scores"][metric] == pytest.approx(score(known["y"][5:], predicted[5:]))
    assert (len(record["by"]), metric in record["promised"], "Left out 5 rows" in errors) == (3, True, True)
    assert main(["evaluate", saved, saved]) == 2
    assert "is an Encoder Lab model file" in capfd.readouterr().err
    assert main(["evaluate", saved, new, "--by", "price"]) == 0
    assert "the comparison promised" in capfd.readouterr().out


def test_a_change_that_moves_nothing_only_warns_and_comes_last():
    frame = shop(1_000, "regression")
    both = pd.concat([frame.assign(desk="front"), frame.assign(desk="back")])
    notes = encoders.fit(both, "y").check(frame.assign(desk="side", city="Rome"))
    assert [(note.column, note.severity) for note in notes] == [("city", "stop"), ("desk", "warning")]
    assert all("That alone moves" in str(note) for note in notes)


def test_a_mean_is_never_said_to_move_to_where_it_was(model):
    assert Effect(0.5162, 0.5158, 0.0006, 0.1, 0).in_words(model.outcome).endswith("up or down by 0.1% on average")
    assert Effect(0.52, 0.51, 0.01, 0.1, 0).in_words(model.outcome).endswith("from 51.0% to 52.0%")


@pytest.mark.parametrize(("filled", "stops"), [(0.1, False), (0.9, True)])
def test_an_empty_column_stops_a_file_unless_it_was_mostly_empty(filled, stops):
    frame, random = shop(2_000), np.random.default_rng(0)
    extra = random.normal(size=len(frame)) + 0.3 * (frame["y"] == frame["y"].max())
    fitted = encoders.fit(frame.assign(extra=extra.where(random.random(len(frame)) < filled)), "y")
    rows = fitted.read(shop(500, seed=1).assign(extra=np.nan), Corrections())
    assert {each.column: each.severity for each in rows.notes}["extra"] == ("stop" if stops else "warning")
