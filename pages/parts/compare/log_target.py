"""Under the verdict: a log target, offered where it was tried and helps."""

import streamlit as st

from encoders.insight.log_target import is_worth_trying, logged_scores, suggestion
from encoders.insight.verdict import Verdict
from pages.parts.server.workspace import Workspace
from pages.parts.shared import text, waiting


def suggest(space: Workspace, verdict: Verdict) -> None:
    dataset, settings = space.tagged.dataset, verdict.comparison.settings
    if not is_worth_trying(dataset, settings):
        return
    asked = (settings, verdict.recommended.result.id, verdict.metric.id)
    scores = waiting.result(space.jobs, logged_scores, dataset, *asked, doing="Trying a log target", slow=True)
    if helps := suggestion(verdict, scores):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.info(helps)
            st.button("Compare with a log target", on_click=lambda: space.compare(log_target=True))
