"""Closer looks at a comparison: inside one result, and across models."""

from dataclasses import dataclass
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from encoders.experiment.comparison import Result
from encoders.insight import decisions
from encoders.insight.findings import find_across, on_the_same_folds
from encoders.insight.verdict import Verdict
from encoders.lab.comparing import Varied, across
from encoders.lab.lab import Lab
from encoders.messages import InputError
from encoders.notes import Note
from encoders.present import charts, decision_charts, figures, tables
from encoders.present.explore import what_if_page
from encoders.present.plain_words import describe_success, describe_worth, outcome_of
from encoders.present.wording import describe_across
from pages.parts.compare import results
from pages.parts.server.runs import PastRun
from pages.parts.server.workspace import Workspace
from pages.parts.shared import layout, text, waiting, widgets


def look_inside(space: Workspace, verdict: Verdict) -> None:
    task = verdict.comparison.task
    of_classes = {"Gains": _gains, "Curves": _curves, "Confusion": _confusion}
    views = {
        **({"What is it worth?": _worth} if task == "binary" else {}),
        "What if?": _what_if,
        **({"Predictions": _predictions} if task == "regression" else of_classes),
        "Overfitting": _overfitting,
    }
    view = st.segmented_control(
        "View", list(views), default=next(iter(views)), required=True, key="inside_view", label_visibility="collapsed"
    )
    views[view](Looking(space, verdict, st.container(horizontal=True, gap="medium", vertical_alignment="bottom")))


@dataclass(frozen=True)
class Looking:
    """What every view has: the verdict, and a row for its controls."""

    space: Workspace
    verdict: Verdict
    controls: DeltaGenerator

    def choose_result(self) -> Result:
        titles = {place.result.id: place.result.title for place in self.verdict.places}
        first = list(titles).index(self.verdict.recommended.result.id)
        chosen = self.verdict.comparison[
            self.controls.selectbox("Encoder", index=first, width=260, **widgets.titled(titles))
        ]
        for note in tables.result_notes(self.verdict, chosen):
            text.caption(note)
        return chosen

    def choose_output(self) -> int:
        comparison = self.verdict.comparison
        if comparison.task != "multiclass":
            return 0
        return comparison.classes.index(self.controls.selectbox("Class", comparison.classes, width=220))


def _gains(looking: Looking) -> None:
    result, output, verdict = looking.choose_result(), looking.choose_output(), looking.verdict
    outcome, of_negatives = outcome_of(verdict), decisions.seeks_negatives(verdict)
    sought = output if outcome.task == "multiclass" else int(not of_negatives)
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown(f"**Gains:** how soon the model finds those {text.safe(outcome.having(sought))}")
        widgets.chart(decision_charts.gains(result, output, of_negatives), "Gains")
        st.caption("Held-out rows. The dashed line is picking at random.")
    with right:
        st.markdown(f"**Calibration:** whether the {text.safe(outcome.quantity(output))} comes true")
        widgets.chart(decision_charts.calibration(result, output), "Calibration")
        st.caption("Each dot is about a tenth of the rows. On the dashed line, chances come true.")


def _curves(looking: Looking) -> None:
    chosen, output = looking.choose_result(), looking.choose_output()
    rivals = {place.result.id: place.result.title for place in looking.verdict.places if place.result is not chosen}
    others = looking.controls.multiselect("Overlay", default=list(rivals)[-1:], **widgets.titled(rivals))
    drawn = [chosen, *(looking.verdict.comparison[name] for name in others)]
    for place, name in zip(st.columns(2), ("ROC curve", "Precision against recall"), strict=True):
        with place:
            st.markdown(f"**{name}**")
            widgets.figure(figures.curve_figure(drawn, precision_recall=name != "ROC curve", output=output), name)


def _confusion(looking: Looking) -> None:
    chosen = looking.choose_result()
    if looking.verdict.comparison.task == "binary":
        with looking.controls:
            results.threshold_control(looking.space, "inside_threshold")
    with st.container(width=640):
        widgets.figure(figures.confusion_figure(looking.verdict, chosen), "Confusion matrix")
    st.caption("Held-out rows, and their share of each actual class.")


def _worth(looking: Looking) -> None:
    space, outcome = looking.space, outcome_of(looking.verdict)
    worth = decisions.worth(looking.verdict, looking.choose_result())
    assert worth

    def change(earns: float, costs: float) -> None:
        if worth.is_an_example and earns != worth.earns:  # the example's cost must not stand in the way
            costs = float(f"{costs * earns / worth.earns:.1g}") if earns <= costs else costs
        with space.reporting():
            space.update(**decisions.costs_of_errors(earns, costs, worth.sought))

    with looking.controls:
        for label, value, on_change in (
            ("A success earns", worth.earns, partial(change, costs=worth.costs)),
            ("An action costs", worth.costs, partial(change, worth.earns)),
        ):
            widgets.bound(st.number_input, label, float(value), on_change, label, step=1.0, format="%g", width=200)
        widgets.naming(space)
    advice, remark = describe_worth(worth, outcome)
    st.subheader(text.safe(advice), anchor=False)
    st.markdown(text.safe(f"{remark} {describe_success(worth, outcome)}"))
    widgets.chart(decision_charts.worth(worth, outcome.rows_name), "The net gain, by the share acted on")
    if worth.is_an_example:
        st.caption(
            "These amounts are examples. Your own set the threshold, for the verdict, the report and predictions."
        )
    else:
        st.caption(
            f"These amounts set the threshold to {worth.threshold:g}, for the verdict, the report and predictions."
        )


def _what_if(looking: Looking) -> None:
    space, encoder, shown = looking.space, looking.choose_result().id, looking.space.shown
    assert shown
    lab = space.compute(Lab, space.tagged_for(shown.recipe), shown.recipe)
    found = waiting.result(space.jobs, Lab.what_if, lab, encoder, doing="Training on every row", slow=True)
    if found is None:
        st.caption(
            "This needs a linear model, whose prediction adds up from its columns, and values that many rows share."
        )
        return
    is_dark, size = st.context.theme.type == "dark", 19 if layout.presenting() else 15
    st.iframe(what_if_page(outcome_of(looking.verdict), found, is_dark, size), alt="What if?")


def _predictions(looking: Looking) -> None:
    widgets.figure(figures.predicted_against_actual(looking.choose_result()), "Predicted against actual")
    st.caption("Test rows of the first fold.")


def _overfitting(looking: Looking) -> None:
    widgets.chart(charts.training_against_held_out(looking.verdict), "Training against held-out scores")
    st.caption("A long line means that the model learned its training rows rather than the pattern.")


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

        def refuse(left_out: list[Note]) -> None:
            raise InputError(" ".join(map(str, left_out)))

        def start() -> None:
            with space.reporting():
                for_each(partial(space.start, like=shown), refuse)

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
            own = next((title for title in verdicts if runs[title] is shown), None)
            if not on_the_same_folds(verdicts):
                st.markdown("Some of these runs have fewer folds than others, so no winner is named.")
            elif own:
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
