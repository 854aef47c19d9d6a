"""The verdict, and the main views of a comparison."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from encoders.experiment.comparison import Comparison
from encoders.experiment.metrics import metrics_for
from encoders.insight.verdict import Verdict, judge
from encoders.messages import listing
from encoders.present import charts, shading, tables
from encoders.present.colours import POSITIVE
from encoders.present.run_names import run_names
from encoders.present.wording import STANDINGS_EXPLAINED, summarise
from pages.parts.server.runs import PastRun
from pages.parts.server.workspace import Workspace
from pages.parts.shared import layout, table_files, text, widgets

_STEPS = {0.001, 0.002, 0.005, *(step / 100 for step in range(1, 100))}


def verdict_of(space: Workspace, comparison: Comparison) -> Verdict:
    return space.compute(judge, comparison, space.judging_for(comparison.task))


def describe_runs(runs: Sequence[PastRun]) -> dict[int, str]:
    names = run_names([(past.recipe, past.comparison) for past in runs])
    return {
        past.number: f"Run {past.number}: {name}"
        if past.state == "finished"
        else f"Run {past.number}: {name} ({past.state})"
        for past, name in zip(runs, names, strict=True)
    }


def verdict_card(space: Workspace, verdict: Verdict) -> None:
    summary = space.compute(summarise, verdict)
    with st.container(border=True):
        words, picture = st.columns([6, 5], gap="large")
        with words, st.container(gap="xsmall"):
            st.header(text.safe(summary.headline), anchor=False)
            st.markdown(text.safe(summary.reason))
            for question, answer in summary.answers.items():
                st.markdown(f"**{question}** {text.safe(answer)}")
            for remark in summary.remarks:
                text.caption(remark)
        with picture:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                _judging(space, verdict)
            widgets.verdict_chart(
                space, charts.ladder, verdict, "The ladder: each step's score, and its change from the one before"
            )
            st.caption("★ is recommended. Brackets hold the change from the step above.")
    for note in verdict.comparison.notes:
        text.caption(note)


def _judging(space: Workspace, verdict: Verdict) -> None:
    titles = {metric.id: metric.title for metric in metrics_for(verdict.comparison.task)}
    widgets.bound(
        st.selectbox,
        "Deciding metric",
        verdict.metric.id,
        lambda metric: space.update(metric=metric, margin=None),
        "metric",
        help=verdict.metric.meaning,
        **widgets.titled(titles),
    )
    if layout.presenting():
        return
    binary = verdict.comparison.task == "binary"
    with st.popover("Margin and threshold" if binary else "Margin"), st.container(width=320):
        widgets.bound(
            st.number_input,
            "Gaps smaller than this do not matter",
            float(verdict.margin),
            lambda margin: space.update(margin=margin),
            "margin",
            min_value=0.0,
            step=float(f"{verdict.margin / 5:.0e}") or 0.001,
            format="%g",
        )
        if binary:
            threshold_control(space, "threshold")
        st.caption("Neither needs new training.")


def threshold_control(space: Workspace, key: str) -> None:
    widgets.bound(
        st.select_slider,
        "Call a row positive above a chance of",
        space.recipe.judging.threshold,
        lambda value: space.update(threshold=value),
        key,
        options=sorted(_STEPS | {space.recipe.judging.threshold}),
    )


def overview(space: Workspace, verdict: Verdict) -> None:
    if len(verdict.places) > 1:
        widgets.verdict_chart(space, charts.gaps, verdict, "Each encoder's gap to the best of them")
        st.caption(f"Further left is better, and the shaded band is the margin. {STANDINGS_EXPLAINED}")
    problems(verdict.comparison)
    noted: dict[str, list[str]] = {}
    for place in verdict.places:
        for note in tables.result_notes(verdict, place.result)[:2]:
            noted.setdefault(note, []).append(place.result.title)
    for note, titles in noted.items():
        text.caption(f"{listing(titles)}. {note}")
    _download(verdict)
    with st.expander("How far to trust this"):
        summary = space.compute(summarise, verdict)
        text.bullets([*summary.caveats, summary.method])


def problems(comparison: Comparison) -> None:
    if any(result.status == "stopped" for result in comparison.results):
        text.caption("The run was stopped early. Compare again to add what had not finished.")
    for result in comparison.results:
        if result.status in ("skipped", "failed"):
            (text.warning if result.status == "failed" else text.caption)(
                f"{result.title} {'was skipped' if result.status == 'skipped' else 'failed'}. {result.reason}"
            )


def ranking(verdict: Verdict) -> None:
    widgets.chart(charts.ranking(verdict), "Ranking of the encoders")
    st.caption(
        f"{verdict.metric.meaning} Most of the spread is shared by all encoders, so judge differences by the gaps."
    )
    if verdict.comparison.forward_in_time and len(verdict.comparison.fold_labels) > 1:
        st.header("Period by period", anchor=False)
        widgets.chart(charts.by_period(verdict), "Scores in each test period")
        text.caption(f"Within each period, a stronger colour is better. {'. '.join(verdict.comparison.fold_labels)}.")


def all_metrics(verdict: Verdict) -> None:
    """A table, since it scrolls sideways where a chart's labels would collide."""
    table, metrics = tables.results_table(verdict), metrics_for(verdict.comparison.task)
    shades = shading.metric_grid(verdict).pivot(index="encoder", columns="across", values="shade")
    shown = table[[*table.columns.drop(["Width", "Seconds", "Note"]), "Width"]]

    def shaded(scores: pd.Series) -> list[str]:
        strengths = shades[scores.name].reindex(shown["Encoder"]).fillna(0)
        return [f"background-color: {POSITIVE}{round(8 + 100 * strength):02x}" for strength in strengths]

    styled = shown.style.format({metric.title: metric.format for metric in metrics}, na_rep="")
    columns = {
        "Encoder": st.column_config.TextColumn(pinned=True),
        "Width": st.column_config.NumberColumn(
            format="localized", help="Columns that the model sees, numeric ones included."
        ),
        **{metric.title: st.column_config.Column(help=metric.meaning) for metric in metrics},
    }
    styled = styled.apply(shaded, subset=[metric.title for metric in metrics])
    st.dataframe(styled, column_config=columns, hide_index=True, height="content", placeholder="")
    st.caption("Within each column, a stronger colour is better.")
    _download(verdict)


def _download(verdict: Verdict) -> None:
    with st.container(horizontal=True):
        table_files.buttons("Download the results", "results", tables.results_table(verdict))
