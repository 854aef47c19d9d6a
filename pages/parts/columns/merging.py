"""Merging a column's levels by hand, with near spellings offered."""

from collections import defaultdict
from collections.abc import Sequence

import streamlit as st

from encoders.messages import counted, quote, quoted
from encoders.table import editing
from encoders.table.column import MISSING
from encoders.table.suggesting.near_spellings import commonest_levels, near_spellings
from pages.parts.columns.tagging import edit
from pages.parts.server.workspace import Workspace
from pages.parts.shared import text

_MOST_ROWS, _MOST_IN_A_LIST = 30, 2_000


def merge_controls(space: Workspace, name: str, title: str = "Merge levels") -> None:
    groups = space.compute(near_spellings, space.tagged.table[name])
    label = f"{title}: {counted(len(groups), 'offer')}" if groups else title
    with st.popover(label, size="medium", key=f"merging_{name}"), st.container(width=520):
        _by_hand(space, name)
        _offers(space, name, groups)
        _merged(space, name)


def _by_hand(space: Workspace, name: str) -> None:
    column = space.tagged.table[name]
    commonest = list(commonest_levels(column, _MOST_IN_A_LIST))
    levels_key, name_key = f"merge_levels_{name}", f"merge_name_{name}"

    def merge() -> None:
        if picked := st.session_state[levels_key]:
            into = st.session_state[name_key].strip() or picked[0]
            edit(space, editing.merge_levels, name, dict.fromkeys(picked, into))
            st.session_state[levels_key], st.session_state[name_key] = [], ""

    picked = st.multiselect("Levels to merge", commonest, key=levels_key, placeholder="Type part of a level", wrap=True)
    if len(commonest) < len(column.levels.names):
        st.caption(f"The {len(commonest):,} most frequent of {len(column.levels.names):,} levels are offered.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Name of the merged level", key=name_key, placeholder="That of the first, unless you type one")
        st.button("Merge these", f"merge_{name}", type="primary", disabled=not picked, on_click=merge)


def _offers(space: Workspace, name: str, groups: Sequence[tuple[str, ...]]) -> None:
    def accept(accepted: Sequence[tuple[str, ...]]) -> None:
        edit(space, editing.merge_levels, name, {level: group[0] for group in accepted for level in group})

    if not groups:
        return
    shown = groups[:_MOST_ROWS]
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.markdown("**Near spellings**")
        if len(shown) > 1:
            st.button(
                f"Merge these {len(shown)} groups", f"accept_all_{name}", on_click=accept, args=(shown,), size="medium"
            )
    for first, *rest in shown:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(text.safe(f"{quoted(rest, 12)} into {quote(first)}"), width="stretch")
            st.button("Merge", key=f"accept_{name}_{first}", on_click=accept, args=([(first, *rest)],), size="medium")


def _merged(space: Workspace, name: str) -> None:
    parts = defaultdict(list)
    for old, new in space.tagged.chosen.merges.get(name, {}).items():
        parts[new].append(old)
    if parts:
        st.markdown("**Merged**")
    for level, olds in parts.items():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(text.safe(f"{quoted(olds, 12)} into {quote(level or MISSING)}"), width="stretch")
            separating = (space, editing.separate_levels, name, level)
            st.button("Separate", key=f"separate_{name}_{level}", on_click=edit, args=separating, size="medium")
