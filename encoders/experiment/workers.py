"""Where fits run: in this process, in local worker processes, or on a Dask cluster."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import joblib

from encoders.messages import InputError, quote
from encoders.table.dataset import Dataset


class Cancelled(Exception):
    """The user stopped the run."""


@dataclass(frozen=True)
class StopFlag:
    """A file, because every process on the machine can see one without being asked to listen."""

    path: Path

    def is_set(self) -> bool:
        return self.path.exists()

    def check(self) -> None:
        if self.is_set():
            raise Cancelled


@dataclass(frozen=True)
class Parcel:
    """A dataset written once and mapped by each worker, so that they share its memory."""

    path: Path

    def open(self) -> Dataset:
        return _load(self.path)


@lru_cache(maxsize=1)
def _load(path: Path) -> Dataset:
    return joblib.load(path, mmap_mode="r")


class Workers:
    """One run's use of the processors. Its private folder lasts until `close`."""

    def __init__(self, dataset: Dataset, jobs: int, cluster: str | None = None) -> None:
        self._client = _connect(cluster) if cluster else None
        self._folder = tempfile.TemporaryDirectory(prefix="encoder-lab-", ignore_cleanup_errors=True)
        self._jobs = -1 if cluster else jobs
        self.stop = StopFlag(Path(self._folder.name, "stop"))
        self.source: Any = dataset
        if self._client:
            (self.source,) = self._client.scatter([dataset], broadcast=True, hash=False)
        elif jobs > 1:
            self.source = Parcel(Path(self._folder.name, "dataset"))
            joblib.dump(dataset, self.source.path)

    def run(self, tasks: Iterable[Any]) -> Iterator[Any]:
        place = {"backend": "dask", "client": self._client} if self._client else {"backend": "loky"}
        with joblib.parallel_config(**place):
            yield from parallel(self._jobs)(tasks)

    def close(self) -> None:
        self._folder.cleanup()
        if self._client:
            self._client.close()


def parallel(jobs: int) -> joblib.Parallel:
    # joblib reuses its processes only while these arguments stay the same.
    return joblib.Parallel(
        jobs, return_as="generator_unordered", batch_size=1, pre_dispatch="n_jobs + 1", max_nbytes=None
    )


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A cluster needs Dask. Install Encoder Lab with its extra: .[cluster]") from error
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {quote(address)}. Check the address.") from error
