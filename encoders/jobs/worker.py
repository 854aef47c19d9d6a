"""A process that carries out tasks and can be killed. Tables reach it through a pipe, and never touch the disk."""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import IO, Any, Literal
from weakref import WeakSet

import cloudpickle
import psutil

from encoders.jobs.job import JobStopped, Task
from encoders.messages import InputError

Lane = Literal["quick", "slow"]

# Both lanes give way to the server, so that a click never waits for a fit.
_PRIORITIES: dict[Lane, int] = {"quick": 4, "slow": 10}
if sys.platform == "win32":
    _PRIORITIES = {"quick": psutil.BELOW_NORMAL_PRIORITY_CLASS, "slow": psutil.IDLE_PRIORITY_CLASS}
_ENVIRONMENT = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_PYTHON = sys.executable
if sys.platform == "win32" and sys.prefix != sys.base_prefix:
    # That is only a launcher there, which could be neither measured nor killed. `multiprocessing` does the same.
    _PYTHON, _ENVIRONMENT["__PYVENV_LAUNCHER__"] = sys._base_executable, sys.executable
_START = "import sys; from encoders.jobs.worker import serve; serve(sys.argv[1:])"


_workers: "WeakSet[Worker]" = WeakSet()


def _disown_workers() -> None:
    """A forked child must not hold its parent's pipes open, or the workers would outlive the parent."""
    for worker in _workers:
        worker.disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_workers)


class WorkerLost(JobStopped):
    def __init__(self) -> None:
        super().__init__("A worker process was killed, most likely for lack of memory. Try again, or with fewer rows.")


class Worker:
    """The server's side of one process. One thread calls `carry_out`; another may measure or kill it."""

    def __init__(self, imports: Sequence[str] = (), lane: Lane | None = None) -> None:
        self.lane = lane  # None where there is no server to share the machine with
        self.used_at = self.wanted_at = time.monotonic()  # for a task; by a visitor who may soon have one
        self.table: Any = None  # the one that the process holds
        self._ready = self._lost = False
        self._cpu_before_task: float | None = None
        self._process = psutil.Popen(
            [_PYTHON, "-P", "-c", _START, *imports],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            process_group=0,  # Ctrl-C is for the parent, which then ends its workers
        )
        _workers.add(self)
        if lane:
            self._process.nice(_PRIORITIES[lane] + (0 if sys.platform == "win32" else self._process.nice()))

    @property
    def alive(self) -> bool:
        return not self._lost and self._process.poll() is None

    @property
    def memory(self) -> int:
        try:
            return self._process.memory_info().rss
        except psutil.NoSuchProcess:
            return 0

    @property
    def task_seconds(self) -> float:
        """Processor time spent on the task in hand."""
        before = self._cpu_before_task
        return 0.0 if before is None else self._cpu_seconds() - before

    def carry_out(self, task: Task) -> tuple[Any, int]:
        """Returns what the task returns, with its size in bytes, and raises what it raises."""
        table = None if task.table is self.table else pickle.dumps(task.table, protocol=5)
        # By value where need be, so that a class from a notebook works in a worker too.
        call = cloudpickle.dumps((task.function, task.arguments))
        try:
            if not self._ready:
                self._ready = _receive(self._process.stdout)
            self.table, self._cpu_before_task = task.table, self._cpu_seconds()
            _send(self._process.stdin, (table, call))
            del table  # as large as the table itself, and a fit may take minutes
            reply = _receive(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError) as error:
            self._lost = True  # the system may take a moment more to say so
            raise WorkerLost from error
        finally:
            self.used_at, self._cpu_before_task = time.monotonic(), None
        value, failure = pickle.loads(reply)
        if failure:
            self.table = None  # the process has dropped it
            raise failure
        return value, len(reply)

    def drop_table(self) -> None:
        if self.table is not None:
            self.table = None
            with contextlib.suppress(OSError):  # a dead worker holds nothing
                _send(self._process.stdin, (pickle.dumps(None), None))

    def kill(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            self._process.kill()

    def close(self) -> None:
        """Once no thread uses it."""
        self.kill()
        self.table = None
        self._process.communicate()

    def disown(self) -> None:
        if not self._process.stdin.closed:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._process.stdin.fileno())

    def _cpu_seconds(self) -> float:
        try:
            return sum(self._process.cpu_times()[:2])
        except psutil.NoSuchProcess:
            return 0.0


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, protocol=5)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    return pickle.load(pipe)


def serve(imports: Sequence[str]) -> None:
    """The process's side."""
    # The pipes are ours alone: a library's stray print or read must not reach them.
    pipe, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue[tuple[bytes | None, bytes | None]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()
    _prepare(imports)
    _send(replies, True)
    held: list[Any] = [None]
    while True:
        _answer(*requests.get(), held, replies)


def _listen(pipe: IO[bytes], requests: queue.SimpleQueue[Any]) -> None:
    """The pipe closes however the parent ends, so no worker outlives it, even in the middle of a fit."""
    try:
        while True:
            requests.put(_receive(pipe))
    finally:
        os._exit(0)


def _prepare(imports: Sequence[str]) -> None:
    first_to_go = Path("/proc/self/oom_score_adj")  # should Linux run out of memory, it spares the server
    if os.access(first_to_go, os.W_OK):
        first_to_go.write_text("1000")
    import pyarrow

    pyarrow.set_cpu_count(os.cpu_count() or 1)  # reading is brief, and gains from every core
    for module in imports:
        import_module(module)


def _answer(table: bytes | None, call: bytes | None, held: list[Any], replies: IO[bytes]) -> None:
    try:
        if table is not None:
            held[0] = None  # free the last table before unpacking the next
            held[0], table = pickle.loads(table), None
        if call is None:
            return
        function, arguments = pickle.loads(call)
        reply = cloudpickle.dumps((function(held[0], *arguments), None))
    except Exception as error:
        held[0] = None  # the server cannot tell whether the table arrived, so both sides go on without it
        if not isinstance(error, InputError):
            error.add_note(f"In the worker:\n{traceback.format_exc()}")
        reply = cloudpickle.dumps((None, error))
    _send(replies, reply)
