"""Suggest the target, and each column's role from its own name and values."""

import re
from dataclasses import dataclass

import numpy as np

from encoders.memo import remembered
from encoders.table.column import Column, Table
from encoders.table.scales import MOST_LEVELS, recognise
from encoders.table.tags import Role, Task

MOST_CLASSES = 50

_TARGET_NAMES = {"target", "label", "class", "y", "outcome", "response", "survived", "churn", "churned"}
_TARGET_ENDINGS = _TARGET_NAMES | {"status", "default", "fraud", "result", "diagnosis", "approved", "species"}
_AMOUNT_TARGETS = {"price", "salary", "income", "sales", "revenue", "return"}
_POSITIVE = {"1", "yes", "y", "true", "t", "positive", "bad", "default", "fraud", "malignant"}
_ID_WORDS = {"id", "index", "row", "key", "uuid", "no", "nr", "number", "unnamed"}
_CODE_WORDS = {"id", "code", "zip", "zipcode", "postcode", "postal", "type", "category", "key", "ip", "app"}
_CODE_WORDS |= {"device", "os", "channel", "region", "store", "department", "dept", "sku", "branch"}
_RANK_WORDS = {"class", "pclass", "grade", "tier", "rating", "level", "stage"}
_AMOUNT_WORDS = {"age", "year", "years", "count", "num", "n", "amount", "amnt", "price", "income", "salary"}
_AMOUNT_WORDS |= {
    "total",
    "days",
    "hours",
    "months",
    "duration",
    "length",
    "size",
    "score",
    "quantity",
    "qty",
}
_AMOUNT_WORDS |= {"volume", "cost", "weight", "height", "balance", "area", "sales", "revenue", "of", "per"}


@dataclass(frozen=True)
class Suggestion:
    role: Role
    reason: str
    is_id: bool = False  # it tells the rows apart, so it goes beside their predictions
    unsure: bool = False  # name and values leave it open, so the role is only the best guess


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).casefold()) or [""]


def suggest_target(table: Table, taken: set[str]) -> tuple[str, str] | None:
    """The likeliest target and the reason, or nothing where no column stands out."""
    columns = [column for column in table if column.distinct > 1]
    has_text = any(column.kind == "text" for column in table)
    best, best_score = None, 1.0
    for column in columns:
        words, two = _words(column.name), column.distinct == 2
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
        named = "its name suggests an outcome"
        clues = [
            (
                3.0 * ("".join(words) in _TARGET_NAMES and (classes or words != ["y"] or column is columns[-1])),
                named,
            ),
            (2.0 * (classes and (words[-1] in _TARGET_ENDINGS or (words[0] == "is" and two))), named),
            (2.1 * (amount and words[-1] in _AMOUNT_TARGETS), named),
            (1.5 * (column is columns[-1] and (classes or has_text)), "it is the last column"),
            (1.0 * (column is columns[0] and two), "it comes first and has two values"),
            (1.0 * two, "it has two values"),
        ]
        if (score := sum(weight for weight, _ in clues)) > best_score:
            best, best_score = (column.name, f"Suggested because {max(clues)[1]}."), score
    return best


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


def suggested_role(column: Column, comes_first: bool) -> Suggestion:
    return remembered(column, "role", None, lambda: _role(column, comes_first))


def _role(column: Column, comes_first: bool) -> Suggestion:
    present = len(column.codes) - column.missing
    if column.distinct == 0:
        return Suggestion("ignore", "It is empty.")
    if column.distinct == 1 and not (column.missing and column.kind == "text"):
        return Suggestion("ignore", "It has one value.")
    if column.order:
        return Suggestion("ordinal", "Its levels come in order.")
    if column.kind == "date":
        return Suggestion("time", "It holds dates.")
    unique = present >= 8 and column.distinct > 0.9 * present
    if column.kind == "number":
        return _number_role(column, unique, comes_first)
    if column.distinct <= MOST_LEVELS and (scale := recognise(column.levels.names)):
        return Suggestion("ordinal", f"Its levels are {scale.name}.")
    words_per_text = np.mean([len(text.split()) for text in column.texts[:200].to_pylist()])
    if words_per_text >= 4 and column.distinct > max(present / 2, 7):
        return Suggestion("ignore", "It is free text.")
    if unique:
        return Suggestion("ignore", "Nearly every row has its own value, like an id.", is_id=True)
    return Suggestion("nominal", "It holds labels with no known order.")


def _number_role(column: Column, unique: bool, comes_first: bool) -> Suggestion:
    words = _words(column.name)
    if not column.is_whole:
        return Suggestion("numeric", "It holds numbers with decimals.")
    if column.distinct == 2:
        return Suggestion("numeric", "It holds two numbers, which need no encoding.")
    if _AMOUNT_WORDS & set(words) and words[-1] not in {"id", "code"}:
        return Suggestion("numeric", "Its name suggests a count or an amount.")
    if unique:
        steps = np.diff(column.numbers)
        if words[-1] in _ID_WORDS or (steps == 1).mean() > 0.9 or (comes_first and (steps >= 0).mean() > 0.85):
            return Suggestion("ignore", "It numbers the rows, like an id.", is_id=True)
    if words[-1] in _RANK_WORDS and column.distinct <= 10:
        return Suggestion("ordinal", "Its name suggests ranks.")
    if words[-1] in _CODE_WORDS:
        return Suggestion("nominal", "Its name suggests codes, not amounts.")
    if not unique and _has_code_like_counts(column):
        return Suggestion("nominal", "Its numbers behave like codes: neighbouring values have unrelated counts.")
    return Suggestion("numeric", "It holds counts or amounts.")


def _has_code_like_counts(column: Column) -> bool:
    """A quantity's histogram is smooth, or heaps at zero and at round values. A code's has stray spikes."""
    known = ~column.absent
    values, position = np.unique(column.values[known], return_inverse=True)
    counts = np.bincount(position, np.bincount(column.codes, minlength=len(known))[known])
    commonest = values[np.argsort(-counts)[:10]]
    if len(values) < 20 or values[0] < 0 or (commonest[0] == 0 and counts[0] > counts.sum() / 2):
        return False
    if any((commonest % step == 0).mean() >= 0.7 for step in (5, 6, 7, 8)):
        return False
    middle, beside = counts[1:-1], np.maximum(counts[:-2], counts[2:])
    spikes = (middle > 2 * beside) & (middle - beside > 3 * np.sqrt(middle + beside))
    return bool(spikes.sum() >= max(3, 0.01 * len(values)))
