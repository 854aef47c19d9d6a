"""Closer looks at a comparison: inside one result, and across models."""

from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from encoders.experiment.comparison import Result
from encoders.insight import decisions, details
from encoders.insight.findings import find_across, on_the_same_folds
from encoders.insight.verdict import Verdict
from encoders.lab.comparing import Varied, across
from encoders.messages import InputError, quote
from encoders.notes import Note
from encoders.present import charts, decision_charts, figures, tables
from encoders.present.plain_words import describe_costs
from encoders.present.wording import describe_across
from pages.parts.compare import results
from pages.parts.server.runs import PastRun
from pages.parts.server.workspace import Workspace
from pages.parts.shared import text, waiting, widgets


def look_inside(space: Workspace, verdict: Verdict) -> None:
    task = verdict.comparison.task
    for_task = {
        "binary": {"Gains": _gains, "Curves": _curves, "Confusion": _confusion, "Costs": _costs},
        "multiclass": {"Gains": _gains, "Curves": _curves, "Confusion": _confusion},
        "regression": {"Predictions": _predictions},
    }
    views = for_task[task] | {
        "Level effects": _level_effects,
        "Unseen levels": _unseen_levels,
        "Overfitting": _overfitting,
        "Width and time": _width_and_time,
    }
    view = st.segmented_control(
        "View", list(views), default=next(iter(views)), required=True, key="inside_view", label_visibility="collapsed"
    )
    views[view](Looking(space, verdict, st.container(horizontal=True, gap="medium")))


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
    classes, of_negatives = verdict.comparison.classes, decisions.seeks_negatives(verdict)
    predicted = classes[1] if verdict.comparison.task == "binary" else classes[output]
    sought = classes[0] if of_negatives else predicted
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown(f"**Gains:** how soon the model finds {text.safe(quote(sought))}")
        widgets.chart(decision_charts.gains(result, output, of_negatives), "Gains")
        st.caption("Held-out rows. The dashed line is picking at random.")
    with right:
        st.markdown(f"**Calibration:** whether its chances of {text.safe(quote(predicted))} come true")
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


def _costs(looking: Looking) -> None:
    chosen, positive = looking.choose_result(), quote(looking.verdict.comparison.classes[1])
    with looking.controls:
        for name in ("miss_cost", "false_alarm_cost"):
            widgets.option(looking.space, name, step=1.0, placeholder="1", width=200)
    if found := decisions.costs(looking.verdict, chosen):
        st.markdown(text.safe(describe_costs(found)))
        widgets.chart(decision_charts.costs(chosen, found), "The cost of errors at each threshold")
    text.caption(
        f"A miss is a {positive} that is not called one, and a false alarm is another row that is. "
        "Their costs set the threshold, for the verdict, the report and predictions."
    )


def _predictions(looking: Looking) -> None:
    widgets.figure(figures.predicted_against_actual(looking.choose_result()), "Predicted against actual")
    st.caption("Test rows of the first fold.")


def _level_effects(looking: Looking) -> None:
    comparison, effects = looking.verdict.comparison, looking.choose_result().fits[0].effects
    if not effects:
        st.caption("Only a linear model with a categorical column has an effect for each level.")
        return
    output, column = (
        looking.choose_output(),
        looking.controls.selectbox("Column", details.largest_first(effects), width=260),
    )
    of_amounts = "prediction's logarithm" if comparison.settings.model.log_target else "prediction"
    title = f"Change in the {'log odds' if comparison.classes else of_amounts}, against the average row"
    widgets.chart(charts.effects(effects[column], output, title), "Effect of each level")
    st.caption("The column's own points in the first fold's model. The 25 most frequent levels are shown.")


def _unseen_levels(looking: Looking) -> None:
    shares = pd.Series(details.unseen_shares(looking.verdict.leader.result)).nlargest(30)
    shares = shares[shares > 0]
    if len(shares):
        drawn = charts.bars(
            list(shares.index), shares.to_numpy(), "Test rows with an unseen level", ".2~p", reaching=0.1
        )
        widgets.chart(drawn, "Unseen levels")
    seen = "Columns without one are left out." if len(shares) else "Here, every test row's levels were seen."
    st.caption(f"A level is unseen when no training row has it. {seen}")


def _overfitting(looking: Looking) -> None:
    widgets.chart(charts.training_against_held_out(looking.verdict), "Training against held-out scores")
    st.caption("A long line means that the model learned its training rows rather than the pattern.")


def _width_and_time(looking: Looking) -> None:
    for place, cost in zip(st.columns(2), ("width", "time"), strict=True):
        with place:
            widgets.figure(figures.score_against_cost(looking.verdict, by_time=cost == "time"), f"Score against {cost}")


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
