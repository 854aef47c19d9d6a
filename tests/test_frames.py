"""pandas, Polars and Arrow frames: their types are believed, by every way in."""

import io
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import encoders
from encoders import InputError, TableEncoder
from encoders.lab import encoded
from encoders.table.reading import File
from tests.helpers import REAL, needs_real_tables, shop


def typed_frame():
    rows = np.arange(40)
    return pd.DataFrame(
        {
            "id": [f"c-{row}" for row in rows],
            "money": [Decimal(int(row)) / 10 for row in rows % 7],
            "when": pd.date_range("2024-01-01", periods=40, tz="Asia/Tokyo"),
            "code": pd.Categorical(rows % 3 * 10),
            "tier": pd.Categorical.from_codes(rows % 3, ["top", "base", "mid"], ordered=True),
            "zip": (rows % 2 + 10_000).astype(str),
            "tags": [["red", "blue"], ["red"], [], ["blue"]] * 10,
        }
    )


@pytest.mark.parametrize("library", ["pandas", "polars", "arrow", "parquet"])
def test_every_way_in_believes_a_frames_types(library):
    frame, stored = typed_frame(), io.BytesIO()
    frame.to_parquet(stored)
    data = {
        "pandas": lambda: frame,
        "polars": lambda: pl.from_pandas(frame.astype({"code": str, "tier": str})).cast(
            {"code": pl.Categorical, "tier": pl.Enum(["top", "base", "mid"])}
        ),
        "arrow": lambda: pa.Table.from_pandas(frame),
        "parquet": lambda: File("t.parquet", stored.getvalue()),
    }[library]()
    mix = {"tier": "ordinal", "tags": "multi_hot"}
    found = encoders.encode(data, "my_mix", mix=mix)
    names = [
        "money",
        "code_0",
        "code_10",
        "code_20",
        "tier",
        "zip_10000",
        "zip_10001",
        "tags_(missing)",
        "tags_blue",
        "tags_red",
    ]
    assert [name for name in found if not name.startswith("when")] == names
    assert found[names].iloc[1].tolist() == [0.1, 0, 1, 0, 1, 0, 1, 0, 0, 1]
    assert found["when"][0] == pd.Timestamp("2024-01-01")
    if library != "parquet":
        transformer = TableEncoder(mix, ignore=["id", "when"])
        np.testing.assert_array_equal(transformer.fit_transform(data), found[names])
        assert list(transformer.get_feature_names_out()) == names


def test_the_transformer_takes_a_lazy_frame_and_any_frame_after_an_array():
    frame = pl.DataFrame({"a": ["u", "v", "u"], "b": [0.5, 1.5, 2.5]})
    expected = [[0.5, 1, 0], [1.5, 0, 1], [2.5, 1, 0]]
    assert TableEncoder().fit(frame.lazy()).transform(frame.lazy()).tolist() == expected
    for named in (frame, frame.to_arrow(), frame.to_pandas()):
        with pytest.warns(UserWarning, match="fitted without feature names"):
            assert TableEncoder().fit(frame.to_numpy()).transform(named).tolist() == expected


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.record_batch])
def test_a_null_among_a_lists_items_is_left_out(make):
    found = encoders.encode(make({"tags": [["a", None], ["b"], ["a", "b"]] * 4}), "multi_hot")
    assert found[:3].to_dict("list") == {"tags_a": [1, 0, 1], "tags_b": [0, 1, 1]}


def test_list_items_may_hold_commas():
    frame = pd.DataFrame({"been": [["Paris, TX", "Rome, GA"], ["Paris, TX"], ["Rome, GA"]] * 4})
    assert list(encoders.encode(frame, "multi_hot")) == ["been_Paris, TX", "been_Rome, GA"]


def test_the_transformer_finds_columns_by_name():
    frame = pl.DataFrame({"a": ["u", "v", "u"], "b": ["p", "p", "q"]})
    fitted = TableEncoder().fit(frame)
    expected = [[1, 0, 1, 0], [0, 1, 1, 0], [1, 0, 0, 1]]
    assert fitted.transform(frame.select("b", "a").with_columns(extra=1)).tolist() == expected
    assert TableEncoder(nominal=[0]).fit_transform(np.array([[7, 1.5], [9, 2.5]])).tolist() == [
        [1.5, 1, 0],
        [2.5, 0, 1],
    ]
    with pytest.raises(InputError, match="no column at position 2"):
        TableEncoder(nominal=[2]).fit(np.ones((3, 2)))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (np.array([0.1, 1 / 3, 0.7]), np.array([0.7, 1 / 3], np.float32)),
        (np.array([0.1, 1 / 3, 0.7], np.float32), np.array([0.7, 1 / 3])),
        (["1.0", "2.0", "3.0"], [3, 2]),
        ([1, 2, 3], ["3.0", "02"]),
    ],
)
def test_levels_match_across_types(first, second):
    fitted = TableEncoder("ordinal", nominal=["c"]).fit(pd.DataFrame({"c": first}))
    assert fitted.transform(pd.DataFrame({"c": second})).ravel().tolist() == [2, 1]


@needs_real_tables
def test_the_transformer_reads_telco_as_encode_does():
    X = pd.read_csv(REAL / "Telco-Customer-Churn.csv")
    expected, y = encoders.encode(X, "m_estimate", "Churn", positive="Yes").drop(columns="Churn"), X.pop("Churn")
    found = TableEncoder("m_estimate").set_output(transform="pandas").fit_transform(X, y)
    pd.testing.assert_frame_equal(found[expected.columns].mask(expected.isna()), expected)


def test_a_last_batch_without_a_target(monkeypatch):
    monkeypatch.setattr(encoded, "_CELLS_PER_BATCH", 50)
    frame = shop(60).astype({"y": float})
    frame.loc[40:, "y"] = np.nan
    assert encoders.encode(frame, "count", "y")["y"].isna().sum() == 20
