"""Timing, and results as Markdown tables."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import pandas as pd

Returned = TypeVar("Returned")


def timed(work: Callable[[], Returned]) -> tuple[float, Returned]:
    started = time.perf_counter()
    returned = work()
    return time.perf_counter() - started, returned


def markdown(rows: pd.DataFrame | Iterable[Mapping[str, Any]], digits: int = 3) -> str:
    frame = pd.DataFrame(rows)

    def cell(value: Any) -> str:
        if pd.isna(value):
            return ""
        return f"{value:.{digits}f}" if isinstance(value, float) else str(value)

    lines = [
        list(frame.columns),
        ["---"] * frame.shape[1],
        *([cell(value) for value in row] for row in frame.itertuples(index=False)),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def section(title: str, rows: Iterable[Mapping[str, Any]], digits: int = 3) -> None:
    print(f"\n### {title}\n\n{markdown(rows, digits)}", flush=True)
