"""The numbers behind the closer looks at a result or a codebook."""

import numpy as np
import pandas as pd

from encoders.arrays import Floats
from encoders.experiment.comparison import LevelEffects, Result
from encoders.experiment.metrics import THRESHOLDS, Metric, metrics_for
from encoders.insight.verdict import Verdict


def curves(result: Result, output: int = 0) -> pd.DataFrame:
    """ROC and precision-recall points, pooled over the test rows of all folds."""
    false, found = np.sum(
        [fit.test.above[output] for fit in result.fits if fit.test.above is not None], axis=0, dtype=float
    )
    points = {
        "threshold": np.append(0, THRESHOLDS),
        "false_positive_rate": false / max(false[0], 1),
        "recall": found / max(found[0], 1),
        "precision": found / np.where(found + false, found + false, np.nan),
    }
    table = pd.DataFrame(points)
    table.loc[len(table)] = [1, 0, 0, np.nan]
    return table.drop_duplicates(["false_positive_rate", "recall"])


def confusion(verdict: Verdict, result: Result) -> Floats:
    """Actual classes down and predicted across, with each row counted once however often folds repeat."""
    counts = np.sum([fit.test.confusion(verdict.threshold) for fit in result.fits], axis=0)
    return counts / max(counts.sum() / verdict.comparison.rows, 1)


def unseen_shares(result: Result) -> dict[str, float]:
    return {name: float(np.mean([fit.unseen[name] for fit in result.fits])) for name in result.fits[0].unseen}


def largest_first(effects: dict[str, LevelEffects]) -> list[str]:
    return sorted(effects, key=lambda name: -(effects[name].rows @ effects[name].effects ** 2).sum())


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
