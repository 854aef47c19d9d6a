"""The Export page's cards. Files are made on the click, away from the page."""

from dataclasses import replace
from pathlib import PurePath

import streamlit as st

from encoders.insight.candidates import MIXES, candidate
from encoders.lab.encoded import EncodedTable
from encoders.lab.lab import Lab
from encoders.lab.recipe import Recipe
from encoders.messages import InputError, counted
from encoders.methods.catalogue import CATALOGUE
from encoders.model.fitted import ONLY_LINEAR, FittedModel
from encoders.present import downloads
from encoders.present.analysis import CHART_TITLES, Analysis
from encoders.present.explanation import workbook_with_scorecard
from encoders.present.script import script as make_script
from pages.parts.server.workspace import Workspace
from pages.parts.shared import files, menus, text, waiting, widgets

_MOST_CELLS = 100_000_000


def _stem(space: Workspace) -> str:
    return PurePath(space.source.name).stem


def current_analysis(space: Workspace) -> Analysis | None:
    """Only a finished run of the present tags and settings: a stale verdict must not be sent on."""
    past = space.latest(space.recipe.settings)
    if past is None or not past.has_verdict or not past.comparison.contenders:
        return None
    return Analysis(space.lab, past.comparison)


def report(space: Workspace, analysis: Analysis | None) -> None:
    with st.container(border=True):
        if analysis is None:
            st.header("The report needs a finished comparison of the present settings.", anchor=False)
            if st.button("Compare now", type="primary", icon=":material/play_arrow:"):
                space.compare()
                st.switch_page("pages/compare.py")
            return
        st.header(text.safe(f"The report says: {analysis.summary.headline}"), anchor=False)
        st.caption(
            "One HTML file that opens offline and prints to PDF. The first page is for a decision-maker. "
            "It holds none of your rows."
        )
        with st.container(horizontal=True):
            files.download_button(
                "Report", f"{_stem(space)}_report.html", Analysis.report, analysis, slow=True, primary=True
            )
            with st.popover("Charts for slides", icon=":material/image:"):
                name = st.radio("Chart", list(CHART_TITLES), format_func=CHART_TITLES.__getitem__)
                with st.container(horizontal=True):
                    for kind in ("png", "svg"):
                        files.download_button(
                            kind.upper(), f"{name}.{kind}", _chart_image, analysis, name, kind, slow=True
                        )


def _chart_image(analysis: Analysis, name: str, kind: str) -> bytes:
    return downloads.image(analysis.charts[name], kind, 760)


def _encoded_bytes(encoded: EncodedTable, kind: str) -> bytes:
    return downloads.table_bytes(encoded.batches(), kind)


def encoder_choice(space: Workspace, analysis: Analysis | None) -> str:
    """The recommended encoder, until the visitor picks one."""
    settings, recommended = space.recipe.settings, analysis and analysis.recommended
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
        help="For the predictions, the encoded table and the script below.",
    )
    return encoder


def in_file_name(encoder: str) -> str:
    return encoder.replace(":", "_")


def encoded_table(space: Workspace, encoder: str) -> EncodedTable | None:
    """Nothing, and the reason on the page, if the encoder cannot apply."""
    settings = space.recipe.settings
    try:
        chosen = candidate(encoder, settings)
        # One-hot needs only a count of each level, so it is instant however many rows there are.
        jobs = replace(space.jobs, cells=0) if encoder == "one_hot" else space.jobs
        return waiting.result(jobs, Lab.encoded, space.lab, encoder, True, doing="Encoding", slow=chosen.slow)
    except InputError as reason:
        text.info(f"{candidate(encoder, settings).title} cannot be used here. {reason}")
        return None


def fitted_model(space: Workspace, encoder: str) -> FittedModel:
    recipe = space.complete_recipe
    slow = candidate(encoder, recipe.settings).slow or not recipe.settings.model.entry.linear
    return waiting.result(space.jobs, Lab.model, space.lab, encoder, doing="Training on every row", slow=slow)


def model_file(space: Workspace, encoder: str) -> None:
    recipe, dataset = space.complete_recipe, space.tagged.dataset
    model, title = recipe.settings.model, candidate(encoder, recipe.settings).title
    trained = f"{model.title(recipe.tags.task)} with {title}, trained on all {counted(dataset.rows, 'row')}."
    if not model.entry.linear:
        text.caption(f"{trained} {ONLY_LINEAR}")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        text.caption(f"{trained} The model file does the same later, with “encoder-lab predict” or in Python.")
        name = f"{_stem(space)}_{in_file_name(encoder)}_model.json"
        files.download_button("Model file", name, _model_bytes, space.lab, encoder, slow=True)


def _model_bytes(lab: Lab, encoder: str) -> bytes:
    return lab.model(encoder).to_bytes()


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
    stem, sheets = f"{_stem(space)}_{in_file_name(encoder)}", analysis.sheets() if analysis else {}
    with st.container(horizontal=True):
        table_downloads(encoded, stem)
        label = "Codebooks and results" if analysis else "Codebooks"
        files.download_button(label, f"{stem}.xlsx", workbook_with_scorecard, space.lab, encoder, sheets, slow=True)
    for note in encoded.notes[:5]:
        text.caption(note)


def table_downloads(encoded: EncodedTable, stem: str, prefix: str = "") -> None:
    if (cells := encoded.dataset.rows * len(encoded.column_names)) > _MOST_CELLS:
        text.info(
            f"At {cells:,} cells this is over the download limit of {_MOST_CELLS:,}. "
            "Pool rare levels, or use the command line, which has no limit."
        )
        return
    for kind, title in (("csv", "CSV"), ("parquet", "Parquet")):
        files.download_button(f"{prefix}{title}", f"{stem}.{kind}", _encoded_bytes, encoded, kind, cells=cells)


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
        files.download_button("Script", f"{_stem(space)}_{in_file_name(encoder)}.py", str, code)
        with st.popover("Show it"):
            st.code(code, wrap_lines=True, width=640)
        if source.sample:
            files.download_button("Sample file", source.name, bytes, source.content)


def settings_file(space: Workspace) -> None:
    def load(name: str, content: bytes) -> None:
        with space.reporting():
            space.load_settings(Recipe.from_json(content))
            st.toast("Settings loaded.", icon=":material/check:")

    st.header("Settings", anchor=False)
    st.caption(
        "Reading options, tags, encoders, model, splits and seed. With the same table, anyone gets the same numbers."
    )
    files.download_button("Settings", f"{_stem(space)}_settings.json", Recipe.to_json, space.complete_recipe)
    files.uploader("Load settings", load, "settings_upload", type="json", max_upload_size=20)
