"""Closer looks at a comparison: inside one result, across models, and at the coefficients."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from encoders.experiment.comparison import Result
from encoders.insight.candidates import SIGNIFICANT
from encoders.insight.coefficients import coefficients
from encoders.insight.findings import find_across
from encoders.insight.verdict import Verdict
from encoders.messages import NotApplicable, counted
from encoders.methods.catalogue import CATALOGUE
from encoders.present import charts, details, figures, tables
from encoders.present.wording import describe_across
from encoders.work.comparing import Varied, across
from encoders.work.encoded import whole_table_training
from pages.parts import results, text, waiting, widgets
from pages.parts.runs import PastRun
from pages.parts.workspace import Workspace


def look_inside(space: Workspace, verdict: Verdict) -> None:
    comparison = verdict.comparison
    titles = {place.result.id: place.result.title for place in verdict.places}
    views = ["Curves", "Confusion"] if comparison.classes else ["Predictions"]
    views += ["Level effects", "Unseen levels", "Overfitting", "Width and time"]
    view = st.segmented_control(
        "View", views, default=views[0], required=True, key="inside_view", label_visibility="collapsed"
    )
    if view == "Overfitting":
        widgets.chart(charts.training_against_held_out(verdict), "Training against held-out scores")
        st.caption("A long line means that the model learned its training rows rather than the pattern.")
        return
    if view == "Width and time":
        for place, by_time in zip(st.columns(2), (False, True), strict=True):
            with place:
                widgets.figure(
                    figures.score_against_cost(verdict, by_time),
                    f"Score against {'time' if by_time else 'width'}",
                )
        return
    if view == "Unseen levels":
        shares = pd.Series(details.unseen_shares(verdict.leader.result)).nlargest(30)
        if shares.any():
            widgets.chart(
                charts.bars(list(shares.index), shares.to_numpy(), "Test rows with an unseen level", ".1%"),
                "Unseen levels",
            )
        st.caption(
            "A level is unseen when no training row has it."
            + " Here, every test row's levels were seen." * (not shares.any())
        )
        return

    controls = st.container(horizontal=True, gap="medium")
    chosen = comparison[
        controls.selectbox(
            "Encoder",
            index=list(titles).index(verdict.recommended.result.id),
            width=260,
            **widgets.titled(titles),
        )
    ]
    output = 0
    if comparison.task == "multiclass" and view != "Confusion":
        output = comparison.classes.index(controls.selectbox("Class", comparison.classes, width=220))
    if view == "Curves":
        rivals = {name: title for name, title in titles.items() if name != chosen.id}
        others = controls.multiselect("Overlay", default=list(rivals)[-1:], **widgets.titled(rivals))
        drawn = [chosen, *(comparison[name] for name in others)]
        for place, name in zip(st.columns(2), ("ROC curve", "Precision against recall"), strict=True):
            with place:
                st.markdown(f"**{name}**")
                widgets.figure(figures.curve_figure(drawn, name != "ROC curve", output), name)
    elif view == "Confusion":
        if comparison.task == "binary":
            with controls:
                results.threshold_control(space, "inside_threshold")
        with st.container(width=640):
            widgets.figure(figures.confusion_figure(verdict, chosen), "Confusion matrix")
        st.caption("Held-out rows, and their share of each actual class.")
    elif view == "Predictions":
        widgets.figure(figures.predicted_against_actual(chosen), "Predicted against actual")
        st.caption("Test rows of the first fold.")
    elif effects := chosen.fits[0].effects:
        column = controls.selectbox("Column", list(effects), width=260)
        unit = (
            "prediction"
            if not comparison.classes
            else "log odds"
            if comparison.settings.model.entry.linear
            else "chance"
        )
        widgets.chart(
            charts.effects(effects[column], output, f"Change in the {unit}, against the average row"),
            "Effect of each level",
        )
        st.caption("The first fold's model, with only this column changed. The 25 most frequent levels are shown.")
    for note in tables.result_notes(verdict, chosen):
        text.caption(note)


def choices(result: Result) -> None:
    shares = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)
    widgets.table(
        tables.choices_table(result).sort_values("Share of folds", ascending=False, kind="stable"),
        {"Share of folds": shares},
    )


def across_models(space: Workspace, shown: PastRun) -> None:
    st.markdown("The best encoder depends on the model: trees can undo a false order, and a linear model cannot.")
    with st.container(horizontal=True, vertical_alignment="center"):
        what = st.segmented_control(
            "Across",
            ["models", "scalings"],
            default="models",
            required=True,
            format_func=str.capitalize,
            label_visibility="collapsed",
        )
        varied: Varied = "models" if what == "models" else "scalings"
        for_each = partial(across, shown.recipe.settings, varied, shown.comparison.task)
        found = for_each(partial(space.latest, like=shown))

        def start() -> None:
            with space.reporting():
                for_each(partial(space.start, like=shown))

        if not all(found.values()):
            st.button(f"Compare under all {len(found)} {what}", type="primary", on_click=start)
            if what == "models":
                st.caption("The others take far longer than a linear model.")
    runs = {title: past for title, past in found.items() if past}

    def grid() -> None:
        verdicts = {
            title: results.verdict_of(space, each.comparison)
            for title, each in runs.items()
            if each.comparison.contenders
        }
        if len(verdicts) > 1:
            if own := next((title for title in verdicts if runs[title] is shown), None):
                st.markdown(f"**{text.safe(describe_across(find_across(verdicts, own)))}**")
            widgets.chart(charts.across(verdicts), f"Encoders against {what}")
            st.caption(
                f"{next(iter(verdicts.values())).metric.title}. A star marks each column's leader; "
                "each column is also an earlier run, with its own verdict."
            )

    if running := [past for past in runs.values() if past.state == "running" and past is not shown]:
        waiting.progress(running, grid, "across")
    else:
        grid()


def coefficient_table(space: Workspace, shown: PastRun) -> None:
    settings, dataset = shown.recipe.settings, space.tagged_for(shown.recipe).dataset
    offered = {
        name: entry.title for name, entry in CATALOGUE.items() if entry.family in ("order", "flags") or name == "woe"
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        encoder = st.selectbox("Encoding", index=list(offered).index("dummy"), width=260, **widgets.titled(offered))
        try:
            training = space.compute(whole_table_training, dataset, settings)
            found = waiting.result(space.jobs, coefficients, training, settings, encoder, doing="Fitting", slow=True)
        except NotApplicable as reason:
            text.info(str(reason))
            return

        def compare_significant() -> None:
            with space.reporting():
                space.show(space.start(replace(settings, encoders=(encoder, SIGNIFICANT + encoder)), like=shown))

        st.button("Compare all columns against the significant ones", on_click=compare_significant)
    table = tables.coefficients_table(found)
    formats = {"B": "%.4g", "Standard error": "%.3g", "Odds ratio": "%.4g"}
    widgets.table(table if table["Problem"].any() else table.drop(columns="Problem"), formats, most_rows=22)
    if found.separated_rows:
        text.caption(
            f"{counted(found.separated_rows, 'row')} can be predicted perfectly, typically "
            "by a rare level with one class only. "
            "If that is a column's first level, all of its terms are affected: pool rare levels, or change the order."
        )
    st.caption(
        "Logistic regression without a penalty, on all rows, unscaled. "
        "B is the change in log odds per unit, and Wald p the chance "
        "of so large a B if the term had no effect. "
        "Significant columns (p below 0.05) are chosen afresh inside each training fold."
    )
