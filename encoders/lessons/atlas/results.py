"""The atlas's fold scores, judged as a comparison's are."""

from functools import cache
from pathlib import Path

import pandas as pd

from encoders.experiment.comparison import Result
from encoders.experiment.metrics import metric_named
from encoders.experiment.models.catalogue import ModelKind
from encoders.insight.contrast import Evidence
from encoders.methods.catalogue import CATALOGUE

FOLDER = Path(__file__).parent
MODELS: tuple[ModelKind, ...] = ("logistic", "lightgbm", "knn")
MOST_ROWS, MOST_DENSE_COLUMNS, LANGUAGE_COMPONENTS = 4_000, 2_000, 100  # what keeps the run to half an hour
FOLD_COLUMNS = [f"fold_{number}" for number in range(1, 6)]
LEVEL_BANDS = {"few": "Up to 10 levels", "some": "11 to 100 levels", "many": "Over 100 levels"}


def tables() -> pd.DataFrame:
    """With each table's band, by its column with the most levels."""
    described = pd.read_csv(FOLDER / "tables.csv")
    return described.assign(band=pd.cut(described["most_levels"], [0, 10, 100, float("inf")], labels=list(LEVEL_BANDS)))


def scores() -> pd.DataFrame:
    return pd.read_csv(FOLDER / "scores.csv")


@cache
def losses() -> pd.DataFrame:
    """A row for each table, model and encoder that applies, with its `loss` against the best encoder there.

    It is `near` the best if that loss is within the margin, which is less than the verdict asks of a tie.
    """
    rows = scores().dropna(subset=FOLD_COLUMNS).merge(tables()[["table", "task", "band"]])
    rows["score"] = rows[FOLD_COLUMNS].mean(axis=1)
    rows["loss"] = rows.groupby(["table", "model"])["score"].transform("max") - rows["score"]
    return rows.assign(near=rows["loss"] <= [metric_named(task, None).margin for task in rows["task"]])


@cache
def standings(model: str) -> pd.DataFrame:
    """One model's losses, and whether the verdict's test calls each clearly `behind`."""
    rows = losses()[losses()["model"] == model]
    return rows.assign(behind=pd.concat(_behind(rivals) for _, rivals in rows.groupby("table")))


def _behind(rivals: pd.DataFrame) -> pd.Series:
    metric, names = metric_named(rivals["task"].iloc[0], None), rivals["encoder"].tolist()
    evidence = Evidence(
        metric,
        scores=dict(zip(names, rivals["score"], strict=True)),
        draws=dict(zip(names, rivals[FOLD_COLUMNS].to_numpy(), strict=True)),
        test_to_train=1 / (len(FOLD_COLUMNS) - 1),
        contenders=names,
        margin=metric.margin,
    )
    entries = [CATALOGUE[name] for name in names]
    results = [Result(entry.id, entry.title, entry.family, entry.uses_target, "ok") for entry in entries]
    best = evidence.ranked(results)[0]
    return pd.Series([evidence.contrast(result, best).outcome == "behind" for result in results], rivals.index)


def summary(model: str, band: str | None = None) -> pd.DataFrame:
    """By encoder, the most often near the best first: on how many tables it ran, was near or behind, and its losses."""
    rows = standings(model)
    rows = rows[rows["band"] == band] if band else rows
    by_encoder = rows.sort_values("loss").groupby("encoder")
    found = by_encoder.agg(
        tables=("loss", "size"),
        near=("near", "sum"),
        behind=("behind", "sum"),
        mean_loss=("loss", "mean"),
        worst_loss=("loss", "max"),
        worst_table=("table", "last"),
    )
    # Rounded, so that of two encoders that make the same columns the catalogue's first comes first.
    found = found.assign(near_share=found["near"] / found["tables"], mean_loss=found["mean_loss"].round(3))
    found = found.loc[[name for name in CATALOGUE if name in found.index]]
    return found.sort_values(["near_share", "mean_loss"], ascending=[False, True])
