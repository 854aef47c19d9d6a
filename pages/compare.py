"""Compare: train every chosen encoder on the same splits, and give the verdict."""

from dataclasses import replace
from functools import partial

import streamlit as st

from encoders.insight.default_set import depends_on_table
from encoders.messages import quote
from encoders.present import charts
from pages.parts.compare import coefficients, inside, log_target, results, setup
from pages.parts.server.runs import PastRun
from pages.parts.shared import doubts, layout, text, waiting, widgets

_BRIEF_SECONDS = 6

layout.heading("Compare")
space = layout.need_inputs("Here you will train a model under each encoder and get a verdict.")
setup.controls(space)


def show_so_far(past: PastRun) -> None:
    job, so_far = past.job, past.comparison
    # A chart that would only flash by is not worth the server's time, least of all for a class of forty.
    is_brief = job is not None and so_far.seconds * job.repeats / max(job.repeats_done, 1) < _BRIEF_SECONDS
    if so_far.contenders and not is_brief:
        st.caption(f"The ranking so far, on {so_far.split}.")
        widgets.verdict_chart(space, charts.ranking, results.verdict_of(space, so_far), "Ranking so far")


def show_status(past: PastRun, has_verdict: bool) -> None:
    if not space.matches(past):
        with st.container(horizontal=True, vertical_alignment="center"):
            then = past.recipe.settings
            same_encoders = replace(space.recipe.settings, encoders=then.encoders)
            same_model = replace(same_encoders.model, kind=then.model.kind)
            if space.matches(past, same_encoders):
                text.info("This run compares other encoders than those chosen above.")
            elif space.matches(past, replace(same_encoders, model=same_model, scaling=then.scaling)):
                text.info("This run uses another model or scaling than the one chosen above.")
            else:
                text.warning(
                    "Out of date: the tags or settings have changed since this run, which predicts "
                    f"{quote(past.comparison.target)}. Compare again to bring it up to date."
                )
            st.button("Restore its settings", on_click=space.restore, args=(past,))
    if past.state == "running":
        drawn = past.comparison
        waiting.progress(
            [past],
            meanwhile=(lambda: None) if has_verdict else partial(show_so_far, past),
            stop_and_keep=past.stop_and_keep,
            redraw_when=lambda: past.has_verdict and (not has_verdict or past.comparison is not drawn),
        )
    elif past.state == "failed":
        text.error(f"The run failed. {past.error}")
    elif past.state == "cancelled":
        text.warning("The run was cancelled. Compare again for a verdict.")


def show_run(past: PastRun) -> None:
    has_verdict = past.has_verdict
    with st.container():  # always there, so that the verdict keeps its place and replaces the one before it
        show_status(past, has_verdict)
    if has_verdict and past.comparison.contenders:
        show_verdict(past)
    elif past.state != "running":
        show_so_far(past)  # no verdict: the best encoder may be among those that never ran
        results.problems(past.comparison)


def show_verdict(past: PastRun) -> None:
    comparison = past.comparison
    verdict = results.verdict_of(space, comparison)
    results.verdict_card(space, verdict)
    suggestions = st.container()
    views = {
        "Encoders": lambda: results.overview(space, verdict),
        "Ranking": lambda: results.ranking(verdict),
        "All metrics": lambda: results.all_metrics(verdict),
        "Look inside": lambda: inside.look_inside(space, verdict),
        "Models and scalings": lambda: inside.across_models(space, past),
        "Coefficients": lambda: coefficients.coefficient_table(space, past),
    }
    for tab, view in zip(st.tabs(list(views), key="result_tab", on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                view()
    for result in comparison.scored:
        if result.fits[0].choices:
            chosen = st.expander(f"What was chosen: {result.title}", key=f"chosen_{result.id}", on_change="rerun")
            if chosen.open:
                with chosen:
                    inside.choices(result)
    model = comparison.settings.model.title(comparison.task)
    text.caption(
        f"{model} predicting {quote(comparison.target)} on {comparison.rows:,} rows, "
        f"{comparison.split}, in {comparison.seconds:.1f} s."
    )
    if depends_on_table(comparison.settings.encoders):
        with st.expander("Why these encoders"):
            text.caption(setup.why_these(space.tagged_for(past.recipe).dataset))
    if space.matches(past):
        with suggestions:  # filled last, so that the page does not wait for it
            doubts.of_result(space, comparison if past.state == "finished" else None)
            if past.state == "finished":
                log_target.suggest(space, comparison)


if space.shown is None:
    model = space.recipe.settings.model.in_a_sentence(space.tagged.dataset.required_target.task)
    text.info(
        f"Ready to predict {quote(space.tagged.tags.target)} with {model}. "
        "Every encoder gets the same splits, and learns from training rows only."
    )
    setup.chosen_by_family(space)
else:
    show_run(space.shown)

if any(past is not space.shown for past in space.runs):
    by_number = {past.number: past for past in reversed(space.runs)}
    widgets.bound(
        st.selectbox,
        "Runs on this table",
        space.shown and space.shown.number,
        # When a run ends, its label changes, and the browser reports the old one as no choice.
        lambda number: setattr(space, "shown", by_number.get(number, space.shown)),
        "shown_run",
        options=list(by_number),
        format_func=results.describe_runs(space.runs).__getitem__,
        placeholder="Show an earlier run",
    )
layout.next_step("advice", "see which columns matter")
