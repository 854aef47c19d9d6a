"""The numbers behind the closer looks at one result."""

from collections import Counter

import numpy as np
import pandas as pd

from encoders.arrays import Floats
from encoders.experiment.comparison import Result
from encoders.insight.decisions import CUTS, counts_above
from encoders.insight.verdict import Verdict


def curves(result: Result, output: int = 0) -> pd.DataFrame:
    """ROC and precision-recall points, pooled over the test rows of all folds."""
    false, found = counts_above(result, output).sum(axis=0)
    points = {
        "threshold": CUTS,
        "false_positive_rate": false / max(false[0], 1),
        "recall": found / max(found[0], 1),
        "precision": found / np.where(found + false, found + false, np.nan),
    }
    return pd.DataFrame(points).drop_duplicates(["false_positive_rate", "recall"])


def confusion(verdict: Verdict, result: Result) -> Floats:
    """Actual classes down and predicted across, with each row counted once however often folds repeat."""
    counts = np.sum([fit.test.confusion(verdict.threshold) for fit in result.fits], axis=0)
    return counts / max(counts.sum() / verdict.comparison.rows, 1)


def unseen_shares(result: Result) -> dict[str, float]:
    return {name: float(np.mean([fit.unseen[name] for fit in result.fits])) for name in result.fits[0].unseen}


def choices_by_column(result: Result) -> dict[str, list[tuple[str, int]]]:
    """What a search chose for each column or pair, and in how many folds; the commonest first."""
    names = dict.fromkeys(name for fit in result.fits for name in fit.choices)
    return {
        name: Counter(fit.choices[name] for fit in result.fits if name in fit.choices).most_common() for name in names
    }
