"""An encoding is a codebook: a small table with one row per level."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse

from encoders.arrays import Floats, Ints, Matrix
from encoders.memo import remembered
from encoders.methods.axes import Axis, corners
from encoders.methods.embedding import name_vectors
from encoders.methods.names import Hashed, Meanings, MinHashed, NameReader, Words
from encoders.methods.own import Transformed
from encoders.methods.training import POOLED, Training, TrainingColumn
from encoders.table.dataset import Dataset, Feature


@dataclass(frozen=True, eq=False)
class LevelValues:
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
    axes: tuple[Axis, ...] = ()  # of a curve or a grid, whose levels are the points along them
    # Multiplies the values, in place of any scaling. A ridge penalty then weighs 1 / weight² on this block.
    weight: float | None = None

    @property
    def name(self) -> str:
        return " × ".join(self.sources)

    @property
    def is_text(self) -> bool:
        """Whether it lists no level, and reads every cell."""
        return not self.levels and self.from_names is not None

    @property
    def width(self) -> int:
        return self.values.shape[1]

    @property
    def column_names(self) -> list[str]:
        if self.width == 1 and not self.axes and self.weight is None:
            return [self.name]
        return [f"{self.name}_{suffix}" if suffix else self.name for suffix in self.suffixes]

    @cached_property
    def _code_of(self) -> dict[str, int]:
        return {level: code for code, level in enumerate(self.levels)}

    def table(self, codes: Ints | slice = slice(None), columns: slice = slice(None)) -> Floats:
        """Return the rows for these level codes, dense."""
        return dense(self.values[self.row_of[codes]][:, columns])

    def locate(self, dataset: Dataset, rows: Ints | slice) -> tuple["Codebook", Ints, Floats | None]:
        """Return the codebook for this table and each row's code. Between knots, a row has several with shares."""
        if self.axes:
            return self, *corners(self.axes, dataset, rows)
        feature = dataset.feature(*self.sources)
        return self.for_feature(feature), feature.codes[rows], None

    def for_feature(self, feature: Feature) -> "Codebook":
        """Return the same codebook, re-indexed by the levels of a column from another table."""
        if feature.levels is self.levels or feature.levels == self.levels:
            return self
        known = np.array([self._code_of.get(level, -1) for level in feature.levels], dtype=np.intp)
        row_of = np.append(self.row_of[known], self.row_of[-2:])  # -1 picks the unseen row
        values, counts, new = self.values, self.counts, np.flatnonzero(known < 0)
        if self.from_names and len(new):
            row_of[new] = len(counts) + np.arange(len(new))
            names = [feature.levels[code] for code in new]
            added = encode_names(feature, self.from_names, names) if self.is_text else self.from_names(names)
            values = _stack([values, pad(added, self.width)])
            counts = np.append(counts, np.zeros(len(new)))
        return replace(self, levels=feature.levels, values=values, row_of=row_of, counts=counts, training=None)


@dataclass(frozen=True, eq=False)
class WholePoints:
    """It marks codebooks whose codes are finished scores. The linear model only adds them to the base."""

    base: Floats
    per_point: float  # every score is a whole multiple of it


@dataclass(frozen=True, eq=False)
class Encoding:
    """A fitted recipe for the whole table."""

    codebooks: tuple[Codebook, ...]
    dropped_numbers: tuple[str, ...] = ()
    choices: dict[str, str] = field(default_factory=dict)  # what a search picked, by column
    transformed: Transformed | None = None  # by a caller's own transformer; its columns come last
    is_searched: bool = False  # the best mix has weighted its blocks
    whole: WholePoints | None = None

    @property
    def sources(self) -> set[str]:
        coded = {name for book in self.codebooks for name in book.sources}
        return coded.union(self.transformed.sources if self.transformed else ())

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [book.note for book in self.codebooks if book.note]
        return tuple(dict.fromkeys([*notes, *(self.transformed.notes if self.transformed else ())]))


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
    shuffles_columns: bool = False  # in the first round of folds, to tell which columns matter


def dense(matrix: Matrix) -> Floats:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def complete(codes: LevelValues, column: TrainingColumn, sources: tuple[str, ...], encoder: str) -> Codebook:
    """Add what every encoder shares. The rows come in this order: ranked levels, unseen, unranked, named."""
    feature, width = column.feature, codes.values.shape[1]
    average = (column.counts @ codes.values / max(column.counts.sum(), 1))[None, :]
    unseen = average if codes.unseen is None else np.broadcast_to(codes.unseen, (1, width))
    values, row_of = _stack([codes.values, unseen]), column.rank_of.copy()
    if feature.ranked:
        values, row_of = _with_unranked_rows(values, row_of, column, average)
    if codes.from_names:
        values, row_of = _with_named_rows(values, row_of, column, codes.from_names)

    book = Codebook(
        sources=sources,
        encoder=encoder,
        levels=feature.levels,
        values=values,
        row_of=row_of,
        counts=np.bincount(row_of, column.level_counts, values.shape[0]).astype(float),
        suffixes=codes.suffixes or ([""] if width == 1 else [str(index + 1) for index in range(width)]),
        training=codes.training,
        from_names=codes.from_names,
        details=codes.details,
        note=codes.note,
    )
    return _with_flags(book, column) if len(column.flagged) else book


def _with_unranked_rows(values: Matrix, row_of: Ints, column: TrainingColumn, average: Floats) -> tuple[Matrix, Ints]:
    """Add rows of average codes for the unranked levels: one for each that training has, and one to share."""
    feature, unseen_row, shared_row = column.feature, column.k, values.shape[0]
    unranked = np.arange(feature.ranked, feature.missing_code + 1)
    row_of[unranked[row_of[unranked] == unseen_row]] = shared_row
    for own_row, code in enumerate(column.flagged, start=shared_row + 1):
        row_of[column.stands_for == code] = own_row
    return _stack([values, np.repeat(average, len(column.flagged) + 1, axis=0)]), row_of


def _with_named_rows(values: Matrix, row_of: Ints, column: TrainingColumn, reader: NameReader) -> tuple[Matrix, Ints]:
    """Add a row for each level that training lacks, encoded from its name."""
    unseen, labels = np.flatnonzero(row_of == column.k), column.feature.labels
    row_of[unseen] = values.shape[0] + np.arange(len(unseen))
    return _stack([values, encode_names(column.feature, reader, [labels[code] for code in unseen])]), row_of


def _with_flags(book: Codebook, column: TrainingColumn) -> Codebook:
    """Add a flag for each unranked level that training has, so that a model can tell it from the average."""
    flags = (np.arange(len(book.counts))[:, None] == book.row_of[column.flagged]).astype(float)
    if sparse.issparse(book.values):
        values = sparse.hstack([book.values, flags], format="csr")
    else:
        values = np.hstack([book.values, flags])
    names = [f"is_{column.feature.labels[code].strip('()')}" for code in column.flagged]

    training = book.training
    if training is not None:
        rows = book.row_of[column.codes]
        training = np.where((rows > column.k)[:, None], values[rows], pad(training, values.shape[1]))
    return replace(book, values=values, suffixes=[*book.suffixes, *names], training=training)


def encode_names(feature: Feature, reader: NameReader, names: Sequence[str]) -> Matrix:
    """Return the names' codes. Hashing, embedding and cutting into words learn nothing, so they serve every fold."""
    if isinstance(reader, Words):
        return remembered(feature, "words", reader, partial(reader.of_column, feature))
    if isinstance(reader, Meanings):
        known = name_vectors(feature, reader.model)
        reader.require_same(known.digest)
        return reader.from_vectors(names, known.of(names))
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


def pad(matrix: Matrix, width: int) -> Matrix:
    if sparse.issparse(matrix):
        return sparse.csr_array((matrix.data, matrix.indices, matrix.indptr), (matrix.shape[0], width))
    return np.pad(matrix, [(0, 0), (0, width - matrix.shape[1])])
