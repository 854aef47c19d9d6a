"""Export: the report, predictions for new rows, the encoded table, code and settings."""

import streamlit as st

from pages.parts.export import exporting, predicting
from pages.parts.shared import layout

layout.heading("Export")
space = layout.need_table("Here you will download a report, predictions, the encoded table and your settings.")
analysis = exporting.current_analysis(space)

exporting.report(space, analysis)
encoder = exporting.encoder_choice(space, analysis)
encoded = exporting.encoded_table(space, encoder)
if encoded:
    with st.container(border=True):
        predicting.new_file(space, encoder, encoded)
    data, code = st.columns([3, 2], border=True)
    with data:
        exporting.table_card(space, analysis, encoder, encoded)
    with code:
        exporting.script(space, encoder)
with st.container(border=True):
    exporting.settings_file(space)
layout.next_step("course", "take the 45-minute course on encoders")
