"""Data: choose a table, and see how it was read."""

import streamlit as st

from pages.parts import layout
from pages.parts.sources import choose_source

if layout.has_table():
    from pages.parts import overview

    overview.loaded_table(layout.workspace())
else:
    layout.heading("Encoder Lab")
    st.markdown(
        "Models need numbers, and there are dozens of ways to turn a category into numbers. "
        "Bring a table, see what each encoder does to it, and find out which one is worth using."
    )
    if "workspace" in st.session_state:  # an upload has failed
        from pages.parts import overview

        overview.unread_table(layout.workspace())
    choose_source()
