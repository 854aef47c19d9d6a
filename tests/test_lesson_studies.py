import re

import numpy as np
import pytest

from benchmarks.replays import replay_figures
from encoders.lessons import experiments
from encoders.lessons.arithmetic import worked
from encoders.lessons.toy import encode_toy, toy_table
from encoders.methods.catalogue import CATALOGUE
from encoders.table.reading import read_table
from tests.helpers import REAL, dataset_of, needs_real_tables, sample_table, shop


@pytest.mark.parametrize("encoder", CATALOGUE)
def test_every_encoder_is_worked_out(encoder):
    table = toy_table(encoder)
    for frame in (table, table.head(5).assign(**{table.columns[0]: "same"})):
        example = encode_toy(frame, encoder)
        for row in range(len(frame)):
            lines = worked(example, row)
            assert len(lines) > 1
            assert "nan" not in " ".join(lines)


@pytest.mark.parametrize(
    "encoder",
    [
        "frequency",
        "target",
        "leave_one_out",
        "catboost",
        "m_estimate",
        "woe",
        "james_stein",
        "percentile_rank",
        "quantile",
        "glmm",
        "count_target",
        "tree",
    ],
)
def test_the_written_arithmetic_gives_the_encoded_value(encoder):
    example = encode_toy(toy_table(encoder), encoder)
    expression = worked(example, 0)[-2].split(": ")[-1].replace("×", "*").replace("−", "-")
    assert re.fullmatch(r"[-+*/(). \dln]+", expression)
    assert eval(expression, {"ln": np.log}) == pytest.approx(example.values[0, 0], abs=0.01)


def test_the_experiments_show_what_they_claim():
    leaky, honest = experiments.noise_leakage(2).values()
    assert (leaky, honest) == pytest.approx((0.87, 0.5), abs=0.04)
    dataset = dataset_of(shop(1_000))
    spread = experiments.false_order(dataset, 5).groupby("encoder")["score"].std()
    assert spread["one_hot"] < 1e-5 < 0.005 < spread["label"]
    wins = experiments.lucky_split(dataset, 6, 400)
    assert wins.sum() == pytest.approx(1)
    assert wins.max() < 0.8
    smoothed = experiments.smoothing(500)
    assert smoothed["automatic"][0] > smoothed["score"][0]
    widths = experiments.width_and_collisions(256).set_index("levels")
    assert widths.loc[256, ["One-hot", "Binary"]].tolist() == [256, 8]
    assert widths.loc[256, "colliding"] == pytest.approx(1 - 1 / np.e, abs=0.08)


def test_the_published_wisconsin_accuracies():
    figures = replay_figures("wisconsin", sample_table("wisconsin")).set_index("Model and representation")
    rows = [f"Regression: {name}" for name in ("as is", "thermometer", "one-hot", "binary")]
    assert (100 * figures.loc[rows, "Ours, training rows"]).round(1).tolist() == [96.9, 100, 100, 97.6]
    assert figures.loc[rows, "Ours, held out"].idxmax() == "Regression: as is"


@pytest.mark.parametrize(
    ("study", "sample", "rows"),
    [("seventeen", "loans", 17), ("titanic", "titanic", 3), ("candles", "candles", 6)],
)
def test_replays_run_on_the_samples(study, sample, rows):
    assert replay_figures(study, sample_table(sample)).dropna().shape[0] == rows


@needs_real_tables
def test_the_measured_candle_figures_and_titanic_orders():
    ours = replay_figures("candles", read_table(REAL / "BTC-USD.csv"))["Ours"].tolist()
    assert ours[:2] == pytest.approx([51.26, 48.81], abs=0.011)
    assert ours[2:5] == pytest.approx([0.05, 0.50, 0.14], abs=0.025)
    orders = replay_figures("titanic", read_table(REAL / "titanic_train.csv"))
    assert orders["Our order"].tolist() == orders["Published order"].tolist()
