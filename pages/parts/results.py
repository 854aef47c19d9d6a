"""The verdict, and the main views of a comparison."""

import streamlit as st

from encoders.experiment.comparison import Comparison
from encoders.experiment.metrics import metrics_for
from encoders.experiment.settings import SCALINGS
from encoders.insight.verdict import Verdict, judge
from encoders.memo import remembered
from encoders.messages import counted, listing
from encoders.present import charts, downloads, tables
from encoders.present.wording import STANDINGS_EXPLAINED, summarise
from pages.parts import layout, text, widgets
from pages.parts.workspace import PastRun, Workspace

_STEPS = {0.001, 0.002, 0.005, *(step / 100 for step in range(1, 100))}


def verdict_of(space: Workspace, comparison: Comparison) -> Verdict:
    judging = space.judging_for(comparison.task)
    return remembered(comparison, "verdict", judging, lambda: judge(comparison, judging))


def describe(past: PastRun) -> str:
    comparison = past.ticket.comparison
    settings, state = comparison.settings, past.ticket.state
    parts = [
        past.source_name,
        comparison.target,
        settings.model.title(comparison.task),
        SCALINGS[settings.scaling],
    ]
    return (
        f"Run {past.number}: {', '.join(parts)}, {counted(len(past.ticket.run.candidates) - 2, 'encoder')}"
        + f" ({state})" * (state != "finished")
    )


def verdict_card(space: Workspace, verdict: Verdict) -> None:
    summary = summarise(verdict)
    with st.container(border=True):
        words, controls = st.columns([7, 2], gap="large")
        with words, st.container(gap="xsmall"):
            st.header(text.safe(summary.headline), anchor=False)
            st.markdown(text.safe(summary.reason))
            lines = [f"- **{name}:** {text.safe(members)}" for name, members in summary.groups.items()]
            st.markdown("\n".join([*lines, *(f"- {text.safe(remark)}" for remark in summary.remarks)]))
        with controls:
            _judging(space, verdict)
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
    with st.popover("Margin and threshold" if binary else "Margin", width="stretch"), st.container(width=320):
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


def overview(verdict: Verdict) -> None:
    widgets.verdict_chart(charts.gaps, verdict, "Each encoder's gap to the leader")
    st.caption(
        f"Further left is better. Lines are 95% intervals that allow for {counted(len(verdict.places), 'encoder')}; "
        f"the shaded band is the margin. {STANDINGS_EXPLAINED}"
    )
    table = remembered(verdict, "table", None, lambda: tables.results_table(verdict))
    formats = {
        "Encoder": st.column_config.TextColumn(width=185),
        "Width": st.column_config.NumberColumn(
            format="localized", help="Columns that the model sees, numeric ones included."
        ),
        "Seconds": st.column_config.NumberColumn(format="%.2f", help="Encoding and training, summed over the folds."),
        **{
            metric.title: st.column_config.NumberColumn(
                format="%.5g" if metric.in_target_units else "%.3f", help=metric.meaning
            )
            for metric in metrics_for(verdict.comparison.task)
        },
    }
    widgets.table(table.drop(columns="Note"), formats, most_rows=22)
    problems(verdict.comparison)
    noted: dict[str, list[str]] = {}
    for place in verdict.places:
        for note in tables.result_notes(verdict, place.result)[:2]:
            noted.setdefault(note, []).append(place.result.title)
    for note, titles in noted.items():
        text.caption(f"{listing(titles)}. {note}")
    st.download_button(
        "Download this table",
        lambda: downloads.frame_csv(table),
        "results.csv",
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
    )
    with st.expander("How far to trust this"):
        text.bullets(summarise(verdict).caveats)


def problems(comparison: Comparison) -> None:
    for result in comparison.results:
        if result.status != "ok":
            (text.warning if result.status == "failed" else text.caption)(
                f"{result.title} {'was skipped' if result.status == 'skipped' else 'failed'}. {result.reason}"
            )


def ranking(verdict: Verdict) -> None:
    widgets.verdict_chart(charts.ranking, verdict, "Ranking of the encoders")
    st.caption(
        f"{verdict.metric.meaning} Most of the spread is shared by all encoders, so judge differences by the gaps."
    )
    if verdict.comparison.forward_in_time and len(verdict.comparison.fold_labels) > 1:
        st.header("Period by period", anchor=False)
        widgets.verdict_chart(charts.by_period, verdict, "Scores in each test period")
        text.caption(f"Within each period, a stronger colour is better. {'. '.join(verdict.comparison.fold_labels)}.")


def all_metrics(verdict: Verdict) -> None:
    widgets.verdict_chart(charts.all_metrics, verdict, "All metrics for every encoder")
    st.caption("Within each column, a stronger colour is better.")
