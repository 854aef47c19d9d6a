"""An option is declared once, with its type, default, bounds and help, and pydantic holds values to that.

Flags, keywords, widgets, the settings file and the report's list are all derived from the declarations.
"""

import inspect
import math
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache
from numbers import Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from encoders.messages import InputError, listing, quote

Function = TypeVar("Function", bound=Callable[..., Any])


def _as_name(value: Any) -> Any:
    return value if value is None or isinstance(value, tuple | list | dict) else str(value)


Name = Annotated[str, BeforeValidator(_as_name)]  # of a column or level, which a frame may hold as a number or a date

_KINDS = {bool: "True or False", int: "a whole number", float: "a number", str: "text"}
_LIMITS = {"[": ("ge", "at least"), "(": ("gt", "above"), "]": ("le", "at most"), ")": ("lt", "below")}


@dataclass(frozen=True, eq=False)
class Option:
    """One choice that a user can make: a setting, or a parameter of a model or an encoder."""

    name: str
    title: str
    default: Any
    bounds: tuple[float, float] | None = None
    help: str = ""
    ends: str = "[]"  # as an interval is written: "(]" leaves the lower bound out
    annotation: Any = None  # the default's type, unless given
    titles: Mapping[Any, str] = field(default_factory=dict)  # of the choices
    tasks: tuple[str, ...] = ()  # the only kinds of target to which it applies
    check_text: Callable[[str], None] | None = None  # it raises if the text may not be used

    def __post_init__(self) -> None:
        object.__setattr__(self, "annotation", self.annotation or type(self.default))

    @property
    def kinds(self) -> list[Any]:
        """The built-in types that a value may have, apart from the named choices."""
        kinds = [get_origin(each) or each for each in _alternatives(self.annotation)]
        return [kind for kind in kinds if kind not in (Literal, NoneType)]

    @property
    def choices(self) -> tuple[str, ...]:
        named = [each for each in _alternatives(self.annotation) if get_origin(each) is Literal]
        return tuple(choice for each in named for choice in get_args(each))

    def checked(self, value: Any) -> Any:
        """Return the value in the option's own type, or raise an `InputError` that says what is allowed."""
        if self.kinds == [int] and isinstance(value, float) and value.is_integer():
            value = int(value)
        value = checked(self.name, value, self.annotation)
        if self.check_text:
            self.check_text(value)
        if self.bounds and isinstance(value, Real):
            try:
                _within(self.bounds, self.ends).validate_python(value)
            except ValidationError as error:
                raise InputError(f"{self.title} must be {self.allowed}, not {value:g}.") from error
        return value

    @property
    def allowed(self) -> str:
        """The bounds in words."""
        low, high = self.bounds or (-math.inf, math.inf)
        if self.ends == "[]" and high < math.inf:
            return f"from {low:,} to {high:,}"
        ends = zip(self.ends, (low, high), strict=True)
        return " and ".join(f"{_LIMITS[end][1]} {bound:,}" for end, bound in ends if bound < math.inf)

    def in_words(self, value: Any) -> str:
        """Return a value as a page or the report shows it."""
        if isinstance(value, dict):
            return listing((f"{quote(key)}: {self.in_words(each)}" for key, each in value.items()), 40)
        if isinstance(value, bool):
            return "yes" if value else "no"
        return f"{value:,.10g}" if isinstance(value, Real) else self.titles.get(value, str(value))


def option(default: Any, title: str, help: str, **details: Any) -> Any:
    """Declare a field of a dataclass as an option. The field gives it its name and its type."""
    declared = {"option": Option("", title, default, help=help, **details)}
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=declared)
    return field(default=default, metadata=declared)


def options_of(record: Any) -> dict[str, Option]:
    """Return the options that a dataclass, or an instance of one, declares."""
    kind: Any = record if isinstance(record, type) else type(record)
    return _declared(kind)


@cache
def _declared(record: Any) -> dict[str, Option]:
    types = _types_of(record)
    return {
        each.name: replace(each.metadata["option"], name=each.name, annotation=types[each.name])
        for each in fields(record)
        if "option" in each.metadata
    }


def check_fields(record: Any) -> None:
    """Hold each field of a new, frozen dataclass to its declaration, or else to its type."""
    declared = options_of(record)
    for name, annotation in _types_of(record.__class__).items():
        value = vars(record)[name]
        value = declared[name].checked(value) if name in declared else checked(name, value, annotation)
        object.__setattr__(record, name, value)


def checked(name: str, value: Any, annotation: Any) -> Any:
    """Return the value as its annotation has it. Any sequence may stand for a tuple, but "no" never for False."""
    if annotation is Any:
        return value
    try:
        return _adapter(annotation).validate_python((_built_in(value),))[0]
    except ValidationError as error:
        wrong = max(error.errors(), key=lambda each: len(each["loc"]))["input"]
        raise InputError(f"{name} must be {_described(annotation)}, not {_shown(wrong)}.") from error


def taking(options: Mapping[str, Option]) -> Callable[[Function], Function]:
    """Show these options in a function's signature and help, in place of its `**options`."""

    def spell_out(function: Function) -> Function:
        signature = inspect.signature(function)
        *named, _ = signature.parameters.values()
        others = [each for name, each in options.items() if name not in signature.parameters]
        keywords = [
            inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default) for each in others
        ]
        vars(function)["__signature__"] = signature.replace(parameters=[*named, *keywords])
        helps = [
            f"{each.name} : {_described(each.annotation)}\n{textwrap.indent(each.help, '    ')}" for each in others
        ]
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Other Parameters", "-" * 16, *helps])
        return function

    return spell_out


@cache
def _types_of(record: Any) -> dict[str, Any]:
    return get_type_hints(record, include_extras=True)


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    # Inside a tuple, since pydantic takes no configuration for a bare dataclass.
    return TypeAdapter(tuple[annotation], config=ConfigDict(strict=True, arbitrary_types_allowed=True))


@cache
def _within(bounds: tuple[float, float], ends: str) -> TypeAdapter[float]:
    limits: dict[str, Any] = {_LIMITS[end][0]: bound for end, bound in zip(ends, bounds, strict=True)}
    return TypeAdapter(Annotated[float, Field(**limits, allow_inf_nan=False)])


def _built_in(value: Any) -> Any:
    """Return NumPy's numbers as Python's, a mapping as a dict with text keys, and any other collection as a tuple."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return {str(key): _built_in(each) for key, each in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes) and not is_dataclass(value):
        return tuple(map(_built_in, value))
    return value


def _alternatives(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Annotated:
        return _alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [each for part in get_args(annotation) for each in _alternatives(part)]
    return [annotation]


def _described(annotation: Any) -> str:
    words: list[str] = []
    for each in _alternatives(annotation):
        kind, within = get_origin(each) or each, get_args(each)
        if kind is Literal:
            words += map(quote, within)
        elif kind in (tuple, dict):
            item = within[0 if kind is tuple else 1]
            words.append(f"a {'list' if kind is tuple else 'dict'} (each {_described(item)})")
        elif kind is not NoneType:
            words.append(_KINDS.get(kind) or ("anything" if kind is Any else f"a {kind.__name__}"))
    return listing(words, len(words), "or")


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, tuple):
        return "a list"
    return repr(value) if value is None or isinstance(value, Real) else f"a {type(value).__name__}"
