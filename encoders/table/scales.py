"""Recognise ordinal scales from their levels."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

MOST_LEVELS = 60
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_NO_RANK = re.compile(
    r"\?|-|n/?a|nan|null|others?|missing|refused|(don'?t|do not) know|no (answer|opinion)"
    r"|not (sure|applicable|stated|specified)|prefer not to \w+|unknown\b.*"
)
_NEUTRAL = "neutral|undecided|neither {0} nor {1}|neither {1} nor {0}|neither"


def _two_sided(bad: str, good: str) -> str:
    mild, strong = "(somewhat|slightly)", "(strongly|very|extremely|completely)"
    steps = [f"{strong} {bad}", bad, f"{mild} {bad}", _NEUTRAL.format(good, bad), f"{mild} {good}", good]
    return " < ".join([*steps, f"{strong} {good}"])


# Each scale lists its steps from lowest to highest; each step is a pattern for its spellings.
_WORD_SCALES = {
    "a low-to-high scale": "none|no < very low|vlow|lowest < low|lo|mild|minor < (medium low|lower middle) < "
    "med|medium|mid|middle|moderate|normal|average < (medium high|upper middle) < high|hi|major|severe < "
    "very high|vhigh|highest < critical|extreme|urgent",
    "a quality scale": "terrible|awful|very (bad|poor) < bad|poor|po|unacc|unacceptable < below average < "
    "fair|fa < ok|okay|average|ta|acc|acceptable|satisfactory < above average < good|gd < very good|vgood < "
    "great|premium < excellent|ex|ideal < outstanding|perfect",
    "an agreement scale": _two_sided("disagree", "agree"),
    "a satisfaction scale": _two_sided("(dis|un)satisfied", "satisfied"),
    "a likelihood scale": _two_sided("unlikely", "likely"),
    "a sentiment scale": _two_sided("negative", "positive"),
    "a frequency scale": "never < rarely|seldom < occasionally < sometimes < often|frequently < "
    "usually|very often < always",
    "a scale of sizes": "xxs < xs|extra small|tiny < s|small < m|med|medium < l|large|big < "
    "xl|extra large|huge < xxl|2xl < xxxl|3xl",
    "a scale of temperature": "freezing < cold < cool < mild < warm < hot < very hot|boiling",
    "a scale of seniority": "intern|novice < beginner|entry|junior < intermediate|mid < advanced|senior < "
    "expert|lead < master|principal",
    "a scale of tiers": "bronze < silver < gold < platinum < diamond",
    "a ranking": "first|1st < second|2nd < third|3rd < fourth|4th < fifth|5th",
    "stages of schooling": "none|illiterate|preschool < basic 4y|1st 4th < basic 6y|5th 6th|primary < "
    "7th 8th < basic 9y|9th < 10th < 11th < 12th < high school|hs grad|secondary < some college < "
    "professional course|assoc voc < assoc acdm|associate'?s? < bachelor'?s?|university degree|tertiary < "
    "master'?s? < prof school < doctorate|phd",
    "months": " < ".join(f"{name}|{name[:3]}|{name[:4]}".lower() for name in MONTHS),
    "weekdays": " < ".join(f"{name}|{name[:3]}|{name[:4]}|{name[:5]}".lower() for name in WEEKDAYS),
}
_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_BELOW = re.compile(r"<|≤|\b(under|below|less|fewer|up to)\b")
_ABOVE = re.compile(r">|≥|\+|more|\b(over|above|older|plus)\b")


@dataclass(frozen=True)
class Scale:
    name: str
    order: tuple[str, ...]


def has_no_rank(level: str) -> bool:
    return bool(_NO_RANK.fullmatch(level.casefold()))


def recognise(levels: Sequence[str]) -> Scale | None:
    """The scale that holds all of the levels, apart from those like "unknown"."""
    ranked = [level for level in levels if not has_no_rank(level)] if len(levels) <= MOST_LEVELS else []
    if len(ranked) < 3:
        return None
    for name, steps in _WORD_SCALES.items():
        if order := _sorted_by(ranked, _step_in(steps.split(" < "))):
            return Scale(name, order)
    if _are_grades(ranked):
        return Scale("grades", _sorted_by(ranked, lambda level: (level[0].upper(), _grade_step(level[1:]))))
    if _are_ranges(ranked) and (order := _sorted_by(ranked, _range_position)):
        return Scale("ranges of numbers", order)
    return None


def _sorted_by(levels: Sequence[str], position: Callable[[str], Any]) -> tuple[str, ...]:
    return () if any(position(level) is None for level in levels) else tuple(sorted(levels, key=position))


def _step_in(steps: list[str]) -> Callable[[str], int | None]:
    def position(level: str) -> int | None:
        words = re.sub(r"[-_.\s]+", " ", level.casefold().replace("’", "'")).strip()
        return next((index for index, step in enumerate(steps) if re.fullmatch(step, words)), None)

    return position


def _are_grades(levels: Sequence[str]) -> bool:
    if not all(re.fullmatch(r"[A-Ha-h][-+1-9]?", level) for level in levels):
        return False
    letters = "".join(sorted({level[0].upper() for level in levels}))
    return len(letters) > 2 and ("ABCDEFGH".startswith(letters) or letters == "ABCDF")


def _grade_step(suffix: str) -> int:
    return int(suffix) if suffix.isdigit() else "+ -".index(suffix or " ") - 1


def _are_ranges(levels: Sequence[str]) -> bool:
    """Bounds around numbers, with at most a shared unit: not codes such as "A-12" or "B-7"."""
    bounded = rf"{_BELOW.pattern}|{_ABOVE.pattern}|\d\s*k?\s*(-|–|to)\s*\D?\d|^[(\[].*,"
    filler = rf"{_BELOW.pattern}|{_ABOVE.pattern}|\b(to|or|and|than)\b|(?<=\d)k\b"
    units = {
        word.rstrip("s") for level in levels for word in re.findall(r"[a-z]+", re.sub(filler, " ", level.casefold()))
    }
    counts_one_thing = len(units) == 1 and all(re.fullmatch(r"\d+ \w+", level) for level in levels)
    ends = [_bounds(level) for level in levels]
    ascending = all(len(pair) < 3 and pair == sorted(pair) for pair in ends)
    has_bounds = any(re.search(bounded, level.casefold()) for level in levels)
    return len(units) <= 1 and ascending and (counts_one_thing or has_bounds)


def _bounds(level: str) -> list[float]:
    found = re.findall(rf"((?<![\w\s])-)?({_NUMBER})(k\b)?", level.casefold())
    return [float(sign + digits.replace(",", "")) * (1_000 if k else 1) for sign, digits, k in found]


def _range_position(level: str) -> tuple[float, float] | None:
    bounds, text = _bounds(level), level.casefold()
    if not bounds:
        return (math.inf, 0) if _ABOVE.search(text) else None
    if len(bounds) == 2:
        return bounds[0], 1
    return bounds[0], -1 if _BELOW.search(text) else 1 if _ABOVE.search(text) else 0
