"""Work that is done once per value. It is kept on the value itself, so it is released with it."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

Remembered = TypeVar("Remembered")


class HasMemo(Protocol):
    @property
    def memo(self) -> dict[Any, Any]: ...


def remembered(owner: HasMemo, topic: str, key: object, make: Callable[[], Remembered]) -> Remembered:
    """The latest answer on each topic is kept."""
    kept = owner.memo.get(topic)
    if kept is None or kept[0] != key:
        kept = owner.memo[topic] = (key, make())
    return kept[1]
