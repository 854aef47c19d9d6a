"""A loaded table at a glance: its size, how it was read, and what is missing."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from encoders.messages import counted, quote
from encoders.notes import About
from pages.parts import layout, text, widgets
from pages.parts.reading import reading_controls
from pages.parts.sources import choose_source
from pages.parts.workspace import Workspace

_SHOWN_CELLS, _SHOWN_ROWS, _SHOWN_NOTES = 20_000, 200, 4


def loaded_table(space: Workspace) -> None:
    assert space.source
    table, tags, sample = space.tagged.table, space.tagged.tags, space.source.sample
    categorical = len(tags.having("nominal", "ordinal"))
    layout.heading("Data")
    unread_table(space)
    size = (
        f"{counted(table.rows, 'row')} and {counted(len(table.columns), 'column')}, {categorical} of them categorical"
    )
    st.header(text.safe(f"{sample.title if sample else quote(table.name)} has {size}."), anchor=False)
    if sample:
        st.caption(sample.shows + " The rows are generated, not real." * sample.synthetic)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(
            "Compare encoders now",
            type="primary",
            icon=":material/play_arrow:",
            disabled=not (categorical and tags.target),
        ):
            space.compare()
            st.switch_page("pages/compare.py")
        about = f"Target {quote(tags.target)}. Check the columns" if tags.target else "Choose a target first"
        st.page_link("pages/columns.py", label=text.safe(about), icon=":material/sell:")
    _notes(space)

    gaps = {column.name: column.missing for column in table if column.missing}
    rows, missing = st.tabs(["Table", f"Missing values ({sum(gaps.values()):,})"])
    with rows:
        shown = min(_SHOWN_ROWS, _SHOWN_CELLS // len(table.columns), table.rows)
        st.dataframe(
            space.kept("head", lambda: table.frame(slice(shown))),
            hide_index=True,
            height=min(353, 35 * shown + 38),
            placeholder="",
        )
        if shown < table.rows:
            st.caption(f"The first {shown} rows, as they were understood.")
    with missing:
        if gaps:
            frame = pd.DataFrame({"Column": list(gaps), "Missing": list(gaps.values())}).sort_values(
                "Missing", ascending=False
            )
            share = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)
            widgets.table(frame.assign(Share=frame["Missing"] / table.rows), {"Missing": "localized", "Share": share})
        st.caption(
            "Missing numbers are filled in from training rows; a missing category is a level of its own."
            if gaps
            else "Nothing is missing."
        )

    if not layout.presenting():
        with st.expander("Change how the file is read"):
            reading_controls(space.recipe.reading, table.options, table.sheets, space.reread, "reading")
    with st.expander("Use another file or sample", key=f"another_{space.source.id}"):
        choose_source()
    layout.next_step("columns", "check the target and the columns' roles")


def _notes(space: Workspace) -> None:
    table, reading = space.tagged.table, space.recipe.reading
    notes = [*space.tagged.notes, *table.notes]
    with st.container(border=True, gap="xsmall"):
        st.markdown(
            text.safe(table.options.describe() + " No row was dropped and no cell changed." * (not table.notes))
        )
        if notes:
            text.bullets(notes[:_SHOWN_NOTES])
        if notes[_SHOWN_NOTES:]:
            with st.expander(f"{len(notes) - _SHOWN_NOTES} more"):
                text.bullets(notes[_SHOWN_NOTES:])
        if reading.merge_case != "none" and any(note.kind is About.MERGED_SPELLINGS for note in table.notes):
            st.button(
                "Undo: keep spellings apart",
                icon=":material/undo:",
                on_click=space.reread,
                args=(replace(reading, merge_case="none"),),
            )


def unread_table(space: Workspace) -> None:
    if source := space.unread:
        with st.expander(text.safe(f"Try reading {quote(source.name)} another way")):
            reading_controls(
                space.unread_options, None, (), lambda options: space.load_upload(source, options), "unread"
            )
