"""The atlas: which encoders win on twenty real tables. `python -m benchmarks.atlas` records its two CSV files."""

from functools import cache
from pathlib import Path

import altair as alt
import pandas as pd

from encoders.experiment.metrics import metric_named
from encoders.messages import listing
from encoders.methods.catalogue import CATALOGUE
from encoders.present.colours import ACCENT, MUTED
from encoders.present.style import ROW_HEIGHT, Chart, labels_at_right, rows_axis

FOLDER = Path(__file__).with_name("recorded")
MODELS = {"logistic": "a linear model", "lightgbm": "boosting", "knn": "nearest neighbours"}
MOST_ROWS, MOST_DENSE_COLUMNS, LANGUAGE_COMPONENTS = 4_000, 2_000, 100  # these keep the run short
FOLDS = [f"fold_{number}" for number in range(1, 6)]
BANDS = {"few": "Up to 10 levels", "some": "11 to 100 levels", "many": "Over 100 levels"}
NEAR = metric_named("binary", None).margin
METHOD = (
    f"Each public table is cut to at most {MOST_ROWS:,} random rows and scored on {len(FOLDS)} folds, in ROC AUC for "
    "classes and R² for amounts. One encoder takes all categorical columns. The models are logistic or ridge "
    "regression, LightGBM and nearest neighbours. All settings are the defaults, except that the language model keeps "
    f"{LANGUAGE_COMPONENTS} components. An encoder skips a table whose target it does not take, or where it would make "
    f"over {MOST_DENSE_COLUMNS:,} dense columns. It may have skipped the hard one, so it is listed last. "
    "The best of so many is partly lucky, so losses are a little overstated. "
    "On more rows, rare levels are less rare and the order may change."
)


def tables() -> pd.DataFrame:
    """Return a row for each table, with its `band` by the column that has the most levels."""
    described = pd.read_csv(FOLDER / "atlas_tables.csv")
    return described.assign(band=pd.cut(described["most_levels"], [0, 10, 100, float("inf")], labels=list(BANDS)))


@cache
def losses() -> pd.DataFrame:
    """Return each encoder's `loss` against the best one, for each table and model, and whether it is `near` that."""
    rows = pd.read_csv(FOLDER / "atlas_scores.csv").dropna(subset=FOLDS).merge(tables()[["table", "band"]])
    rows["score"] = rows[FOLDS].mean(axis=1)
    rows["loss"] = rows.groupby(["table", "model"])["score"].transform("max") - rows["score"]
    return rows.assign(near=rows["loss"] <= NEAR)


def standings(model: str, band: str | None = None) -> pd.DataFrame:
    """Return for each encoder on how many tables it ran and was near the best, and its worst loss.

    Those that ran on every table come first, and among them those that were near the best most often.
    """
    rows = losses()[losses()["model"] == model]
    rows = rows[rows["band"] == band] if band else rows
    by_encoder = rows.sort_values("loss").groupby("encoder")
    found = by_encoder.agg(
        tables=("loss", "size"), near=("near", "sum"), worst_loss=("loss", "max"), worst_table=("table", "last")
    )
    # Of two encoders that make the same columns, rounding lets the catalogue's first come first.
    found = found.loc[[name for name in CATALOGUE if name in found.index]].round(3)
    found["title"] = [CATALOGUE[name].title for name in found.index]
    found["complete"] = found["tables"] == rows["table"].nunique()
    return found.sort_values(["complete", "near", "worst_loss"], ascending=[False, False, True])


def conclusions(found: pd.DataFrame, model: str) -> list[str]:
    """Return what follows from these standings: a headline, then further sentences."""
    complete, one_hot = found[found["complete"]], found.loc["one_hot"]
    top, riskiest = complete.iloc[0], complete.loc[complete["worst_loss"].idxmax()]
    safest = complete.loc[complete["worst_loss"].idxmin()]
    leaders = listing(complete.loc[complete["near"] == top["near"], "title"], 3)
    return [
        f"Under {MODELS[model]}, {leaders} came within {NEAR} of the best most often: "
        f"on {top['near']} of {top['tables']} tables.",
        f"One-hot came that near on {one_hot['near']}, and lost {one_hot['worst_loss']:.3f} at worst.",
        f"Of the encoders that ran on all these tables, {safest['title']} has the smallest worst loss, "
        f"{safest['worst_loss']:.3f}, and {riskiest['title']} the largest, {riskiest['worst_loss']:.3f}.",
    ]


def record(encoder: str) -> str:
    """Return a sentence on how often this encoder was near the best under each model."""
    rows = losses()[losses()["encoder"] == encoder]
    near = rows.groupby("model")["near"].sum()
    listed = listing(f"{near[model]} under {name}" for model, name in MODELS.items())
    return f"Of {rows['table'].nunique()} real tables, it came within {NEAR} of the best on {listed}."


def chart(found: pd.DataFrame) -> Chart:
    """Return a bar for each encoder's tables, coloured as far as it was near the best, and its figures beside it."""
    data = found.assign(label=[f"{row.near} of {row.tables}  ·  {row.worst_loss:.3f}" for row in found.itertuples()])
    base = alt.Chart(data).encode(y=rows_axis(data, "title"), tooltip=alt.Tooltip("worst_table:N", title="Worst on"))
    axis = alt.Axis(orient="top", tickMinStep=1, tickCount=5, format="d")
    bars = base.mark_bar(height=alt.RelativeBandSize(0.72), color=ACCENT)
    ran = bars.encode(x=alt.X("tables:Q", title=None, axis=axis), color=alt.value(f"{MUTED}40"))
    labels = labels_at_right(base)
    return alt.layer(ran, bars.encode(x="near:Q"), labels).properties(height=alt.Step(ROW_HEIGHT))
