"""An experiment on the page: a question, a guess, and only then the answer."""

from typing import Any

import streamlit as st

from encoders.experiment.metrics import metric_named
from encoders.lab.lab import Lab
from encoders.lessons import experiments
from encoders.lessons.course import Experiment
from encoders.methods.embedding import DEFAULT_MODEL, obstacle
from pages.parts.learn import links
from pages.parts.server.jobs import SHARED
from pages.parts.server.workspace import sample_table
from pages.parts.shared import language, layout, text, waiting, widgets
from sample_data import SAMPLES

_CHART_HEIGHT = 350


def guesses() -> dict[str, str | None]:
    """Return the visitor's guess for each experiment. None stands for an answer that was shown without one."""
    return st.session_state.setdefault("guesses", {})


def show(experiment: Experiment) -> None:
    headline = st.container()
    controls, stage = st.columns([1, 2], gap="large")
    with controls:
        st.markdown(text.safe(experiment.setting))
        position = _control(experiment)
    question = stage.empty()  # a place of its own, so that it is gone while the answer is computed
    if experiment.id not in guesses():
        with question:
            _ask(experiment)
        return

    arguments: tuple[Any, ...] = (position,) if experiment.control == "sample" else (experiment.sample, position)
    if experiment.id == "names":
        arguments = (*arguments, obstacle(DEFAULT_MODEL) is None)
    with stage:
        answer = waiting.result(SHARED, _run, experiment.id, *arguments, doing="Running the experiment", slow=True)
        for place, (title, chart) in zip(st.columns(len(answer.charts)), answer.charts.items(), strict=True):
            with place:
                if len(answer.charts) > 1:
                    st.markdown(f"**{title}**")
                widgets.chart(chart.properties(height=_CHART_HEIGHT), title)
        for caption in filter(None, (answer.remark, experiment.why)):
            text.caption(caption)
        if experiment.id == "names":
            language.offer(DEFAULT_MODEL, "names")
    headline.header(text.safe(answer.headline), anchor=False)
    with controls:
        _mark_guess(experiment, answer.right_guess)


def _run(experiment: str, sample: str | None, *arguments: Any) -> experiments.Conclusion:
    tables = [Lab.open(sample_table(sample)[1], **SAMPLES[sample].tags).dataset] if sample else []
    return experiments.RUNS[experiment](*tables, *arguments)


def _control(experiment: Experiment) -> Any:
    is_number = isinstance(experiment.default, int)
    widget: Any = st.select_slider if is_number else st.selectbox
    titles = {
        each: f"{each:,}" if is_number else SAMPLES[each].title if experiment.control == "sample" else each
        for each in experiment.positions
    }
    return links.choice(widget, experiment.control_title, experiment.control, titles, experiment.default)


def _ask(experiment: Experiment) -> None:
    def record(guess: str | None) -> None:
        guesses()[experiment.id] = guess

    with st.container(border=True):
        st.caption("Guess first")
        st.header(text.safe(experiment.question), anchor=False)
        with st.container(horizontal=True):
            for guess, title in experiment.guesses.items():
                st.button(title, on_click=record, args=(guess,), key=f"guess_{experiment.id}_{guess}")
        st.button("Just show me", on_click=record, args=(None,), type="tertiary", icon=":material/visibility:")


def _mark_guess(experiment: Experiment, right_guess: str | None) -> None:
    guess, titles = guesses()[experiment.id], experiment.guesses
    if guess and right_guess is None:
        text.info("Only the language model could settle your guess.")
    elif guess and guess == right_guess:
        st.success(f"Your guess holds here: **{titles[guess]}**.", icon=":material/check_circle:")
    elif guess and right_guess:
        said = f"Your guess: {titles[guess]}.  \nThe answer here: **{titles[right_guess]}**."
        st.info(said, icon=":material/lightbulb:")
    if st.button("Ask again", type="tertiary", icon=":material/replay:"):
        del guesses()[experiment.id]
        st.rerun()


def leakage_on_own_table() -> None:
    """Offer the mistake to a visitor whose table can be target encoded."""
    space = layout.workspace()
    if space is None:
        return
    tags = space.tagged.tags
    if tags.target and tags.having("nominal", "ordinal") and st.toggle("Try the same mistake on my own table"):
        dataset, doing = space.tagged.dataset, "Encoding both ways"
        leaky, honest = waiting.result(space.jobs, experiments.leaky_and_honest_scores, dataset, doing=doing, slow=True)
        metric = metric_named(dataset.required_target.task, None).title
        st.header(
            f"Encoded before splitting, it scores {leaky:.3f} {metric}. The honest score is {honest:.3f}.", anchor=False
        )
        st.caption(f"At most {experiments.MOST_ROWS:,} of its rows. The leaky score never enters a ranking.")
