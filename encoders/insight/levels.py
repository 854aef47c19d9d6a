"""A column's levels, knots, cells or words, each with its rows and its mean target."""

import numpy as np
import pandas as pd
from scipy import sparse, special

from encoders.arrays import Floats, Ints, Matrix
from encoders.experiment.design import Lookup
from encoders.insight.profiles import information_values
from encoders.methods.axes import numbers_of, without_far_outliers
from encoders.methods.codebook import Codebook
from encoders.methods.sums import level_sums
from encoders.methods.target_scores import weight_of_evidence
from encoders.methods.training import Training
from encoders.table.dataset import Dataset, Feature

FEWEST_ROWS = 5  # in a cell that is drawn
_CELLS_ACROSS, _MOST_CELLS, _MOST_TEXTS = (24, 48, 96), 2_000, 20_000


def level_table(dataset: Dataset, feature: Feature) -> pd.DataFrame:
    """Return rows and mean target per level, indexed by level code. Of several classes, the last is shown."""
    counts = np.bincount(feature.codes, minlength=feature.size)
    table = pd.DataFrame({"Level": feature.labels, "Rows": counts})
    if dataset.target:
        totals = np.bincount(feature.codes, dataset.target.columns[-1], feature.size)
        table["Target"] = totals / np.where(counts, counts, np.nan)
    return table[(counts > 0) | (np.arange(feature.size) < feature.ranked)]


def point_table(dataset: Dataset, book: Codebook) -> pd.DataFrame:
    """Return the rows and the mean target at each point of a curve or a grid. A row between knots is shared out.

    For a curve, `Number` is the mean of those rows' numbers, which lies inside of an outermost knot.
    """
    _, points, shares = book.locate(dataset, slice(None))
    identity = sparse.eye_array(len(book.counts), format="csr")
    membership = Lookup(identity, points, shares).spelled_out()
    numbers = {"Number": np.nan_to_num(numbers_of(dataset, *book.sources))} if len(book.sources) == 1 else {}
    return _means(dataset, membership, **numbers)


def word_table(dataset: Dataset, book: Codebook) -> pd.DataFrame:
    """Return the rows that hold each word of a text's codebook, and their mean target."""
    sample = dataset.sample(_MOST_TEXTS)
    return _means(sample, Lookup.of(book, sample).spelled_out() > 0).set_axis(book.suffixes)[:-1]


def _means(dataset: Dataset, membership: Matrix, **more: Floats) -> pd.DataFrame:
    """Return the size and the means of each group. `membership` has a row per row and a column per group."""
    rows = pd.Series(membership.sum(axis=0))
    values = more | ({"Target": dataset.target.columns[-1]} if dataset.target else {})
    return pd.DataFrame({"Rows": rows} | {name: each @ membership / rows for name, each in values.items()})


def nested_cells(dataset: Dataset, sources: tuple[str, ...]) -> pd.DataFrame:
    """Return the edges, rows and mean target of two numbers' cells, from coarse to fine, where rows allow."""
    x, y = (numbers_of(dataset, name) for name in sources)
    (left, right), (bottom, top) = without_far_outliers(x), without_far_outliers(y)
    inside = (left <= x) & (x <= right) & (bottom <= y) & (y <= top)
    target = pd.Series(dataset.target.columns[-1][inside] if dataset.target else x[inside])
    layers: list[pd.DataFrame] = []
    for size in _CELLS_ACROSS:
        width, height = (right - left) / size, (top - bottom) / size
        lefts = left + width * np.minimum((x[inside] - left) // width, size - 1)
        bottoms = bottom + height * np.minimum((y[inside] - bottom) // height, size - 1)
        layer = target.groupby([lefts, bottoms]).agg(Rows="size", Target="mean").reset_index(names=["left", "bottom"])
        layer = layer.assign(right=layer["left"] + width, top=layer["bottom"] + height)
        fewest = FEWEST_ROWS if layers else min(dataset.rows // 2_000, FEWEST_ROWS)  # a small table has no fuller cells
        layers.append(layer[layer["Rows"] >= fewest].nlargest(_MOST_CELLS, "Rows"))
    return pd.concat(layers) if dataset.target else layers[0].drop(columns="Target")


def evidence_table(training: Training, name: str, smoothing: float) -> pd.DataFrame:
    """Return a credit analyst's table. Events are the positive class, or the last of several."""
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
