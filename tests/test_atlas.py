"""The atlas is whole and can be made again, and what the product recommends agrees with it."""

import re

import numpy as np
import pandas as pd
import pytest

from benchmarks import atlas
from benchmarks.real_tables import TWENTY, RealTable
from encoders.insight.default_set import ALWAYS
from encoders.lessons.atlas import FOLDER, FOLDS, MODELS, MOST_ROWS, conclusions, losses, record, standings, tables
from encoders.methods.catalogue import CATALOGUE, SETS
from tests.helpers import run

SCORES = pd.read_csv(FOLDER / "atlas_scores.csv")
MARGIN = 0.005
MODEL_WORDS = {"logistic": r"linear model|regression", "lightgbm": r"tree|boost"}
MANY_LEVELS = r"many levels|many-level|thousands of levels|any number of levels|id-like|id columns"


def test_every_table_model_and_encoder_has_scores_or_a_reason():
    found = SCORES.set_index(["table", "model", "encoder"])
    assert sorted(found.index) == sorted(
        pd.MultiIndex.from_product([[each.name for each in TWENTY], list(MODELS), list(CATALOGUE)])
    )
    assert (found[FOLDS].notna().all(axis=1) != found["skipped"].notna()).all()
    assert tables()[["table", "credit"]].to_numpy().tolist() == [[each.name, each.credit] for each in TWENTY]


def test_no_fit_broke_down():
    assert SCORES[FOLDS].min(axis=None) > 0


def test_a_shipped_result_is_what_a_comparison_gives():
    """Diamonds is a sample, so this needs none of the real files."""
    dataset = next(each for each in TWENTY if each.name == "diamonds").open().dataset.sample(MOST_ROWS)
    shipped = SCORES.query("table == 'diamonds' and model == 'logistic'").set_index("encoder")
    for result in run(dataset, ["one_hot", "ordinal", "label", "m_estimate"], split=atlas.SETTINGS.split).contenders:
        np.testing.assert_allclose(shipped.loc[result.id, FOLDS].tolist(), result.fold_scores("r2"), atol=1e-4)


def test_the_command_resumes_and_says_what_it_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(atlas, "TWENTY", [RealTable("penguins", "sex", "Palmer Station")])
    monkeypatch.setattr(atlas, "MODELS", ("logistic", "knn"))
    monkeypatch.setattr(atlas, "MOST_DENSE_COLUMNS", 10)
    for names in (["count", "quantile"], ["count", "quantile", "hashing", "one_hot"]):
        monkeypatch.setattr(atlas, "CATALOGUE", {name: CATALOGUE[name] for name in names})
        atlas.main(tmp_path)
    made = pd.read_csv(tmp_path / "atlas_scores.csv").query("model == 'knn'").set_index("encoder")
    assert made.index.tolist() == names
    assert made.loc[["count", "one_hot"], FOLDS].min(axis=None) > 0.8
    assert "continuous target" in made.loc["quantile", "skipped"]
    assert "stops at 10" in made.loc["hashing", "skipped"]


@pytest.mark.parametrize("band", [None, "few", "some", "many"])
@pytest.mark.parametrize("model", MODELS)
def test_the_sentences_follow_the_filters_and_name_the_top_of_the_chart(model, band):
    chosen = tables().query("band == @band")["table"] if band else tables()["table"]
    means = SCORES.query("model == @model").set_index(["table", "encoder"])[FOLDS].mean(axis=1).unstack().loc[chosen]
    gaps = means.rsub(means.max(axis=1), axis=0).dropna(axis=1)  # of the encoders that ran on every table
    near, found = (gaps <= MARGIN).sum(), standings(model, band)
    headline, one_hot, extremes = conclusions(found, model)
    assert near[found.index[0]] == near.max()
    assert headline.startswith(f"Under {MODELS[model]}, {found['title'].iloc[0]}")
    assert headline.endswith(f"on {near.max()} of {len(chosen)} tables.")
    assert f"on {near['one_hot']}, and lost {gaps['one_hot'].max():.3f} at worst" in one_hot
    assert re.findall(r"\d\.\d+", extremes) == [f"{gaps.max().min():.3f}", f"{gaps.max().max():.3f}"]
    assert band or f"{near['one_hot']} under {MODELS[model]}" in record("one_hot")


@pytest.mark.parametrize("encoders", [SETS["quick"], ALWAYS], ids=["quick", "default"])
def test_the_quick_set_holds_a_winner(encoders):
    members = losses().query("model == 'logistic' and encoder in @encoders")
    assert members.groupby("table")["loss"].min().mean() < MARGIN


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
