"""Choices that live in the page's address, and a link to the screen that they make."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar
from urllib.parse import urlencode

import streamlit as st

from pages.parts.shared import layout, widgets

Option = TypeVar("Option", bound=int | str)
_WORKSPACE = "table"  # this parameter names the visitor's own workspace, so it never enters a link


def chosen(name: str, options: Mapping[Option, object], default: Option) -> Option:
    """Return the option that the address names. People type addresses, so anything else means the default."""
    return {str(option): option for option in options}.get(st.query_params.get(name, ""), default)


def choose(name: str, option: int | str) -> None:
    st.query_params[name] = str(option)


def choice(
    widget: Callable[..., Any], label: str, name: str, titles: Mapping[Option, str], default: Option, **more: Any
) -> Option:
    value = chosen(name, titles, default)
    widgets.bound(
        widget, label, value, lambda new: choose(name, new), f"linked_{name}", **widgets.titled(titles), **more
    )
    return value


def tabs(label: str, name: str, titles: Mapping[Option, str]) -> Option:
    first = next(iter(titles))
    return choice(
        st.segmented_control, label, name, titles, first, required=True, label_visibility="collapsed", wrap=True
    )


def address() -> str:
    query = urlencode({name: value for name, value in st.query_params.items() if name != _WORKSPACE})
    return f"{st.context.url or ''}?{query}".removesuffix("?")


def heading(title: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        layout.heading(title, with_switch=True)
        with st.popover("Link", icon=":material/link:", type="tertiary"):
            st.code(address(), language=None, wrap_lines=True)
            st.caption("It opens this screen with these settings. It carries no table, guess or answer of yours.")
