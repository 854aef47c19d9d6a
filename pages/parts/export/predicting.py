"""The Export page's card for new rows: upload, check, correct, then download predictions or the encoded rows."""

from dataclasses import replace
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from encoders.lab.encoded import EncodedTable
from encoders.messages import InputError, counted, listing, quote
from encoders.model.fitted import FittedModel
from encoders.notes import About, Note
from encoders.present import downloads
from encoders.present.wording import describe_predictions
from encoders.table.column import MISSING
from encoders.table.new_file.corrections import Corrections
from encoders.table.new_file.new_rows import NewRows, read_new_rows
from encoders.table.reading import File
from pages.parts.export import exporting
from pages.parts.server.workspace import Workspace, reading_effort
from pages.parts.shared import files, text, waiting, widgets
from pages.parts.shared.reading import reading_controls

_SHOWN_ROWS = 100


def new_file(space: Workspace, encoder: str, encoded: EncodedTable) -> None:
    has_target = bool(space.tagged.tags.target)
    st.header("Predict a new file" if has_target else "Encode a second file", anchor=False)
    if has_target:
        exporting.model_file(space, encoder)
    else:
        st.caption("It goes through the same codebooks. Choose a target to get predictions too.")
    _uploader(space)
    if space.new_file is None:
        return
    try:
        model = exporting.fitted_model(space, encoder) if has_target else None
    except InputError as reason:
        text.info(f"The model cannot be trained with this encoder. {reason}")
        return
    file, corrections = space.new_file, _still_fitting(space.corrections, encoded)
    try:
        cells, packed = reading_effort(file.content)
        reader = replace(space.own_jobs, cells=cells)
        rows = waiting.result(reader, read_new_rows, file, encoded.schema, corrections, doing="Reading", slow=packed)
    except InputError as error:
        text.error(f"{quote(file.name)} cannot be used. {error}")
        _reading(space, None)
        return
    go_on = _check(space, rows)
    stem = f"{PurePath(file.name).stem}_{exporting.in_file_name(encoder)}"
    if model and go_on:
        _predictions(space, model, rows, stem)
    _small_differences(space, rows)
    _reading(space, rows)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Or the new rows encoded, for a model of your own:" if model else "Encoded:", width="content")
        exporting.table_downloads(
            encoded.for_new_rows(rows).without_ignored(space.tagged, keep_ids=True),
            f"{stem}_encoded",
            "New rows as ",
        )


def _uploader(space: Workspace) -> None:
    def use(file: File | None) -> None:
        space.new_file, space.corrections, space.accepted = file, Corrections(), ()

    files.uploader("New rows, with the same columns in any order", lambda *file: use(File(*file)), "new_file")
    if space.new_file:
        label = text.safe(f"Remove {quote(space.new_file.name)}")
        st.button(label, on_click=use, args=(None,), icon=":material/close:", type="tertiary")


def _still_fitting(corrections: Corrections, encoded: EncodedTable) -> Corrections:
    """Without the mappings whose column or level has since been retagged, merged or left out."""
    columns = encoded.schema.by_name
    levels = {
        name: {new: known for new, known in mapping.items() if known in (*columns[name].levels, MISSING)}
        for name, mapping in corrections.levels.items()
        if name in columns and columns[name].levels
    }
    return replace(
        corrections, levels=levels, names={new: old for new, old in corrections.names.items() if old in columns}
    )


def _check(space: Workspace, rows: NewRows) -> bool:
    """Say what has changed since training. Returns whether predictions may be shown."""
    assert space.new_file
    about = f"{quote(space.new_file.name)} has {counted(rows.dataset.rows, 'row')}"
    stops = tuple(map(str, rows.stops))
    if stops:
        text.warning(f"{about}, and differs too much from the training table to predict as it stands.")
    elif any(note.severity == "warning" for note in rows.notes):
        st.markdown(text.safe(f"{about}. Check these before you use the results:"))
    else:
        st.markdown(text.safe(f"{about}, and {'little' if rows.notes else 'nothing'} has changed since training."))
    for note in rows.notes:
        if note.severity != "info":
            st.markdown(f"{':material/block:' if note.severity == 'stop' else ':material/info:'} {text.safe(note)}")
            _remedy(space, rows, note)
    _corrections_made(space)
    if not stops:
        return True
    # Accepting covers these changes only, not those that another file or other tags bring.
    widgets.bound(
        st.checkbox,
        "Accept these changes and predict anyway",
        space.accepted == stops,
        lambda accepted: setattr(space, "accepted", stops if accepted else ()),
        "accept_changes",
    )
    return space.accepted == stops


def _small_differences(space: Workspace, rows: NewRows) -> None:
    if usual := [note for note in rows.notes if note.severity == "info"]:
        with st.expander(counted(len(usual), "small difference")):
            for note in usual:
                st.markdown(text.safe(note))
                _remedy(space, rows, note)


def _remedy(space: Workspace, rows: NewRows, note: Note) -> None:
    if note.kind is About.MISSING_COLUMN and note.facts["others"]:
        _offer_columns(space, note)
    elif note.kind is About.NEW_LEVELS:
        _offer_levels(space, rows, note)


def _offer_columns(space: Workspace, note: Note) -> None:
    name, corrections = str(note.column), space.corrections

    def rename(new: str) -> None:
        space.corrections = replace(corrections, names={**corrections.names, new: name})

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if nearest := note.facts["nearest"]:
            label = text.safe(f"Read {quote(nearest, 30)} as {quote(name, 30)}")
            st.button(label, on_click=rename, args=(nearest,), key=f"nearest_{name}")
        widgets.bound(
            st.selectbox,
            text.safe(f"In the new file, {quote(name)} is called"),
            None,
            rename,
            f"rename_{name}",
            options=note.facts["others"],
            index=None,
            placeholder="Choose its new name",
            label_visibility="collapsed",
            width=260,
        )


def _offer_levels(space: Workspace, rows: NewRows, note: Note) -> None:
    name, corrections = str(note.column), space.corrections
    column, nearest = rows.schema.by_name[name], note.facts["offers"]

    def map_levels(pairs: dict[str, str]) -> None:
        mapping = {**corrections.levels.get(name, {}), **pairs}
        space.corrections = replace(corrections, levels={**corrections.levels, name: mapping})

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for level, known in nearest.items():
            if known:
                label = text.safe(f"Read {quote(level, 30)} as {quote(known, 30)}")
                st.button(label, on_click=map_levels, args=({level: known},), key=f"map_{name}_{level}")
        with st.popover("Map another way" if any(nearest.values()) else "Map a level", key=f"mapping_{name}"):
            st.selectbox("New level", list(note.facts["levels"])[:1_000], key=f"new_{name}", width=320)
            st.selectbox("Read it as", [*column.levels[:5_000], MISSING], key=f"known_{name}", width=320)
            st.button(
                "Map it",
                on_click=lambda: map_levels({st.session_state[f"new_{name}"]: st.session_state[f"known_{name}"]}),
                key=f"map_{name}",
            )


def _corrections_made(space: Workspace) -> None:
    corrections = space.corrections
    made = [f"the column {quote(new)} as {quote(known)}" for new, known in corrections.names.items()]
    made += [f"{quote(new)} as {quote(known)}" for pairs in corrections.levels.values() for new, known in pairs.items()]
    if made:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(text.safe(f"Reading {listing(made)}."), width="content")
            undone = Corrections(reading=corrections.reading)
            st.button(
                "Undo", icon=":material/undo:", type="tertiary", on_click=setattr, args=(space, "corrections", undone)
            )


def _reading(space: Workspace, rows: NewRows | None) -> None:
    corrections, raw = space.corrections, rows and rows.aligned.raw
    in_doubt = rows is None or any("option" in note.facts for note in rows.notes)
    with st.expander("Change how the new file is read", expanded=in_doubt):
        reading_controls(
            corrections.reading,
            raw.options if raw else None,
            raw.sheets if raw else (),
            lambda reading: setattr(space, "corrections", replace(corrections, reading=reading)),
            "new_reading",
        )


def _predictions(space: Workspace, model: FittedModel, rows: NewRows, stem: str) -> None:
    jobs = replace(space.own_jobs, cells=rows.dataset.rows * len(rows.schema.by_name))
    slow = not space.recipe.settings.model.entry.linear
    predictions = waiting.result(jobs, FittedModel.predictions, model, rows, doing="Predicting", slow=slow)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{text.safe(describe_predictions(model.outcome, predictions))}**", width="stretch")
        made_by = (downloads.table_bytes, [predictions], "csv")
        cells = predictions.num_rows * predictions.num_columns
        files.download_button("Predictions", f"{stem}_predictions.csv", *made_by, cells=cells, primary=True)
    shown: pd.DataFrame = predictions.slice(0, _SHOWN_ROWS).to_pandas()
    chance = st.column_config.ProgressColumn(format="%.3f", min_value=0, max_value=1)
    formats: dict[str, dict[str, Any]] = {
        "regression": {"prediction": "localized"},
        "binary": {"probability": chance},
        "multiclass": {},
    }
    widgets.table(shown, formats[model.outcome.task], most_rows=6)
    if predictions.num_rows > _SHOWN_ROWS:
        st.caption(f"The first {_SHOWN_ROWS} rows. The download has them all.")
