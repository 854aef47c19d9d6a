"""Choosing a table: an upload, one of this browser's recent tables, or a sample."""

import time
from typing import Any

import streamlit as st

from encoders.messages import counted, quote
from pages.parts.server.keeping import Recent, workspaces
from pages.parts.server.visit import current_visit
from pages.parts.shared import files, text
from sample_data import SAMPLES

_SHOWN_RECENT = 3


def _load_upload(name: str, content: bytes) -> None:
    from encoders.table.options import ReadOptions
    from pages.parts.server.workspace import Source

    with st.spinner("Reading the file"):
        current_visit().load_upload(Source(name, content), ReadOptions())


def choose_source() -> None:
    files.uploader(
        "Upload a CSV, TSV, Excel, OpenDocument or Parquet file",
        _load_upload,
        "upload",
        help=(
            "Up to 2,000 columns, and 5 million cells in a workbook. The file stays on the machine that runs this app."
        ),
    )
    recent_tables()
    st.markdown("**Or start from a sample**, already tagged")
    samples = list(SAMPLES.values())
    for start in range(0, len(samples), 3):
        for place, sample in zip(st.columns(3, border=True), samples[start : start + 3], strict=False):
            with place, st.container(gap="xxsmall"):
                st.button(
                    f"**{sample.title}**",
                    on_click=current_visit().load_sample,
                    args=(sample,),
                    type="tertiary",
                    icon=":material/arrow_forward:",
                    icon_position="right",
                )
                st.caption(sample.shows)


def recent_tables() -> None:
    visit = current_visit()
    shown = visit.address and visit.address.table
    every = workspaces().recent(visit.browser)
    recent = [each for each in every if each.table != shown]
    if not recent:
        return
    st.markdown("**Or go on with a recent table.** Only this browser can open these.")
    latest = st.container(gap="xxsmall")
    older = st.expander(f"{len(recent) - _SHOWN_RECENT} more") if recent[_SHOWN_RECENT:] else latest
    for index, each in enumerate(recent):
        with (latest if index < _SHOWN_RECENT else older).container(horizontal=True, vertical_alignment="center"):
            st.button(
                text.safe(_distinct_name(each, every)),
                key=f"open_{each.table}",
                icon=":material/history:",
                on_click=visit.open,
                args=(each.table,),
            )
            target = f", predicting {quote(each.target)}" if each.target else ""
            st.caption(text.safe(f"{counted(each.rows, 'row')}{target}. Added {_ago(each.added_at or each.used_at)}."))
            _forget_button("Forget", each.table, type="tertiary")


def _distinct_name(table: Recent, every: list[Recent]) -> str:
    """Return the file's name and sheet. Files of one name are numbered in the order of their upload."""
    alike = [each for each in every if (each.name, each.sheet) == (table.name, table.sheet)]
    number = sorted(alike, key=lambda each: each.added_at).index(table) + 1
    sheet = f", sheet {quote(table.sheet)}" if table.sheet else ""
    return f"{quote(table.name)}{sheet}" + (f" (upload {number} of {len(alike)})" if len(alike) > 1 else "")


def _ago(moment: float) -> str:
    minutes = int(time.time() - moment) // 60
    if minutes < 1:
        return "just now"
    return f"{counted(minutes, 'minute') if minutes < 90 else counted(round(minutes / 60), 'hour')} ago"


def warn_if_unsaved() -> None:
    address = current_visit().address
    if address and (reason := workspaces().why_not_saved(address)):
        text.warning(f"This work is not saved, so a restart of the server would lose it. {reason}")


def keeping_notice() -> None:
    """How long the table is kept, beside the way to end that."""
    visit = current_visit()
    if (address := visit.address) is None:
        return
    hours = workspaces().hours_for(address)
    span = f"{hours:g} {'hour' if hours == 1 else 'hours'} after you last use it"
    if not visit.browser.has_cookie:
        notice = f"This browser refuses cookies, so the table lasts only until you reload, and at most {span}."
    elif workspaces().is_stored(address) and not workspaces().why_not_saved(address):
        notice = (
            f"This table and your work on it stay on the server's disk for {span}. Only this browser can open them."
        )
    else:
        notice = f"This table stays in the server's memory for {span}. Only this browser can open it."
    with st.container(horizontal=True, vertical_alignment="center"):
        text.caption(notice)
        _forget_button("Forget this table", address.table, icon=":material/delete:")


def _forget_button(label: str, table: str, **style: Any) -> None:
    with st.popover(label, key=f"forget_{table}", **style):
        st.markdown("The server deletes its copy of the whole file, your tags and all runs.")
        st.button("Forget it", key=f"sure_{table}", type="primary", on_click=current_visit().forget, args=(table,))
