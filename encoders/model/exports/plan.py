"""What SQL and a workbook share: the spellings that they match, the columns that they give, and their limits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from encoders.messages import InputError, quote, quoted, require
from encoders.model.model_file import SavedModel
from encoders.table.files.grid import distinct_names
from encoders.table.matching import READ_AS_NAN
from encoders.table.numbers import MISSING_MARKERS, number_name
from encoders.table.schema import ColumnSchema

MOST_POINTS = 200_000
# A database may load a column of two such levels as flags, and SQLite holds a flag as a digit.
_AS_FLAG: dict[str, tuple[str, ...]] = {"true": ("true", "1"), "false": ("false", "0")}
_AS_FLAG |= dict.fromkeys(("yes", "y", "t", "1"), ("true",)) | dict.fromkeys(("no", "n", "f", "0"), ("false",))
DIALECT_TITLES = {
    "duckdb": "DuckDB",
    "postgres": "PostgreSQL",
    "sqlite": "SQLite",
    "bigquery": "BigQuery",
    "snowflake": "Snowflake",
    "tsql": "SQL Server",
}


@dataclass(frozen=True)
class Spellings:
    """The texts that `predict` reads as another level, each with that level. None stands for a missing cell."""

    exact: dict[str, str | None]
    lower_case: dict[str, str | None]  # for a text that is not in `exact`, once it is in lower case
    of_null: str | None  # a database's NULL; it may be a level such as NA, where training had no empty cell

    @classmethod
    def of(cls, column: ColumnSchema) -> "Spellings":
        """The reader of new rows is asked about every likely spelling, so the two cannot disagree on any."""
        known = column.known

        def read(texts: set[str]) -> dict[str, int]:
            found = zip(ordered := sorted(texts), known.of_texts(ordered), strict=True)
            return {text: max(codes, key=counts.__getitem__) for text, codes in found if codes}

        counts, names = (*column.counts, column.missing), (*column.levels, None)
        texts = {*known.code_of, *column.spellings, *column.format.missing, *READ_AS_NAN, *MISSING_MARKERS}
        texts |= {f"{text}:00" for text in column.levels if ":" in text}  # a time of day may gain its seconds
        if column.format.kind != "date":
            values = column.format.values(pa.array(list(known.code_of), pa.string()))
            texts |= {form for value in values[~np.isnan(values)].tolist() for form in (number_name(value), str(value))}
        codes = read({form for text in texts for form in (text, text.lower(), text.upper(), text.title())})
        for level in column.levels if len(column.levels) <= 2 else ():
            forms = _AS_FLAG.get(level.lower(), ())
            codes = dict.fromkeys([*forms, *map(str.upper, forms)], known.code_of[level]) | codes

        words = [text for text in codes if text == text.lower() != text.upper()]
        lower = {text: codes[text] for text in words if codes.get(text.upper()) == codes[text]}
        # Some databases lower only the letters A to Z.
        lower |= {_lowered(text): code for text, code in codes.items() if lower.get(text.lower()) == code}
        exact = {
            text: names[code]
            for text, code in codes.items()
            if lower.get(text.lower()) != code and (names[code] != text or text.lower() in lower)
        }
        of_null = known.empty if known.has_missing else max(known.of_null, key=counts.__getitem__)
        return cls(exact, {text: names[code] for text, code in lower.items()}, names[of_null])


def _lowered(text: str) -> str:
    return text.encode().lower().decode()


@dataclass(frozen=True)
class Outputs:
    """The columns of `predict`."""

    ids: dict[str, str]  # by its name in the output, the input column
    names: list[str]  # `prediction`, and then the chances
    classes: list[Any]  # as `predict` gives them: texts, numbers or flags

    @classmethod
    def of(cls, saved: SavedModel) -> "Outputs":
        outcome = saved.outcome
        columns = outcome.columns(np.eye(len(outcome.classes)) if outcome.task == "multiclass" else np.arange(2.0))
        ids = saved.schema.ids
        id_names = distinct_names([*columns, *ids])[len(columns) :]
        return cls(dict(zip(id_names, ids, strict=True)), list(columns), pa.array(columns["prediction"]).to_pylist())


def require_printable(saved: SavedModel, target: str) -> None:
    """Raise with the remedy if `target`, such as "SQL", could not give this model's predictions."""
    tables, columns = saved.points.tables, saved.schema.by_name
    if texts := list({name: None for table in tables for name in table.sources if columns[name].role == "text"}):
        raise InputError(
            f"The model reads the free text in {quoted(texts)}, which {target} cannot do. "
            "Ignore such columns and fit again, use the short mix, or predict with Encoder Lab."
        )
    count = sum(table.values.size for table in tables)
    require(
        count <= MOST_POINTS,
        f"The model has {count:,} lines of points, and the limit for {target} is {MOST_POINTS:,}. "
        "Use one-hot or the short mix, or predict with Encoder Lab.",
    )


def as_number_refused(column: ColumnSchema) -> InputError:
    """Return the error for a derived column of texts, such as a prefix, that the model reads as numbers."""
    return InputError(f"The derived column {quote(column.name)} can be exported only as levels. Tag it nominal.")


def preface(saved: SavedModel, inputs: list[ColumnSchema]) -> list[str]:
    """Return what the file is, and each way in which it can differ from `predict`. `inputs` are the columns read."""
    outcome = saved.outcome
    said = [f"{saved.model} with {saved.encoder}, predicting {quote(outcome.name)}. Made by Encoder Lab."]
    if outcome.task == "binary":
        said.append(f"The probability is the {outcome.quantity()}, which is predicted above {outcome.threshold:g}.")
    said.append(
        "Unlike Encoder Lab, it does not check whether the rows have changed since training. It matches a level up to "
        "surrounding spaces and, for words, letter case, and takes true and false for yes and no. "
        "Any other spelling counts as an unseen level."
    )
    by_name = [" × ".join(table.sources) for table in saved.points.tables if table.names]
    dressed = [each.name for each in inputs if each.format.kind == "number" and not each.levels and _is_dressed(each)]
    dates = [each for each in inputs if each.format.kind == "date"]
    like_empty = [each.name for each in inputs if each.missing and not READ_AS_NAN.isdisjoint(each.levels)]
    for names, caveat in (
        (like_empty, "A text such as NA or None is a level of its own, so it must not be loaded as an empty cell"),
        (by_name, "Encoder Lab scores an unseen level by its name, but here it gets the average level's points"),
        (dressed, "Numbers must be plain, without units, signs or separators, so that 40% is 40 and 1,200 is 1200"),
        ([each.name for each in dates if not each.levels], "Dates must be true dates, or text such as 2024-01-31"),
        ([each.name for each in dates if each.levels], "Dates must be text, written as in the training table"),
    ):
        if names:
            said.append(f"{caveat}. This concerns {quoted(names, len(names))}.")
    return said


def _is_dressed(column: ColumnSchema) -> bool:
    written = column.format
    marks = (written.grouped, written.unit, written.reads_bounds, written.decimal == ",", *column.signs)
    return not written.typed and any(marks)
