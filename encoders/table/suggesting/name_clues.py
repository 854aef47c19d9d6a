"""What a column's name says that it holds. The words are English; other names leave it to the values."""

import re
from typing import Literal

Clue = Literal["amount", "code", "rank", "calendar"]


def set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


ID_WORDS = set_of("id index row key uuid no nr number unnamed")
_POSTAL = set_of("zip zipcode postcode postal")
_CODES = _POSTAL | set_of(
    "id code key sku ip type category status app device os channel store department dept branch brand "
    "region district county state country city zone origin race ethnicity religion occupation industry sector"
)
_RANKS = set_of("class pclass grade tier rating level stage severity priority quality satisfaction")
_ORDERED_SUBJECTS = set_of("education qualification degree frequency")
_BANDS = set_of("group band bracket range category class")
_CALENDAR = set_of("month weekday dow quarter season")
_COUNTING = set_of("count num n total sum mean avg average median min max per pct percent")
_AMOUNTS = set_of(
    "age year years yr months weeks day days hour hours minute minutes seconds time duration "
    "amount amnt price income salary cost balance sales revenue quantity qty score rate population "
    "length width height weight size area volume distance speed temperature pressure"
)


def words_in(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).casefold()) or [""]


def name_clue(name: str) -> Clue | None:
    """Return what the column holds by its last word ("store size", "size code"), or by the one before "of"."""
    words = words_in(name)
    if words[-3:] == ["day", "of", "week"]:
        return "calendar"
    if "of" in words[1:]:
        words = words[: words.index("of", 1)]
        if words[-1] in {"number", "no", "nr"}:
            return "amount"
    last, earlier = words[-1], set(words[:-1])
    if last in {"id", "code"}:
        return "code"
    if last in _AMOUNTS or _COUNTING & set(words):
        return "amount"
    if last in _RANKS or (last in _BANDS and earlier & _AMOUNTS):
        return "rank"
    if last in _CALENDAR:
        return "amount" if earlier & _AMOUNTS else "calendar"
    if last in _CODES or last.endswith("type") or (earlier & _POSTAL and "code" in earlier):
        return "code"
    glued = any(last.endswith(word) for word in _AMOUNTS if len(word) > 4)  # "birthweight", but not "village"
    return "amount" if glued or earlier & _AMOUNTS else None


def is_postal(name: str) -> bool:
    return name_clue(name) == "code" and bool(_POSTAL & set(words_in(name)))


def is_plural(name: str) -> bool:
    """Return whether the name ends in a plural, such as "cylinders", under which small numbers are counts."""
    return bool(re.fullmatch(r"[a-z]{2,}[^isu]s", words_in(name)[-1]))


def hints_at_order(name: str) -> bool:
    """Return whether a text column's name suggests an order. A "class" of words is usually just a kind."""
    last = words_in(name)[-1]
    return (name_clue(name) == "rank" and last != "class") or last in _ORDERED_SUBJECTS
