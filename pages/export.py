"""Export: the report, the model, the encoded table, a script and the settings."""

import streamlit as st

from pages.parts.export import exporting
from pages.parts.shared import chosen_model, layout

layout.heading("Export")
space = layout.need_table("Here you will download a report, the model, the encoded table and your settings.")
analysis = chosen_model.current_analysis(space)

exporting.report(space, analysis)
encoder = chosen_model.encoder_choice(space)
encoded = chosen_model.encoded_table(space, encoder)
if encoded:
    model, table = st.columns(2, border=True)
    with model:
        exporting.model_card(space, encoder)
    with table:
        exporting.table_card(space, analysis, encoder, encoded)
with st.expander("Repeat this work: a Python script, and the settings file"):
    script, settings = st.columns(2, gap="large")
    with script:
        if encoded:
            exporting.script(space, encoder)
    with settings:
        exporting.settings_file(space)
layout.next_step("course", "take the 45-minute course on encoders")
