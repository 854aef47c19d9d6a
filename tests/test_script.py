"""The generated script gives the comparison's scores."""

import io
import runpy
import sys

import numpy as np
import pandas as pd
import pytest

import encoders
from encoders import Derivation, InputError
from tests.helpers import ROOT, shop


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
    output, errors = capsys.readouterr()
    first, predicted = errors.splitlines()[0], pd.read_csv(io.StringIO(output))
    assert first.startswith(analysis.verdict.metric.title.replace("²", "2"))
    assert float(first.split()[-1]) == pytest.approx(score, abs=1e-4)
    expected = analysis.fit().predict(file)
    assert list(predicted) == list(expected)
    np.testing.assert_allclose(predicted.iloc[:, -1], expected.iloc[:, -1], atol=1e-3)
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


def test_the_script_writes_ids_and_stops_where_predict_stops(tmp_path, monkeypatch, capsys):
    train, new, script = (tmp_path / name for name in ("train.csv", "new.csv", "pipeline.py"))
    frame = shop(300).assign(customer=[f"c{row}" for row in range(300)])
    frame.to_csv(train, index=False)
    script.write_text(encoders.compare(train, "y", encoders="one_hot", folds=2, repeats=1, jobs=1).script())
    monkeypatch.setattr(sys, "argv", ["pipeline.py", str(train), str(train)])
    runpy.run_path(script)
    assert pd.read_csv(io.StringIO(capsys.readouterr().out))["customer"].equals(frame["customer"])
    frame.assign(size="XL").to_csv(new, index=False)
    monkeypatch.setattr(sys, "argv", ["pipeline.py", str(train), str(new)])
    with pytest.raises(SystemExit, match="100% of rows are “XL”"):
        runpy.run_path(script)
    assert not capsys.readouterr().out


def test_the_script_sees_codes_for_missing(tmp_path, monkeypatch, capsys):
    frame = shop(600)
    frame.loc[(frame.index < 200) & (frame["y"] == 1), "price"] = -999
    frame.loc[frame.index > 540, "price"] = -998
    frame.to_csv(tmp_path / "shop.csv", index=False)
    analysis = encoders.compare(tmp_path / "shop.csv", "y", encoders="one_hot", folds=2, repeats=1, jobs=1)
    (tmp_path / "pipeline.py").write_text(analysis.script(file=str(tmp_path / "shop.csv")))
    monkeypatch.setattr(sys, "argv", ["pipeline.py"])
    runpy.run_path(tmp_path / "pipeline.py")
    assert float(capsys.readouterr().out.split()[-1]) == pytest.approx(analysis.verdict.leader.score, abs=1e-4)
