"""A replay's results, recorded or just made: its claims, and then the figures that they are read from."""

import numpy as np
import pandas as pd
import streamlit as st

from encoders.lessons.claims import Figures, bar_p_value, by_chance, claims, tally
from encoders.lessons.recorded import Recorded
from encoders.lessons.studies import Study
from encoders.present import charts
from encoders.present.column_charts import histogram
from pages.parts.shared import text, widgets

_MOST_COLUMNS = 4  # of figures in one table, so that all are in view on a projector
_HOLDS, _DOES_NOT_HOLD = ":green-badge[:material/check: Holds]", ":orange-badge[:material/close: Does not hold]"


def recorded(study: Study) -> None:
    st.markdown(f"*{study.source}.* {text.safe(study.protocol)}")
    results = Recorded.read()
    checked_claims(study, results.figures[study.id], "Recorded on the real file")
    text.caption(study.remark)
    with st.expander("The recorded figures"):
        figure_tables(study, results.figures[study.id])
    if study.id == "candles":
        random_walks(results)


def checked_claims(study: Study, figures: Figures, where: str) -> None:
    checked = claims(study.id, figures)
    st.header(f"{where}: {tally(checked)}", anchor=False)
    for claim in checked:
        mark = _HOLDS if claim.holds else _DOES_NOT_HOLD
        st.markdown(f"{mark} **{text.safe(claim.published)}** {text.safe(claim.ours)}")


def stand_in_claims(study: Study, figures: Figures) -> None:
    """Synthetic rows can neither confirm nor refute a claim, so none is said to hold."""
    st.header("On the synthetic stand-in", anchor=False)
    for claim in claims(study.id, figures):
        st.markdown(f"Published: **{text.safe(claim.published)}** Here: {text.safe(claim.ours)}")


def figure_tables(study: Study, figures: Figures) -> None:
    for title, table in figures.items():
        st.subheader(title, anchor=False)
        label, *values = table.columns
        for start in range(0, len(values), _MOST_COLUMNS):
            part = table[[label, *values[start : start + _MOST_COLUMNS]]]
            st.table(part.map(_cell), border="horizontal", hide_index=True)
    if study.network:
        sides = figures["Accuracies"].drop(columns="Published accuracy")
        sides.columns = ["row", "Training rows", "Held-out rows"]
        chart = charts.paired(sides.melt("row", var_name="side"), "Accuracy")
        widgets.chart(chart, "Training against held-out accuracy")


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return text.safe(value)
    if pd.isna(value):
        return ""
    return f"{value:.4f}" if 0 < abs(value) < 0.01 else f"{value:.3f}"


def random_walks(recorded: Recorded) -> None:
    st.subheader("How often does chance alone look significant?", anchor=False)
    st.markdown(
        text.safe(f"{by_chance(recorded.walk_p_values)} The synthetic stand-in below is the first of these walks.")
    )
    marks = {"Real prices": bar_p_value(recorded.figures["candles"])}
    chart = histogram(np.array(recorded.walk_p_values), marks, "p-value of the bar effect (recorded)", "Random walks")
    widgets.chart(chart, "The p-values of random walks")
