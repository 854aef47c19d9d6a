"""What each step of the search gains, on rows that neither the search nor the model saw."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from encoders.experiment.comparison import Fit, Problem, Result
from encoders.experiment.fitting import fit_fold
from encoders.experiment.metrics import Metric, metric_named
from encoders.experiment.settings import Judging, Settings
from encoders.experiment.splits import plan_splits
from encoders.messages import InputError
from encoders.methods.codebook import Candidate, Encoding
from encoders.methods.curves import CELLS
from encoders.methods.training import Training
from encoders.search import encoding_of, search
from encoders.search.additive import COUNTS, CURVES, NAMES, ONE_HOT, PAIRS, PENALTIES
from encoders.search.held_back import CODED_PAIRS
from encoders.table.dataset import Dataset

_IN_ORDER = (ONE_HOT, PENALTIES, CURVES, NAMES, COUNTS, PAIRS, CELLS, CODED_PAIRS)


@dataclass(frozen=True)
class StepScores:
    metric: Metric
    scores: dict[str, float]  # after each step that any fold took, from one-hot on

    @property
    def gains(self) -> list[float]:
        """Of each step over the one before; positive is better, and the first has none."""
        return [np.nan, *(self.metric.sign * (after - before) for before, after in pairwise(self.scores.values()))]


def step_scores(dataset: Dataset, settings: Settings, mix: Candidate, judging: Judging) -> StepScores:
    """Return the steps' scores, of which the last is the mix's own in a comparison with these settings."""
    metric, plan = metric_named(dataset.required_target.task, judging.metric), plan_splits(dataset, settings)
    steps = [replace(mix, id=name, fit=partial(_up_to, name, settings), shuffles_columns=False) for name in _IN_ORDER]
    fits: dict[str, list[Fit]] = {name: [] for name in _IN_ORDER}
    for index, fold in enumerate(plan.folds):
        for name, _, fit in fit_fold(plan.dataset, settings, fold, index, steps):
            if isinstance(fit, Problem):
                raise InputError(f"The best mix could not be scored. {fit.reason}")
            fits[name].append(fit)
    results = [Result(name, name, mix.family, True, "ok", fits=tuple(each)) for name, each in fits.items()]
    scores = {result.id: result.score(metric.id, judging.threshold) for result in results}
    by_step = [[(fit.width, fit.train.fixed) for fit in result.fits] for result in results]
    taken = [
        ONE_HOT,
        *(name for name, (before, after) in zip(_IN_ORDER[1:], pairwise(by_step), strict=True) if before != after),
    ]
    return StepScores(metric.for_scores(scores.values()), {name: scores[name] for name in taken})


def _up_to(last: str, settings: Settings, training: Training) -> Encoding:
    """Return the mix without its later steps. A fold is searched once, for all the steps."""
    if search not in training.memo:
        training.memo[search] = search(training, settings)
    allowed = _IN_ORDER[: _IN_ORDER.index(last) + 1]
    return encoding_of([step for step in training.memo[search] if step.name in allowed][-1], training)
