"""What a file's predictions come to, and how well they did, in words."""

import numpy as np
import pandas as pd
import pyarrow as pa

from encoders.experiment.metrics import amount, metric_named
from encoders.messages import listing, quote, quoted
from encoders.model.evaluation import Evaluation
from encoders.model.outcome import Outcome


def describe_predictions(outcome: Outcome, predictions: pa.Table) -> str:
    rows = outcome.rows(predictions.num_rows)
    if outcome.task == "regression":
        low, middle, high = map(amount, np.quantile(predictions["prediction"], (0, 0.5, 1)))
        spread = low if low == high else f"{middle} at the median, and runs from {low} to {high}"
        return f"For {rows}, the predicted {outcome.title} is {spread}."
    if outcome.task == "binary":
        called = np.count_nonzero(predictions["probability"].to_numpy() > outcome.threshold)
        return (
            f"For {called:,} of {rows} ({called / predictions.num_rows:.1%}), the {outcome.quantity()} "
            f"is above {100 * outcome.threshold:g}%."
        )
    counts = sorted(predictions["prediction"].value_counts().to_pylist(), key=lambda each: -each["counts"])
    shares = listing(f"{quote(each['values'])} for {each['counts']:,}" for each in counts)
    return f"Of {rows}, {outcome.title} is predicted to be {shares}."


def describe_evaluation(found: Evaluation) -> str:
    """Return the main metric against its promise, and the mean prediction against what happened."""
    outcome, groups = found.outcome, found.calibration
    metric = metric_named(outcome.task, None)
    promise = (
        f", where the comparison promised {metric.format(found.promised[metric.id])}"
        if metric.id in found.promised
        else ""
    )
    score = f"On {outcome.rows(found.rows)}, {metric.title} is {metric.format(found.scores[metric.id])}{promise}."
    if stops := dict.fromkeys(each.column for each in found.notes if each.severity == "stop"):
        score = f"Changes in {quoted(stops)} would stop these rows from being predicted, so check those first. {score}"
    predicted, actual = (np.average(groups[name], weights=groups["rows"]) for name in ("predicted", "actual"))
    if outcome.task == "regression":
        return f"{score} The mean prediction is {amount(predicted)}, and the actual mean is {amount(actual)}."
    if outcome.task == "binary":
        return f"{score} The mean {outcome.quantity()} is {predicted:.1%}, and it came true for {actual:.1%}."
    return f"{score} The model expected to be right for {predicted:.1%} of them, and was for {actual:.1%}."


def groups_to_read(found: Evaluation, column: str) -> pd.DataFrame:
    """Return `Evaluation.by` with the main metric alone."""
    assert found.by is not None
    metric = metric_named(found.outcome.task, None)
    shown = found.by[["group", "rows", "predicted", "actual", metric.id]]
    return shown.set_axis([f"By {column}", "Rows", "Predicted", "Actual", metric.title], axis=1)
