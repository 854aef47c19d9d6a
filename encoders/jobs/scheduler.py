"""Share the processors and the memory of one machine among the jobs of many visitors.

There are two lanes of workers. Quick tasks have theirs to themselves, so they never wait for a forest. Slow tasks run
at the lowest priority, on a worker per core. One more is kept for a visitor who has no slow task running.
"""

import logging
import threading
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from encoders.jobs.job import Job, JobStopped, Task, Urgency
from encoders.jobs.machine import MEGABYTE, memory_for_workers
from encoders.jobs.worker import Lane, Worker
from encoders.messages import InputError

_log = logging.getLogger(__name__)

_TURN_SECONDS = 3.0  # a job's place in the line falls after each turn
_LONGEST_QUICK_SECONDS = 5.0  # then a task that only looked quick starts again in the slow lane
_KEEP_TABLE_SECONDS, _KEEP_WORKER_SECONDS = 60, 300


@dataclass(eq=False)
class _InLine:
    job: Job
    visitor: Hashable
    most_at_once: int
    seconds_served: float = 0.0
    proved_slow: bool = False


@dataclass(eq=False)
class _AtWork:
    entry: _InLine
    task: Task
    started: float = field(default_factory=time.monotonic)
    killed: bool = False


class Scheduler:
    def __init__(self, cores: int, shared: bool = False, imports: Sequence[str] = ()) -> None:
        """Unless it is `shared` among visitors, one lane is enough. Workers load `imports` as they start."""
        self.cores, self._shared, self._imports = cores, shared, imports
        self._memory = memory_for_workers()
        self._line: list[_InLine] = []
        self._idle: list[Worker] = []
        self._busy: dict[Worker, _AtWork] = {}
        self._closed = False
        self._changed = threading.Condition()
        threading.Thread(target=self._supervise, name="scheduler", daemon=True).start()

    def submit(self, job: Job, visitor: Hashable = None) -> None:
        with self._changed:
            if self._closed:
                job.cancel()
            self._line.append(_InLine(job, visitor, self.cores))
            self._changed.notify_all()

    def warm_up(self, lane: Lane = "quick") -> None:
        """Start a lane's workers while the visitor is still choosing."""
        with self._changed:
            present = [worker for worker in [*self._idle, *self._busy] if worker.lane == lane]
            for worker in present[: self.cores]:
                worker.wanted_at = time.monotonic()
            if not self._closed:
                self._idle += [Worker(self._imports, lane) for _ in range(self.cores - len(present))]

    def jobs_ahead(self, job: Job) -> int:
        """How many jobs will be served first; none, once this one has a worker."""
        with self._changed:
            if any(work.entry.job is job for work in self._busy.values()):
                return 0
            waiting = [entry.job for entry, _ in self._in_order()]
            return max(waiting.index(job), 1) if job in waiting and self._busy else 0

    def drop_tables(self) -> None:
        with self._changed:
            for worker in self._idle:
                worker.drop_table()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for entry in self._line:
                entry.job.cancel()
            for worker in self._busy:
                worker.kill()
            while self._idle:
                self._idle.pop().close()
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._busy, timeout=5)

    def _supervise(self) -> None:
        with self._changed:
            while not self._closed:
                try:
                    self._stop_unwanted_tasks()
                    self._keep_within_memory()
                    self._retire_idle_workers()
                    self._hand_out_tasks()
                except Exception as error:  # such as no room for another process; later jobs must still be served
                    _log.exception("Tasks could not be handed out")
                    for entry in self._line:
                        entry.job.fail(JobStopped(f"No worker could be started ({error}). Try again."))
                self._changed.wait(0.05 if self._busy else 5)

    def _stop_unwanted_tasks(self) -> None:
        self._line = [entry for entry in self._line if entry.job.state == "running"]
        for worker, work in self._busy.items():
            if work.entry.job.state != "running":
                # A quick task is about to end anyway, and a new worker takes seconds to start.
                if worker.lane != "quick" or time.monotonic() - work.started > 1:
                    self._kill(worker)
            elif worker.lane == "quick" and worker.task_seconds > _LONGEST_QUICK_SECONDS:
                work.entry.proved_slow = True
                self._kill(worker)

    def _keep_within_memory(self) -> None:
        """When the workers together take too much, the largest has more than its share."""
        sizes = {worker: worker.memory for worker in [*self._idle, *self._busy]}
        if not self._busy or sum(sizes.values()) <= self._memory or any(work.killed for work in self._busy.values()):
            return
        if self._idle:
            self._idle.pop(0).close()
            return
        largest = max(sizes, key=sizes.__getitem__)
        entry = self._busy[largest].entry
        if (at_once := self._tasks_at_work(entry)) > 1:
            entry.most_at_once = at_once // 2
        else:
            entry.job.fail(
                JobStopped(
                    f"It needed more than its share of memory ({sizes[largest] // MEGABYTE:,} MB and growing; "
                    f"ENCODER_LAB_MEMORY_MB allows {self._memory // MEGABYTE:,} MB for all work). "
                    "Pool rare levels, ignore the columns with most levels, or use fewer rows."
                )
            )
        self._kill(largest)

    def _kill(self, worker: Worker) -> None:
        self._busy[worker].killed = True
        worker.kill()

    def _retire_idle_workers(self) -> None:
        for worker in list(self._idle):
            if time.monotonic() - max(worker.used_at, worker.wanted_at) > _KEEP_WORKER_SECONDS or not worker.alive:
                self._idle.remove(worker)
                worker.close()
            elif time.monotonic() - worker.used_at > _KEEP_TABLE_SECONDS:
                worker.drop_table()

    def _in_order(self) -> list[tuple[_InLine, Task]]:
        """The jobs with a task to hand out: by urgency, then by the turns that each has had, then by arrival."""
        waiting = [(entry, task) for entry in self._line if (task := entry.job.next_task())]
        return sorted(waiting, key=lambda pair: (pair[1].urgency, pair[0].seconds_served // _TURN_SECONDS))

    def _hand_out_tasks(self) -> None:
        while entry := self._next_to_serve():
            if task := entry.job.take():
                worker = self._worker_for(task, self._lane_of(entry, task))
                self._busy[worker] = _AtWork(entry, task)
                threading.Thread(target=self._carry_out, args=(worker,), name="task", daemon=True).start()

    def _next_to_serve(self) -> _InLine | None:
        waiting = self._in_order()
        slow_work = [work for worker, work in self._busy.items() if worker.lane == "slow"]
        quick_is_waiting = any(self._lane_of(entry, task) == "quick" for entry, task in waiting)
        for entry, task in waiting:
            if self._tasks_at_work(entry) >= entry.most_at_once:
                continue
            if self._lane_of(entry, task) != "slow":
                has_room = len(self._busy) - len(slow_work) < self.cores
            elif task.urgency == Urgency.LATER and quick_is_waiting:
                has_room = False
            else:
                is_newcomer = all(work.entry.visitor != entry.visitor for work in slow_work)
                has_room = len(slow_work) < self.cores + is_newcomer
            if has_room:
                return entry
        return None

    def _lane_of(self, entry: _InLine, task: Task) -> Lane | None:
        if not self._shared:
            return None
        return "quick" if task.looks_quick and not entry.proved_slow else "slow"

    def _tasks_at_work(self, entry: _InLine) -> int:
        return sum(work.entry is entry for work in self._busy.values())

    def _worker_for(self, task: Task, lane: Lane | None) -> Worker:
        idle = [worker for worker in self._idle if worker.lane == lane]
        if not idle:
            return Worker(lane=lane)
        worker = max(idle, key=lambda worker: (worker.table is task.table, worker.used_at))
        self._idle.remove(worker)
        return worker

    def _carry_out(self, worker: Worker) -> None:
        """On a thread of its own, which waits for the worker's reply."""
        with self._changed:
            work = self._busy[worker]
        job = work.entry.job
        try:
            value, size = worker.carry_out(work.task)
            job.size += size
            job.complete(work.task, value)
        except Exception as error:
            if work.killed:
                job.put_back(work.task)
            else:
                if self._shared and not isinstance(error, InputError):
                    _log.exception("A task failed")
                job.fail(error)
        with self._changed:
            del self._busy[worker]
            work.entry.seconds_served += time.monotonic() - work.started
            if work.killed or self._closed or not worker.alive:
                worker.close()
            else:
                if job.state == "cancelled":
                    worker.drop_table()
                self._idle.append(worker)
            self._changed.notify_all()
