"""What the Altair charts share."""

import altair as alt
import pandas as pd

from encoders.methods.entry import FAMILIES
from encoders.present.colours import FAMILY_COLOURS

ROW_HEIGHT = 27
_LEGEND_COLUMNS = alt.ExprRef("max(1, floor((width + 80) / 170))")  # one on a phone

Chart = alt.Chart | alt.LayerChart | alt.FacetChart


def family_colour(data: pd.DataFrame) -> alt.Color:
    """For a frame whose `family` field holds family titles."""
    shown = [key for key, title in FAMILIES.items() if title in set(data["family"])]
    scale = alt.Scale(domain=[FAMILIES[key] for key in shown], range=[FAMILY_COLOURS[key] for key in shown])
    return alt.Color(
        "family:N", scale=scale, legend=alt.Legend(title=None, orient="top", columns=_LEGEND_COLUMNS, symbolOpacity=1)
    )


def in_data_order(data: pd.DataFrame, field: str) -> alt.Scale:
    """Spelled out: when a page swaps a chart's data, an implicit order keeps the earlier data's rows first."""
    return alt.Scale(domain=data[field].unique().tolist())


def rows_axis(data: pd.DataFrame, field: str, limit: int = 220) -> alt.Y:
    axis = alt.Axis(labelLimit=limit, ticks=False, domain=False, labelOverlap=False, labelFlush=False, labelPadding=8)
    return alt.Y(f"{field}:N", scale=in_data_order(data, field), title=None, axis=axis)
