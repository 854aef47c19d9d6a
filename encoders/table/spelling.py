"""Which spellings of a text are one level."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from encoders.arrays import Ints, Texts
from encoders.messages import counted, listing, quote
from encoders.table.options import CaseMerging

_WORD = re.compile(r"\b([^\W\d_]{3,}|no|ok)\b")


def natural_key(text: str) -> tuple[list[str | float], str]:
    """Sort "2" before "10", and ignore letter case except to break a tie."""
    parts = re.split(r"(\d+)", text.casefold())
    return [float(part) if index % 2 else part for index, part in enumerate(parts)], text


def word_key(text: str) -> str | None:
    """What all spellings of a word share; `None` for a code such as "a" or "x7Fq", where case may matter."""
    key = unicodedata.normalize("NFKC", text).lower().removesuffix(".")
    return key if _WORD.search(key.replace("_", " ")) else None


def match_levels(known: Sequence[str], texts: Sequence[str]) -> Ints:
    """Each text's position among known levels, or -1. A word may differ in case, a number in form."""
    position = {name: index for index, name in enumerate(known)}
    codes = np.array([position.get(text, -1) for text in texts], dtype=np.int32)
    if (codes < 0).any():
        loose: dict[str | None, int] = {}
        for index, name in enumerate(known):
            key = word_key(name)
            loose[key] = -1 if key is None or key in loose else index
        for index in np.flatnonzero(codes < 0).tolist():
            text = unicodedata.normalize("NFC", texts[index].strip())
            codes[index] = position.get(re.sub(r"^(-?\d+)\.0+$", r"\1", text), loose.get(word_key(text), -1))
    return codes


def merge_spellings(name: str, texts: Texts, counts: Ints, case: CaseMerging) -> tuple[Ints, list[str]]:
    """For each text, the index of the spelling that stands for it; and notes on what was done."""
    standing = np.arange(len(texts))
    forms = pc.utf8_normalize(texts, "NFKC")
    for typeset, typed in (("[‘’]", "'"), ("[“”]", '"'), ("[‐–—]", "-")):
        forms = pc.replace_substring_regex(forms, typeset, typed)
    loose = pc.replace_substring_regex(pc.utf8_lower(forms), r"(.)\.$", r"\1").dictionary_encode()
    family = np.asarray(loose.indices)
    related = np.flatnonzero(np.bincount(family)[family] > 1)
    if not len(related):
        return standing, []

    spelled = dict(zip(related.tolist(), forms.take(related).to_pylist(), strict=True))
    tokens = _are_tokens(forms[:500].to_pylist())
    yes_or_no = set(loose.dictionary[:3].to_pylist()) <= {"y", "n"}
    groups: dict[tuple[int, str], list[int]] = defaultdict(list)
    for index, form in spelled.items():
        is_word = yes_or_no or (not tokens and word_key(form) is not None)
        merges = case == "all" or (case == "words" and is_word)
        groups[family[index], "" if merges else form].append(index)

    merged, changed, apart = [], 0, defaultdict(list)
    for (key, _), members in groups.items():
        chosen = max(members, key=lambda index: (counts[index], spelled[index].islower()))
        standing[members] = chosen
        apart[key].append(quote(spelled[chosen]))
        if others := [index for index in members if index != chosen]:
            changed += int(counts[others].sum())
            merged.append(f"{', '.join(quote(texts[index]) for index in others)} into {quote(texts[chosen])}")
    notes = []
    if merged:
        notes.append(f"In {quote(name)}, merged {listing(merged, 4)} ({counted(changed, 'cell')}).")
    if kept := [" / ".join(forms) for forms in apart.values() if len(forms) > 1]:
        notes.append(f"In {quote(name)}, kept apart levels in which letter case may matter: {listing(kept, 3)}.")
    return standing, notes


def _are_tokens(texts: Sequence[str]) -> bool:
    """Capitals scattered inside most values, as in "aXb", mark generated codes."""
    scattered = sum(" " not in text and bool(re.search("[a-z][A-Z]|[A-Z]{2}[a-z]", text)) for text in texts)
    return scattered > max(len(texts) / 3, 1)
