"""Are the search and the association test honest on noise?"""

import joblib
import numpy as np
from scipy import stats

import encoders
from benchmarks.output import section
from benchmarks.tables import noise
from encoders.insight.association import associations

_NOISE_TABLES = 200


def _on_noise(seed: int) -> tuple[float, list[float]]:
    analysis = encoders.compare(noise(seed), "y", encoders="best_mix", repeats=1, jobs=1)
    p_values = [each.weighted.p_value for each in associations(analysis.tagged.dataset)]
    return analysis.verdict.leader.score, p_values


def on_noise() -> None:
    searched, p_values = zip(*joblib.Parallel(-1)(map(joblib.delayed(_on_noise), range(_NOISE_TABLES))), strict=True)
    figures = {
        "Best mix's mean ROC AUC": np.mean(searched),
        "Share of association p-values under 0.05": np.mean(np.ravel(p_values) < 0.05),
        "Kolmogorov–Smirnov p that they are uniform": stats.kstest(np.ravel(p_values), "uniform").pvalue,
    }
    section(
        f"{_NOISE_TABLES} synthetic noise tables of 600 rows",
        [{"Figure": name, "Value": value} for name, value in figures.items()],
    )
