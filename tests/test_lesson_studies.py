import pytest

from benchmarks.replays import replay_figures
from encoders.table.reading import read_table
from tests.helpers import REAL, needs_real_tables, sample_table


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
