"""The atlas is whole and can be made again, and what the product recommends agrees with it."""

import re

import numpy as np
import pandas as pd
import pytest

from benchmarks import atlas
from benchmarks.real_tables import TWENTY, RealTable
from encoders.experiment.settings import Judging
from encoders.insight.default_set import ALWAYS
from encoders.insight.verdict import judge
from encoders.lessons.atlas import results, words
from encoders.lessons.atlas.results import FOLD_COLUMNS, MODELS, losses, scores, standings, summary, tables
from encoders.methods.catalogue import CATALOGUE, SETS
from tests.helpers import run

MARGIN = 0.005
MODEL_WORDS = {"logistic": r"linear model|regression", "lightgbm": r"tree|boost"}
MANY_LEVELS = r"many levels|many-level|thousands of levels|any number of levels|id-like|id columns"


def test_every_table_model_and_encoder_has_scores_or_a_reason():
    found = scores().set_index(["table", "model", "encoder"])
    assert sorted(found.index) == sorted(
        pd.MultiIndex.from_product([[each.name for each in TWENTY], MODELS, CATALOGUE])
    )
    assert (found[FOLD_COLUMNS].notna().all(axis=1) != found["skipped"].notna()).all()
    assert tables()[["table", "credit"]].to_numpy().tolist() == [[each.name, each.credit] for each in TWENTY]


def test_no_fit_broke_down():
    assert scores()[FOLD_COLUMNS].min(axis=None) > 0


def test_a_shipped_result_is_what_a_comparison_gives():
    """Diamonds is a sample, so this needs none of the real files."""
    dataset = next(each for each in TWENTY if each.name == "diamonds").open()[0].dataset.sample(results.MOST_ROWS)
    shipped = standings("logistic").query("table == 'diamonds'").set_index("encoder")
    encoders = ["one_hot", "thermometer", "ordinal", "label", "m_estimate"]
    verdict = judge(run(dataset, encoders, split=atlas.SETTINGS.split), Judging())
    for place in verdict.places:
        np.testing.assert_allclose(
            shipped.loc[place.result.id, FOLD_COLUMNS].tolist(), place.result.fold_scores("r2"), atol=1e-4
        )
    assert (verdict.place("label").standing, shipped.loc["label", "behind"]) == ("behind", True)
    assert (verdict.place("one_hot").standing != "behind", shipped.loc["one_hot", "near"]) == (True, True)


def test_the_command_resumes_and_says_what_it_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(atlas, "TWENTY", [RealTable("penguins", "sex", "Palmer Station")])
    monkeypatch.setattr(atlas, "MODELS", ("logistic", "knn"))
    monkeypatch.setattr(atlas, "MOST_DENSE_COLUMNS", 10)
    for names in (["count", "quantile"], ["count", "quantile", "hashing", "one_hot"]):
        monkeypatch.setattr(atlas, "CATALOGUE", {name: CATALOGUE[name] for name in names})
        atlas.main(tmp_path)
    made = pd.read_csv(tmp_path / "scores.csv").query("model == 'knn'").set_index("encoder")
    assert made.index.tolist() == names
    assert made.loc[["count", "one_hot"], FOLD_COLUMNS].min(axis=None) > 0.8
    assert "continuous target" in made.loc["quantile", "skipped"]
    assert "stops at 10" in made.loc["hashing", "skipped"]


def test_the_sentences_state_the_figures():
    means = scores().dropna(subset=FOLD_COLUMNS).set_index(["model", "table", "encoder"])[FOLD_COLUMNS].mean(axis=1)
    most_near, cost, levels = words.conclusions()
    for model, name in words.MODEL_NAMES.items():
        wide = means[model].unstack()
        gaps = wide.rsub(wide.max(axis=1), axis=0)
        near = (gaps <= MARGIN).sum()
        title, count = re.search(rf"(?:than |, |and )([A-Z][^,0-9]*?) under {name} \((\d+) of 20", most_near).groups()
        assert int(count) == near[gaps.count() == 20].max() == near.rename(lambda each: CATALOGUE[each].title)[title]
        assert f"{gaps.max(axis=1).median():.3f} under {name}" in cost
        assert f"{near['one_hot']} under {name}" in words.record("one_hot")
        assert summary(model).loc["label", "worst_loss"] == pytest.approx(gaps["label"].max())
        if model == "logistic":
            many = tables().query("most_levels > 100")["table"]
            assert f"and {gaps.loc[many, 'one_hot'].mean():.3f} with over 100 levels" in levels


@pytest.mark.parametrize("encoders", [SETS["quick"], ALWAYS], ids=["quick", "default"])
def test_the_quick_set_holds_a_winner(encoders):
    for model in MODELS:
        members = standings(model)[standings(model)["encoder"].isin(encoders)].groupby("table")
        assert not members["behind"].all().any(), model
        if model == "logistic":
            assert members["loss"].min().mean() < MARGIN


def excess_loss(encoder, model, advice):
    """Its mean loss less that of the median encoder, on the tables that the advice is about."""
    rows = losses()[losses()["model"] == model]
    if re.search(MANY_LEVELS, advice):
        rows = rows[rows["band"] == "many"]
    wide = rows.pivot(index="table", columns="encoder", values="loss").dropna(subset=encoder)
    return wide[encoder].mean() - wide.dropna(axis=1).mean().median()


def models_named(advice):
    return [model for model, pattern in MODEL_WORDS.items() if re.search(pattern, advice)]


@pytest.mark.parametrize("encoder", CATALOGUE)
def test_use_it_for_agrees_with_the_atlas(encoder):
    """It does about as well as the median encoder, or better, under each model named, or else under some model."""
    use = CATALOGUE[encoder].use.lower()
    excess = {model: excess_loss(encoder, model, use) for model in MODELS}
    if models_named(use):
        assert max(excess[model] for model in models_named(use)) <= MARGIN / 2, excess
    elif re.search(MANY_LEVELS, use):
        assert min(excess.values()) <= MARGIN / 2, excess


@pytest.mark.parametrize("encoder", [name for name, entry in CATALOGUE.items() if models_named(entry.avoid.lower())])
def test_avoid_it_for_agrees_with_the_atlas(encoder):
    avoid = CATALOGUE[encoder].avoid.lower()
    assert min(excess_loss(encoder, model, avoid) for model in models_named(avoid)) > 0
