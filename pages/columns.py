"""Columns: the target, each column's role, and the order of ordinal levels."""

import streamlit as st

from encoders.messages import listing, quote
from pages.parts import layout, tagging, text
from pages.parts.levels import column_detail

layout.heading("Columns")
space = layout.need_table("Here you will say what to predict, and which columns are categories.")
tags = space.tagged.tags

counts = [f"{len(tags.having(role))} {role}" for role in ("nominal", "ordinal", "numeric") if tags.having(role)]
sentence = (
    f"Predicting {quote(tags.target)} from {listing(counts) or 'no'} columns."
    if tags.target
    else "Choose the column to predict."
)
st.header(text.safe(sentence), anchor=False)
tagging.target_controls(space)
for note in space.tagged.notes:
    text.info(note)

with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown("**Roles.** Double-click a role to change it.", help=tagging.ROLES_EXPLAINED, width="content")
    if not layout.presenting():
        tagging.bulk_controls(space)
        tagging.derive_controls(space)
tagging.role_table(space)

st.header("Levels and their order", anchor=False)
column_detail(space)
layout.next_step("preview", "see what the encoders do to a column")
