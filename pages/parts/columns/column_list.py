"""Every column with its role. A click on a row shows that column up close."""

import pandas as pd
import streamlit as st

from encoders.table.column import Column
from encoders.table.tagging import TaggedTable
from pages.parts.columns.tagging import ROLES

SHOWN_COLUMN = "detail_column"  # the key of the widget that holds the column which is shown up close
_UNSURE = "Unsure"
_COLOURS = {
    _UNSURE: "#F59E0B66",
    ROLES["nominal"]: "#4A51D433",
    ROLES["ordinal"]: "#10B98144",
    ROLES["numeric"]: "#80808026",
    ROLES["text"]: "#D946EF33",
    ROLES["time"]: "#0EA5E933",
    ROLES["ignore"]: "#80808000",
}


def column_list(tagged: TaggedTable, names: list[str]) -> None:
    key, shown = "column_list", names.index(st.session_state[SHOWN_COLUMN])

    def show_clicked() -> None:
        selection = st.session_state[key]["selection"]
        rows = [row for row, _ in selection["cells"]] or selection["rows"]
        # The grid also reports the row that was marked for it, which must not undo a choice made elsewhere.
        if rows and rows[0] != shown:
            st.session_state[SHOWN_COLUMN] = names[rows[0]]

    frame = pd.DataFrame(
        {
            "Column": names,
            "Role": [[_UNSURE if name in tagged.unsure else ROLES[tagged.tags.roles[name]]] for name in names],
            "Values": [_glimpse(tagged.table[name], tagged.tags.orders.get(name, ())) for name in names],
        }
    )
    name_pixels = max(7 * max(map(len, names)) + 20, 110)
    st.session_state[key] = {"selection": {"rows": [shown], "columns": [], "cells": []}}
    st.dataframe(
        frame,
        key=key,
        on_select=show_clicked,
        selection_mode=["single-row", "single-cell"],
        hide_index=True,
        column_order=["Column", "Role"] if name_pixels > 280 else None,  # survey questions leave no room for values
        height="content" if len(frame) <= 12 else 460,
        column_config={
            "Column": st.column_config.TextColumn(width=min(name_pixels, 365)),
            "Role": st.column_config.MultiselectColumn(options=list(_COLOURS), color=list(_COLOURS.values()), width=90),
            "Values": st.column_config.TextColumn(width=190),
        },
    )


def _glimpse(column: Column, order: tuple[str, ...]) -> str:
    values = " < ".join(order[:20]) or ", ".join(filter(None, column.texts[:8].to_pylist()))
    return values if len(values) <= 60 else values[:59] + "…"
