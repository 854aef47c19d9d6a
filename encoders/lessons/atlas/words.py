"""What follows from the atlas, in sentences that are computed from its figures."""

import pandas as pd

from encoders.experiment.metrics import metric_named
from encoders.lessons.atlas import results
from encoders.lessons.atlas.results import LEVEL_BANDS, losses, summary, tables
from encoders.messages import listing
from encoders.methods.catalogue import CATALOGUE

MODEL_NAMES = {"logistic": "a linear model", "lightgbm": "boosting", "knn": "nearest neighbours"}
_NEAR = f"within {metric_named('binary', None).margin} of the best"


def _on_every_table(model: str, band: str | None = None) -> pd.DataFrame:
    """An encoder that skipped a table may have skipped the hard one, so it cannot be called best."""
    found = summary(model, band)
    return found[found["tables"] == found["tables"].max()]


def _most_often_near() -> str:
    parts = []
    for model, name in MODEL_NAMES.items():
        best = next(_on_every_table(model).itertuples())
        parts.append(f"{CATALOGUE[best.Index].title} under {name} ({best.near} of {best.tables} tables)")
    return f"Of the encoders that ran on every table, none is {_NEAR} more often than {listing(parts)}."


def _cost_of_a_poor_choice() -> str:
    worst = losses().groupby(["model", "table"])["loss"].max()
    costs = worst.groupby("model").median().sort_values(ascending=False)
    listed = listing(f"{cost:.3f} under {MODEL_NAMES[model]}" for model, cost in costs.items())
    most = MODEL_NAMES[costs.index[0]]
    return f"The choice matters most under {most}: on the median table, the worst encoder loses {listed}."


def _what_levels_change() -> str:
    few, many = (_on_every_table("logistic", band)["mean_loss"] for band in ("few", "many"))
    start = (
        f"Under a linear model, One-hot loses {few['one_hot']:.3f} on average where columns have "
        f"{LEVEL_BANDS['few'].lower()}, and {many['one_hot']:.3f} with {LEVEL_BANDS['many'].lower()}"
    )
    if many["one_hot"] == many.min():
        return f"{start}, where none that ran on all those tables loses less."
    return f"{start}, where {CATALOGUE[many.idxmin()].title} loses least, {many.min():.3f}."


def conclusions() -> list[str]:
    return [_most_often_near(), _cost_of_a_poor_choice(), _what_levels_change()]


def record(encoder: str) -> str | None:
    """How often one encoder was near the best under each model, if the atlas has it."""
    rows = losses()[losses()["encoder"] == encoder]
    if rows.empty:
        return None
    near = rows.groupby("model")["near"].sum()
    listed = listing(f"{near[model]} under {name}" for model, name in MODEL_NAMES.items())
    return f"Of {rows['table'].nunique()} real tables, it came {_NEAR} on {listed}."


def method() -> str:
    return (
        f"{len(tables())} public tables, each cut to at most {results.MOST_ROWS:,} random rows; "
        f"{len(results.FOLD_COLUMNS)} folds, once; ROC AUC for classes and R² for amounts. "
        "One encoder takes all categorical columns. The models are logistic or ridge regression, LightGBM and "
        "nearest neighbours. Models and encoders have their default settings, except that the language model keeps "
        f"{results.LANGUAGE_COMPONENTS} components. An encoder is left out of a table whose target it does not take, "
        f"or where it would make over {results.MOST_DENSE_COLUMNS:,} dense columns. "
        f"Near means a mean score {_NEAR}. That is Compare's margin, but Compare calls a tie only when the gap's whole "
        "interval lies within it. Behind is Compare's own test on the folds. The best of so many is partly lucky, so "
        "losses are a little overstated. "
        "On more rows, rare levels are less rare and the order may change."
    )
