"""Preview's cards for what a mix can add: a curve for a number, and a grid for a pair."""

import numpy as np
import pandas as pd
import streamlit as st

from encoders.insight.levels import FEWEST_ROWS, nested_cells, point_table
from encoders.messages import NotApplicable, counted, quote
from encoders.methods.axes import numbers_of, without_far_outliers
from encoders.methods.codebook import Codebook
from encoders.methods.curves import CURVE, GRID, ramps
from encoders.methods.mix import fit_column, sources_of
from encoders.methods.training import Training
from encoders.present.column_charts import cells, lines, nested_map
from encoders.table.dataset import Dataset
from encoders.table.files.grid import distinct_names
from pages.parts.server.workspace import Workspace
from pages.parts.shared import text, waiting, widgets

_MOST_LEVELS, _FEWEST_VALUES_ON_A_MAP = 24, 24


def curve_card(space: Workspace, training: Training, name: str) -> None:
    st.header(text.safe(f"{quote(name)} is numeric. A curve lets a linear model bend with it."), anchor=False)
    dataset, book = training.dataset, _fitted(space, training, (name,), CURVE)
    if book is None:
        return
    knots = np.array(book.axes[0].knots)
    with st.container(border=True, gap="xsmall"):
        _title(space, book, "Curve")
        places = st.columns(2 if dataset.target else 1, gap="large")
        if dataset.target:
            means = space.compute(point_table, dataset, book)[: len(knots)].set_index("Number")[["Target"]]
            with places[0]:
                chart = lines(means, name, widgets.target_label()).mark_line(strokeWidth=3, point=True)
                widgets.chart(chart, "The target along the number")
                st.caption("Each dot is the mean of the rows near one knot. Without a curve, a model gets one slope.")
        drawn_at = knots.clip(*space.compute(_span, dataset, name))
        with places[-1]:
            codes = pd.DataFrame(ramps(drawn_at, knots[:-1], knots[1:]), drawn_at)
            widgets.chart(lines(codes, name, "The curve's columns"), "The curve's columns")
            st.caption(
                "Each column is a ramp from 0 to 1 between two knots, and its coefficient is the rise over that "
                "stretch. Far outliers are not drawn, so an outer ramp may be cut short."
            )


def _span(dataset: Dataset, name: str) -> tuple[float, float]:
    return without_far_outliers(numbers_of(dataset, name))


def pair_card(space: Workspace, training: Training, name: str) -> None:
    names, dataset = _column_names(space), training.dataset
    others = [each for each in names if each != name]
    if not others:
        return
    st.header("Paired with another column", anchor=False)
    other = st.selectbox("Second column", others, None, placeholder="Choose a column", width=320)
    if other is None or not (book := _fitted(space, training, tuple(sorted((name, other), key=names.index)), GRID)):
        return
    with st.container(border=True, gap="xsmall"):
        _title(space, book, text.safe(f"Grid of {book.name}"))
        st.markdown(f"**{text.safe(widgets.target_label() if dataset.target else 'Rows')}** in each cell")
        if space.compute(_makes_a_map, dataset, book.sources):
            with st.container(width=760):
                drawn = nested_map(space.compute(nested_cells, dataset, (other, name)), (other, name))
                widgets.chart(drawn, "The map of the pair")
            shown = "The best mix also tries nested cells, which get finer where there are more rows."
        else:
            widgets.chart(cells(_cells(space, dataset, book), book.sources), "The cells of the pair")
            shown = f"Shown are the cells with {FEWEST_ROWS} rows or more, and at most {_MOST_LEVELS} levels a side."
        st.caption(f"A grid lets the effect of one column depend on the other, by multiplying their codes. {shown}")


def _makes_a_map(dataset: Dataset, sources: tuple[str, ...]) -> bool:
    return all(
        name in dataset.number_names and pd.Series(numbers_of(dataset, name)).nunique() >= _FEWEST_VALUES_ON_A_MAP
        for name in sources
    )


def _cells(space: Workspace, dataset: Dataset, book: Codebook) -> pd.DataFrame:
    labels = pd.MultiIndex.from_product([distinct_names(axis.labels) for axis in book.axes], names=["first", "second"])
    table = space.compute(point_table, dataset, book).set_axis(labels).reset_index()
    for side in labels.names:
        rows = table.groupby(side, sort=False)["Rows"].sum()
        shown = rows.index[(rows.rank(method="first", ascending=False) <= _MOST_LEVELS) & (rows > 0)]
        table[side] = pd.Categorical(table[side].where(table[side].isin(shown)), shown)
    return table[table["Rows"] >= FEWEST_ROWS].dropna()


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


def _column_names(space: Workspace) -> list[str]:
    dataset = space.tagged.dataset
    return [*(feature.name for feature in dataset.features), *dataset.number_names]
