"""Streamlit keeps its own copies of uploads and downloads long after a tab has closed. These calls end them."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx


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

    st.file_uploader(label, key=widget, on_change=hand_over, **more)


def release_downloads(tabs: Iterable[str]) -> None:
    """The buttons that these tabs show stop working, and so do the addresses of files already made."""
    if runtime.exists():
        for tab in tabs:
            runtime.get_instance().media_file_mgr.clear_session_refs(tab)
            runtime.get_instance().dataframe_source_mgr.clear_all_for_session(tab)
        expire_downloads()
        expire_downloads()


def expire_downloads() -> None:
    """The first call marks each file that was made for a click, and the second deletes it."""
    runtime.get_instance().media_file_mgr.remove_orphaned_files()
