"""The encoder and the model that Predict and Export work with: the recommended one, until the visitor picks another."""

from dataclasses import replace

import streamlit as st

from encoders.api.analysis import Analysis
from encoders.insight.candidates import MIXES, candidate
from encoders.lab.encoded import EncodedTable
from encoders.lab.lab import Lab
from encoders.messages import InputError
from encoders.methods.catalogue import CATALOGUE
from encoders.model.evaluation import held_out_scores
from encoders.model.fitted import FittedModel
from encoders.table.column import MISSING
from encoders.table.new_file.corrections import Corrections
from encoders.table.schema import Schema
from pages.parts.server.predicting import Mappings
from pages.parts.server.workspace import Workspace
from pages.parts.shared import menus, text, waiting, widgets


def current_analysis(space: Workspace) -> Analysis | None:
    """Return the finished run of the present tags and settings, if any, since a stale verdict must not be sent on."""
    past = space.latest(space.recipe.settings)
    if past is None or not past.has_verdict or not past.comparison.contenders:
        return None
    return Analysis(space.lab, past.comparison)


def finished_analysis(space: Workspace) -> Analysis | None:
    """Return the comparison of the present settings once it has finished. Until then, show its progress."""
    if not any(space.matches(past) for past in space.runs):
        space.compare()
        if problem := space.take_problem():
            text.error(problem)
            return None
    past = space.latest(space.recipe.settings)
    if past and past.state == "running":
        st.markdown("This is about the recommended model, so it waits for the comparison.")
        waiting.progress([past])
        return None
    analysis = current_analysis(space)
    if analysis is None:
        text.warning("The comparison gave no verdict. The Compare page says why.")
        st.button("Compare again", type="primary", icon=":material/play_arrow:", on_click=space.compare)
    return analysis


def encoder_choice(space: Workspace) -> str:
    """Show the menu of encoders and mixes, and return the id of the one in use."""
    settings, analysis = space.recipe.settings, current_analysis(space)
    recommended = analysis and analysis.recommended
    encoder = space.exported or recommended or "one_hot"

    def label(name: str) -> str:
        title = menus.with_family(candidate(name, settings))
        return f"{title} (recommended)" if name == recommended else title

    widgets.bound(
        st.selectbox,
        "Encoder or mix",
        encoder,
        lambda name: setattr(space, "exported", name),
        "exported",
        options=list(dict.fromkeys([*CATALOGUE, *MIXES, recommended or encoder, encoder])),
        format_func=label,
        width=480,
    )
    return encoder


def encoded_table(space: Workspace, encoder: str) -> EncodedTable | None:
    """Return the encoded table, or say on the page why the encoder cannot apply."""
    settings = space.recipe.settings
    try:
        chosen = candidate(encoder, settings)
        # One-hot needs only a count of each level, so it is instant however many rows there are.
        jobs = replace(space.jobs, cells=0) if encoder == "one_hot" else space.jobs
        return waiting.result(jobs, Lab.encoded, space.lab, encoder, True, doing="Encoding", slow=chosen.slow)
    except InputError as reason:
        text.info(f"{candidate(encoder, settings).title} cannot be used here. {reason}")
        return None


def trained(space: Workspace, encoder: str) -> FittedModel:
    """Return the model trained on every row."""
    settings = space.recipe.settings
    slow = candidate(encoder, settings).slow or not settings.model.entry.linear
    return waiting.result(space.jobs, Lab.model, space.lab, encoder, doing="Training on every row", slow=slow)


def promise(space: Workspace, encoder: str) -> dict[str, float]:
    analysis = current_analysis(space)
    return held_out_scores(analysis.comparison, encoder, space.recipe.judging.threshold) if analysis else {}


def completed(model: FittedModel, mappings: Mappings, promised: dict[str, float]) -> FittedModel:
    """Return the model with the visitor's mappings, and with the scores that the comparison gave it."""
    return replace(model, outcome=replace(model.outcome, promised=promised), schema=mapped(model.schema, mappings))


def mapped(schema: Schema, mappings: Mappings) -> Schema:
    """Return the schema with the mappings, less those whose column or level has been retagged or merged since."""
    levels = {
        name: {new: known for new, known in pairs.items() if known in (*(column.levels or "01"), MISSING)}
        for name, pairs in mappings.levels.items()
        if (column := schema.by_name.get(name)) and (column.levels or column.range)
    }
    names = {new: known for new, known in mappings.names.items() if known in schema.by_name}
    return Corrections(levels, names).applied_to(schema)
