"""Streamlit keeps its own copies of uploads and downloads long after a tab has closed. These calls end them."""

import threading
import time
from collections.abc import Callable, Collection
from copy import copy
from functools import partial
from typing import Any
from uuid import uuid4

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import ScriptRunContext, add_script_run_ctx, get_script_run_ctx

from pages.parts.server import gate
from pages.parts.shared import text

_HOLD_SECONDS = 15
_ANY_FILE = "application/octet-stream"
_held: dict[str, tuple[str, float]] = {}  # by its holder: the tab for which each download was made, and when


def this_tab() -> str:
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else ""


def uploader(label: str, take: Callable[[str, bytes], None], key: str, **more: Any) -> None:
    """Hands the file's name and bytes to `take`, and is then empty again."""
    count = f"{key}_taken"
    widget = f"{key}_{st.session_state.get(count, 0)}"

    def hand_over() -> None:
        if upload := st.session_state[widget]:
            st.session_state[count] = st.session_state.get(count, 0) + 1
            if context := get_script_run_ctx():
                context.uploaded_file_mgr.remove_session_files(context.session_id)
            take(upload.name, upload.getvalue())

    if st.context.url and gate.COOKIE not in st.context.cookies:  # Streamlit would answer only "status code 403"
        text.info("This browser refuses cookies, and uploads need them. Allow cookies for this site, and reload.")
    st.file_uploader(label, key=widget, on_change=hand_over, **more)


def download_button(label: str, make: Callable[[], bytes | str], name: str, **more: Any) -> None:
    """The file is made on the click."""
    context = get_script_run_ctx()

    def make_and_hold() -> bytes:
        made = make()
        content = made.encode() if isinstance(made, str) else made
        if context:
            _hold(content, name, context)
        return content

    st.download_button(label, make_and_hold, name, _ANY_FILE, icon=":material/download:", on_click="ignore", **more)


def _hold(content: bytes, name: str, context: ScriptRunContext) -> None:
    """After two clicks by anyone, Streamlit deletes a file that no tab holds, fetched or not. So a stand-in does."""
    stand_in = copy(context)
    stand_in.session_id = uuid4().hex
    add = partial(runtime.get_instance().media_file_mgr.add, is_for_static_download=True)
    adding = add_script_run_ctx(threading.Thread(target=add, args=(content, _ANY_FILE, name, name)), stand_in)
    adding.start()
    adding.join()
    _held[stand_in.session_id] = context.session_id, time.monotonic()


def release_page(tab: str) -> None:
    """The download buttons and tables that the tab shows stop working."""
    if runtime.exists():
        runtime.get_instance().media_file_mgr.clear_session_refs(tab)
        runtime.get_instance().dataframe_source_mgr.clear_all_for_session(tab)


def expire_downloads(of_tabs: Collection[str] = ()) -> None:
    """Deletes the files that have had their time to be fetched, and all that were made for these tabs."""
    if not runtime.exists():
        return
    files = runtime.get_instance().media_file_mgr
    for stand_in, (tab, made_at) in _held.copy().items():
        if tab in of_tabs or time.monotonic() - made_at > _HOLD_SECONDS:
            files.clear_session_refs(stand_in)
            _held.pop(stand_in, None)
    files.remove_orphaned_files()  # the first call only marks them
    files.remove_orphaned_files()
