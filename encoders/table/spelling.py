"""Which spellings of a text are one level."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from encoders.arrays import Ints, Texts
from encoders.doubts import Answer, DoubtKind, doubt
from encoders.notes import About, Note, note
from encoders.table.options import CaseMerging

_HOLDS_A_WORD = r"(^|[^\pL\pN])(\pL{3,}|no|ok)($|[^\pL\pN])"  # unlike a code such as "a" or "x7Fq"
UNSPACED_LETTER = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"  # these scripts put no space between words


def natural_key(text: str) -> tuple[list[str | float], str]:
    """Sort "2" before "10", and ignore letter case except to break a tie."""
    parts = re.split(r"(\d+)", text.casefold())
    return [float(part) if index % 2 else part for index, part in enumerate(parts)], text


def spelling_keys(texts: Texts, case: CaseMerging) -> Texts:
    """Return a key for each text. Texts with the same key are one level."""
    forms = pc.utf8_normalize(texts, "NFKC")
    for typeset, typed in (("[‘’]", "'"), ("[“”]", '"'), ("[‐–—]", "-")):
        forms = pc.replace_substring_regex(forms, typeset, typed)
    if case == "none":
        return forms
    loose = pc.replace_substring_regex(pc.utf8_lower(forms), r"(.)\.$", r"\1")
    if case == "all":
        return pc.replace_substring_regex(loose, "^(y)es$|^(n)o$", r"\1\2")
    return pc.if_else(pc.match_substring_regex(loose, _HOLDS_A_WORD), loose, forms)


def case_rule(texts: Texts, asked: CaseMerging) -> CaseMerging:
    """Return the rule for this column: Y and yes are one word, and generated codes hold no words."""
    if asked != "words":
        return asked
    first = texts[:500].to_pylist()
    if {text.lower() for text in first} <= {"y", "n", "yes", "no", "", "?", "na", "n/a"}:
        return "all"
    return "none" if _are_tokens(first) else "words"


def merge_spellings(name: str, texts: Texts, counts: Ints, case: CaseMerging) -> tuple[Ints, list[Note]]:
    """Return for each text the index of the spelling that stands for it, and notes on what was done."""
    standing = np.arange(len(texts))
    family = np.asarray(spelling_keys(texts, "all").dictionary_encode().indices)
    related = np.flatnonzero(np.bincount(family)[family] > 1)
    if not len(related):
        return standing, []

    spelled = dict(zip(related.tolist(), texts.take(related).to_pylist(), strict=True))
    groups: dict[str, list[int]] = defaultdict(list)
    for index, key in zip(spelled, spelling_keys(texts.take(related), case).to_pylist(), strict=True):
        groups[key].append(index)

    merges, changed, apart = [], 0, defaultdict(list)
    for members in groups.values():
        chosen = max(members, key=lambda index: (len(spelled[index]) > 1, counts[index], spelled[index].islower()))
        standing[members] = chosen
        apart[family[chosen]].append(spelled[chosen])
        if others := [index for index in members if index != chosen]:
            changed += int(counts[others].sum())
            merges.append(([spelled[index] for index in others], spelled[chosen]))
    notes: list[Note] = []
    if merges:
        answers = Answer("yes"), Answer("no, keep spellings apart", {"merge_case": "none"})
        offered = answers[:1] if case == "none" else answers
        notes.append(doubt(DoubtKind.MERGED_SPELLINGS, [name], *offered, matters=False, merges=merges, cells=changed))
    if kept := [spellings for spellings in apart.values() if len(spellings) > 1]:
        notes.append(note(About.CASE_KEPT_APART, name, groups=kept))
    return standing, notes


def _are_tokens(texts: Sequence[str]) -> bool:
    """Return whether capitals are scattered inside many values, as in "aXb", which marks generated codes."""
    scattered = sum(" " not in text and bool(re.search("[a-z][A-Z]|[A-Z]{2}[a-z]", text)) for text in texts)
    return scattered > max(len(texts) / 3, 1)
