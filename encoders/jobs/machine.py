"""What this machine, or this container, can give to the workers."""

import os
from collections.abc import Iterator
from pathlib import Path

from encoders.messages import InputError, quote

MEGABYTE = 1_000_000
_OWN_GROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_WORKERS_SHARE = 0.7  # the rest is for the server and its visitors' tables


def number_from_environment(name: str, default: float) -> float:
    text = os.environ.get(name, "").strip()
    if text and not text.replace(".", "", 1).isdecimal():
        raise InputError(f"{name} must be a number, zero or more; it is {quote(text)}.")
    return float(text) if text else default


def cores() -> int:
    import joblib  # it knows of a container's quota

    return joblib.cpu_count()


def _memory_limits() -> Iterator[int]:
    """Yield the limit of each Linux control group that holds this process. systemd and Slurm nest them."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else []:
        _, controller, group = line.split(":", 2)
        own = Path(controller, group.lstrip("/"))
        for folder in (own, *own.parents):
            path = _CGROUPS / folder / ("memory.limit_in_bytes" if controller else "memory.max")
            if path.exists() and (limit := path.read_text().strip()).isdecimal():
                yield int(limit)


def memory_for_workers() -> int:
    import psutil  # the first page does without it

    total = min([psutil.virtual_memory().total, *_memory_limits()])
    return int(MEGABYTE * number_from_environment("ENCODER_LAB_MEMORY_MB", _WORKERS_SHARE * total / MEGABYTE))
