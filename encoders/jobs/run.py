"""A comparison as a job. It knows no encoder: a candidate is just a callable."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from encoders.experiment.comparison import Comparison, Fit, Problem, Result
from encoders.experiment.fitting import fit_fold
from encoders.experiment.settings import Settings
from encoders.experiment.splits import Plan, folds_and_repeats, plan_splits
from encoders.jobs.job import SLOW_FACTOR, Job, Task, Urgency
from encoders.messages import listing
from encoders.methods.codebook import Candidate
from encoders.methods.training import require_room
from encoders.table.dataset import Dataset

_BATCH = 6  # candidates per task, under a linear model
_ENOUGH_FOR_A_FORECAST = 0.2
_OVERHEAD_ROWS = 3_000  # any fit costs about as much as this many more rows


class Run(Job):
    """It goes repeat by repeat, so that every candidate has a provisional score early. Late candidates come last."""

    def __init__(self, dataset: Dataset, settings: Settings, candidates: Sequence[Candidate]) -> None:
        dataset.require_inputs()
        require_room(dataset, settings.levels)
        folds, repeats = folds_and_repeats(dataset, settings.split)
        settings = replace(settings, split=replace(settings.split, folds=folds, repeats=repeats))
        plan = plan_splits(dataset, settings)
        self.settings, self.candidates = settings, tuple(candidates)
        self.repeats = len(plan.descriptions)
        self._folds_per_repeat = len(plan.folds) // self.repeats
        self._outlines = list(_outlines(plan, settings))
        self._fits: dict[str, dict[int, Fit]] = {candidate.id: {} for candidate in candidates}
        self._problems: dict[str, Problem] = {}
        self._started: float | None = None
        self.preparing: str | None = None  # what its owner is doing before any task can start
        self._latest = self._outlines[0]
        tasks = list(self._tasks(plan))
        self.effort = sum(task.effort for task in tasks)
        super().__init__(tasks)

    @property
    def comparison(self) -> Comparison:
        """On the repeats that are complete. It is the same object until there is more to show."""
        return self._latest

    @property
    def repeats_done(self) -> int:
        """By every candidate but the late ones."""
        with self._lock:
            return min(self._repeats_done_by(each) for each in self.candidates if not each.late)

    @property
    def awaited(self) -> list[Candidate]:
        """The candidates that `comparison` lacks."""
        shown = {result.id for result in self.comparison.results}
        return [each for each in self.candidates if each.id not in shown]

    @property
    def progress(self) -> float:
        """Towards the verdict; after it, of the late candidates."""
        late = self.repeats_done == self.repeats
        folds = self.repeats * self._folds_per_repeat
        with self._lock:
            going = [each for each in self.candidates if each.late == late and each.id not in self._problems]
            shares = [len(self._fits[each.id]) / folds for each in going]
        return float(np.mean(shares)) if shares else 1.0

    @property
    def status(self) -> str:
        if self.preparing:
            return self.preparing
        if self.repeats_done == self.repeats:
            return f"Still training: {listing(each.title for each in self.awaited)}."
        if (done := self.progress) < _ENOUGH_FOR_A_FORECAST or self._started is None:
            return f"Training: {done:.0%} done."
        seconds = (time.monotonic() - self._started) * (1 - done) / done
        left = f"{seconds / 60:.0f} minutes" if seconds > 100 else f"{max(seconds, 1):.0f} s"
        return f"Training: {done:.0%} done. About {left} left."

    def take(self) -> Task | None:
        if self._started is None:
            self._started = time.monotonic()
        return super().take()

    def finish(self) -> Comparison:
        """In this process."""
        self.carry_out_here()
        return self.comparison

    def _tasks(self, plan: Plan) -> Iterator[Task]:
        dataset = plan.dataset
        cells = (dataset.rows + _OVERHEAD_ROWS) * len(dataset.input_names)

        def turn(work: tuple[list[Candidate], int]) -> tuple[bool, int, bool]:
            # Every encoder's first fold goes ahead, so that one which is too large is refused at once.
            batch, index = work
            goes_ahead = index == 0 and any(each.family != "baseline" for each in batch)
            return batch[0].late, index // self._folds_per_repeat, not goes_ahead

        for batch, index in sorted(product(self._batches(), range(len(plan.folds))), key=turn):
            effort = cells * sum(SLOW_FACTOR if each.slow or self._model_is_slow else 1 for each in batch)
            urgency = Urgency.LATER if batch[0].late else Urgency.VERDICT
            yield Task(fit_fold, dataset, (self.settings, plan.folds[index], index, batch), effort, urgency)

    @property
    def _model_is_slow(self) -> bool:
        return not self.settings.model.entry.linear or self.settings.model.c == "auto"

    def _batches(self) -> list[list[Candidate]]:
        """The candidates of one task share the fold's numeric work, and fit equal designs once."""
        alone = [[each] for each in self.candidates if each.slow or each.late]
        quick = [each for each in self.candidates if not (each.slow or each.late)]
        if not self._model_is_slow:
            return [quick[start : start + _BATCH] for start in range(0, len(quick), _BATCH)] + alone
        families = dict.fromkeys(each.family for each in quick)  # designs are equal only among kin
        return [[each for each in quick if each.family == family] for family in families] + alone

    def _record(self, task: Task, fits: list[tuple[str, int, Fit | Problem]]) -> None:
        for name, index, fit in fits:
            if not isinstance(fit, Problem):
                self._fits[name][index] = fit
            elif name not in self._problems:
                self._problems[name] = fit
                self._waiting = deque(_without(name, self._waiting))
        contenders = [each.id for each in self.candidates if each.family != "baseline"]
        if contenders and all(name in self._problems for name in contenders):  # baselines alone answer nothing
            self._waiting.clear()
            self._in_hand.clear()
        outline = self._outlines[max(self.repeats_done, 1) - 1]
        results = tuple(self._results(len(outline.fold_labels)))
        if (len(results), outline.fold_labels) != (len(self._latest.results), self._latest.fold_labels):
            self._latest = replace(outline, results=results, seconds=time.monotonic() - (self._started or 0))

    def _results(self, folds: int) -> Iterator[Result]:
        for each in self.candidates:
            fits, about = self._fits[each.id], (each.id, each.title, each.family, each.uses_target)
            if problem := self._problems.get(each.id):
                yield Result(*about, problem.status, problem.reason)
            elif all(index in fits for index in range(folds)):
                yield Result(*about, "ok", None, tuple(fits[index] for index in range(folds)))

    def _repeats_done_by(self, candidate: Candidate) -> int:
        if candidate.id in self._problems:
            return self.repeats
        fits = self._fits[candidate.id]
        first_missing = next(index for index in range(len(fits) + 1) if index not in fits)
        return first_missing // self._folds_per_repeat


def _without(name: str, tasks: Sequence[Task]) -> Iterator[Task]:
    """A candidate that was skipped or failed on one fold is not tried on the rest."""
    for task in tasks:
        settings, fold, index, batch = task.arguments
        if others := [each for each in batch if each.id != name]:
            yield replace(task, arguments=(settings, fold, index, others))


def _outlines(plan: Plan, settings: Settings) -> Iterator[Comparison]:
    """The comparison without its results, as it stands after each repeat."""
    dataset, target = plan.dataset, plan.dataset.required_target
    counts = np.bincount(target.values.astype(int), minlength=len(target.classes)) if target.classes else np.zeros(0)
    test_to_train = []
    for fold in plan.folds:
        tested, unused = (np.count_nonzero(fold.part_of == part) for part in (fold.tested, fold.unused))
        test_to_train.append(tested / (dataset.rows - tested - unused))
    for repeats, description in enumerate(plan.descriptions, 1):
        folds = len(plan.folds) * repeats // len(plan.descriptions)
        is_whole = folds == len(plan.folds)
        yield Comparison(
            settings=settings if is_whole else replace(settings, split=replace(settings.split, repeats=repeats)),
            target=target.name,
            task=target.task,
            classes=target.classes,
            class_shares=tuple((counts / dataset.rows).tolist()),
            rows=dataset.rows,
            unused=dataset.unused,
            split=description,
            fold_labels=tuple(fold.label for fold in plan.folds[:folds]),
            test_to_train=float(np.mean(test_to_train[:folds])),
            forward_in_time=dataset.times is not None,
            notes=(*dataset.notes, *plan.notes),
        )
