"""The frame around every page. It imports nothing heavy, so that the first page appears at once."""

import threading
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st

from encoders.messages import InputError
from pages.parts.server import internals
from pages.parts.server.jobs import scheduler
from pages.parts.server.serving import last_seen
from pages.parts.server.visit import current_visit
from pages.parts.shared import files, text
from pages.parts.shared.sources import recent_tables, warn_if_unsaved
from sample_data import SAMPLES

if TYPE_CHECKING:
    from pages.parts.server.workspace import Workspace

_LARGE_CELLS = 2_000_000

# What the theme has no setting for: line length, a slim bottom bar, a refusal that stays in view, contrast and zoom.
_STYLE = """
[data-testid="stMainBlockContainer"] { max-width: 82rem; }
:has(> .st-key-address_bar) { display: none; }
:has(> .st-key-problem) { position: sticky; top: 4rem; z-index: 100; backdrop-filter: blur(3rem); }
:has(> .st-key-corner) { position: fixed; right: 1.5rem; bottom: 4.5rem; width: auto; z-index: 1000001; }
.st-key-downloads { max-width: 36rem; background: #80808022; backdrop-filter: blur(3rem); }
img.step { width: 100%; max-height: 14rem; background: white; border-radius: 0.5rem; padding: 0.3rem; }
[data-testid="stBottomBlockContainer"] { max-width: 82rem; padding-block: 0.4rem; }
[data-testid="stBottom"] { border-top: 1px solid #80808033; }
[data-testid="stCaptionContainer"] { opacity: 0.78; }
[role="tab"][aria-selected="true"], [role="tab"]:hover, [data-testid="stSliderThumbValue"],
[data-testid="stButtonGroup"] button:is([aria-checked="true"], [aria-pressed="true"]) { color: inherit !important; }
"""
# Back may lead to an address from before the table was chosen. Streamlit could only add an entry to the history.
_KEEP_IN_HISTORY = """<script>
window.onpopstate = () => {{
    const address = new URL(location);
    if ("{table}" && !address.searchParams.has("table")) {{
        address.searchParams.set("table", "{table}");
        history.replaceState(history.state, "", address);
    }}
}};
</script>"""
_ZOOM = "html { font-size: 20px !important; }"


def show(page: Any) -> None:
    st.set_page_config(page_title=f"{page.title} · Encoder Lab")
    is_first_page = "visit" not in st.session_state and page.title == "Data"
    if not is_first_page:
        _show_logo()
    _link_presentation()
    st.html(f"<style>{_STYLE}{_ZOOM if presenting() else ''}</style>")
    visit = current_visit()
    last_seen[internals.this_tab()] = time.monotonic()
    visit.follow_link(st.query_params.get("table"))
    visit.keep()  # callbacks have made their changes by now
    _put_in_address_bar(visit.link())
    problem = st.container(key="problem")
    if message := visit.take_problem():
        with problem:
            text.error(message)
    with st.container():
        warn_if_unsaved()
    with st.container(key="corner"):
        files.follow_downloads()
    try:
        page.run()
    except InputError as error:
        text.error(error)
    finally:
        visit.keep()
    if is_first_page:  # Streamlit imports NumPy for any image, which would hold up the page
        _show_logo()
    _warm_up(visit.space)


def show_failure(error: Exception) -> bool:
    """In place of Streamlit's crash box. Streamlit has already logged the error."""
    if isinstance(error, InputError):
        text.error(error)
    else:
        text.error("Something went wrong here, and the server's log says what. Your table and your runs are safe.")
    return True


def _put_in_address_bar(table: str | None) -> None:
    """Through a hidden widget, since only a widget's parameter stays in the address from one page to the next."""
    st.session_state["table"] = table or ""
    with st.container(key="address_bar", height=1, border=False):  # out of sight even before the style has loaded
        st.text_input("Table", key="table", bind="query-params")
        st.html(_KEEP_IN_HISTORY.format(table=table or ""), unsafe_allow_javascript=True)


def _show_logo() -> None:
    logo = Path(__file__).with_name("logo.svg")
    st.logo(logo)
    st.set_page_config(page_icon=str(logo))


def _warm_up(space: "Workspace | None") -> None:
    """Get ready for the next click while the visitor reads the page."""

    def for_a_table() -> None:
        import_module("pages.parts.data.overview")
        scheduler().warm_up()

    if space is None:  # a browser on the same machine is still drawing the first page
        later = threading.Timer(1, for_a_table)
        later.daemon = True
        later.start()
        return
    scheduler().warm_up()
    if space.jobs.cells > _LARGE_CELLS:
        scheduler().warm_up("slow")


def workspace() -> "Workspace | None":
    return current_visit().space


def presenting() -> bool:
    return bool(st.session_state.get("presenting"))


def _link_presentation() -> None:
    """The address carries presentation mode, so that a link opens the screen as the teacher sees it."""
    linked = st.query_params.get("presenting") == "on"
    st.session_state.setdefault("presenting", linked)
    if presenting() and not linked:
        st.query_params["presenting"] = "on"
    elif linked and not presenting():
        del st.query_params["presenting"]


def heading(title: str, with_switch: bool = False) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False)
        if with_switch or presenting():
            st.toggle(
                "Presentation",
                key="presenting",
                persist_state="session",
                help="Larger type and charts, fewer controls.",
            )


def need_table(purpose: str) -> "Workspace":
    """A page opened too early says what is missing and offers a sample."""
    space = workspace()
    if space is None:
        text.info(current_visit().why_no_table or f"There is no table yet. {purpose}")
        sample, load = next(iter(SAMPLES.values())), current_visit().load_sample
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(f"Try a sample: {sample.title}", type="primary", on_click=load, args=(sample,))
            st.page_link("pages/data.py", label="Or upload your own file", icon=":material/upload:")
        recent_tables()
        st.stop()
    return space


def need_inputs(purpose: str, with_target: bool = True) -> "Workspace":
    space = need_table(purpose)
    try:
        space.tagged.dataset.require_inputs()
        if with_target and not space.tagged.tags.target:
            raise InputError("No target is chosen, so there is nothing to predict.")
    except InputError as error:
        text.info(str(error))
        st.page_link("pages/columns.py", label="Change that on the Columns page", icon=":material/sell:")
        st.stop()
    return space


def next_step(page: str, label: str, beside: Callable[[], None] = lambda: None) -> None:
    """In a bar that stays in view, except on a projector, where the chart needs the room."""
    with st.container() if presenting() else st.bottom, st.container(horizontal=True, vertical_alignment="center"):
        beside()
        st.space("stretch")
        link = f"**Next:** {label}"
        st.page_link(f"pages/{page}.py", label=link, icon=":material/arrow_forward:", icon_position="right")
