"""Fitting, and the check before predicting."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

import encoders
from encoders import ChangedData, Classifier, DataWarning, InputError, Regressor
from encoders.cli.main import main
from encoders.lab.lab import Lab
from encoders.model.fitted import FittedModel
from encoders.notes import About
from encoders.table.reading import File
from tests.helpers import shop


@pytest.fixture(scope="module")
def model():
    return encoders.fit(shop(2_000).assign(customer=[f"c{row}" for row in range(2_000)]), "y")


@pytest.fixture
def new():
    return shop(400, seed=1).drop(columns="y").assign(customer=[f"n{row}" for row in range(400)])


@parametrize_with_checks([Classifier(), Regressor()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_predictions_match_a_scikit_learn_pipeline(task):
    train, new = shop(task=task), shop(50, seed=1).drop(columns="y").set_axis(range(100, 150))
    columns = make_column_transformer((OneHotEncoder(), ["size", "city", "plan"]), (MinMaxScaler(), ["price"]))
    peer = make_pipeline(
        columns, Ridge(tol=1e-10) if task == "regression" else LogisticRegression(tol=1e-10, max_iter=999)
    )
    peer.fit(train, train["y"])
    found = encoders.fit(train, "y").predict(new)
    assert found.index.equals(new.index)
    if task == "regression":
        assert list(found) == ["prediction"]
        np.testing.assert_allclose(found["prediction"], peer.predict(new), rtol=1e-5)
    else:
        chances = ["probability"] if task == "binary" else ["probability_ant", "probability_bee", "probability_cat"]
        assert list(found) == ["prediction", *chances]
        assert found["prediction"].tolist() == peer.predict(new).tolist()
        np.testing.assert_allclose(found[chances], peer.predict_proba(new)[:, -len(chances) :], atol=1e-4)


def test_no_penalty_means_none_even_for_tiny_numbers():
    frame = shop()
    usual, tiny = (
        encoders.fit(each, "y", c="inf", scaling="as_is").predict(each)["probability"]
        for each in (frame, frame.assign(price=frame["price"] / 1e8))
    )
    np.testing.assert_allclose(tiny, usual, atol=1e-3)


def test_the_model_uses_the_codebooks_of_the_download():
    frame = pd.concat([shop(300)] * 2, ignore_index=True)  # copies form groups, which change what is learned
    for encoder in ("group2vec", "label"):
        books = Lab.open(frame, target="y").pipeline(encoder).encoding.codebooks
        row = encoders.encode(frame, encoder, "y").iloc[0]
        for book in books:
            np.testing.assert_array_equal(
                book.table([book.levels.index(frame[book.name][0])])[0], row[book.column_names]
            )


def test_a_respelled_level_stops_until_it_is_mapped(model, new):
    respelled = new.replace({"plan": {"basic": "Basis"}})
    with pytest.raises(ChangedData, match=r"“Basis” \(nearest: “basic”\)"):
        model.predict(respelled)
    pd.testing.assert_frame_equal(model.predict(respelled, mapping={"plan": {"Basis": "basic"}}), model.predict(new))
    with pytest.warns(DataWarning, match="unseen in training"):
        assert len(model.predict(respelled, accept_changes=True)) == 400
    with pytest.raises(InputError, match="Did you mean “basic”"):
        model.predict(respelled, mapping={"plan": {"Basis": "basi"}})


@pytest.mark.parametrize(
    ("change", "kind", "severity"),
    [
        (lambda rows: rows.drop(columns="price"), About.MISSING_COLUMN, "stop"),
        (lambda rows: rows.assign(price=np.nan), About.EMPTIED, "stop"),
        (lambda rows: rows.assign(city=rows["city"].mask(rows.index < 40)), About.EMPTIED, "stop"),
        (lambda rows: rows.assign(price=rows["price"] * 100), About.OUT_OF_RANGE, "stop"),
        (lambda rows: rows.assign(price=rows["price"].mask(rows.index < 2, 900)), About.OUT_OF_RANGE, "warning"),
        (lambda rows: rows.assign(city=rows["city"].mask(rows.index < 16, "Rome")), About.NEW_LEVELS, "warning"),
        (lambda rows: rows.assign(city=rows["city"].mask(rows.index < 24, "Rome")), About.NEW_LEVELS, "stop"),
        (lambda rows: rows.head(1).assign(city="Rome"), About.NEW_LEVELS, "warning"),
    ],
)
def test_the_check(model, new, change, kind, severity):
    assert model.check(new) == []
    assert [(note.kind, note.severity) for note in model.check(change(new))] == [(kind, severity)]


def test_new_levels_are_normal_where_the_folds_saw_them_too():
    frame = shop(4_000).assign(seller=np.random.default_rng(0).zipf(1.2, 4_000) % 10**6)
    (found,) = encoders.fit(frame[:3_000], "y", nominal=["seller"]).check(frame[3_000:])
    unseen = (~frame["seller"][3_000:].isin(frame["seller"][:3_000])).mean()
    assert (found.kind, found.severity, found.facts["share"]) == (About.NEW_LEVELS, "info", unseen)
    assert found.facts["usual"] == pytest.approx(unseen, abs=0.04)


def test_common_levels_are_never_unseen_in_the_folds(model):
    assert [column.unseen_share for column in model.schema.columns if column.is_categorical] == [0, 0, 0]


def test_a_column_that_comes_twice_is_said_if_the_two_differ(model, new):
    assert [note.kind for note in model.check(pd.concat([new, new["city"]], axis=1))] == [About.EXTRA_COLUMNS]
    both = pd.concat([new, new["city"].str.upper()], axis=1).to_csv(index=False).encode()
    for data in (File("new.csv", both), pd.read_csv(io.BytesIO(both))):
        found = model.check(data)[0]
        assert (found.kind, found.column, found.severity) == (About.SECOND_COLUMN, "city", "warning")


def test_the_wrong_sheet_is_named(model, new, tmp_path):
    with pd.ExcelWriter(tmp_path / "new.xlsx") as book:
        pd.DataFrame({"a": range(30), "b": 1}).to_excel(book, sheet_name="Rates", index=False)
        new[:3].to_excel(book, sheet_name="May", index=False)
    with pytest.raises(InputError, match=r"The sheet “Rates” has none.*“May”"):
        model.predict(tmp_path / "new.xlsx")
    assert len(model.predict(tmp_path / "new.xlsx", sheet="May")) == 3


def test_a_renamed_column(model, new):
    renamed = new.rename(columns={"price": "price_eur"})
    with pytest.raises(ChangedData, match="nearest name is “price_eur”"):
        model.predict(renamed)
    pd.testing.assert_frame_equal(model.predict(renamed, rename={"price_eur": "price"}), model.predict(new))
    with pytest.raises(InputError, match="none of the training table's columns"):
        model.predict(pd.DataFrame({"other": [1]}), accept_changes=True)


def test_fit_and_predict_on_the_command_line(tmp_path, capfd):
    train, new, saved = (str(tmp_path / name) for name in ("train.csv", "new.csv", "model.json"))
    frame = shop().replace({"plan": {"basic": "<=5: a"}}).assign(id=[f"{row:05}" for row in range(600)])
    frame.to_csv(train, index=False)
    frame.drop(columns="y").replace({"plan": {"<=5: a": "x=y"}}).to_csv(new, index=False)
    assert main(["fit", train, "--target", "y", "--encoder", "woe", "--threshold", "0.3", "--output", saved]) == 0
    capfd.readouterr()
    assert main(["predict", saved, new]) == 2
    output, errors = capfd.readouterr()
    assert (output, len(errors.splitlines()), "--accept-changes" in errors) == ("", 1, True)
    assert main(["predict", saved, new, "--map", "plan:x=y=<=5: a"]) == 0
    found = pd.read_csv(io.StringIO(capfd.readouterr().out), dtype={"id": str})
    pd.testing.assert_frame_equal(found, encoders.fit(train, "y", "woe", threshold=0.3).predict(frame))
    assert found["prediction"].equals((found["probability"] > 0.3).astype(int))
    assert main(["predict", saved, new, "--accept-changes", "--output", saved]) == 2
    assert main(["predict", saved, train, "--output", str(tmp_path / "predictions.ods")]) == 2
    assert main(["fit", train, "--model", "forest", "--output", saved]) == 2


def test_one_odd_cell_in_many_rows_is_no_warning(model, new):
    new.loc[0, ["city", "price"]] = ["Rome", np.nan]
    assert [(note.kind, note.severity) for note in model.check(new)] == [(About.NEW_LEVELS, "info")]


def test_a_stop_names_the_cells_that_became_empty(model, new):
    with pytest.raises(ChangedData, match=r"held no number.*“50 lb”.*Mend the new rows"):
        model.predict(new.assign(price="50 lb"))


@pytest.mark.parametrize(
    ("cells", "pairs", "meant"),
    [
        (["Brn", "BRN", "brn"], {"Brn": "Bern"}, "Bern"),
        ([5.0, 5.0, 5.0], {5.0: "Bern"}, "Bern"),
        ([None] * 3, {None: "Bern"}, "Bern"),
        ([np.nan] * 3, {"(missing)": "Bern"}, "Bern"),
        (["unknown"] * 3, {"unknown": None}, None),
    ],
)
def test_a_mapping_takes_levels_as_python_holds_them(model, new, cells, pairs, meant):
    mapped = model.predict(new[:3].assign(city=cells), mapping={"city": pairs}, accept_changes=True)
    pd.testing.assert_frame_equal(mapped, model.predict(new[:3].assign(city=meant), accept_changes=True))


def test_a_mapping_without_its_column_is_refused(model, new):
    with pytest.raises(InputError, match="has the form"):
        model.predict(new, mapping={"city": "Bern"})


@pytest.mark.parametrize("position", [0, 5])
def test_a_renamed_column_replaces_the_one_of_that_name(model, new, position):
    both = new.assign(price=0.0)
    both.insert(position, "net", new["price"])
    pd.testing.assert_frame_equal(model.predict(both, rename={"net": "price"}), model.predict(new))


@pytest.mark.parametrize(
    "classes", [[0.5, 1.5], [0.0, 1.0], ["1", "2"], [False, True], pd.Categorical([3, 7]), ["no", "yes"]], ids=str
)
def test_predictions_compare_equal_to_the_frames_target(classes):
    frame = shop(200)
    expected = encoders.fit(frame, "y").predict(frame)["prediction"] == frame["y"]
    frame["y"] = pd.Series(classes).take(frame["y"]).array
    saved = FittedModel.from_bytes(encoders.fit(frame, "y").to_bytes())
    assert (saved.predict(frame)["prediction"] == frame["y"]).equals(expected)
