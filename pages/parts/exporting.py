"""The Export page's cards. Files are made on the click, away from the page, so each closes over its values."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import streamlit as st

from encoders.insight.candidates import MIXES, candidate
from encoders.messages import InputError, counted
from encoders.methods.catalogue import CATALOGUE
from encoders.present import downloads
from encoders.present.analysis import CHART_TITLES, Analysis
from encoders.present.script import script as make_script
from encoders.work.encoded import EncodedTable, encode_table
from encoders.work.fitted import FittedModel, fit_model
from encoders.work.model_file import ONLY_LINEAR, model_bytes
from encoders.work.recipe import Recipe
from pages.parts import text, widgets
from pages.parts.workspace import Workspace

_MOST_CELLS = 100_000_000


def download(label: str, make: Callable[[], bytes | str], name: str, primary: bool = False) -> None:
    st.download_button(
        label,
        make,
        name,
        key=f"download_{label}_{name}",
        icon=":material/download:",
        on_click="ignore",
        type="primary" if primary else "secondary",
    )


def _stem(space: Workspace) -> str:
    return PurePath(space.tagged.table.name).stem


def current_analysis(space: Workspace) -> Analysis | None:
    """Only a finished run of the present tags and settings: a stale verdict must not be sent on."""
    past = space.latest(space.recipe.settings)
    if past is None or past.ticket.state != "finished" or not past.ticket.comparison.contenders:
        return None
    return Analysis(space.tagged, space.complete_recipe, past.ticket.comparison)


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
            download("Report", analysis.report, f"{_stem(space)}_report.html", primary=True)
            with st.popover("Charts for slides", icon=":material/image:"):
                name = st.radio("Chart", list(CHART_TITLES), format_func=CHART_TITLES.__getitem__)
                with st.container(horizontal=True):
                    for kind in ("png", "svg"):
                        download(
                            kind.upper(),
                            partial(lambda kind: downloads.image(analysis.charts[name], kind, 760), kind),
                            f"{name}.{kind}",
                        )


def encoder_choice(space: Workspace, analysis: Analysis | None) -> str:
    """The recommended encoder, until the visitor picks one."""
    settings, recommended = space.recipe.settings, analysis and analysis.recommended
    encoder = space.exported or recommended or "one_hot"

    def label(name: str) -> str:
        title = candidate(name, settings).title
        return f"{title} (recommended)" if name == recommended else title

    widgets.bound(
        st.selectbox,
        "Encoder or mix",
        encoder,
        lambda name: setattr(space, "exported", name),
        "exported",
        options=list(dict.fromkeys([*CATALOGUE, *MIXES, recommended or encoder, encoder])),
        format_func=label,
        width=420,
        help="For the predictions, the encoded table and the script below.",
    )
    return encoder


def in_file_name(encoder: str) -> str:
    return encoder.replace(":", "_")


def encoded_table(space: Workspace, encoder: str) -> EncodedTable | None:
    """Nothing, and the reason on the page, if the encoder cannot apply."""
    settings = space.recipe.settings
    try:
        with st.spinner("Encoding"):
            key = ("encoded", encoder, repr(settings))
            return space.kept(key, lambda: encode_table(space.tagged, settings, encoder, keep_ignored=True))
    except InputError as reason:
        text.info(f"{candidate(encoder, settings).title} cannot be used here. {reason}")
        return None


def fitted_model(space: Workspace, encoder: str) -> FittedModel:
    recipe = space.complete_recipe
    with st.spinner("Training on every row"):
        key = ("model", encoder, repr(recipe.settings), recipe.judging.threshold)
        return space.kept(key, lambda: fit_model(space.tagged, recipe, encoder))


def model_file(space: Workspace, encoder: str, model: FittedModel) -> None:
    trained = f"{model.model} with {model.encoder}, trained on all {counted(space.tagged.dataset.rows, 'row')}."
    if not space.recipe.settings.model.entry.linear:
        text.caption(f"{trained} {ONLY_LINEAR}")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        text.caption(f"{trained} The model file does the same later, with “encoder-lab predict” or in Python.")
        download("Model file", lambda: model_bytes(model), f"{_stem(space)}_{in_file_name(encoder)}_model.json")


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
    stem, sheets = f"{_stem(space)}_{in_file_name(encoder)}", analysis.sheets if analysis else dict
    with st.container(horizontal=True):
        table_downloads(encoded, stem)
        label = "Codebooks and results" if analysis else "Codebooks"
        download(label, lambda: downloads.workbook(sheets(), encoded.encoding), f"{stem}.xlsx")
    for note in encoded.notes[:5]:
        text.caption(note)


def table_downloads(encoded: EncodedTable, stem: str, prefix: str = "") -> None:
    if (cells := encoded.dataset.rows * len(encoded.column_names)) > _MOST_CELLS:
        text.info(
            f"At {cells:,} cells this is over the download limit of {_MOST_CELLS:,}. "
            "Pool rare levels, or use the command line, which has no limit."
        )
        return
    download(f"{prefix}CSV", lambda: downloads.table_bytes(encoded.batches(), "csv"), f"{stem}.csv")
    download(f"{prefix}Parquet", lambda: downloads.table_bytes(encoded.batches(), "parquet"), f"{stem}.parquet")


def script(space: Workspace, encoder: str) -> None:
    assert space.source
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
        download("Script", lambda: code, f"{_stem(space)}_{in_file_name(encoder)}.py")
        with st.popover("Show it"):
            st.code(code, wrap_lines=True, width=640)
        if source.sample:
            download("Sample file", lambda: source.content, source.name)


def settings_file(space: Workspace) -> None:
    def load() -> None:
        if upload := st.session_state["settings_upload"]:
            with space.reporting():
                space.load_settings(Recipe.from_json(upload.getvalue()))
                st.toast("Settings loaded.", icon=":material/check:")

    st.header("Settings", anchor=False)
    st.caption(
        "Reading options, tags, encoders, model, splits and seed. With the same table, anyone gets the same numbers."
    )
    download("Settings", space.complete_recipe.to_json, f"{_stem(space)}_settings.json")
    st.file_uploader("Load settings", type="json", key="settings_upload", on_change=load, max_upload_size=20)
