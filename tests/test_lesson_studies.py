"""The replays, their recorded results, and the claims that are read from either."""

from dataclasses import replace

import pytest
from scipy import stats

from benchmarks.replays import page, walk_p_value
from encoders.lessons.candles import candle_table
from encoders.lessons.claims import bar_p_value, by_chance, claims
from encoders.lessons.studies import STUDIES, recorded, recorded_walks, replay
from encoders.table.reading import read_table
from sample_data import synthetic
from sample_data.synthetic import random_walk
from tests.helpers import REAL, ROOT, needs_real_tables, sample_table


def holding(study, figures):
    return [claim.holds for claim in claims(study, figures)]


def test_the_published_wisconsin_accuracies(monkeypatch):
    study = STUDIES["wisconsin"]
    monkeypatch.setitem(STUDIES, "wisconsin", replace(study, published={"regression": study.published["regression"]}))
    figures = replay(sample_table("wisconsin"), "wisconsin")
    table = figures["Accuracies"].set_index("Model and representation")
    rows = [f"Regression: {name}" for name in ("as is", "thermometer", "one-hot", "binary")]
    assert (100 * table.loc[rows, "Ours, training rows"]).round(1).tolist() == [96.9, 100, 100, 97.6]
    assert table.loc[rows, "Ours, held out"].idxmax() == "Regression: as is"
    assert holding("wisconsin", figures) == [True, True, False]


def test_the_seventeen_encoders_are_replayed():
    figures = replay(read_table(synthetic.loans(500)), "seventeen")
    assert [len(table.dropna()) for table in figures.values()] == [17, 17]
    last = figures["All rows, repeated folds"]["Encoder"].iloc[-1]
    assert f"Under repeated folds, {last} is last" in claims("seventeen", figures)[1].ours


def test_the_order_of_the_decks_holds_on_the_real_file_and_not_on_the_sample():
    assert holding("titanic", recorded("titanic")) == [True, True, True]
    assert holding("titanic", replay(sample_table("titanic"), "titanic")) == [True, True, False]


@pytest.mark.parametrize(
    ("study", "row", "column", "value", "claim"),
    [
        ("seventeen", "Gray", "Our accuracy", 0.99, 0),
        ("seventeen", "Label", "Our accuracy", 0.5, 1),
        ("seventeen", "Helmert", "Our accuracy", 0.85, 2),
        ("titanic", "sex", "Our order", "female, male", 0),
        ("candles", "p-value, bar", "Ours", 0.001, 0),
        ("candles", "p-value, pattern", "Ours", 0.013, 2),
        ("clicks", "Group entropy", "Our ROC AUC", 0.9, 1),
        ("german", "Regression: sigmoid", "Ours, held out", 0.7, 0),
        ("german", "Regression: one-hot", "Ours, training rows", 0.7, 1),
        ("german", "Regression: one-hot", "Ours, held out", 0.8, 2),
    ],
)
def test_a_claim_turns_with_its_figure(study, row, column, value, claim):
    changed = {title: table.copy() for title, table in recorded(study).items()}
    for table in changed.values():
        if column in table:
            table.loc[table.iloc[:, 0] == row, column] = value
    before, after = holding(study, recorded(study)), holding(study, changed)
    assert [index for index, held in enumerate(before) if held != after[index]] == [claim]


def test_about_one_random_walk_in_twenty_looks_significant():
    assert stats.kstest(recorded_walks(), "uniform").pvalue > 0.01
    assert "Of 4 random walks, which have nothing to find, 50.0%" in by_chance([0.013, 0.05, 0.051, 0.9])
    for seed, p_value in enumerate(recorded_walks()[:4]):
        bars = candle_table(random_walk(seed)).groupby("bar")["next_return"]
        assert p_value == pytest.approx(stats.mannwhitneyu(*(returns for _, returns in bars)).pvalue, abs=0.05)
    assert walk_p_value(1) == pytest.approx(recorded_walks()[1], abs=1e-4)
    stand_in = replay(sample_table("candles"), "candles")
    assert bar_p_value(stand_in) == pytest.approx(recorded_walks()[0], abs=0.003)


def test_the_page_of_replays_shows_what_was_recorded():
    assert (ROOT / "docs" / "reference" / "replays.md").read_text(encoding="utf-8") == page()


@needs_real_tables
def test_the_recorded_candle_figures_are_those_of_the_real_file():
    ours = replay(read_table(REAL / "BTC-USD.csv"), "candles")["Permutation tests"]["Ours"].tolist()
    assert ours[:2] == pytest.approx([51.26, 48.81], abs=0.011)
    assert ours[2:5] == pytest.approx([0.05, 0.50, 0.14], abs=0.025)
    assert ours == pytest.approx(recorded("candles")["Permutation tests"]["Ours"].tolist(), abs=1e-6)
