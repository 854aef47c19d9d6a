"""The controls that override how a file is read."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from encoders.table.options import SEPARATORS, ReadOptions
from pages.parts.widgets import bound

_ENCODINGS = (
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "iso8859-15",
    "mac-roman",
    "shift_jis",
    "gb18030",
    "euc_kr",
)
_AUTOMATIC = "automatic"


def reading_controls(
    chosen: ReadOptions,
    found: ReadOptions | None,
    sheets: tuple[str, ...],
    change: Callable[[ReadOptions], None],
    key: str,
) -> None:
    """`found` is what was worked out from the file, if it could be read."""

    def setting(name: str) -> Callable[[Any], None]:
        def apply(value: Any) -> None:
            changed: dict[str, Any] = {name: None if value == _AUTOMATIC else value}
            change(replace(chosen, **changed))

        return apply

    def choose(label: str, name: str, titles: Mapping[Any, str], **more: Any) -> None:
        value, detected = getattr(chosen, name), getattr(found, name, None)
        shown = {
            _AUTOMATIC: "Automatic"
            + (f" ({titles.get(detected, detected)})" if value is None and detected is not None else "")
        }
        shown |= dict(titles) | ({} if value is None or value in titles else {value: value})
        bound(
            st.selectbox,
            label,
            _AUTOMATIC if value is None else value,
            setting(name),
            f"{key}_{name}",
            options=list(shown),
            format_func=lambda each: shown.get(each, each),
            **more,
        )

    first, second, third, fourth = st.columns(4)
    with first:
        if sheets:
            choose("Sheet", "sheet", {name: name for name in sheets})
        elif not found or found.separator:
            choose("Separator", "separator", SEPARATORS)
            choose("Text encoding", "encoding", {name: name for name in _ENCODINGS}, accept_new_options=True)
    with second:
        if not found or found.skip_rows is not None:
            choose("First row", "header", {True: "names", False: "data"})
            automatic = f"Automatic ({found.skip_rows})" if found else "Automatic"
            bound(
                st.number_input,
                "Lines above the table",
                chosen.skip_rows,
                setting("skip_rows"),
                f"{key}_skip",
                min_value=0,
                step=1,
                placeholder=automatic,
            )
    with third:
        choose("Decimal mark", "decimal", {".": "point", ",": "comma"})
        choose("Dates such as 01/02/2024", "day_first", {True: "day first", False: "month first"})
    with fourth:
        cases = {"words": "Merge words, not codes", "all": "Merge all", "none": "Keep all apart"}
        bound(
            st.selectbox,
            "Levels that differ in letter case",
            chosen.merge_case,
            setting("merge_case"),
            f"{key}_case",
            options=list(cases),
            format_func=cases.get,
        )
        bound(
            st.checkbox,
            "Drop units, totals and footnote rows",
            chosen.drop_summary_rows,
            setting("drop_summary_rows"),
            f"{key}_summary",
        )
