"""Data: choose a table, and see how it was read."""

import streamlit as st

from pages.parts import layout, text
from pages.parts.sources import choose_source
from pages.parts.visit import current_visit

if space := layout.workspace():
    from pages.parts import overview

    overview.loaded_table(space)
else:
    layout.heading("Encoder Lab")
    st.markdown(
        "Models need numbers, and there are dozens of ways to turn a category into numbers. "
        "Bring a table, see what each encoder does to it, and find out which one is worth using."
    )
    if reason := current_visit().why_no_table:
        text.info(reason)
    if current_visit().unread:
        from pages.parts import overview

        overview.unread_table()
    choose_source()
