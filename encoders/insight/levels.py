"""A column's levels, each with its rows and its target."""

import numpy as np
import pandas as pd
from scipy import special

from encoders.arrays import Ints
from encoders.insight.profiles import information_values
from encoders.methods.codebook import Codebook
from encoders.methods.sums import level_sums
from encoders.methods.target_scores import weight_of_evidence
from encoders.methods.training import Training
from encoders.table.dataset import Dataset, Feature


def level_table(dataset: Dataset, feature: Feature) -> pd.DataFrame:
    """Rows and mean target per level, indexed by level code. Of several classes, the last is shown."""
    counts = np.bincount(feature.codes, minlength=feature.size)
    table = pd.DataFrame({"Level": feature.labels, "Rows": counts})
    if dataset.target:
        totals = np.bincount(feature.codes, dataset.target.columns[-1], feature.size)
        table["Target"] = totals / np.where(counts, counts, np.nan)
    return table[(counts > 0) | (np.arange(feature.size) < feature.ranked)]


def point_table(dataset: Dataset, book: Codebook) -> pd.DataFrame:
    """Return the rows and the mean target at each point of a curve or a grid. A row between knots is shared out."""
    _, points, shares = book.locate(dataset, slice(None))
    points = points.reshape(dataset.rows, -1)
    shares = np.ones(points.shape) if shares is None else shares
    table = pd.DataFrame({"Rows": np.bincount(points.ravel(), shares.ravel(), len(book.counts))})
    if dataset.target:
        totals = np.bincount(points.ravel(), (shares * dataset.target.columns[-1][:, None]).ravel(), len(table))
        table["Target"] = totals / table["Rows"].where(table["Rows"] > 0)
    return table


def evidence_table(training: Training, name: str, smoothing: float) -> pd.DataFrame:
    """A credit analyst's table. Events are the positive class, or the last of several."""
    column = training.column(name)
    sums = level_sums(column, training)[-1]
    rows, rate, weights = sums.count[:-1], sums.mean()[:-1], weight_of_evidence(sums, smoothing)[:-1]
    events: Ints = np.round(rate * rows).astype(int)
    plain = special.logit(events / np.where(rows, rows, np.nan))
    table = {
        "Level": column.names,
        "Rows": rows.astype(int),
        "Events": events,
        "Non-events": rows.astype(int) - events,
        "Event rate": np.where(rows, rate, np.nan),
        "ln(p / (1 − p))": np.where(np.isfinite(plain), plain, np.nan),
        "Weight of evidence": weights,
        "Information value": information_values(sums, smoothing)[:-1],
    }
    return pd.DataFrame(table)
