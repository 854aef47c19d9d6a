"""Carry out a job on a Dask cluster, through Dask's own futures."""

import threading
import time
from concurrent.futures import CancelledError
from queue import Empty, SimpleQueue
from typing import Any

from encoders.jobs.job import Job, JobStopped, Task
from encoders.messages import InputError, quote

_PATIENCE_SECONDS = 10  # for a scheduler to answer, or for a cluster to have a worker again


def start_on_cluster(job: Job, address: str) -> None:
    """Refuses at once if nobody answers; otherwise the job goes on in the background."""
    threading.Thread(target=_carry_out, args=(job, _connect(address)), name="cluster", daemon=True).start()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A cluster needs Dask. Install Encoder Lab with its extra: .[cluster]") from error
    try:
        return Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {quote(address)}. Check the address.") from error


def _carry_out(job: Job, client: Any) -> None:
    from distributed import KilledWorker

    with client:  # closing it withdraws the tasks and the table
        try:
            _exchange_tasks(job, client)
        except (KilledWorker, CancelledError):
            job.fail(JobStopped("A worker of the cluster was killed, perhaps for lack of memory. Try again."))
        except OSError:
            job.fail(JobStopped("The connection to the cluster was lost. Check its scheduler, and try again."))
        except Exception as error:
            job.fail(error)


def _exchange_tasks(job: Job, client: Any) -> None:
    """No more tasks are out than the cluster has threads, so that other visitors' tasks get in between."""
    out: dict[Any, Task] = {}
    done: SimpleQueue[Any] = SimpleQueue()
    table = scattered = None
    while job.state == "running":
        threads = _count_threads(job, client)
        while len(out) < threads and (task := job.take()):
            if task.table is not table:
                table = task.table
                (scattered,) = client.scatter([table], broadcast=True, hash=False)
            future = client.submit(task.function, scattered, *task.arguments, pure=False, priority=-task.urgency)
            out[future] = task
            future.add_done_callback(done.put)
        try:
            future = done.get(timeout=0.2)
        except Empty:
            continue
        job.complete(out.pop(future), future.result())


def _count_threads(job: Job, client: Any) -> int:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (threads := sum(client.nthreads().values())) and not job.wait(0.2):
        if time.monotonic() > deadline:
            raise JobStopped("The cluster has no worker. Start one, and try again.")
    return threads
