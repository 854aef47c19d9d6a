"""An encoding is a codebook: a small table with one row per level."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from encoders.arrays import Floats, Ints, Matrix
from encoders.methods.names import Hashed, MinHashed, NameReader
from encoders.methods.training import POOLED, Training, TrainingColumn
from encoders.table.dataset import Feature


@dataclass(frozen=True, eq=False)
class Codes:
    """What an encoder returns for the k ranked levels of a column."""

    values: Matrix  # k rows
    suffixes: Sequence[str] = ()  # column names; numbered if not given
    unseen: Floats | float | None = None  # the training average if not given
    from_names: NameReader | None = None  # encodes any level from its name
    training: Floats | None = None  # where training rows have values of their own
    details: dict[str, Any] = field(default_factory=dict)
    note: str | None = None


@dataclass(frozen=True, eq=False)
class Codebook:
    sources: tuple[str, ...]
    encoder: str
    levels: tuple[str, ...]
    values: Matrix
    row_of: Ints  # for each level, then for missing and unseen, its row of `values`
    counts: Floats  # training rows per row of `values`
    suffixes: Sequence[str]
    training: Floats | None = None
    from_names: NameReader | None = None
    details: dict[str, Any] = field(default_factory=dict)
    note: str | None = None

    @property
    def name(self) -> str:
        return " × ".join(self.sources)

    @property
    def width(self) -> int:
        return self.values.shape[1]

    @property
    def column_names(self) -> list[str]:
        if self.width == 1:
            return [self.name]
        return [f"{self.name}_{suffix}" if suffix else self.name for suffix in self.suffixes]

    @cached_property
    def _code_of(self) -> dict[str, int]:
        return {level: code for code, level in enumerate(self.levels)}

    def table(self, codes: Ints | slice = slice(None), columns: slice = slice(None)) -> Floats:
        """The rows for these level codes, dense."""
        return dense(self.values[self.row_of[codes]][:, columns])

    def for_feature(self, feature: Feature) -> "Codebook":
        """The same codebook, re-indexed by the levels of a column from another table."""
        if feature.levels is self.levels or feature.levels == self.levels:
            return self
        known = np.array([self._code_of.get(level, -1) for level in feature.levels], dtype=np.intp)
        row_of = np.append(self.row_of[known], self.row_of[-2:])  # -1 picks the unseen row
        values, counts, new = self.values, self.counts, np.flatnonzero(known < 0)
        if self.from_names and len(new):
            row_of[new] = len(counts) + np.arange(len(new))
            added = self.from_names([feature.levels[code] for code in new])
            values = _stack([values, _pad(added, self.width)])
            counts = np.append(counts, np.zeros(len(new)))
        return replace(self, levels=feature.levels, values=values, row_of=row_of, counts=counts, training=None)


@dataclass(frozen=True, eq=False)
class Encoding:
    """A fitted recipe for the whole table."""

    codebooks: tuple[Codebook, ...]
    dropped_numbers: tuple[str, ...] = ()
    choices: dict[str, str] = field(default_factory=dict)  # what a search picked, by column


@dataclass(frozen=True, eq=False)
class Candidate:
    """Anything that can be compared: an encoder, a mix, a search or a baseline."""

    id: str
    title: str
    family: str
    fit: Callable[[Training], Encoding]
    slow: bool = False
    uses_target: bool = False
    late: bool = False  # it runs after all the others, and the verdict does not wait for it
    model: str | None = None  # a baseline's own model, in place of the one that judges the others


def dense(matrix: Matrix) -> Floats:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def complete(codes: Codes, column: TrainingColumn, sources: tuple[str, ...], encoder: str) -> Codebook:
    """Add what every encoder shares: rows for unseen and unranked levels, and flags for the latter."""
    feature, k, width = column.feature, column.k, codes.values.shape[1]
    average = (column.counts @ codes.values / max(column.counts.sum(), 1))[None, :]
    unseen = average if codes.unseen is None else np.broadcast_to(codes.unseen, (1, width))
    blocks, row_of = [codes.values, unseen], column.rank_of.copy()
    unranked = np.arange(feature.ranked, feature.missing_code + 1) if feature.ranked else np.arange(0)
    unranked = unranked[row_of[unranked] == k]
    if feature.ranked:
        blocks.append(np.repeat(average, len(column.flagged) + 1, axis=0))
        row_of[unranked] = k + 1
        for index, code in enumerate(column.flagged):
            row_of[column.stands_for == code] = k + 2 + index
    if codes.from_names:
        rest, labels = np.flatnonzero(row_of == k), feature.labels
        row_of[rest] = sum(block.shape[0] for block in blocks) + np.arange(len(rest))
        blocks.append(encode_names(feature, codes.from_names, [labels[code] for code in rest]))
    values, training = _stack(blocks), codes.training
    suffixes = codes.suffixes or ([""] if width == 1 else [str(index + 1) for index in range(width)])

    if len(column.flagged):
        flags = np.eye(values.shape[0], len(column.flagged), k=-(k + 2))
        values = sparse.hstack([values, flags], format="csr") if sparse.issparse(values) else np.hstack([values, flags])
        suffixes = [*suffixes, *(f"is_{feature.labels[code].strip('()')}" for code in column.flagged)]
        if training is not None:
            rows = row_of[column.codes]
            training = np.where((rows > k)[:, None], values[rows], _pad(training, values.shape[1]))
    counts = np.bincount(row_of, column.level_counts, values.shape[0]).astype(float)
    return Codebook(
        sources,
        encoder,
        feature.levels,
        values,
        row_of,
        counts,
        suffixes,
        training,
        codes.from_names,
        codes.details,
        codes.note,
    )


def encode_names(feature: Feature, reader: NameReader, names: Sequence[str]) -> Matrix:
    """Hashes learn nothing, so all of a column's names are hashed once, for every fold."""
    if not isinstance(reader, Hashed | MinHashed):
        return reader(names)
    if reader not in feature.memo:
        every = (*feature.labels, POOLED)
        feature.memo[reader] = {name: row for row, name in enumerate(every)}, reader(every)
    row_of, table = feature.memo[reader]
    return table[[row_of[name] for name in names]]


def _stack(blocks: list[Matrix]) -> Matrix:
    if sparse.issparse(blocks[0]):
        return sparse.vstack([sparse.csr_array(block) for block in blocks], format="csr", dtype=float)
    return np.vstack(blocks, dtype=float)


def _pad(matrix: Matrix, width: int) -> Matrix:
    if sparse.issparse(matrix):
        return sparse.csr_array((matrix.data, matrix.indices, matrix.indptr), (matrix.shape[0], width))
    return np.pad(matrix, [(0, 0), (0, width - matrix.shape[1])])
