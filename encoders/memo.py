"""Work that is done once per value. It is kept on the value itself, so it is released with it."""

import threading
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

Remembered = TypeVar("Remembered")


class HasMemo(Protocol):
    @property
    def memo(self) -> dict[Any, Any]: ...


def remembered(owner: HasMemo, topic: str, key: object, make: Callable[[], Remembered]) -> Remembered:
    """The latest answer on each topic is kept. Visitors who ask at once wait for a single answer."""
    with owner.memo.setdefault((topic, "lock"), threading.Lock()):
        kept = owner.memo.get(topic)
        if kept is None or kept[0] != key:
            kept = owner.memo[topic] = (key, make())
        return kept[1]
