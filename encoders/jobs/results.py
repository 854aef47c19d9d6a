"""The one cache: each job, kept under all that its result depends on."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar
from weakref import WeakSet, WeakValueDictionary

from encoders.jobs.job import Call, Job, JobStopped

SomeJob = TypeVar("SomeJob", bound=Job)
Value = TypeVar("Value")
_MOST_BYTES, _FOR_ONE_PAGE = 500_000_000, 12


def key_of(value: Any) -> Any:
    """Settings and plain values count by their content. Tables and results never change, so they count by identity."""
    if is_dataclass(value) and type(value).__eq__ is not object.__eq__:
        return type(value), *(key_of(getattr(value, each.name)) for each in fields(value))
    if isinstance(value, Mapping):
        return tuple((name, key_of(each)) for name, each in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(key_of, value))
    return frozenset(value) if isinstance(value, set) else value


class Results:
    """Those who ask the same at once share one job. The least recently used is the first to go."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._jobs: OrderedDict[Hashable, Job] = OrderedDict()
        self._calls: WeakSet[Call] = WeakSet()
        self._planning: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def job(self, about: Any, make: Callable[[], SomeJob], start: Callable[[SomeJob], None]) -> SomeJob:
        """The job that was started for `about`, unless it was stopped; otherwise a new one."""
        key = key_of(about)
        # Planning takes a moment. Those who ask the same wait for it, and nobody else does.
        with self._lock:
            planning = self._planning.setdefault(key, threading.Lock())
        with planning:
            if known := self._find(key):
                return known
            new = make()
            with self._lock:
                self._jobs[key] = new
                self._jobs.move_to_end(key)
                while self._is_too_full():
                    self._jobs.popitem(last=False)
        try:
            start(new)
        except Exception as error:
            new.fail(error)
            raise
        return new

    def compute(self, function: Callable[..., Value], *arguments: Any) -> Value:
        """For work that is too small to send anywhere."""
        call = self.job((function, arguments), lambda: Call(function, *arguments, effort=0), Call.carry_out_here)
        return call.value()

    def watch(self, call: Call) -> Call:
        """Return the call, which `cancel_calls` now reaches whether or not its result is kept."""
        with self._lock:
            self._calls.add(call)
        return call

    def cancel_calls(self) -> None:
        with self._lock:
            calls = list(self._calls)
        for call in calls:
            call.cancel()

    def _is_too_full(self) -> bool:
        too_large = len(self._jobs) > _FOR_ONE_PAGE and sum(job.size for job in self._jobs.values()) > _MOST_BYTES
        return too_large or len(self._jobs) > self._most

    def _find(self, key: Hashable) -> Any:
        with self._lock:
            job = self._jobs.get(key)
            # A call's refusal, such as an encoder that does not apply, is a result too.
            if job is None or (job.error and (isinstance(job.error, JobStopped) or not isinstance(job, Call))):
                return None
            self._jobs.move_to_end(key)
            return job
