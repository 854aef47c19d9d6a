"""What a table of predictions comes to."""

import numpy as np
import pyarrow as pa


def lowest_median_highest(predictions: pa.Table) -> list[float]:
    return np.quantile(predictions["prediction"], (0, 0.5, 1)).tolist()


def rows_above(predictions: pa.Table, threshold: float) -> int:
    return int(np.count_nonzero(predictions["probability"].to_numpy() > threshold))


def rows_by_class(predictions: pa.Table) -> dict[object, int]:
    """The commonest first."""
    counts = sorted(predictions["prediction"].value_counts().to_pylist(), key=lambda each: -each["counts"])
    return {each["values"]: each["counts"] for each in counts}
