"""The 17-encoder study's way to choose: its rule and its permutation test, and how the rule scores here."""

from dataclasses import replace

import streamlit as st

from encoders.experiment.settings import Settings
from encoders.insight.advice import Advice, answered, recommendations, rule_gap
from encoders.insight.association import Association, associations, format_p
from encoders.insight.profiles import strongest_first
from encoders.insight.rule import QUESTIONS, Recommendation
from encoders.lab.relevance import what_counts
from encoders.messages import quote
from encoders.present import column_charts, column_tables
from encoders.present.plain_words import describe_rule_gap
from encoders.present.tables import choice_title
from pages.parts.server.workspace import Workspace
from pages.parts.shared import layout, text, waiting, widgets


def show() -> None:
    space = layout.need_inputs("Here the rule of the 17-encoder study will choose an encoder for each of its columns.")
    dataset, settings = space.tagged.dataset, space.recipe.settings
    if not dataset.features:
        text.info("The rule chooses encoders for categorical columns, and this table has none.")
        return
    answer = st.container()  # it takes longest, so it is filled last
    text.caption(
        f"The 17-encoder study ends with a rule of thumb. Here it runs on {quote(space.tagged.table.name)}, "
        "and tests on the data answer its questions. Our own recommendation is on the Compare page."
    )
    tested = waiting.result(space.jobs, associations, dataset, settings.seed, doing="Testing each column", slow=True)
    for_rule = Settings(overrules=settings.overrules, levels=settings.levels, seed=settings.seed)
    picked = waiting.result(space.jobs, recommendations, dataset, for_rule, doing="Asking the rule")
    by_name = {each.column: each for each in map(Advice, tested, picked)}
    names = space.compute(strongest_first, dataset)

    chosen = by_name[st.selectbox("Column", names, key="rule_column", persist_state="session", width=320)]
    st.markdown("**The path through the rule.** Change any answer to overrule it.")
    _path(space, chosen.recommendation)
    st.markdown(text.safe(chosen.recommendation.reason))
    _shuffles(chosen.association, dataset.rows)
    explained = st.column_config.TextColumn(
        help="How often shuffled data looks this related, allowing for the number of columns tested."
    )
    table = column_tables.study_table_to_read([by_name[name] for name in names])
    widgets.table(table.drop(columns="The rule's reason"), {"Adjusted p": explained}, most_rows=10)
    with answer:
        scored = what_counts(replace(settings, encoders=("rule_mix",)))
        gap = waiting.result(space.jobs, rule_gap, dataset, scored, doing="Scoring the rule's encoders", slow=True)
        st.header(text.safe(describe_rule_gap(gap, dataset.required_target.task)), anchor=False)


def _shuffles(tested: Association, rows: int) -> None:
    sides = (
        ("Gap between the highest and lowest level", tested.range),
        ("Spread of the levels, weighted by rows", tested.weighted),
    )
    for place, (title, statistic) in zip(st.columns(2, gap="large"), sides, strict=True):
        with place:
            st.markdown(f"**{title}:** {format_p(statistic.p_value, at_most=statistic.at_floor)}")
            marks = {"Observed": statistic.observed}
            widgets.chart(column_charts.histogram(statistic.shuffled, marks, "Percentile points", "Shuffles"), title)
    sampled = f" on {tested.rows:,} sampled rows" if tested.rows < rows else ""
    st.caption(
        "The target becomes percentile ranks, and each level gets its mean rank. "
        f"Grey is what {len(tested.range.shuffled):,} shuffles of the "
        f"target give{sampled}; a line far to its right is no accident. "
        "The weighted test decides, because rare levels blunt the other."
    )


def _path(space: Workspace, recommendation: Recommendation) -> None:
    dataset, settings = space.tagged.dataset, space.recipe.settings
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for step in recommendation.path:

            def answer(value: bool, question: str = step.question) -> None:
                space.update(overrules=answered(dataset, settings, recommendation.column, question, value))

            with st.container(border=True, width="content"):
                widgets.bound(
                    st.segmented_control,
                    QUESTIONS[step.question].text + (" *(overruled)*" if step.overruled else ""),
                    step.answer,
                    answer,
                    f"rule_{step.question}",
                    required=True,
                    **widgets.titled({True: "Yes", False: "No"}),
                )
            st.markdown(":material/arrow_forward:", width="content")
        with st.container(border=True, width="content"):
            st.markdown(f"**{choice_title(recommendation.encoder)}**")
