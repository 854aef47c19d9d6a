"""The experiments' controls, charts and morals. Results on built-in data are computed once for the whole class."""

from typing import Any

import pandas as pd
import streamlit as st

from encoders.experiment.metrics import metric_named
from encoders.lessons import experiments
from encoders.present import charts
from encoders.present.column_charts import lines
from encoders.table.dataset import Dataset
from encoders.work.opening import open_table
from pages.parts import layout, text, widgets
from pages.parts.workspace import sample_table
from sample_data import SAMPLES


@st.cache_resource(max_entries=100, show_spinner="Running the experiment")
def _result(experiment: str, sample: str | None, *controls: int) -> Any:
    return getattr(experiments, experiment)(*([_dataset(sample)] if sample else []), *controls)


def _dataset(sample: str) -> Dataset:
    return open_table(sample_table(sample)[1], **SAMPLES[sample].tags)[0].dataset


def _stage(setting: str) -> tuple[Any, Any, Any]:
    """Places for the moral, the controls and the chart."""
    moral = st.container()
    controls, drawing = st.columns([1, 2], gap="large")
    controls.markdown(setting)
    return moral, controls, drawing


def leakage() -> None:
    moral, controls, drawing = _stage(
        "A target encoder is fitted once on all rows before splitting, and once on training rows only."
    )
    space, metric = layout.workspace(), "ROC AUC"
    ready = (
        space.source is not None
        and space.tagged.tags.target is not None
        and bool(space.tagged.tags.having("nominal", "ordinal"))
    )
    if (
        controls.toggle(
            "Use my own table",
            disabled=not ready,
            help="Needs a table with a target and a categorical column.",
        )
        and ready
    ):
        dataset = space.tagged.dataset
        scores, metric = (
            space.kept("leakage", lambda: experiments.leakage(dataset)),
            metric_named(dataset.labelled.task, None).title,
        )
        controls.caption(f"At most {experiments.MOST_ROWS:,} of its rows. The leaky score never enters a ranking.")
        sentence = "On your table, encoding before splitting reports {:.3f}; the honest score is {:.3f}."
    else:
        per_level = controls.select_slider("Rows per level of a pure noise column", [1, 2, 3, 5, 10, 30, 100], 2)
        scores = _result("noise_leakage", None, per_level)
        sentence = "Encode before splitting and pure noise scores {:.2f}; done properly it scores {:.2f}, a coin toss."
    moral.header(sentence.format(*scores.values()), anchor=False)
    with drawing:
        widgets.chart(
            charts.bars(list(scores), list(scores.values()), metric, ".3f").properties(height=330),
            "Leaky and honest scores",
        )


def false_order() -> None:
    moral, controls, drawing = _stage(
        "The levels of the synthetic loans are put in random orders. Rows and split stay the same; "
        "each dot is one order."
    )
    scores = _result("false_order", "loans", controls.select_slider("Orders tried", [5, 10, 20, 40], 20))
    spans = scores.groupby("encoder")["score"].agg(lambda each: each.max() - each.min())
    moral.header(
        f"An accidental order moves label encoding by {spans['label']:.3f} ROC AUC, and "
        f"one-hot by {spans['one_hot']:.3f}.",
        anchor=False,
    )
    with drawing:
        widgets.chart(charts.scatter_by_encoder(scores, "ROC AUC"), "Scores under random level orders")


def lucky_split() -> None:
    moral, controls, drawing = _stage(
        "Ten encoders are ranked by accuracy on one 80/20 split of the synthetic loans. Then the split is drawn again."
    )
    draws, rows = (
        controls.select_slider("Splits drawn", [10, 30, 60], 30),
        controls.select_slider("Rows", [1_000, 4_000, 20_000], 4_000),
    )
    wins = _result("lucky_split", "loans", draws, rows)
    moral.header(
        f"In {draws} splits, {(wins > 0).sum()} of {len(wins)} encoders came first at least once. "
        "One split cannot name a winner.",
        anchor=False,
    )
    with drawing:
        widgets.chart(
            charts.bars(list(wins.index), wins.to_numpy(), "Share of the splits won (ties shared)", ".0%"),
            "Wins per encoder",
        )


def smoothing() -> None:
    moral, controls, drawing = _stage(
        "3,000 synthetic rows fall into levels of very unequal size. "
        "Smoothing adds m average rows to every level before taking its mean target."
    )
    scores = _result("smoothing", None, controls.select_slider("Levels", [10, 100, 500, 2_000], 500))
    best, plain = scores.loc[scores["score"].idxmax()], scores["score"].iloc[0]
    moral.header(
        f"Smoothing lifts ROC AUC from {plain:.3f} to {best['score']:.3f}. The rarer the levels, the more it matters.",
        anchor=False,
    )
    drawn = scores.rename(columns={"m": "x", "score": "Fixed m", "automatic": "m chosen automatically"}).melt(
        "x", var_name="line", value_name="y"
    )
    with drawing:
        widgets.chart(lines(drawn, "Smoothing m", "ROC AUC", log_x=True), "Score against smoothing")


def width() -> None:
    moral, controls, drawing = _stage(
        "One-hot grows with the levels and binary with their logarithm. "
        "Hashing keeps its width, and pays in collisions."
    )
    buckets = controls.select_slider("Hash buckets", [8, 16, 32, 64, 128, 256], 32)
    view = controls.segmented_control("Show", ["Width", "Collisions"], default="Collisions", required=True)
    table = _result("width_and_collisions", None, buckets).rename(columns={"levels": "x"})
    share = table.set_index("x").loc[buckets, "colliding"]
    moral.header(
        f"With {buckets} levels in {buckets} buckets, {share:.0%} of the levels already share a bucket.",
        anchor=False,
    )
    with drawing:
        if view == "Width":
            drawn = table.drop(columns="colliding").melt("x", var_name="line", value_name="y")
            widgets.chart(
                lines(drawn, "Levels", "Columns", log_x=True, log_y=True),
                "Width against the number of levels",
            )
        else:
            drawn = pd.DataFrame({"x": table["x"], "y": 100 * table["colliding"], "line": "Hashing"})
            widgets.chart(
                lines(drawn, "Levels", "Levels in a shared bucket (%)", log_x=True, mark=buckets),
                "Collisions against the number of levels",
            )


def model_matters() -> None:
    moral, controls, drawing = _stage(
        "The same five encoders under logistic regression and under a random forest, on 3,000 rows."
    )
    sample = controls.selectbox("Table", **widgets.titled({name: SAMPLES[name].title for name in ("loans", "adult")}))
    scores = _result("model_matters", sample, 3_000)
    linear, forest = scores.groupby("side", sort=False)["value"].agg(lambda each: each.max() - each.min())
    moral.header(
        text.safe(
            f"The choice of encoder is worth {linear:.3f} ROC AUC to logistic regression, and {forest:.3f} to a forest."
        ),
        anchor=False,
    )
    with drawing:
        widgets.chart(charts.paired(scores, "ROC AUC").properties(height=380), "Encoders under two models")
