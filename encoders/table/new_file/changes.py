"""How new rows differ from the training table, and whether chance explains it."""

from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches

import numpy as np
from scipy import special

from encoders.arrays import Floats, Ints
from encoders.notes import About, Note, Severity, note
from encoders.table.matching import READ_AS_NAN
from encoders.table.schema import ColumnSchema

LARGE_SHARE = 0.05
_BY_CHANCE = 0.001
_ALWAYS_POSSIBLE = 0.01  # the share of odd rows that any file may have, so that one odd row never stops a small one
_MOST_COMPARED = 2_000


def severity(changed: int, rows: int, usual: float, training_rows: int) -> Severity:
    """`usual` is the share of such rows in training, which is itself only a sample."""
    highest_usual = usual + 3 * np.sqrt(usual * (1 - usual) / training_rows)

    def is_chance(share: float) -> bool:
        return bool(special.bdtrc(changed - 1, rows, min(share, 1)) > _BY_CHANCE)

    # What never happened in training may still have a share of up to three in its rows.
    is_rare = changed / rows <= _ALWAYS_POSSIBLE and is_chance(3 / training_rows)
    if is_rare or is_chance(highest_usual):
        return "info"
    is_large = changed / rows - usual > LARGE_SHARE
    return "stop" if is_large and not is_chance(max(highest_usual, _ALWAYS_POSSIBLE)) else "warning"


def missing_column(name: str, others: Sequence[str]) -> Note:
    nearest = next(iter(get_close_matches(name, others, n=1)), None)
    return note(About.MISSING_COLUMN, name, "stop", nearest=nearest, others=list(others))


def new_levels(column: ColumnSchema, names: Sequence[str], counts: Ints) -> list[Note]:
    """`names` are the known levels and then the new ones; `counts` has their rows, then the missing rows."""
    known, rows = len(column.levels), int(counts.sum())
    if len(names) == known:
        return []
    commonest_first = known + np.argsort(-counts[known:-1], kind="stable")
    levels = {names[code]: int(counts[code]) for code in commonest_first.tolist()}
    changed = sum(levels.values())
    graveness = severity(changed, rows, column.unseen_share, sum(column.counts) + column.missing)
    # A respelled level leaves its old spelling without rows, so those are the likeliest.
    vanished = {level for level, count in zip(column.levels, counts.tolist(), strict=False) if not count}
    examples = [
        (level, None if graveness == "info" else nearest_level(level, column, vanished)) for level in list(levels)[:4]
    ]
    facts = {"rows": changed, "share": changed / rows, "usual": column.unseen_share, "count": len(levels)}
    return [
        note(About.NEW_LEVELS, column.name, graveness, levels=levels, vanished=vanished, examples=examples[:3], **facts)
    ]


def nearest_level(level: str, column: ColumnSchema, vanished: set[str]) -> str | None:
    """The known level that is spelled most like this one, if any is close. Numbers have no near spellings."""
    if column.format.kind != "text":
        return None
    commonest = np.argsort(-np.array(column.counts), kind="stable")[:_MOST_COMPARED]
    matcher, best, best_likeness = SequenceMatcher(b=level.casefold()), None, 0.6
    for known in (column.levels[code] for code in commonest.tolist()):
        matcher.set_seq1(known.casefold())
        bonus = 0.25 if known in vanished and len(vanished) <= 10 else 0
        if matcher.quick_ratio() + bonus > best_likeness and (likeness := matcher.ratio() + bonus) > best_likeness:
            best, best_likeness = known, likeness
    return best


def emptied_levels(column: ColumnSchema, counts: Ints, training_rows: int) -> list[Note]:
    """A level such as NA counts as empty here, since a frame's empty cells may have been read as it."""
    like_empty = [column.known.code_of[text] for text in ("", *READ_AS_NAN) if text in column.known.code_of]
    like_empty = [code for code in set(like_empty) if code < len(column.levels)]
    empty = int(counts[-1]) + sum(int(counts[code]) for code in like_empty)
    usual = column.missing + sum(column.counts[code] for code in like_empty)
    return _emptied(column.name, empty, int(counts.sum()), usual, training_rows)


def in_numbers(column: ColumnSchema, numbers: Floats, training_rows: int) -> list[Note]:
    """Far outside the range means further from it than it is wide."""
    rows = len(numbers)
    notes = _emptied(column.name, int(np.count_nonzero(np.isnan(numbers))), rows, column.missing, training_rows)
    if column.range:
        low, high = column.range
        far = numbers[(numbers < 2 * low - high) | (numbers > 2 * high - low)]
        if len(far):
            facts = {"rows": len(far), "share": len(far) / rows, "low": low, "high": high, "example": float(far[0])}
            stops = severity(len(far), rows, 0, training_rows) == "stop"
            notes.append(note(About.OUT_OF_RANGE, column.name, "stop" if stops else "warning", **facts))
    return notes


def _emptied(name: str, empty: int, rows: int, empty_in_training: int, training_rows: int) -> list[Note]:
    usual = empty_in_training / training_rows
    if not empty or (graveness := severity(empty, rows, usual, training_rows)) == "info":
        return []
    return [note(About.EMPTIED, name, graveness, rows=empty, share=empty / rows, usual=usual)]
