"""Random intercepts from per-level sums: the models that category_encoders fits on rows with statsmodels."""

import numpy as np
from scipy import optimize, special

from encoders.arrays import Floats
from encoders.methods.sums import Sums

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(12)
_WEIGHTS /= _WEIGHTS.sum()
_INTERCEPT_PRECISION = 1 / 2**2  # statsmodels' priors: sd 2 on the intercept, sd 1 on the levels' log sd
_HIGHEST_LOG_SD = 2  # levels that separate the classes would otherwise spread without end
_MOST_STEPS = 1_000


def _shows_nothing(sums: Sums) -> bool:
    return len(sums.seen) < 2 or len(sums.seen) == sums.count.sum() or sums.variance == 0


def _weighted_residuals(sums: Sums, ratio: float) -> tuple[Floats, Floats]:
    weights, means = sums.count / (1 + sums.count * ratio), sums.mean() - sums.prior
    return weights, means - weights @ means / weights.sum()


def variance_ratio(sums: Sums) -> float:
    """Return the variance between levels over the variance within them, by REML."""
    if _shows_nothing(sums):
        return 0.0
    within = sums.scatter.sum()

    def deviance(log_ratio: float) -> float:
        weights, residuals = _weighted_residuals(sums, np.exp(log_ratio))
        spread = (sums.count.sum() - 1) * np.log(within + weights @ residuals**2 + 1e-300)
        return spread + np.log1p(sums.count * np.exp(log_ratio)).sum() + np.log(weights.sum())

    return np.exp(optimize.minimize_scalar(deviance, bounds=(-20, 20), method="bounded").x)


def linear_effects(sums: Sums, ratio: float) -> Floats:
    """Return the best linear unbiased predictions of the levels' effects."""
    if not len(sums.seen):
        return np.zeros(len(sums.count))
    weights, residuals = _weighted_residuals(sums, ratio)
    return ratio * weights * residuals


class _Posterior:
    """Mean-field variational Bayes for a logistic model. Levels with equal sums are solved once."""

    def __init__(self, sums: Sums) -> None:
        pairs = (sums.count + 1j * np.round(sums.total + sums.count * sums.prior))[sums.count > 0]
        kinds, self.kind_of, self.copies = np.unique(pairs, return_inverse=True, return_counts=True)
        self.count, self.events = kinds.real, kinds.imag
        self.intercept, self.intercept_variance = special.logit(sums.prior), 0.0
        self.mean, self.variance = np.zeros(len(kinds)), 1 / (1 + self.count * sums.variance)

    def settle(self, precision: float) -> "_Posterior":
        """Take Newton steps for the levels and the intercept together, until they settle."""
        for taken in range(_MOST_STEPS):
            pace = 1.0 if taken < 10 else 0.5 if taken < 40 else 0.15  # levels of one class can oscillate
            spread = np.sqrt(self.variance + self.intercept_variance)
            rate = special.expit((self.intercept + self.mean)[:, None] + spread[:, None] * _NODES)
            slope = self.events - self.count * (rate @ _WEIGHTS)
            curve = self.count * (rate * (1 - rate) @ _WEIGHTS)
            firmness = precision + curve
            self.variance *= (self.variance * firmness) ** (-0.8 * pace)
            self.intercept_variance = 1 / (_INTERCEPT_PRECISION + self.copies @ curve)
            own = (slope - precision * self.mean) / firmness
            pull = self.copies @ (slope - curve * own) - _INTERCEPT_PRECISION * self.intercept
            shared = pull / (_INTERCEPT_PRECISION + self.copies @ (curve * precision / firmness))
            step = own - curve * shared / firmness
            longest = max(np.abs(step).max(), abs(shared), np.abs(self.variance * firmness - 1).max())
            self.intercept += pace * shared / max(longest, 1)
            self.mean += pace * step / max(longest, 1)
            if longest < 1e-4:
                return self
        raise RuntimeError("The mixed model did not converge.")


def level_precision(sums: Sums) -> float:
    """Return one over the variance of the levels' log odds, which is infinite where the levels show nothing."""
    if _shows_nothing(sums):
        return np.inf
    posterior, levels = _Posterior(sums), len(sums.seen)

    def precision(log_sd: float) -> float:
        return np.exp(2 * (1 / (2 * (levels + max(log_sd, 0)) + 1) - log_sd))

    def imbalance(log_sd: float) -> float:
        posterior.settle(precision(log_sd))
        return precision(log_sd) * (posterior.copies @ (posterior.mean**2 + posterior.variance)) - levels - log_sd

    low, high = -1.0, 0.0
    while imbalance(low) < 0:
        low, high = low - 1, low
    while imbalance(high) > 0:
        if high >= _HIGHEST_LOG_SD:
            return precision(high)
        low, high = high, high + 1
    return precision(optimize.brentq(imbalance, low, high, xtol=1e-3))


def logistic_effects(sums: Sums, precision: float) -> Floats:
    effects = np.zeros(len(sums.count))
    if np.isfinite(precision) and len(sums.seen) and 1e-12 < sums.prior < 1 - 1e-12:
        posterior = _Posterior(sums).settle(precision)
        effects[sums.count > 0] = posterior.mean[posterior.kind_of]
    return effects
