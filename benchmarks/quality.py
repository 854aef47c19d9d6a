"""Is the verdict honest on noise, does the search pay, and do the group encoders reach their published scores?"""

from typing import Any

import joblib
import numpy as np
import skrub
from scipy import stats
from sklearn.linear_model import LogisticRegression

import encoders
from benchmarks.output import section
from benchmarks.peers import Peer
from benchmarks.replays import FILES, replay_figures
from benchmarks.tables import ELEVEN, REAL, noise
from encoders.insight.association import associations
from encoders.table.reading import read_bytes, read_table
from encoders.work.opening import open_table
from sample_data import SAMPLES

_NOISE_TABLES = 200
_BINARY_FILES = (
    "credit_risk_dataset.csv",
    "amazon_access_train.csv",
    "talkingdata_train_sample.csv",
    "titanic_train.csv",
)
_BINARY_FILES_TOO = ("adult.data", "bank-additional.csv", "german.data")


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


def best_mix() -> None:
    tables: list[tuple[Any, dict[str, Any]]] = [
        (read_table(REAL / name), {}) for name in (*_BINARY_FILES, *_BINARY_FILES_TOO) if REAL.exists()
    ]
    samples = [SAMPLES[name] for name in ("titanic", "adult", "german_credit", "wisconsin")]
    tables += [(read_bytes(sample.content(), f"sample {sample.file_name}"), sample.tags) for sample in samples]
    rows = []
    for table, tags in tables:
        eighteen = encoders.compare(table, encoders=["study", "thermometer"], repeats=1, jobs=1, **tags)
        analysis = encoders.compare(table, encoders=["one_hot", "best_mix"], repeats=1, jobs=1, **tags)
        places = {place.result.id: place for place in analysis.verdict.places}
        tagged, recipe = open_table(table, repeats=1, **tags)
        peer = Peer(tagged.dataset.frame(), tagged, recipe.settings)
        peer.inputs = peer.inputs.astype(dict.fromkeys(peer.categorical, "category"))  # or skrub reads codes as numbers
        rows.append(
            {
                "Table": table.name,
                "One-hot": places["one_hot"].score,
                "Best mix": places["best_mix"].score,
                "Its standing": places["best_mix"].standing,
                "skrub": peer.score_pipeline(skrub.tabular_pipeline(LogisticRegression(max_iter=1_000)), -1),
                "Time against 18 encoders": f"{analysis.comparison.seconds / eighteen.comparison.seconds:.1f}×",
            }
        )
    means = {name: np.mean([row[name] for row in rows]) for name in ("One-hot", "Best mix", "skrub")}
    section("Best mix, held-out ROC AUC, 5 folds", [*rows, {"Table": "Mean", **means}], 4)
    if REAL.exists():
        print(
            "\nMean gain over one-hot on the first three: "
            f"**{np.mean([row['Best mix'] - row['One-hot'] for row in rows[:3]]):.4f}**."
        )


def published() -> None:
    for name in ("clicks", "candles") if REAL.exists() else ():
        (figures,) = replay_figures(name, read_table(REAL / FILES[name]), None).values()
        section(f"Replay on {FILES[name]}", figures, 4)
