"""Under the verdict: an offer to switch the log target on or off, where that was tried and is better."""

import streamlit as st

from encoders.experiment.comparison import Comparison
from encoders.insight.log_target import is_worth_switching
from encoders.lab.lab import Lab
from pages.parts.server.workspace import Workspace
from pages.parts.shared import text, waiting


def suggest(space: Workspace, comparison: Comparison) -> None:
    if not is_worth_switching(space.tagged.dataset, comparison.settings):
        return
    is_logged = comparison.settings.model.log_target
    how = "without the log target" if is_logged else "with a log target"
    if advice := waiting.result(
        space.jobs, Lab.advice_on_scale, space.lab, comparison, doing=f"Trying {how}", slow=True
    ):
        with st.container(horizontal=True, vertical_alignment="center"):
            (text.warning if is_logged else text.info)(advice)
            st.button(f"Compare {how}", on_click=lambda: space.compare(log_target=not is_logged))
