"""The one list of doubts: each question with what was assumed, and a click for every answer."""

from collections.abc import Callable, Sequence

import streamlit as st

from encoders.doubts import Answer, Doubt, open_doubts
from encoders.experiment.comparison import Comparison
from encoders.lab.doubting import needs_a_look
from encoders.lab.lab import Lab
from encoders.messages import counted
from encoders.notes import Note
from pages.parts.server.workspace import Workspace
from pages.parts.shared import text, waiting

_MOST_SHOWN, _MOST_NOTES = 3, 60


def questions(space: Workspace, notes: Sequence[Note], then: Callable[[], None] = lambda: None) -> None:
    """Show the open doubts. The container is always there, so that a new doubt does not redraw what is below it."""
    doubts = open_doubts(notes, space.recipe.answered)
    with st.container(border=bool(doubts), gap="xsmall"):
        if doubts:
            st.markdown(f":orange[:material/help: **{counted(len(doubts), 'question')} could change the result**]")
        for each in doubts[:_MOST_SHOWN]:
            _ask(space, each, then)
        if rest := doubts[_MOST_SHOWN:]:
            with st.expander(counted(len(rest), "more question")):
                for each in rest:
                    _ask(space, each, then)


def of_result(space: Workspace, comparison: Comparison | None) -> None:
    """Show the open doubts beside a verdict, with those that a finished comparison raises."""
    doubts = space.lab.doubts()
    if comparison and needs_a_look(space.tagged, comparison):
        doubts = waiting.result(space.jobs, Lab.doubts, space.lab, comparison, doing="Checking the result", slow=True)
    questions(space, doubts, then=space.compare)


def folded_notes(space: Workspace, notes: Sequence[Note], label: str = "") -> None:
    """Fold away the routine notes, with the doubts that hardly matter or are answered, whose answers can change."""
    asked = open_doubts(notes, space.recipe.answered)
    routine = [each for each in dict.fromkeys(notes) if each not in asked]
    if not routine:
        place = st.empty()
        if label:
            place.caption(text.safe(label))
        return
    count = counted(len(routine), "note")
    with st.expander(text.safe(f"{label} See {count}." if label else count)):
        text.bullets(each for each in routine if not isinstance(each, Doubt))
        for each in [each for each in routine if isinstance(each, Doubt)][:_MOST_NOTES]:
            _ask(space, each)


def _ask(space: Workspace, doubt: Doubt, then: Callable[[], None] = lambda: None) -> None:
    answered = space.recipe.answered

    def choose(answer: Answer) -> None:
        space.update(**answer.options, answered=tuple(dict.fromkeys([*answered, doubt.key])))
        if answer is not doubt.assumed:
            then()

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.container(gap=None, width="stretch"):
            st.markdown(f"**{text.safe(doubt.question)}**")
            text.caption(doubt.evidence)
        for place, answer in enumerate([doubt.assumed, *doubt.others]):
            is_assumed = place == 0 and doubt.key not in answered
            label = answer.label[0].upper() + answer.label[1:] + (" (assumed)" if is_assumed else "")
            icon = None if place else ":material/check:"
            st.button(text.safe(label), f"{doubt.key}_{place}", on_click=choose, args=(answer,), icon=icon)
