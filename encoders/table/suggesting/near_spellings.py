"""Levels that are probably one thing spelled in several ways. They are only offered: the user decides."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterator

import numpy as np

from encoders.table.column import Column

_MOST_LEVELS = 2_000  # the commonest are compared, so that the page answers at once
_TYPO_LENGTHS = range(6, 41)  # shorter words differ by one letter on purpose: Iran, Iraq
_TIMES_RARER = 5  # than the right spelling, for a typo


def near_spellings(column: Column) -> list[tuple[str, ...]]:
    """Return groups of levels, each with its commonest spelling first, and those that move most rows in front."""
    if column.kind != "text":
        return []
    rows = commonest_levels(column, _MOST_LEVELS)
    groups: dict[str, list[str]] = defaultdict(list)
    for level in rows:
        groups[_bare(level)].append(level)

    totals = {word: sum(rows[level] for level in group) for word, group in groups.items()}
    common: dict[Hashable, str] = {}
    for word in sorted(totals, key=lambda word: -totals[word]):
        patterns = list(_one_slip_away(word)) if len(word) in _TYPO_LENGTHS else []
        meant = max((common[each] for each in patterns if each in common), key=totals.__getitem__, default=None)
        if meant and totals[meant] >= _TIMES_RARER * totals[word] and _non_letters(meant) == _non_letters(word):
            groups[meant] += groups.pop(word)
        elif totals[word] >= _TIMES_RARER:
            common |= {each: word for each in patterns if each not in common}

    found = [tuple(sorted(group, key=lambda level: -rows[level])) for group in groups.values() if len(group) > 1]
    return sorted(found, key=lambda group: -sum(rows[level] for level in group[1:]))


def commonest_levels(column: Column, most: int) -> dict[str, int]:
    """Return the rows of each level, the commonest first."""
    levels = column.levels
    codes = np.argsort(-levels.counts[:-1], kind="stable")[:most]
    return {levels.names[code]: int(levels.counts[code]) for code in codes}


def _bare(level: str) -> str:
    """Return the level without case, accents, "the" and the marks between words. Those of A+ or 1-2 stay."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", level) if not "\u0300" <= each <= "\u036f")
    words = re.sub(r"^the\s+|(?<=\w)[.!]+$", "", letters.casefold())
    return re.sub(r"(?<=[^\W\d_])[-\s_.'’/,]+(?=[^\W\d_])", "", words)


def _one_slip_away(word: str) -> Iterator[Hashable]:
    """Yield patterns that two words share if a letter was changed, added or left out, or two were swapped."""
    for index in range(len(word) + 1):
        yield word[:index], word[index:]
        yield word[:index], word[index + 1 :]
        yield word[:index], frozenset(word[index : index + 2]), word[index + 2 :]


def _non_letters(word: str) -> list[str]:
    return [each for each in word if not each.isalpha()]
