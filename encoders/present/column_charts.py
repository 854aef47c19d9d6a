"""Charts of one column, in Altair: its codebook, and the evidence that it matters."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from encoders.arrays import Floats, Ints
from encoders.methods.codebook import Codebook
from encoders.present.colours import ACCENT, INK, MUTED, NEGATIVE
from encoders.present.style import (
    ROW_HEIGHT,
    Chart,
    by_sign,
    in_data_order,
    legend,
    number_axis,
    rows_axis,
)
from encoders.table.column import MISSING, UNSEEN
from encoders.table.files.grid import distinct_names

_MOST_NAMES_ROUND = 24


def written(values: Floats, digits: int = 3, most_decimals: int = 7) -> list[str]:
    """Return one column's numbers in one form: the largest with this many digits, and the smallest with at least one.

    Among flags and counts, whole numbers get no decimals. What still rounds to zero is written "≈0".
    """
    values = np.where(np.abs(values) < 1e-12, 0, values)
    sizes, is_whole = np.abs(values[values != 0]), np.isclose(values, values.round(), rtol=0, atol=1e-9)
    powers = np.floor(np.log10(sizes)).astype(int) if len(sizes) else np.zeros(1, int)
    if not -most_decimals <= powers.max() < 12:
        return [f"{value:.1e}".replace("-", "−") if value else "0" for value in values]
    largest, smallest = powers.max(), powers.min()
    for_the_smallest = min(-smallest, most_decimals - 1 - largest)
    decimals = np.clip(max(digits - 1 - largest, 2 * (largest <= 0), for_the_smallest), 0, most_decimals)
    while decimals and np.allclose(values, values.round(decimals - 1), rtol=0, atol=1e-12):
        decimals -= 1
    mostly_whole = 2 * is_whole.sum() > len(values)
    texts = []
    for value, whole in zip(values, is_whole, strict=True):
        text = f"{value:z,.{0 if whole and mostly_whole else decimals}f}"
        texts.append(text.replace("-", "−") if text.strip("0.") or not value else "≈0")
    return texts


def written_table(values: Floats) -> Any:
    """Return the numbers as an array of texts. Three columns or more share one form, with fewer digits."""
    if values.shape[1] <= 2:
        return np.transpose([written(column) for column in values.T])
    return np.reshape(written(values.ravel(), 2, 3), values.shape)


def window_columns(book: Codebook, codes: Ints, most: int) -> Ints:
    """Return the columns to draw. Of a wide codebook, those in which the shown levels differ come first."""
    if book.width <= most:
        return np.arange(book.width)
    rows = book.table(codes)
    return np.sort(np.argsort(np.ptp(rows, axis=0) == 0, kind="stable")[:most])


def codebook_heatmap(book: Codebook, codes: Ints, most_columns: int) -> Chart:
    """Return a window of the codebook: these levels, then the missing and unseen rows."""
    columns = window_columns(book, codes, most_columns)
    values = book.table(np.append(codes, [-2, -1]))[:, columns]
    levels = distinct_names([*(book.levels[code] for code in codes), MISSING, UNSEEN])
    return heatmap(values, levels, [book.suffixes[index] for index in columns])


def heatmap(values: Floats, rows: Sequence[str], columns: Sequence[str]) -> Chart:
    sizes = np.abs(values.ravel())
    if values.min() >= 0 or values.max() <= 0:  # far from zero, only the differences are worth shading
        sizes = sizes - sizes.min()
    data = pd.DataFrame(
        {
            "level": np.repeat(rows, len(columns)),
            "column": np.tile(distinct_names([name or "value" for name in columns]), len(rows)),
            "value": values.ravel(),
            "label": np.ravel(written_table(values)),
            "shade": sizes / (sizes.max() or 1),
        }
    )
    slanted = len(columns) * max(map(len, columns)) > 36
    axis = alt.Axis(
        orient="bottom",
        labelAngle=-35 * slanted,
        labelLimit=110,
        labelOverlap=False,
        labelFlush=False,
        labelPadding=6,
        ticks=False,
        domain=False,
    )
    base = alt.Chart(data).encode(
        x=alt.X("column:N", scale=in_data_order(data, "column"), title=None, axis=axis),
        y=rows_axis(data, "level", 130),
        tooltip=[
            alt.Tooltip("level:N", title="Level"),
            alt.Tooltip("column:N", title="Column"),
            alt.Tooltip("value:Q", title="Value"),
        ],
    )
    cells = base.mark_rect(width=alt.RelativeBandSize(0.96), height=alt.RelativeBandSize(0.92), cornerRadius=2).encode(
        color=by_sign("datum.value < -1e-9"),
        opacity=alt.Opacity("shade:Q", scale=alt.Scale(domain=(0, 1), range=(0.06, 0.62)), legend=None),
    )
    return (cells + base.mark_text(color=INK).encode(text="label:N")).properties(height=alt.Step(ROW_HEIGHT))


def histogram(values: Floats, marks: dict[str, float], title: str, counting: str) -> Chart:
    """Return a grey distribution, with labelled lines where particular values fall."""
    room = 0 if np.ptp(values) > 1e-9 * np.abs(values).max() else 0.01 * np.abs(values).max() or 0.5
    counts, edges = np.histogram(values, 30, (values.min() - room, values.max() + room))
    data = pd.DataFrame({"low": edges[:-1], "high": edges[1:], "count": counts, "zero": 0})
    x = alt.X("low:Q", title=title, scale=alt.Scale(zero=False, padding=30), axis=alt.Axis(tickCount=6))
    bars = (
        alt.Chart(data)
        .mark_rect(color=MUTED, opacity=0.7)
        .encode(x=x, x2="high:Q", y=alt.Y("count:Q", title=counting, axis=alt.Axis(tickCount=4)), y2="zero:Q")
    )
    marked = alt.Chart(pd.DataFrame({"low": list(marks.values()), "label": list(marks)})).encode(x="low:Q")
    labels = marked.mark_text(dy=-10, color=INK, fontWeight="bold").encode(y=alt.value(0), text="label:N")
    return (bars + marked.mark_rule(color=ACCENT, strokeWidth=3) + labels).properties(height=230)


def lines(
    values: pd.DataFrame, x_title: str | None, y_title: str | None, log: str = "", mark: float | None = None
) -> Chart:
    """Return a line for each column of `values` against its index, with a rule at `x = mark` if one is given.

    `log` names the logarithmic axes: "x", "y" or "xy". The chart's fields are `x`, `y` and `line`.
    Two or three lines get a legend. More are taken to be of one kind, and only alternate in colour.
    """
    names = [str(name) for name in values.columns]
    data = values.set_axis(names, axis=1).melt(var_name="line", value_name="y", ignore_index=False).dropna()
    x, y = (alt.Scale(type="log" if axis in log else "linear", zero=False, nice=False, padding=8) for axis in "xy")
    key = legend(names, symbolType="stroke") if 1 < len(names) <= 3 else None
    drawn = (
        alt.Chart(data.reset_index(names="x"))
        .mark_line(strokeWidth=3)
        .encode(
            x=alt.X("x:Q", title=x_title, scale=x, axis=number_axis(values.index.to_numpy())),
            y=alt.Y("y:Q", title=y_title, scale=y, axis=alt.Axis(tickCount=4, grid="y" not in log)),
            color=alt.Color("line:N", scale=alt.Scale(domain=names, range=[ACCENT, NEGATIVE, MUTED]), legend=key),
            strokeDash=alt.StrokeDash("line:N", scale=alt.Scale(domain=names), legend=key) if key else alt.Undefined,
        )
    )
    rule = alt.Chart(pd.DataFrame({"x": [mark]})).mark_rule(color=INK, opacity=0.5).encode(x="x:Q")
    return (drawn if mark is None else drawn + rule).properties(height=300)


def cells(table: pd.DataFrame, titles: Sequence[str]) -> Chart:
    """Return a pair's cells, from a table of `first`, `second`, `Rows` and `Target`, coloured by target or by rows."""
    first, second = (alt.Scale(domain=table[side].cat.categories.tolist()) for side in ("first", "second"))
    across = alt.Axis(labelAngle=-35, labelLimit=110, labelOverlap=False, ticks=False, domain=False)
    return (
        alt.Chart(table.astype({"first": str, "second": str}))
        .mark_rect(cornerRadius=2)
        .encode(
            x=alt.X("first:N", title=titles[0], scale=first, axis=across),
            y=alt.Y("second:N", title=titles[1], scale=second, axis=alt.Axis(ticks=False, domain=False)),
            **_coloured(table),
        )
        .properties(height=alt.Step(ROW_HEIGHT))
    )


def nested_map(table: pd.DataFrame, titles: Sequence[str]) -> Chart:
    """Return a map of `nested_cells`, in which the finer cells lie on top of the coarser."""
    scale, axis = alt.Scale(zero=False, nice=False), alt.Axis(tickCount=6, grid=False)
    x, y = (
        alt.X("left:Q", title=titles[0], scale=scale, axis=axis),
        alt.Y("bottom:Q", title=titles[1], scale=scale, axis=axis),
    )
    return (
        alt.Chart(table).mark_rect().encode(x, y, x2="right:Q", y2="top:Q", **_coloured(table)).properties(height=560)
    )


def _coloured(table: pd.DataFrame) -> dict[str, Any]:
    shown = [name for name in ("Target", "Rows") if name in table]
    return {
        "color": alt.Color(f"{shown[0]}:Q", scale=alt.Scale(scheme="viridis"), legend=alt.Legend(title=None)),
        "tooltip": [alt.Tooltip(f"{name}:Q", format=",.3~r") for name in shown],
    }


def circle(book: Codebook, levels: pd.DataFrame) -> Chart:
    """Return the levels of a level table at their first sine and cosine, clockwise from the top."""
    sine, cosine = book.table(levels.index.to_numpy())[:, :2].T
    data = levels.assign(sine=sine, cosine=cosine)
    scale, axis = alt.Scale(domain=(-1.4, 1.4), nice=False), alt.Axis(values=[-1, 0, 1])
    x, y = (
        alt.X("sine:Q", title="Sine", scale=scale, axis=axis),
        alt.Y("cosine:Q", title="Cosine", scale=scale, axis=axis),
    )
    dots = alt.Chart(data).mark_circle(size=170, opacity=1).encode(x, y, **_coloured(data))
    named = data.assign(sine=1.22 * sine, cosine=1.22 * cosine).iloc[:: -(-len(data) // _MOST_NAMES_ROUND)]
    return (dots + alt.Chart(named).mark_text(color=INK, limit=80).encode(x, y, text="Level:N")).properties(height=380)
