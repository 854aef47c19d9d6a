"""Rows that repeat."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from encoders.arrays import Floats, Ints
from encoders.notes import About, Note, note
from encoders.table.column import Table
from encoders.table.dataset import Dataset

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def _row_keys(columns: Sequence[Ints | Floats]) -> Ints:
    """Return a 64-bit hash of each row."""
    keys = np.zeros(len(columns[0]), dtype=np.uint64)
    for column in columns:
        keys *= _MULTIPLIER
        keys ^= keys >> np.uint64(29)
        keys += pd.util.hash_array(column) if column.dtype.kind == "f" else column.astype(np.uint64)
    return keys


def _rows_with_a_copy(keys: Ints) -> int:
    """Return the number of rows that have an equal."""
    equal = np.diff(np.sort(keys)) == 0
    return int((np.append(equal, False) | np.append(False, equal)).sum())


def duplicate_note(table: Table) -> tuple[Note, ...]:
    """Say so when at least one row in two hundred repeats an earlier one."""
    if any(column.distinct > 0.995 * table.rows for column in table):
        return ()
    repeats = int(np.count_nonzero(np.diff(np.sort(_row_keys([column.codes for column in table]))) == 0))
    if repeats < 0.005 * table.rows:
        return ()
    return (note(About.REPEATED_ROWS, rows=repeats, share=repeats / table.rows),)


def find_copies(dataset: Dataset) -> Ints | None:
    """Return one id per distinct row, if rows repeat far more than chance explains.

    Chance is the same table with its most varied columns shuffled. That separates true copies, and
    keeps most of the coincidences that come from the other columns moving together.
    """
    columns: list[Ints | Floats] = [feature.codes for feature in (*dataset.features, *dataset.texts)]
    columns += [*dataset.numbers, dataset.required_target.values]
    keys = _row_keys(columns)
    observed, rows = _rows_with_a_copy(keys), dataset.rows
    if observed < max(0.01 * rows, 10):
        return None
    random = np.random.default_rng(0)
    spread = slice(None, None, max(rows // 10_000, 1))
    shares = [np.unique(column[spread], return_counts=True)[1] / len(column[spread]) for column in columns]
    coincidence = 1.0
    for index in np.argsort([share @ share for share in shares]):
        columns[index] = random.permutation(columns[index])
        coincidence *= shares[index] @ shares[index]
        if coincidence < 0.05:
            break
    expected = _rows_with_a_copy(_row_keys(columns))
    odds = [(count + 1) / (rows - count + 1) for count in (observed, expected)]
    if expected > 0.9 * rows or odds[0] < 4 * odds[1]:
        return None
    return pd.factorize(keys)[0]


def keep_copies_together(dataset: Dataset) -> Dataset:
    """Make each set of copies a group, unless groups or time already decide the splits."""
    if dataset.target is None or dataset.groups is not None or dataset.times is not None:
        return dataset
    copies = find_copies(dataset)
    if copies is None:
        return dataset
    grouped = note(About.COPIES_GROUPED, rows=dataset.rows - int(copies.max()) - 1)
    return replace(dataset, groups=copies, notes=(*dataset.notes, grouped))
