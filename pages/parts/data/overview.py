"""A loaded table at a glance: its size, how it was read, and what is missing."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from encoders.messages import counted, quote
from encoders.notes import About
from encoders.table.column import Table
from encoders.table.options import ReadOptions
from encoders.table.reading import Glimpse, accented_words, glimpse
from pages.parts.server.jobs import Jobs
from pages.parts.server.visit import current_visit
from pages.parts.server.workspace import Workspace, reading_effort
from pages.parts.shared import layout, text, waiting, widgets
from pages.parts.shared.reading import first_lines, reading_controls
from pages.parts.shared.sources import choose_source, keeping_notice

_SHOWN_CELLS, _SHOWN_ROWS, _SHOWN_NOTES = 20_000, 200, 4
_ASKS_FOR_A_CHOICE = (About.UNSAVED_FORMULAS, About.DOUBTFUL_MARK, About.DOUBTFUL_DATES, About.PLACEHOLDERS_KEPT)


def loaded_table(space: Workspace) -> None:
    table, tags, sample = space.tagged.table, space.tagged.tags, space.source.sample
    categorical = len(tags.having("nominal", "ordinal"))
    layout.heading("Data")
    unread_table()
    size = (
        f"{counted(table.rows, 'row')} and {counted(len(table.columns), 'column')}, {categorical} of them categorical"
    )
    st.header(text.safe(f"{sample.title if sample else quote(space.source.name)} has {size}."), anchor=False)
    if sample:
        st.caption(f"{sample.shows} The rows are generated, not real." if sample.synthetic else sample.shows)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(
            "Compare encoders now",
            type="primary",
            icon=":material/play_arrow:",
            disabled=not (tags.target and tags.having("nominal", "ordinal", "numeric")),
        ):
            space.compare()
            st.switch_page("pages/compare.py")
        about = f"Target {quote(tags.target)}. Check the columns" if tags.target else "Choose a target first"
        st.page_link("pages/columns.py", label=text.safe(about), icon=":material/sell:")
    _notes(space)

    gaps = {column.name: column.missing for column in table if column.missing}
    placeholders = sum(sum(column.placeholders.values()) for column in table)
    more = f", and {counted(placeholders, 'placeholder')}" if placeholders else ""
    rows, missing = st.tabs(["Table", f"Missing values ({sum(gaps.values()):,}{more})"])
    with rows:
        shown = min(_SHOWN_ROWS, _SHOWN_CELLS // len(table.columns), table.rows)
        st.dataframe(
            space.compute(_first_rows, table, shown, tags.having("nominal", "ordinal")),
            hide_index=True,
            height=min(353, 35 * shown + 38),
            placeholder="",
        )
        if shown < table.rows:
            st.caption(f"The first {shown} rows, as they were understood.")
    with missing:
        _missing(table, gaps)

    if not layout.presenting():
        _reading(space)
    with st.expander("Use another file or sample", key=f"another_{id(space)}"):
        choose_source()
    keeping_notice()
    layout.next_step("columns", "check the target and the columns' roles")


def _first_rows(table: Table, count: int, as_written: list[str]) -> pd.DataFrame:
    return table.frame(slice(count), as_written)


def _notes(space: Workspace) -> None:
    table = space.tagged.table
    notes = sorted([*space.tagged.notes, *table.notes], key=lambda each: each.kind not in _ASKS_FOR_A_CHOICE)
    changed = any(each.severity != "info" for each in table.notes) or About.MISSING_MARKERS in _kinds(space)
    with st.container(border=True, gap="xsmall"):
        st.markdown(
            text.safe(table.options.describe() + ("" if changed else " No row was dropped and no cell changed."))
        )
        if notes:
            text.bullets(notes[:_SHOWN_NOTES])
        if notes[_SHOWN_NOTES:]:
            with st.expander(f"{len(notes) - _SHOWN_NOTES} more"):
                text.bullets(notes[_SHOWN_NOTES:])
        _choices(space)


def _kinds(space: Workspace) -> set[About]:
    return {each.kind for each in (*space.tagged.notes, *space.tagged.table.notes)}


def _choices(space: Workspace) -> None:
    """One click for each thing that the notes leave open. A choice that was made stays in view, to be taken back."""
    reading, kinds = space.recipe.reading, _kinds(space)

    def choice(label: str, value: Any, name: str, titles: Mapping[Any, str]) -> None:
        def change(chosen: Any) -> None:
            space.reread(replace(reading, **{name: chosen}))

        widgets.bound(
            st.segmented_control, label, value, change, f"open_{name}", required=True, **widgets.titled(titles)
        )

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        in_target = any(each.kind is About.MISSING_MARKERS for each in space.tagged.notes)
        if About.PLACEHOLDERS_KEPT in kinds or in_target or reading.missing_placeholders != "target":
            places = {"target": "In the target only", "all": "In every column", "none": "Nowhere"}
            choice("Treat ?, NA, N/A and NULL as missing", reading.missing_placeholders, "missing_placeholders", places)
        if About.DOUBTFUL_MARK in kinds or reading.decimal:
            choice(
                "In doubtful numbers, the decimal mark is", reading.decimal, "decimal", {".": "A point", ",": "A comma"}
            )
        if About.DOUBTFUL_DATES in kinds or reading.day_first is not None:
            orders = {True: "The day", False: "The month"}
            choice("Doubtful dates start with", reading.day_first, "day_first", orders)
        if reading.merge_case != "none" and About.MERGED_SPELLINGS in kinds:
            st.button(
                "Undo: keep spellings apart",
                icon=":material/undo:",
                on_click=space.reread,
                args=(replace(reading, merge_case="none"),),
            )


def _missing(table: Table, gaps: dict[str, int]) -> None:
    placeholders = {column.name: sum(column.placeholders.values()) for column in table if column.placeholders}
    if not gaps and not placeholders:
        st.caption("Nothing is missing.")
        return
    frame = pd.DataFrame({"Missing": gaps, "Placeholders": placeholders}).fillna(0).astype(int)
    frame = frame.assign(Share=frame.sum(axis=1) / table.rows).sort_values("Share", ascending=False)
    share = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)
    widgets.table(
        frame.loc[:, frame.any()].reset_index(names="Column"),
        {"Missing": "localized", "Placeholders": "localized", "Share": share},
    )
    if gaps:
        st.caption("Missing numbers are filled in from training rows; a missing category is a level of its own.")
    if placeholders:
        st.caption("Placeholders such as ? and NA are levels like any other, unless you treat them as missing above.")


def _reading(space: Workspace) -> None:
    table, chosen, content = space.tagged.table, space.recipe.reading, space.source.content
    with st.expander("Change how the file is read", key=f"reading_{id(space)}", on_change="rerun") as section:
        accented = space.compute(accented_words, table) if section.open else []
        reading_controls(chosen, table.options, table.sheets, space.reread, "reading", accented)
        if section.open:
            seen = _glimpse(space.jobs, content, table.options)
            first_lines(seen.rows, chosen, table.options, space.reread, "reading")


def _glimpse(jobs: Jobs, content: bytes, options: ReadOptions) -> Glimpse:
    packed = reading_effort(content)[1]  # of a text file, only the start is read
    return waiting.result(replace(jobs, cells=0), glimpse, content, options, doing="Looking at the file", slow=packed)


def unread_table() -> None:
    """An upload that was refused may still be read from another sheet or line."""
    visit = current_visit()
    source, chosen = visit.unread, visit.unread_options
    if source is None or chosen is None:
        return
    seen = _glimpse(Jobs(visit.browser, 0), source.content, chosen)
    if not seen.rows and not seen.sheets and chosen == ReadOptions():
        return

    def change(options: ReadOptions) -> None:
        visit.load_upload(source, options)

    with st.expander(text.safe(f"Try reading {quote(source.name)} another way"), expanded=len(seen.sheets) > 1):
        reading_controls(chosen, None, seen.sheets, change, "unread")
        first_lines(seen.rows, chosen, None, change, "unread")
