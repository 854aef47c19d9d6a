"""Learn: replay a published study, and set our numbers beside its own."""

from dataclasses import replace

import streamlit as st

from encoders.lessons.studies import STUDIES, Replay, prepare_replay
from encoders.messages import quote
from encoders.present import charts
from encoders.table.column import Table
from encoders.table.reading import File
from pages.parts import copies, layout, text, waiting, widgets
from pages.parts.jobs import SHARED, Jobs
from pages.parts.runs import PastRun
from pages.parts.visit import current_visit
from pages.parts.workspace import reading_effort, sample_table
from sample_data import SAMPLES

layout.heading("Published studies, replayed", with_switch=True)
visit = current_visit()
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


def remove_real_file() -> None:
    visit.study_files.pop(study.id, None)
    for past in visit.replays.pop(study.id, {}).values():
        past.cancel()


def use_real_file(name: str, content: bytes) -> None:
    remove_real_file()
    visit.study_files[study.id] = File(name, content), Jobs(visit.browser, reading_effort(content)[0])


data: File | Table
controls = st.container(horizontal=True, vertical_alignment="center")
button = controls.container(width="content")
with controls.popover("Use the real file", icon=":material/upload:"):
    copies.uploader(text.safe(f"Upload {study.real_file}"), use_real_file, f"real_{study.id}", width=420)
if study.id in visit.study_files:
    data, jobs = visit.study_files[study.id]
    controls.button(text.safe(f"Remove {quote(data.name)}"), on_click=remove_real_file, type="tertiary")
else:
    data, jobs = sample_table(sample.id)[1], replace(SHARED, visitor=visit.browser)
    if sample.synthetic:
        text.info(
            "The study's table does not ship with Encoder Lab. "
            "This replay runs on a synthetic look-alike, so its numbers cannot confirm or refute the published ones."
        )

replay = waiting.result(jobs, prepare_replay, data, study.id, doing="Reading the table")
runs = visit.replays.get(study.id)
stopped = [past for past in (runs or {}).values() if past.state in ("cancelled", "failed")]

if button.button(
    "Replay the study",
    type="primary",
    icon=":material/play_arrow:",
    disabled=runs is not None and not stopped,
):
    visit.replays[study.id] = {
        name: PastRun(number, recipe, jobs.run(tagged.dataset, recipe.settings))
        for number, (name, (tagged, recipe)) in enumerate(replay.presets.items(), 1)
    }
    st.rerun()
if stopped:
    text.warning(
        f"The replay failed. {stopped[0].error}" if stopped[0].state == "failed" else "The replay was cancelled."
    )
elif runs and any(past.state == "running" for past in runs.values()):
    waiting.progress(list(runs.values()), key="replay")
elif runs is not None:
    comparisons = {name: past.comparison for name, past in runs.items()}
    figures = waiting.result(jobs, Replay.figures, replay, comparisons, doing="Working out the figures", slow=True)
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
