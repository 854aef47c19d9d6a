"""SQL on real databases, and the workbook in LibreOffice, against `predict`. All the tables are synthetic."""

import io
import os
from functools import cache, partial

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest
import sqlglot

import encoders
from encoders import Derivation, InputError
from encoders.cli.main import main
from tests import databases, libreoffice
from tests.helpers import FILES, shop

ODD = 'it\'s "odd"\n-- %s \\'
LEVELS = ["O'Hara", 'say "hi"', "=1+1", "a\\", "x*", "xy", "a", "A", "Zürich", "two  gaps", "(missing)", "50%"]


def orders(rows, task, seed=0):
    random = np.random.default_rng(seed)
    frame = shop(rows, "regression", seed=seed, gaps=True)
    frame[ODD] = random.choice(LEVELS, rows)
    frame.loc[8:10, "city"], frame.loc[11, ODD] = "Turku.", "O’Hara"
    frame["store"] = random.choice([1, 20, 300], rows)
    frame["floor"] = random.choice([1, 2, 3, np.nan], rows)
    frame["member"] = random.random(rows) < 0.5
    frame["visits"] = np.where(random.random(rows) < 0.2, -9, random.integers(0, 40, rows))
    frame["day"] = pd.Timestamp("1968-06-01") + pd.to_timedelta(random.integers(0, 9e7, rows), "s")
    frame["order id"] = [f"={seed}-{row}" for row in range(rows)]
    score = (frame["y"] - frame["y"].mean()) / frame["y"].std() + (frame["visits"] < 0) + frame["day"].dt.hour / 12
    targets = {"regression": np.exp(score / 3), "binary": np.where(score > 1, "won't", "will")}
    return frame.assign(y=(targets | {"multiclass": np.digitize(score, [0.5, 1.5])})[task])


def next_month():
    """It has unseen levels, other spellings, and numbers and dates far outside those of training."""
    new = orders(40, "regression", seed=1).drop(columns="y")
    new.loc[:7, "city"] = ["BERN", " cork ", "Paris", "", "Oslo", "riga", None, "Gratz"]
    new.loc[:4, ODD] = ["ZÜRICH", "x?", "o'hara", "two gaps", "B"]
    new.loc[:4, "price"], new.loc[5, "store"] = [-1e6, 1e6, 0, 99, np.nan], 7
    new.loc[:2, "day"] = [pd.NaT, pd.Timestamp("2031-12-31 23:00"), pd.Timestamp("1950-01-01")]
    return new


DERIVED = (
    Derivation("initial", "prefix", ("city",), 2),
    Derivation("band", "bins", ("price",), 3),
    Derivation("both", "joint", ("plan", "size")),
    Derivation("top", "highest_index", ("size", "floor")),
)
MIX = {"price": "curve", "price*city": "grid", "price*visits": "grid", "plan*store": "m_estimate", "size": "helmert"}
MODELS = {
    "pairs": ("binary", {"mix": MIX, "derived": DERIVED, "threshold": 0.4}),
    "classes": ("multiclass", {"encoder": "woe", "scaling": "sigmoid", "task": "multiclass"}),
    "log": ("regression", {"encoder": "best_mix", "log_target": True}),
    "short": ("regression", {"encoder": "short_mix", "force_in": ["visits", "city", ODD]}),
}


@cache
def fitted(name):
    task, options = MODELS[name]
    tags = {"nominal": ["store", ODD], "ordinal": ["floor"], "merges": {"city": {"Riga": "Oslo"}}}
    model = encoders.fit(orders(500, task), "y", missing_codes={"visits": [-9]}, **tags, **options)
    return model.with_mapping({"city": {"Gratz": "Graz"}})


@pytest.fixture(scope="module", params=["duckdb", "sqlite", "postgres"])
def database(request):
    if request.param != "postgres":
        yield request.param, vars(databases)[f"on_{request.param}"]
    elif not databases.INITDB and not os.environ.get("CI"):
        pytest.skip("PostgreSQL is not installed")
    else:
        with databases.postgres_server() as connection:
            yield request.param, partial(databases.on_postgres, connection)


def assert_predicts(found, model, rows):
    expected = model.predict(rows, accept_changes=True)
    assert expected.iloc[:, -1].nunique() > min(len(expected) / 3, 20)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-10, atol=1e-10)


@pytest.mark.parametrize("name", MODELS)
def test_sql_gives_what_predict_gives(database, name):
    dialect, run = database
    assert_predicts(run(fitted(name).to_sql(dialect), next_month()), fitted(name), next_month())


def test_sql_takes_seven_thousand_levels(database):
    dialect, run = database
    model, rows = with_many_levels(), pd.DataFrame({"shop": np.arange(0, 7_500, 250)})
    assert_predicts(run(model.to_sql(dialect), rows), model, rows)


@cache
def with_many_levels():
    frame = pd.DataFrame({"shop": np.arange(14_000) // 2, "y": np.random.default_rng(0).normal(size=14_000)})
    return encoders.fit(frame, "y", nominal="shop")


def test_sql_reads_a_table_of_texts_with_a_model_of_format_1(database):
    dialect, run = database
    model = encoders.load(FILES / "model_format_1_curves.json")
    rows = shop(30, gaps=True).drop(columns="y")
    rows["price"] = [" ", "n/a", *map(str, rows["price"][2:])]
    assert_predicts(run(model.to_sql(dialect), rows), model, rows)


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake", "tsql"])
def test_the_dialects_that_are_never_run_say_so_and_keep_text_as_text(dialect):
    query = fitted("short").to_sql(dialect, "shop.new rows")
    (select,) = sqlglot.parse(query, dialect)
    assert "never been run" in query.replace("\n-- ", " ")
    texts = {each.name for each in select.find_all(sqlglot.exp.Literal, sqlglot.exp.National, sqlglot.exp.Identifier)}
    assert {*LEVELS, ODD, "new rows"} <= texts


def test_what_cannot_be_exported_is_refused_or_stated():
    assert "by its name, but here" in encoders.fit(shop(100), "y", "hashing").to_sql().replace("\n-- ", " ")
    remarks = [f"a {word} parcel came {row % 7} days late" for row, word in enumerate(["fine", "wet"] * 100)]
    reading_words = encoders.fit(shop(200).assign(remark=remarks), "y", text="remark")
    for export in (reading_words.to_sql, reading_words.to_workbook):
        with pytest.raises(InputError, match=r"free text in “remark”.*Ignore"):
            export()
    with pytest.raises(InputError, match="no dialect “oracle”"):
        fitted("short").to_sql("oracle")
    with pytest.raises(InputError, match="lives in Python"):
        encoders.fit(shop(100), "y", model="forest", trees=10).to_sql()


@pytest.mark.skipif(not libreoffice.SOFFICE and not os.environ.get("CI"), reason="LibreOffice is not installed")
def test_workbooks_predict_the_rows_that_are_pasted_in(tmp_path, monkeypatch):
    monkeypatch.setattr("encoders.model.exports.workbook._MOST_ROWS", 45)
    rows = next_month().iloc[:, ::-1]
    for name in MODELS:
        book = openpyxl.load_workbook(io.BytesIO(fitted(name).to_workbook()))
        assert all(cell.data_type != "f" for line in book["Points"] for cell in line)
        book["Rows"].delete_rows(1)
        for number, line in enumerate([rows.columns, *rows.astype(object).where(rows.notna(), None).to_numpy()], 1):
            for column, value in enumerate(line, 1):
                cell = book["Rows"].cell(number, column, value)
                cell.data_type = "s" if isinstance(value, str) else cell.data_type
        book.save(tmp_path / f"{name}.xlsx")
    libreoffice.convert([tmp_path / f"{name}.xlsx" for name in MODELS], "xlsx", tmp_path / "done")
    for name in MODELS:
        found = pd.read_excel(tmp_path / "done" / f"{name}.xlsx", "Predictions", engine="openpyxl", na_filter=False)
        results = found.loc[:, :"Has a row"].iloc[: len(rows), :-1].infer_objects()
        assert_predicts(results, fitted(name), rows)


def test_the_command_writes_sql_and_a_workbook(tmp_path, capsys):
    model = encoders.fit(shop(200), "y")
    model.save(file := str(tmp_path / "model.json"))
    assert main(["export", file, "--to", "sql", "--dialect", "sqlite", "--table", "new_rows"]) == 0
    assert_predicts(databases.on_sqlite(capsys.readouterr().out, shop(30)), model, shop(30))
    assert main(["export", file, "--to", "xlsx"]) == 0
    assert "Points" in openpyxl.load_workbook(tmp_path / "model.xlsx", read_only=True).sheetnames
    assert main(["export", file, "--to", "xlsx"]) == main(["export", file, "--to", "sql", "--output", file]) == 2


def test_sql_reads_a_file_whose_types_the_database_has_guessed(tmp_path):
    frame = shop(200, gaps=True).assign(paid=["Yes", "No", "No", "No"] * 50, slot=["08:00", "12:30"] * 100)
    frame.to_csv(file := tmp_path / "rows.csv", index=False)
    model = encoders.fit(file, "y", nominal=["paid", "slot"])
    rows = duckdb.read_csv(file)
    assert {"BOOLEAN", "TIME"} <= set(map(str, rows.types))
    assert_predicts(rows.query("new_rows", model.to_sql()).df(), model, file)
