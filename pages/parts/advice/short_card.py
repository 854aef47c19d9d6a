"""The short mix: a scorecard that fits on one page, and what its shortness costs."""

from dataclasses import replace
from functools import partial

import streamlit as st

from encoders.insight.default_set import SHORT_MIX
from encoders.present import one_page, scorecard
from pages.parts.advice import mixing, readable
from pages.parts.compare import results
from pages.parts.server.workspace import Workspace
from pages.parts.shared import files, table_files, text, widgets


def show(space: Workspace) -> None:
    top = st.container()
    with st.expander("Choose its columns, their directions and its scale"):
        _choices(space)
        readable.scale_controls(space)
    model = readable.model_of(space, SHORT_MIX)
    if model is None:
        return
    if not model.effects:
        top.header("No column shows a clear effect, so there is no scorecard.", anchor=False)
        return
    with top:
        st.header(f"A scorecard of {one_page.describe_size(model)}", anchor=False)
        st.markdown("This is the **short mix**, a model that a person can add up by hand. It is fitted on every row.")
        if space.recipe.settings.model.entry.linear:
            mixing.score_beside(space, SHORT_MIX, "See what being short costs")
        else:
            text.info("To see what being short costs, choose the linear model on Compare.")
    st.html(one_page.one_page(model, as_file=False))
    with st.container(horizontal=True):
        files.download_button("Page to print", "scorecard.html", one_page.one_page, model, _score(space))
        table_files.buttons("CSV", "scorecard", scorecard.scorecard(model))
        if st.button("Take it as SQL or a workbook", icon=":material/arrow_forward:"):
            space.exported = SHORT_MIX
            st.switch_page("pages/export.py")


def _score(space: Workspace) -> str:
    """Return the card's held-out score as a sentence, once it has been asked for."""
    past = space.latest(replace(space.lab.linear.settings, encoders=("one_hot", SHORT_MIX)))
    verdict = results.verdict_of(space, past.comparison) if past and past.has_verdict else None
    if not verdict or not (place := verdict.place(SHORT_MIX)):
        return ""
    return f"On held-out rows it scores {verdict.metric.title} {verdict.metric.format(place.score)}."


def _choices(space: Workspace) -> None:
    dataset, options = space.tagged.dataset, space.recipe.settings.short_mix
    ordered = [*dataset.number_names, *(feature.name for feature in dataset.features if feature.ranked)]
    names = list(dict.fromkeys([*ordered, *(feature.name for feature in dataset.features)]))

    def force(option: str, chosen: list[str]) -> None:
        space.update(**{option: chosen})

    def direct(way: str, chosen: list[str]) -> None:
        others = {name: each for name, each in options.directions.items() if each != way}
        space.update(directions=others | dict.fromkeys(chosen, way))

    widgets.option(space, "short_columns", width=160)
    lists = [
        ("Always use", options.force_in, partial(force, "force_in"), names),
        ("Never use", options.force_out, partial(force, "force_out"), names),
    ]
    if dataset.required_target.task != "multiclass":
        for way, verb in (("up", "raises"), ("down", "lowers")):
            chosen = tuple(name for name, each in options.directions.items() if each == way)
            lists.append((f"More of it always {verb} the prediction", chosen, partial(direct, way), ordered))
    for place, (label, chosen, change, offered) in zip([*st.columns(2), *st.columns(2)], lists, strict=False):
        with place:
            widgets.bound(st.multiselect, label, list(chosen), change, f"short_{label}", options=offered, wrap=True)
