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
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi")
_NUMERAL = re.compile(r"\d+|[<>+]")  # what tells Officer 2 from Officer 3
_MOST_COMPARED = 2_000
_SIMILAR, _MOST_LETTERS_CHANGED = 0.8, 4  # of a misspelling; a replaced letter counts twice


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

    `counts` has the new rows of each level, the known ones first. One that has lost its rows is preferred.
    """
    if (flag := flag_value(level)) and len(column.levels) == 2:
        return next((known for known in column.levels if flag_value(known) == flag), None)
    if column.format.kind != "text":
        return None
    text, fitting = _plain(level), []
    matcher, numerals = SequenceMatcher(b=text), _NUMERAL.findall(text)
    rows_per_training_row = counts.sum() / max(sum(column.counts), 1)
    for code in np.argsort(-np.array(column.counts), kind="stable")[:_MOST_COMPARED].tolist():
        known = _plain(column.levels[code])
        # Among many levels, some have no rows by chance.
        has_vanished = not counts[code] and (column.counts[code] * rows_per_training_row > 3 or len(counts) < 20)
        matcher.set_seq1(known)
        least = max(_SIMILAR, 1 - _MOST_LETTERS_CHANGED / (len(text) + len(known)))
        is_misspelled = matcher.quick_ratio() >= least and matcher.ratio() >= least and _start_alike(text, known)
        is_shortened = has_vanished and (_abbreviates(text, known) or _abbreviates(known, text))
        if (is_misspelled or is_shortened) and _NUMERAL.findall(known) == numerals:
            fitting.append((has_vanished, matcher.ratio(), column.levels[code]))
    return max(fitting)[2] if fitting else None


def _plain(level: str) -> str:
    """Return the level in lower case, with small Roman numerals as digits."""
    return " ".join(str(_ROMAN.index(word) + 1) if word in _ROMAN else word for word in level.casefold().split())


def _start_alike(text: str, known: str) -> bool:
    """Return whether their words start with the same letters. A slip seldom changes those, but East and West do."""
    return all(word[0] == other[0] for word, other in zip(text.split(), known.split(), strict=False))


def _abbreviates(short: str, long: str) -> bool:
    """Return whether `short` starts like `long` and has only letters of it, in order, as "e-check" has."""
    letters = iter(long)
    return short[:1] == long[:1] and all(letter in letters for letter in short if letter.isalnum())
