"""Scores that are read side by side, rounded so that a reader's own subtraction comes out right."""

from collections.abc import Iterable
from decimal import Decimal
from math import floor, log10

from encoders.experiment.metrics import Metric
from encoders.insight.contrast import Contrast


def decimals_for(metric: Metric, scores: Iterable[float]) -> int:
    """Three digits of the smallest amount; otherwise three decimals, or four where all scores are tiny."""
    sizes = [abs(score) for score in scores if abs(score) > 0] or [1.0]
    if metric.in_target_units:
        return min(max(2 - floor(log10(min(sizes))), 0), 12)
    return 4 if max(sizes) < 0.0095 else 3


def written(score: float, decimals: int) -> str:
    return f"{score:z,.{decimals}f}"


def change(before: float, after: float, decimals: int) -> float:
    """Between the scores as they are written."""
    return round(after, decimals) - round(before, decimals)


def gap_text(contrast: Contrast) -> str:
    """The size of a gap, as the difference of its two scores' printed values unless those are equal."""
    metric, scores = contrast.metric, (contrast.score, contrast.rival_score)
    first, second = (Decimal(metric.format(score).replace(",", "")) for score in scores)
    return f"{abs(first - second):,f}" if first != second else metric.format(abs(contrast.gap))
