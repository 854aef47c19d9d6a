"""What people explore, in Plotly. It reads HTML in labels, so users' text is escaped."""

from collections import Counter
from collections.abc import Sequence
from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from encoders.arrays import Floats
from encoders.experiment.comparison import Result
from encoders.insight.details import confusion, curves
from encoders.insight.verdict import Verdict
from encoders.present.colours import ACCENT, FAMILY_COLOURS, MUTED

_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_LONGEST_NAME = 22


def _plain(text: str) -> str:
    return escape(text, quote=False)


def _figure(x_title: str, y_title: str, traces: Sequence[go.Scatter | go.Heatmap]) -> go.Figure:
    layout = {
        "xaxis": {"title": _plain(x_title)},
        "yaxis": {"title": _plain(y_title)},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02},
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "height": 400,
    }
    return go.Figure(traces, layout)


def curve_figure(results: Sequence[Result], precision_recall: bool, output: int = 0) -> go.Figure:
    traces, drawn = [], Counter[str]()
    for result in results:
        points = curves(result, output)
        if precision_recall:
            points = points.dropna()
        x, y = (
            (points["recall"], points["precision"])
            if precision_recall
            else (points["false_positive_rate"], points["recall"])
        )
        line = {"color": FAMILY_COLOURS[result.family], "dash": _DASHES[drawn[result.family] % len(_DASHES)]}
        drawn[result.family] += 1
        hover = "Threshold %{customdata:.3f}<br>%{x:.3f}, %{y:.3f}"
        traces.append(
            go.Scatter(
                x=x,
                y=y,
                name=result.title,
                mode="lines",
                line=line,
                customdata=points["threshold"],
                hovertemplate=hover,
            )
        )
    if precision_recall:
        return _figure("Recall", "Precision", traces).update_layout(
            showlegend=True, yaxis_range=(0, 1.02), xaxis_range=(0, 1)
        )
    chance = go.Scatter(x=(0, 1), y=(0, 1), name="Chance", mode="lines", line={"color": MUTED, "width": 1})
    return _figure("False positive rate", "Recall (true positive rate)", [*traces, chance])


def confusion_figure(verdict: Verdict, result: Result) -> go.Figure:
    counts, names = confusion(verdict, result), [_plain(name) for name in verdict.comparison.classes]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    text = [
        [f"{count:,.0f}<br>{share:.0%}" for count, share in zip(*row, strict=True)]
        for row in zip(counts, shares, strict=True)
    ]
    cells = go.Heatmap(
        z=shares,
        x=names,
        y=names,
        text=text,
        texttemplate="%{text}" if len(names) <= 10 else "",
        zmin=0,
        zmax=1,
        colorscale=[(0, "#EEF4FB"), (1, "#5BA4E3")],
        textfont={"color": "#14171F"},
        showscale=False,
        xgap=3,
        ygap=3,
        hovertemplate="Actual %{y}, predicted %{x}<br>%{text}<extra></extra>",
    )
    figure = _figure("Predicted", "Actual", [cells])
    return figure.update_xaxes(type="category").update_yaxes(type="category", autorange="reversed")


def predicted_against_actual(result: Result) -> go.Figure:
    actual, predicted = result.fits[0].examples if result.fits[0].examples is not None else np.zeros((2, 1))
    ends = (actual.min(), actual.max())
    dots = go.Scatter(
        x=actual,
        y=predicted,
        mode="markers",
        name="Test rows",
        marker={"color": FAMILY_COLOURS[result.family], "opacity": 0.4},
    )
    return _figure(
        "Actual",
        "Predicted",
        [dots, go.Scatter(x=ends, y=ends, mode="lines", name="Perfect", line={"color": MUTED})],
    )


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _with_room(places: Floats, names: Sequence[str]) -> list[int]:
    """The dots whose names can be written without covering an earlier one's. A map is about 48 letters by 13 lines."""
    at = places / np.maximum(np.ptp(places, axis=0), 1e-12) * [48, 13]
    halves = np.array([len(_shortened(name)) / 2 + 1 for name in names])
    kept: list[int] = []
    for dot in range(len(names)):
        across, down = np.abs(at[kept] - at[dot]).T
        if not np.any((across < halves[kept] + halves[dot]) & (down < 1)):
            kept.append(dot)
    return kept


def mark_new_level(figure: go.Figure, name: str, place: Floats, neighbours: Floats) -> None:
    """A star on a map of levels, with a line to each neighbour."""
    x, y = place
    for other_x, other_y in neighbours:
        figure.add_scatter(
            x=[x, other_x],
            y=[y, other_y],
            mode="lines",
            line={"color": FAMILY_COLOURS["text"], "width": 1.5},
            hoverinfo="skip",
        )
    star = {"symbol": "star", "size": 20, "color": FAMILY_COLOURS["text"], "line": {"width": 1, "color": "white"}}
    figure.add_scatter(x=[x], y=[y], mode="markers", marker=star, hoverinfo="skip")
    label = f"<b>{_plain(_shortened(name))}</b>"
    figure.add_annotation(
        x=x, y=y, text=label, yshift=-22, showarrow=False, bgcolor=FAMILY_COLOURS["text"], font_color="white"
    )


def level_map(places: Floats, levels: pd.DataFrame, target_label: str | None) -> go.Figure:
    """`levels` is a level table, in the order of `places`."""
    marker = {
        "size": 7 + 17 * np.sqrt(levels["Rows"] / levels["Rows"].max()),
        "color": ACCENT,
        "opacity": 0.6,
        "line": {"width": 0.5, "color": MUTED},
    }
    if target_label:
        bar = {"title": {"text": _plain(target_label), "side": "right"}, "thickness": 12}
        marker |= {"color": levels["Target"], "colorscale": "Viridis", "colorbar": bar}
    dots = go.Scatter(
        x=places[:, 0],
        y=places[:, 1],
        text=[_plain(level) for level in levels["Level"]],
        customdata=levels["Rows"],
        mode="markers",
        marker=marker,
        cliponaxis=False,
        hovertemplate="%{text}<br>%{customdata:,} rows<extra></extra>",
    )
    named = _with_room(places, levels["Level"].tolist())
    edge = np.ptp(places[:, 0]) / 10  # names there lean inward, clear of the axis and the colour bar
    at_left, at_right = places[:, 0] < places[:, 0].min() + edge, places[:, 0] > places[:, 0].max() - edge
    names = go.Scatter(
        x=places[named, 0],
        y=places[named, 1],
        text=[_plain(_shortened(level)) for level in levels["Level"].iloc[named]],
        mode="text",
        textfont={"shadow": "auto", "weight": 600},
        textposition=np.where(at_left[named], "top right", np.where(at_right[named], "top left", "top center")),
        cliponaxis=False,
        hoverinfo="skip",
    )
    figure = _figure("Main direction", "Second direction", [dots, names]).update_layout(showlegend=False)
    return figure.update_xaxes(showticklabels=False).update_yaxes(showticklabels=False)
