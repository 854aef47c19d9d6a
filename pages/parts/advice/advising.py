"""Which columns matter to the recommended model, and how the target differs along each."""

from dataclasses import replace

import streamlit as st

from encoders.insight.importance import ColumnImportance, Importance
from encoders.insight.profiles import MOST_GROUPS
from encoders.lab.lab import Lab
from encoders.present import column_tables, decision_charts
from encoders.present.plain_words import describe_importance, describe_shuffling
from pages.parts.server.workspace import Workspace
from pages.parts.shared import chosen_model, text, waiting, widgets


def importance(space: Workspace) -> Importance | None:
    """Return the ranking, or nothing while the comparison is awaited."""
    analysis = chosen_model.finished_analysis(space)
    if analysis is None:
        return None
    ranking = (Lab.importance, space.lab, analysis.comparison)
    return waiting.result(space.jobs, *ranking, doing="Ranking the columns", slow=True)


def what_matters(space: Workspace) -> None:
    if (found := importance(space)) is None:
        return
    by_name = {column.name: column for column in found.columns}
    named = replace(found, target=space.recipe.judging.outcome_name or found.target)
    st.header(text.safe(describe_importance(named)), anchor=False)
    ranking, one_column = st.columns(2, gap="large")
    with ranking:
        widgets.chart(decision_charts.importance(found), "What the model loses when a column is shuffled")
        text.caption(f"{describe_shuffling(found)} A pale bar is slight, or could be chance.")
    with one_column:
        _column(by_name[st.selectbox("Column", list(by_name), key="important_column", persist_state="session")], found)

    with st.expander("Every column"):
        formats = {
            "Column": st.column_config.TextColumn(pinned=True),
            column_tables.SHUFFLED_LOSS: st.column_config.TextColumn(
                help=f"In {found.metric.title}.", alignment="right"
            ),
            "Information value": st.column_config.NumberColumn(
                format="%.3f",
                help="The column on its own: under 0.02 is useless, over 0.3 strong. Many rare levels inflate it.",
            ),
        }
        widgets.table(column_tables.importance_to_read(found), formats)


def _column(column: ColumnImportance, found: Importance) -> None:
    if column.profile is None:
        st.caption("This is free text. “Read the model” shows the words that count most.")
    elif column.profile.groups:
        title = widgets.target_label(column.profile.about)
        widgets.chart(decision_charts.profile(column.profile, title), "The target in each level or range")
        is_cut = len(column.profile.groups) == MOST_GROUPS
        some = " Of many levels, the highest and the lowest are shown." if is_cut else ""
        st.caption(f"The dashed line is for all rows.{some}")
    else:
        st.caption("No level has enough rows to show its own average.")
