"""What has changed in the new rows since training, with a way to put each change right."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from encoders.messages import counted, quote
from encoders.model.outcome import Outcome
from encoders.notes import About, Note
from encoders.table.column import MISSING
from encoders.table.new_file.corrections import flag_value
from encoders.table.new_file.new_rows import NewRows
from encoders.table.options import ReadOptions
from pages.parts.server.predicting import Mappings, Predicting
from pages.parts.shared import text, widgets
from pages.parts.shared.reading import reading_controls

_LONGEST_LEVEL = 200


def grave_changes(state: Predicting, rows: NewRows) -> bool:
    """Show the stops and the warnings, and return whether predictions may be shown."""
    stops = tuple(map(str, rows.stops))
    if stops:
        so = "so the predictions may be far off" if state.accepted == stops else "so they have not been predicted"
        text.warning(f"The rows of {quote(rows.aligned.raw.name)} differ too much from training, {so}.")
    for note in rows.notes:
        if note.severity != "info":
            st.markdown(f"{':material/block:' if note.severity == 'stop' else ':material/warning:'} {text.safe(note)}")
            _remedy(state, rows, note)
    if stops:
        # Accepting covers these changes only, not those that another file or other tags bring.
        widgets.bound(
            st.checkbox,
            "Accept these changes and predict anyway",
            state.accepted == stops,
            lambda accepted: setattr(state, "accepted", stops if accepted else ()),
            "accept_changes",
        )
    return not stops or state.accepted == stops


def small_changes(state: Predicting, rows: NewRows) -> None:
    if usual := [note for note in rows.notes if note.severity == "info"]:
        with st.expander(counted(len(usual), "small difference")):
            for note in usual:
                st.markdown(text.safe(note))
                _remedy(state, rows, note)


def shifts(table: pd.DataFrame, outcome: Outcome) -> None:
    """Show each column's shift, as `FittedModel.shifts` returns them."""
    column, shown = st.column_config, "%,.5g" if outcome.task == "regression" else "percent"
    formats = {
        "column": column.TextColumn("Column"),
        "psi": column.NumberColumn("Shift (PSI)", format="%.2f"),
        "move": column.ProgressColumn("Moves predictions", format="%.2f", min_value=0, max_value=1),
        "without_shift": column.NumberColumn("Mean prediction without the shift", format=shown),
        "change": column.TextColumn("Largest difference"),
    }
    widgets.table(table.drop(columns="with_shift"), formats, most_rows=10)
    st.caption(
        "A population stability index (PSI) under 0.1 is stable, and over 0.25 is a large shift, though a small file "
        "can reach that by chance. A move of 1 is as far as a typical prediction lies from the average."
    )


def _remedy(state: Predicting, rows: NewRows, note: Note) -> None:
    name, facts = str(note.column), note.facts
    if note.kind is About.MISSING_COLUMN and facts["others"]:
        _offer_columns(state, name, facts["nearest"], facts["others"])
    elif note.kind is About.RESPELLED:
        _offer(state, name, {facts["level"]: facts["known"]}, "respelled")
    elif note.kind is About.NEW_LEVELS:
        offered = {each.facts["level"] for each in rows.notes if each.kind is About.RESPELLED and each.column == name}
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            for level, known in facts["offers"].items():
                if level not in offered:
                    _offer(state, name, {level: known}, "level")
            _offer_any_level(state, name, list(facts["levels"]), rows.schema.by_name[name].levels)
    elif note.kind is About.UNREADABLE_CELLS and rows.schema.by_name[name].range == (0, 1):
        words = rows.cells(name).distinct.texts[:10].to_pylist()
        if flags := {word: value for word in words if (value := flag_value(word)) and word != value}:
            _offer(state, name, flags, "flags")


def _offer(state: Predicting, column: str, pairs: dict[str, str], key: str) -> None:
    readings = (f"{quote(new, _LONGEST_LEVEL)} as {quote(known, _LONGEST_LEVEL)}" for new, known in pairs.items())
    mapped = state.mappings.with_levels(column, pairs)
    label = text.safe(f"Read {' and '.join(readings)}")
    st.button(label, on_click=state.map, args=(mapped,), key=f"{key}_{column}_{pairs}", wrap=True)


def _offer_any_level(state: Predicting, column: str, new: list[str], known: tuple[str, ...]) -> None:
    def map_chosen() -> None:
        pair = {st.session_state[f"new_{column}"]: st.session_state[f"known_{column}"]}
        state.map(state.mappings.with_levels(column, pair))

    with st.popover("Map a level yourself", key=f"mapping_{column}"):
        st.selectbox("New level", new[:1_000], key=f"new_{column}", width=480)
        meant = st.selectbox("Read it as", [*known[:5_000], MISSING], index=None, key=f"known_{column}", width=480)
        st.button("Map it", on_click=map_chosen, key=f"map_{column}", disabled=meant is None)


def _offer_columns(state: Predicting, name: str, nearest: str | None, others: list[str]) -> None:
    def rename(new: str) -> None:
        state.map(replace(state.mappings, names=state.mappings.names | {new: name}))

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if nearest:
            label = text.safe(f"Read {quote(nearest, _LONGEST_LEVEL)} as {quote(name, _LONGEST_LEVEL)}")
            st.button(label, on_click=rename, args=(nearest,), key=f"nearest_{name}", wrap=True)
        widgets.bound(
            st.selectbox,
            text.safe(f"In the new file, {quote(name)} is called"),
            None,
            rename,
            f"rename_{name}",
            options=others,
            index=None,
            placeholder="Choose its new name",
            label_visibility="collapsed",
            width=260,
        )


def mappings_made(state: Predicting) -> None:
    mappings = state.mappings
    made = [f"The column {quote(new)} is read as {quote(known)}." for new, known in mappings.names.items()]
    for column, pairs in mappings.levels.items():
        for new, known in pairs.items():
            made.append(f"In {quote(column)}, {quote(new, _LONGEST_LEVEL)} is read as {quote(known, _LONGEST_LEVEL)}.")
    if made:
        with st.expander(f"{counted(len(made), 'mapping')} in use"):
            text.bullets(made)
            st.caption("They apply to every file that you add here, and the model file keeps them.")
            st.button("Undo the mappings", icon=":material/undo:", on_click=state.map, args=(Mappings(),))


def reading(state: Predicting, rows: NewRows | None) -> None:
    raw = rows and rows.aligned.raw
    in_doubt = rows is None or any("option" in note.facts for note in rows.notes)
    with st.expander("Change how the new file is read", expanded=in_doubt):
        reading_controls(
            state.reading or ReadOptions(),
            raw.options if raw else None,
            raw.sheets if raw else (),
            lambda options: setattr(state, "reading", options),
            "new_reading",
        )
