"""Every metric from one sort of the predictions. Each is pinned to scikit-learn's by a test."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np
from scipy import special

from encoders.arrays import Floats, Ints
from encoders.messages import unknown
from encoders.table.dataset import Target
from encoders.table.tags import Task

# Counts above each of these are kept, so that the threshold can move without training or rescoring.
THRESHOLDS = np.unique(
    np.round([*np.arange(1, 100) / 100, *np.arange(1, 100) / 1000, *special.expit(np.linspace(-12, 12, 121))], 9)
)
_SMALLEST = np.finfo(float).eps


def amount(value: float) -> str:
    """Return an amount with three digits, or with all of them before the point. It never has an exponent."""
    if abs(value) >= 99.95:
        return f"{value:,.0f}"
    return np.format_float_positional(value + 0.0, precision=3, fractional=False, trim="-")


def decimals_for(amounts: Iterable[float]) -> int:
    """Return the decimals that show three digits of the smallest amount, not counting those that are next to zero."""
    sizes = np.abs([each for each in amounts if np.isfinite(each) and each])
    if not len(sizes):
        return 0
    return min(max(2 - math.floor(math.log10(sizes[sizes > 1e-3 * np.median(sizes)].min())), 0), 12)


@dataclass(frozen=True)
class Metric:
    id: str
    title: str
    meaning: str
    margin: float = 0.005  # gaps smaller than this do not matter in practice
    higher_is_better: bool = True
    in_target_units: bool = False  # the margin is then a share of the leader's score
    decimals: int | None = field(default=None, compare=False)  # once the scores are known

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def perfect(self) -> float:
        return 1.0 if self.higher_is_better else 0.0

    def margin_at(self, leading_score: float) -> float:
        return self.margin * (leading_score if self.in_target_units else 1)

    def for_scores(self, scores: Iterable[float]) -> "Metric":
        """Return the same metric with the one number of decimals in which all these scores are written."""
        return replace(self, decimals=decimals_for(scores) if self.in_target_units else 3)

    def format(self, value: float) -> str:
        if np.isnan(value):
            return "n/a"
        if self.in_target_units and self.decimals is None:
            return amount(value)
        return f"{value:z,.{3 if self.decimals is None else self.decimals}f}"

    def change(self, before: float, after: float) -> str:
        """Return how a score moved, as it is written. A fall has a minus, whether or not that is better."""
        if self.format(before) == self.format(after):
            return "same"
        return f"{'+' if after > before else '-'}{self.gap_between(before, after)}"

    def with_change(self, before: float | None, after: float) -> str:
        """Return a chart's label: the score, and how it moved from the one before."""
        moved = "" if before is None else f"  ({self.change(before, after)})"
        return f"{self.format(after)}{moved}".replace("-", "−")

    def gap_between(self, first: float, second: float) -> str:
        """Return the gap between two scores as they are written, so that a reader's own subtraction agrees."""
        written = [Decimal(self.format(score).replace(",", "")) for score in (first, second)]
        gap = abs(written[0] - written[1])
        return f"{gap:,f}" if gap else f"less than {Decimal(1).scaleb(int(gap.as_tuple().exponent)):f}"


_LOG_LOSS = Metric("log_loss", "Log loss", "Punishes confident mistakes; lower is better.", higher_is_better=False)
_BRIER = Metric(
    "brier_score", "Brier score", "Squared error of the chances; lower is better.", 0.002, higher_is_better=False
)
_ACCURACY = Metric("accuracy", "Accuracy", "The share of rows classed correctly.")
_BALANCED = Metric("balanced_accuracy", "Balanced accuracy", "Accuracy with every class counting equally.")
_METRICS: dict[Task, tuple[Metric, ...]] = {
    "binary": (
        Metric(
            "roc_auc",
            "ROC AUC",
            "How often a row with the outcome scores above a row without it: 0.5 is a coin toss, 1 is perfect.",
        ),
        Metric("average_precision", "Average precision", "Precision averaged over all recall levels.", 0.01),
        _ACCURACY,
        _BALANCED,
        Metric("precision", "Precision", "The share of rows called positive that are positive.", 0.01),
        Metric("recall", "Recall", "The share of positive rows that are found.", 0.01),
        Metric("f1", "F1", "The harmonic mean of precision and recall.", 0.01),
        _LOG_LOSS,
        _BRIER,
        Metric("gini", "Gini", "Twice the ROC AUC, less 1.", 0.01),
        Metric("ks", "KS", "The widest gap between the two classes' score distributions.", 0.01),
    ),
    "multiclass": (
        Metric(
            "roc_auc_ovr",
            "ROC AUC",
            "How well each class is ranked against the rest, on average: 0.5 is chance.",
        ),
        Metric("average_precision", "Average precision", "Each class against the rest, on average.", 0.01),
        _ACCURACY,
        _BALANCED,
        Metric(
            "precision_macro",
            "Precision",
            "The share of each class's predictions that are right, on average.",
            0.01,
        ),
        Metric("recall_macro", "Recall", "The share of each class that is found, on average.", 0.01),
        Metric("f1_macro", "F1", "The harmonic mean of precision and recall, averaged over the classes.", 0.01),
        _LOG_LOSS,
        _BRIER,
    ),
    "regression": (
        Metric("r2", "R²", "The share of the target's variance that is explained: 0 is none, 1 is all."),
        Metric(
            "root_mean_squared_error",
            "RMSE",
            "Root mean squared error; lower is better.",
            0.01,
            higher_is_better=False,
            in_target_units=True,
        ),
        Metric(
            "mean_absolute_error",
            "MAE",
            "Mean absolute error; lower is better.",
            0.01,
            higher_is_better=False,
            in_target_units=True,
        ),
    ),
}


def metrics_for(task: Task) -> tuple[Metric, ...]:
    return _METRICS[task]


def metric_named(task: Task, name: str | None) -> Metric:
    """The task's first metric is its default."""
    known = {metric.id: metric for metric in _METRICS[task]}
    if name is not None and name not in known:
        raise unknown(f"metric for a {task} target called", name, known)
    return known[name] if name else _METRICS[task][0]


@dataclass(frozen=True, eq=False)
class Scores:
    """The scores of one set of predictions. A metric that these rows leave undefined is NaN."""

    fixed: dict[str, float]
    above: Ints | None = None  # per class column: negatives and positives in all, then above each threshold
    classes: Ints | None = None  # the multiclass confusion matrix

    def confusion(self, threshold: float) -> Ints:
        """Actual classes down, predicted across."""
        if self.classes is not None:
            return self.classes
        assert self.above is not None
        called = self.above[0, :, 1 + np.abs(THRESHOLDS - threshold).argmin()]
        return np.array([self.above[0, :, 0] - called, called]).T

    def score(self, metric: str, threshold: float = 0.5) -> float:
        if metric in self.fixed:
            return self.fixed[metric]
        confusion = self.confusion(threshold)
        right, actual, called = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)
        if metric == "accuracy":
            return float(right.sum() / actual.sum())
        if metric == "balanced_accuracy":
            return float(np.mean(right[actual > 0] / actual[actual > 0]))
        name, _, macro = metric.partition("_")
        per_class = right / np.maximum({"precision": called, "recall": actual, "f1": (actual + called) / 2}[name], 0.5)
        return float(per_class[actual + called > 0].mean() if macro else per_class[1])


def score_predictions(target: Target, predictions: Floats) -> Scores:
    truth = target.values
    if target.task == "regression":
        errors = predictions - truth
        squared, variance = float(errors @ errors / len(errors)), float(truth.var())
        r2 = 1 - squared / variance if np.ptp(truth) else np.nan
        return Scores({"r2": r2, "root_mean_squared_error": squared**0.5, "mean_absolute_error": np.abs(errors).mean()})

    if target.task == "binary":
        negatives, positives = _by_class(truth == 1, predictions)
        auc, precision, ks = _ranking(negatives, positives)
        right = (1 - negatives, positives)
        fixed = {"roc_auc": auc, "average_precision": precision, "gini": 2 * auc - 1, "ks": ks}
        fixed["log_loss"] = sum(_surprise(chances) for chances in right) / len(truth)
        fixed["brier_score"] = float(negatives @ negatives + (1 - positives) @ (1 - positives)) / len(truth)
        return Scores(fixed, _above(negatives, positives)[None])

    classes, count = truth.astype(int), len(target.classes)
    columns = [_by_class(classes == index, predictions[:, index]) for index in range(count)]
    ranked = [_ranking(*column) for column in columns if len(column[0]) and len(column[1])]
    auc, precision, _ = np.mean(ranked, axis=0) if ranked else (np.nan,) * 3
    fixed = {"roc_auc_ovr": auc, "average_precision": precision}
    fixed["log_loss"] = sum(_surprise(positives) for _, positives in columns) / len(truth)
    fixed["brier_score"] = float(((predictions - target.columns.T) ** 2).sum() / len(truth))
    confusion = np.bincount(classes * count + predictions.argmax(axis=1), minlength=count**2).reshape(count, count)
    return Scores(fixed, np.array([_above(*column) for column in columns]), confusion)


def _by_class(positive: np.ndarray, chances: Floats) -> tuple[Floats, Floats]:
    negatives, positives = chances.compress(~positive), chances.compress(positive)
    negatives.sort()
    positives.sort()
    return negatives, positives


def _surprise(chances: Floats) -> float:
    return -float(np.log(np.clip(chances, _SMALLEST, 1 - _SMALLEST)).sum())


def _ranking(negatives: Floats, positives: Floats) -> tuple[float, float, float]:
    """ROC AUC, average precision and KS, from each class's sorted scores."""
    if not len(negatives) or not len(positives):
        return np.nan, np.nan, np.nan
    lower = np.flatnonzero(np.append(True, positives[1:] != positives[:-1]))  # positives below each distinct score
    scores, tied = positives[lower], np.diff(lower, append=len(positives))
    below = np.searchsorted(negatives, scores, "left")
    not_above, ties = below.copy(), np.flatnonzero(negatives.take(below, mode="clip") == scores)
    not_above[ties] = np.searchsorted(negatives, scores[ties], "right")
    found, false = len(positives) - lower, len(negatives) - below
    auc = tied @ (below + not_above) / (2 * len(negatives) * len(positives))
    ks = max(
        (below / len(negatives) - lower / len(positives)).max(),
        ((lower + tied) / len(positives) - not_above / len(negatives)).max(),
    )
    return float(auc), float(tied @ (found / (found + false)) / len(positives)), float(ks)


def _above(negatives: Floats, positives: Floats) -> Ints:
    cuts = np.append(-1, THRESHOLDS)
    return np.array([len(each) - np.searchsorted(each, cuts, "right") for each in (negatives, positives)], np.int32)


def row_losses(target: Target, predictions: Floats) -> Floats:
    """Return each row's squared error, or its log loss. That is capped, so that one confident miss decides nothing."""
    if target.task == "regression":
        return (predictions - target.values) ** 2
    chances = np.column_stack([1 - predictions, predictions]) if target.task == "binary" else predictions
    return -np.log(np.maximum(chances[np.arange(len(chances)), target.values.astype(int)], 1e-3))
