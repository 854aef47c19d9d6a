"""Editing tags: the target, every column's role, and new columns."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from encoders.messages import quote
from encoders.table.column import Column
from encoders.table.roles import MOST_CLASSES
from encoders.table.tags import Derivation, DerivationKind, Role
from pages.parts import text
from pages.parts.widgets import bound, titled
from pages.parts.workspace import Workspace

ROLES: dict[Role, str] = {
    "nominal": "Nominal",
    "ordinal": "Ordinal",
    "numeric": "Numeric",
    "time": "Date or time",
    "ignore": "Ignored",
}
ROLES_EXPLAINED = (
    "Nominal: categories with no order. Ordinal: categories in an order. "
    "Dates are for splitting by time or deriving from."
)
_TASKS = {"binary": "Two classes", "multiclass": "Several classes", "regression": "A number"}
_DERIVATIONS: dict[DerivationKind, tuple[str, tuple[str, ...]]] = {
    "prefix": ("First characters of a text", ("text", "number")),
    "weekday": ("Weekday of a date", ("date",)),
    "month": ("Month of a date", ("date",)),
    "hour": ("Hour of a time", ("date",)),
    "bins": ("A number cut into ordered bins", ("number",)),
    "joint": ("Combine columns: their joint level", ("text", "number")),
    "highest_index": ("Combine columns: the one with the highest level index", ("text", "number")),
}


def set_roles(space: Workspace, names: list[str], role: Role) -> None:
    space.update(roles=space.recipe.tags.roles | dict.fromkeys(names, role))
    space.revision += 1


def target_controls(space: Workspace) -> None:
    tagged, tags = space.tagged, space.tagged.tags
    first, second, third = st.columns([3, 4, 3])

    def change(**options: Any) -> None:
        space.update(**options)
        space.revision += 1

    with first:
        bound(
            st.selectbox,
            "Target: the column to predict",
            tags.target,
            lambda name: change(target=name),
            "target",
            options=list(tagged.table.columns),
            placeholder="Choose a column",
        )
    if tags.target:
        with second:
            bound(
                st.segmented_control,
                "What is predicted",
                tags.task,
                lambda task: change(task=task),
                "task",
                required=True,
                **titled(_TASKS),
            )
        column = tagged.table[tags.target]
        if tags.task == "binary" and column.distinct:
            with third:
                classes = dict.fromkeys([*column.classes.names[:MOST_CLASSES], tags.positive])
                bound(
                    st.selectbox,
                    "Positive class",
                    tags.positive,
                    lambda level: change(positive=level, task="binary"),
                    "positive",
                    options=list(classes),
                    help="The outcome that precision and recall are about.",
                )
        if tagged.target_is_suggested:
            text.caption(f"Target {quote(tags.target)}: {tagged.reasons[tags.target].lower()}")


def _glimpse(column: Column, order: tuple[str, ...]) -> str:
    values = " < ".join(order[:20]) or ", ".join(filter(None, column.texts[:5].to_pylist()))
    return values if len(values) <= 38 else values[:37] + "…"


def role_table(space: Workspace) -> None:
    tagged, key = space.tagged, f"roles_{space.revision}"
    columns = [column for column in tagged.table if column.name != tagged.tags.target]
    frame = pd.DataFrame(
        {
            "Column": [column.name for column in columns],
            "Role": [ROLES[tagged.tags.roles[column.name]] for column in columns],
            "Why": [tagged.reasons[column.name] for column in columns],
            "Distinct": [column.distinct for column in columns],
            "Values": [_glimpse(each, tagged.tags.orders.get(each.name, ())) for each in columns],
        }
    )

    def apply_edits() -> None:
        role_of = {title: role for role, title in ROLES.items()}
        edits = st.session_state[key]["edited_rows"].items()
        space.update(
            roles=space.recipe.tags.roles | {columns[int(row)].name: role_of[edit["Role"]] for row, edit in edits}
        )

    st.data_editor(
        frame,
        key=key,
        on_change=apply_edits,
        disabled=["Column", "Why", "Distinct", "Values"],
        hide_index=True,
        height="content" if len(frame) <= 12 else 440,
        column_config={
            "Role": st.column_config.SelectboxColumn(
                options=list(ROLES.values()), required=True, help=ROLES_EXPLAINED, width=120
            ),
            "Distinct": st.column_config.NumberColumn(format="localized"),
            "Values": st.column_config.TextColumn(width=300),
        },
    )


def bulk_controls(space: Workspace) -> None:
    tags = space.tagged.tags
    with st.popover("Tag many at once", icon=":material/checklist:"), st.container(width=460):
        now = st.selectbox("Columns that are now", **titled({"any": "Any role", **ROLES}))
        offered = [name for name, role in tags.roles.items() if role != "target" and now in ("any", role)]
        names = st.multiselect(
            "Columns", offered, placeholder="Type part of a name, or select all", key=f"bulk_{space.revision}"
        )
        role = st.segmented_control("New role", default="nominal", required=True, **titled(ROLES))
        st.button(
            f"Tag {len(names)} selected",
            type="primary",
            disabled=not names,
            on_click=set_roles,
            args=(space, names, role),
        )


def derive_controls(space: Workspace) -> None:
    table, tags = space.tagged.table, space.recipe.tags

    def add(derivation: Derivation) -> None:
        space.update(derived=(*tags.derived, derivation))
        space.revision += 1

    def remove(name: str) -> None:
        def without(by_column: dict[str, Any]) -> dict[str, Any]:
            return {key: value for key, value in by_column.items() if key != name}

        kept = tuple(each for each in tags.derived if each.name != name)
        space.retag(
            replace(
                tags,
                derived=kept,
                roles=without(tags.roles),
                orders=without(tags.orders),
                unranked=without(tags.unranked),
            )
        )
        space.revision += 1

    with st.popover("Derive or combine", icon=":material/add:"), st.container(width=460):
        kind = st.selectbox("New column", **titled({kind: title for kind, (title, _) in _DERIVATIONS.items()}))
        offered = [
            each.name for each in table if each.kind in _DERIVATIONS[kind][1] and each.name != space.tagged.tags.target
        ]
        offered.sort(key=lambda name: table[name].kind != "text")
        if kind in ("joint", "highest_index"):
            sources = st.multiselect(
                "From", space.tagged.tags.having("nominal", "ordinal"), placeholder="Two or more columns"
            )
        else:
            sources = list(filter(None, [st.selectbox("From", offered, placeholder="No column of this kind")]))
        size = 1
        if kind in ("prefix", "bins"):
            size = st.number_input("Characters", 1, 20, 1) if kind == "prefix" else st.number_input("Bins", 2, 50, 4)
        name = st.text_input("Name", f"{'_'.join(sources)}_{kind}" if sources else "")
        st.button(
            "Add the column",
            type="primary",
            disabled=not sources,
            on_click=add,
            args=(Derivation(name.strip(), kind, tuple(sources), size),),
        )
        for each in tags.derived:
            st.button(
                text.safe(f"Remove {quote(each.name)}"),
                on_click=remove,
                args=(each.name,),
                type="tertiary",
                icon=":material/close:",
            )
