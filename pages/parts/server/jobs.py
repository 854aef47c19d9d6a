"""The server's workers, and one table's way to them."""

import os
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from encoders.jobs.cluster import start_on_cluster
from encoders.jobs.job import SLOW_FACTOR, Call
from encoders.jobs.machine import cores, number_from_environment
from encoders.jobs.results import Results
from encoders.messages import NotApplicable

if TYPE_CHECKING:
    from encoders.experiment.settings import Settings
    from encoders.jobs.run import Run
    from encoders.jobs.scheduler import Scheduler
    from encoders.table.dataset import Dataset, Feature

_INSTANT_CELLS = 700_000  # plain work on a table of this size is over before a worker could be told of it
_MOST_PRIVATE_RESULTS, _MOST_SHARED_RESULTS = 100, 1_000


@st.cache_resource(show_spinner=False)
def scheduler() -> "Scheduler":
    from encoders.jobs.scheduler import Scheduler

    workers = max(int(number_from_environment("ENCODER_LAB_JOBS", cores())), 1)
    return Scheduler(workers, shared=True, imports=["encoders.lab.comparing", "category_encoders", "sklearn.ensemble"])


@dataclass(frozen=True)
class Jobs:
    """Asking again for the same result costs nothing."""

    visitor: Hashable  # whose turn the work counts against
    cells: int  # the table's size
    results: Results = field(default_factory=lambda: Results(_MOST_PRIVATE_RESULTS))

    def call(self, function: Callable[..., Any], table: Any, *arguments: Any, slow: bool = False) -> Call:
        """`function(table, *arguments)`, at once if it is small and in a worker otherwise."""
        make = partial(self.prepare, function, table, *arguments, slow=slow)
        return self.results.job((function, table, arguments), make, partial(self.start, slow=slow))

    def once(self, function: Callable[..., Any], table: Any, *arguments: Any, slow: bool = False) -> Any:
        """Wait for a result that is not worth keeping, and return it."""
        call = self.prepare(function, table, *arguments, slow=slow)
        self.start(call, slow)
        return call.value()

    def run(self, dataset: "Dataset", settings: "Settings") -> "Run":
        from encoders.lab.comparing import plan_run  # the first page needs no pandas
        from encoders.lab.language import lacks_model
        from encoders.lab.relevance import what_counts

        about = (plan_run, dataset, what_counts(settings), lacks_model(settings))
        return self.results.job(about, partial(plan_run, dataset, settings), partial(self._start_run, dataset))

    def embed_names(self, features: Sequence["Feature"], model: str) -> Iterator[float]:
        """Have a worker read the columns' names with a language model, and yield the share done before each batch."""
        from encoders.methods.embedding import batches_to_embed, embed_batch, keep_vectors

        batches, done = batches_to_embed(features, model), []
        apart = Jobs(self.visitor, self.cells)  # a change of tags cancels this table's calls, but not its runs
        for index, names in enumerate(batches):
            yield index / len(batches)
            done.append(apart.once(embed_batch, names, model, slow=True))
        keep_vectors(features, model, done)

    def prepare(self, function: Callable[..., Any], table: Any, *arguments: Any, slow: bool = False) -> Call:
        """Return a call that has not started. It is cancelled with all the others on this table."""
        return self.results.watch(Call(function, table, *arguments, effort=self.cells * (SLOW_FACTOR if slow else 1)))

    def start(self, call: Call, slow: bool) -> None:
        if slow or self.cells > _INSTANT_CELLS:
            scheduler().submit(call, self.visitor)
        else:
            call.carry_out_here()

    def _start_run(self, dataset: "Dataset", run: "Run") -> None:
        from encoders.lab.language import columns_to_embed, lacks_model

        columns = columns_to_embed(dataset, run.settings, [each.id for each in run.candidates if not each.late])
        if columns and not lacks_model(run.settings):
            threading.Thread(target=self._embed_and_submit, args=(columns, run), daemon=True).start()
        else:
            self._submit(run)

    def _embed_and_submit(self, columns: Sequence["Feature"], run: "Run") -> None:
        """The names are read once, and their vectors then travel with the table to every fold."""
        from encoders.methods.meaning import chosen_model

        try:
            with suppress(NotApplicable):  # the encoder's first fold gives this reason on its row
                for share in self.embed_names(columns, chosen_model(run.settings.parameters)):
                    run.preparing = f"The language model is reading the names: {share:.0%} done."
                    if run.state != "running":
                        return
            run.preparing = None
            scheduler().drop_tables()  # or a worker would go on with a copy that lacks the vectors
            self._submit(run)
        except Exception as error:
            run.fail(error)

    def _submit(self, run: "Run") -> None:
        if cluster := os.environ.get("ENCODER_LAB_CLUSTER"):
            start_on_cluster(run, cluster)
        else:
            scheduler().submit(run, self.visitor)


# Results on the built-in samples and lessons are the same for everyone, so a class of forty computes them once.
SHARED = Jobs("everyone", 0, Results(_MOST_SHARED_RESULTS))
