"""The charts that only Learn draws."""

import altair as alt
import pandas as pd

from encoders.methods.catalogue import CATALOGUE
from encoders.present.colours import ACCENT, INK, MUTED, NEGATIVE
from encoders.present.style import ROW_HEIGHT, Chart, rows_axis

_STANDINGS = {"Near the best": ACCENT, "Between": "#C3C7D1", "Behind": NEGATIVE}


def fitted_lines(rows: pd.DataFrame) -> Chart:
    """Fields `age`, `plan`, `spending` and `predicted`: a dot for each row, and a line for each plan."""
    base = alt.Chart(rows[["age", "plan", "spending", "predicted"]].astype({"plan": str})).encode(
        x=alt.X("age:Q", title="Age", scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=3, grid=False)),
        color=alt.Color(
            "plan:N",
            scale=alt.Scale(range=[ACCENT, NEGATIVE]),
            legend=alt.Legend(title=None, orient="top", symbolOpacity=1),
        ),
    )
    y = alt.Y("spending:Q", title="Spending", scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=4))
    return base.mark_circle(size=16, opacity=0.3).encode(y=y) + base.mark_line(strokeWidth=3).encode(y="predicted:Q")


def atlas_standings(summary: pd.DataFrame) -> Chart:
    """For each encoder, its tables by standing; then its near count and worst loss in words."""
    data = pd.DataFrame(
        {
            "encoder": [CATALOGUE[name].title for name in summary.index],
            "label": [f"{row.near} of {row.tables}" for row in summary.itertuples()],
            "worst": [f"{row.worst_loss:.3f}" for row in summary.itertuples()],
            "tip": [f"{row.worst_loss:.3f}, on {row.worst_table}" for row in summary.itertuples()],
        }
    )
    counts = (summary["near"], summary["tables"] - summary["near"] - summary["behind"], summary["behind"])
    parts = pd.concat(
        data.assign(standing=standing, place=place, share=(count / summary["tables"]).to_numpy())
        for place, (standing, count) in enumerate(zip(_STANDINGS, counts, strict=True))
    )
    y = rows_axis(data, "encoder")
    colours = alt.Scale(domain=list(_STANDINGS), range=list(_STANDINGS.values()))
    bars = (
        alt.Chart(parts)
        .mark_bar(height=alt.RelativeBandSize(0.72))
        .encode(
            y=y,
            x=alt.X(
                "share:Q",
                title="Share of the tables",
                scale=alt.Scale(domain=(0, 1)),
                axis=alt.Axis(format="%", tickCount=4),
            ),
            color=alt.Color(
                "standing:N",
                scale=colours,
                legend=alt.Legend(title=None, orient="top", labelLimit=260, columnPadding=6),
            ),
            order="place:Q",
            tooltip=[alt.Tooltip("encoder:N", title="Encoder"), alt.Tooltip("tip:N", title="Worst loss")],
        )
    )
    columns = []
    for field, title, offset in (("label", "Near", 14), ("worst", "Worst loss", 84)):
        cells = alt.Chart(data).mark_text(align="left", dx=offset, color=INK).encode(y=y, text=f"{field}:N")
        heading = alt.Chart(pd.DataFrame({"title": [title]})).mark_text(align="left", dx=offset, color=MUTED)
        columns += [
            each.encode(x=alt.value("width")) for each in (cells, heading.encode(y=alt.value(-10), text="title:N"))
        ]
    return alt.layer(bars, *columns).properties(height=alt.Step(ROW_HEIGHT))
