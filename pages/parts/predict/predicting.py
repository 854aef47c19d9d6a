"""The Predict page: the model in use, the new rows, their predictions, and the scores where outcomes are known."""

from dataclasses import replace
from pathlib import PurePath

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from encoders.lab.encoded import EncodedTable
from encoders.messages import InputError, counted, quote
from encoders.model.fitted import FittedModel
from encoders.notes import About, note
from encoders.present import decision_charts
from encoders.present.predictions import describe_evaluation, describe_predictions, groups_to_read
from encoders.table.new_file.corrections import Corrections
from encoders.table.new_file.new_rows import NewRows, read_new_rows
from encoders.table.options import ReadOptions
from encoders.table.reading import File
from pages.parts.export.exporting import table_downloads
from pages.parts.predict import changes
from pages.parts.server.jobs import Jobs
from pages.parts.server.predicting import Predicting
from pages.parts.server.visit import current_visit
from pages.parts.server.workspace import Workspace, reading_effort
from pages.parts.shared import chosen_model, files, table_files, text, waiting, widgets

_SHOWN_ROWS, _REASONS = 100, 3


def show() -> None:
    visit = current_visit()
    space, state = visit.space, files.current_predicting()
    jobs = space.own_jobs if space else visit.own_jobs
    answer = st.container()
    rows_card, model_card = st.columns(2, border=True)
    with rows_card:
        _rows_card(state)
    with model_card:
        st.header("Model", anchor=False)
        about_model = st.container()
        _model_uploader(space is not None or state.loaded is not None)
        with about_model:
            encoder = chosen_model.encoder_choice(space) if space and not state.loaded else None
            model = _model(state, jobs, space, encoder)
    with answer:
        if state.file is None:
            st.markdown("Add new rows to get a prediction for each, and to see what has changed since training.")
        elif model or (space and not space.tagged.tags.target):
            _answer(state, state.file, jobs, model, space, encoder)
        elif not space:
            text.info(f"Now add the model file with which to predict {quote(state.file.name)}.")


def _rows_card(state: Predicting) -> None:
    st.header("New rows", anchor=False)
    if state.file:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(text.safe(quote(state.file.name)))
            st.button("Remove", on_click=state.use_rows, args=(None,), icon=":material/close:", type="tertiary")
    label = "A file with the training table's columns, in any order"
    files.uploader(label, lambda *file: state.use_rows(File(*file)), "new_file")


def _model_uploader(has_model: bool) -> None:
    def refuse(name: str, content: bytes) -> None:  # the uploader opens a model file by itself
        with current_visit().reporting():
            raise InputError(f"{quote(name)} is not a model file. Add it under New rows, or on the Data page.")

    with st.expander("Open a model file") if has_model else st.container():
        files.uploader("A model file, saved from Export or by the fit command", refuse, "model_file")
    if not has_model:
        st.page_link("pages/data.py", label="Or start from a table, and train one", icon=":material/upload:")


def _model(state: Predicting, jobs: Jobs, space: Workspace | None, encoder: str | None) -> FittedModel | None:
    """Describe the model in use, and return it with its mappings."""
    if state.loaded:
        name, model = state.loaded
        promised = model.outcome.promised
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(text.safe(quote(name)))
            label = "Use the table's model" if space else "Close"
            st.button(label, on_click=state.use_model, args=(None,), icon=":material/close:", type="tertiary")
    elif space and encoder and space.tagged.tags.target:
        try:
            model, promised = chosen_model.trained(space, encoder), chosen_model.promise(space, encoder)
        except InputError as reason:
            text.info(f"The model cannot be trained with this encoder. {reason}")
            return None
    else:
        if space:
            st.caption("New rows go through this encoder's codebooks. Choose a target to get predictions too.")
        return None
    model = jobs.results.compute(chosen_model.completed, model, state.mappings, promised)
    trained = f"{model.model} with {model.encoder}, trained on {counted(model.schema.rows, 'row')}"
    text.caption(f"{trained} to predict {quote(model.outcome.name)}.")
    if state.loaded and (state.mappings.levels or state.mappings.names):
        files.download_button("Model file with the mappings", name, FittedModel.to_bytes, model)
    return model


def _answer(
    state: Predicting, file: File, jobs: Jobs, model: FittedModel | None, space: Workspace | None, encoder: str | None
) -> None:
    cells, packed = reading_effort(file.content)
    jobs, corrections = replace(jobs, cells=cells), Corrections(reading=state.reading or ReadOptions())
    headline, rows = st.container(), None
    try:
        if model:
            slow = packed or model.points is None
            rows = waiting.result(jobs, FittedModel.read, model, file, corrections, doing="Reading", slow=slow)
            _views(state, jobs, model, rows, headline)
        elif space and encoder and (encoded := chosen_model.encoded_table(space, encoder)):
            schema = chosen_model.mapped(encoded.schema, state.mappings)
            rows = waiting.result(jobs, read_new_rows, file, schema, corrections, doing="Reading", slow=packed)
            changes.grave_changes(state, rows)
            _encoded_downloads(space, encoded, rows, file)
    except InputError as error:
        text.error(f"{quote(file.name)} cannot be used. {error}")
    changes.mappings_made(state)
    if rows:
        changes.small_changes(state, rows)
    changes.reading(state, rows)
    if rows and model and space and encoder:
        folded = st.expander("Encode these rows for a model of your own", key="encode_new_rows", on_change="rerun")
        with folded:
            if folded.open and (encoded := chosen_model.encoded_table(space, encoder)):
                _encoded_downloads(space, encoded, rows, file)


def _encoded_downloads(space: Workspace, encoded: EncodedTable, rows: NewRows, file: File) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{counted(rows.dataset.rows, 'row')}, encoded as the training table is:", width="content")
        table = encoded.for_new_rows(rows).without_ignored(space.tagged, keep_ids=True)
        table_downloads(table, f"{PurePath(file.name).stem}_encoded")


def _views(state: Predicting, jobs: Jobs, model: FittedModel, rows: NewRows, headline: DeltaGenerator) -> None:
    def show_shifts() -> None:
        found = waiting.result(jobs, FittedModel.shifts_of, model, rows, doing="Checking", slow=not model.points)
        changes.shifts(found, model.outcome)

    if not changes.grave_changes(state, rows):
        show_shifts()
        return
    titles = ["Predictions", "What has changed", *(["How well it did"] if rows.has(model.outcome.name) else [])]
    predictions, changed, *scored = st.tabs(titles, key="predict_view", on_change="rerun")
    with predictions:
        _predictions(state, jobs, model, rows, headline)
    if changed.open:
        with changed:
            show_shifts()
    if scored and scored[0].open:
        with scored[0]:
            _scores(jobs, model, rows)


def _predictions(state: Predicting, jobs: Jobs, model: FittedModel, rows: NewRows, headline: DeltaGenerator) -> None:
    assert state.file
    ids = rows.ids if state.ids is None else [name for name in state.ids if name in rows.column_names]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.bound(
            st.multiselect,
            "Columns to carry along",
            ids,
            lambda chosen: setattr(state, "ids", tuple(chosen)),
            "carried",
            options=rows.column_names,
            width=420,
        )
        has_points = model.points is not None
        tip = "The three columns that moved each row most." if has_points else "Only a linear model has reasons."
        wanted = st.toggle("Add reasons", key="reasons", persist_state="session", help=tip, disabled=not has_points)
        reasons = _REASONS if wanted and has_points else 0
        table = waiting.result(
            jobs, FittedModel.predictions, model, rows, ids, reasons, doing="Predicting", slow=not has_points
        )
        st.space("stretch")
        stem, cells = f"{PurePath(state.file.name).stem}_predictions", table.num_rows * table.num_columns
        table_files.buttons("Predictions", stem, table, cells, primary=True)
    headline.header(text.safe(describe_predictions(model.outcome, table)), anchor=False)
    about = f"The rows of {quote(state.file.name)} were predicted by {model.model.lower()} with {model.encoder}."
    if all(each.severity == "info" for each in rows.notes):
        about += " No change since training is large enough to matter."
    headline.caption(text.safe(about))
    if not ids:
        text.info(note(About.NO_IDS))
    formats, sentences = {"prediction": "localized"} if model.outcome.task == "regression" else {}, []
    chances = {"probability": st.column_config.ProgressColumn(format="%.3f", min_value=0, max_value=1)}
    widgets.table(table.slice(0, _SHOWN_ROWS).to_pandas(), {**formats, **chances}, most_rows=6)
    if model.outcome.task == "binary":
        sentences.append(f"“probability” is the {model.outcome.quantity()}.")
    if table.num_rows > _SHOWN_ROWS:
        sentences.append(f"These are the first {_SHOWN_ROWS} rows, and the download has them all.")
    text.caption(" ".join(sentences))


def _scores(jobs: Jobs, model: FittedModel, rows: NewRows) -> None:
    outcome, overall = model.outcome, st.container()
    dates = [column.name for column in model.schema.in_file if column.format.kind == "date" and rows.has(column.name)]
    others = [name for name in rows.column_names if name != outcome.name]
    by = st.selectbox("By period or column", others, others.index(dates[0]) if dates else None, width=320)
    try:
        found = waiting.result(jobs, FittedModel.evaluation, model, rows, by, doing="Scoring", slow=not model.points)
    except InputError as error:
        text.info(error)
        return
    overall.markdown(f"**{text.safe(describe_evaluation(found))}**")
    left, right = overall.columns(2, gap="large")
    with left:
        drawn = decision_charts.predicted_against_actual(found.calibration, outcome.task)
        widgets.chart(drawn, "Predicted against actual")
        st.caption("Each dot is a group of rows with similar predictions. On the dashed line, predictions come true.")
        for each in found.notes[len(rows.notes) :]:
            text.caption(each)
    with right:
        widgets.table(found.table, dict.fromkeys(found.table.columns[1:], "localized"))
    if found.by is not None:
        left, right = st.columns(2, gap="large")
        with left:
            widgets.chart(decision_charts.predicted_and_actual(found.by, outcome.task), "Predicted and actual by group")
        with right:
            shown = "%,.5g" if outcome.task == "regression" else "percent"
            widgets.table(groups_to_read(found, str(by)), {"Predicted": shown, "Actual": shown})
