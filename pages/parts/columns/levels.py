"""One column up close: its role, and its levels with their counts and target rates."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from encoders.insight.levels import level_table
from encoders.messages import quote
from encoders.methods.words import FEWEST_ROWS
from encoders.table import editing
from encoders.table.dataset import Dataset, column_numbers
from encoders.table.suggesting.roles import suggestion_for
from encoders.table.tags import Role
from pages.parts.columns import merging, ordering
from pages.parts.columns.column_list import SHOWN_COLUMN
from pages.parts.columns.tagging import ROLES, ROLES_EXPLAINED, edit
from pages.parts.server.workspace import Workspace
from pages.parts.shared import text, widgets

_MOST_SHOWN = 200
_LONGEST_IN_THE_BOX = 22  # characters of a name; the box cuts off the rest


def column_detail(space: Workspace, names: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        name = st.selectbox("Column", names, key=SHOWN_COLUMN, persist_state="session", label_visibility="collapsed")
        _role_choice(space, name)
    tagged = space.tagged
    role, reason = tagged.tags.roles[name], tagged.reasons[name]
    if len(name) > _LONGEST_IN_THE_BOX:
        st.markdown(text.safe(quote(name, longest=300)))
    if name in tagged.unsure:
        guess = f"Until you choose, it counts as {ROLES[role].lower()}."
        st.markdown(f":orange-badge[Unsure] {text.safe(reason)} {guess}")
    elif role != "ordinal":
        text.caption(f"Models do not see this column. {reason}" if name in tagged.unused else reason)

    if role == "ordinal":
        ordering.order_controls(space, name)
        _level_table(space, name)
    elif role == "nominal":
        merging.merge_controls(space, name)
        _level_table(space, name)
    elif role == "numeric":
        _histogram(space, name)
    elif role == "time":
        _date_parts(space, name)
    elif role == "text":
        st.caption(f"Models see the words that {FEWEST_ROWS} rows or more hold. Reports and model files hold no cell.")


def _date_parts(space: Workspace, date: str) -> None:
    tagged = space.tagged
    if not tagged.tags.dates_and_text:
        st.button("Let models see dates and free text", on_click=lambda: space.update(dates_and_text=True))
    for part in (part for part, source in tagged.parts.items() if source == date):
        usual = suggestion_for(tagged.table, tagged.table[part]).role
        widgets.bound(
            st.toggle,
            f"Use the {part.removeprefix(date).strip(' ()')}",
            tagged.tags.roles[part] != "ignore",
            partial(_switch_part, space, part, usual),
            f"use_{part}",
        )


def _role_choice(space: Workspace, name: str) -> None:
    is_unsure = name in space.tagged.unsure

    def choose(role: Role) -> None:
        edit(space, editing.set_role, [name], role)
        # On to the next open question, unless this column still needs its order.
        if is_unsure and role != "ordinal" and space.tagged.unsure:
            st.session_state[SHOWN_COLUMN] = space.tagged.unsure[0]

    widgets.bound(
        st.segmented_control,
        "Role",
        None if is_unsure else space.tagged.tags.roles[name],
        choose,
        f"role_of_{name}",
        required=True,
        help=ROLES_EXPLAINED,
        label_visibility="collapsed",
        **widgets.titled(ROLES),
    )


def _level_table(space: Workspace, name: str) -> None:
    dataset = space.compute(editing.column_dataset, space.tagged, name)
    levels = space.compute(level_table, dataset, dataset.feature(name))
    is_ordinal = name in space.tagged.tags.orders
    shown = levels.head(_MOST_SHOWN) if is_ordinal else levels.nlargest(_MOST_SHOWN, "Rows")
    formats = _level_formats(dataset, shown)
    if is_ordinal:
        shown, arrows = ordering.with_ranks_and_arrows(space, name, shown)
        formats |= arrows
    widgets.table(shown, formats, most_rows=9)
    if len(levels) > len(shown):
        st.caption(f"The {'first' if is_ordinal else 'most frequent'} {len(shown)} of {len(levels):,} levels.")


def _level_formats(dataset: Dataset, levels: pd.DataFrame) -> dict[str, Any]:
    """Return the table's column formats. Widths are fixed, so that long names cannot push a column out of view."""
    config = st.column_config
    formats: dict[str, Any] = {
        "Level": config.TextColumn(width=170),
        "Rows": config.ProgressColumn(format="localized", max_value=int(levels["Rows"].max()), color="gray", width=110),
    }
    if dataset.target:
        target, label = dataset.target, widgets.target_label()
        about: dict[str, Any] = {"width": 150, "help": text.safe(label)}
        is_long = len(label) > 24
        if target.task == "regression":
            shown = "%,.0f" if levels["Target"].abs().max() >= 1_000 else "%.3f"
            formats["Target"] = config.NumberColumn("Mean of the target" if is_long else label, format=shown, **about)
        else:
            label = f"Share of {target.classes[-1]}" if is_long else label
            formats["Target"] = config.ProgressColumn(label, format="percent", min_value=0, max_value=1, **about)
    return formats


def _histogram(space: Workspace, name: str) -> None:
    from encoders.present.column_charts import histogram

    values = column_numbers(space.tagged.table[name])
    values = values[:: len(values) // 50_000 + 1]
    if np.isfinite(values).any():
        drawn = histogram(values[np.isfinite(values)], {"Median": float(np.nanmedian(values))}, "Value", "Rows shown")
        widgets.chart(drawn, "Histogram of the column")


def _switch_part(space: Workspace, part: str, usual: Role, is_on: bool) -> None:
    edit(space, editing.set_role, [part], usual if is_on else "ignore")
