"""A readable model in Altair: a curve per number, bars per categorical column, a heat map per pair, and one row."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from encoders.arrays import Floats, Ints
from encoders.model.lines import Lines
from encoders.model.readable import Curve, Effect, Grid, Map, ReadableModel
from encoders.present import scorecard
from encoders.present.colours import ACCENT, INK, MUTED, NEGATIVE, POSITIVE
from encoders.present.column_charts import written
from encoders.present.style import ROW_HEIGHT, Chart, by_sign, labels_at_right, number_axis, rows_axis
from encoders.search.gains import StepScores
from encoders.table.files.grid import distinct_names

MOST_BARS = 12
_CURVE_HEIGHT, _ROWS_HEIGHT = 240, 45


def steps(found: StepScores) -> Chart:
    """Each bar runs from the score before the step to the score after it."""
    data, metric = scorecard.steps_table(found).set_axis(["step", "score", "gain"], axis=1), found.metric
    data["before"] = data["score"].shift().fillna(data["score"])
    data["label"] = [
        metric.with_change(before, score) for before, score in zip([None, *data["score"]], data["score"], strict=False)
    ]
    low, high = data["score"].min(), data["score"].max()
    room = max(high - low, 4 * metric.margin_at(high)) / 20
    scale = alt.Scale(domain=[low - room, max(high, low + 20 * room) + room], nice=False, zero=False)
    x = alt.X("score:Q", title=f"{metric.title} on held-out rows", scale=scale, axis=alt.Axis(tickCount=4, grid=True))
    base = alt.Chart(data).encode(y=rows_axis(data, "step"))
    bars = base.mark_bar(height=alt.RelativeBandSize(0.6), opacity=0.8).encode(
        x=x, x2="before:Q", color=alt.condition("datum.gain < 0", alt.value(NEGATIVE), alt.value(ACCENT))
    )
    ends = base.mark_tick(color=INK, thickness=2).encode(x=x)
    return alt.layer(bars, ends, labels_at_right(base)).properties(height=alt.Step(ROW_HEIGHT + 6))


def effect(model: ReadableModel, shown: Effect, output: int = 0) -> Chart:
    if shown.map:
        return _map(model, shown.sources, shown.map, output)
    if shown.grid:
        return _heat_map(model, shown.sources, shown.grid, output)
    if shown.curve:
        return _curve(model, shown.curve, output)
    lines = shown.tables[0]
    if shown.is_text:
        ranked = np.argsort(-lines.scores[:, output])
        return _bars(model, lines, np.delete(ranked, slice(MOST_BARS // 2, -MOST_BARS // 2)), output)
    most_frequent = np.argsort(-lines.rows, kind="stable")[: min(MOST_BARS, np.count_nonzero(lines.rows))]
    return _bars(model, lines, np.sort(most_frequent), output)


def row(model: ReadableModel, table: pd.DataFrame) -> Chart:
    """`table` is `scorecard.row_table`. Each bar moves on from the line above."""
    if model.points.scale == "amount":
        title, number_format, after = "Prediction so far", ",~r", table["Prediction so far"]
    elif model.outcome.task == "multiclass":  # a class's points may rise while its chance falls
        title, number_format, after = "Chance so far", "~%", table["Prediction so far"]
    else:
        title, number_format, after = "Scorecard points so far", ",~r", table["Points"].cumsum()
    names = [f"{name}: {value}" if value else name for name, value in zip(table["Column"], table["Value"], strict=True)]
    data = pd.DataFrame({"name": distinct_names(names), "after": after})
    data["before"] = data["after"].shift().fillna(data["after"])
    so_far = [scorecard.prediction_text(model, each) for each in table["Prediction so far"]]
    data["label"] = [
        f"{moved} → {then}" if moved else then for moved, then in zip(table["Effect"], so_far, strict=True)
    ]
    axis = alt.Axis(tickCount=5, grid=True, format=number_format)
    x = alt.X("after:Q", title=title, scale=alt.Scale(zero=False, padding=10), axis=axis)
    base = alt.Chart(data).encode(y=rows_axis(data, "name", 420))
    bars = base.mark_bar(height=alt.RelativeBandSize(0.65)).encode(
        x=x, x2="before:Q", color=by_sign("datum.after < datum.before")
    )
    ends = base.mark_tick(color=INK, thickness=2).encode(x=x)
    return alt.layer(bars, ends, labels_at_right(base)).properties(height=alt.Step(ROW_HEIGHT))


def _curve(model: ReadableModel, curve: Curve, output: int) -> Chart:
    """Grey along the foot is where the rows are."""
    effects = model.at_the_average_row(curve.scores)[:, output]
    data = pd.DataFrame({"x": curve.values, "effect": effects, "rows": curve.rows})
    data["label"] = [scorecard.effect_text(model, each) for each in effects]
    x = alt.X("x:Q", title=None, scale=alt.Scale(zero=False, nice=False, padding=6), axis=number_axis(curve.values))
    y = alt.Y(
        "effect:Q", title=scorecard.unit(model, output), axis=_effect_axis(model, effects), scale=alt.Scale(padding=12)
    )
    tips = [alt.Tooltip("x:Q", title="Value"), alt.Tooltip("label:N", title="Effect")]
    base = alt.Chart(data).encode(x=x, y=y)
    line = base.mark_line(color=ACCENT, strokeWidth=2.5)
    hover = base.mark_circle(size=120, opacity=0).encode(tooltip=tips)
    level = alt.Chart(pd.DataFrame({"effect": [0.0]})).mark_rule(color=MUTED, strokeDash=[4, 4]).encode(y=y)

    counts, edges = np.histogram(curve.values, 30, weights=curve.rows)
    tops = _CURVE_HEIGHT - np.ceil(counts / counts.max() * _ROWS_HEIGHT)
    spread = pd.DataFrame({"x": edges[:-1], "end": edges[1:], "rows": counts, "top": tops})
    rows = (
        alt.Chart(spread)
        .mark_rect(color=MUTED, opacity=0.3)
        .encode(
            x=x,
            x2="end:Q",
            y=alt.value(alt.ExprRef(f"height - {_CURVE_HEIGHT} + datum.top")),
            y2=alt.value("height"),
            tooltip=[alt.Tooltip("rows:Q", title="Rows, about", format=",")],
        )
    )
    return alt.layer(rows, level, line, hover).properties(height=_CURVE_HEIGHT + 40)


def _bars(model: ReadableModel, lines: Lines, shown: Ints, output: int) -> Chart:
    effects = model.at_the_average_row(lines.scores)[shown, output]
    data = pd.DataFrame({"level": [lines.labels[index] for index in shown], "effect": effects})
    data["label"] = [
        f"{scorecard.effect_text(model, each)}  ·  {rows:,} {'row' if rows == 1 else 'rows'}"
        for each, rows in zip(effects, lines.rows[shown], strict=True)
    ]
    base = alt.Chart(data).encode(y=rows_axis(data, "level", 140))
    bars = base.mark_bar(height=alt.RelativeBandSize(0.7), cornerRadius=2).encode(
        x=alt.X("effect:Q", title=scorecard.unit(model, output), axis=_effect_axis(model, effects, ticks=3)),
        color=by_sign("datum.effect < 0"),
    )
    return alt.layer(bars, labels_at_right(base)).properties(height=alt.Step(ROW_HEIGHT - 4))


def _map(model: ReadableModel, sources: tuple[str, ...], cells: Map, output: int) -> Chart:
    """The first column runs upward, as a latitude does before its longitude, unless the second is called one."""
    up, across = (1, 0) if sources[1].casefold().startswith("lat") else (0, 1)
    effects = model.at_the_average_row(cells.scores)[:, output]
    data = pd.DataFrame(np.hstack([cells.corners[:, across], cells.corners[:, up]]), columns=["x", "x2", "y", "y2"])
    data = data.assign(effect=effects, rows=cells.rows, label=[scorecard.effect_text(model, each) for each in effects])
    reach, exact = float(np.quantile(np.abs(effects), 0.98)), alt.Scale(zero=False, nice=False)
    shades = alt.Scale(domain=[-reach, 0, reach], range=[NEGATIVE, "#DDDDDD", POSITIVE], clamp=True, interpolate="lab")
    labels = "datum.label" if model.points.scale == "amount" else "'×' + format(exp(datum.value), '.2~r')"
    legend = alt.Legend(title=scorecard.unit(model, output), labelExpr=labels, orient="bottom", titleLimit=400)
    drawn = (
        alt.Chart(data)
        .mark_rect()
        .encode(
            x=alt.X("x:Q", title=sources[across], scale=exact, axis=number_axis(data["x"].to_numpy())),
            x2="x2:Q",
            y=alt.Y("y:Q", title=sources[up], scale=exact, axis=number_axis(data["y"].to_numpy())),
            y2="y2:Q",
            color=alt.Color("effect:Q", scale=shades, legend=legend),
            tooltip=[alt.Tooltip("label:N", title="Effect"), alt.Tooltip("rows:Q", title="Rows", format=",")],
        )
    )
    return drawn.properties(height=360)


def _heat_map(model: ReadableModel, sources: tuple[str, ...], grid: Grid, output: int) -> Chart:
    """Cells without rows stay empty. The column with more labels runs down the side."""
    cells_with_rows = np.nonzero(grid.rows)
    effects, row_counts = model.at_the_average_row(grid.scores[cells_with_rows])[:, output], grid.rows[cells_with_rows]
    labels = [np.array(names)[places] for names, places in zip(grid.labels, cells_with_rows, strict=True)]
    down, across = (0, 1) if len(grid.labels[0]) >= len(grid.labels[1]) else (1, 0)
    data = pd.DataFrame({"down": labels[down], "across": labels[across], "effect": effects})
    data["rows"], data["label"] = row_counts, [scorecard.effect_text(model, each) for each in effects]
    data["short"] = written(scorecard.as_shown(model, effects), 2, 3)
    data["count"] = [f"{rows / 1000:.0f}k" if rows >= 10_000 else str(rows) for rows in row_counts]
    data["shade"] = np.abs(effects) / (np.abs(effects).max(initial=0) or 1)

    plain: dict[str, Any] = {
        "ticks": False,
        "domain": False,
        "labelOverlap": False,
        "labelFlush": False,
        "titleLimit": 260,
    }
    slant = -35 if len(grid.labels[across]) * max(map(len, grid.labels[across])) > 36 else 0
    base = alt.Chart(data).encode(
        x=alt.X(
            "across:N",
            title=sources[across],
            scale=alt.Scale(domain=grid.labels[across]),
            axis=alt.Axis(labelAngle=slant, labelLimit=110, **plain),
        ),
        y=alt.Y(
            "down:N",
            title=sources[down],
            scale=alt.Scale(domain=grid.labels[down]),
            axis=alt.Axis(labelLimit=120, minExtent=90, **plain),
        ),
        tooltip=[alt.Tooltip("label:N", title="Effect"), alt.Tooltip("rows:Q", title="Rows", format=",")],
    )
    cells = base.mark_rect(width=alt.RelativeBandSize(0.96), height=alt.RelativeBandSize(0.94), cornerRadius=2).encode(
        color=by_sign("datum.effect < 0"),
        opacity=alt.Opacity("shade:Q", scale=alt.Scale(domain=(0, 1), range=(0.05, 0.7)), legend=None),
    )
    values = base.mark_text(color=INK, dy=-6, fontSize=12).encode(text="short:N")
    counts = base.mark_text(color=INK, dy=8, fontSize=10, opacity=0.6).encode(text="count:N")
    return alt.layer(cells, values, counts).properties(height=alt.Step(34))


def _effect_axis(model: ReadableModel, effects: Floats, ticks: int = 5) -> alt.Axis:
    """Factors are drawn by their logarithms, so that halving is as long as doubling."""
    if model.points.scale == "amount":
        return alt.Axis(
            tickCount=ticks,
            grid=True,
            format="~s" if np.abs(effects).max(initial=0) >= 100_000 else ",~r",
            titleLimit=260,
        )
    low, high = effects.min(initial=0), effects.max(initial=0)
    if high - low < np.log(4):
        factors = np.arange(0.25, 4, 0.01).round(2)
        stride = next(each for each in (1, 2, 5, 10, 20, 50, 100) if np.exp(high) - np.exp(low) <= each * ticks / 100)
        factors = factors[np.rint(factors * 100) % stride == 0]
    elif high - low < ticks * np.log(2.5):
        factors = np.outer(10.0 ** np.arange(-3, 3), [1, 2, 5]).ravel()
    else:
        factors = 10.0 ** (np.arange(-12, 13) * np.ceil((high - low) / np.log(10) / (ticks + 1)))
    values = [value for value in np.log(factors).tolist() if low <= value <= high]
    return alt.Axis(values=values, labelExpr="'×' + format(exp(datum.value), ',.3~r')", grid=True, titleLimit=260)
