"""Preview's cards for what a mix can add: a curve for a number, and a grid for a pair."""

import numpy as np
import streamlit as st

from encoders.messages import NotApplicable, counted, quote
from encoders.methods.codebook import Codebook
from encoders.methods.curves import CURVE, GRID
from encoders.methods.mix import fit_column, sources_of
from encoders.methods.training import Training
from encoders.present import column_charts
from encoders.table.files.grid import distinct_names
from pages.parts.server.workspace import Workspace
from pages.parts.shared import text, waiting, widgets

_MOST_ROWS, _MOST_COLUMNS = 13, 12


def curve_card(space: Workspace, training: Training, name: str) -> None:
    st.header(text.safe(f"{quote(name)} is numeric. A curve lets a linear model bend with it."), anchor=False)
    if book := _fitted(space, training, (name,), CURVE):
        with st.container(border=True, gap="xsmall"):
            _title(space, book, "Curve")
            st.caption(
                "The codebook has a row per knot, and a number between two knots takes a blend of their rows. So each "
                "column is a ramp from 0 to 1, and its coefficient is the rise over that stretch. "
                "The plain number stays."
            )
            _heat_map(book)


def pair_card(space: Workspace, training: Training, name: str) -> None:
    names = _column_names(space)
    others = [each for each in names if each != name]
    if not others:
        return
    st.header("Paired with another column", anchor=False)
    other = st.selectbox("Second column", others, None, placeholder="Choose a column", width=320)
    if other is not None and (book := _fitted(space, training, tuple(sorted((name, other), key=names.index)), GRID)):
        with st.container(border=True, gap="xsmall"):
            _title(space, book, text.safe(f"Grid of {book.name}"))
            st.caption(
                "Each column is the product of one code from each side: ramps for a number or an order, flags for "
                "other levels. Short codes are centred, so the grid holds only what the pair adds to its two columns."
            )
            _heat_map(book)


def _fitted(space: Workspace, training: Training, sources: tuple[str, ...], encoder: str) -> Codebook | None:
    try:
        return waiting.result(space.jobs, fit_column, training, sources, encoder, {}, doing=f"Fitting the {encoder}")
    except NotApplicable as reason:
        text.info(str(reason))
        return None


def _title(space: Workspace, book: Codebook, title: str) -> None:
    mix, names = space.recipe.settings.mix, _column_names(space)
    same = [key for key in mix if set(sources_of(key, names)) == set(book.sources)]

    def change(wanted: bool) -> None:
        others = {key: encoder for key, encoder in mix.items() if key not in same}
        space.update(mix=others | {book.name: book.encoder} if wanted else others)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{widgets.family_dot('mix')} **{title}** &nbsp; {counted(book.width, 'column')} wide")
        widgets.bound(st.toggle, "Use in My mix", bool(same), change, f"in_mix_{book.encoder}")


def _heat_map(book: Codebook) -> None:
    used = np.flatnonzero(book.counts > 0)
    points = np.sort(used[np.argsort(-book.counts[used], kind="stable")[:_MOST_ROWS]])
    columns = column_charts.window_columns(book, points, _MOST_COLUMNS)
    if not len(columns):
        return
    last = " × ".join(axis.labels[-1] for axis in book.axes)
    labels = distinct_names([(*book.levels, last)[point] for point in points])
    drawn = column_charts.heatmap(
        book.table(points)[:, columns], labels, [book.suffixes[each] for each in columns], 260
    )
    widgets.chart(drawn, "The codebook")
    if len(used) > len(points) or book.width > len(columns):
        st.caption(
            f"The {len(points)} most frequent of {len(used):,} rows, and {len(columns)} of {book.width:,} columns."
        )


def _column_names(space: Workspace) -> list[str]:
    dataset = space.tagged.dataset
    return [*(feature.name for feature in dataset.features), *dataset.number_names]
