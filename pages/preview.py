"""Preview: one column under any number of encoders, side by side."""

import math

import numpy as np
import pandas as pd
import streamlit as st

from encoders.arrays import Ints
from encoders.experiment.settings import Settings
from encoders.insight.levels import level_table, word_table
from encoders.insight.profiles import strongest_first
from encoders.lab.whole_table import whole_table_training
from encoders.messages import counted, quote
from encoders.methods.catalogue import CATALOGUE
from encoders.methods.codebook import Codebook
from encoders.methods.mix import fit_column
from encoders.methods.training import Training
from encoders.methods.words import COMMON_WORDS
from encoders.present import charts
from encoders.table.dataset import Feature
from pages.parts.compare.setup import level_controls
from pages.parts.preview import curves
from pages.parts.preview.codebooks import codebook_card, row_texts
from pages.parts.server.workspace import Workspace
from pages.parts.shared import layout, menus, text, waiting, widgets

WINDOW, EXAMPLE_ROWS = 10, 6


def opening_column(space: Workspace) -> str:
    """Return the strongest column on which encoders visibly differ. On a flag they are all alike."""
    dataset = space.tagged.dataset
    levels = {feature.name: len(feature.levels) for feature in dataset.features}
    ranked = space.compute(strongest_first, dataset) if dataset.target else list(levels)
    readable = [name for name in ranked if 2 < levels[name] <= 4 * WINDOW]
    return [*readable, *(name for name in ranked if levels[name] > 2), *dataset.number_names, *dataset.input_names][0]


def choose_encoders(is_part_of_a_date: bool) -> list[str]:
    key = "preview_date_encoders" if is_part_of_a_date else "preview_encoders"
    usual = (
        ["cyclic", "ordinal", "one_hot", "target"] if is_part_of_a_date else ["one_hot", "ordinal", "binary", "target"]
    )
    chosen = st.session_state.setdefault(key, usual)
    with st.popover("Choose encoders", icon=":material/category:"), st.container(width=menus.PANEL_WIDTH):
        menus.pills_by_family(
            list(CATALOGUE.values()), chosen, lambda new: st.session_state.update({key: new}), "preview"
        )
    return chosen


def choose_levels(named: pd.DataFrame, feature: Feature) -> Ints:
    """Return the codes of the levels to show. A long column is shown a page at a time."""
    if len(named) <= WINDOW + 2:
        return named.index.to_numpy()
    orders = ["Most frequent", "In order"]
    order = st.segmented_control("Levels shown", orders, default=orders[bool(feature.ranked)], required=True)
    sought = st.text_input("Find a level", width=220, key=f"find_{feature.name}")
    found = named[named["Level"].str.contains(sought, case=False, regex=False)]
    if found.empty:
        text.caption(f"No level contains {quote(sought)}, so all are shown.")
        found = named
    if order == "Most frequent":
        found = found.sort_values("Rows", ascending=False, kind="stable")
    pages = math.ceil(len(found) / WINDOW)
    page = st.number_input(f"Page of {pages:,}", 1, pages, width=160)
    return np.sort(found.index.to_numpy()[(page - 1) * WINDOW : page * WINDOW])


def before_and_after(space: Workspace, feature: Feature, books: dict[str, Codebook]) -> None:
    dataset = space.tagged.dataset
    first_of_level = np.sort(np.unique(feature.codes[:200], return_index=True)[1])[: EXAMPLE_ROWS - 1]
    rows = np.sort(pd.unique(np.append(first_of_level, range(min(dataset.rows, EXAMPLE_ROWS))))[:EXAMPLE_ROWS])
    in_table = dataset.table_rows[rows]
    shown = {"Row": in_table + 1, f"Before: {feature.name}": [feature.labels[code] for code in feature.codes[rows]]}
    if target := dataset.target:
        shown[f"Target: {target.name}"] = space.tagged.table[target.name].array(in_table).cast("string").to_pylist()
    st.header("Your rows, before and after", anchor=False)
    widgets.table(pd.DataFrame(shown | {title: row_texts(book, dataset, rows) for title, book in books.items()}))
    if any(book.training is not None for book in books.values()):
        st.caption("Under a target encoder these rows differ from the codebook: no row's value uses its own label.")


def codebooks(space: Workspace, training: Training, feature: Feature, chosen: list[str]) -> None:
    levels = space.compute(level_table, training.dataset, feature)
    named, kind = levels[levels.index < feature.missing_code], "ordinal" if feature.ranked else "nominal"
    st.header(text.safe(f"{quote(feature.name)} is {kind}, with {counted(len(named), 'level')}."), anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        window = choose_levels(named, feature)
        if not layout.presenting():
            with st.popover("Rare and missing levels"):
                level_controls(space)
    st.caption(
        "“Missing” is for empty cells, and “unseen” for a level that first appears after training. Where an encoder "
        "has no code for them they get the average row's, so a flag can be a fraction."
        + ("" if feature.ranked else " Ranks follow the alphabet, since this column has no order.")
    )
    books = {}
    for start in range(0, len(chosen), 2):
        for place, encoder in zip(st.columns(2), chosen[start : start + 2], strict=False):
            with place, st.container(border=True, height="stretch", gap="xsmall"):
                if book := codebook_card(space, training, feature.name, CATALOGUE[encoder], levels, window):
                    books[CATALOGUE[encoder].title] = book
    before_and_after(space, feature, books)


def words(space: Workspace, training: Training, feature: Feature) -> None:
    dataset, doing = training.dataset, "Counting the words"
    book = waiting.result(space.jobs, fit_column, training, (feature.name,), COMMON_WORDS, {}, doing=doing, slow=True)
    table = waiting.result(space.jobs, word_table, dataset, book, doing=doing)
    headline = f"{quote(feature.name)} is free text. Its {counted(len(table), 'commonest word')} get a column each."
    st.header(text.safe(headline if len(table) else f"No word is common in {quote(feature.name)}."), anchor=False)
    st.caption("Every plain encoder gets the text in this form. The best mix tries all words and pairs of words.")
    shown = {"The commonest words": (table["Rows"].nlargest(WINDOW), "Rows", ",d")}
    if target := dataset.target:
        axis = widgets.target_label(), ".0%" if target.classes else ",.3r"
        each_way = min(WINDOW, len(table) // 2)
        shown["Those with the highest target"] = (table["Target"].nlargest(each_way), *axis)
        shown["Those with the lowest"] = (table["Target"].nsmallest(each_way), *axis)
    for place, (title, (values, axis_title, style)) in zip(st.columns(len(shown)), shown.items(), strict=True):
        if len(values):
            with place:
                st.markdown(f"**{title}**")
                bars = charts.bars(values.index, values.tolist(), axis_title, style, table[values.name].max())
                widgets.chart(bars, title)
    before_and_after(space, feature, {"Common words": book})


layout.heading("Preview")
space = layout.need_inputs("Here you will see what each encoder makes of a column.", with_target=False)
dataset, settings = space.tagged.dataset, space.recipe.settings
training = space.compute(whole_table_training, dataset, Settings(levels=settings.levels, seed=settings.seed))
names, categorical = dataset.input_names, [feature.name for feature in dataset.features]
with st.container(horizontal=True, vertical_alignment="bottom"):
    opening = names.index(opening_column(space))
    name = st.selectbox("Column", names, opening, key="preview_column", persist_state="session", width=320)
    chosen = choose_encoders(name in space.tagged.parts) if name in categorical else []
if name in categorical:
    codebooks(space, training, dataset.feature(name), chosen)
elif name in dataset.number_names:
    curves.curve_card(space, training, name)
else:
    words(space, training, dataset.feature(name))
if name in (*categorical, *dataset.number_names):
    curves.pair_card(space, training, name)
layout.next_step("compare", "find out which encoder scores best")
