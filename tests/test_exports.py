"""The transformer, the script, the settings file, downloads and the report."""

import doctest
import io
import json
import pickle
import re
import runpy
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import encoders
from encoders import DataWarning, Derivation, InputError, TableEncoder, transformer
from encoders.methods.catalogue import CATALOGUE
from encoders.present import downloads
from encoders.work.recipe import Recipe
from tests.helpers import FILES, ROOT, SIZES, shop

MARKUP = ["![x](http://127.0.0.1:9/x.png)", "</script><b>x</b>", "=1+1"]


@parametrize_with_checks([TableEncoder(), TableEncoder("count", nominal=["x0"])])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_transformers_example():
    assert doctest.testmod(transformer) == (0, 2)


@pytest.mark.parametrize("encoder", [*CATALOGUE, "rule_mix", "best_mix", {"city": "woe", "plan": "drop"}], ids=str)
def test_the_transformer_clones_pickles_and_names(encoder):
    frame = shop(200, "regression" if encoder in ("quantile", "summary") else "binary", gaps=True)
    X, y = frame.drop(columns="y"), frame["y"]
    fitted = clone(TableEncoder(encoder, ordinal={"size": SIZES})).set_output(transform="pandas")
    trained = fitted.fit_transform(X, y)
    new = X.tail(20).assign(city="Atlantis", size="XXL")
    restored = pickle.loads(pickle.dumps(fitted)).transform(new)
    pd.testing.assert_frame_equal(restored, fitted.transform(new))
    assert list(restored.columns) == list(trained.columns) == list(fitted.get_feature_names_out())
    assert list(restored.index) == list(new.index)
    assert np.isfinite(restored).all(axis=None)


def test_the_transformer_matches_numbers_by_value():
    fitted = TableEncoder("ordinal", nominal=["code"]).fit(pd.DataFrame({"code": [10, 2, 7]}))
    assert fitted.transform(pd.DataFrame({"code": [7.0, 10.0, np.nan]})).ravel().tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("binary", {"encoders": "target"}),
        (
            "binary",
            {
                "encoders": "my_mix",
                "mix": {"city": "catboost", "size": "helmert"},
                "group": "shop",
                "balance_classes": True,
            },
        ),
        ("regression", {"encoders": "my_mix", "mix": {"price": "curve", "city": "target"}, "log_target": True}),
        ("binary", {"encoders": "best_mix", "scaling": "z_score", "c": 0.3}),
        ("binary", {"encoders": "label", "model": "forest", "holdout": 0.3, "balance_classes": True}),
        ("regression", {"encoders": "one_hot", "model": "lightgbm", "trees": 10, "holdout": 0.3, "nominal": ["shop"]}),
        ("multiclass", {"encoders": "binary", "model": "knn", "holdout": 0.3, "balance_classes": True}),
        ("binary", {"encoders": "one_hot", "model": "boosting", "holdout": 0.3, "nominal": ["shop"]}),
        (
            "multiclass",
            {
                "encoders": "woe",
                "time": "day",
                "gap": 2.0,
                "derived": (Derivation("band", "bins", ("price",), 3),),
            },
        ),
        ("binary", {"encoders": "leave_one_out", "metric": "ks"}),
        ("binary", {"encoders": "one_hot", "c": "auto", "group": "shop", "metric": "f1", "threshold": 0.3}),
        ("binary", {"encoders": "one_hot", "c": "inf", "nominal": ["day"]}),
        ("binary", {"encoders": "count", "model": "mlp", "balance_classes": True, "epochs": 5, "metric": "log_loss"}),
        (
            "regression",
            {
                "encoders": "m_estimate",
                "metric": "mean_absolute_error",
                "pool_below": 30,
                "seed": 5,
                "imputation": "mean",
            },
        ),
    ],
)
def test_the_script_and_the_settings_give_the_same_scores(task, options, tmp_path, monkeypatch, capsys):
    frame = (
        shop(400, task, gaps=True)
        .assign(shop=np.arange(400) % 25, day=np.arange(400) // 4)
        .rename(columns={"plan": "it's '''{plan}\"\"\""})
    )
    frame.loc[:19, "size"] = "unknown"
    file = tmp_path / "shop.csv"
    frame.to_csv(file, index=False, sep=";")
    analysis = encoders.compare(file, "y", folds=3, repeats=1, jobs=1, **options)
    score = analysis.verdict.leader.score

    (tmp_path / "settings.json").write_text(analysis.recipe.to_json())
    again = encoders.compare(file, settings=tmp_path / "settings.json", jobs=1)
    assert again.verdict.leader.score == pytest.approx(score, abs=1e-9)
    (tmp_path / "pipeline.py").write_text(analysis.script())
    monkeypatch.setattr(sys, "argv", ["pipeline.py", str(file), str(file)])
    pipeline = runpy.run_path(tmp_path / "pipeline.py")["pipeline"]
    first, *predicted = capsys.readouterr().out.splitlines()
    assert first.startswith(analysis.verdict.metric.title.replace("²", "2"))
    assert float(first.split()[-1]) == pytest.approx(score, abs=1e-4)
    expected = analysis.fit().predict(file).iloc[:, -1]
    np.testing.assert_allclose([float(line.split(",")[-1]) for line in predicted], expected, atol=1e-3)
    raw = pd.read_csv(file, sep=";").iloc[:, ::-1].assign(extra=1)
    np.testing.assert_array_equal(pipeline.predict(raw), pipeline.predict(file))


def test_the_script_matches_without_a_penalty_on_rare_levels(tmp_path, monkeypatch, capsys):
    file = tmp_path / "titanic.csv"
    file.write_bytes(b"\n".join((ROOT / "sample_data" / "titanic.csv").read_bytes().splitlines()[::3]))
    analysis = encoders.compare(file, "survived", encoders="one_hot", c="inf", folds=3, repeats=1, jobs=1)
    (tmp_path / "pipeline.py").write_text(analysis.script(file=str(file)))
    monkeypatch.setattr(sys, "argv", ["pipeline.py"])
    runpy.run_path(tmp_path / "pipeline.py")
    assert float(capsys.readouterr().out.split()[-1]) == pytest.approx(analysis.verdict.leader.score, abs=1e-4)


def test_no_script_for_a_skipped_encoder():
    analysis = encoders.compare(shop(), "y", encoders=["one_hot"], repeats=1)
    with pytest.raises(InputError, match="needs a continuous target"):
        analysis.script("quantile")


def test_settings_of_format_1_open_whole():
    stored = (FILES / "settings_format_1.json").read_text(encoding="utf-8")
    opened = json.loads(Recipe.from_json(stored).to_json())
    earlier, now = (
        pd.json_normalize(each).iloc[0].drop("encoder_lab_settings") for each in (json.loads(stored), opened)
    )
    assert earlier.to_dict().items() <= now.to_dict().items()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("not json", "not JSON"),
        ('{"encoder_lab_settings": 1, "settings": {"encoders": ["magic"]}}', "no encoder “magic”"),
        ("[1]", "no Encoder Lab settings"),
        ('{"encoder_lab_settings": 99}', "Upgrade"),
        ('{"encoder_lab_settings": 1, "settings": {"model": {"kind": "os.system"}}}', "settings.model.kind"),
        ('{"encoder_lab_settings": 1, "settings": {"split": {"fold": 3}}}', "settings.split.fold"),
        ('{"encoder_lab_settings": 1, "settings": {"split": {"folds": 1}}}', "Folds must be"),
    ],
)
def test_bad_settings_are_refused(content, said):
    with pytest.raises(InputError, match=said):
        Recipe.from_json(content)


def test_settings_for_another_table_name_the_columns(tmp_path):
    (tmp_path / "settings.json").write_text(encoders.compare(shop(), "y", encoders="count", repeats=1).recipe.to_json())
    with pytest.raises(InputError, match="lacks “city”; the settings do not know “town”"):
        encoders.compare(shop().rename(columns={"city": "town"}), settings=tmp_path / "settings.json")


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


def test_the_report_is_small_inert_and_without_rows():
    frame = shop(300).rename(columns={"city": MARKUP[1]}).astype({"price": str})
    frame.loc[5, "price"] = "a private remark"
    analysis = encoders.compare(frame, "y", encoders="all", folds=2, repeats=1, jobs=1)
    report = analysis.report()
    assert len(report.encode()) < 500_000
    assert analysis.summary.headline in report
    assert "&lt;/script&gt;&lt;b&gt;x" in report
    assert not re.search(r"<script|<b>|src=|href=\"(?!data:)|url\((?!#)|a private remark", report)
    assert downloads.image(analysis.charts["all_metrics"], "png").startswith(b"\x89PNG")
    assert analysis.judged(metric="f1").verdict.metric.title == "F1"
