"""The recommended or chosen model, to read: each column's effect, one row's sum, and the best mix's steps."""

from dataclasses import replace

import streamlit as st

from encoders.arrays import added
from encoders.experiment.card_options import PointScale
from encoders.insight.default_set import BEST_MIX
from encoders.lab.lab import Lab
from encoders.lab.relevance import what_counts
from encoders.messages import InputError, counted, quote
from encoders.model.readable import Effect, ReadableModel, row_sum, training_row
from encoders.options import options_of
from encoders.present import effect_charts, scorecard
from pages.parts.server.workspace import Workspace
from pages.parts.shared import chosen_model, table_files, text, waiting, widgets

_CHARTS, _MOVES = 6, 8


def show(space: Workspace) -> None:
    if (analysis := chosen_model.finished_analysis(space)) is None:
        return
    chosen, settings = chosen_model.encoder_choice(space), space.recipe.settings
    if (model := model_of(space, chosen)) is None:
        return
    metric, place = analysis.verdict.metric, analysis.verdict.place(chosen)
    if not settings.model.entry.linear:
        linear = space.lab.linear.settings.model.in_a_sentence(analysis.comparison.task)
        text.info(f"Only a linear model can be read, so this is {linear}, and not the model that was compared.")
    elif place:
        text.caption(f"It scores {metric.title} {metric.format(place.score)} on held-out rows.")
    _effects(model)
    _one_row(space, model)
    card = st.expander("The scorecard: every line of points", key="scorecard", on_change="rerun")
    if card.open:
        with card:
            _scorecard(space, model)
    if chosen == BEST_MIX:
        steps = st.expander("What each step of the search gained", key="mix_steps", on_change="rerun")
        if steps.open:  # only then, since it takes a search in every fold
            with steps:
                _steps(space)


def model_of(space: Workspace, encoder: str) -> ReadableModel | None:
    """Return the linear model to read, or say why there is none. A change of scale trains nothing anew."""
    settings = space.recipe.settings
    fitted_scale = what_counts(replace(settings, encoders=(encoder,))).point_scale
    lab = space.lab.with_settings(replace(settings, point_scale=fitted_scale))
    try:
        model = waiting.result(space.jobs, Lab.readable_model, lab, encoder, doing="Training", slow=True)
    except InputError as reason:
        text.info(str(reason))
        return None
    return model.on_scale(settings.point_scale)


def scale_controls(space: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name, option in options_of(PointScale).items():
            if space.tagged.tags.task in option.tasks:
                widgets.option(space, name, width="content" if option.kinds == [bool] else 160)


def _scorecard(space: Workspace, model: ReadableModel) -> None:
    scale_controls(space)
    card = scorecard.scorecard(model)
    text.caption(scorecard.describe_points(model))
    widgets.table(card, {"Rows": "%,d", "Mean target": "localized", "Points": f"%,.{scorecard.decimals(model)}f"})
    with st.container(horizontal=True):
        table_files.buttons("CSV", "scorecard", card)


def _steps(space: Workspace) -> None:
    steps = waiting.result(space.jobs, Lab.steps, space.lab, doing="Scoring each step", slow=True)
    st.markdown(text.safe(scorecard.describe_steps(steps)))
    widgets.chart(effect_charts.steps(steps), "The score after each step")
    st.caption("The search ran afresh in each of the comparison's folds, and never saw the rows that scored it.")


def _effects(model: ReadableModel) -> None:
    st.header("The model, largest effect first", anchor=False)
    if model.points.scale == "amount":
        how = f"Effects add to the average row's {quote(model.outcome.name)}"
    else:
        multiplied = "odds" if model.outcome.classes else quote(model.outcome.name)
        how = f"Effects multiply the average row's {multiplied}"
    if model.outcome.task == "multiclass":
        how += " of one class against all the others"
    text.caption(f"{how}, with the other columns held still. They describe the model, and are no proof of a cause.")

    pages, output = max(-(-len(model.effects) // _CHARTS), 1), 0
    with st.container(horizontal=True, vertical_alignment="bottom"):
        page = st.number_input(f"Page (1 to {pages})", 1, pages, width=150) if pages > 1 else 1
        if model.outcome.task == "multiclass":
            output = model.outcome.classes.index(st.selectbox("Class", model.outcome.classes, width=240))
    shown = model.effects[(page - 1) * _CHARTS : page * _CHARTS]
    for start in range(0, len(shown), 2):
        for place, effect in zip(st.columns(2), shown[start : start + 2], strict=False):
            with place, st.container(border=True, height="stretch", gap="xsmall"):
                _effect_card(model, effect, output)


def _effect_card(model: ReadableModel, effect: Effect, output: int) -> None:
    st.markdown(f"**{text.safe(effect.title)}** &nbsp; {text.safe(scorecard.encoded_as(effect))}")
    widgets.chart(effect_charts.effect(model, effect, output), "The effect of a column or pair")
    lines = effect.tables[0]
    if effect.map:
        st.caption("The pair and its two columns together, averaged over the rows in each square.")
    elif effect.is_text:
        st.caption("The words that push most each way, with what each does on average where it occurs.")
    elif effect.grid:
        st.caption("On top of the two columns' own effects. The small numbers count the nearest rows.")
    elif effect.curve:
        gaps = ""
        if lines.rows[-1]:
            moved = model.at_the_average_row(added(each.scores[-1] for each in effect.tables))[output]
            gaps = f" An empty cell: {scorecard.effect_text(model, moved)}, in {counted(int(lines.rows[-1]), 'row')}."
        far_out = f" {effect.curve.far_out:,} more lie too far out to draw." if effect.curve.far_out else ""
        st.caption(f"Grey shows where {effect.curve.rows.sum():,} rows lie.{far_out}{gaps}")
    elif (lines.rows > 0).sum() > effect_charts.MOST_BARS:
        st.caption(f"The {effect_charts.MOST_BARS} most frequent levels. The scorecard has more.")


def _one_row(space: Workspace, model: ReadableModel) -> None:
    st.header("How one row's prediction adds up", anchor=False)
    dataset = space.tagged.dataset
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = st.number_input("Row", 1, space.tagged.table.rows, int(dataset.table_rows[0]) + 1, width=150)
        if number - 1 not in dataset.table_rows:
            st.markdown("This row lacks a target or a time, so the model has no part in it. Choose another.")
            return
        row = training_row(dataset, number - 1)
        found, target = row_sum(model.points, row, most=_MOVES), row.required_target
        table = scorecard.row_table(model, row, found)
        predicted = scorecard.prediction_text(model, table["Prediction so far"].iloc[-1])
        value = target.values[0]
        actual = quote(target.classes[int(value)]) if target.classes else scorecard.prediction_text(model, value)
        said = f"The {model.outcome.quantity(found.output)} is {predicted}. In fact {quote(target.name)} is {actual}."
        st.markdown(text.safe(f"{said} The model was trained on this row too."))
    text.caption(
        f"Its points come to {table['Points'].sum():,.{scorecard.decimals(model)}f}. {scorecard.formula(model)}"
    )
    widgets.chart(effect_charts.row(model, table), "From the average row to this row's prediction")
