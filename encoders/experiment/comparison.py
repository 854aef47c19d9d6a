"""What a run produces. Pages, the command line, the report and Python callers all read these values."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from encoders.arrays import Floats
from encoders.experiment.metrics import Scores
from encoders.experiment.settings import Settings
from encoders.notes import Note
from encoders.table.tags import Task

Status = Literal["ok", "skipped", "failed", "stopped"]  # the user did not wait for one that is stopped


@dataclass(frozen=True, eq=False)
class LevelEffects:
    levels: tuple[str, ...]
    rows: Floats
    effects: Floats  # a row per level and a column per output, around their weighted mean


@dataclass(frozen=True, eq=False)
class Shuffled:
    """What shuffling some columns does to one fold's predictions."""

    changes: dict[str, float]  # in each metric that needs no threshold
    rise: float  # in the loss, summed over the test rows
    squares: float  # the sum of the squared rises, by row or by group


@dataclass(frozen=True, eq=False)
class Fit:
    """One candidate on one fold."""

    test: Scores
    train: Scores
    width: int
    seconds: float
    unseen: dict[str, float]  # per column, the share of test rows whose level no training row has
    notes: tuple[str, ...] = ()
    choices: dict[str, str] = field(default_factory=dict)
    resampled: tuple[Scores, ...] = ()  # for a single hold-out
    parts: tuple[Scores, ...] = ()  # of a large test fold
    network: Scores | None = None  # Group2Vec's own predictions
    effects: dict[str, LevelEffects] = field(default_factory=dict)  # first fold only
    shuffled: dict[tuple[str, ...], Shuffled] = field(default_factory=dict)  # if the candidate asks for it
    examples: Floats | None = None  # first fold of a regression: some actual and predicted values


@dataclass(frozen=True)
class Problem:
    status: Status
    reason: str


@dataclass(frozen=True, eq=False)
class Result:
    """One candidate on every fold."""

    id: str
    title: str
    family: str
    uses_target: bool
    status: Status
    reason: str | None = None
    fits: tuple[Fit, ...] = ()

    def fold_scores(self, metric: str, threshold: float = 0.5) -> Floats:
        return np.array([fit.test.score(metric, threshold) for fit in self.fits])

    def score(self, metric: str, threshold: float = 0.5, on: Literal["test", "train", "network"] = "test") -> float:
        """The mean over the folds on which the metric is defined."""
        sides = [{"test": fit.test, "train": fit.train, "network": fit.network}[on] for fit in self.fits]
        scores = np.array([side.score(metric, threshold) if side else np.nan for side in sides])
        return float(scores[~np.isnan(scores)].mean()) if not np.isnan(scores).all() else np.nan

    @property
    def width(self) -> int:
        """Columns that the model sees, numeric ones included, in the widest fold."""
        return max(fit.width for fit in self.fits)

    @property
    def seconds(self) -> float:
        """From the typical fold, since a worker's first fit also pays for importing libraries."""
        return float(np.median([fit.seconds for fit in self.fits])) * len(self.fits)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(note for fit in self.fits for note in fit.notes))


@dataclass(frozen=True, eq=False)
class Comparison:
    settings: Settings
    target: str
    task: Task
    classes: tuple[str, ...]
    class_shares: tuple[float, ...]
    rows: int
    split: str
    fold_labels: tuple[str, ...]
    test_to_train: float
    forward_in_time: bool
    notes: tuple[Note, ...]
    results: tuple[Result, ...] = ()  # the finished ones, baselines included
    seconds: float = 0.0
    unused: dict[str, str] = field(default_factory=dict)  # the columns that no model saw, and why

    def __getitem__(self, candidate: str) -> Result:
        return {result.id: result for result in self.results}[candidate]

    def joined(self, other: "Comparison") -> "Comparison":
        """Return this comparison with the other's further candidates. If their folds differ, return the other."""
        if self.fold_labels != other.fold_labels:
            return other
        own = {result.id for result in self.results}
        return replace(self, results=(*self.results, *(each for each in other.results if each.id not in own)))

    @property
    def folds_per_repeat(self) -> int:
        is_repeated = not (self.forward_in_time or self.settings.split.holdout)
        return len(self.fold_labels) // ((self.settings.split.repeats or 1) if is_repeated else 1)

    @property
    def scored(self) -> list[Result]:
        return [result for result in self.results if result.status == "ok"]

    @property
    def contenders(self) -> list[Result]:
        return [result for result in self.scored if result.family != "baseline"]
