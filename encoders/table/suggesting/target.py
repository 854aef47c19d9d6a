"""Suggest the target, its task and its positive class."""

from collections.abc import Collection
from dataclasses import dataclass

from encoders.table.column import Column, Table
from encoders.table.suggesting.histogram import Histogram
from encoders.table.suggesting.name_clues import is_plural, name_clue, set_of, words_in
from encoders.table.suggesting.roles import MOST_CLASSES, suggested_role, suggestion_for
from encoders.table.tags import Task

_TARGET_NAMES = set_of("target label class y outcome response survived churn churned attrition ziel")
_OUTCOME_WORDS = set_of(
    "target label outcome churn default fraud result diagnosis species spam success won bad dead death vote"
)
_AMOUNT_WORDS = set_of("price salary wage income earnings sales revenue return")
_ATTRIBUTES = set_of("sex gender male female married marital employed")
_CLASS_WORDS = set_of("class label digit cluster group segment")
_POSITIVE = set_of(
    "1 yes y true t positive bad default fraud malignant won approved accepted success "
    "ja wahr oui vrai sí si sì sim tak ano evet да"
)
_FEW_CLASSES = 10
_CLEAR_SCORE, _CLEAR_LEAD = 2.6, 1.0  # to be taken without a question, which no column is without a telling name


@dataclass(frozen=True)
class TargetGuess:
    name: str
    reason: str
    rivals: tuple[str, ...]  # the next likeliest, if the guess is weak


def suggest_target(table: Table, taken: Collection[str]) -> TargetGuess | None:
    """Return the likeliest target, or nothing if no column has any sign of one."""
    columns = [column for column in table if _could_be_the_target(table, column)]
    first = next((column for column in table if not suggestion_for(table, column).is_id), None)
    clues = {each.name: _clues(each, each is first, each is columns[-1]) for each in columns}
    scores = {name: sum(weight for weight, _ in found) for name, found in clues.items() if name not in taken}
    ranked = sorted(scores, key=lambda name: -scores[name])
    if not ranked or scores[ranked[0]] <= 1:
        return None
    best, rivals = ranked[0], ranked[1:3]
    is_clear = scores[best] >= _CLEAR_SCORE and all(scores[best] - scores[name] >= _CLEAR_LEAD for name in rivals)
    return TargetGuess(best, f"Suggested because {max(clues[best])[1]}.", () if is_clear else tuple(rivals))


def _holds_classes(column: Column) -> bool:
    most = min(MOST_CLASSES if column.kind == "text" else _FEW_CLASSES, max(len(column.codes) // 2, 2))
    return column.distinct <= most


def _could_be_the_target(table: Table, column: Column) -> bool:
    """Return whether it has classes or amounts in enough rows. A plain name excuses a file's unlabelled test rows."""
    most_missing = 0.8 if "".join(words_in(column.name)) in _TARGET_NAMES else 0.5
    if column.distinct < 2 or column.missing > most_missing * table.rows or column.kind == "date":
        return False
    is_number = column.kind == "number"
    return _holds_classes(column) or (is_number and suggestion_for(table, column).role in ("numeric", "nominal"))


def _clues(column: Column, first: bool, last: bool) -> list[tuple[float, str]]:
    """Return the weight and the wording of each sign that this column is the target."""
    words, classes, two = words_in(column.name), _holds_classes(column), column.distinct == 2
    named = "its name suggests an outcome"
    by_name = [
        (3.5, "".join(words) in _TARGET_NAMES and (classes or words != ["y"] or last)),
        (2.5, bool(_OUTCOME_WORDS & {words[0], words[-1]}) and (classes or words[0] == "target")),
        (2.2 if len(words) == 1 else 2.1, not classes and words[-1] in _AMOUNT_WORDS),  # "Price" before "Min price"
        (1.5, classes and (words[-1] in ("status", "class") or (two and words[0] == "is"))),
        (1.0, two and words[-1].endswith("ed")),
    ]
    clues = [
        (max((weight for weight, applies in by_name if applies), default=0), named, True),
        (1.5, "it is the last usable column", last),
        (1.3, "it comes first", first),
        (1.0, "it has two values", two),
        (-2.0, "it describes a person", not _ATTRIBUTES.isdisjoint(words)),
    ]
    return [(weight, reason) for weight, reason, applies in clues if applies]


def suggest_task(target: Column) -> tuple[Task, bool]:
    """Return the task, and whether it was a close call between amounts and classes."""
    if target.distinct <= 2:
        return "binary", False
    if target.kind == "text":
        return "multiclass", False
    if not target.is_whole or target.distinct > MOST_CLASSES:
        return "regression", False
    clue, words = name_clue(target.name), words_in(target.name)
    if clue == "code" or words[-1] in _CLASS_WORDS:
        return "multiclass", False
    if clue == "amount" or is_plural(target.name) or target.distinct > max(len(target.codes) / 4, 3):
        return "regression", False
    histogram = Histogram.of(target)
    if target.distinct <= _FEW_CLASSES:
        is_plain = target.distinct == 3 or (histogram.is_numbered_list() and histogram.is_flat())
        return ("regression", True) if histogram.tails_off() else ("multiclass", not is_plain)
    if suggested_role(target, comes_first=False).role == "nominal":
        return "multiclass", True
    return "regression", histogram.is_flat()


def suggest_positive(target: Column) -> str | None:
    """Return a class that reads as "yes", or else the rarest one."""
    levels = target.classes
    in_lower_case = [name.casefold() for name in levels.names]
    for name, lower in zip(levels.names, in_lower_case, strict=True):
        is_initial = lower in ("j", "s", "o") and set(in_lower_case) == {lower, "n"}  # ja, sí or oui beside N
        if levels.names != ("1", "2") and (lower.removeprefix("closed ") in _POSITIVE or is_initial):
            return name
    rarest_last = sorted(zip(-levels.counts, levels.names, strict=False))
    return rarest_last[-1][1] if rarest_last else None
