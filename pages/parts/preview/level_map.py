"""A codebook's levels on a map, their nearest neighbours, and a place to try a new name."""

import pandas as pd
import streamlit as st

from encoders.arrays import Ints
from encoders.insight.neighbours import LevelMap, closest, nearest_levels, vector_of_name
from encoders.messages import InputError, quote, quoted
from encoders.methods.codebook import Codebook
from encoders.table.dataset import Dataset
from pages.parts.shared import text, widgets

_MAPPED_LEVELS, _MAPPED_IF_WIDE, _WIDE, _NEIGHBOURS = 150, 30, 2_000, 3


def level_map(dataset: Dataset, book: Codebook, levels: pd.DataFrame, window: Ints) -> None:
    from encoders.present import figures

    name, typed = "", None
    if book.from_names:
        name = st.text_input(
            "Type a new level to see where it lands", key=f"new_level_{book.encoder}_{book.name}", max_chars=200
        ).strip()
    if name:
        try:
            typed = vector_of_name(book, name)
        except InputError as problem:
            text.error(problem)
    near = window[:0] if typed is None else closest(book, typed, _NEIGHBOURS)
    if len(near):
        st.markdown(text.safe(f"{quote(name)} lands nearest to {quoted(book.levels[code] for code in near)}."))

    frequent = levels.nlargest(_MAPPED_LEVELS if book.width <= _WIDE else _MAPPED_IF_WIDE, "Rows").index
    plane = LevelMap.of(book.table(frequent.to_numpy()))
    mapped = levels.loc[frequent.append(levels.index.intersection(near).difference(frequent))]
    places = plane.places(book.table(mapped.index.to_numpy()))
    drawn = figures.level_map(places, mapped, widgets.target_label() if dataset.target else None)
    if typed is not None:
        figures.mark_new_level(drawn, name, plane.places(typed), places[mapped.index.isin(near)])
    widgets.figure(drawn, f"Map of the levels under {book.encoder}")
    which = "All levels" if len(frequent) == len(levels) else f"The {len(frequent)} most frequent levels"
    st.caption(
        f"{which}; larger dots have more rows. The map shows two of {book.width:,} dimensions, and “nearest” uses all."
    )
    st.markdown("**Nearest neighbours**")
    text.bullets(
        f"{quote(book.levels[code])} is near {', '.join(map(quote, others)) or 'no other level'}"
        for code, others in zip(window, nearest_levels(book, window), strict=True)
    )
