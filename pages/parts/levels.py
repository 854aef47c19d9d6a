"""One column up close: its levels with their counts and target rates, and their order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

from encoders.present import tables
from encoders.table.dataset import column_numbers
from encoders.table.spelling import natural_key
from pages.parts import text, widgets
from pages.parts.tagging import ROLES, ROLES_EXPLAINED, set_roles
from pages.parts.workspace import Workspace

_MOST_SHOWN = 200


def column_detail(space: Workspace) -> None:
    tags = space.tagged.tags
    names = [name for name in tags.roles if name != tags.target]
    if not names:
        return
    first = next(iter(tags.having("ordinal") or tags.having("nominal") or names))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        name = st.selectbox(
            "Column", names, names.index(first), key="detail_column", persist_state="session", width=320
        )
        widgets.bound(
            st.segmented_control,
            "Role",
            tags.roles[name],
            lambda role: set_roles(space, [name], role),
            "detail_role",
            required=True,
            help=ROLES_EXPLAINED,
            **widgets.titled(ROLES),
        )
    if tags.roles[name] == "ordinal":
        table, controls = st.columns([3, 2], gap="medium")
        with table:
            _level_table(space, name)
        with controls:
            _order_controls(space, name)
    elif tags.roles[name] == "nominal":
        _level_table(space, name)
    elif tags.roles[name] == "numeric":
        _histogram(space, name)
    else:
        text.caption(f"Models do not see this column. {space.tagged.reasons[name]}")


def _reorder(space: Workspace, name: str, order: Sequence[str], unranked: Sequence[str]) -> None:
    space.retag(space.recipe.tags.with_order(name, tuple(order), tuple(unranked)))


def _level_table(space: Workspace, name: str) -> None:
    dataset, tags = space.tagged.dataset, space.tagged.tags
    levels = space.kept(("levels", name), lambda: tables.level_table(dataset, dataset.feature(name)))
    order = tags.orders.get(name, ())
    shown = levels.head(_MOST_SHOWN).copy() if order else levels.nlargest(_MOST_SHOWN, "Rows")
    formats: dict[str, Any] = {
        "Rows": st.column_config.ProgressColumn(format="localized", max_value=int(shown["Rows"].max()), color="gray")
    }
    if dataset.target and dataset.target.task == "regression":
        formats["Target"] = st.column_config.NumberColumn(tables.target_label(dataset), format="localized")
    elif dataset.target:
        formats["Target"] = st.column_config.ProgressColumn(
            tables.target_label(dataset), format="percent", min_value=0, max_value=1
        )

    def move(key: str, step: int) -> None:
        row, moved = st.session_state[key]["row"], list(order)
        moved.insert(row + step, moved.pop(row))
        _reorder(space, name, moved, tags.unranked[name])

    for label, icon, step in (("Up", "arrow_upward", -1), ("Down", "arrow_downward", 1)) if order else ():
        shown[label] = [
            f":material/{icon}:" if max(row, row + step) < len(order) and row + step >= 0 else None
            for row in range(len(shown))
        ]
        formats[label] = st.column_config.ButtonColumn(
            width=55, type="tertiary", on_click=move, args=(f"move_{label}", step), key=f"move_{label}"
        )
    widgets.table(shown, formats, most_rows=12)
    if len(levels) > len(shown):
        st.caption(f"The {'first' if order else 'most frequent'} {len(shown)} of {len(levels):,} levels.")


def _order_controls(space: Workspace, name: str) -> None:
    order, unranked = space.tagged.tags.orders[name], space.tagged.tags.unranked[name]
    st.markdown("**Order, from lowest to highest.** Move a level with its arrows, or set them all:")
    with st.container(horizontal=True):
        st.button(
            "Reverse",
            icon=":material/swap_vert:",
            on_click=_reorder,
            args=(space, name, order[::-1], unranked),
        )
        st.button(
            "A to Z",
            icon=":material/sort_by_alpha:",
            on_click=lambda: _reorder(space, name, sorted(order, key=natural_key), unranked),
        )
    if len(order) + len(unranked) > _MOST_SHOWN:
        return
    key = f"picked_{space.revision}_{name}"

    def put_first() -> None:
        picked = st.session_state[key]
        _reorder(space, name, [*picked, *(level for level in order if level not in picked)], unranked)

    st.multiselect(
        "Pick the levels in order",
        sorted(order, key=natural_key),
        key=key,
        on_change=put_first,
        placeholder="Lowest first",
        select_all=False,
    )

    def unrank(levels: list[str]) -> None:
        _reorder(space, name, [level for level in (*order, *unranked) if level not in levels], levels)

    widgets.bound(
        st.multiselect,
        "Levels with no rank",
        list(unranked),
        unrank,
        "unranked",
        options=[*order, *unranked],
        select_all=False,
        placeholder="Such as unknown or other",
        help="Each gets the average code and a flag of its own, as missing cells do.",
    )


def _histogram(space: Workspace, name: str) -> None:
    from encoders.present.column_charts import histogram

    values = column_numbers(space.tagged.table[name])
    values = values[:: len(values) // 50_000 + 1]
    if np.isfinite(values).any():
        drawn = histogram(values[np.isfinite(values)], {"Median": float(np.nanmedian(values))}, "Value", "Rows shown")
        widgets.chart(drawn, "Histogram of the column")
