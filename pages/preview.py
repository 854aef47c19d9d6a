"""Preview: one column under any number of encoders, side by side."""

import numpy as np
import pandas as pd
import streamlit as st

from encoders.experiment.settings import Settings
from encoders.insight.levels import level_table
from encoders.insight.profiles import strongest_first
from encoders.lab.whole_table import whole_table_training
from encoders.messages import counted, listing, quote
from encoders.methods.catalogue import CATALOGUE
from pages.parts.compare.setup import level_controls
from pages.parts.preview import curves
from pages.parts.preview.codebooks import codebook_card, row_texts
from pages.parts.shared import layout, menus, text, widgets

WINDOW, EXAMPLE_ROWS = 10, 6

layout.heading("Preview")
space = layout.need_inputs("Here you will see what each encoder makes of a column.", with_target=False)
dataset, settings = space.tagged.dataset, space.recipe.settings
training = space.compute(whole_table_training, dataset, Settings(levels=settings.levels, seed=settings.seed))

left, right = st.columns([1, 3], vertical_alignment="bottom")
names = [feature.name for feature in dataset.features]
if not names:
    telling = dataset.number_names[0]
elif dataset.target:
    telling = space.compute(strongest_first, dataset)[0]
else:
    telling = min(dataset.features, key=lambda feature: (not feature.ranked, abs(len(feature.levels) - 6))).name
names += dataset.number_names
name = left.selectbox("Column", names, names.index(telling), key="preview_column", persist_state="session")
if name in dataset.number_names:
    curves.curve_card(space, training, name)
    curves.pair_card(space, training, name)
    layout.next_step("compare", "find out which encoder scores best")
    st.stop()

chosen = st.session_state.setdefault("preview_encoders", ["one_hot", "ordinal", "binary", "target"])
with right, st.container(horizontal=True, vertical_alignment="center"):
    with st.popover("Choose encoders", icon=":material/category:"), st.container(width=menus.PANEL_WIDTH):
        menus.pills_by_family(
            list(CATALOGUE.values()), chosen, lambda picked: st.session_state.update(preview_encoders=picked), "preview"
        )
    text.caption(listing(CATALOGUE[encoder].title for encoder in chosen) or "None is chosen.")
feature = dataset.feature(name)
levels = space.compute(level_table, dataset, feature)
named = levels[levels.index < feature.missing_code]
st.header(
    text.safe(f"{quote(name)} is {'ordinal' if feature.ranked else 'nominal'}, with {counted(len(named), 'level')}."),
    anchor=False,
)

window = named.index.to_numpy()
with st.container(horizontal=True, vertical_alignment="bottom"):
    if len(named) > WINDOW + 2:
        by_rows = (
            st.segmented_control("Levels shown", ["Most frequent", "In order"], default="Most frequent", required=True)
            == "Most frequent"
        )
        sought = st.text_input("Find a level", width=220, key=f"find_{name}")
        found = named[named["Level"].str.contains(sought, case=False, regex=False)] if sought else named
        if found.empty:
            text.caption(f"No level contains {quote(sought)}, so all are shown.")
            found = named
        found = found.sort_values("Rows", ascending=False, kind="stable") if by_rows else found
        pages = max(-(-len(found) // WINDOW), 1)
        page = st.number_input(f"Page of {pages:,}", 1, pages, width=160)
        window = np.sort(found.index.to_numpy()[(page - 1) * WINDOW : page * WINDOW])
    else:
        st.caption(
            "Each codebook has a row per level. "
            "“Missing” is for empty cells, and “unseen” for a level that first appears after training."
        )
    if not layout.presenting():
        with st.popover("Rare and missing levels"):
            level_controls(space)

books = {}
for start in range(0, len(chosen), 2):
    for place, encoder in zip(st.columns(2), chosen[start : start + 2], strict=False):
        with place, st.container(border=True, height="stretch", gap="xsmall"):
            if book := codebook_card(space, training, name, CATALOGUE[encoder], levels, window):
                books[CATALOGUE[encoder].title] = book

st.header("Your rows, before and after", anchor=False)
first_of_level = np.sort(np.unique(feature.codes[:200], return_index=True)[1])
rows = np.sort(
    pd.unique(np.append(first_of_level[: EXAMPLE_ROWS - 1], np.arange(dataset.rows)[:EXAMPLE_ROWS]))[:EXAMPLE_ROWS]
)
before = {
    "Row": dataset.table_rows[rows] + 1,
    f"Before: {name}": [feature.labels[code] for code in feature.codes[rows]],
}
if dataset.target:
    before[f"Target: {dataset.target.name}"] = (
        space.tagged.table[dataset.target.name].array(dataset.table_rows[rows]).cast("string").to_pylist()
    )
widgets.table(pd.DataFrame(before | {title: row_texts(book, feature.codes, rows) for title, book in books.items()}))
if any(book.training is not None for book in books.values()):
    st.caption(
        "Under a target encoder these training rows differ from the codebook on purpose: "
        "no row's value uses its own label."
    )
curves.pair_card(space, training, name)
layout.next_step("compare", "find out which encoder scores best")
