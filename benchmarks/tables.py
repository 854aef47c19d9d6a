"""Tables to measure on: synthetic ones of any shape, and the real ones where a folder of them is given."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

REAL = Path(os.environ.get("REAL_TABLES", Path(__file__).parents[2] / "shared" / "data"))


def synthetic(
    rows: int, levels: tuple[int, ...] = (3, 6, 12, 20), numbers: int = 6, task: str = "binary", seed: int = 0
) -> pd.DataFrame:
    """Skewed categorical columns and numeric ones with a few gaps, all of which matter."""
    random, signal, columns = np.random.default_rng(seed), np.zeros(rows), {}
    for index, count in enumerate(levels):
        shares = 1 / np.arange(1, count + 1) ** 0.7
        codes = random.choice(count, rows, p=shares / shares.sum())
        columns[f"category_{index}"] = np.array([f"level_{code}" for code in range(count)], dtype=object)[codes]
        signal += random.normal(0, 1.2 / np.sqrt(len(levels)), count)[codes]
    for index in range(numbers):
        values = random.normal(size=rows)
        signal += values * random.normal(0, 1 / np.sqrt(numbers))
        columns[f"number_{index}"] = np.where(
            random.random(rows) < 0.03 * (index % 3 == 0), np.nan, (50 + 10 * values).round(2)
        )
    noisy = signal + random.normal(size=rows)
    targets = {
        "binary": (random.random(rows) < expit(signal - signal.mean() - 1)).astype(int),
        "multiclass": np.array(["bronze", "silver", "gold"])[np.digitize(noisy, np.quantile(noisy, [0.5, 0.8]))],
        "regression": noisy.round(4),
    }
    return pd.DataFrame(columns | {"target": targets[task]})


def noise(seed: int, rows: int = 600) -> pd.DataFrame:
    table = synthetic(rows, (3, 8, 40), 2, seed=seed).drop(columns="target")
    return table.assign(y=np.random.default_rng([seed, 1]).integers(2, size=rows))


ELEVEN = (
    "label",
    "ordinal",
    "helmert",
    "one_hot",
    "binary",
    "gray",
    "hashing",
    "count",
    "target",
    "leave_one_out",
    "catboost",
)  # compared on noise
