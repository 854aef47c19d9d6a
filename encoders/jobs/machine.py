"""What this machine, or this container, can give to the workers."""

import os
from pathlib import Path

import psutil

from encoders.messages import InputError, quote

MEGABYTE = 1_000_000
_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
_WORKERS_SHARE = 0.7  # the rest is for the server and its visitors' tables


def number_from_environment(name: str, default: float) -> float:
    text = os.environ.get(name, "").strip()
    if text and not text.replace(".", "", 1).isdecimal():
        raise InputError(f"{name} must be a number, zero or more; it is {quote(text)}.")
    return float(text) if text else default


def cores() -> int:
    import joblib  # it knows of a container's quota

    return joblib.cpu_count()


def memory_for_workers() -> int:
    limits = [path.read_text().strip() for path in _CONTAINER_LIMITS if path.exists()]
    total = min([psutil.virtual_memory().total, *(int(limit) for limit in limits if limit.isdecimal())])
    return int(MEGABYTE * number_from_environment("ENCODER_LAB_MEMORY_MB", _WORKERS_SHARE * total / MEGABYTE))
