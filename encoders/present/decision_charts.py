"""Charts for deciding with a model, in Altair: what drives it, what it finds, and what acting on it is worth."""

import altair as alt
import pandas as pd

from encoders.experiment.comparison import Result
from encoders.experiment.metrics import decimals_for
from encoders.insight import decisions
from encoders.insight.importance import Importance
from encoders.insight.profiles import Profile
from encoders.present.colours import ACCENT, INK, MUTED
from encoders.present.plain_words import names_together
from encoders.present.style import ROW_HEIGHT, Chart, labels_at_right, legend, rows_axis
from encoders.table.tags import Task

_HEIGHT = 280


def _share_axis() -> alt.Axis:
    return alt.Axis(format="~%", tickCount=5, grid=True)


def _diagonal(start: float, end: float) -> Chart:
    ends = pd.DataFrame({"x": [start, end], "y": [start, end]})
    return (
        alt.Chart(ends).mark_line(color=MUTED, strokeWidth=1, strokeDash=[4, 4]).encode(x=alt.X("x:Q"), y=alt.Y("y:Q"))
    )


def gains(result: Result, output: int = 0, of_negatives: bool = False) -> Chart:
    data = decisions.gains(result, output, of_negatives).set_axis(["x", "y"], axis=1)
    base = alt.Chart(data).encode(
        x=alt.X("x:Q", title="Rows taken, likeliest first", axis=_share_axis()),
        y=alt.Y("y:Q", title="Share of the class found", axis=_share_axis()),
        tooltip=[alt.Tooltip("x:Q", title="Taken", format=".0%"), alt.Tooltip("y:Q", title="Found", format=".0%")],
    )
    top = base.transform_filter(alt.datum.x == decisions.TOP_SHARE)
    label = top.mark_text(align="left", dx=10, dy=10, color=INK).encode(text=alt.Text("y:Q", format=".0%"))
    line, dot = base.mark_line(color=ACCENT, strokeWidth=3), top.mark_circle(size=110, color=ACCENT, opacity=1)
    return alt.layer(line, _diagonal(0, 1), dot, label).properties(height=_HEIGHT)


def calibration(result: Result, output: int = 0) -> Chart:
    return predicted_against_actual(decisions.calibration(result, output), "binary")


def predicted_against_actual(groups: pd.DataFrame, task: Task) -> Chart:
    """Return the mean `predicted` outcome of each group of rows against its `actual` one."""
    of_amounts, scale = task == "regression", alt.Scale(zero=task != "regression")
    axis, shown = (alt.Axis(tickCount=5), ",.4~r") if of_amounts else (_share_axis(), ".1%")
    drawn = (
        alt.Chart(groups[["predicted", "actual"]].set_axis(["x", "y"], axis=1))
        .mark_line(color=ACCENT, point=alt.OverlayMarkDef(color=ACCENT, size=70))
        .encode(
            x=alt.X("x:Q", title="Mean prediction" if of_amounts else "Predicted chance", axis=axis, scale=scale),
            y=alt.Y("y:Q", title="Actual mean" if of_amounts else "Actual share", axis=axis, scale=scale),
            tooltip=[
                alt.Tooltip("x:Q", title="Predicted", format=shown),
                alt.Tooltip("y:Q", title="Actual", format=shown),
            ],
        )
    )
    values = groups[["predicted", "actual"]].to_numpy()
    return alt.layer(drawn, _diagonal(values.min() if of_amounts else 0, values.max())).properties(height=_HEIGHT)


def predicted_and_actual(groups: pd.DataFrame, task: Task) -> Chart:
    """Return a pair of dots for each period, range or level in `Evaluation.by`."""
    data = groups.melt(["group", "rows"], ["predicted", "actual"], "kind")
    axis = alt.Axis(tickCount=5, grid=True) if task == "regression" else _share_axis()
    base = alt.Chart(data).encode(
        y=rows_axis(data, "group", 170), x=alt.X("value:Q", title=None, axis=axis, scale=alt.Scale(zero=False))
    )
    kinds = ["predicted", "actual"]
    dots = base.mark_point(size=110, filled=True, opacity=0.9).encode(
        color=alt.Color("kind:N", scale=alt.Scale(domain=kinds, range=[ACCENT, INK]), legend=legend(kinds)),
        shape=alt.Shape("kind:N", scale=alt.Scale(domain=kinds, range=["circle", "diamond"])),
    )
    return (base.mark_line(color=MUTED).encode(detail="group:N") + dots).properties(height=alt.Step(ROW_HEIGHT))


def worth(found: decisions.Worth, rows_name: str) -> Chart:
    """Return the net gain by the share of rows acted on, with a dot at the share that is advised."""
    data = found.curve.assign(net=found.nets)
    lowest = max(data["net"].min(), -data["net"].max() / 2)  # a deep loss at the far end would flatten the peak
    x = alt.X("acted:Q", title=f"Share of {rows_name} acted on", axis=_share_axis())
    y = alt.Y(
        "net:Q",
        title="Net gain",
        axis=alt.Axis(tickCount=5),
        scale=alt.Scale(domain=[lowest, 1.08 * data["net"].max()]),
    )
    tooltip = [alt.Tooltip("acted:Q", title="Acted on", format=".0%"), alt.Tooltip("net:Q", title="Net", format=",.0f")]
    line = alt.Chart(data).mark_line(color=ACCENT, strokeWidth=3, clip=True).encode(x=x, y=y, tooltip=tooltip)
    dot = alt.Chart(data.iloc[[found.chosen]]).mark_circle(size=150, color=INK, opacity=1, clip=True).encode(x=x, y=y)
    return (line + dot).properties(height=_HEIGHT)


def importance(found: Importance, most: int = 12) -> Chart:
    """A bar for each column, or for several that overlap. It is pale where the column is not clearly needed."""
    rows = [(names_together(column), column.loss, column.matters) for column in found.leading[:most]]
    data = pd.DataFrame(rows, columns=["column", "loss", "matters"]).dropna()
    data["label"] = data["loss"].map(found.metric.format).str.replace("-", "−")
    # A trifle must not fill the axis.
    scale = alt.Scale(domain=(0, max(data["loss"].max(), 4 * found.metric.margin_at(found.score))), clamp=True)
    title = f"Loss in {found.metric.title} when shuffled"
    base = alt.Chart(data).encode(y=rows_axis(data, "column", 260), tooltip=alt.Tooltip("column:N", title=" "))
    bars = base.mark_bar(color=ACCENT, cornerRadiusEnd=3, height=alt.RelativeBandSize(0.7)).encode(
        x=alt.X("loss:Q", title=title, scale=scale, axis=alt.Axis(tickCount=4, grid=True)),
        opacity=alt.condition("datum.matters", alt.value(0.95), alt.value(0.35)),
    )
    labels = labels_at_right(base)
    return (bars + labels).properties(height=alt.Step(ROW_HEIGHT))


def profile(found: Profile, title: str) -> Chart:
    """The target in each large group of a column, and a line at its overall value."""
    data = pd.DataFrame([(each.name, each.rows, each.mean) for each in found.groups], columns=["name", "rows", "mean"])
    amounts = f",.{decimals_for([data['mean'].abs().max()])}f"
    shown = amounts if found.about is None else ".0%" if data["mean"].max() >= 0.1 else ".1%"
    base = alt.Chart(data).encode(y=rows_axis(data, "name", 170))
    bars = base.mark_bar(color=ACCENT, opacity=0.7, cornerRadiusEnd=3, height=alt.RelativeBandSize(0.7)).encode(
        x=alt.X("mean:Q", title=title, axis=alt.Axis(format=shown, tickCount=4)),
        tooltip=[alt.Tooltip("name:N", title=" "), alt.Tooltip("rows:Q", title="Rows", format=",")],
    )
    labels = labels_at_right(base, alt.Text("mean:Q", format=shown))
    overall = alt.Chart(pd.DataFrame({"mean": [found.overall]})).mark_rule(color=INK, strokeDash=[4, 4])
    return (bars + labels + overall.encode(x=alt.X("mean:Q"))).properties(height=alt.Step(ROW_HEIGHT))
