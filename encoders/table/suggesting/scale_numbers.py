"""Place levels that hold a number: ranges ("25-34"), lengths of time ("Two year") and rates ("twice a week")."""

import math
import re
from collections.abc import Sequence

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_BELOW = re.compile(r"<|≤|\b(under|below|less|fewer|up to)\b")
_ABOVE = re.compile(r">|≥|\+|more|\b(over|above|older|plus)\b")
_NUMBER_WORDS = (
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
)
_SPELLED = {word: str(number) for number, word in enumerate(_NUMBER_WORDS)}
_SPELLED |= {"once": "1", "twice": "2", "couple": "2", "few": "3", "several": "4"}
_DAYS = {
    "minute": 1 / 1440,
    "hour": 1 / 24,
    "day": 1,
    "week": 7,
    "fortnight": 14,
    "month": 30.4,
    "quarter": 91,
    "year": 365,
}
_DAYS |= {"min": _DAYS["minute"], "hr": _DAYS["hour"], "yr": _DAYS["year"]}
_EVERY = {f"{unit}ly": unit for unit in ("hour", "week", "fortnight", "month", "quarter", "year")}
_EVERY |= {"daily": "day", "annual": "year", "annually": "year"}
_LINKS = {"a", "an", "of", "to", "or", "and", "than", "per", "every", "time", "times", "ago", "about", "almost"}


def in_digits(level: str) -> str:
    return re.sub(r"[a-z]+", lambda word: _SPELLED.get(word[0], word[0]), level.casefold())


def length_in_days(level: str) -> tuple[float, int] | None:
    """Return the day on which "6 months", "Month-to-month" or "over 2 years" starts, and its side."""
    text = in_digits(level)
    units = _time_units(text)
    if not units or _is_rate(text):
        return None
    start, side = range_position(text) if _bounds(text) else (1, _side(text))
    return start * units[0], side


def times_per_day(level: str) -> tuple[float, int] | None:
    """Return how often "weekly", "2-3 times a month" or "every 2 years" is, and its side."""
    text = re.sub(r"[a-z]+", lambda word: f"per {_EVERY[word[0]]}" if word[0] in _EVERY else word[0], in_digits(level))
    units = _time_units(text)
    if not units or not _is_rate(text):
        return None
    # In "2 days a week" the number counts the times; in "every 2 days" it stretches the period.
    often, period = re.split(r"\b(?:per|every|an?)\b", text, maxsplit=1)
    times, periods = (next(iter(_bounds(part)), 1) for part in (often, period))
    return (times / (periods * units[-1]), _side(text)) if periods else None


def _is_rate(text: str) -> bool:
    return bool(re.search(r"\b(per|every)\b|(\d|\btimes?|\bdays?) an? ", text))


def _time_units(text: str) -> list[float]:
    """Return the days in each unit that the text names, or nothing if it speaks of anything but time."""
    words = re.findall(r"[a-z]+", _ABOVE.sub(" ", _BELOW.sub(" ", text)))
    units = [word.removesuffix("s") for word in words if word not in _LINKS]
    return [_DAYS[unit] for unit in units] if all(unit in _DAYS for unit in units) else []


def are_ranges(levels: Sequence[str]) -> bool:
    """Return whether the levels are bounds around numbers with at most one unit, and not codes such as "A-12"."""
    bounded = rf"{_BELOW.pattern}|{_ABOVE.pattern}|\d\s*k?\s*(-|–|to)\s*\D?\d|^[(\[].*,"
    filler = rf"{_BELOW.pattern}|{_ABOVE.pattern}|\b(to|or|and|than)\b|(?<=\d)k\b"
    if not all(_bounds(level) or _ABOVE.search(level.casefold()) for level in levels):
        return False
    units = {
        word.rstrip("s") for level in levels for word in re.findall(r"[a-z]+", re.sub(filler, " ", level.casefold()))
    }
    counts_one_thing = len(units) == 1 and all(re.fullmatch(r"\d+ \w+", level) for level in levels)
    ends = [_bounds(level) for level in levels]
    ascending = all(len(pair) < 3 and pair == sorted(pair) for pair in ends)
    has_bounds = any(re.search(bounded, level.casefold()) for level in levels)
    shared = {unit for unit in units if all(unit in level.casefold() for level in levels)}
    one_unit = len(units) <= 1 or units == shared
    return one_unit and ascending and (counts_one_thing or has_bounds)


def _bounds(level: str) -> list[float]:
    found = re.findall(rf"((?<![\w\s])-)?({_NUMBER})(k\b)?", level.casefold())
    return [float(sign + digits.replace(",", "")) * (1_000 if k else 1) for sign, digits, k in found]


def range_position(level: str) -> tuple[float, int]:
    bounds = _bounds(level)
    if not bounds:
        return math.inf, 0  # a bare "more"
    return bounds[0], 1 if len(bounds) == 2 else _side(level.casefold())


def _side(text: str) -> int:
    return -1 if _BELOW.search(text) else 1 if _ABOVE.search(text) else 0
