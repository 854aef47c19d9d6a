"""A loaded table at a glance: its size, how it was read, and what is missing."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from encoders.messages import counted, quote
from encoders.table.column import Table
from encoders.table.missing import placeholders_in
from encoders.table.options import ReadOptions
from encoders.table.reading import Glimpse, glimpse
from encoders.table.tags import INPUT_ROLES
from pages.parts.columns.tagging import undo_button
from pages.parts.server.jobs import Jobs
from pages.parts.server.visit import current_visit
from pages.parts.server.workspace import Workspace, reading_effort
from pages.parts.shared import doubts, layout, text, waiting, widgets
from pages.parts.shared.reading import first_lines, reading_controls
from pages.parts.shared.sources import choose_source, keeping_notice

_SHOWN_CELLS, _SHOWN_ROWS = 20_000, 200


def loaded_table(space: Workspace) -> None:
    tagged, tags, sample = space.tagged, space.tagged.tags, space.source.sample
    table = tagged.table.only(tagged.source.columns)  # the counts describe the file, without derived columns
    as_levels = [name for name in tags.having("nominal", "ordinal") if name in table.columns]
    layout.heading("Data")
    unread_table()
    size = f"{counted(table.rows, 'row')} and {counted(len(table.columns), 'column')}"
    size += f", {len(as_levels)} of them categorical"
    st.header(text.safe(f"{sample.title if sample else quote(space.source.name)} has {size}."), anchor=False)
    if sample:
        st.caption(f"{sample.shows} The rows are generated, not real." if sample.synthetic else sample.shows)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(
            "Compare encoders now",
            type="primary",
            icon=":material/play_arrow:",
            disabled=not (tags.target and tags.having(*INPUT_ROLES)),
        ):
            space.compare()
            st.switch_page("pages/compare.py")
        about = f"Target {quote(tags.target)}. Check the columns" if tags.target else "Choose a target first"
        st.page_link("pages/columns.py", label=text.safe(about), icon=":material/sell:")
    doubts.questions(space, tagged.all_notes)
    doubts.folded_notes(space, tagged.all_notes, table.options.describe())

    # As levels, a number column's stray words are not missing.
    missing_cells = {each.name: each.levels.counts[-1] if each.name in as_levels else each.missing for each in table}
    gaps = {name: int(count) for name, count in missing_cells.items() if count}
    placeholders = {column.name: found.total() for column in table if (found := placeholders_in(column))}
    more = f", and {counted(sum(placeholders.values()), 'placeholder')}" if placeholders else ""
    rows, missing = st.tabs(["Table", f"Missing values ({sum(gaps.values()):,}{more})"])
    with rows:
        shown = min(_SHOWN_ROWS, _SHOWN_CELLS // len(table.columns), table.rows)
        st.dataframe(
            space.compute(_first_rows, tagged.table, shown, list(table.columns), as_levels),
            hide_index=True,
            height=min(353, 35 * shown + 38),
            placeholder="",
        )
        if shown < table.rows:
            st.caption(f"The first {shown} rows, as they were understood.")
    with missing:
        _missing(gaps, placeholders, table.rows)

    if not layout.presenting():
        _reading(space)
    with st.expander("Use another file or sample", key=f"another_{id(space)}"):
        choose_source()
    keeping_notice()
    layout.next_step("columns", "check the target and the columns' roles", beside=lambda: undo_button(space))


def _first_rows(table: Table, count: int, names: list[str], as_written: list[str]) -> pd.DataFrame:
    return table.only(names).frame(slice(count), as_written)


def _missing(gaps: dict[str, int], placeholders: dict[str, int], rows: int) -> None:
    if not gaps and not placeholders:
        st.caption("Nothing is missing.")
        return
    frame = pd.DataFrame({"Missing": gaps, "Placeholders": placeholders}).fillna(0).astype(int)
    frame = frame.assign(Share=frame.sum(axis=1) / rows).sort_values("Share", ascending=False)
    share = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)
    widgets.table(
        frame.loc[:, frame.any()].reset_index(names="Column"),
        {"Missing": "localized", "Placeholders": "localized", "Share": share},
    )
    if gaps:
        st.caption("Missing numbers are filled in from training rows; a missing category is a level of its own.")
    if placeholders:
        st.caption("Placeholders such as ? and NA are levels like any other, unless you say otherwise in the notes.")


def _reading(space: Workspace) -> None:
    table, chosen, content = space.tagged.table, space.recipe.reading, space.source.content
    with st.expander("Change how the file is read", key=f"reading_{id(space)}", on_change="rerun") as section:
        reading_controls(chosen, table.options, table.sheets, current_visit().reread, "reading")
        if section.open:
            seen = _glimpse(space.jobs, content, table.options)
            first_lines(seen.rows, chosen, table.options, current_visit().reread, "reading")


def _glimpse(jobs: Jobs, content: bytes, options: ReadOptions) -> Glimpse:
    packed = reading_effort(content)[1]  # of a text file, only the start is read
    return waiting.result(replace(jobs, cells=0), glimpse, content, options, doing="Looking at the file", slow=packed)


def unread_table() -> None:
    """Offer to read an upload that was refused from another sheet or line."""
    visit = current_visit()
    source, chosen = visit.unread, visit.unread_options
    if source is None or chosen is None:
        return
    seen = _glimpse(visit.own_jobs, source.content, chosen)
    if not seen.rows and not seen.sheets and chosen == ReadOptions():
        return

    def change(options: ReadOptions) -> None:
        visit.load_upload(source, options)

    with st.expander(text.safe(f"Try reading {quote(source.name)} another way"), expanded=len(seen.sheets) > 1):
        reading_controls(chosen, None, seen.sheets, change, "unread")
        first_lines(seen.rows, chosen, None, change, "unread")
