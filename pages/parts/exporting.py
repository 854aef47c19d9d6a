"""The Export page's cards. Files are made on the click, away from the page, so each closes over its values."""

import io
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
from encoders.table.reading import read_bytes
from encoders.work.encoded import EncodedTable, encode_table
from encoders.work.recipe import Recipe
from pages.parts import text
from pages.parts.workspace import Workspace

_MOST_CELLS = 100_000_000


def _download(label: str, make: Callable[[], bytes | str], name: str, primary: bool = False) -> None:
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
            _download("Report", analysis.report, f"{_stem(space)}_report.html", primary=True)
            with st.popover("Charts for slides", icon=":material/image:"):
                name = st.radio("Chart", list(CHART_TITLES), format_func=CHART_TITLES.__getitem__)
                with st.container(horizontal=True):
                    for kind in ("png", "svg"):
                        _download(
                            kind.upper(),
                            partial(lambda kind: downloads.image(analysis.charts[name], kind, 760), kind),
                            f"{name}.{kind}",
                        )


def encoded_table(space: Workspace, analysis: Analysis | None) -> str:
    st.header("Encoded table", anchor=False)
    settings, tagged = space.recipe.settings, space.tagged
    recommended = analysis.recommended if analysis else "one_hot"
    offered = list(dict.fromkeys([*CATALOGUE, *MIXES, recommended]))

    def label(name: str) -> str:
        return candidate(name, settings).title + " (recommended)" * bool(analysis and name == recommended)

    with st.container(gap="xsmall"):
        encoder = st.selectbox("Encoder or mix", offered, offered.index(recommended), label)
        keep = st.checkbox(
            "Keep ignored columns",
            help="Such as an id to join on.",
            disabled=not tagged.tags.having("ignore"),
        )
    try:
        with st.spinner("Encoding"):
            encoded = space.kept(
                ("encoded", encoder, keep, repr(settings)),
                lambda: encode_table(tagged, settings, encoder, keep),
            )
    except InputError as reason:
        text.info(str(reason))
        return encoder
    own_values = any(book.training is not None for book in encoded.encoding.codebooks)
    st.caption(
        f"{counted(len(encoded.column_names), 'column')}, unscaled."
        + " Training rows carry values that never use their own label." * own_values
    )
    with st.container(horizontal=True):
        _table_downloads(encoded, f"{_stem(space)}_{encoder.replace(':', '_')}")
        sheets = analysis.sheets if analysis else dict
        _download(
            "Codebooks and results" if analysis else "Codebooks",
            lambda: downloads.workbook(sheets(), encoded.encoding),
            f"{_stem(space)}.xlsx",
        )
    for note in encoded.notes[:5]:
        text.caption(note)

    upload = st.file_uploader(
        "Encode a second file, such as a test set, with the same codebooks", key=f"second_{space.revision}"
    )
    if upload:
        try:
            reading = space.recipe.reading.for_second_file()
            second = space.kept(
                ("second", upload.file_id, encoded),
                lambda: encoded.for_table(read_bytes(upload.getvalue(), upload.name, reading)),
            )
        except InputError as error:
            text.error(error)
            return encoder
        text.bullets(second.notes or ["Every level was seen in training."])
        with st.container(horizontal=True):
            _table_downloads(second, f"{PurePath(upload.name).stem}_encoded", "Second file as ")
    return encoder


def _table_downloads(encoded: EncodedTable, stem: str, prefix: str = "") -> None:
    if (cells := encoded.table.rows * len(encoded.column_names)) > _MOST_CELLS:
        text.info(
            f"At {cells:,} cells this is over the download limit of {_MOST_CELLS:,}. "
            "Pool rare levels, or use the command line, which has no limit."
        )
        return

    def content(write: Callable[..., None]) -> bytes:
        target = io.BytesIO()
        write(encoded.batches(), target)
        return target.getvalue()

    _download(f"{prefix}CSV", partial(content, downloads.write_csv), f"{stem}.csv")
    _download(f"{prefix}Parquet", partial(content, downloads.write_parquet), f"{stem}.parquet")


def script(space: Workspace, encoder: str) -> None:
    assert space.source
    source = space.source
    st.header("Python script", anchor=False)
    if not space.tagged.tags.target:
        st.caption("Choose a target to get a script.")
        return
    title = candidate(encoder, space.recipe.settings).title
    st.caption(f"Reads your file and rebuilds the scikit-learn pipeline for {title}, with the same splits.")
    code = make_script(source.name, space.complete_recipe, encoder)
    with st.container(horizontal=True):
        _download("Script", lambda: code, "pipeline.py")
        with st.popover("Show it"):
            st.code(code, wrap_lines=True, width=640)
        if source.sample:
            _download("Sample file", lambda: source.content, source.name)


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
    _download("Settings", space.complete_recipe.to_json, f"{_stem(space)}_settings.json")
    st.file_uploader("Load settings", type="json", key="settings_upload", on_change=load, max_upload_size=20)
