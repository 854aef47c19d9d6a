"""The ways to put an ordinal column's levels in order."""

from typing import Any

import pandas as pd
import streamlit as st

from encoders.messages import counted, quote
from encoders.table import editing
from encoders.table.column import MISSING
from encoders.table.spelling import natural_key
from encoders.table.tagging import CHOSEN
from pages.parts.columns import merging
from pages.parts.columns.tagging import edit
from pages.parts.server.workspace import Workspace
from pages.parts.shared import text, widgets

_MOST_AS_BUTTONS, _MOST_IN_A_LIST = 16, 200


def order_controls(space: Workspace, name: str) -> None:
    tags = space.tagged.tags
    order = tags.orders[name]
    is_listable = len(order) + len(tags.unranked[name]) <= _MOST_IN_A_LIST

    if is_listable:
        _pick_in_order(space, name)
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Reverse", on_click=edit, args=(space, editing.set_order, name, order[::-1]), size="medium")
        st.button("A to Z", on_click=edit, args=(space, editing.order_by_name, name), size="medium")
        if tags.task in ("binary", "regression"):  # several classes have no mean
            st.button("Sort by target", on_click=edit, args=(space, editing.order_by_target, name), size="medium")
        if is_listable:
            _no_rank(space, name)
        merging.merge_controls(space, name)
    with st.container(horizontal=True, gap="xsmall"):
        _none_lowest(space, name)
        _share(space, name)


def _pick_in_order(space: Workspace, name: str) -> None:
    tags, key = space.tagged.tags, f"picked_in_{name}"
    order = tags.orders[name]
    # The picks are the start of the order. Once something else has changed that, they begin afresh.
    picked = tuple(st.session_state.get(key, ()))
    if picked != order[: len(picked)]:
        st.session_state[key] = []
    levels = sorted((*order, *tags.unranked[name]), key=natural_key)
    reason = space.tagged.reasons[name]
    label = "Pick the levels from lowest to highest."
    if reason != CHOSEN:
        label = f"{reason} For another order, pick from lowest to highest."

    def put_first() -> None:
        edit(space, editing.rank_first, name, st.session_state[key])

    if len(levels) <= _MOST_AS_BUTTONS:
        st.pills(label, levels, selection_mode="multi", format_func=text.safe, key=key, on_change=put_first, wrap=True)
    else:
        st.multiselect(label, levels, key=key, on_change=put_first, placeholder="Lowest first", select_all=False)


def _no_rank(space: Workspace, name: str) -> None:
    order, unranked = space.tagged.tags.orders[name], space.tagged.tags.unranked[name]
    levels = [*order, *unranked]
    with st.popover("No rank", size="medium"), st.container(width=400):
        widgets.bound(
            st.multiselect,
            "Levels with no rank",
            list(unranked),
            lambda chosen: edit(space, editing.set_order, name, [level for level in levels if level not in chosen]),
            f"unranked_in_{name}",
            options=levels,
            select_all=False,
            placeholder="Such as unknown or other",
        )
        st.caption("Each gets the average code and a flag of its own, as missing cells do.")


def _none_lowest(space: Workspace, name: str) -> None:
    if level := editing.could_mean_none(space.tagged, name):
        st.button(
            text.safe(f"{'Empty' if level == MISSING else quote(level)} means none: rank it lowest"),
            icon=":material/vertical_align_top:",
            on_click=edit,
            args=(space, editing.rank_first, name, [level]),
            size="medium",
        )


def _share(space: Workspace, name: str) -> None:
    others = editing.could_share_order(space.tagged, name)
    if not others:
        return
    key = f"sharing_{name}_{others}"
    label = f"Same order for {counted(len(others), 'more column')}"
    with st.popover(label, icon=":material/content_copy:", size="medium"), st.container(width=460):
        chosen = st.multiselect("Columns with the same levels", others, others, key=key, wrap=True)
        st.button(
            "Give them this order",
            type="primary",
            disabled=not chosen,
            on_click=lambda: edit(space, editing.share_order, name, st.session_state[key]),
        )


def with_ranks_and_arrows(space: Workspace, name: str, levels: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return the table of levels and its formats, with the columns that show and change the ranks."""
    order, rows = space.tagged.tags.orders[name], range(len(levels))

    def move(key: str, step: int) -> None:
        row, moved = st.session_state[key]["row"], list(order)
        moved.insert(row + step, moved.pop(row))
        edit(space, editing.set_order, name, moved)

    levels = levels.copy()
    levels.insert(0, "Rank", pd.array([row + 1 if row < len(order) else None for row in rows], dtype="Int64"))
    formats: dict[str, Any] = {"Rank": st.column_config.NumberColumn(width=50)}
    for label, icon, step in (("Down", "arrow_downward", 1), ("Up", "arrow_upward", -1)):
        can_move = [row < len(order) and 0 <= row + step < len(order) for row in rows]
        levels.insert(1, label, [f":material/{icon}:" if can else None for can in can_move])
        formats[label] = st.column_config.ButtonColumn(
            "", width=40, type="tertiary", on_click=move, args=(f"move_{label}", step), key=f"move_{label}"
        )
    return levels, formats
