"""What users are told about their data, as values. Every note's sentence is made here, and nowhere looked into."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, unique
from string import Formatter
from typing import Any, Literal

from encoders.messages import at_lines, counted, listing, quote, quoted

Severity = Literal["info", "warning", "stop"]


@unique
class About(Enum):
    """Each kind of note, with its sentence. After the colon stands a form from `_FORMS`, or a noun to count."""

    # Where the table sits in its file
    SHEET = "Read the sheet {sheet:quote}, one of {sheets}."
    TITLE_LINES = "Skipped {lines:span} above the table, starting with {text:quote}."
    HEADER_ROWS = "Took {lines:lines} together as the header. If one of them is data, set the number of header rows."
    NO_HEADER = "The first row is data, so the columns are named column_1, column_2 and so on."
    RENAMED_COLUMNS = "Columns with an empty or repeated name became {names:quoted}."
    BLANK_ROWS = "Dropped {rows:blank row} ({lines:lines})."
    REPEATED_HEADER = "Dropped {rows:repeated header} ({lines:lines})."
    SUMMARY_ROW = "Dropped line {line}, {what}: {text:quote}."
    UNSAVED_FORMULAS = (
        "The workbook holds no saved value for {count:formula}, such as in {cells:listing}, so these cells are empty "
        "or 0. Open it in Excel or LibreOffice, recalculate, and save it again."
    )
    ERROR_CELLS = "Read an error such as #N/A as missing in {count:cell}, such as {cells:listing}."
    GUARDS_REMOVED = "Removed the apostrophe that kept a spreadsheet from running {cells:cell} as a formula."
    SHORT_ROWS = "{rows:row} ended early ({lines:lines}); the cells not given count as missing."
    SPANNING_ROWS = (
        "Rows and lines differ: {rows:row} ran over several lines inside quotes ({lines:lines}). "
        "If that is not meant, look for a stray quote there."
    )

    # How a column's cells were read
    TRIMMED = "In {column:quote}, removed spaces around {cells:cell}."
    CASE_KEPT_APART = "In {column:quote}, kept apart levels in which letter case may matter: {groups:groups}."
    FORMATTED_NUMBERS = "In {column:quote}, read {cells:cell} such as {text:quote} as {number}."
    SERIAL_DAYS = "Read {column:quote} as a spreadsheet's day numbers, which are dates."
    MISSING_MARKERS = "In {column:quote}, read {texts:quoted} as missing ({cells:cell})."
    NUMBER_SPELLINGS = (
        "In {column:quote}, one number has several spellings: {groups:groups}. "
        "They are separate levels in a nominal column, and one value in a numeric one."
    )
    UNREADABLE_CELLS = "In {column:quote}, {cells:cell} held no {kind} and became missing: {examples:places}."

    # Tags and rows
    SUGGESTED_TARGET = "The target is {column:quote}. {why}"
    TAGGED_COLUMNS_GONE = "Dropped the tags of {names:quoted}, which the table no longer has."
    DERIVED_DROPPED = "Dropped the derived column {column:quote}, which can no longer be made."
    TAG_DROPPED = "In {column:quote}, dropped the {what}, which no longer fits."
    MERGES_DROPPED = "In {column:quote}, dropped the merging of {levels:quoted}, which no longer fits."
    LEVELS_WITHOUT_RANK = "The order of {column:quote} is kept, but has no rank yet for {levels:quoted}."
    IGNORED_COLUMNS = "Columns that models do not use are left out: {names:quoted}."
    REPEATED_ROWS = "{rows:row} ({share:share}) repeat an earlier row exactly."
    COPIES_GROUPED = (
        "{rows:row} repeat an earlier row in every column used, far more than chance explains. "
        "Copies stay in one fold, so no model is tested on a row that it trained on."
    )
    NO_TARGET = "{rows:row} without a target can be neither trained on nor scored."
    NO_TIME = "Left out {rows:row} without a time."
    LONE_CLASSES = "Left out {rows:row} whose class occurs once: {classes:quoted}."
    RARE_CLASSES = "Too rare to appear in each of five folds: {classes:quoted} in {column:quote}."
    TEXT_AS_NUMBERS = "In {column:quote}, {cells:cell} held no number and became missing."
    FEWER_FOLDS = "Used {used} folds, not {asked}: there are too few rows, groups or cases of a class."
    LOG_TARGET_HELPS = (
        "{column:quote} is skewed, and a log target would help. Tried on {folds:fold}, it improves the recommended "
        "model's {metric} by {gain}, still in the target's own units."
    )
    LOG_TARGET_HURTS = (
        "The log target made the result worse. Tried on {folds:fold} without it, the recommended model's {metric} "
        "improves by {gain}."
    )
    SHUFFLED_LABELS = "The file is sorted by the target, so labels were numbered in a shuffled order."
    UNTRAINED_ROWS = "{rows:row} that cannot be trained on went through the codebooks as new rows do."
    GUARDED = (
        "In the CSV file, {cells:cell} starting with =, +, - or @ got an apostrophe in front, so that no spreadsheet "
        "runs them. Encoder Lab removes it again. To join on such cells elsewhere, take .xlsx or Parquet."
    )
    FROM_FITTING = "{text}"
    MODEL_LEFT_OUT = "{model} was left out. {reason}"

    # New rows against the training table
    BY_POSITION = "The columns do not have the training table's names, so they were taken in its order."
    EXTRA_COLUMNS = "Left out columns that the training table does not have: {names:quoted}."
    MISSING_COLUMN = "The column {column:quote} is missing, so all of its cells count as empty.{nearest:nearest}"
    EMPTIED = "{column:quote} is empty in {rows:row} ({share:share}), against {usual:share} in training.{effect:moves}"
    NEW_LEVELS = (
        "In {column:quote}, {rows:row} ({share:share}) had {count:level} unseen in training, "
        "such as {examples:offers}. The usual share is {usual:share}.{effect:moves}"
    )
    OUT_OF_RANGE = (
        "In {column:quote}, {rows:row} ({share:share}) lay far outside the training range of {low:number} to "
        "{high:number}, such as {example:number}.{effect:moves}"
    )
    SHIFTED = "{column:quote} has shifted: {change}.{effect:moves}"
    FAR_AHEAD = (
        "In {column:quote}, {rows:row} lay long after the last training day, {last}. The model leans on the time "
        "elapsed and keeps about that day's level, so it misses any later trend or season. Fit it on later rows."
    )
    PLACEHOLDER_DATES = "In {column:quote}, {dates:either} lies far from all other dates, and counts as missing."
    RESPELLED = (
        "In {column:quote}, the new level {level:quote} ({rows:row}) may be {known:quote}. "
        "For those rows, treating it as new moves {effect}."
    )
    NO_IDS = "The predictions carry no id. They are in the order of the new rows. Choose columns to carry along."
    NOT_SCORED = "Left out {rows:row} whose {column:quote} is empty or unknown."
    OTHER_SPELLING = "In {column:quote}, read {cells:cell} such as {text:quote} as the level {level:quote}."
    SEVERAL_READINGS = (
        "In {column:quote}, {text:quote} ({cells:cell}) could stand for any of {levels:quoted}. "
        "The commonest in training, {level:quote}, was taken. To keep them apart, pass the file itself."
    )
    OTHER_CONVENTION = (
        "{column:quote} seems to have another {convention} than in training, so {text:quote} can be read in two ways "
        "({cells:cell}). It was read as in training. If that is wrong, set the {convention}."
    )
    OTHER_SIGN = (
        "In {column:quote}, {cells:cell} such as {text:quote} had another sign than {usual:quoted}, as in training. "
        "The numbers were not converted."
    )
    LOST_PERCENT = (
        "{column:quote} had percent signs in training, so the number {text} may stand for {number}%, as in a "
        "workbook. It was taken as {text}%. If that is wrong, write the sign, or multiply by 100."
    )
    SECOND_COLUMN = (
        "The new rows seem to have {column:quote} twice, with different cells. The first was used, and "
        "{second:quote} left out. If that is wrong, remove the first."
    )
    LOST_THOUSANDS = (
        "{column:quote} had points between thousands in training, so the number {text} may have been written for "
        "{number}. It was taken as it stands. If that is wrong, pass the file itself."
    )


# These leave every value as it was. Python callers are warned of all the others.
_INFORMATION = {
    About.SHEET,
    About.NO_HEADER,
    About.NUMBER_SPELLINGS,
    About.CASE_KEPT_APART,
    About.REPEATED_ROWS,
    About.COPIES_GROUPED,
    About.RARE_CLASSES,
    About.FEWER_FOLDS,
    About.LOG_TARGET_HELPS,
    About.LOG_TARGET_HURTS,
    About.SHUFFLED_LABELS,
    About.UNTRAINED_ROWS,
    About.FROM_FITTING,
    About.EXTRA_COLUMNS,
}


@dataclass(frozen=True)
class Note:
    kind: Enum  # an `About`, or a `DoubtKind`
    column: str | None
    severity: Severity
    facts: dict[str, Any] = field(hash=False)

    def __str__(self) -> str:
        return sentence(self.kind.value, column=self.column, **self.facts)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.kind.name}: {self}>"


def note(kind: About, column: str | None = None, /, severity: Severity | None = None, **facts: Any) -> Note:
    return Note(kind, column, severity or ("info" if kind in _INFORMATION else "warning"), facts)


class DataWarning(UserWarning):
    """Values were changed or left out, or new rows differ from the training table. `note` has the facts."""

    def __init__(self, note: Note) -> None:
        super().__init__(note)
        self.note = note


def warn(notes: Iterable[Note], stacklevel: int = 3) -> None:
    """By default the warning points at whoever called the function that calls this."""
    for each in dict.fromkeys(notes):
        if each.severity != "info":
            warnings.warn(DataWarning(each), stacklevel=stacklevel)


def _offer(level: str, nearest: str | None) -> str:
    return quote(level) if nearest is None else f"{quote(level)} (nearest: {quote(nearest)})"


_FORMS: dict[str, Callable[[Any], str]] = {
    "": str,
    "quote": quote,
    "quoted": quoted,
    "either": lambda texts: listing(map(quote, texts), conjunction="or"),
    "listing": listing,
    "lines": at_lines,
    "span": lambda last: "line 1" if last == 1 else f"lines 1 to {last}",
    "share": lambda share: "under 0.1%" if 0 < share < 0.0005 else f"{share:.1%}",
    "number": lambda value: f"{value:,.10g}",
    "places": lambda cells: listing(f"line {line}, {quote(text)}" for line, text in cells),
    "groups": lambda groups: listing((" / ".join(map(quote, group)) for group in groups), 3),
    "merges": lambda merges: listing((f"{', '.join(map(quote, old))} into {quote(new)}" for old, new in merges), 4),
    "offers": lambda offers: listing((_offer(*offer) for offer in offers), 3),
    "moves": lambda effect: "" if effect is None else f" That alone moves {effect}.",
    "nearest": lambda name: "" if name is None else f" The nearest name is {quote(name)}.",
}


class _Sentence(Formatter):
    def format_field(self, value: Any, form: str) -> str:
        return _FORMS[form](value) if form in _FORMS else counted(value, form)


def sentence(template: str, **facts: Any) -> str:
    """Return the template with its facts filled in, each in the form that stands after its colon."""
    return _Sentence().format(template, **facts)
