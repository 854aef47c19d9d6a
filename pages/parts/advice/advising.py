"""What drives the target: the columns ranked by what the model loses without each."""

from dataclasses import replace

import streamlit as st

from encoders.insight.default_set import DEFAULT
from encoders.insight.importance import ColumnImportance, Importance, rank_columns
from encoders.lab.comparing import what_counts
from encoders.present import column_tables, decision_charts
from encoders.present.plain_words import describe_column_advice, describe_importance
from encoders.present.tables import choice_title
from pages.parts.server.workspace import Workspace
from pages.parts.shared import text, waiting, widgets

_COLUMNS_DRAWN = 12


def importance(space: Workspace) -> Importance:
    settings = what_counts(replace(space.recipe.settings, encoders=(DEFAULT,)))
    doing = "Fitting the model without each column"
    return waiting.result(space.jobs, rank_columns, space.tagged.dataset, settings, doing=doing, slow=True)


def what_matters(space: Workspace) -> None:
    found = importance(space)
    metric, by_name = found.metric, {column.name: column for column in found.columns}
    st.header(text.safe(describe_importance(found)), anchor=False)
    ranking, one_column = st.columns(2, gap="large")
    with ranking:
        widgets.chart(decision_charts.importance(found, _COLUMNS_DRAWN), "What the model loses without each column")
        st.caption(
            f"A linear model on one-hot columns scores {metric.title} {metric.format(found.score)} on held-out rows "
            f"({found.rows:,} rows, {found.split}). It was fitted again without each column. Lines are 95% intervals, "
            "cut at the chart's edges, and a pale bar could be chance. A column that others repeat loses little, "
            "however telling it is alone."
        )
    with one_column:
        _column(by_name[st.selectbox("Column", list(by_name), key="important_column", persist_state="session")], found)

    formats = {
        "Column": st.column_config.TextColumn(pinned=True),
        "Loss without it": st.column_config.NumberColumn(format="%.4f", help=f"In {metric.title}, on held-out rows."),
        "Information value": st.column_config.NumberColumn(
            format="%.3f",
            help="The column on its own: under 0.02 is useless, over 0.3 strong. Many rare levels inflate it.",
        ),
        "Encoder": st.column_config.TextColumn(help="The one that tested best, with one-hot for the other columns."),
    }
    widgets.table(column_tables.importance_table(found).drop(columns="Reason"), formats)


def _column(column: ColumnImportance, found: Importance) -> None:
    if column.profile.groups:
        widgets.chart(decision_charts.profile(column.profile, found.target), "The target in each level or range")
        st.caption("The largest groups. The dashed line is for all rows.")
    else:
        st.caption("No level has enough rows to show its own average.")
    if column.encoder:
        st.markdown(f"**{choice_title(column.encoder)}.** {text.safe(describe_column_advice(column, found))}")
