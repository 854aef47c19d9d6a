"""Files on their way in and out: the uploader, the download button, and the progress of a download."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from encoders.jobs.job import Call
from encoders.messages import InputError, quote
from encoders.outputs import own_file_kind
from pages.parts.server import downloads, gate, internals
from pages.parts.server.downloads import Download
from pages.parts.server.predicting import Predicting
from pages.parts.server.visit import current_visit
from pages.parts.shared import text

_POLL_SECONDS = 0.4

# The script runs whenever it is drawn, so it remembers the addresses that it has fetched.
_FETCH = """<script>
window.fetchedFiles ??= new Set();
if (!fetchedFiles.has("{address}")) {{
    fetchedFiles.add("{address}");
    Object.assign(document.createElement("a"), {{href: "{address}", download: ""}}).click();
}}
</script>"""


def uploader(label: str, take: Callable[[str, bytes], None], key: str, **more: Any) -> None:
    """Show an uploader that hands the file's name and bytes to `take`, and is then empty again.

    A model file or a settings file is opened where it belongs instead, whichever uploader it was given to.
    """
    count = f"{key}_taken"
    widget = f"{key}_{st.session_state.get(count, 0)}"

    def hand_over() -> None:
        if upload := st.session_state[widget]:
            st.session_state[count] = st.session_state.get(count, 0) + 1
            internals.drop_uploads()
            _take_by_content(upload.name, upload.getvalue(), take)

    if page := st.session_state.pop("page_of_upload", None):
        st.switch_page(page)
    if st.context.url and gate.COOKIE not in st.context.cookies:  # Streamlit would answer only "status code 403"
        text.info("This browser refuses cookies, and uploads need them. Allow cookies for this site, and reload.")
    st.file_uploader(label, key=widget, on_change=hand_over, **more)


def current_predicting() -> Predicting:
    """Return the Predict page's state: the table's, or this tab's own if it has no table."""
    space = current_visit().space
    return space.predicting if space else st.session_state.setdefault("predicting", Predicting())


def _take_by_content(name: str, content: bytes, take: Callable[[str, bytes], None]) -> None:
    from encoders.lab.recipe import Recipe  # the first page needs no pandas
    from encoders.model.fitted import FittedModel

    visit, kind = current_visit(), own_file_kind(content)
    if kind is None:
        take(name, content)
        return
    with visit.reporting(f"{quote(name)} was not opened. "):
        if kind == "model":
            current_predicting().use_model((name, FittedModel.from_bytes(content)))
            st.session_state["page_of_upload"] = "pages/predict.py"
        elif visit.space:
            visit.space.load_settings(Recipe.from_json(content))
            st.toast("Settings loaded.", icon=":material/check:")
        else:
            raise InputError("It holds settings. Upload their table on the Data page first, and then this file.")


def download_button(
    label: str,
    file_name: str,
    function: Callable[..., bytes | str],
    table: Any,
    *arguments: Any,
    slow: bool = False,
    cells: int = 0,
    primary: bool = False,
    **more: Any,
) -> None:
    """Show a button that downloads what `function(table, *arguments)` returns.

    The file is made on the click. A worker makes it if it is `slow`, or is plain work on very many `cells`.
    """
    visit = current_visit()
    jobs = replace(space.own_jobs if (space := visit.space) else visit.own_jobs, cells=cells)
    # Streamlit keeps a button's callback. The data is in the call, which lets go of it when the table is forgotten.
    call = jobs.prepare(function, table, *arguments, slow=slow)

    def start() -> None:
        with visit.reporting():
            jobs.start(call, slow)
            downloads.offer(Download(file_name, call, visit.browser, internals.this_tab(), visit.address))

    more.setdefault("key", f"download_{label}_{file_name}")
    st.button(label, on_click=start, icon=":material/download:", type="primary" if primary else "secondary", **more)


def follow_downloads() -> None:
    """Show this tab's files that are being made, on whichever page it is, and hand each to the browser."""
    visit, tab = current_visit(), internals.this_tab()
    downloads.adopt(visit.browser, visit.address, tab)

    @st.fragment(run_every=_POLL_SECONDS)
    def follow() -> None:
        if not downloads.awaited_by(tab):
            st.rerun()  # which ends the polling
        with st.container(key="downloads", border=True, width="content"):
            for download in downloads.awaited_by(tab):
                with st.container(horizontal=True, vertical_alignment="center"):
                    _show_download(download)

    if downloads.awaited_by(tab):
        follow()


def _show_download(download: Download) -> None:
    call, name = download.call, quote(download.file_name)
    if call.state == "running":
        seconds = time.monotonic() - download.started_at
        st.markdown(f":material/hourglass_top: {text.safe(f'Making {name}: {seconds:.0f} s so far')}")
    elif call.state == "finished":
        st.link_button(text.safe(f"Save {name}"), download.address, icon=":material/download:")
        st.html(_FETCH.format(address=download.address), unsafe_allow_javascript=True, width="content")
    else:
        text.error(f"{name} was not made. {_why_not(call)}")
    st.button(
        "Cancel" if call.state == "running" else "Close",
        key=f"dismiss_{download.token}",
        on_click=downloads.drop,
        args=(lambda each: each is download,),
    )


def _why_not(call: Call) -> str:
    return str(call.error) if isinstance(call.error, InputError) else "The server's log says why."
