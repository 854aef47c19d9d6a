"""The questions that a table leaves open, each with the answer that was assumed and the other answers."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from encoders.notes import Note, Severity, sentence


class DoubtKind(Enum):
    """Each kind of doubt, the weightiest first, with its question and its evidence. `notes.sentence` fills them in."""

    TARGET = "Is {column:quote} the column to predict?", "{why} Other columns are about as likely."
    LEAK = "Is {column:quote} known before the outcome?", "{why}"
    TOO_GOOD = "{verb} {columns:quoted} known before the outcome?", "{why}"
    FUTURE = (
        "Will the model predict rows that are later than these?",
        "The time elapsed in {column:quote} carries weight: shuffled, {metric} goes from {score} to {shuffled}. "
        "Random folds let a model see the days around each test row, which flatters its score on the future.",
    )
    TASK = (
        "Are the numbers in {column:quote} amounts or classes?",
        "It holds {count} whole numbers from {low:number} to {high:number}.",
    )
    ORDER_FROM_TARGET = (
        "Does the order of {column:quote} follow from what its levels mean?",
        "It was sorted by the target of all rows, so scores look better than they are.",
    )
    MISSING_CODE = (
        "In {columns:quoted}, does {values:either} stand for a missing value?",
        "It fills {cells:cell}, first on line {line}, and the other values run from {low:number} to {high:number}.",
    )
    WILD_CELL = (
        "In {columns:quoted}, should {values:either} ({lines:lines}) count as missing?",
        "The other values run from {low:number} to {high:number}.",
    )
    WORDS_AMONG_NUMBERS = (
        "Does {column:quote} hold categories or numbers?",
        "Among its numbers it has {words:quoted}, in {cells:cell}.",
    )
    DECIMAL_MARK = "In {columns:quoted}, which is the decimal mark?", "{text:quote} can be read in two ways."
    DATE_ORDER = "In {columns:quoted}, which comes first?", "In {text:quote}, day and month cannot be told apart."
    CENTURY = "Can the dates in {columns:quoted} lie in the future?", "{text:quote} has a year of two digits."
    CODE_PAGE = "Which spelling is right?", "The file does not say how its letters are stored."
    MERGED_SPELLINGS = (
        "In {column:quote}, are spellings that differ slightly one level?",
        "Merged {merges:merges} ({cells:cell}).",
    )
    PLACEHOLDERS = "Does {texts:either} mean an empty cell?", "It fills {cells:cell} of {columns:quoted}."


@dataclass(frozen=True)
class Answer:
    label: str
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)  # keywords for `Recipe.updated`


@dataclass(frozen=True, repr=False)
class Doubt(Note):
    """A note that asks a question. A doubt that `matters` could change the result, and is shown beside it."""

    kind: DoubtKind
    columns: tuple[str, ...]
    assumed: Answer
    others: tuple[Answer, ...]
    matters: bool

    @property
    def key(self) -> str:
        """The name under which a recipe remembers that this was answered, such as "leak:duration"."""
        return ":".join([self.kind.name.lower(), *self.columns])

    @property
    def question(self) -> str:
        return sentence(self.kind.value[0], column=self.column, columns=self.columns, **self.facts)

    @property
    def evidence(self) -> str:
        return sentence(self.kind.value[1], column=self.column, columns=self.columns, **self.facts)

    def __str__(self) -> str:
        return f"{self.question} {self.evidence} Assumed: {self.assumed.label}."


def doubt(
    kind: DoubtKind,
    columns: Sequence[str],
    assumed: Answer,
    *others: Answer,
    matters: bool = True,
    severity: Severity = "warning",
    **facts: Any,
) -> Doubt:
    return Doubt(kind, next(iter(columns), None), severity, facts, tuple(columns), assumed, others, matters)


def open_doubts(notes: Iterable[Note], answered: Collection[str] = ()) -> list[Doubt]:
    """Return the doubts among these notes that could change the result and have no answer, the weightiest first."""
    found = {each.key: each for each in notes if isinstance(each, Doubt) and each.matters and each.key not in answered}
    return sorted(found.values(), key=lambda each: list(DoubtKind).index(each.kind))


def routine_notes(notes: Iterable[Note]) -> list[Note]:
    """Return all notes but the doubts that could change the result."""
    return [each for each in dict.fromkeys(notes) if not (isinstance(each, Doubt) and each.matters)]
