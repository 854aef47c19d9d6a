"""Running a study's replay, on its sample or on a file that the visitor brings."""

from dataclasses import replace

import streamlit as st

from encoders.lessons.studies import Replay, Study, prepare_replay
from encoders.messages import quote
from encoders.table.column import Table
from encoders.table.reading import File
from pages.parts.learn import study_results
from pages.parts.server.jobs import SHARED, Jobs
from pages.parts.server.runs import PastRun
from pages.parts.server.visit import current_visit
from pages.parts.server.workspace import reading_effort, sample_table
from pages.parts.shared import files, text, waiting
from sample_data import SAMPLES


def show(study: Study) -> None:
    visit, sample = current_visit(), SAMPLES[study.sample]

    def remove_real_file() -> None:
        visit.study_files.pop(study.id, None)
        for past in visit.replays.pop(study.id, {}).values():
            past.cancel()

    def use_real_file(name: str, content: bytes) -> None:
        remove_real_file()
        visit.study_files[study.id] = File(name, content), Jobs(visit.browser.id, reading_effort(content)[0])

    data: File | Table
    packed = False
    controls = st.container(horizontal=True, vertical_alignment="center")
    button = controls.container(width="content")
    with controls.popover("Use the real file", icon=":material/upload:"):
        files.uploader(text.safe(f"Upload {study.real_file}"), use_real_file, f"real_{study.id}", width=420)
    if study.id in visit.study_files:
        data, jobs = visit.study_files[study.id]
        where, packed = "On your file", reading_effort(data.content)[1]
        controls.button(text.safe(f"Remove {quote(data.name)}"), on_click=remove_real_file, type="tertiary")
    else:
        data, jobs = sample_table(sample.id)[1], replace(SHARED, visitor=visit.browser.id)
        where = "On the sample"
        if sample.synthetic:
            text.caption(
                "The study's table does not ship with Encoder Lab. "
                "This replay runs on a synthetic stand-in, so it cannot confirm or refute the published claims."
            )

    replay = waiting.result(jobs, prepare_replay, data, study.id, doing="Reading the table", slow=packed)
    runs = visit.replays.get(study.id)
    stopped = [past for past in (runs or {}).values() if past.state in ("cancelled", "failed")]
    under_way = runs is not None and not stopped
    if button.button("Replay the study", type="primary", icon=":material/play_arrow:", disabled=under_way):
        visit.replays[study.id] = {
            name: PastRun(number, lab.recipe, jobs.run(lab.dataset, lab.settings))
            for number, (name, lab) in enumerate(replay.presets.items(), 1)
        }
        for past in (runs or {}).values():  # or they would keep their jobs going after the next Cancel
            past.cancel()
        st.rerun()
    if stopped:
        failed = stopped[0].state == "failed"
        text.warning(f"The replay failed. {stopped[0].error}" if failed else "The replay was cancelled.")
    elif runs and any(past.state == "running" for past in runs.values()):
        waiting.progress(list(runs.values()), key="replay")
    elif runs is not None:
        comparisons = {name: past.comparison for name, past in runs.items()}
        figures = waiting.result(jobs, Replay.figures, replay, comparisons, doing="Working out the figures", slow=True)
        if sample.synthetic and study.id not in visit.study_files:
            study_results.stand_in_claims(study, figures)
        else:
            study_results.checked_claims(study, figures, where)
        study_results.figure_tables(study, figures)
