"""What each cell is taken for: a number, a date, a level or nothing."""

import csv
import io
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import encoders
from encoders.lab.lab import Lab
from encoders.lab.recipe import Recipe
from encoders.table.reading import File, read_table
from tests.helpers import FILES, read_text, said


def column(cells, **options):
    text = io.StringIO()
    csv.writer(text).writerows([["value", "other"], *([cell, "x"] for cell in cells)])
    table = read_text(text.getvalue(), **options)
    return table["value"], said(table.notes)


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("windows_1252", ("Genève", "Köln", "Zürich")),
        ("na_is_a_level", ("EU", "NA", "None")),
        ("leading_zeros", ("00420", "01067", "1067")),
    ],
)
def test_levels_stay_as_typed(name, levels):
    region = read_table(FILES / f"{name}.csv")["region"]
    assert (region.levels.names, region.missing) == (levels, 0)


def test_typeset_punctuation_and_thousands_points():
    assert column(["driver's mate", "driver’s mate", "driver's\xa0mate"])[0].levels.names == ("driver's mate",)
    assert read_text("item;cost\na;1.169\nb;409\n")["cost"].numbers.tolist() == [1169, 409]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,5", "12,5", "-7"], [1234.5, 12.5, -7]),
        (["1,234.5", "(12.50)", "−3"], [1234.5, -12.5, -3]),
        (["1\u00a0234,5", "€ 2,5", "3 €"], [1234.5, 2.5, 3]),
        (["12%", "7.5 %", "1e3"], [12, 7.5, 1000]),
        (["1,23,456", "1'000", "１２"], [123456, 1000, 12]),
        (
            ["1.5", "inf", "-Infinity", "1e999", "2", "3", "4", "5", "6", "7", "8"],
            [1.5, np.nan, np.nan, np.nan, *range(2, 9)],
        ),
        ([f"{index}.5 kg" for index in range(9)], [index + 0.5 for index in range(9)]),
    ],
)
def test_numbers_as_written(cells, values):
    np.testing.assert_array_equal(column(cells)[0].numbers, values)


def test_an_ambiguous_mark_is_said_and_can_be_set():
    found, notes = column(["1,234", "2,500"])
    assert found.numbers.tolist() == [1234, 2500]
    assert "decimal mark" in notes
    assert column(["1,234", "2,500"], decimal=",")[0].numbers.tolist() == [1.234, 2.5]


def test_words_among_few_numbers_are_levels():
    assert column(["1", "2", "3", "4", "5+"] * 9)[0].kind == "text"
    assert column(["12345678901234567", "12345678901234568"])[0].distinct == 2


@given(st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=20))
def test_floats_survive_exactly(values):
    assert column(map(repr, values))[0].numbers.tolist() == values


@given(st.lists(st.text('ab,;" \n=é', min_size=1, max_size=6).map(lambda text: f"k{text}k"), min_size=1, max_size=15))
def test_quoted_text_survives(cells):
    assert column(cells, separator=",", header=True, encoding="utf-8")[0].array().to_pylist() == cells


@pytest.mark.parametrize(
    "layout",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d %b %Y",
        "%B %d, %Y",
        "%d-%b-%y",
        "%Y-%m-%dT%H:%M:%SZ",
        "%m/%d/%Y %I:%M %p",
    ],
)
def test_date_spellings(layout):
    days = pd.date_range("2024-01-03", periods=40, freq="5D")
    assert column(days.strftime(layout))[0].array().to_pylist() == days.tolist()


def test_ambiguous_dates_are_said_and_can_be_set():
    assert "cannot be told apart" in column(["01/02/2024", "03/04/2024"])[1]
    found, notes = column(["01/02/2024", "03/04/2024"], day_first=True)
    assert (found.array()[0].as_py(), notes) == (pd.Timestamp("2024-02-01"), "")


def test_case_merges_words_but_not_codes():
    assert column(["Café", "Cafe\u0301", "CAFÉ", "tea"])[0].levels.names == ("Café", "tea")
    assert column(["Tea", "tea"], merge_case="none")[0].distinct == 2
    for codes in (["a", "A", "b"], ["aBc", "abC", "xYz", "XYz"]):
        found, notes = column(codes)
        assert found.distinct == len(codes)
        assert "case may matter" in notes


def test_a_version_number_does_not_settle_the_decimal_mark():
    text = "version;amount\n1.0;1.000\n2.1;2.037\n3.2;3.074\n"
    assert "“2.037” can be read in two ways" in said(read_text(text).notes)
    table = read_text(text, decimal=",")
    assert (table["amount"].numbers.tolist(), table["version"].numbers.tolist()) == ([1000, 2037, 3074], [1, 2.1, 3.2])
    assert "two ways" not in said(read_text("price;amount\n1,5;1.000\n2,25;2.037\n").notes)


def test_two_spellings_of_one_number_stay_apart_and_are_pointed_out():
    tagged = Lab.open(FILES / "version_codes.csv", nominal=["version", "icd"]).tagged
    assert [len(feature.levels) for feature in tagged.dataset.features] == [5, 4]
    assert tagged.table.frame(slice(2), ["version"])["version"].tolist() == ["1.1", "1.10"]
    assert "“1.1” / “1.10” and “1.2” / “1.20”" in said(tagged.notes)
    assert "spellings" not in said(Lab.open(FILES / "clean.csv", nominal=["amount"]).tagged.notes)


def test_long_ids_and_the_clock_stay_as_written():
    ids = ["-1582218195625938945", "-1582218195625938946"]
    assert set(column(ids)[0].levels.names) == set(ids)
    assert column(["2024-01-01 23:30:00-05:00"] * 2)[0].array()[0].as_py() == datetime(2024, 1, 1, 23, 30)


JOBS = ["cook", "?", "clerk", "N/A", "cook", "null", "clerk", "?"] * 5
CHURN = ["yes", "no", "no", "yes", "NA"] * 8
WITH_PLACEHOLDERS = File("jobs.csv", pd.DataFrame({"job": JOBS, "churn": CHURN}).to_csv(index=False).encode())


@pytest.mark.parametrize(
    "data", [WITH_PLACEHOLDERS, pd.DataFrame({"job": JOBS, "churn": CHURN})], ids=["file", "frame"]
)
@pytest.mark.parametrize(
    ("where", "missing", "classes", "kept"),
    [("target", (0, 8), 2, [20]), ("all", (20, 8), 2, []), ("none", (0, 0), 3, [28])],
)
def test_placeholders_are_counted_or_missing(data, where, missing, classes, kept):
    lab = Lab.open(data, target="churn", missing_placeholders=where)
    assert tuple(each.missing for each in lab.tagged.table) == missing
    assert (len(lab.dataset.target.classes), lab.dataset.rows) == (classes, 40 - missing[1])
    assert [each.facts["cells"] for each in lab.tagged.notes if "it is a level" in str(each)] == kept
    assert Recipe.from_json(lab.recipe.to_json()).reading.missing_placeholders == where


def test_a_placeholder_that_is_one_of_two_classes_stays():
    frame = pd.DataFrame({"c": list("abcd") * 5, "y": ["yes", "NA"] * 10})
    assert Lab.open(frame, target="y").dataset.target.classes == ("NA", "yes")


def test_a_saved_model_remembers_that_placeholders_are_missing(tmp_path):
    train = pd.DataFrame({"job": JOBS * 2, "churn": [int(job == "cook") for job in JOBS] + [0, 1, 1, 0] * 10})
    encoders.fit(train, "churn", missing_placeholders="all").save(tmp_path / "model.json")
    new = File("new.csv", b"job,n\n,1\n?,1\nNA,1\ncook,1\n")
    model = encoders.load(tmp_path / "model.json")
    empty, seen, never_seen, cook = model.predict(new, accept_changes=True)["probability"]
    assert empty == seen == never_seen != cook


@pytest.mark.parametrize(("name", "kind"), [("day", "date"), ("Datum", "date"), ("cost per day", "number")])
def test_day_numbers_are_dates_under_a_dates_name(name, kind):
    assert read_text(f"{name},c\n45294,a\n45303,b\n")[name].kind == kind


def test_a_minus_after_an_amount_but_not_after_a_grade():
    table = read_text("amount;grade\n" + "1.200,50-;2-\n3,25;1\n7,00 €-;3+\n" * 4)
    assert (table["amount"].numbers[:3].tolist(), table["grade"].kind) == ([-1200.5, 3.25, -7], "text")
