"""Learn: replay a published study, and set our numbers beside its own."""

import streamlit as st

from encoders.lessons.studies import STUDIES, Replay
from encoders.present import charts
from encoders.table.reading import read_bytes
from pages.parts import layout, text, widgets
from pages.parts.runs import server
from pages.parts.workspace import sample_table
from sample_data import SAMPLES

layout.heading("Published studies, replayed", with_switch=True)
space = layout.workspace()
study = STUDIES[
    widgets.linked_choice(
        st.selectbox,
        "Study",
        "study",
        {name: each.title for name, each in STUDIES.items()},
        "seventeen",
        width=420,
        label_visibility="collapsed",
    )
]
sample = SAMPLES[study.sample]
st.markdown(f"*{study.source}.* {text.safe(study.protocol)}")

controls = st.container(horizontal=True, vertical_alignment="center")
button = controls.container(width="content")
with controls.popover("Use the real file", icon=":material/upload:"):
    upload = st.file_uploader(text.safe(f"Upload {study.real_file}"), key=f"real_{study.id}", width=420)
if sample.synthetic and not upload:
    text.info(
        "The study's table does not ship with Encoder Lab. "
        "This replay runs on a synthetic look-alike, so its numbers cannot confirm or refute the published ones."
    )

key = (study.id, upload and upload.file_id)
replay = space.kept(
    ("replay", key),
    lambda: Replay(study, read_bytes(upload.getvalue(), upload.name) if upload else sample_table(sample.id)[1]),
)
tickets = space.replays.get(key)
stopped = [ticket for ticket in (tickets or {}).values() if ticket.state in ("cancelled", "failed")]

if button.button(
    "Replay the study",
    type="primary",
    icon=":material/play_arrow:",
    disabled=tickets is not None and not stopped,
):
    space.replays[key] = {
        name: server().submit(tagged, recipe, None if upload else f"{study.id}: {name}")
        for name, (tagged, recipe) in replay.presets.items()
    }
    st.rerun()
if stopped:
    text.warning(
        f"The replay failed. {stopped[0].run.error}" if stopped[0].state == "failed" else "The replay was cancelled."
    )
elif tickets and any(ticket.state == "running" for ticket in tickets.values()):
    widgets.progress(list(tickets.values()), key="replay")
elif tickets is not None:
    comparisons = {name: ticket.comparison for name, ticket in tickets.items()}
    with st.spinner("Setting the figures side by side"):
        figures = space.kept(("figures", key), lambda: replay.figures(comparisons))
    holds, fails = st.columns(2, border=True)
    holds.markdown(f"**What holds on the real data.** {text.safe(study.holds)}")
    fails.markdown(f"**What does not.** {text.safe(study.fails)}")
    widgets.table(
        figures,
        dict.fromkeys(figures.select_dtypes(float).columns.intersection(["Published", "Ours"]), "%.4g"),
        most_rows=20,
    )
    if verdict := replay.verdict(comparisons):
        st.header(f"{study.chart}: the gap to the leader", anchor=False)
        widgets.chart(charts.gaps(verdict), "The encoders under repeated folds")
    if study.perceptron:
        st.header("Training against held-out accuracy", anchor=False)
        sides = figures.drop(columns="Published accuracy").set_axis(["row", "Training rows", "Held-out rows"], axis=1)
        widgets.chart(
            charts.paired(sides.melt("row", var_name="side"), "Accuracy"),
            "Training against held-out accuracy",
        )
layout.next_step("data", "try it on your own table")
