"""All that reaches past Streamlit's public interface. requirements.txt names the versions that it was tested with.

Streamlit keeps copies of what a tab has uploaded or shown long after they are needed. These calls end them.
"""

import sys

from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx


def this_tab() -> str:
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else ""


def is_connected(tab: str) -> bool:
    return runtime.exists() and runtime.get_instance().is_active_session(tab)


def close_tab(tab: str) -> None:
    runtime.get_instance().close_session(tab)


def keep_uploads_in_memory() -> None:
    """Starlette would write any upload of over 1 MB to a temporary file."""
    MultiPartParser.spool_max_size = sys.maxsize


def drop_uploads() -> None:
    """Delete Streamlit's copies of the files that this tab has uploaded."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def drop_shown_tables(tab: str) -> None:
    """Delete the rows that Streamlit holds so that a long table on the tab's page can scroll."""
    if runtime.exists():
        runtime.get_instance().dataframe_source_mgr.clear_all_for_session(tab)
