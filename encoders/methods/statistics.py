"""Encoders that replace a level with how often it occurs, or with the mean target of its rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from encoders.arrays import Floats
from encoders.methods.codebook import LevelValues
from encoders.methods.entry import Encoder
from encoders.methods.sums import Sums, cross_fitted, level_sums
from encoders.methods.training import Training, TrainingColumn
from encoders.options import Option

_MIRROR_SLOPE, _MIRROR_CORRELATION = -10, -0.8


def count(column: TrainingColumn, training: Training) -> LevelValues:
    return LevelValues(column.counts[:, None], unseen=0)


def frequency(column: TrainingColumn, training: Training) -> LevelValues:
    return LevelValues(column.counts[:, None] / len(training.rows), unseen=0)


def target(column: TrainingColumn, training: Training) -> LevelValues:
    return cross_fitted(column, training, Sums.mean)


def _with_own_values(training: Training, sums: list[Sums], smoothing: float, own: Sequence[Floats]) -> LevelValues:
    books = np.array([each.mean(smoothing) for each in sums])
    return LevelValues(books.T[:-1], training.target.column_names, unseen=books[:, -1], training=np.array(own).T)


def leave_one_out(column: TrainingColumn, training: Training) -> LevelValues:
    if not training.for_linear_model:
        note = "Cross-fitted here: raw leave-one-out values reveal each row's label to a non-linear model."
        return _cross_fitted_mean(column, training, note)
    if training.groups is not None or training.dataset.times is not None:
        note = "Cross-fitted here: raw leave-one-out values would use a row's copies, its group or its future."
        return _cross_fitted_mean(column, training, note)
    sums, ranks, own = level_sums(column, training), column.ranks, []
    for each, outcome in zip(sums, training.target.columns, strict=True):
        share = (each.count > 1) / np.maximum(each.count - 1, 1)
        own.append(each.prior + (each.total.take(ranks) - (outcome - each.prior)) * share.take(ranks))
    if any(_mirrors(values, outcome) for values, outcome in zip(own, training.target.columns, strict=True)):
        note = "Cross-fitted where a column's levels hardly differ: raw leave-one-out values would mirror the target."
        return _cross_fitted_mean(column, training, note)
    return _with_own_values(training, sums, 0, own)


def _mirrors(values: Floats, outcome: Floats) -> bool:
    """Return whether the values fall as the target rises. An honest mean has a slope near 1, and these 1 - n."""
    centred = values - values.mean()
    return bool(centred @ (outcome - outcome.mean()) < _MIRROR_SLOPE * (centred @ centred))


def _cross_fitted_mean(column: TrainingColumn, training: Training, note: str) -> LevelValues:
    """Return means that are cross-fitted whatever the options say, since leaving a row out defines this encoder."""
    if not training.options.cross_fit:
        training = replace(training, options=replace(training.options, cross_fit=True))
    means, outcomes = target(column, training), training.target.columns
    # With so few rows that each fold holds one of a level, cross-fitting is leave-one-out again.
    if means.training is not None and min(map(_correlation, means.training.T, outcomes)) < _MIRROR_CORRELATION:
        note = "Too few rows to cross-fit: their values would mirror the target, so training rows get the overall mean."
        means = replace(means, training=np.tile(outcomes.mean(axis=1), (len(training.rows), 1)))
    return replace(means, note=note)


def _correlation(values: Floats, outcome: Floats) -> float:
    return float(np.corrcoef(values, outcome)[0, 1]) if np.ptp(values) and np.ptp(outcome) else 0.0


def catboost(column: TrainingColumn, training: Training, prior_weight: float) -> LevelValues:
    arrival, ticks = training.arrival
    ranks = column.ranks.astype(np.min_scalar_type(column.k))[arrival]  # narrow integers sort by radix
    by_level = np.argsort(ranks, kind="stable")
    rows, ranks, ticks = arrival[by_level], ranks[by_level], ticks[by_level]
    position = np.arange(len(rows))
    new_level = np.append(True, ranks[1:] != ranks[:-1])
    level_start = np.maximum.accumulate(position * new_level)
    tick_start = np.maximum.accumulate(position * (new_level | np.append(True, ticks[1:] != ticks[:-1])))
    sums, own = level_sums(column, training), []
    for each, outcome in zip(sums, training.target.columns, strict=True):
        running = np.append(0, np.cumsum(outcome[rows] - each.prior))
        values = np.empty(len(rows))
        values[rows] = (running[tick_start] - running[level_start]) / (tick_start - level_start + prior_weight)
        own.append(each.prior + values)
    return _with_own_values(training, sums, prior_weight, own)


def estimated_smoothing(sums: Sums) -> float:
    """Return the variance within levels over the variance between them, by moments (empirical Bayes)."""
    seen = sums.seen
    levels, rows = len(seen), seen.sum()
    if levels < 2 or levels == rows:
        return max(rows, 1)
    within = sums.scatter.sum() / (rows - levels)
    spread = (sums.total**2 / np.maximum(sums.count, 1)).sum() - sums.total.sum() ** 2 / rows
    between = (spread - (levels - 1) * within) / (rows - seen @ seen / rows)
    return rows if between * rows <= within else within / between


def m_estimate(column: TrainingColumn, training: Training, m: float) -> LevelValues:
    return cross_fitted(column, training, Sums.mean, tune=lambda sums: m or estimated_smoothing(sums))


ENTRIES = (
    Encoder(
        "count",
        "Count",
        "statistics",
        count,
        idea=(
            "Each level becomes the number of training rows that have it. "
            "Levels that are equally common become the same."
        ),
        formula=r"x = n_\ell",
        use="When being common or rare matters in itself, as with busy devices or popular products.",
        avoid="Balanced columns, where all counts are alike.",
    ),
    Encoder(
        "frequency",
        "Frequency",
        "statistics",
        frequency,
        idea="Each level becomes its share of the training rows. After scaling it is identical to count.",
        formula=r"x = n_\ell / n",
        use="As count, when tables of different sizes must be comparable.",
        avoid="Balanced columns, where all shares are alike.",
    ),
    Encoder(
        "target",
        "Target mean",
        "statistics",
        target,
        idea=(
            "Each level becomes the mean target of its rows. "
            "Training rows get the mean from other folds, so that none sees its own label."
        ),
        formula=r"x = s_\ell / n_\ell",
        use="Many levels that each have plenty of rows.",
        avoid="Rare levels, whose means are mostly noise: use the M-estimate.",
        uses_target=True,
    ),
    Encoder(
        "leave_one_out",
        "Leave-one-out",
        "statistics",
        leave_one_out,
        idea="A training row gets the mean target of the other rows of its level. New rows get the level's plain mean.",
        formula=r"x_i = (s_\ell - y_i) / (n_\ell - 1)",
        use="Seeing how a row's own target is kept out of its code. In practice the M-estimate is safer.",
        avoid=(
            "Columns with one dominant level or with equal means: the value then mirrors the row's own target. "
            "Such columns, models that are not linear, and downloads get it cross-fitted."
        ),
        uses_target=True,
    ),
    Encoder(
        "catboost",
        "CatBoost",
        "statistics",
        catboost,
        idea="A training row gets the running mean target of the earlier rows of its level. "
        "Rows arrive shuffled, or in time order, and the overall mean is the starting point.",
        formula=r"x_i = \frac{s_\ell^{<i} + a\,\bar y}{n_\ell^{<i} + a}",
        use="Many levels, and data that arrives over time.",
        avoid="Small tables, where the early rows' values are noisy.",
        uses_target=True,
        parameters=(Option("prior_weight", "Prior weight", 1.0, (0.1, 100)),),
    ),
    Encoder(
        "m_estimate",
        "M-estimate",
        "statistics",
        m_estimate,
        idea="The level's mean target is blended with the overall mean, as if m average rows were added. "
        "By default m is estimated from how much the levels really differ.",
        formula=r"x = \frac{s_\ell + m\,\bar y}{n_\ell + m}",
        use="The first target encoder to try, above all with rare levels.",
        avoid="When labels are not available at the time of encoding.",
        uses_target=True,
        parameters=(Option("m", "Smoothing m (0 is automatic)", 0.0, (0, 200)),),
    ),
)
