"""Cells that training never saw the like of: new levels, empty cells, and numbers far outside the range.

These checks need no model, so encoding makes them too. `encoders.model.shifts` judges whole distributions,
and fills in each note's `effect` on the predictions.
"""

import numpy as np
from scipy import special

from encoders.arrays import Floats, Ints
from encoders.notes import About, Note, Severity, note
from encoders.table.matching import READ_AS_NAN
from encoders.table.new_file.corrections import plausible_level
from encoders.table.schema import ColumnSchema

LARGE_SHARE = 0.05
_BY_CHANCE = 0.001
_ALWAYS_POSSIBLE = 0.01  # the share of odd rows that any file may have, so that one odd row never stops a small one
_MOST_OFFERED = 12


def severity(changed: int, rows: int, usual: float, training_rows: int) -> Severity:
    """Return how grave it is that `changed` of the rows are odd, where a share of `usual` were in training."""
    highest_usual = usual + 3 * np.sqrt(usual * (1 - usual) / training_rows)

    def is_chance(share: float) -> bool:
        return bool(special.bdtrc(changed - 1, rows, min(share, 1)) > _BY_CHANCE)

    # What never happened in training may still have a share of up to three in its rows.
    is_rare = changed / rows <= _ALWAYS_POSSIBLE and is_chance(3 / training_rows)
    if is_rare or is_chance(highest_usual):
        return "info"
    is_large = changed / rows - usual > LARGE_SHARE
    return "stop" if is_large and not is_chance(max(highest_usual, _ALWAYS_POSSIBLE)) else "warning"


def new_levels(column: ColumnSchema, names: tuple[str, ...], counts: Ints) -> list[Note]:
    """Return a note on the unseen levels, which follow the known ones in `names`. `counts` ends with the empty rows."""
    known, rows = len(column.levels), int(counts.sum())
    if len(names) == known:
        return []
    commonest_first = known + np.argsort(-counts[known:-1], kind="stable")
    levels = {names[code]: int(counts[code]) for code in commonest_first.tolist()}
    changed = sum(levels.values())
    graveness = severity(changed, rows, column.unseen_share, sum(column.counts) + column.missing)
    # However many rare levels are new, a common one would have been seen in training.
    all_in_new_rows = (rows / (rows + sum(column.counts))) ** max(levels.values())
    if graveness == "info" and len(column.levels) * all_in_new_rows < _BY_CHANCE and max(levels.values()) >= 10:
        graveness = "warning"
    # Where unseen levels are usual, a rare one is more likely new than respelled.
    searched = [level for level, count in levels.items() if count > 2 or not column.unseen_share][:_MOST_OFFERED]
    offers = {level: meant for level in searched if (meant := plausible_level(level, column, counts))}
    examples = [(level, offers.get(level)) for level in list(levels)[:3]]
    facts = {
        "rows": changed,
        "share": changed / rows,
        "usual": column.unseen_share,
        "count": len(levels),
        "effect": None,
    }
    return [note(About.NEW_LEVELS, column.name, graveness, levels=levels, offers=offers, examples=examples, **facts)]


def emptied_levels(column: ColumnSchema, counts: Ints, training_rows: int) -> list[Note]:
    """Return a note if too many cells are empty. A level such as NA counts, since a frame's nulls may be read as it."""
    like_empty = {column.known.code_of[text] for text in ("", *READ_AS_NAN) if text in column.known.code_of}
    like_empty.discard(len(column.levels))
    empty = int(counts[-1]) + sum(int(counts[code]) for code in like_empty)
    usual = column.missing + sum(column.counts[code] for code in like_empty)
    return emptied(column.name, empty, int(counts.sum()), usual, training_rows)


def odd_numbers(column: ColumnSchema, numbers: Floats, training_rows: int) -> list[Note]:
    """Return notes on too many empty cells, and on numbers further from the training range than it is wide."""
    rows = len(numbers)
    notes = emptied(column.name, int(np.count_nonzero(np.isnan(numbers))), rows, column.missing, training_rows)
    if column.range:
        low, high = column.range
        far = numbers[(numbers < 2 * low - high) | (numbers > 2 * high - low)]
        if len(far):
            facts = {"rows": len(far), "share": len(far) / rows, "low": low, "high": high, "example": float(far[0])}
            stops = severity(len(far), rows, 0, training_rows) == "stop"
            notes.append(note(About.OUT_OF_RANGE, column.name, "stop" if stops else "warning", effect=None, **facts))
    return notes


def emptied(name: str, empty: int, rows: int, empty_in_training: int, training_rows: int) -> list[Note]:
    """Return a note if far more cells are empty than in training."""
    usual = empty_in_training / training_rows
    if not empty or (graveness := severity(empty, rows, usual, training_rows)) == "info":
        return []
    if usual > 0.5:  # the model knows such rows best; a shift that moves its predictions far still stops them
        graveness = "warning"
    return [note(About.EMPTIED, name, graveness, rows=empty, share=empty / rows, usual=usual, effect=None)]
