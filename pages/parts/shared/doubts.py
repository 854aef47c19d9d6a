"""The one list of doubts: each question with what was assumed, and a click for every answer."""

from collections.abc import Sequence

import streamlit as st

from encoders.doubts import Answer, Doubt, open_doubts, routine_notes
from encoders.messages import counted
from encoders.notes import Note
from pages.parts.server.workspace import Workspace
from pages.parts.shared import text

_MOST_SHOWN, _MOST_NOTES = 3, 60


def questions(space: Workspace, notes: Sequence[Note]) -> None:
    """Show the open doubts. The container is always there, so that a new doubt does not redraw what is below it."""
    doubts = open_doubts(notes, space.recipe.answered)
    with st.container(border=bool(doubts)):
        if doubts:
            st.markdown(f":orange[:material/help: **{counted(len(doubts), 'question')} could change the result**]")
        for each in doubts[:_MOST_SHOWN]:
            _ask(space, each)
        if rest := doubts[_MOST_SHOWN:]:
            with st.expander(counted(len(rest), "more question")):
                for each in rest:
                    _ask(space, each)


def folded_notes(space: Workspace, notes: Sequence[Note], label: str = "") -> None:
    """Fold away what was done as a matter of routine. A doubt that hardly matters can still be answered there."""
    routine = routine_notes(notes)
    if not routine:
        st.caption(text.safe(label)) if label else st.empty()
        return
    with st.expander(text.safe(f"{label} {counted(len(routine), 'note')}")):
        text.bullets(each for each in routine if not isinstance(each, Doubt))
        for each in [each for each in routine if isinstance(each, Doubt)][:_MOST_NOTES]:
            _ask(space, each)


def _ask(space: Workspace, doubt: Doubt) -> None:
    def choose(answer: Answer) -> None:
        space.update(**answer.options, answered=(*space.recipe.answered, doubt.key))

    with st.container(gap="xxsmall"):
        st.markdown(f"**{text.safe(doubt.question)}**")
        text.caption(doubt.evidence)
        with st.container(horizontal=True, gap="xsmall"):
            for place, answer in enumerate([doubt.assumed, *doubt.others]):
                label = answer.label[0].upper() + answer.label[1:] + ("" if place else " (assumed)")
                icon = None if place else ":material/check:"
                st.button(text.safe(label), f"{doubt.key}_{place}", on_click=choose, args=(answer,), icon=icon)
