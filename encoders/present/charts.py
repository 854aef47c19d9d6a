"""Charts of a comparison, in Altair. Field names are fixed; users' text appears only in values.

Channels are spelled as classes, since Altair takes several milliseconds to convert each string or dict.
"""

from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np
import pandas as pd

from encoders.insight.verdict import CONSTANT, RankedResult, Verdict
from encoders.methods.entry import FAMILIES
from encoders.present.colours import ACCENT, INK, MUTED, POSITIVE
from encoders.present.shading import metric_grid, shades
from encoders.present.style import (
    ROW_HEIGHT,
    Chart,
    by_sign,
    family_colour,
    in_data_order,
    labels_at_right,
    legend,
    rows_axis,
)
from encoders.present.tables import ladder_to_read
from encoders.present.wording import standing_of


def _rows(places: Sequence[RankedResult]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "encoder": [place.result.title for place in places],
            "family": [FAMILIES[place.result.family] for place in places],
        }
    )


def _intervals(data: pd.DataFrame, domain: tuple[float, float], title: str, under: Sequence[Chart] = ()) -> Chart:
    """A dot, a line and a label per row. The labels stand in a column of their own, right of the plot."""
    data[["value", "low", "high"]] = data[["value", "low", "high"]].clip(*domain)
    scale = alt.Scale(domain=domain, nice=False, zero=False)
    base = alt.Chart().encode(y=rows_axis(data, "encoder"), tooltip=alt.Tooltip("tip:N", title=" "))
    lines = base.mark_rule(strokeWidth=3, opacity=0.55, strokeCap="round").encode(
        x=alt.X("low:Q", scale=scale, title=title, axis=alt.Axis(tickCount=6, grid=True)),
        x2=alt.X2("high:Q"),
        color=family_colour(data),
    )
    dots = base.mark_circle(size=130, opacity=1).encode(x=alt.X("value:Q"), color=family_colour(data))
    labels = labels_at_right(base)
    return alt.layer(*under, lines, dots, labels, data=data).properties(height=alt.Step(ROW_HEIGHT))


def ladder(verdict: Verdict) -> Chart:
    """A bar per rung, growing from the lowest. Longer is better, whichever way the metric runs."""
    metric, data = verdict.metric, ladder_to_read(verdict)
    data["rung"] = data["rung"].mask(data["recommended"], "★ " + data["rung"])
    scores, changes = data.pop("score"), data.pop("change")
    data["label"] = scores.mask(changes != "", scores + "  (" + changes + ")").str.replace("-", "−")
    guess = verdict.place(CONSTANT)
    if guess:  # a rung far below a guess would flatten all the others
        floor = metric.sign * guess.score - max(abs(verdict.leader.score - guess.score), 20 * verdict.margin)
        data["value"] = metric.sign * np.maximum(metric.sign * data["value"], floor)
    worst, best = sorted((data["value"].min(), data["value"].max()), reverse=not metric.higher_is_better)
    # Scores within a few margins of each other make short bars, so that noise does not look like a climb.
    span = metric.sign * (max(abs(best - worst), 20 * verdict.margin) or 1)
    data["start"] = worst - span / 50
    scale = alt.Scale(domain=(worst - span / 50, worst + span), nice=False, zero=False)
    title = metric.title if metric.higher_is_better else f"{metric.title} (lower is better)"
    base = alt.Chart().encode(y=rows_axis(data, "rung", 200))
    drawn = base.mark_bar(cornerRadiusEnd=3, height=alt.RelativeBandSize(0.7)).encode(
        x=alt.X("value:Q", scale=scale, title=title, axis=alt.Axis(tickCount=4, grid=True), stack=None),
        x2=alt.X2("start:Q"),
        color=alt.Color(
            "recommended:N", scale=alt.Scale(domain=[True, False], range=[ACCENT, f"{MUTED}8C"]), legend=None
        ),
    )
    labels = labels_at_right(base)
    return alt.layer(drawn, labels, data=data).properties(height=alt.Step(ROW_HEIGHT + 3))


def ranking(verdict: Verdict) -> Chart:
    """Each score with its spread. A guess or an unstable result that lies far off is pinned to the edge."""
    places, metric = verdict.places + verdict.baselines, verdict.metric
    data = _rows(places)
    data["value"] = [place.score for place in places]
    data["low"], data["high"] = zip(*(place.spread for place in places), strict=True)
    others = data[[place.result.id != CONSTANT and not place.unstable for place in places]]
    low, high = (
        min(others["low"].min(), others["value"].min()),
        max(others["high"].max(), others["value"].max()),
    )
    room = 0.08 * (high - low) or 0.01
    beyond = np.where(data["value"].between(low - room, high + room), "", " (off the scale)")
    data["label"] = [metric.format(place.score) + note for place, note in zip(places, beyond, strict=True)]
    data["tip"] = [f"{each.result.title}: {' to '.join(map(metric.format, each.spread))}" for each in places]
    single = len(verdict.comparison.fold_labels) == 1
    title = f"{metric.title}, {'with its 95% range' if single else 'from the lowest to the highest fold'}"
    return _intervals(
        data, (low - room, high + room), title if metric.higher_is_better else f"{title} (lower is better)"
    )


def gaps(verdict: Verdict) -> Chart:
    """Each encoder's gap to the best of them with its interval, over the shaded margin."""
    places, metric = verdict.rivals, verdict.metric
    against = [verdict.contrast(place, places[0]) for place in places]
    data = _rows(places)
    data[["value", "low", "high"]] = [(each.gap, each.low, each.high) for each in against]
    low, high = _gap_domain(data[[not place.unstable for place in places]], verdict.margin)
    data["label"] = [
        f"{metric.format(place.score)}  ·  {standing_of(verdict, place)}"
        + (", unstable" if place.unstable else ", off the scale" if each.gap > high else "")
        for place, each in zip(places, against, strict=True)
    ]
    data["tip"] = [
        f"Gap {metric.format(each.gap)}, from {metric.format(each.low)} to {metric.format(each.high)}"
        for each in against
    ]
    margin = alt.Chart({"values": [{"low": -verdict.margin, "high": verdict.margin, "value": 0}]})
    under = [
        margin.mark_rect(color=ACCENT, opacity=0.13).encode(x=alt.X("low:Q"), x2=alt.X2("high:Q")),
        margin.mark_rule(color=MUTED).encode(x=alt.X("value:Q")),
    ]
    return _intervals(data, (low, high), f"{metric.title} behind {places[0].result.title}", under)


def _gap_domain(stable: pd.DataFrame, margin: float) -> tuple[float, float]:
    """Return an axis that holds the margin, every stable gap and the usual intervals. A wild interval is cut."""
    lengths = (stable["high"] - stable["low"]).replace(np.inf, np.nan)
    usual = stable[lengths <= 3 * lengths[lengths > 0].median()]
    ends = np.concatenate([stable["value"], usual["low"], usual["high"], [-1.3 * margin, 1.3 * margin]])
    room = 0.03 * np.ptp(ends) or 0.01
    return ends.min() - room, ends.max() + room


def _grid(data: pd.DataFrame) -> Chart:
    """Cells with `encoder`, `across`, `label` and a `shade` from 0 (worst) to 1 (best)."""
    axis = alt.Axis(
        orient="top",
        labelAngle=0,
        labelExpr="split(datum.label, ' ')",
        labelBaseline="bottom",
        labelPadding=20,
        labelFlush=False,
        labelOverlap=False,
        ticks=False,
        domain=False,
    )
    base = alt.Chart(data).encode(
        x=alt.X("across:N", scale=in_data_order(data, "across"), title=None, axis=axis), y=rows_axis(data, "encoder")
    )
    shade = alt.Opacity("shade:Q", scale=alt.Scale(domain=(0, 1), range=(0.03, 0.55)), legend=None)
    cells = base.mark_rect(color=POSITIVE, width=alt.RelativeBandSize(0.97), height=alt.RelativeBandSize(0.92)).encode(
        opacity=shade
    )
    return (cells + base.mark_text(color=INK).encode(text=alt.Text("label:N"))).properties(height=alt.Step(ROW_HEIGHT))


def all_metrics(verdict: Verdict) -> Chart:
    return _grid(metric_grid(verdict))


def across(verdicts: Mapping[str, Verdict]) -> Chart:
    """Encoders against models or scalings. A star marks each column's leader."""
    first = next(iter(verdicts.values()))
    cells = [(name, place) for name, verdict in verdicts.items() for place in verdict.places]
    data = _rows([place for _, place in cells]).assign(across=[name for name, _ in cells])
    data["label"] = [
        first.metric.format(place.score) + (" ★" if place.standing == "leader" else "") for _, place in cells
    ]
    scores = np.array([place.score for _, place in cells])
    return _grid(data.assign(shade=shades(scores, first.metric, first.margin, len(cells))))


def paired(data: pd.DataFrame, title: str) -> Chart:
    """Two scores per row: fields `row`, `side` and `value`."""
    sides = list(dict.fromkeys(data["side"]))
    base = alt.Chart(data).encode(
        x=alt.X(
            "value:Q",
            title=title,
            scale=alt.Scale(zero=False, padding=16),
            axis=alt.Axis(tickCount=6, grid=True),
        ),
        y=rows_axis(data, "row"),
    )
    points = base.mark_point(size=110, filled=True, opacity=1).encode(
        color=alt.Color("side:N", scale=alt.Scale(domain=sides, range=[MUTED, ACCENT]), legend=legend(sides)),
        shape=alt.Shape("side:N", scale=alt.Scale(domain=sides, range=["diamond", "circle"]), legend=legend(sides)),
        tooltip=[alt.Tooltip("side:N", title=" "), alt.Tooltip("value:Q", title=title, format=".4~f")],
    )
    return (base.mark_line(color=MUTED, opacity=0.5).encode(detail=alt.Detail("row:N")) + points).properties(
        height=alt.Step(ROW_HEIGHT)
    )


def training_against_held_out(verdict: Verdict) -> Chart:
    metric = verdict.metric
    rows = [
        (place.result.title, side, score)
        for place in verdict.places
        for side, score in (
            ("Training rows", place.result.score(metric.id, verdict.threshold, "train")),
            ("Held-out rows", place.score),
        )
    ]
    return paired(pd.DataFrame(rows, columns=["row", "side", "value"]), metric.title)


def by_period(verdict: Verdict) -> Chart:
    metric, parts = verdict.metric, []
    by_place = np.array([place.result.fold_scores(metric.id, verdict.threshold) for place in verdict.places])
    for period, scores in enumerate(by_place.T, 1):
        shade = np.nan_to_num(shades(scores, metric, verdict.margin, len(scores)))
        labels = list(map(metric.format, scores))
        parts.append(_rows(verdict.places).assign(across=f"Period {period}", label=labels, shade=shade))
    return _grid(pd.concat(parts))


def bars(
    labels: Sequence[str],
    values: Sequence[float] | np.ndarray,
    title: str,
    number_format: str = ",.3~r",
    reaching: float | None = None,
) -> Chart:
    """The axis is never shorter than `reaching`, so that a trifle does not fill it."""
    scale = alt.Scale() if reaching is None else alt.Scale(domainMax=max(reaching, *values))
    data = pd.DataFrame({"row": labels, "value": values})
    colour = by_sign("datum.value < 0")
    base = alt.Chart(data).encode(y=rows_axis(data, "row"))
    drawn = base.mark_bar(cornerRadius=2).encode(
        x=alt.X("value:Q", title=title, scale=scale, axis=alt.Axis(format=number_format, tickCount=5)), color=colour
    )
    labelled = labels_at_right(base, alt.Text("value:Q", format=number_format))
    return (drawn + labelled).properties(height=alt.Step(ROW_HEIGHT))
