"""A published study on the page: its recorded results, and a replay on its sample or on the visitor's file."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from encoders.lessons.claims import bar_p_value, by_chance, claims
from encoders.lessons.studies import Figures, Study, recorded, recorded_walks, replay
from encoders.messages import quote
from encoders.present import charts
from encoders.present.column_charts import histogram
from encoders.table.reading import File
from pages.parts.server.jobs import SHARED, Jobs
from pages.parts.server.visit import current_visit
from pages.parts.server.workspace import sample_table
from pages.parts.shared import files, text, waiting, widgets
from sample_data import SAMPLES

_MOST_COLUMNS = 4  # of figures in one table, so that all are in view on a projector
_HOLDS, _DOES_NOT_HOLD = ":green-badge[:material/check: Holds]", ":orange-badge[:material/close: Does not hold]"


def show(study: Study) -> None:
    st.markdown(f"*{study.source}.* {text.safe(study.protocol)}")
    figures = recorded(study.id)
    _checked_claims(study, figures, "Recorded on the real file")
    text.caption(study.remark)
    with st.expander("The recorded figures"):
        _figure_tables(figures)
    if study.id == "candles":
        st.subheader("How often does chance alone look significant?", anchor=False)
        st.markdown(text.safe(f"{by_chance(recorded_walks())} The synthetic stand-in below is the first of them."))
        marks = {"Real prices": bar_p_value(figures)}
        chart = histogram(np.array(recorded_walks()), marks, "p-value of the bar effect", "Random walks")
        widgets.chart(chart, "The p-values of random walks")
    st.header("Run it yourself", anchor=False, divider="gray")
    _replay(study)


def _replay(study: Study) -> None:
    visit, sample, state = current_visit(), SAMPLES[study.sample], st.session_state
    asked, own_file = f"replay_{study.id}", f"replay_file_{study.id}"

    def use_real_file(name: str, content: bytes) -> None:
        state.update({asked: True, own_file: (File(name, content), Jobs(visit.browser.id, 0))})

    # An upload has results of its own, so that removing it lets go of them too.
    own, jobs = state.get(own_file) or (None, replace(SHARED, visitor=visit.browser.id))
    with st.container(horizontal=True, vertical_alignment="center"):
        if own:
            label = text.safe(f"Remove {quote(own.name)}")
            st.button(label, on_click=lambda: state.update({asked: False, own_file: None}))
        elif st.button("Replay the study", type="primary", icon=":material/play_arrow:"):
            state[asked] = True
        with st.popover("Use the real file", icon=":material/upload:"):
            files.uploader(text.safe(f"Upload {study.real_file}"), use_real_file, f"real_{study.id}", width=420)
    stand_in = sample.synthetic and not own
    if stand_in:
        st.caption("The real file does not ship, and a synthetic stand-in can neither confirm nor refute a claim.")
    if not state.get(asked):
        return

    data = own or sample_table(sample.id)[1]
    figures = waiting.result(jobs, replay, data, study.id, doing="Replaying the study", slow=True)
    if stand_in:
        st.header("On the synthetic stand-in", anchor=False)
        for claim in claims(study.id, figures):
            st.markdown(f"Published: **{text.safe(claim.published)}** Here: {text.safe(claim.ours)}")
    else:
        _checked_claims(study, figures, "On your file" if own else "On the sample")
    _figure_tables(figures)


def _checked_claims(study: Study, figures: Figures, where: str) -> None:
    checked = claims(study.id, figures)
    held = sum(claim.holds for claim in checked)
    st.header(f"{where}: {held} of its {len(checked)} claims {'holds' if held == 1 else 'hold'}", anchor=False)
    for claim in checked:
        mark = _HOLDS if claim.holds else _DOES_NOT_HOLD
        st.markdown(f"{mark} **{text.safe(claim.published)}** {text.safe(claim.ours)}")


def _figure_tables(figures: Figures) -> None:
    for title, table in figures.items():
        st.subheader(title, anchor=False)
        label, *values = table.columns
        for start in range(0, len(values), _MOST_COLUMNS):
            part = table[[label, *values[start : start + _MOST_COLUMNS]]]
            st.table(part.map(_cell), border="horizontal", hide_index=True)
    if "Accuracies" in figures:
        sides = figures["Accuracies"].drop(columns="Published accuracy")
        sides.columns = ["row", "Training rows", "Held-out rows"]
        widgets.chart(charts.paired(sides.melt("row", var_name="side"), "Accuracy"), "Training against held-out rows")


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return text.safe(value)
    return "" if pd.isna(value) else f"{value:.4f}" if 0 < abs(value) < 0.01 else f"{value:.3f}"
