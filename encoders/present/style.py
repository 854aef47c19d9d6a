"""What the Altair charts share."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from encoders.arrays import Floats
from encoders.methods.entry import FAMILIES
from encoders.present.colours import FAMILY_COLOURS, INK, NEGATIVE, POSITIVE

ROW_HEIGHT = 27
_LETTER_WIDTH, _SYMBOL_WIDTH = 9, 36  # in pixels, at the type size of presentation mode

Chart = alt.Chart | alt.LayerChart | alt.FacetChart


def legend(labels: Sequence[str], **more: Any) -> alt.Legend:
    """Return a legend above the chart that wraps into as many columns as there is room for."""
    entry = _SYMBOL_WIDTH + _LETTER_WIDTH * max(map(len, labels), default=0)
    columns = alt.ExprRef(f"max(1, floor(width / {entry}))")
    return alt.Legend(title=None, orient="top", columns=columns, labelLimit=0, symbolOpacity=1, **more)


def family_colour(data: pd.DataFrame) -> alt.Color:
    """For a frame whose `family` field holds family titles."""
    shown = [key for key, title in FAMILIES.items() if title in set(data["family"])]
    scale = alt.Scale(domain=[FAMILIES[key] for key in shown], range=[FAMILY_COLOURS[key] for key in shown])
    return alt.Color("family:N", scale=scale, legend=legend([FAMILIES[key] for key in shown]))


def in_data_order(data: pd.DataFrame, field: str) -> alt.Scale:
    """Spelled out: when a page swaps a chart's data, an implicit order keeps the earlier data's rows first."""
    return alt.Scale(domain=data[field].unique().tolist())


def rows_axis(data: pd.DataFrame, field: str, limit: int = 220) -> alt.Y:
    axis = alt.Axis(labelLimit=limit, ticks=False, domain=False, labelOverlap=False, labelFlush=False, labelPadding=8)
    return alt.Y(f"{field}:N", scale=in_data_order(data, field), title=None, axis=axis)


def number_axis(values: Floats) -> alt.Axis:
    """Return an axis for these values, on which a year gets no comma and an amount no long row of zeros."""
    return alt.Axis(tickCount=5, grid=False, format="~s" if np.ptp(values) >= 10_000 else "~f")


def by_sign(is_negative: str) -> Any:
    return alt.condition(is_negative, alt.value(NEGATIVE), alt.value(POSITIVE))


def labels_at_right(base: alt.Chart, text: alt.Text | None = None) -> alt.Chart:
    """Return each row's `label`, or this text, in a column of its own to the right of the plot."""
    return base.mark_text(align="left", dx=10, color=INK).encode(
        x=alt.XValue("width"), text=text or alt.Text("label:N")
    )
