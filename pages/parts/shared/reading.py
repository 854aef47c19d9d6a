"""The controls that override how a file is read, and the first lines by which to judge it."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from encoders.table.options import SEPARATORS, ReadOptions
from pages.parts.shared.widgets import bound, titled

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western, cp1252",
    "cp1250": "Central European, cp1250",
    "cp1251": "Cyrillic, cp1251",
    "cp1253": "Greek, cp1253",
    "cp1254": "Turkish, cp1254",
    "cp1257": "Baltic, cp1257",
    "iso8859-15": "Western, ISO 8859-15",
    "mac-roman": "Western, Mac",
    "cp932": "Japanese, cp932",
    "gb18030": "Chinese, GB18030",
    "big5hkscs": "Chinese, Big5",
    "cp949": "Korean, cp949",
}
_CASES = {"words": "Merge words, not codes", "all": "Merge all", "none": "Keep all apart"}
_PLACES = {"target": "In the target only", "all": "In every column", "none": "Nowhere"}
_AUTOMATIC = "automatic"
_SHOWN_COLUMNS, _SHOWN_CHARACTERS = 30, 300

Change = Callable[[ReadOptions], None]


@dataclass(frozen=True)
class _Controls:
    chosen: ReadOptions
    found: ReadOptions | None
    change: Change
    key: str

    def set(self, name: str, value: Any) -> None:
        changed: dict[str, Any] = {name: None if value == _AUTOMATIC else value}
        self.change(self.chosen.on_sheet(changed[name]) if name == "sheet" else replace(self.chosen, **changed))

    def show(self, widget: Callable[..., Any], label: str, name: str, unset: Any = None, **more: Any) -> None:
        value = asdict(self.chosen)[name]
        value = unset if value is None else value
        bound(widget, label, value, lambda value: self.set(name, value), f"{self.key}_{name}", **more)

    def automatic(self, name: str, titles: Mapping[Any, str]) -> str:
        detected = asdict(self.found)[name] if self.found and asdict(self.chosen)[name] is None else None
        return "Automatic" if detected is None else f"Automatic ({titles.get(detected, detected)})"

    def choice(self, label: str, name: str, titles: Mapping[Any, str], **more: Any) -> None:
        shown = {_AUTOMATIC: self.automatic(name, titles), **titles}
        if (value := asdict(self.chosen)[name]) is not None:
            shown.setdefault(value, value)
        more |= {"options": list(shown), "format_func": lambda each: shown.get(each, each)}
        self.show(st.selectbox, label, name, _AUTOMATIC, **more)

    def count(self, label: str, name: str, least: int) -> None:
        self.show(st.number_input, label, name, min_value=least, step=1, placeholder=self.automatic(name, {}))


def reading_controls(
    chosen: ReadOptions, found: ReadOptions | None, sheets: tuple[str, ...], change: Change, key: str
) -> None:
    """Show a control for each reading option. `found` is what was worked out from the file, if it could be read."""
    controls = _Controls(chosen, found, change, key)
    first, second, third, fourth = st.columns(4)
    with first:
        if sheets:
            controls.choice("Sheet", "sheet", {name: name for name in sheets})
        elif not found or found.separator:
            controls.choice("Separator", "separator", SEPARATORS)
            controls.choice("Text encoding", "encoding", _ENCODINGS, accept_new_options=True)
    with second:
        if not found or found.skip_rows is not None:
            controls.choice("First row", "header", {True: "names", False: "data"})
            controls.count("Lines above the table", "skip_rows", 0)
            controls.count("Header rows", "header_rows", 1)
    with third:
        controls.choice("Decimal mark", "decimal", {".": "point", ",": "comma"})
        controls.choice("Dates such as 01/02/2024", "day_first", {True: "day first", False: "month first"})
        controls.choice("Years of two digits", "future_dates", {True: "may lie ahead", False: "lie in the past"})
    with fourth:
        controls.show(st.selectbox, "Levels that differ in letter case", "merge_case", **titled(_CASES))
        controls.show(st.selectbox, "?, NA and NULL are missing", "missing_placeholders", **titled(_PLACES))
        controls.show(st.checkbox, "Drop units, totals and footnote rows", "drop_summary_rows")


def first_lines(
    rows: list[list[str]], chosen: ReadOptions, found: ReadOptions | None, change: Change, key: str
) -> None:
    """Show the file as it stands. A click beside a line makes it the header."""
    if not rows:
        return
    start = found.skip_rows if found else None
    key = f"{key}_lines_{start}_{chosen}"  # a new key clears the tick once it has been taken up

    def point() -> None:
        for line in st.session_state[key].selection.rows:
            change(replace(chosen, skip_rows=line, header=True, header_rows=None))

    frame = pd.DataFrame([cell[:_SHOWN_CHARACTERS] for cell in row[:_SHOWN_COLUMNS]] for row in rows)
    frame.columns = ["As written"] if frame.shape[1] == 1 else [str(number + 1) for number in frame]
    frame.insert(0, "Line", range(1, len(rows) + 1))
    if found and start is not None:
        marks = dict.fromkeys(range(start), "skipped") | {start: "header" if found.header else "first row"}
        frame.insert(1, "Read as", [marks.get(line, "") for line in range(len(rows))])
    st.caption("The file's first lines. Tick the one that holds the column names.")
    st.dataframe(
        frame,
        hide_index=True,
        height=min(283, 35 * len(rows) + 38),
        column_config={
            "Line": st.column_config.NumberColumn(width=50),
            "Read as": st.column_config.TextColumn(width=80),
            "As written": st.column_config.TextColumn(width=900),
        },
        key=key,
        on_select=point,
        selection_mode="single-row",
    )
