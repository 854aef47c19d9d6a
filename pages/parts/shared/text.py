"""Messages that hold users' text. Streamlit renders Markdown nearly everywhere, so it must be disarmed."""

import re
from collections.abc import Iterable

import streamlit as st


def safe(message: object) -> str:
    """Quoted text becomes a code span, and everything else is escaped."""
    parts = re.split(r"“(.+?)”", str(message))
    return "".join(
        _code(part) if index % 2 else re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", part) for index, part in enumerate(parts)
    )


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}"


def bullets(messages: Iterable[object]) -> None:
    st.markdown("\n".join(f"- {safe(message)}" for message in messages))


def error(problem: object) -> None:
    st.error(safe(problem), icon=":material/error:")


def warning(message: object) -> None:
    st.warning(safe(message), icon=":material/warning:")


def info(message: object) -> None:
    st.info(safe(message), icon=":material/info:")


def caption(message: object) -> None:
    st.caption(safe(message))
