"""The encoded table, the workbook and the report."""

import io
import re
import sys

import altair as alt
import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import encoders
from encoders import DataWarning, Derivation
from encoders.present import downloads
from tests.helpers import FILES, shop

MARKUP = ["![x](http://127.0.0.1:9/x.png)", "</script><b>x</b>", "=1+1"]


@pytest.mark.parametrize("encoder", ["target", "leave_one_out", "catboost", "label"])
@pytest.mark.parametrize("copies", [1, 2])
def test_a_download_does_not_leak(encoder, copies):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "c": random.integers(700, size=1_500),
            "x": random.random(1_500),
            "y": random.integers(2, size=1_500),
        }
    )
    encoded = encoders.encode(pd.concat([frame] * copies).sort_values("y"), encoder, "y", nominal=["c"])
    assert roc_auc_score(encoded["y"], encoded["c"]) == pytest.approx(0.5, abs=0.06)


def test_labels_do_not_leak_a_rare_sorted_class():
    frame = pd.DataFrame({"c": np.arange(5_000) // 2, "y": [0] * 4_950 + [1] * 50})
    encoded = encoders.encode(frame, "label", "y", nominal=["c"])
    assert roc_auc_score(encoded["y"], encoded["c"]) == pytest.approx(0.5, abs=0.2)


def test_encoding_keeps_rows_in_order_and_applies_to_a_second_table():
    frame = pd.DataFrame(
        {"c": ["pear", "fig", "pear", "kiwi"], "x": [1.5, None, 3, 4], "y": [1, 0, None, 1]},
        index=[9, 8, 7, 6],
    )
    encoded = encoders.encode(frame, "label", "y")
    assert encoded["c"].to_dict() == {9: 0, 8: 1, 7: 0, 6: 2}
    assert encoded["x"].isna().tolist() == [False, True, False, False]
    second = pd.DataFrame({"X": [7, 8, 9], "c": ["KIWI", "plum", "pear"]})
    derived = (Derivation("band", "bins", ("x",), 2),)
    assert encoders.encode(frame, "count", apply_to=second, ignore="y", derived=derived).to_dict("list") == {
        "c": [1, 0, 2],
        "x": [7, 8, 9],
        "band": [1, 1, 1],
        "band_is_missing": [0, 0, 0],
    }
    with pytest.warns(DataWarning, match="“x” is missing"):
        assert encoders.encode(frame, "count", "y", apply_to=second[["c"]])["x"].isna().all()


def test_encoded_names_never_collide():
    frame = pd.DataFrame({"q": ["S", "T", "S"], "q_S": [1.5, 2, 3]})
    assert encoders.encode(frame, "one_hot").to_dict("list") == {
        "q_S_2": [1, 0, 1],
        "q_T": [0, 1, 0],
        "q_S": [1.5, 2, 3],
    }


def test_formulas_stay_text():
    frame = pd.DataFrame({"=name": ["=1+1", "@cmd", "-2+3", "-5", "plain"], "n": [-1.5] * 5})
    lines = downloads.frame_csv(frame).decode().splitlines()
    assert [line.split(",")[0].strip('"') for line in lines] == [
        "'=name",
        "'=1+1",
        "'@cmd",
        "'-2+3",
        "-5",
        "plain",
    ]
    book = openpyxl.load_workbook(
        io.BytesIO(encoders.compare(FILES / "markup_levels.csv", encoders="one_hot").workbook("one_hot"))
    )
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert set(MARKUP) <= {cell.value for cell in cells}
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


def test_the_report_is_small_offline_and_without_rows():
    frame = shop(300).rename(columns={"city": MARKUP[1]}).astype({"price": str})
    frame.loc[5, "price"] = "a private remark"
    analysis = encoders.compare(frame, "y", encoders="all", folds=2, repeats=1, jobs=1)
    report = analysis.report()
    assert len(report.encode()) < 500_000
    assert analysis.summary.headline in report
    assert "&lt;/script&gt;&lt;b&gt;x" in report
    assert not re.search(r"<b>|src=|href=\"(?!data:|#)|url\((?!#)|a private remark", report)
    assert downloads.image(analysis.charts["all_metrics"], "png").startswith(b"\x89PNG")
    assert analysis.judged(metric="f1").verdict.metric.title == "F1"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux is asked for the addresses")
def test_drawing_without_enough_addresses_is_refused_with_the_remedy(monkeypatch):
    monkeypatch.setattr(downloads, "_ADDRESSES_FOR_DRAWING", 2**62)
    downloads._require_address_space.cache_clear()
    with pytest.raises(encoders.InputError, match="ulimit -v"):
        downloads.image(alt.Chart(pd.DataFrame({"x": [1]})).mark_point(), "svg")
