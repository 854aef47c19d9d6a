"""A comparison in which a language model reads the table's names first, once for all folds and workers."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from encoders.experiment.settings import Settings
from encoders.jobs.job import State, Task
from encoders.jobs.run import Run
from encoders.lab.language import columns_to_embed
from encoders.messages import NotApplicable
from encoders.methods.codebook import Candidate
from encoders.methods.embedding import NameVectors, embed_step, keep_vectors, steps_to_embed
from encoders.methods.meaning import chosen_model
from encoders.table.dataset import Dataset

_EFFORT_PER_NAME = 30_000


class ReadingRun(Run):
    """The tasks from the first that needs the vectors onward are held back until the names are read."""

    def __init__(self, dataset: Dataset, settings: Settings, candidates: Sequence[Candidate]) -> None:
        super().__init__(dataset, settings, candidates)
        self._model = chosen_model(settings.parameters)
        readers = [each for each in candidates if columns_to_embed(dataset, settings, [each.id])]
        self._columns = columns_to_embed(dataset, settings, [each.id for each in readers])

        tasks = list(self._waiting)
        first = next(index for index, task in enumerate(tasks) if set(task.arguments[-1]) & set(readers))
        with_vectors = replace(dataset)  # another object, or a worker that holds the table would not be sent them
        self._held = [replace(task, table=with_vectors) for task in tasks[first:]]
        steps = [
            Task(_read, names, (self._model,), _EFFORT_PER_NAME * len(names), tasks[first].urgency)
            for names in steps_to_embed(self._columns, self._model)
        ]
        self._waiting = deque([*tasks[:first], *steps])
        self._steps = len(steps)
        self._vectors: list[NameVectors | None] = []
        self._release_when_read()

    @property
    def status(self) -> str:
        with self._lock:
            has_begun = all(task.function is _read for task in self._waiting)
            if self._held and has_begun:
                return f"The language model is reading the names: {len(self._vectors) / self._steps:.0%} done."
        return super().status

    def _record(self, task: Task, outcome: Any) -> None:
        if task.function is _read:
            self._vectors.append(outcome)
            self._release_when_read()
        else:
            super()._record(task, outcome)

    def _release_when_read(self) -> None:
        if len(self._vectors) == self._steps:
            if all(self._vectors):
                keep_vectors(self._columns, self._model, [step for step in self._vectors if step])
            self._waiting.extend(self._held)
            self._forget_the_table()

    def _end(self, state: State, error: BaseException | None = None) -> None:
        with self._lock:
            super()._end(state, error)
            self._forget_the_table()

    def _forget_the_table(self) -> None:
        self._held, self._columns, self._vectors = [], [], []


def _read(names: list[str], model: str) -> NameVectors | None:
    try:
        return embed_step(names, model)
    except NotApplicable:  # the encoder's first fold gives this reason on its row, and the others go on
        return None
