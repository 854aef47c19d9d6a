"""Columns: the target, each column's role, and the order of ordinal levels."""

import streamlit as st

from encoders.messages import listing, quote
from encoders.table import editing
from encoders.table.tags import INPUT_ROLES
from pages.parts.columns import deriving, merging, tagging
from pages.parts.columns.column_list import column_list
from pages.parts.columns.levels import column_detail
from pages.parts.shared import doubts, layout, text

# Streamlit has no setting for grids without the toolbar, which would cover buttons.
_STYLE = """<style>.st-key-panes [data-testid="stElementToolbar"] { display: none; }</style>"""

layout.heading("Columns")
space = layout.need_table("Here you will say what to predict, and which columns are categories.")
tagged, tags = space.tagged, space.tagged.tags
st.html(_STYLE)

counts = [f"{len(tags.having(role))} {role}" for role in INPUT_ROLES if tags.having(role)]
noun = "column" if len(tags.having(*INPUT_ROLES)) == 1 else "columns"
answer = "Choose the column to predict."
if tags.target:
    answer = f"Predicting {quote(tags.target)} from {listing(counts) or 'no'} {noun}."
if unsure := len(tagged.unsure):
    answer += " One role is unsure." if unsure == 1 else f" {unsure} roles are unsure."
st.header(text.safe(answer), anchor=False)

with st.container(horizontal=True, vertical_alignment="bottom"):
    tagging.target_controls(space)
    if not layout.presenting():
        if tags.target and editing.has_classes_to_merge(tagged):
            merging.merge_controls(space, tags.target, "Merge classes")
        st.space("stretch")
        tagging.bulk_controls(space)
        deriving.derive_controls(space)
doubts.questions(space, tagged.notes)
doubts.folded_notes(space, tagged.notes)

layout.next_step("preview", "see what the encoders do to a column", beside=lambda: tagging.undo_button(space))

if names := editing.in_review_order(tagged):
    overview, detail = st.container(key="panes").columns([5, 6], gap="medium")
    with detail, st.container(gap="xsmall"):
        column_detail(space, names)
    with overview:
        column_list(tagged, names)
