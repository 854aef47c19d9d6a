"""The pieces of an encoder's lesson."""

import numpy as np
import pandas as pd
import streamlit as st

from encoders.lessons.arithmetic import worked
from encoders.lessons.toy import EQUIVALENTS, TOY, Example, toy_table
from encoders.methods.entry import Encoder
from encoders.present.column_charts import heatmap, written_table
from pages.parts.preview.codebooks import card_title
from pages.parts.shared import layout, text, widgets

_MOST_COLUMNS = 9
_CHARACTERS_ACROSS, _WHEN_PRESENTING = 60, 36  # what the heatmaps' cells can hold on a screen of 1024 px
_LARGEST_AMOUNT = 1_000_000


def introduction(entry: Encoder) -> None:
    card_title(entry, f"Width: {entry.width_text}")
    st.markdown(text.safe(entry.idea))
    # Inline pieces wrap on a narrow screen, where one displayed formula would be cut.
    with st.container(horizontal=True, vertical_alignment="center"):
        for piece in entry.formula.split(r"\quad"):
            st.markdown(f"$\\displaystyle {piece.strip()}$", width="content")


def editable(entries: list[Encoder]) -> pd.DataFrame:
    """Return the student's table for these encoders. All lessons share one, and each shows some of its columns."""
    used, state = list(toy_table(*(entry.id for entry in entries))), st.session_state
    shown = [name for name in used if name != "shop" or any(entry.needs_other_columns for entry in entries)]
    # An editor keeps its edits in the browser for as long as its key stays. A new one starts from what they made.
    key = f"toy_{state.get('toy_undos', 0)}_{'_'.join(shown)}"
    if key not in state:
        state["toy_opened"] = state.get("toy", TOY)
    first = TOY.iloc[0]
    columns = {name: st.column_config.TextColumn(default=first[name], max_chars=40) for name in TOY} | {
        "bought": st.column_config.NumberColumn(default=0, min_value=0, max_value=1, step=1),
        "spent": st.column_config.NumberColumn(default=0, min_value=0, max_value=_LARGEST_AMOUNT),
    }
    edited = st.data_editor(
        state["toy_opened"],
        column_order=shown,
        column_config=columns,
        num_rows="dynamic",
        hide_index=True,
        height="content",
        key=key,
    )
    state["toy"] = edited.reset_index(drop=True).fillna(first.drop(shown))  # a new row lacks the hidden columns

    def undo() -> None:
        state.update(toy=TOY, toy_undos=state.get("toy_undos", 0) + 1)

    if not state["toy"].equals(TOY):
        st.button("Undo my edits", on_click=undo, type="tertiary", icon=":material/undo:")
    return state["toy"][used]


def encoded_rows(entry: Encoder, example: Example, row: int, side_by_side: int) -> None:
    """Show the values of every row, and the arithmetic of one."""
    book, column = example.book, example.training.column(*example.book.sources)
    if book.width:
        room = (_WHEN_PRESENTING if layout.presenting() else _CHARACTERS_ACROSS) // side_by_side
        longest = max(map(len, np.ravel(written_table(example.values[:, :_MOST_COLUMNS]))))
        most = min(max(room // (longest + 2), 2), _MOST_COLUMNS)
        labels = [f"{index + 1}  {column.names[rank]}" for index, rank in enumerate(column.ranks)]
        labels[row] = f"▸ {labels[row]}"
        widgets.chart(heatmap(example.values[:, :most], labels, book.suffixes[:most]), f"The rows under {entry.title}")
        if book.width > most:
            st.caption(f"The first {most} of {book.width} columns.")
    st.code("\n".join([f"Row {row + 1}", *worked(example, row)]), language=None, wrap_lines=True)
    if entry.uses_target and book.training is None and entry.family == "statistics":
        st.caption(
            "This is the codebook, which new rows get. "
            "In a comparison, each training row's value comes from other folds."
        )


def library_code(entry: Encoder, example: Example) -> None:
    equivalent = EQUIVALENTS[entry.id]
    st.markdown(f"**{entry.title} in a library.** {equivalent.difference}")
    st.code(equivalent.program(example), wrap_lines=True)
