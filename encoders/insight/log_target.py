"""Would the recommended model do better with a log target, or without the one that it has? A few folds tell."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from encoders.experiment.comparison import Fit
from encoders.experiment.settings import Settings
from encoders.insight.verdict import Verdict
from encoders.notes import About, Note, note
from encoders.table.dataset import Dataset

FOLDS_TRIED = 3
_SKEWED = 0.75


def is_worth_switching(dataset: Dataset, settings: Settings) -> bool:
    """Whether to try the other scale: a log target is in use, or the target is a skewed positive amount."""
    target = dataset.required_target
    is_positive_amount = target.task == "regression" and target.values.min() > 0
    return settings.model.log_target or bool(is_positive_amount and pd.Series(target.values).skew() > _SKEWED)


def advice_on_scale(verdict: Verdict, switched: Sequence[Fit]) -> Note | None:
    """Return a note if the other scale wins on most of its folds, and on average by more than the margin."""
    metric, result = verdict.metric, verdict.recommended.result
    own = result.fold_scores(metric.id)[: len(switched)]
    other = np.array([fit.test.score(metric.id) for fit in switched])
    gains = (other - own) * metric.sign
    if not (len(gains) and gains.mean() > verdict.margin and (gains > 0).mean() > 0.5):
        return None
    kind = About.LOG_TARGET_HURTS if verdict.comparison.settings.model.log_target else About.LOG_TARGET_HELPS
    gain = metric.format(gains.mean())
    return note(kind, verdict.comparison.target, metric=metric.title, gain=gain, folds=len(gains))
