"""How strongly the cells of a grid of scores are coloured."""

import numpy as np
import pandas as pd

from encoders.arrays import Floats
from encoders.experiment.metrics import Metric, metrics_for
from encoders.insight.verdict import Verdict


def shades(scores: Floats, metric: Metric, margin: float, among: int) -> Floats:
    """From 0 (worst of the first `among`) to 1. Differences within a few margins stay faint, as noise should."""
    scores = metric.sign * scores
    best = np.nanmax(scores[:among], initial=-np.inf)
    spread = float(best - np.nanmin(scores[:among], initial=np.inf))
    return np.clip(1 - (best - scores) / max(spread, 4 * margin, 1e-12), 0, 1)


def metric_grid(verdict: Verdict) -> pd.DataFrame:
    """A row per candidate and metric: `encoder`, `across`, `score`, `label` and `shade`."""
    results, parts = [place.result for place in verdict.places + verdict.baselines], []
    for metric in metrics_for(verdict.comparison.task):
        scores = np.array([result.score(metric.id, verdict.threshold) for result in results])
        cells = {
            "encoder": [result.title for result in results],
            "across": metric.title,
            "score": scores,
            "label": list(map(metric.format, scores)),
            "shade": shades(scores, metric, metric.margin_at(scores[0]), len(verdict.places)),
        }
        parts.append(pd.DataFrame(cells))
    return pd.concat(parts)
