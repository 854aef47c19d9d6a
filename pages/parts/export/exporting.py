"""The Export page's cards. Files are made on the click, away from the page."""

from collections.abc import Callable
from pathlib import PurePath

import streamlit as st

from encoders.api.analysis import CHART_TITLES, Analysis
from encoders.api.explanation import workbook_with_scorecard
from encoders.insight.candidates import candidate
from encoders.insight.default_set import SHORT_MIX
from encoders.lab.encoded import EncodedTable
from encoders.lab.lab import Lab
from encoders.lab.recipe import Recipe
from encoders.messages import InputError, counted, quote, quoted
from encoders.model.exports.plan import DIALECT_TITLES
from encoders.model.fitted import ONLY_LINEAR, FittedModel
from encoders.present import downloads
from encoders.present.script import script as make_script
from pages.parts.server.predicting import Mappings
from pages.parts.server.workspace import Workspace
from pages.parts.shared import chosen_model, files, table_files, text, waiting, widgets

_MOST_CELLS = 100_000_000


def _stem(space: Workspace) -> str:
    return PurePath(space.source.name).stem


def report(space: Workspace, analysis: Analysis | None) -> None:
    with st.container(border=True):
        past = space.latest(space.recipe.settings)
        if past and past.state == "running":
            st.header("The report will be ready when the comparison has finished.", anchor=False)
            waiting.progress([past])
            return
        if analysis is None:
            st.header("The report needs a finished comparison of the present settings.", anchor=False)
            st.button("Compare now", type="primary", icon=":material/play_arrow:", on_click=space.compare)
            return
        st.header(text.safe(f"The report says: {analysis.summary.headline}"), anchor=False)
        st.caption(
            "One HTML file that opens offline and prints to PDF. The first page is for a decision-maker, who can "
            "then try figures of their own. It holds none of your rows."
        )
        with st.container(horizontal=True):
            files.download_button(
                "Report", f"{_stem(space)}_report.html", Analysis.report, analysis, slow=True, primary=True
            )
            widgets.naming(space)
            with st.popover("Charts for slides", icon=":material/image:"):
                name = st.radio("Chart", list(CHART_TITLES), format_func=CHART_TITLES.__getitem__)
                with st.container(horizontal=True):
                    for kind in ("png", "svg"):
                        files.download_button(
                            kind.upper(), f"{name}.{kind}", _chart_image, analysis, name, kind, slow=True
                        )


def _chart_image(analysis: Analysis, name: str, kind: str) -> bytes:
    return downloads.image(analysis.charts[name], kind, 760)


def _file_stem(space: Workspace, encoder: str) -> str:
    return f"{_stem(space)}_{encoder.replace(':', '_')}"


def model_card(space: Workspace, encoder: str) -> None:
    recipe, dataset = space.complete_recipe, space.tagged.dataset
    st.header("Model", anchor=False)
    if not recipe.tags.target:
        st.caption("Choose a target to get a model.")
        return
    model, title = recipe.settings.model, candidate(encoder, recipe.settings).title
    trained = f"{model.title(recipe.tags.task)} with {title}, trained on all {counted(dataset.rows, 'row')}."
    if not model.entry.linear:
        text.caption(f"{trained} {ONLY_LINEAR}")
        return
    text.caption(f"{trained} Its file predicts new rows later: on the Predict page, with a command, or in Python.")
    made_from = (space.lab, encoder, space.predicting.own_mappings, chosen_model.promise(space, encoder))
    stem = f"{_file_stem(space, encoder)}_model"
    files.download_button("Model file", f"{stem}.json", _printed, *made_from, FittedModel.to_bytes, slow=True)

    st.caption(
        "To predict without Encoder Lab, take a workbook to paste rows into, or one SQL query. "
        "Each begins by saying where it could differ."
    )
    if (texts := space.tagged.tags.having("text")) and encoder != SHORT_MIX:
        text.info(f"Neither can read free text. If the model uses {quoted(texts)}, choose the short mix above.")
    with st.container(horizontal=True):
        files.download_button(
            "Workbook that predicts", f"{stem}.xlsx", _printed, *made_from, FittedModel.to_workbook, slow=True
        )
        with st.popover("SQL query", icon=":material/database:"):
            dialect = st.selectbox("Database", **widgets.titled(DIALECT_TITLES), key="sql_dialect")
            table = st.text_input("Table of new rows", "new_rows", key="sql_table", help="Or schema.table.")
            files.download_button(
                "SQL", f"{stem}.sql", _printed, *made_from, FittedModel.to_sql, dialect, table, slow=True
            )


def _printed(
    lab: Lab, encoder: str, mappings: Mappings, promised: dict[str, float], form: Callable[..., bytes | str], *more: str
) -> bytes | str:
    return form(chosen_model.completed(lab.model(encoder), mappings, promised), *more)


def _workbook(lab: Lab, encoder: str, analysis: Analysis | None) -> bytes:
    return workbook_with_scorecard(lab, encoder, analysis.sheets() if analysis else {})


def table_card(space: Workspace, analysis: Analysis | None, encoder: str, encoded: EncodedTable) -> None:
    st.header("Encoded table", anchor=False)
    about, ignored = st.container(), space.tagged.tags.having("ignore")
    keep = st.checkbox(
        "Keep ignored columns",
        help="Such as an id to join on.",
        disabled=not ignored,
        key="keep_ignored",
        persist_state="session",
    )
    encoded = encoded if keep else encoded.without_ignored(space.tagged)
    sentences = [f"{counted(len(encoded.column_names), 'column')}, unscaled."]
    if any(book.training is not None for book in encoded.encoding.codebooks):
        sentences.append("Training rows carry values that never use their own label.")
    about.caption(" ".join(sentences))
    stem = _file_stem(space, encoder)
    with st.container(horizontal=True):
        table_downloads(encoded, stem)
        label = "Codebooks and results" if analysis else "Codebooks"
        files.download_button(label, f"{stem}.xlsx", _workbook, space.lab, encoder, analysis, slow=True)
    for note in encoded.notes[:5]:
        text.caption(note)


def table_downloads(encoded: EncodedTable, stem: str) -> None:
    if (cells := encoded.dataset.rows * len(encoded.column_names)) > _MOST_CELLS:
        text.info(
            f"At {cells:,} cells this is over the download limit of {_MOST_CELLS:,}. "
            "Pool rare levels, or use the command line, which has no limit."
        )
        return
    table_files.buttons("CSV", stem, encoded, cells)


def script(space: Workspace, encoder: str) -> None:
    source = space.source
    st.header("Python script", anchor=False)
    if not space.tagged.tags.target:
        st.caption("Choose a target to get a script.")
        return
    title = candidate(encoder, space.recipe.settings).title
    st.caption(
        f"Rebuilds the scikit-learn pipeline for {title} from your file, with the same splits, and predicts new rows."
    )
    code = make_script(source.name, space.complete_recipe, encoder)
    with st.container(horizontal=True):
        files.download_button("Script", f"{_file_stem(space, encoder)}.py", str, code)
        with st.popover("Show it"):
            st.code(code, wrap_lines=True, width=640)
        if source.sample:
            files.download_button("Sample file", source.name, bytes, source.content)


def settings_file(space: Workspace) -> None:
    def refuse(name: str, content: bytes) -> None:  # the uploader loads a settings file by itself
        space.report(InputError(f"{quote(name)} holds no Encoder Lab settings. Choose a file saved from here."))

    st.header("Settings", anchor=False)
    st.caption(
        "Reading options, tags, encoders, model, splits and seed. With the same table, anyone gets the same numbers."
    )
    files.download_button("Settings", f"{_stem(space)}_settings.json", Recipe.to_json, space.complete_recipe)
    files.uploader("Load settings", refuse, "settings_upload", type="json")
