import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoders.doubts import open_doubts
from encoders.lab.lab import Lab
from encoders.messages import InputError
from encoders.table.copies import find_copies
from encoders.table.suggesting.scales import recognise
from encoders.table.tags import Derivation
from sample_data import SAMPLES
from tests.helpers import FILES, REAL, dataset_of, needs_real_tables, said, sample_table, shop

SCALES = [
    ["very low", "Low", "medium", "HIGH"],
    ["Poor", "Fair", "Good", "Very Good", "Excellent"],
    ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"],
    ["XS", "S", "M", "L", "XXL"],
    list("ABCDEFG"),
    ["A1", "A2", "B1", "B5", "C3"],
    ["A+", "A", "A-", "B+", "C"],
    ["jan", "Feb", "March", "dec"],
    ["Mon", "Tues", "Thursday", "Sun"],
    ["<25", "25-34", "35-44", "65+"],
    ["Under $20,000", "$20,000 to $49,999", "$50k-$100k", "$100,000 or more"],
    ["< 1 year", "1 year", "2 years", "10+ years"],
    ["2", "4", "more"],
]


@given(st.sampled_from(SCALES).flatmap(lambda scale: st.tuples(st.just(scale), st.permutations([*scale, "unknown"]))))
def test_scales_are_put_in_order(case):
    scale, shuffled = case
    assert list(recognise(shuffled).order) == scale


@pytest.mark.parametrize(
    "levels",
    [
        ["C", "Q", "S"],
        ["A11", "A12", "A13"],
        ["red", "low", "high"],
        ["555-1234", "555-9876", "444-1000", "777-0001"],
        ["B-7", "A-12", "C-3"],
    ],
)
def test_labels_are_not_scales(levels):
    assert recognise(levels) is None


def test_roles_and_reasons():
    random, rows = np.random.default_rng(0), 3_000
    frame = shop(rows).assign(
        row=np.arange(rows),
        comment=[f"this is remark number {index} here" for index in range(rows)],
        constant="same",
        children=random.poisson(2, rows),
        loan=random.integers(1, 60, rows) * 500,
        mystery=random.choice(random.integers(100_000, 120_000, 200), rows, p=random.dirichlet(np.full(200, 0.4))),
        joined=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(900, size=rows), unit="D"),
        answer=lambda table: np.where(table["y"] == 1, "won", "lost"),
        paid=lambda table: np.where(table["y"] == 1, random.random(rows), np.nan),
        score=lambda table: table["y"] * 10 + random.random(rows),
    )
    tagged = Lab.open(frame).tagged
    assert tagged.tags.roles == {
        "size": "ordinal",
        "city": "nominal",
        "plan": "nominal",
        "price": "numeric",
        "y": "target",
        "row": "ignore",
        "comment": "text",
        "constant": "ignore",
        "children": "numeric",
        "loan": "numeric",
        "mystery": "nominal",
        "joined": "time",
        "joined (weekday)": "ordinal",
        "joined (month)": "ordinal",
        "joined (day of year)": "numeric",
        "joined (days elapsed)": "numeric",
        "answer": "ignore",
        "paid": "ignore",
        "score": "ignore",
    }
    assert "give the target away" in tagged.reasons["paid"]
    brought_back = Lab.open(frame, nominal=["answer"]).tagged
    assert brought_back.tags.roles["answer"] == "nominal"
    assert "leak:answer" in [each.key for each in open_doubts(brought_back.notes)]


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_the_task_is_suggested(task):
    assert Lab.open(shop(task=task)).tagged.tags.task == task


def test_orders_are_checked_and_unknown_has_no_rank():
    frame = pd.DataFrame({"size": ["S", "M", "L", "unknown"] * 3})
    tags = Lab.open(frame, ordinal={"size": ["L", "M", "S", "XS"]}).tagged.tags
    assert (tags.orders["size"], tags.unranked["size"]) == (("L", "M", "S", "XS"), ("unknown",))
    with pytest.raises(InputError, match="leaves out “L”"):
        Lab.open(frame, ordinal={"size": ["S", "M"]})


def test_unusable_targets_are_refused_or_counted():
    with pytest.raises(InputError, match="has one value"):
        _ = Lab.open(FILES / "one_class.csv", target="bought").dataset
    frame = shop(task="multiclass")
    frame.loc[:2, "y"], frame.loc[3, "y"] = None, "dodo"
    dataset = dataset_of(frame)
    assert dataset.rows == len(frame) - 4
    assert "3 rows without a target" in said(dataset.notes)


def test_a_stray_word_in_a_numeric_target_is_no_class():
    frame = shop().astype({"y": str})
    frame.loc[0, "y"] = "pending"
    dataset = dataset_of(frame)
    assert (dataset.rows, dataset.target.classes) == (599, ("0", "1"))


def test_derived_columns():
    frame = pd.DataFrame(
        {
            "cabin": ["C85", "B42", None, "C123"],
            "when": ["2024-02-29 13:05", "2023-12-31 00:10", None, "2024-01-01 23:59"],
            "age": [1, 2, 3, 4],
            "port": ["Q", "S", "S", "C"],
        }
    )
    derived = [Derivation(kind, kind, ("when",)) for kind in ("weekday", "month", "hour")]
    derived += [Derivation("deck", "prefix", ("cabin",)), Derivation("band", "bins", ("age",), 2)]
    derived += [Derivation(kind, kind, ("deck", "port")) for kind in ("joint", "highest_index")]
    tagged = Lab.open(frame, derived=tuple(derived), guess_target=False).tagged
    assert tagged.table.frame().iloc[:, 5:].fillna("-").to_dict("list") == {
        "weekday": ["Thursday", "Sunday", "-", "Monday"],
        "month": ["February", "December", "-", "January"],
        "hour": ["13:00", "00:00", "-", "23:00"],
        "deck": ["C", "B", "-", "C"],
        "band": ["up to 2", "up to 2", "over 2", "over 2"],
        "joint": ["C × Q", "B × S", "(missing) × S", "C × C"],
        "highest_index": ["deck", "port", "port", "deck"],
    }
    assert tagged.tags.orders["band"] == ("up to 2", "over 2")
    with pytest.raises(InputError, match="name of its own"):
        Lab.open(frame, derived=(Derivation("age", "prefix", ("cabin",)),))


def test_a_column_made_from_the_target_is_ignored():
    tagged = Lab.open(shop(task="regression"), target="y", derived=(Derivation("band", "bins", ("y",), 3),)).tagged
    assert tagged.tags.roles["band"] == "ignore"


def test_copies_are_told_from_coincidence():
    table = shop(800)
    assert find_copies(dataset_of(pd.concat([table, table]))).max() + 1 == len(table.drop_duplicates())
    assert find_copies(dataset_of(table.drop(columns="price"))) is None


@pytest.mark.parametrize("name", SAMPLES)
def test_samples_arrive_tagged(name):
    tagged = Lab.open(sample_table(name), **SAMPLES[name].tags).tagged
    assert tagged.dataset.features
    assert tagged.dataset.required_target.name == SAMPLES[name].tags["target"]
    assert ("synthetic" in SAMPLES[name].title) == SAMPLES[name].synthetic


@needs_real_tables
@pytest.mark.parametrize(
    ("file", "target", "categorical", "ignored"),
    [
        ("credit_risk_dataset.csv", "loan_status", 4, []),
        ("german.data", "column_21", 13, []),
        ("breast-cancer-wisconsin.data", "column_11", 0, ["column_1"]),
        ("titanic_train.csv", "Survived", 5, ["PassengerId"]),
        ("talkingdata_train_sample.csv", "is_attributed", 6, ["attributed_time"]),
        ("BTC-USD.csv", "Volume", 2, []),
        ("amazon_access_train.csv", "ACTION", 9, []),
        ("adult.data", "column_15", 8, []),
        ("bank-additional.csv", "y", 11, []),
        ("car.data", "column_7", 6, []),
        ("employee_salaries.csv", "current_annual_salary", 8, []),
    ],
)
def test_real_tables_need_no_options(file, target, categorical, ignored):
    tags = Lab.open(REAL / file).tagged.tags
    assert (tags.target, len(tags.having("nominal", "ordinal")), tags.having("ignore")) == (
        target,
        categorical,
        ignored,
    )
