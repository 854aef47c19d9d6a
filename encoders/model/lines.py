"""A table of points as a scorecard prints it: a label for each line, with its training rows and their targets."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, product

import numpy as np

from encoders.arrays import Floats, Ints
from encoders.experiment.points import Points, PointTable
from encoders.methods.axes import Axis, distinct_values, numbers_of
from encoders.methods.codebook import pad
from encoders.methods.curves import CELLS
from encoders.methods.names import STEM_LETTERS, Words
from encoders.table.column import MISSING, UNSEEN, Column
from encoders.table.dataset import Dataset
from encoders.table.derive import CODE_SUFFIX, NO_CODE
from encoders.table.numbers import number_name
from encoders.table.ranges import are_counts, range_labels

ANY_OTHER = "(any other)"
_MOST_NAMED = 12  # levels of a short model that are named although they score as any other does
_WORDS_EACH_WAY = 10


@dataclass(frozen=True, eq=False)
class Lines:
    """One table of points as it is printed. A row between two knots is counted at the nearer one."""

    labels: list[str]
    scores: Floats  # a row per line and a column per output
    rows: Ints
    totals: Floats  # of the target, shaped like the scores
    rates: dict[str, Floats]  # for a number that goes on past its knots, such as "each 10 more"


def printed_lines(points: Points, table: PointTable, dataset: Dataset, column: Column) -> Lines:
    """Return the table's lines. `column` is its first source."""
    if any(text.name == column.name for text in dataset.texts):
        return _words(table, dataset)
    lines = _lines(table, dataset, merge=bool(points.whole))
    if len(table.axes) != 1:
        return lines
    if table.axes[0].edges and are_counts(numbers_of(dataset, column.name)):
        lines.labels[:-1] = range_labels(table.axes[0].edges, whole=True)
    if points.whole and (of_codes := points.by_sources.get((column.name + CODE_SUFFIX,))):
        lines = _with_codes(lines, _lines(of_codes[0], dataset, merge=False))
    codes = [code for code in map(number_name, column.missing_codes) if code not in lines.labels]
    lines.labels[-1] = ", ".join([MISSING, *codes])
    return lines


def _with_codes(number: Lines, codes: Lines) -> Lines:
    """Return a number's lines with one for each special code, which the model holds as a table of their own."""
    listed = [line for line, label in enumerate(codes.labels[:-2]) if label != NO_CODE]
    usual = number.scores + codes.scores[codes.labels.index(NO_CODE)]

    def before_missing(own: np.ndarray, of_codes: np.ndarray) -> np.ndarray:
        return np.concatenate([own[:-1], of_codes[listed], own[-1:] - of_codes[listed].sum(axis=0)])

    return Lines(
        labels=[*number.labels[:-1], *(codes.labels[line] for line in listed), MISSING],
        scores=np.vstack([usual[:-1], number.scores[-1] + codes.scores[listed], usual[-1]]),
        rows=before_missing(number.rows, codes.rows),
        totals=before_missing(number.totals, codes.totals),
        rates={},
    )


def _lines(table: PointTable, dataset: Dataset, merge: bool) -> Lines:
    labels, scores = line_labels(table), table.values
    if table.axes:
        nearest = [nearest_points(axis, dataset) for axis in table.axes]
        line_of_row: Ints = np.ravel_multi_index(nearest, [axis.size for axis in table.axes])
        if table.encoders == (CELLS,):  # most cells had no rows near them, and they all score alike
            commonest = Counter(map(tuple, scores)).most_common(1)[0][0]
            is_listed = (scores != commonest).any(axis=1)
            labels, scores = [*compress(labels, is_listed), ANY_OTHER], np.vstack([scores[is_listed], commonest])
            line_of_row = np.where(is_listed, np.cumsum(is_listed) - 1, len(labels) - 1)[line_of_row]
    else:
        feature = dataset.feature(*table.sources)
        line_of = {level: line for line, level in enumerate(table.levels)}
        lines = [*(line_of.get(level, len(labels) - 1) for level in feature.levels), len(table.levels)]
        line_of_row = np.array(lines)[feature.codes]
        if merge:
            labels, scores, merged = _merged_levels(table, has_gaps=len(table.levels) in line_of_row)
            line_of_row = merged[line_of_row]
    totals = np.array([np.bincount(line_of_row, outcome, len(labels)) for outcome in _outcomes(dataset)], float).T
    return Lines(labels, scores, np.bincount(line_of_row, minlength=len(labels)), totals, _rates(table, dataset))


def line_labels(table: PointTable) -> list[str]:
    """Return a name for each row of the table's values."""
    if not table.axes:
        return [*table.levels, MISSING, UNSEEN]
    return [" × ".join(each) for each in product(*map(_axis_labels, table.axes))]


def _words(table: PointTable, dataset: Dataset) -> Lines:
    """Return the terms that push most each way, with the mean points that each adds to the rows that hold it."""
    text, part = dataset.feature(*table.sources), table.names[0]
    if not isinstance(part.reader, Words):  # only the text's meaning helped
        return Lines([], table.values[:0], np.zeros(0, dtype=int), table.values[:0], {})
    values = pad(part.reader.of_column(text), len(part.coefficients))
    values = values[text.codes[text.codes < text.missing_code]]
    held, outcomes = values.sign().T, _outcomes(dataset)[:, text.codes < text.missing_code]
    rows = held.sum(axis=1).astype(int)
    scores = part.coefficients * (values.sum(axis=0) / np.maximum(rows, 1))[:, None]
    position = {term: index for index, term in enumerate(part.reader.terms)}
    whole = np.array([index for term, index in position.items() if rows[index] and not term.endswith("…")], dtype=int)
    for index in whole:  # a word's stem pushes with it
        term = part.reader.terms[index]
        if " " not in term and (stem := position.get(term[:STEM_LETTERS] + "…")) is not None:
            scores[index] += scores[stem]
    ranked = whole[np.argsort(-scores[whole], axis=0, kind="stable")]
    shown = list(dict.fromkeys([*ranked[:_WORDS_EACH_WAY].T.ravel(), *ranked[-_WORDS_EACH_WAY:].T.ravel()]))
    labels = [part.reader.terms[index] for index in shown]
    return Lines(labels, scores[shown], rows[shown], held[shown] @ outcomes.T, {})


def _outcomes(dataset: Dataset) -> Floats:
    target = dataset.required_target
    return np.exp(target.columns) if target.is_logged else target.columns


def _axis_labels(axis: Axis) -> Sequence[str]:
    return [*(f"at {number_name(knot)}" for knot in axis.knots), MISSING] if axis.knots else axis.labels


def nearest_points(axis: Axis, dataset: Dataset) -> Ints:
    return np.rint(axis.positions(dataset, slice(None))).astype(np.intp)


def _merged_levels(table: PointTable, has_gaps: bool) -> tuple[list[str], Floats, Ints]:
    """Return labels and scores with one line for the levels that score alike, and the new line of each old one."""
    keys = [tuple(values) for values in table.values.tolist()]
    if has_gaps:  # missing cells that training had keep a line of their own
        keys[-2] += (np.inf,)
    alike: dict[tuple[float, ...], list[str]] = {}
    for label, key in zip([*table.levels, MISSING, ANY_OTHER], keys, strict=True):
        alike.setdefault(key, []).append(label)
    if len(others := alike[keys[-1]]) > _MOST_NAMED:
        del alike[keys[-1]]
        alike[keys[-1]] = [label for label in others[-2:] if label in (MISSING, ANY_OTHER)]
    line_of = {key: line for line, key in enumerate(alike)}
    scores = np.array([key[: table.values.shape[1]] for key in alike])
    return [", ".join(labels) for labels in alike.values()], scores, np.array([line_of[key] for key in keys])


def _rates(table: PointTable, dataset: Dataset) -> dict[str, Floats]:
    """A slope is given per power of ten near the column's spread, so that it has digits to read."""
    if table.slope is None:
        return {}
    knots = [number_name(knot) for knot in table.axes[0].knots]
    if table.squash:
        return {f"times tanh({table.squash} × (value − {knots[0]}))": table.slope}
    distinct = distinct_values(numbers_of(dataset, *table.sources))[0]
    step = 10.0 ** np.floor(np.log10(np.ptp(distinct) / 2 if len(distinct) > 2 else 1))
    each = f"each {step:,.15g}"
    down, up = (f", as far as {number_name(float(f'{end:.12g}'))}" for end in table.reach) if table.reach else ("", "")
    return {f"{each} below {knots[0]}{down}": -table.slope * step, f"{each} above {knots[-1]}{up}": table.slope * step}
