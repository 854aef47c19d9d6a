"""The frame around every page. It imports nothing heavy, so that the first page appears at once."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st

from encoders.messages import InputError
from pages.parts import text
from sample_data import SAMPLES

if TYPE_CHECKING:
    from pages.parts.workspace import Workspace

# What the theme has no setting for: a widest line length, text that passes contrast checks, and zoom.
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { max-width: 82rem; }
[data-testid="stCaptionContainer"] { opacity: 0.78; }
[role="tab"][aria-selected="true"], [role="tab"]:hover, [data-testid="stSliderThumbValue"],
[data-testid="stButtonGroup"] button:is([aria-checked="true"], [aria-pressed="true"]) { color: inherit !important; }
%s</style>"""


def show(page: Any) -> None:
    st.set_page_config(page_title=f"{page.title} · Encoder Lab", page_icon=str(Path(__file__).with_name("logo.svg")))
    _link_presentation()
    st.html(_STYLE % ("html { font-size: 20px !important; }" if presenting() else ""))
    problem = st.container()
    if "workspace" in st.session_state and (message := workspace().take_problem()):
        with problem:
            text.error(message)
        st.toast("That did not work. The top of the page says why.", icon=":material/error:")
    try:
        page.run()
    except InputError as error:
        text.error(error)


def workspace() -> "Workspace":
    from pages.parts.visit import current_workspace

    return current_workspace()


def has_table() -> bool:
    return "workspace" in st.session_state and workspace().source is not None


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
    if not has_table():
        text.info(f"There is no table yet. {purpose}")
        sample = next(iter(SAMPLES.values()))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                f"Try a sample: {sample.title}",
                type="primary",
                on_click=lambda: workspace().load_sample(sample),
            )
            st.page_link("pages/data.py", label="Or upload your own file", icon=":material/upload:")
        st.stop()
    return workspace()


def need_categories(purpose: str, with_target: bool = True) -> "Workspace":
    space = need_table(purpose)
    try:
        if not space.tagged.dataset.features:
            raise InputError("No column is tagged nominal or ordinal, so there is nothing to encode.")
        if with_target and not space.tagged.tags.target:
            raise InputError("No target is chosen, so there is nothing to predict.")
    except InputError as error:
        text.info(str(error))
        st.page_link("pages/columns.py", label="Change that on the Columns page", icon=":material/sell:")
        st.stop()
    return space


def next_step(page: str, label: str) -> None:
    st.space("small")
    st.page_link(f"pages/{page}.py", label=f"**Next:** {label}", icon=":material/arrow_forward:", icon_position="right")
