"""Recognise ordinal scales from their levels."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from string import ascii_uppercase
from typing import Any

from encoders.table.suggesting import scale_words
from encoders.table.suggesting.scale_numbers import are_ranges, in_digits, length_in_days, range_position, times_per_day

MOST_LEVELS = 60
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


_NO_RANK = re.compile(
    r"\?|-|n/?a|nan|null|others?|missing|refused|unsure|(don'?t|do not) know|none of (these|the above)"
    r"|no (answer|opinion|response|reply|data|info|information|idea|comment|record)"
    r"|not (sure|applicable|stated|specified|available|known|reported)|prefer not to \w+|unknown\b.*"
)
_NOTHING = re.compile(r"none|nothing|never|not at all|(no|non|without)( .+)?")
_NUMBERED = re.compile(r"(\d+)(?:\s*[-–.:=)]?\s*([^\d\s].*))?")

_OTHER_SCALES = scale_words.OTHER_SCALES | {
    "months": scale_words.calendar_steps(MONTHS),
    "weekdays": scale_words.calendar_steps(WEEKDAYS),
}
# Per scale, its steps and the first three letters or more of each one-word step.
_ABBREVIATIONS = [
    {*steps, *(step[:length] for step in steps if " " not in step for length in range(3, len(step)))}
    for steps in scale_words.AMOUNT_SCALES.values()
]

Position = Callable[[str], Any]  # a level's place on a scale, or None if it has none


@dataclass(frozen=True)
class Scale:
    name: str
    order: tuple[str, ...]


def has_no_rank(level: str) -> bool:
    return bool(_NO_RANK.fullmatch(level.casefold().replace("’", "'")))


def recognise(levels: Sequence[str]) -> Scale | None:
    """Return the scale that holds all of the levels, apart from those like "unknown"."""
    ranked = _ranked(levels)
    if len(ranked) < 3:
        return None
    return _scale_of(ranked) or _scale_from_nothing(ranked) or _numbered_scale(ranked)


def resembles_a_scale(levels: Sequence[str]) -> bool:
    """Return whether half of the levels or more are steps of one scale, or abbreviations of its steps."""
    ranked = _ranked(levels)
    if len(ranked) < 3:
        return False
    if len(ranked) > 3 and all(len(level) == 1 for level in ranked) and "".join(sorted(ranked)) in ascii_uppercase:
        return True  # a run of letters, like grades that do not start at A
    needed, plain = max(2, len(ranked) / 2), [_plain(level) for level in ranked]
    for position in (scale_words.schooling_rank, length_in_days, times_per_day):
        if sum(position(level) is not None for level in plain) >= needed:
            return True
    # "Min1" and "Min2" are grades of one step. Single letters would match by chance.
    stems = [stem for level in plain if len(stem := level.rstrip("0123456789 ")) > 1]
    for abbreviations in _ABBREVIATIONS:
        found = [stem for stem in stems if stem in abbreviations]
        if len(set(found)) >= 2 and len(found) >= needed:
            return True
    return False


def _ranked(levels: Sequence[str]) -> list[str]:
    return [level for level in levels if not has_no_rank(level)] if len(levels) <= MOST_LEVELS else []


def _plain(level: str) -> str:
    return re.sub(r"[-_.,\s]+", " ", level.casefold().replace("’", "'")).strip()


def _scale_of(levels: Sequence[str], amounts_only: bool = False) -> Scale | None:
    for name, position in _candidates(levels, amounts_only):
        if all(position(level) is not None for level in levels) and len(set(map(position, levels))) > 1:
            return Scale(name, tuple(sorted(levels, key=lambda level: (position(level), level))))
    return None


def _candidates(levels: Sequence[str], amounts_only: bool) -> Iterator[tuple[str, Position]]:
    """Yield the scales to try, each with the way to place a level on it."""
    plain = {level: _plain(level) for level in levels}
    by_words: dict[str, Position] = {name: steps.get for name, steps in scale_words.AMOUNT_SCALES.items()}
    by_words["stages of schooling"] = scale_words.schooling_rank
    if not amounts_only:
        by_words |= {name: steps.get for name, steps in _OTHER_SCALES.items()}
        for name, (bad, good) in (scale_words.TWO_SIDED_SCALES | _opposites(list(plain.values()))).items():
            by_words[name] = partial(scale_words.two_sided_rank, bad=bad, good=good)
    for spelling in (plain, _without_shared_words(plain)):
        for name, position in by_words.items():
            yield name, partial(_position_as_spelled, position, spelling)
    if not amounts_only and _are_grades(levels):
        yield "grades", lambda level: (level[0].upper(), _grade_step(level[1:]))
    yield "lengths of time", length_in_days
    yield "frequencies", times_per_day
    if are_ranges([in_digits(level) for level in levels]):
        starts = {level: range_position(in_digits(level)) for level in levels}
        if not amounts_only or min(starts.values())[0] >= 0:  # "none" is not below -5
            yield "ranges of numbers", starts.get


def _position_as_spelled(position: Position, spelling: dict[str, str], level: str) -> Any:
    return position(spelling[level])


def _without_shared_words(plain: dict[str, str]) -> dict[str, str]:
    """Return the levels without the subject that all of them repeat, as in "low risk" and "high risk"."""
    shared = set.intersection(*(set(words.split()) for words in plain.values()))
    rest = {level: " ".join(word for word in words.split() if word not in shared) for level, words in plain.items()}
    # The bare subject stands in the middle: "slightly useful", "useful", "very useful".
    return {level: words or "quite" for level, words in rest.items()}


def _opposites(levels: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Return a scale for each word that occurs with its negation, such as "unhappy" and "happy"."""
    words = {word for level in levels for word in re.findall(r"[a-z]{4,}", level)}
    return {
        f"a scale from {prefix}{word} to {word}": (prefix + word, word)
        for word in sorted(words)
        for prefix in ("un", "dis", "in", "im", "ir")
        if prefix + word in words
    }


def _scale_from_nothing(levels: Sequence[str]) -> Scale | None:
    """Return a scale of amounts with a level such as "none" or "no contract" below its lowest step."""
    nothing = [level for level in levels if _NOTHING.fullmatch(_plain(level))]
    if len(nothing) != 1:
        return None
    scale = _scale_of([level for level in levels if level not in nothing], amounts_only=True)
    return Scale(scale.name, (*nothing, *scale.order)) if scale else None


def _numbered_scale(levels: Sequence[str]) -> Scale | None:
    """Return the order of answers such as "1 - Poor", "2" and "3 - Good", if their words form a scale."""
    parts = [found for level in levels if (found := _NUMBERED.fullmatch(level))]
    if len(parts) < len(levels) or len({int(part[1]) for part in parts}) < len(parts):
        return None
    parts.sort(key=lambda part: int(part[1]))
    labels = [part[2] for part in parts if part[2]]
    scale = (_scale_of(labels) or _scale_from_nothing(labels)) if len(labels) > 1 else None
    if scale is None:
        return None
    order = tuple(part[0] for part in parts)
    # The numbers give the order and the words its direction, as in "1 - Excellent" to "5 - Poor".
    rising = scale.order.index(labels[0]) < scale.order.index(labels[-1])
    return Scale(scale.name, order if rising else order[::-1])


def _are_grades(levels: Sequence[str]) -> bool:
    if not all(re.fullmatch(r"[A-Ha-h][-+1-9]?", level) for level in levels):
        return False
    letters = "".join(sorted({level[0].upper() for level in levels}))
    return len(letters) > 2 and ("ABCDEFGH".startswith(letters) or letters == "ABCDF")


def _grade_step(suffix: str) -> int:
    return int(suffix) if suffix.isdigit() else "+ -".index(suffix or " ") - 1
