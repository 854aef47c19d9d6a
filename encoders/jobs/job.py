"""What every job has: tasks to hand out, a state, and the visitors who want it."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal

from encoders.messages import InputError

State = Literal["running", "finished", "cancelled", "failed"]

SLOW_FACTOR = 40  # a forest or a search costs about this many linear fits
_QUICK_EFFORT = 30_000_000  # a second or two


class JobStopped(InputError):
    """A job was cancelled, or lost its worker. The message has the remedy."""


class Urgency(IntEnum):
    PAGE = 0  # a page cannot be drawn without it
    VERDICT = 1
    LATER = 2  # it adds to an answer that the visitor already has


@dataclass(frozen=True, eq=False)
class Task:
    """`function(table, *arguments)`. A worker keeps its last table, so that the next task need not bring it."""

    function: Callable[..., Any]
    table: Any
    arguments: tuple[Any, ...]
    effort: float  # an estimate, in cells that a linear model would fit in the same time
    urgency: Urgency

    @property
    def looks_quick(self) -> bool:
        return self.effort < _QUICK_EFFORT

    def carry_out(self) -> Any:
        return self.function(self.table, *self.arguments)


class Job(ABC):
    """Whoever carries it out takes tasks and reports each value. Any thread may look, wait or cancel."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self.state: State = "running"
        self.error: BaseException | None = None
        self.size = 0  # bytes that workers have sent back
        self._waiting = deque(tasks)
        self._in_hand: set[Task] = set()
        self._wanted_by: set[Hashable] = set()
        self._lock, self._ended = threading.RLock(), threading.Event()

    @abstractmethod
    def _record(self, task: Task, value: Any) -> None: ...

    def next_task(self) -> Task | None:
        with self._lock:
            return self._waiting[0] if self._waiting else None

    def take(self) -> Task | None:
        with self._lock:
            if not self._waiting:
                return None
            task = self._waiting.popleft()
            self._in_hand.add(task)
            return task

    def put_back(self, task: Task) -> None:
        with self._lock:
            if self.state == "running":
                self._in_hand.remove(task)
                self._waiting.appendleft(task)

    def complete(self, task: Task, value: Any) -> None:
        with self._lock:
            if self.state == "running":
                self._in_hand.remove(task)
                self._record(task, value)
                if not self._waiting and not self._in_hand:
                    self._end("finished")

    def fail(self, error: BaseException) -> None:
        self._end("failed", error)

    def cancel(self) -> None:
        self._end("cancelled", JobStopped("It was cancelled."))

    def want(self, visitor: Hashable) -> None:
        with self._lock:
            self._wanted_by.add(visitor)

    def give_up(self, visitor: Hashable) -> None:
        """A job that several visitors share goes on until the last of them gives it up."""
        with self._lock:
            self._wanted_by.discard(visitor)
            if not self._wanted_by:
                self.cancel()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job has ended."""
        return self._ended.wait(seconds)

    def carry_out_here(self, after_each_task: Callable[[], None] = lambda: None) -> None:
        while task := self.take():
            try:
                self.complete(task, task.carry_out())
            except BaseException as error:
                self.fail(error)
                raise
            after_each_task()

    def _end(self, state: State, error: BaseException | None = None) -> None:
        with self._lock:
            if self.state == "running":
                self.error, self.state = error, state
                self._waiting.clear()  # the tasks hold the table
                self._in_hand.clear()
                self._ended.set()


class Call(Job):
    """A job of one task."""

    def __init__(self, function: Callable[..., Any], table: Any, *arguments: Any, effort: float) -> None:
        super().__init__([Task(function, table, arguments, effort, Urgency.PAGE)])
        self._value: Any = None

    def _record(self, task: Task, value: Any) -> None:
        self._value = value

    def value(self) -> Any:
        """Waits for the function, and raises what it raised."""
        self.wait()
        if self.error:
            raise self.error.with_traceback(None)
        return self._value
