"""One encoder's card on the Preview page."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from encoders.arrays import Ints
from encoders.experiment.design import Lookup
from encoders.insight.levels import evidence_table
from encoders.lab.language import within_memory
from encoders.messages import NotApplicable, counted
from encoders.methods.codebook import Codebook, dense
from encoders.methods.embedding import obstacle
from encoders.methods.entry import Encoder
from encoders.methods.meaning import LANGUAGE_MODEL, chosen_model
from encoders.methods.mix import fit_column
from encoders.methods.training import Training
from encoders.present import column_charts
from encoders.present.column_charts import written, written_table
from encoders.table.dataset import Dataset
from pages.parts.preview.level_map import level_map
from pages.parts.server.workspace import Workspace
from pages.parts.shared import language, layout, text, waiting, widgets

_MOST_COLUMNS, _MOST_LONG_NUMBERS, _MOST_DOTS = 10, 7, 400


def card_title(entry: Encoder, about: str) -> None:
    st.markdown(f"{widgets.family_dot(entry.family)} **{entry.title}** &nbsp; {about}")


def codebook_card(
    space: Workspace, training: Training, name: str, entry: Encoder, levels: pd.DataFrame, window: Ints
) -> Codebook | None:
    settings = space.recipe.settings
    if entry is LANGUAGE_MODEL and obstacle(model := chosen_model(settings.parameters)):
        card_title(entry, "skipped")
        language.offer(model, "preview")
        widgets.parameter_controls(space, entry)
        return None
    try:
        book = _fitted(space, training, name, entry)
    except NotApplicable as reason:
        card_title(entry, "skipped")
        text.info(str(reason))
        return None
    card_title(entry, f"{counted(book.width, 'column')} wide")
    text.caption(entry.summary)
    map_comes_first = entry is LANGUAGE_MODEL and book.width > 1  # its numbers say nothing one by one
    if map_comes_first:
        level_map(training.dataset, book, levels, window)
    elif entry.id == "cyclic" and "sin_1" in book.suffixes:
        _circle(training.dataset, book, levels)
    elif book.width:
        most = _MOST_LONG_NUMBERS if entry.id == "gap" or layout.presenting() else _MOST_COLUMNS
        widgets.chart(column_charts.codebook_heatmap(book, window, most), f"Codebook of {entry.title}")
        if book.width > most:
            st.caption(f"Showing {most} of {book.width:,} columns.")
    if book.note:
        text.caption(book.note)
    if entry.parameters:
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            widgets.parameter_controls(space, entry)
    if entry.id == "woe":
        _evidence(training, name, entry.parameter_values(settings.parameters.get("woe", {}))["smoothing"])
    if "network" in book.details:
        _training_curve(book)
    if entry.family in ("learned", "text") and book.width > 1 and not map_comes_first:
        shown = st.expander("Map of the levels, and nearest neighbours", key=f"map_{book.encoder}", on_change="rerun")
        if shown.open:
            with shown:
                level_map(training.dataset, book, levels, window)
    return book


def _fitted(space: Workspace, training: Training, name: str, entry: Encoder) -> Codebook:
    parameters = space.recipe.settings.parameters
    arguments = (training, (name,), entry.id, {entry.id: parameters.get(entry.id, {})})
    if entry is LANGUAGE_MODEL:
        language.read_names(space.jobs, within_memory([training.dataset.feature(name)]), chosen_model(parameters))
        return space.compute(fit_column, *arguments)  # here, where the vectors are; it only looks them up
    # One column's worth of work, unless it is wide or learns from the others too.
    jobs = space.jobs if entry.needs_other_columns else replace(space.jobs, cells=_cells(training, name, entry))
    return waiting.result(jobs, fit_column, *arguments, doing=f"Fitting {entry.title}", slow=entry.slow)


def _cells(training: Training, name: str, entry: Encoder) -> int:
    levels = len(training.dataset.feature(name).levels)
    return len(training.rows) // 2 + levels * (1 if entry.sparse else entry.width(levels, **entry.parameter_values({})))


def _circle(dataset: Dataset, book: Codebook, levels: pd.DataFrame) -> None:
    on_circle = levels[np.isclose(np.hypot(*book.table(levels.index.to_numpy())[:, :2].T), 1)]
    with st.container(width=460):
        widgets.chart(column_charts.circle(book, on_circle.nlargest(_MOST_DOTS, "Rows").sort_index()), "The circle")
    text.caption(f"{widgets.target_label() if dataset.target else 'The number of rows'} sets the colour.")


def _evidence(training: Training, name: str, smoothing: float) -> None:
    table = evidence_table(training, name, smoothing)
    with st.expander(f"Information value {table['Information value'].sum():.3f}", expanded=len(table) <= 8):
        text.caption(
            f"An event is “{training.target.classes[-1]}”. A weight above zero means more events than usual; "
            "scorecards that divide goods by bads have the opposite sign."
        )
        widgets.table(table.nlargest(200, "Rows").sort_index(), {"Event rate": "percent"}, most_rows=8)


def _training_curve(book: Codebook) -> None:
    network = book.details["network"].network
    curve = pd.DataFrame(network.curve, range(1, len(network.curve) + 1), ["Training rows", "Held-back rows"])
    with st.expander(f"Training curve: epoch {network.best_epoch} was kept"):
        widgets.chart(column_charts.lines(curve, "Epoch", "Loss", mark=network.best_epoch), "Training curve")


def row_texts(book: Codebook, dataset: Dataset, rows: Ints) -> list[str]:
    """Return each row's values on one line. Of a wide encoding, only the first that are not zero are named."""
    values = dense(Lookup.of(book, dataset, rows).spelled_out()) if book.training is None else book.training[rows]
    if 0 < book.width <= 16 and not book.is_text:
        return ["  ".join(row) for row in written_table(values)]
    texts = []
    for row in values:
        used = np.flatnonzero(row)
        first = zip(used[:3], written(row[used[:3]]), strict=True)
        listed = [f"{book.suffixes[index]}: {value}" for index, value in first]
        texts.append(", ".join([*listed, "…" if len(used) > 3 else "the rest 0" if listed else "all 0"]))
    return texts
