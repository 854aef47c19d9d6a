"""Advice: which columns matter to the recommended model, that model to read, and a mix of the user's own."""

import streamlit as st

from pages.parts.advice import advising, mixing, readable, short_card
from pages.parts.shared import layout

layout.heading("Advice")
space = layout.need_inputs("Here you will see which columns matter, and read the model.")

views = {
    "What matters": advising.what_matters,
    "Read the model": readable.show,
    "One-page scorecard": short_card.show,
    "Your own mix": mixing.mixes,
}
for tab, view in zip(st.tabs(list(views), key="advice_tab", on_change="rerun"), views.values(), strict=True):
    if tab.open:
        with tab:
            view(space)
layout.next_step("predict", "predict new rows")
