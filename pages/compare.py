"""Compare: train every chosen encoder on the same splits, and give the verdict."""

import streamlit as st

from encoders.messages import counted, quote
from encoders.present import charts
from pages.parts import inside, layout, results, setup, text, widgets
from pages.parts.workspace import PastRun

layout.heading("Compare")
space = layout.need_categories("Here you will train a model under each encoder and get a verdict.")
setup.controls(space)


def show_so_far(past: PastRun) -> None:
    if (partial := past.ticket.comparison).contenders:
        widgets.chart(charts.ranking(results.verdict_of(space, partial)), "Ranking so far")


def restore(past: PastRun) -> None:
    with space.reporting():
        space.load_settings(past.ticket.recipe)


def show_finished(past: PastRun) -> None:
    comparison, current = past.ticket.comparison, space.matches(past)
    if past.ticket.state == "failed":
        text.error(f"The run failed. {past.ticket.run.error}")
    elif past.ticket.state == "cancelled":
        text.warning(
            f"The run was cancelled with {counted(len(comparison.contenders), 'encoder')} finished. "
            "Compare again for the rest."
        )
    if not current:
        with st.container(horizontal=True, vertical_alignment="center"):
            text.warning(
                "Out of date: the table, tags or settings have changed since this run, which predicted "
                f"{quote(comparison.target)}. Compare again to bring it up to date."
            )
            if space.source and past.source_id == space.source.id:
                st.button("Restore its settings", on_click=restore, args=(past,))
    if past.ticket.state != "finished" or not comparison.contenders:
        show_so_far(past)  # no verdict: the best encoder may be among those that never ran
        results.problems(comparison)
        return
    verdict = results.verdict_of(space, comparison)
    results.verdict_card(space, verdict)
    views = {
        "Gap to the leader": lambda: results.overview(verdict),
        "Ranking": lambda: results.ranking(verdict),
        "All metrics": lambda: results.all_metrics(verdict),
        "Look inside": lambda: inside.look_inside(space, verdict),
        "Models and scalings": lambda: inside.across(space, space.tagged.dataset.labelled.task),
        "Coefficients": lambda: inside.coefficient_table(space),
    }
    for tab, view in zip(st.tabs(list(views), key="result_tab", on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                view()
    for result in comparison.scored:
        if result.fits[0].choices:
            with st.expander(f"What was chosen: {result.title}"):
                inside.choices(result)
    model = comparison.settings.model.title(comparison.task)
    text.caption(
        f"{model} predicting {quote(comparison.target)} on {comparison.rows:,} rows, "
        f"{comparison.split}, in {comparison.seconds:.1f} s."
    )


if space.shown is None:
    model = space.recipe.settings.model.in_a_sentence(space.tagged.dataset.labelled.task)
    text.info(
        f"Ready to predict {quote(space.tagged.tags.target)} with {model}. "
        "Every encoder gets the same splits, and learns from training rows only."
    )
    setup.chosen_by_family(space)
elif space.shown.ticket.state == "running":
    shown = space.shown
    if not space.matches(shown):
        text.warning("This run uses earlier tags or settings. Compare again to use the present ones.")
    widgets.progress([shown.ticket], lambda: show_so_far(shown))
else:
    show_finished(space.shown)

if any(past is not space.shown for past in space.runs):
    by_number = {past.number: past for past in reversed(space.runs)}
    widgets.bound(
        st.selectbox,
        "Runs of this visit",
        space.shown and space.shown.number,
        lambda number: setattr(space, "shown", by_number.get(number)),
        "shown_run",
        options=list(by_number),
        format_func=lambda number: results.describe(by_number[number]),
        placeholder="Show an earlier run",
    )
layout.next_step("advice", "get advice for each column")
