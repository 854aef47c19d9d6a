"""Accounts of the encoders that count rows or sum up the target."""

import numpy as np
from scipy import special

from encoders.lessons.arithmetic.row import Account, Row, number, numbers
from encoders.methods import mixed_model
from encoders.methods.statistics import estimated_smoothing
from encoders.methods.target_scores import james_stein_shrinkage, percentile_ranks
from encoders.methods.tree import best_depth, leaves_by_depth


def _targets(row: Row) -> str:
    added = f"{numbers(row.y[row.same], ' + ')} = {number(row.total)}"
    return f"{row.level} is in n = {row.n} of the rows. Their targets: {added}"


def _overall(row: Row) -> str:
    return f"The overall mean: {number(row.y.sum())} / {len(row.y)} = {number(row.prior)}"


def _smoothed(total: float, rows: int, prior: float, m: float) -> str:
    return f"({number(total)} + {number(m)} × {number(prior)}) / ({rows} + {number(m)})"


def _log_odds(row: Row, rate: float) -> str:
    return f"ln({number(rate)} / {number(1 - rate)}) − ln({number(row.prior)} / {number(1 - row.prior)})"


def _count(row: Row) -> list[str]:
    return [
        f"The rows with {row.level}: {numbers(np.flatnonzero(row.same) + 1)}.",
        f"One for each: {' + '.join(['1'] * row.n)}",
    ]


def _leave_one_out(row: Row) -> list[str]:
    if row.n == 1:
        return [_targets(row), f"With no other row, it gets the overall mean: {number(row.y.sum())} / {len(row.y)}"]
    own = number(row.y[row.row])
    return [_targets(row), f"Take out this row's own target: ({number(row.total)} − {own}) / ({row.n} − 1)"]


def _catboost(row: Row) -> list[str]:
    arrival = row.training.arrival[0].tolist()
    earlier = [other for other in arrival[: arrival.index(row.row)] if row.same[other]]
    return [
        f"Shuffled, the rows arrive as {numbers(other + 1 for other in arrival)}.",
        f"Earlier rows with {row.level}: {numbers(other + 1 for other in earlier) or 'none'}.",
        _overall(row),
        _smoothed(row.y[earlier].sum(), len(earlier), row.prior, row.parameters["prior_weight"]),
    ]


def _m_estimate(row: Row) -> list[str]:
    m = row.parameters["m"] or estimated_smoothing(row.sums)
    chosen = [] if row.parameters["m"] else [f"The levels' spread suggests m = {number(m)}."]
    return [_targets(row), _overall(row), *chosen, _smoothed(row.total, row.n, row.prior, m)]


def _ordered_target(row: Row) -> list[str]:
    means = row.sums.mean()[: row.k].round(9)
    listed = ", ".join(f"{name} {number(mean)}" for mean, name in sorted(zip(means, row.column.names, strict=True)))
    lower, tied = (means < means[row.rank]).sum(), (means == means[row.rank]).sum() - 1
    return [f"Levels by mean target: {listed}.", f"Those below {row.level}, and half of its ties: {lower} + {tied} / 2"]


def _woe(row: Row) -> list[str]:
    m = row.parameters["smoothing"]
    rate = (row.total + m * row.prior) / (row.n + m)
    smoothed = f"p = {_smoothed(row.total, row.n, row.prior, m)} = {number(rate)}"
    return [_targets(row), _overall(row), smoothed, _log_odds(row, rate)]


def _count_target(row: Row) -> list[str]:
    midpoint, smoothing, mean = row.parameters["midpoint"], row.parameters["smoothing"], row.total / row.n
    trust = special.expit((row.n - midpoint) / smoothing)
    rate = trust * mean + (1 - trust) * row.prior
    return [
        _targets(row),
        _overall(row),
        f"w = 1 / (1 + exp(({midpoint} − {row.n}) / {number(smoothing)})) = {number(trust)}",
        f"p = {number(trust)} × {number(mean)} + {number(1 - trust)} × {number(row.prior)} = {number(rate)}",
        _log_odds(row, rate),
    ]


def _tree(row: Row) -> list[str]:
    depth = row.parameters["depth"] or best_depth(row.column, row.training)
    ordinal = bool(row.column.feature.ranked)
    leaves = leaves_by_depth(row.sums, depth, keep_order=ordinal)[-1]
    targets = row.y[np.isin(row.column.ranks, next(leaf for leaf in leaves if row.rank in leaf))]
    drawn = " | ".join(", ".join(row.column.names[rank] for rank in leaf) for leaf in leaves)
    return [
        f"The levels stand {'in their order' if ordinal else 'by mean target'}, and the tree has depth {depth}.",
        f"Each cut removes the most squared error, which leaves {drawn}.",
        f"The mean target in the leaf of {row.level}: ({numbers(targets, ' + ')}) / {len(targets)}",
    ]


def _james_stein(row: Row) -> list[str]:
    pull = james_stein_shrinkage(row.sums)[row.rank]
    within, overall = number(row.sums.scatter[row.rank] / max(row.n - 1, 1)), number(row.sums.variance)
    return [
        _targets(row),
        f"The targets' variance is {within} within {row.level}, and {overall} overall.",
        f"B = {within} / ({within} + {overall}) × {max(row.k - 3, 0)}/{max(row.k - 1, 1)} = {number(pull)}",
        f"{number(1 - pull)} × {number(row.total / row.n)} + {number(pull)} × {number(row.prior)}",
    ]


def _percentile_rank(row: Row) -> list[str]:
    ranks = percentile_ranks(row.y[None, :])[0]
    return [
        f"As percentile ranks, the targets are {numbers(ranks)}.",
        f"For {row.level}: ({numbers(ranks[row.same], ' + ')}) / {row.n}",
    ]


def _quantiles(row: Row, *shares: float) -> list[str]:
    m, lines, blends = number(row.parameters["m"]), [], []
    for share in shares:
        own, overall = number(np.quantile(row.y[row.same], share)), number(np.quantile(row.y, share))
        lines.append(f"The {share:.0%} quantile of {numbers(row.y[row.same])} is {own}; of all rows it is {overall}.")
        blends.append(f"({row.n} × {own} + {m} × {overall}) / ({row.n} + {m})")
    return [*lines, ", ".join(blends)]


def _glmm(row: Row) -> list[str]:
    return _linear_effect(row) if row.training.target.task == "regression" else _logistic_effect(row)


def _linear_effect(row: Row) -> list[str]:
    ratio, counts, means = mixed_model.variance_ratio(row.sums), row.column.counts, row.sums.mean()[: row.k]
    intercept = np.average(means, weights=counts / (1 + counts * ratio))
    kept = f"{row.n} × {ratio:.4f} / (1 + {row.n} × {ratio:.4f})"
    return [
        _targets(row),
        f"The fit has the intercept {number(intercept)}, and a variance between levels {ratio:.4f} times that within.",
        f"Part of the level's distance is kept: {kept} × ({number(means[row.rank])} − {number(intercept)})",
    ]


def _logistic_effect(row: Row) -> list[str]:
    variance = 1 / mixed_model.level_precision(row.sums)
    if variance == 0:
        return [_targets(row), "The levels cannot be told from noise, so every effect is the same: 0"]
    expected = number(row.total - row.values[0] / variance)  # the fit has no closed form; this holds where it stops
    return [
        _targets(row),
        f"The fit settles on a variance of {number(variance)} between levels, and expects {expected} positives here.",
        f"The effect is the variance times the surprise: {number(variance)} × ({number(row.total)} − {expected})",
    ]


ACCOUNTS: dict[str, Account] = {
    "count": _count,
    "frequency": lambda row: [f"{row.level} is in {row.n} of {len(row.y)} rows.", f"{row.n} / {len(row.y)}"],
    "target": lambda row: [_targets(row), f"{number(row.total)} / {row.n}"],
    "leave_one_out": _leave_one_out,
    "catboost": _catboost,
    "m_estimate": _m_estimate,
    "ordered_target": _ordered_target,
    "woe": _woe,
    "count_target": _count_target,
    "james_stein": _james_stein,
    "percentile_rank": _percentile_rank,
    "quantile": lambda row: _quantiles(row, row.parameters["quantile"]),
    "summary": lambda row: _quantiles(row, row.parameters["lower"], row.parameters["upper"]),
    "glmm": _glmm,
    "tree": _tree,
}
