"""Charts of one column, in Altair: its codebook, and the evidence that it matters."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from encoders.arrays import Floats, Ints
from encoders.insight.association import Statistic
from encoders.methods.codebook import Codebook
from encoders.present.colours import ACCENT, INK, MUTED, NEGATIVE, POSITIVE
from encoders.present.style import ROW_HEIGHT, Chart, in_data_order, legend, rows_axis
from encoders.table.column import MISSING, UNSEEN
from encoders.table.files.grid import distinct_names


def short(value: float) -> str:
    """At most about five characters, to fit a cell."""
    size = abs(value)
    if size < 1e-9:
        return "0"
    for limit, suffix in ((1e9, "G"), (1e6, "M"), (1e5, "k")):
        if size >= limit:
            return f"{value / (1e3 if suffix == 'k' else limit):.3g}{suffix}".replace("-", "−")
    digits = 0 if size >= 100 else 1 if size >= 10 else 2 if size >= 0.095 else 3 if size >= 0.0095 else 4
    text = f"{value:.{digits}f}"
    return (text.rstrip("0").rstrip(".") if digits else text).replace("-", "−")


def window_columns(book: Codebook, codes: Ints, most: int) -> Ints:
    """The columns to draw. Of a wide codebook, those in which the shown levels differ come first."""
    if book.width <= most:
        return np.arange(book.width)
    rows = book.table(codes)
    return np.sort(np.argsort(np.ptp(rows, axis=0) == 0, kind="stable")[:most])


def codebook_heatmap(book: Codebook, codes: Ints, most_columns: int) -> Chart:
    """A window of the codebook: these levels, then the missing and unseen rows."""
    columns = window_columns(book, codes, most_columns)
    values = book.table(np.append(codes, [-2, -1]))[:, columns]
    levels = distinct_names([*(book.levels[code] for code in codes), MISSING, UNSEEN])
    return heatmap(values, levels, [book.suffixes[index] for index in columns])


def heatmap(values: Floats, rows: Sequence[str], columns: Sequence[str], label_width: int = 130) -> Chart:
    sizes = np.abs(values.ravel())
    if values.min() >= 0 or values.max() <= 0:  # far from zero, only the differences are worth shading
        sizes = sizes - sizes.min()
    data = pd.DataFrame(
        {
            "level": np.repeat(rows, len(columns)),
            "column": np.tile(distinct_names([name or "value" for name in columns]), len(rows)),
            "value": values.ravel(),
            "label": [short(value) for value in values.ravel().tolist()],
            "shade": sizes / (sizes.max() or 1),
        }
    )
    slanted = len(columns) * max(map(len, columns)) > 36
    axis = alt.Axis(
        orient="bottom",
        labelAngle=-35 * slanted,
        labelLimit=label_width - 20,
        labelOverlap=False,
        labelFlush=False,
        labelPadding=6,
        ticks=False,
        domain=False,
    )
    base = alt.Chart(data).encode(
        x=alt.X("column:N", scale=in_data_order(data, "column"), title=None, axis=axis),
        y=rows_axis(data, "level", label_width),
        tooltip=[
            alt.Tooltip("level:N", title="Level"),
            alt.Tooltip("column:N", title="Column"),
            alt.Tooltip("value:Q", title="Value"),
        ],
    )
    cells = base.mark_rect(width=alt.RelativeBandSize(0.96), height=alt.RelativeBandSize(0.92), cornerRadius=2).encode(
        color=alt.condition("datum.value < -1e-9", alt.value(NEGATIVE), alt.value(POSITIVE)),
        opacity=alt.Opacity("shade:Q", scale=alt.Scale(domain=(0, 1), range=(0.06, 0.62)), legend=None),
    )
    return (cells + base.mark_text(color=INK).encode(text="label:N")).properties(height=alt.Step(ROW_HEIGHT))


def histogram(values: Floats, marks: dict[str, float], title: str, counting: str) -> Chart:
    """A grey distribution, with labelled lines where particular values fall."""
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


def shuffles(statistic: Statistic, title: str) -> Chart:
    return histogram(statistic.shuffled, {"Observed": statistic.observed}, title, "Shuffles")


def lines(values: pd.DataFrame, x_title: str, y_title: str, log: str = "", mark: float | None = None) -> Chart:
    """Return a line for each column of `values` against its index, with a rule at `x = mark` if one is given.

    `log` names the logarithmic axes: "x", "y" or "xy". The chart's fields are `x`, `y` and `line`.
    """
    names = [str(name) for name in values.columns]
    data = values.set_axis(names, axis=1).melt(var_name="line", value_name="y", ignore_index=False).dropna()
    x_scale, y_scale = (
        alt.Scale(type="log" if axis in log else "linear", zero=False, nice=False, padding=8) for axis in "xy"
    )
    key = legend(names, symbolType="stroke")
    drawn = (
        alt.Chart(data.reset_index(names="x"))
        .mark_line(strokeWidth=3)
        .encode(
            x=alt.X("x:Q", title=x_title, scale=x_scale, axis=alt.Axis(tickCount=4, grid=False, format=",~f")),
            y=alt.Y("y:Q", title=y_title, scale=y_scale, axis=alt.Axis(tickCount=4)),
            color=alt.Color("line:N", scale=alt.Scale(domain=names, range=[ACCENT, NEGATIVE, MUTED]), legend=key),
            strokeDash=alt.StrokeDash("line:N", scale=alt.Scale(domain=names), legend=key),
        )
    )
    rule = alt.Chart(pd.DataFrame({"x": [mark]})).mark_rule(color=INK, opacity=0.5).encode(x="x:Q")
    return (drawn if mark is None else drawn + rule).properties(height=300)
