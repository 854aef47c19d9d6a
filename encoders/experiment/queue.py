"""Share one machine fairly among the runs of many visitors."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from importlib import import_module

import joblib
from joblib.externals.loky import get_reusable_executor

from encoders.experiment.runner import Run
from encoders.experiment.workers import parallel

_log = logging.getLogger(__name__)


class RunQueue:
    """Runs take turns with all the workers. One that outlasts its turn goes to the back of the line.

    With one run at work at a time, memory is bounded, and a killed worker harms that run alone.
    """

    def __init__(self, jobs: int, turn_seconds: float = 3.0) -> None:
        self.jobs, self._turn_seconds = jobs, turn_seconds
        self._line: deque[Run] = deque()
        self._changed = threading.Condition()
        threading.Thread(target=self._serve, name="run-queue", daemon=True).start()

    def submit(self, run: Run) -> None:
        with self._changed:
            self._line.append(run)
            self._changed.notify_all()

    def runs_ahead(self, run: Run) -> int:
        with self._changed:
            return self._line.index(run) if run in self._line else 0

    def close(self, patience_seconds: float = 10.0) -> None:
        """Cancel every run, so that its folder is deleted, and end the workers, which would outlive the server."""
        with self._changed:
            for run in self._line:
                run.cancel()
            self._changed.wait_for(lambda: not self._line, patience_seconds)
        get_reusable_executor(reuse=True).shutdown(kill_workers=True)

    def _serve(self) -> None:
        try:
            list(parallel(self.jobs)(joblib.delayed(_warm_up)() for _ in range(self.jobs)))
        except Exception:
            _log.exception("The workers could not be started ahead of the first run")
        while True:
            self._take_turn()

    def _take_turn(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._line)
            run = self._line[0]
        try:
            run.advance(self._turn_is_over(time.monotonic()))
        except Exception:  # the run has recorded its own failure; the next visitor must still be served
            _log.exception("A comparison failed")
        with self._changed:
            self._line.popleft()
            if run.state == "running":
                self._line.append(run)
            self._changed.notify_all()

    def _turn_is_over(self, started: float) -> Callable[[], bool]:
        return lambda: len(self._line) > 1 and time.monotonic() - started > self._turn_seconds


def _warm_up() -> None:
    """Start the workers while the first visitor is still choosing."""
    import_module("encoders.experiment.fitting")
    import_module("category_encoders")
