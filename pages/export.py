"""Export: the report, the encoded table, code and settings."""

import streamlit as st

from pages.parts import exporting, layout

layout.heading("Export")
space = layout.need_table("Here you will download a report, the encoded table, a script and your settings.")
analysis = exporting.current_analysis(space)

exporting.report(space, analysis)
data, code = st.columns([3, 2])
with data, st.container(border=True, height="stretch"):
    encoder = exporting.encoded_table(space, analysis)
with code:
    with st.container(border=True):
        exporting.script(space, encoder)
    with st.container(border=True, height="stretch"):
        exporting.settings_file(space)
layout.next_step("encoder_lessons", "learn how each encoder works")
