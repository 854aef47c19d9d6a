"""The exercises on the page. Each shows a table on the left, and takes and marks an answer on the right."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from encoders.lessons.exercises import (
    CHOICE_PUZZLES,
    LEAK_PUZZLES,
    RULES,
    ChoicePuzzle,
    LeakPuzzle,
    Mark,
    codebook_example,
    exercise_table,
    mark,
)
from encoders.methods.catalogue import CATALOGUE
from pages.parts.learn import links
from pages.parts.shared import text

_CODEBOOK_TABLES = 5


def _numbered_rows(table: pd.DataFrame) -> None:
    """Show a built-in table. A visitor's text must not come here, since this element renders Markdown."""
    numbered = table.drop(columns="shop")
    numbered.insert(0, "row", range(1, len(table) + 1))
    st.table(numbered.astype(str), border="horizontal", hide_index=True)


def _numbered(label: str, name: str, count: int) -> int:
    titles = {number: str(number) for number in range(1, count + 1)}
    return links.choice(st.segmented_control, label, name, titles, 1, required=True)


def _arithmetic(lines: Sequence[str]) -> None:
    st.code("\n".join(lines), language=None, wrap_lines=True)


def _codebook() -> None:
    rows, work = st.columns([1, 3], gap="large")
    with work, st.container(horizontal=True, gap="medium"):
        titles = {name: CATALOGUE[name].title for name in RULES}
        encoder = links.choice(st.selectbox, "Encoder", "fill", titles, "target", width=280)
        number = _numbered("Table", "fill_table", _CODEBOOK_TABLES)
    with rows:
        _numbered_rows(exercise_table(number))
    example, key = codebook_example(encoder, number), f"codebook_{encoder}_{number}"
    levels = example.book.levels
    with work:
        with st.form(key, border=False):
            st.markdown(f"**{text.safe(RULES[encoder])}**")
            answers = {
                level: place.text_input(level, key=f"{key}_{level}", persist_state="session", autocomplete="off")
                for level, place in zip(levels, st.columns(len(levels)), strict=True)
            }
            checked = st.form_submit_button("Check", type="primary")
        marks = {level: mark(example, level, answer) for level, answer in answers.items() if answer.strip()}
        if marks or checked:
            _codebook_marks(marks, len(levels))


def _codebook_marks(marks: dict[str, Mark], levels: int) -> None:
    right, blank = sum(each.right for each in marks.values()), levels - len(marks)
    if right == levels:
        st.success(f"All {levels} are right.", icon=":material/check_circle:")
        return
    text.info(f"{right} of {levels} right, {blank} still blank." if blank else f"{right} of {levels} right.")
    for level, each in marks.items():
        if each.arithmetic:
            st.markdown(f"**{level}** is worked out like this:")
            _arithmetic(each.arithmetic)
        elif not each.right:
            st.markdown(f"**{level}:** {each.remark}")


def _puzzles(puzzles: Sequence[LeakPuzzle | ChoicePuzzle], name: str) -> None:
    rows, work = st.columns([1, 3], gap="large")
    with work:
        number = _numbered("Case", name, len(puzzles))
        puzzle, key = puzzles[number - 1], f"{name}_{number}"
        question = f"**{text.safe(puzzle.question)}**"
        if chosen := st.radio(question, puzzle.choices, None, text.safe, key=key, persist_state="session"):
            marked = puzzle.mark(chosen)
            if marked.right:
                st.success(f"Right. {text.safe(marked.remark)}", icon=":material/check_circle:")
            else:
                text.info(f"Not this one. {marked.remark}")
                _arithmetic(marked.arithmetic)
    with rows:
        _numbered_rows(puzzle.table)


EXERCISES: dict[str, tuple[str, Callable[[], None]]] = {
    "codebook": ("Fill in the codebook", _codebook),
    "leak": ("Spot the leak", partial(_puzzles, LEAK_PUZZLES, "leak")),
    "choose": ("Choose the encoder", partial(_puzzles, CHOICE_PUZZLES, "need")),
}
