"""Hold a caller's values to their annotations, so that a wrong one is refused rather than quietly misread."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from encoders.messages import InputError, listing, quote

_WORDS = {bool: "True or False", int: "a whole number", float: "a number", str: "text", tuple: "a list", dict: "a dict"}


def checked(name: str, value: Any, annotation: Any, as_names: bool = False) -> Any:
    """The value as its annotation has it: a list becomes a tuple, and NumPy's numbers become Python's.

    `as_names` is for names of columns and levels, which a frame may hold as numbers or dates.
    """
    value = value.item() if isinstance(value, np.generic) else value
    choices = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    for choice in choices:
        kind, within = get_origin(choice) or choice, get_args(choice)
        if kind is tuple and _is_many(value) and not isinstance(value, Mapping):
            return tuple(checked(f"Each item of {name}", item, within[0], as_names) for item in value)
        if kind is dict and isinstance(value, Mapping):
            return {str(key): checked(f"{name}[{key!r}]", item, within[1], as_names) for key, item in value.items()}
        if kind is str and as_names and value is not None and not _is_many(value):
            return str(value)
        if kind is int and isinstance(value, float) and value.is_integer() and float not in choices:
            return int(value)
        if kind not in (tuple, dict) and _is(value, kind, within):
            return value
    wanted = [word for choice in choices if choice is not NoneType for word in _words(choice)]
    either = listing(wanted, 12).replace(" and ", " or ")
    raise InputError(f"{name} must be {either}, not {quote(value) if isinstance(value, str) else _shown(value)}.")


def check_fields(record: Any, as_names: bool = False) -> None:
    """For a frozen dataclass that has just been made."""
    annotations = _annotations(type(record))
    for each in fields(record):
        value = checked(each.name, vars(record)[each.name], annotations[each.name], as_names)
        object.__setattr__(record, each.name, value)


_annotations: Any = cache(get_type_hints)


def _is_many(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _is(value: Any, kind: Any, within: tuple[Any, ...]) -> bool:
    if kind is Literal:
        return isinstance(value, str) and value in within
    if kind in (int, float):
        return isinstance(value, Integral if kind is int else Real) and not isinstance(value, bool)
    return kind is Any or isinstance(value, kind)


def _words(annotation: Any) -> list[str]:
    kind = get_origin(annotation) or annotation
    return list(map(quote, get_args(annotation))) if kind is Literal else [_WORDS.get(kind) or f"a {kind.__name__}"]


def _shown(value: Any) -> str:
    return repr(value) if value is None or isinstance(value, Real) else f"a {type(value).__name__}"
