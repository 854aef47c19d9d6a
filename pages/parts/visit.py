"""One workspace per visitor, released when they leave."""

import threading

import streamlit as st

from pages.parts.workspace import Workspace

# A dropped connection often comes back, so work and data outlive it by a little.
_SECONDS_TO_CANCEL, _SECONDS_TO_FORGET = 15, 120


def current_workspace() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state.workspace = Workspace()
    return _while_connected()


def _on_disconnect(space: Workspace) -> None:
    space.farewells = [
        threading.Timer(_SECONDS_TO_CANCEL, space.cancel_all),
        threading.Timer(_SECONDS_TO_FORGET, space.clear),
    ]
    for timer in space.farewells:
        timer.daemon = True
        timer.start()


@st.cache_resource(scope="session", on_release=_on_disconnect, show_spinner=False)
def _while_connected() -> Workspace:
    space: Workspace = st.session_state.workspace
    for timer in space.farewells:
        timer.cancel()
    return space
