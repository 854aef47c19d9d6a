"""The Advice page's two halves: one column's evidence and rule, and the mixes."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st

from encoders.insight.advice import Advice
from encoders.insight.findings import Gain
from encoders.insight.rule import QUESTIONS, Recommendation, format_p
from encoders.insight.verdict import Verdict
from encoders.methods.catalogue import CATALOGUE, expand
from encoders.methods.mix import LEFT_OUT
from encoders.present import charts, column_charts
from encoders.present.tables import choice_title
from encoders.present.wording import describe_gain
from pages.parts import inside, results, text, waiting, widgets
from pages.parts.workspace import Workspace


def p_text(p_value: float) -> str:
    return format_p(p_value).removeprefix("p ").removeprefix("= ")


def column_advice(space: Workspace, advice: Sequence[Advice]) -> None:
    by_name = {each.column: each for each in advice}
    chosen = by_name[st.selectbox("Column", list(by_name), key="advice_column", persist_state="session", width=320)]
    st.markdown("**The path through the rule.** Change any answer to overrule it.")
    _path(space, chosen.recommendation)
    st.markdown(text.safe(chosen.recommendation.reason))

    tested = chosen.association
    sides = (
        ("Gap between the highest and lowest level", tested.range),
        ("Spread of the levels, weighted by rows", tested.weighted),
    )
    for place, (title, statistic) in zip(st.columns(2, gap="large"), sides, strict=True):
        with place:
            st.markdown(f"**{title}:** {format_p(statistic.p_value)}")
            widgets.chart(column_charts.shuffles(statistic, "Percentile points"), title)
    sampled = f" on {tested.rows:,} sampled rows" * (tested.rows < space.tagged.dataset.rows)
    st.caption(
        "The target becomes percentile ranks, and each level gets its mean rank. "
        f"Grey is what {len(tested.range.shuffled):,} shuffles of the "
        f"target give{sampled}; a line far to its right is no accident. "
        "The weighted test decides, because rare levels blunt the other."
    )


def _path(space: Workspace, recommendation: Recommendation) -> None:
    overrules, column = space.recipe.settings.overrules, recommendation.column
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for step in recommendation.path:

            def answer(value: bool, question: str = step.question) -> None:
                space.update(overrules=overrules | {column: overrules.get(column, {}) | {question: value}})

            with st.container(border=True, width="content"):
                widgets.bound(
                    st.segmented_control,
                    QUESTIONS[step.question].text + " *(overruled)*" * step.overruled,
                    step.answer,
                    answer,
                    f"rule_{step.question}",
                    required=True,
                    **widgets.titled({True: "Yes", False: "No"}),
                )
            st.markdown(":material/arrow_forward:", width="content")
        with st.container(border=True, width="content"):
            st.markdown(f"**{choice_title(recommendation.encoder)}**")


def mixes(space: Workspace, advice: Sequence[Advice]) -> None:
    settings = space.recipe.settings
    st.markdown(
        "The **best mix** searches for each column's encoder, for columns to leave "
        "out and for pairs to encode jointly. "
        "It searches again inside every fold, so its score is honest, and keeps one-hot unless a change clearly helps."
    )
    with st.expander("My mix: give each column its own encoder", expanded=bool(settings.mix)):
        _mix_editor(space, advice)
    mixed = [*(["my_mix"] if settings.mix else []), "rule_mix", "best_mix"]
    wanted = replace(settings, encoders=("one_hot", *mixed))
    past = space.latest(wanted)

    def start() -> None:
        with space.reporting():
            space.start(wanted)

    if past is None:
        ended = next((each for each in reversed(space.runs) if space.matches(each, wanted)), None)
        if ended:
            text.warning(
                f"The search failed. {ended.error}" if ended.state == "failed" else "The search was cancelled."
            )
        st.button("Search and compare the mixes", type="primary", icon=":material/play_arrow:", on_click=start)
    elif past.state == "running":
        waiting.progress([past], key="mixes")
    else:
        verdict = results.verdict_of(space, past.comparison)
        st.header(_gain(verdict), anchor=False)
        widgets.chart(charts.gaps(verdict), "The mixes against one-hot")
        results.problems(verdict.comparison)
        if best := verdict.place("best_mix"):
            st.markdown("**What the best mix chose**, and in what share of the folds. A pair adds to its two columns.")
            inside.choices(best.result)
        if st.button("Compare them beside the single encoders"):
            space.compare(encoders=expand([*settings.encoders, *mixed]))
            st.switch_page("pages/compare.py")


def _gain(verdict: Verdict) -> str:
    best, one_hot = verdict.place("best_mix"), verdict.place("one_hot")
    if not best or not one_hot:
        return "The best mix could not be set against one-hot."
    return describe_gain(Gain(verdict.contrast(one_hot, best)), verdict.comparison, base="one-hot")


def _mix_editor(space: Workspace, advice: Sequence[Advice]) -> None:
    mix, key = space.recipe.settings.mix, f"mix_{space.revision}"
    ids = {choice_title(name): name for name in (*CATALOGUE, LEFT_OUT)}
    names = [each.column for each in advice]

    def apply_edits() -> None:
        edits = st.session_state[key]["edited_rows"].items()
        space.update(mix=mix | {names[int(row)]: ids[edit["Encoder"]] for row, edit in edits})

    def start_from(chosen: dict[str, str]) -> None:
        space.update(mix=chosen)
        space.revision += 1

    frame = pd.DataFrame({"Column": names, "Encoder": [choice_title(mix.get(name, "one_hot")) for name in names]})
    editable = {"Encoder": st.column_config.SelectboxColumn(options=list(ids), required=True)}
    st.data_editor(frame, key=key, on_change=apply_edits, disabled=["Column"], hide_index=True, column_config=editable)
    with st.container(horizontal=True):
        st.button(
            "Start from the rule's advice",
            on_click=start_from,
            args=({each.column: each.recommendation.encoder for each in advice},),
        )
        st.button("Clear", on_click=start_from, args=({},), disabled=not mix)
