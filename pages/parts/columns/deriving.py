"""Making a column from others, and removing it again."""

import streamlit as st

from encoders.messages import quote
from encoders.table import editing
from encoders.table.tagging import TaggedTable
from encoders.table.tags import Derivation, DerivationKind
from pages.parts.columns.column_list import SHOWN_COLUMN
from pages.parts.columns.tagging import edit
from pages.parts.server.workspace import Workspace
from pages.parts.shared import text
from pages.parts.shared.widgets import titled

_TITLES: dict[DerivationKind, str] = {
    "prefix": "First characters of a text",
    "bins": "A number cut into ordered bins",
    "joint": "Combine columns: their joint level",
    "highest_index": "Combine columns: the one with the highest level index",
}


def derive_controls(space: Workspace) -> None:
    with st.popover("Derive or combine", icon=":material/add:"), st.container(width=460):
        _new_column(space)
        for each in space.tagged.tags.derived:
            st.button(
                text.safe(f"Remove {quote(each.name)}"),
                key=f"remove_derived_{each.name}",  # long names are shortened to the same label
                on_click=edit,
                args=(space, editing.remove_derived, each.name),
                type="tertiary",
                icon=":material/close:",
            )


def _new_column(space: Workspace) -> None:
    kind = st.selectbox("New column", **titled(_TITLES))
    offered = _possible_sources(space.tagged, kind)
    if kind in ("joint", "highest_index"):
        sources = st.multiselect("From", offered, placeholder="Two or more columns")
    else:
        source = st.selectbox("From", offered, placeholder="No column of this kind")
        sources = [source] if source else []
    size_key, usual_name = f"derived_size_{kind}", f"{'_'.join(sources)}_{kind}"
    if kind == "prefix":
        st.number_input("Characters", 1, 20, 1, key=size_key)
    elif kind == "bins":
        st.number_input("Bins", 2, 50, 4, key=size_key)
    st.text_input("Name", key="derived_name", placeholder=usual_name if sources else None)

    def add() -> None:
        # What was typed arrives together with the tap, so it is read now and not when the button was drawn.
        name = st.session_state.derived_name.strip() or usual_name
        derivation = Derivation(name, kind, tuple(sources), st.session_state.get(size_key, 1))
        space.update(derived=(*space.recipe.tags.derived, derivation))
        if derivation in space.recipe.tags.derived:
            st.session_state.derived_name, st.session_state[SHOWN_COLUMN] = "", name

    st.button("Add the column", type="primary", disabled=not sources, on_click=add)


def _possible_sources(tagged: TaggedTable, kind: DerivationKind) -> list[str]:
    if kind in ("joint", "highest_index"):
        return tagged.tags.having("nominal", "ordinal")
    kinds = ["text", "number"] if kind == "prefix" else ["number"]
    columns = [column for column in tagged.table if column.name != tagged.tags.target]
    return [column.name for wanted in kinds for column in columns if column.kind == wanted]
