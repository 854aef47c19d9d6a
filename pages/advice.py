"""Advice: which columns matter, which encoder suits each, and whether a mix beats one-hot."""

import streamlit as st

from pages.parts.advice import advising, mixing, readable
from pages.parts.shared import layout

layout.heading("Advice")
space = layout.need_inputs("Here you will see which columns matter, and which encoder suits each.")

views = {
    "What matters": advising.what_matters,
    "Best mix, to read": readable.show,
    "Your own mix": mixing.mixes,
}
for tab, view in zip(st.tabs(list(views), key="advice_tab", on_change="rerun"), views.values(), strict=True):
    if tab.open:
        with tab:
            view(space)
layout.next_step("export", "take the answer away")
