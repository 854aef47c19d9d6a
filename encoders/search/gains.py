"""What each step of the search gains, on rows that neither the search nor the model saw."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from encoders.experiment.fitting import Trial
from encoders.experiment.metrics import Metric, metric_named
from encoders.experiment.settings import Settings
from encoders.experiment.splits import plan_splits
from encoders.methods.codebook import Candidate
from encoders.methods.curves import CELLS
from encoders.search import encoding_of, search
from encoders.search.additive import COUNTS, CURVES, NAMES, ONE_HOT, PAIRS, PENALTIES
from encoders.search.held_back import CODED_PAIRS
from encoders.table.dataset import Dataset

_IN_ORDER = (ONE_HOT, PENALTIES, CURVES, NAMES, COUNTS, PAIRS, CELLS, CODED_PAIRS)
_MOST_ROWS = 50_000


@dataclass(frozen=True)
class StepScores:
    metric: Metric
    rows: int
    folds: int
    scores: dict[str, float]  # after each step that any fold took, from one-hot on

    @property
    def gains(self) -> list[float]:
        """Of each step over the one before; positive is better, and the first has none."""
        return [np.nan, *(self.metric.sign * (after - before) for before, after in pairwise(self.scores.values()))]


def step_scores(dataset: Dataset, settings: Settings, metric: str | None = None) -> StepScores:
    """For a linear model. A fold that does not take a step keeps the score that it had."""
    deciding = metric_named(dataset.required_target.task, metric)
    settings = replace(settings, split=replace(settings.split, repeats=1))
    plan = plan_splits(dataset.sample(_MOST_ROWS, settings.seed), settings)
    by_fold, taken = [], set[str]()
    for fold in plan.folds:
        trial, scores = Trial(plan.dataset, settings, fold.train, fold.test), {}
        for step in search(trial.training, settings):
            fit = trial.fit(Candidate(step.name, step.name, "mix", partial(encoding_of, step)))
            scores[step.name] = fit.test.score(deciding.id)
        taken |= scores.keys()
        for earlier, name in pairwise(_IN_ORDER):
            scores.setdefault(name, scores[earlier])
        by_fold.append(scores)
    defined = [scores for scores in by_fold if not np.isnan(scores[ONE_HOT])] or by_fold
    means = {name: float(np.mean([scores[name] for scores in defined])) for name in _IN_ORDER if name in taken}
    return StepScores(deciding, plan.dataset.rows, len(defined), means)
