"""Would a log target help? For a skewed positive amount it is tried, on some of a finished comparison's own folds."""

from dataclasses import replace

import numpy as np
import pandas as pd

from encoders.arrays import Floats
from encoders.experiment.fitting import Trial
from encoders.experiment.settings import Settings
from encoders.experiment.splits import plan_splits
from encoders.insight.candidates import candidates_for
from encoders.insight.verdict import Verdict
from encoders.notes import About, Note, note
from encoders.table.dataset import Dataset

_SKEWED = 0.75
_FOLDS, _WINS = 5, 0.8


def is_worth_trying(dataset: Dataset, settings: Settings) -> bool:
    target = dataset.required_target
    if settings.model.log_target or target.task != "regression" or target.values.min() <= 0:
        return False
    return bool(pd.Series(target.values).skew() > _SKEWED)


def logged_scores(dataset: Dataset, settings: Settings, encoder: str, metric: str) -> Floats:
    """On the first folds of the comparison with these settings."""
    logged = replace(settings, model=replace(settings.model, log_target=True))
    plan = plan_splits(dataset, logged)
    chosen = next(each for each in candidates_for(dataset, logged) if each.id == encoder)
    fits = [Trial(plan.dataset, logged, fold.train, fold.test).fit(chosen) for fold in plan.folds[:_FOLDS]]
    return np.array([fit.test.score(metric) for fit in fits])


def suggestion(verdict: Verdict, logged: Floats) -> Note | None:
    """`logged` are the recommended encoder's scores. It must gain on average, and on nearly every fold."""
    metric, result = verdict.metric, verdict.recommended.result
    plain = result.fold_scores(metric.id)[: len(logged)]
    gains = (logged - plain) * metric.sign
    if not gains.mean() > 0 or np.mean(gains > 0) < _WINS:
        return None
    return note(
        About.LOG_TARGET_HELPS,
        verdict.comparison.target,
        encoder=result.title,
        metric=metric.title,
        folds=len(logged),
        plain=metric.format(plain.mean()),
        logged=metric.format(logged.mean()),
    )
