"""Suggest the target, its task and its positive class."""

from encoders.table.column import Column, Table
from encoders.table.suggesting.name_clues import words_in
from encoders.table.suggesting.roles import MOST_CLASSES, suggested_role
from encoders.table.tags import Task

_TARGET_NAMES = {"target", "label", "class", "y", "outcome", "response", "survived", "churn", "churned", "attrition"}
_TARGET_ENDINGS = _TARGET_NAMES | {"status", "default", "fraud", "result", "diagnosis", "approved", "species"}
_AMOUNT_TARGETS = {"price", "salary", "income", "sales", "revenue", "return"}
_POSITIVE = {"1", "yes", "y", "true", "t", "positive", "bad", "default", "fraud", "malignant"}


def suggest_target(table: Table, taken: set[str]) -> tuple[str, str] | None:
    """The likeliest target and the reason, or nothing where no column stands out."""
    columns = [column for column in table if column.distinct > 1 and _is_filled_enough(column)]
    has_text = any(column.kind == "text" for column in table)
    final = list(table)[-1] if columns else None
    best, best_score = None, 1.0
    for column in columns:
        words, two = words_in(column.name), column.distinct == 2
        first, last = column is columns[0], column is columns[-1]
        classes = column.distinct <= min(MOST_CLASSES, table.rows // 2) and (
            column.kind == "text" or column.distinct <= 10
        )
        amount = (
            column.kind == "number"
            and not classes
            and suggested_role(column, column is next(iter(table))).role == "numeric"
        )
        if column.name in taken or not (classes or amount):
            continue
        position = "it is the last column" if column is final else "it is the last usable column"
        named = "its name suggests an outcome"
        clues = [
            (3.0, named, "".join(words) in _TARGET_NAMES and (classes or words != ["y"] or last)),
            (2.0, named, classes and (words[-1] in _TARGET_ENDINGS or (words[0] == "is" and two))),
            # "Price" goes before "Min price".
            (2.2 if len(words) == 1 else 2.1, named, amount and words[-1] in _AMOUNT_TARGETS),
            (1.5, position, last and (classes or has_text)),
            (1.0, "it comes first and has two values", first and two),
            (1.0, "it has two values", two),
        ]
        found = [(weight, reason) for weight, reason, applies in clues if applies]
        if (score := sum(weight for weight, _ in found)) > best_score:
            best, best_score = (column.name, f"Suggested because {max(found)[1]}."), score
    return best


def _is_filled_enough(column: Column) -> bool:
    """Rows without a target are lost. Only a plain name excuses many, as in a file that includes its test rows."""
    most_missing = 0.8 if "".join(words_in(column.name)) in _TARGET_NAMES else 0.5
    return column.missing <= most_missing * len(column.codes)


def suggest_task(target: Column) -> Task:
    if target.distinct <= 2:
        return "binary"
    few_whole = target.is_whole and target.distinct <= min(10, len(target.codes) // 4)
    return "multiclass" if target.kind == "text" or few_whole else "regression"


def suggest_positive(target: Column) -> str | None:
    """A class that reads as "yes", or else the rarer one."""
    levels = target.classes
    if levels.names == ("1", "2") or not (named := [name for name in levels.names if name.casefold() in _POSITIVE]):
        rarest_last = sorted(zip(-levels.counts, levels.names, strict=False))
        return rarest_last[-1][1] if rarest_last else None
    return named[0]
