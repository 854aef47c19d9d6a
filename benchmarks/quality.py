"""Is the verdict honest on noise, and do the group encoders reach their published scores?"""

import joblib
import numpy as np
from scipy import stats

import encoders
from benchmarks.output import section
from benchmarks.replays import FILES, replay_figures
from benchmarks.tables import ELEVEN, REAL, noise
from encoders.insight.association import associations
from encoders.table.reading import read_table

_NOISE_TABLES = 200


def _on_noise(seed: int) -> tuple[bool, float, list[float]]:
    analysis = encoders.compare(noise(seed), "y", encoders=ELEVEN, jobs=1)
    searched = encoders.compare(noise(seed), "y", encoders="best_mix", repeats=1, jobs=1).verdict.leader.score
    p_values = [each.weighted.p_value for each in associations(analysis.tagged.dataset)]
    return any(place.standing == "behind" for place in analysis.verdict.places), searched, p_values


def on_noise() -> None:
    behind, searched, p_values = zip(
        *joblib.Parallel(-1)(map(joblib.delayed(_on_noise), range(_NOISE_TABLES))), strict=True
    )
    figures = {
        "Share of tables with any of 11 encoders behind": np.mean(behind),
        "Best mix's mean ROC AUC": np.mean(searched),
        "Share of association p-values under 0.05": np.mean(np.ravel(p_values) < 0.05),
        "Kolmogorov–Smirnov p that they are uniform": stats.kstest(np.ravel(p_values), "uniform").pvalue,
    }
    section(
        f"{_NOISE_TABLES} synthetic noise tables of 600 rows",
        [{"Figure": name, "Value": value} for name, value in figures.items()],
    )


def published() -> None:
    for name in ("clicks", "candles") if REAL.exists() else ():
        (figures,) = replay_figures(name, read_table(REAL / FILES[name]), None).values()
        section(f"Replay on {FILES[name]}", figures, 4)
