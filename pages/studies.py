"""Learn: a published study's claims against our recorded results on its real file, and a replay of it."""

import streamlit as st

from encoders.lessons.recorded import Recorded
from encoders.lessons.studies import STUDIES
from pages.parts.learn import links, replaying, study_results
from pages.parts.shared import layout, text

links.heading("Published studies, replayed")
titles = {name: each.title for name, each in STUDIES.items()}
study = STUDIES[
    links.choice(st.selectbox, "Study", "study", titles, "seventeen", width=420, label_visibility="collapsed")
]
st.markdown(f"*{study.source}.* {text.safe(study.protocol)}")

recorded = Recorded.read()
study_results.checked_claims(study, recorded.figures[study.id], "Recorded on the real file")
text.caption(study.remark)
with st.expander("The recorded figures"):
    study_results.figure_tables(study, recorded.figures[study.id])
if study.id == "candles":
    study_results.random_walks(recorded)

st.header("Run it yourself", anchor=False, divider="gray")
replaying.show(study)
layout.next_step("data", "try it on your own table")
