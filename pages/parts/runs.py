"""Comparisons in the background. Visitors who ask the same of a sample share one run; uploads never do."""

import os
import threading
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary, WeakSet, WeakValueDictionary

import joblib
import streamlit as st

from encoders.experiment.comparison import Comparison
from encoders.experiment.queue import RunQueue
from encoders.experiment.runner import Run, State
from encoders.experiment.settings import Judging
from encoders.insight.candidates import start_run
from encoders.table.tagging import TaggedTable
from encoders.work.recipe import Recipe
from pages.parts.lifetime import at_shutdown


@dataclass(eq=False)
class Ticket:
    """One visitor's claim on a run. It holds no table, so old runs cost little to keep."""

    run: Run
    recipe: Recipe
    server: "Server" = field(repr=False)
    _when_cancelled: Comparison | None = None

    @property
    def state(self) -> State:
        return "cancelled" if self._when_cancelled else self.run.state

    @property
    def comparison(self) -> Comparison:
        return self._when_cancelled or self.run.comparison

    @property
    def runs_ahead(self) -> int:
        return self.server.queue.runs_ahead(self.run)

    def cancel(self) -> None:
        if self.state == "running":
            self._when_cancelled = self.run.comparison
            self.server.withdraw(self)


class Server:
    def __init__(self) -> None:
        # At least two, or joblib would fit inside the server's own process.
        self.queue = RunQueue(max(int(os.environ.get("ENCODER_LAB_JOBS", joblib.cpu_count())), 2))
        self._of_samples: WeakValueDictionary[tuple[str, str], Run] = WeakValueDictionary()
        self._tickets: WeakKeyDictionary[Run, WeakSet[Ticket]] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def submit(self, tagged: TaggedTable, recipe: Recipe, sample: str | None) -> Ticket:
        def start() -> Run:
            run = start_run(tagged.dataset, recipe.settings, self.queue.jobs, os.environ.get("ENCODER_LAB_CLUSTER"))
            self.queue.submit(run)
            return run

        run = None if sample else start()
        with self._lock:
            if run is None:
                key = (str(sample), replace(recipe, judging=Judging()).to_json())
                run = self._of_samples.get(key)
                if run is None or run.state in ("cancelled", "failed"):
                    run = self._of_samples[key] = start()
            ticket = Ticket(run, recipe, self)
            self._tickets.setdefault(run, WeakSet()).add(ticket)
        return ticket

    def withdraw(self, ticket: Ticket) -> None:
        with self._lock:
            self._tickets[ticket.run].discard(ticket)
            if not self._tickets[ticket.run]:
                ticket.run.cancel()


@st.cache_resource(show_spinner=False)
def server() -> Server:
    started = Server()
    at_shutdown.callback(started.queue.close)
    return started
