"""An experiment on the page: a question, a guess, and only then the answer."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from encoders.experiment.metrics import metric_named
from encoders.lab.lab import Lab
from encoders.lessons import experiments, meaning
from encoders.lessons.charts import fitted_lines
from encoders.lessons.questions import EXPERIMENTS, SAMPLE, Control, Experiment
from encoders.methods.embedding import DEFAULT_MODEL, obstacle
from encoders.present import charts
from encoders.present.column_charts import lines
from encoders.table.dataset import Dataset
from pages.parts.learn import links
from pages.parts.server.jobs import SHARED
from pages.parts.server.workspace import sample_table
from pages.parts.shared import layout, text, waiting, widgets
from sample_data import SAMPLES

_CHART_HEIGHT = 300


def _figures(experiment: str, position: int | str, with_language_model: bool) -> pd.DataFrame:
    """Results are kept by their arguments, so the last one makes a download of the model count."""
    return EXPERIMENTS[experiment].figures(position, _dataset)


def _dataset(sample: str) -> Dataset:
    return Lab.open(sample_table(sample)[1], **SAMPLES[sample].tags).dataset


def guesses() -> dict[str, str | None]:
    """By experiment. None stands for an answer that was shown without a guess."""
    return st.session_state.setdefault("guesses", {})


def show(experiment: Experiment) -> None:
    headline = st.container()
    controls, stage = st.columns([1, 2], gap="large")
    with controls:
        st.markdown(text.safe(experiment.setting))
        position = _control(experiment.control)
    question = stage.empty()  # a place of its own, so that it is gone while the answer is computed
    if experiment.id not in guesses():
        with question:
            _ask(experiment)
        return
    with stage:
        with_model = experiment.id == "names" and obstacle(DEFAULT_MODEL) is None
        figures = waiting.result(
            SHARED, _figures, experiment.id, position, with_model, doing="Running the experiment", slow=True
        )
        _DRAWINGS[experiment.id](figures, position)
        text.caption(experiment.why)
    finding = experiment.read(figures, position)
    headline.header(text.safe(finding.headline), anchor=False)
    with controls:
        _mark_guess(experiment, finding.right_guess)


def _control(control: Control) -> Any:
    positions: tuple[Any, ...] = control.positions
    if isinstance(control.default, int):
        titles = {position: f"{position:,}" for position in positions}
        return links.choice(st.select_slider, control.title, control.name, titles, control.default)
    titles = {position: SAMPLES[position].title if control.name == SAMPLE else position for position in positions}
    return links.choice(st.selectbox, control.title, control.name, titles, control.default)


def _ask(experiment: Experiment) -> None:
    def record(guess: str | None) -> None:
        guesses()[experiment.id] = guess

    with st.container(border=True):
        st.caption("Guess first")
        st.header(text.safe(experiment.question), anchor=False)
        with st.container(horizontal=True):
            for guess in experiment.guesses:
                st.button(guess, on_click=record, args=(guess,), key=f"guess_{experiment.id}_{guess}")
        st.button("Just show me", on_click=record, args=(None,), type="tertiary", icon=":material/visibility:")


def _mark_guess(experiment: Experiment, right_guess: str) -> None:
    def forget() -> None:
        guesses().pop(experiment.id, None)

    guess = guesses()[experiment.id]
    if guess == right_guess:
        st.success(f"Your guess holds here: **{guess}**.", icon=":material/check_circle:")
    elif guess is not None:
        st.info(f"Your guess: {guess}.  \nThe answer here: **{right_guess}**.", icon=":material/lightbulb:")
    st.button("Ask again", on_click=forget, type="tertiary", icon=":material/replay:")


def leakage_on_own_table() -> None:
    """Offered only to a visitor whose table can be target encoded."""
    space = layout.workspace()
    if space is None:
        return
    tags = space.tagged.tags
    if tags.target and tags.having("nominal", "ordinal") and st.toggle("Try the same mistake on my own table"):
        dataset = space.tagged.dataset
        scores = waiting.result(space.jobs, experiments.leakage, dataset, doing="Encoding both ways", slow=True)
        leaky, honest = scores["score"]
        metric = metric_named(dataset.required_target.task, None).title
        st.header(
            f"Encoded before splitting, it scores {leaky:.3f} {metric}. The honest score is {honest:.3f}.", anchor=False
        )
        st.caption(f"At most {experiments.MOST_ROWS:,} of its rows. The leaky score never enters a ranking.")


def _draw_order(scores: pd.DataFrame, orders: int) -> None:
    chart = charts.scatter_by_encoder(scores, "ROC AUC")
    widgets.chart(chart.properties(height=_CHART_HEIGHT), "Scores under random level orders")


def _draw_width(table: pd.DataFrame, buckets: int) -> None:
    left, right = st.columns(2)
    widths = table.drop(columns="colliding").rename(columns={"levels": "x"}).melt("x", var_name="line", value_name="y")
    shared = pd.DataFrame({"x": table["levels"], "y": 100 * table["colliding"], "line": "Hashing"})
    with left:
        chart = lines(shared, "Levels", "In a shared bucket (%)", log_x=True, mark=buckets)
        widgets.chart(chart.properties(height=_CHART_HEIGHT), "Collisions against the number of levels")
    with right:
        chart = lines(widths, "Levels", "Columns", log_x=True, log_y=True)
        widgets.chart(chart.properties(height=_CHART_HEIGHT), "Width against the number of levels")


def _draw_smoothing(scores: pd.DataFrame, levels: int) -> None:
    names = {"m": "x", "score": "Fixed m", "automatic": "Automatic m", "plain": "No smoothing"}
    drawn = scores[list(names)].rename(columns=names).melt("x", var_name="line", value_name="y")
    chart = lines(drawn, "Smoothing m", "ROC AUC", log_x=True)
    widgets.chart(chart.properties(height=_CHART_HEIGHT), "Score against smoothing")


def _draw_leakage(scores: pd.DataFrame, rows_per_level: int) -> None:
    chart = charts.bars(scores["way"].tolist(), scores["score"].to_numpy(), "ROC AUC", ".2f")
    widgets.chart(chart.properties(height=220), "Leaky and honest scores")


def _draw_luck(wins: pd.DataFrame, rows: int) -> None:
    chart = charts.bars(wins["encoder"].tolist(), wins["share"].to_numpy(), "Splits won (joint wins are shared)", ".0%")
    widgets.chart(chart, "Wins per encoder")


def _draw_models(scores: pd.DataFrame, sample: str) -> None:
    widgets.chart(charts.paired(scores, "ROC AUC").properties(height=_CHART_HEIGHT), "Encoders under two models")


def _draw_bend(rows: pd.DataFrame, shape: str) -> None:
    ways = rows.groupby("way", sort=False)
    for place, (way, own) in zip(st.columns(len(ways)), ways, strict=True):
        with place:
            st.markdown(f"**{way}**")
            widgets.chart(fitted_lines(own).properties(height=_CHART_HEIGHT), f"Predictions of the {way.lower()}")


def _draw_names(ways: pd.DataFrame, kind: str) -> None:
    scored = ways.dropna(subset="score")
    chart = charts.bars(scored["way"].tolist(), scored["score"].to_numpy(), "ROC AUC; guessing scores 0.5", ".2f")
    widgets.chart(chart.properties(height=220), "Scores on new names")
    classes = pd.Series(meaning.named_rows(kind))
    text.caption(
        " ".join(f"Class {label + 1}: {', '.join(names.index[:3])}, …" for label, names in classes.groupby(classes))
    )
    for way, reason in ways.dropna(subset="skipped")[["way", "skipped"]].itertuples(index=False):
        text.caption(f"{way} is left out. {reason}")


_DRAWINGS: dict[str, Callable[[pd.DataFrame, Any], None]] = {
    "order": _draw_order,
    "width": _draw_width,
    "smoothing": _draw_smoothing,
    "leakage": _draw_leakage,
    "luck": _draw_luck,
    "model": _draw_models,
    "bend": _draw_bend,
    "names": _draw_names,
}
