"""Encoders that score a level by more than its mean target: ranks, odds, quantiles and shrinkage."""

import numpy as np
import pandas as pd
from scipy import special

from encoders.arrays import Floats, Ints
from encoders.methods import mixed_model
from encoders.methods.codebook import LevelValues
from encoders.methods.entry import Encoder
from encoders.methods.sums import Sums, as_codes, cross_fitted
from encoders.methods.training import Training, TrainingColumn
from encoders.options import Option


def ordered_target(column: TrainingColumn, training: Training) -> LevelValues:
    highest = np.count_nonzero(column.counts) - 1

    def ranks(sums: Sums) -> Floats:
        means = np.round((sums.mean() - sums.prior) / (np.sqrt(sums.variance) or 1), 10)  # so that ties are exact
        ascending = np.sort(means[sums.count > 0])
        rank = (np.searchsorted(ascending, means, "left") + np.searchsorted(ascending, means, "right") - 1) / 2
        # An inner part meets fewer levels; stretching keeps its ranks on the codebook's scale.
        return rank * highest / max(len(ascending) - 1, 1)

    return cross_fitted(column, training, ranks)


def weight_of_evidence(sums: Sums, smoothing: float) -> Floats:
    # The added rows have the overall rate. Adding one of each class would make rare levels look
    # hundreds of times riskier when positives are rare.
    if not 0 < sums.prior < 1:
        return np.zeros(len(sums.count))
    return special.logit(sums.mean(smoothing)) - special.logit(sums.prior)


def woe(column: TrainingColumn, training: Training, smoothing: float) -> LevelValues:
    return cross_fitted(column, training, lambda sums: weight_of_evidence(sums, smoothing))


def count_target(column: TrainingColumn, training: Training, midpoint: int, smoothing: float) -> LevelValues:
    def evidence(sums: Sums) -> Floats:
        if not 0 < sums.prior < 1:
            return np.zeros(len(sums.count))
        trust = (sums.count - midpoint) / smoothing
        events = np.rint(sums.mean() * sums.count)
        rows = np.maximum(sums.count, 1)
        evidence = _log_lift(events / rows, sums.prior, trust)
        if training.target.task == "binary":
            evidence -= _log_lift((rows - events) / rows, 1 - sums.prior, trust)
        return np.where(sums.count > 0, evidence, 0)

    return cross_fitted(column, training, evidence)


def _log_lift(shares: Floats, prior: float, trust: Floats) -> Floats:
    """Return ln(blend / prior), in logarithms throughout: a large level would round the prior's weight to zero."""
    own = special.xlogy(1, shares / prior) + special.log_expit(trust)
    return np.logaddexp(own, special.log_expit(-trust))


def james_stein_shrinkage(sums: Sums) -> Floats:
    within, levels = sums.scatter / np.maximum(sums.count - 1, 1), len(sums.seen)
    return within / (sums.variance + within + 1e-300) * max(levels - 3, 0) / max(levels - 1, 1)


def james_stein(column: TrainingColumn, training: Training) -> LevelValues:
    def shrunk(sums: Sums) -> Floats:
        return sums.mean() - james_stein_shrinkage(sums) * (sums.mean() - sums.prior)

    return cross_fitted(column, training, shrunk)


def percentile_ranks(outcomes: Floats) -> Floats:
    """Return ranks along each row from 0 to 100, with ties averaged."""
    return (pd.DataFrame(outcomes.T).rank().to_numpy().T - 1) * 100 / max(outcomes.shape[1] - 1, 1)


def percentile_rank(column: TrainingColumn, training: Training) -> LevelValues:
    if "percentiles" not in training.memo:
        training.memo["percentiles"] = percentile_ranks(training.target.columns)
    return cross_fitted(column, training, Sums.mean, training.memo["percentiles"])


def quantile(column: TrainingColumn, training: Training, quantile: float, m: float) -> LevelValues:
    part_of, sources = training.inner
    outcome, ranks = training.target.values, column.ranks
    order = np.lexsort((outcome, ranks))

    def smoothed(rows: Ints) -> Floats:
        values, counts = outcome[rows], np.bincount(ranks[rows], minlength=column.k + 1)
        position = np.cumsum(counts) - counts + quantile * np.maximum(counts - 1, 0)
        own = np.interp(position, np.arange(len(values)), values)
        prior, counts[-1] = np.quantile(values, quantile), 0
        return prior + (own - prior) * counts / np.maximum(counts + m, 1e-300)

    book = smoothed(order)
    learned = [order[source[part_of[order]]] for source in sources] if training.options.cross_fit else []
    by_part = [smoothed(rows) if len(rows) else np.full(len(book), book[-1]) for rows in learned]
    return as_codes(training, book[None, :], np.array([by_part]), part_of * len(book) + ranks)


def summary(column: TrainingColumn, training: Training, lower: float, upper: float, m: float) -> LevelValues:
    low, high = quantile(column, training, lower, m), quantile(column, training, upper, m)
    return LevelValues(
        np.hstack([low.values, high.values]),
        [f"{100 * lower:g}", f"{100 * upper:g}"],
        unseen=np.hstack([np.asarray(low.unseen), np.asarray(high.unseen)]),
        training=None if low.training is None or high.training is None else np.hstack([low.training, high.training]),
    )


def glmm(column: TrainingColumn, training: Training) -> LevelValues:
    if training.target.task == "regression":
        return cross_fitted(column, training, mixed_model.linear_effects, tune=mixed_model.variance_ratio)
    return cross_fitted(column, training, mixed_model.logistic_effects, tune=mixed_model.level_precision)


ENTRIES = (
    Encoder(
        "ordered_target",
        "Ordered by target",
        "statistics",
        ordered_target,
        idea=(
            "Levels are ranked from 0 up by their mean target. "
            "This keeps the order of the means and drops their distances."
        ),
        formula=r"x = \text{rank of } \bar y_\ell \text{ among the levels}",
        use="Giving a nominal column a useful order.",
        avoid="Rare levels, and means that are unevenly spaced.",
        uses_target=True,
    ),
    Encoder(
        "woe",
        "Weight of evidence",
        "statistics",
        woe,
        idea=(
            "Each level becomes its log odds of the positive class, less the overall log odds. "
            "Above zero means more positives than usual."
        ),
        formula=r"x = \ln\frac{p_\ell}{1-p_\ell} - \ln\frac{\bar y}{1-\bar y}, "
        r"\quad p_\ell = \frac{s_\ell + m\,\bar y}{n_\ell + m}",
        use="Logistic regression and credit scorecards: it is already on the model's scale.",
        avoid="Continuous targets, and very rare levels without more smoothing.",
        uses_target=True,
        tasks=("binary", "multiclass"),
        parameters=(Option("smoothing", "Smoothing m", 2.0, (0.1, 200)),),
    ),
    Encoder(
        "count_target",
        "Count-target",
        "statistics",
        count_target,
        idea=(
            "Each level becomes its log odds less the overall log odds, trusted more as its rows pass a set count. "
            "With several classes, each column is the log of the class's share over its overall share."
        ),
        formula=r"x = \ln\frac{p_\ell}{1-p_\ell} - \ln\frac{\bar y}{1-\bar y}, "
        r"\quad p_\ell = w\,\bar y_\ell + (1-w)\,\bar y, \quad w = \frac{1}{1 + e^{(a - n_\ell)/b}}",
        use="Id-like columns, where levels with a handful of rows should say almost nothing.",
        avoid="Large levels that hold one class only: their values grow with their rows and dwarf the rest.",
        uses_target=True,
        tasks=("binary", "multiclass"),
        parameters=(
            Option("midpoint", "Rows for half trust, a", 20, (1, 200)),
            Option("smoothing", "Smoothing b", 10.0, (0.1, 200)),
        ),
    ),
    Encoder(
        "james_stein",
        "James–Stein",
        "statistics",
        james_stein,
        idea=(
            "The level's mean target is pulled toward the overall mean. "
            "The more the target varies within the level, the harder the pull."
        ),
        formula=r"x = (1-B)\,\bar y_\ell + B\,\bar y, "
        r"\quad B = \frac{\sigma_\ell^2}{\sigma_\ell^2 + \sigma^2}\cdot\frac{k-3}{k-1}",
        use="A roughly normal target, with no parameter to tune.",
        avoid="Rare levels: one whose few rows happen to agree is not shrunk at all.",
        uses_target=True,
    ),
    Encoder(
        "percentile_rank",
        "Percentile rank",
        "statistics",
        percentile_rank,
        idea=(
            "Targets become percentile ranks from 0 to 100, and each level gets its rows' mean rank. "
            "Outliers cannot drag it."
        ),
        formula=r"x = \frac{1}{n_\ell}\sum_{i \in \ell} 100\,\frac{\text{rank}(y_i) - 1}{n - 1}",
        use="Heavy-tailed targets such as returns.",
        avoid="Classes, where it only rescales the target mean.",
        uses_target=True,
    ),
    Encoder(
        "quantile",
        "Quantile",
        "statistics",
        quantile,
        idea=(
            "Each level becomes a quantile of its targets, the median by default. "
            "It is blended with the overall quantile."
        ),
        formula=r"x = \frac{n_\ell\,q_\ell + m\,q}{n_\ell + m}",
        use="Skewed amounts, judged by mean absolute error.",
        avoid="Classes, for which it has no meaning.",
        uses_target=True,
        tasks=("regression",),
        parameters=(Option("quantile", "Quantile", 0.5, (0.0, 1.0)), Option("m", "Smoothing m", 1.0, (0, 200))),
    ),
    Encoder(
        "summary",
        "Summary",
        "statistics",
        summary,
        idea=(
            "Each level becomes a low and a high quantile of its targets, the quartiles by default. "
            "Together they tell where the level lies and how widely it spreads."
        ),
        formula=r"x_p = \frac{n_\ell\,q_{\ell,p} + m\,q_p}{n_\ell + m}, \quad p = 0.25,\ 0.75",
        use="Amounts whose spread differs between levels, as prices do between districts.",
        avoid="Classes, and rare levels, whose two quantiles are nearly the same.",
        width_text="2",
        width=lambda k, **_: 2,
        uses_target=True,
        tasks=("regression",),
        parameters=(
            Option("lower", "Lower quantile", 0.25, (0.0, 0.45)),
            Option("upper", "Upper quantile", 0.75, (0.5, 1.0)),
            Option("m", "Smoothing m", 1.0, (0, 200)),
        ),
    ),
    Encoder(
        "glmm",
        "Mixed model (GLMM)",
        "statistics",
        glmm,
        idea=(
            "Each level becomes its random intercept in a mixed model. "
            "The model itself decides how far to shrink rare levels."
        ),
        formula=r"g(\mathrm{E}\,y) = \beta + u_\ell, \quad u_\ell \sim N(0, \tau^2), \quad x = \hat u_\ell",
        use="Many levels of very different sizes.",
        avoid="When time is short: the M-estimate comes close.",
        uses_target=True,
        slow=True,
    ),
)
