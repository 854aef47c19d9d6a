"""Run candidates over the folds. The runner knows no encoder: a candidate is just a callable."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

import joblib
import numpy as np
from joblib.externals.loky.process_executor import TerminatedWorkerError

from encoders.experiment.comparison import Comparison, Fit, Problem, Result
from encoders.experiment.fitting import fit_fold
from encoders.experiment.settings import Settings, require
from encoders.experiment.splits import Plan, plan_splits
from encoders.experiment.workers import Workers
from encoders.methods.codebook import Candidate
from encoders.table.dataset import Dataset

State = Literal["running", "finished", "cancelled", "failed"]

_BATCH = 6  # quick candidates per task; they share the fold's numeric work
_WORTH_PROCESSES = 60_000_000  # cells fitted; below this, starting workers takes longer than the work


class Run:
    """A comparison in progress. One thread calls `advance`; any thread may look or cancel."""

    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        candidates: Sequence[Candidate],
        jobs: int | None = None,
        cluster: str | None = None,
    ) -> None:
        require(jobs is None or jobs >= 1 or jobs == -1, "Jobs must be 1 or more, or -1 for every core.")
        dataset.require_categories()
        plan = plan_splits(dataset, settings)
        self.settings, self.candidates = settings, tuple(candidates)
        self.state: State = "running"
        self.error: str | None = None
        self._plan: Plan | None = plan
        self._outline = _outline(plan, settings)
        self._jobs, self._cluster = (
            joblib.effective_n_jobs(jobs or self._automatic_jobs(plan.dataset)),
            cluster,
        )
        self._pending = deque((batch, index) for batch in self._batches() for index in range(len(plan.folds)))
        self._fits: dict[str, dict[int, Fit]] = {candidate.id: {} for candidate in candidates}
        self._problems: dict[str, Problem] = {}
        self._workers: Workers | None = None
        self._seconds, self._lock = 0.0, threading.Lock()

    @property
    def progress(self) -> float:
        folds = len(self._outline.fold_labels)
        return float(np.mean([1 if name in self._problems else len(fits) / folds for name, fits in self._fits.items()]))

    @property
    def comparison(self) -> Comparison:
        """The candidates that have finished so far; the same object until another does."""
        results, folds = [], len(self._outline.fold_labels)
        for each in self.candidates:
            fits, about = self._fits[each.id], (each.id, each.title, each.family, each.uses_target)
            if problem := self._problems.get(each.id):
                results.append(Result(*about, problem.status, problem.reason))
            elif len(fits) == folds:
                results.append(Result(*about, "ok", None, tuple(fits[index] for index in range(folds))))
        if (len(results), self._seconds) != (len(self._outline.results), self._outline.seconds):
            self._outline = replace(self._outline, results=tuple(results), seconds=self._seconds)
        return self._outline

    def finish(self, report: Callable[[float], None] = lambda _: None) -> Comparison:
        self.advance(report=report)
        return self.comparison

    def advance(
        self, pause: Callable[[], bool] = lambda: False, report: Callable[[float], None] = lambda _: None
    ) -> None:
        """Work until the run ends or `pause` says so. Tasks already handed out are finished first."""
        started = time.perf_counter()
        try:
            if self._plan and self.state == "running":
                self._workers = self._workers or Workers(self._plan.dataset, self._jobs, self._cluster)
                for outcomes in self._workers.run(self._tasks(self._plan, self._workers, pause)):
                    for candidate, index, outcome in outcomes:
                        if isinstance(outcome, Problem):
                            self._problems.setdefault(candidate, outcome)
                        else:
                            self._fits[candidate][index] = outcome
                    report(self.progress)
        except BaseException as error:
            killed = "A worker process was killed, most likely for lack of memory. Try again, or with fewer rows."
            self.error = killed if isinstance(error, TerminatedWorkerError) else str(error) or type(error).__name__
            self.state = "failed"
            raise
        finally:
            self._seconds += time.perf_counter() - started
            if self.state == "running" and not self._pending:
                self.state = "finished"
            if self.state != "running":
                self._release()

    def cancel(self) -> None:
        with self._lock:
            if self.state == "running":
                self.state = "cancelled"
                if self._workers:
                    self._workers.stop.path.touch()

    def _release(self) -> None:
        with self._lock:
            if self._workers:
                self._workers.close()
            self._workers = self._plan = None

    def _tasks(self, plan: Plan, workers: Workers, pause: Callable[[], bool]) -> Iterator[Any]:
        while self._pending and self.state == "running":
            batch, index = self._pending.popleft()
            if live := [candidate for candidate in batch if candidate.id not in self._problems]:
                yield joblib.delayed(fit_fold)(
                    workers.source, self.settings, plan.folds[index], index, live, workers.stop
                )
                if pause():
                    return

    def _is_slow(self, candidate: Candidate) -> bool:
        return candidate.slow or not self.settings.model.entry.linear or self.settings.model.c == "auto"

    def _batches(self) -> list[Sequence[Candidate]]:
        quick = [candidate for candidate in self.candidates if not self._is_slow(candidate)]
        batches: list[Sequence[Candidate]] = [quick[start : start + _BATCH] for start in range(0, len(quick), _BATCH)]
        return batches + [[candidate] for candidate in self.candidates if self._is_slow(candidate)]

    def _automatic_jobs(self, dataset: Dataset) -> int:
        cells = (dataset.rows + 3_000) * (len(dataset.features) + len(dataset.number_names))
        fits = len(self._outline.fold_labels) * sum(40 if self._is_slow(each) else 1 for each in self.candidates)
        return -1 if cells * fits > _WORTH_PROCESSES else 1


def _outline(plan: Plan, settings: Settings) -> Comparison:
    dataset, target = plan.dataset, plan.dataset.labelled
    shares = (
        np.bincount(target.values.astype(int), minlength=len(target.classes)) / dataset.rows if target.classes else ()
    )
    sizes = [
        (np.count_nonzero(fold.part_of == fold.tested), np.count_nonzero(fold.part_of == fold.unused))
        for fold in plan.folds
    ]
    return Comparison(
        settings=settings,
        target=target.name,
        task=target.task,
        classes=target.classes,
        class_shares=tuple(map(float, shares)),
        rows=dataset.rows,
        split=plan.description,
        fold_labels=tuple(fold.label for fold in plan.folds),
        test_to_train=float(np.mean([test / (dataset.rows - test - unused) for test, unused in sizes])),
        forward_in_time=dataset.times is not None,
        notes=(*dataset.notes, *plan.notes),
    )
