"""Editing tags: the target, many roles at once, and undo."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from encoders.table import editing
from encoders.table.dataset import possible_tasks
from encoders.table.retagging import keep_what_fits
from encoders.table.suggesting.roles import MOST_CLASSES
from encoders.table.tags import Role, Tags
from pages.parts.server.workspace import Workspace
from pages.parts.shared import text
from pages.parts.shared.widgets import bound, titled

ROLES: dict[Role, str] = {
    "nominal": "Nominal",
    "ordinal": "Ordinal",
    "numeric": "Numeric",
    "text": "Text",
    "time": "Date",
    "ignore": "Ignored",
}
ROLES_EXPLAINED = (
    "Nominal: categories with no order. Ordinal: categories in an order. "
    "Text: free text, read word by word. Date: models see its parts, such as the weekday."
)
_TASKS = {"binary": "Two classes", "multiclass": "Several classes", "regression": "A number"}


def edit(space: Workspace, step: Callable[..., Tags], *arguments: Any) -> None:
    """Take one of the steps in `editing` from a callback, and say so if it leaves a derived column's order unfit."""
    with space.reporting():
        choices = step(space.tagged, *arguments)
        if choices.derived:
            choices, notes = keep_what_fits(space.tagged.source, choices)
            for note in notes:
                st.toast(text.safe(note), icon=":material/info:", duration="long")
        space.retag(choices)


def undo_button(space: Workspace) -> None:
    st.button("Undo", icon=":material/undo:", on_click=space.undo, disabled=not space.earlier)


def target_controls(space: Workspace) -> None:
    tagged, tags = space.tagged, space.tagged.tags
    label = "Target (suggested)" if tagged.target_is_suggested else "Target"
    bound(
        st.selectbox,
        label,
        tags.target,
        lambda name: space.update(target=name),
        "target",
        options=list(tagged.table.columns),
        placeholder="The column to predict",
        help=text.safe(f"The column to predict. {tagged.reasons[tags.target]}") if tags.target else None,
        width=260,
    )
    if not tags.target:
        return
    column = tagged.table[tags.target]
    offered = {task: title for task, title in _TASKS.items() if task in (*possible_tasks(column), tags.task)}
    if len(offered) > 1:
        bound(
            st.segmented_control,
            "What is predicted",
            tags.task,
            lambda task: space.update(task=task),
            "task",
            required=True,
            **titled(offered),
        )
    if tags.task == "binary" and column.distinct:
        bound(
            st.selectbox,
            "Positive class",
            tags.positive,
            lambda level: space.update(positive=level, task="binary"),
            "positive",
            options=list(dict.fromkeys([*column.classes.names[:MOST_CLASSES], tags.positive])),
            help="The outcome that precision and recall are about.",
            width=180,
        )


def bulk_controls(space: Workspace) -> None:
    tags, key = space.tagged.tags, "bulk_columns"

    def tag_selected() -> None:
        edit(space, editing.set_role, st.session_state[key], st.session_state.bulk_role)
        st.session_state[key] = []

    with st.popover("Tag many at once", icon=":material/checklist:"), st.container(width=460):
        now = st.selectbox("Columns that are now", **titled({"any": "Any role", **ROLES}))
        offered = [name for name, role in tags.roles.items() if role != "target" and now in ("any", role)]
        names = st.multiselect("Columns", offered, placeholder="Type part of a name, or select all", key=key)
        st.segmented_control("New role", default="nominal", required=True, key="bulk_role", **titled(ROLES))
        st.button(f"Tag {len(names)} selected", type="primary", disabled=not names, on_click=tag_selected, key="bulk")
