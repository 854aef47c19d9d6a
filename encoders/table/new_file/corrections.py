"""What the user says about new rows that are written differently, and which corrections are worth offering."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from encoders.arrays import Ints
from encoders.messages import InputError, quote, require, unknown
from encoders.table.column import MISSING
from encoders.table.numbers import number_name
from encoders.table.options import ReadOptions
from encoders.table.schema import ColumnSchema, Schema

_FLAGS = ({"0", "no", "n", "false", "f"}, {"1", "yes", "y", "true", "t"})
_NUMERAL = re.compile(r"\d+|\b(?:i{1,3}|iv|vi{1,3})\b|[<>+]")  # what tells Officer II from Officer III
_MOST_COMPARED = 2_000
_SIMILAR = 0.8


@dataclass(frozen=True)
class Corrections:
    levels: Mapping[str, Mapping[Any, Any]] = field(default_factory=dict)  # per column, from a new value to a known one
    names: Mapping[str, str] = field(default_factory=dict)  # from a new column name to the known one
    reading: ReadOptions = field(default_factory=ReadOptions)  # a decimal mark or date order here beats the schema's

    def applied_to(self, schema: Schema) -> Schema:
        """Return a schema that reads the mapped levels and the renamed columns as the known ones."""
        if not self.levels and not self.names:
            return schema
        for name in (*self.levels, *self.names.values()):
            if name not in schema.by_name:
                raise unknown("column in the training table called", name, schema.by_name)
        columns = tuple(
            _with_mapping(column, self.levels[column.name]) if column.name in self.levels else column
            for column in schema.columns
        )
        return replace(schema, columns=columns, renames={**schema.renames, **self.names})


def _with_mapping(column: ColumnSchema, mapping: Mapping[Any, Any]) -> ColumnSchema:
    require(isinstance(mapping, Mapping), 'A mapping has the form {"COLUMN": {"NEW": "KNOWN"}}.')
    added = {_as_written(new): _known_value(column, _as_written(known)) for new, known in mapping.items()}
    return replace(column, merges=column.merges | added)


def _known_value(column: ColumnSchema, text: str) -> str:
    """Return the level or the number that the user means, or "" for an empty cell."""
    if column.levels:
        (codes,) = column.known.of_texts([text])
        if len(codes) != 1:
            raise unknown(f"level in {quote(column.name)} called", text, column.levels)
        return (*column.levels, "")[codes[0]]
    require(column.range is not None, f"{quote(column.name)} has no levels or numbers that the model uses.")
    if text and np.isnan(column.format.values(pa.array([text]))[0]):
        raise InputError(f"{quote(column.name)} holds numbers, so nothing can be read as {quote(text)}.")
    return text


def _as_written(value: Any) -> str:
    """Return a value that the user gave as a cell would hold it."""
    if pd.isna(value) or value == MISSING:
        return ""
    return number_name(value) if isinstance(value, float) else str(value).strip()


def flag_value(text: str) -> str | None:
    """Return "0" for a word such as No, "1" for a word such as Yes, and None for any other."""
    return next((str(value) for value, words in enumerate(_FLAGS) if text.casefold() in words), None)


def plausible_level(level: str, column: ColumnSchema, counts: Ints) -> str | None:
    """Return the known level of which a new one is probably another spelling, if there is one.

    `counts` has the new rows of each known level. Of several that fit, one that has lost its rows is preferred.
    """
    if (flag := flag_value(level)) and len(column.levels) == 2:
        return next((known for known in column.levels if flag_value(known) == flag), None)
    if column.format.kind != "text":
        return None
    text, fitting = level.casefold(), []
    matcher, numerals = SequenceMatcher(b=text), _NUMERAL.findall(text)
    for code in np.argsort(-np.array(column.counts), kind="stable")[:_MOST_COMPARED].tolist():
        known, has_vanished = column.levels[code].casefold(), not counts[code]
        matcher.set_seq1(known)
        is_misspelled = matcher.quick_ratio() >= _SIMILAR and matcher.ratio() >= _SIMILAR
        is_shortened = has_vanished and (_abbreviates(text, known) or _abbreviates(known, text))
        if (is_misspelled or is_shortened) and _NUMERAL.findall(known) == numerals:
            fitting.append((has_vanished, matcher.ratio(), column.levels[code]))
    return max(fitting)[2] if fitting else None


def _abbreviates(short: str, long: str) -> bool:
    """Return whether `short` starts like `long` and has only letters of it, in order, as "e-check" has."""
    letters = iter(long)
    return short[:1] == long[:1] and all(letter in letters for letter in short if letter.isalnum())
