"""How far each column of the new rows has shifted from training, and how far that moves the predictions.

A column's rows are counted in a few bins, and compared with training by the population stability index (PSI). To see
what the shift does, the fewest possible rows are given other values so that the bins have their training shares again,
and the model predicts both versions. This works for any model, and changes almost nothing where nothing has shifted.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from encoders.arrays import Floats, Ints
from encoders.experiment.metrics import amount
from encoders.messages import quote
from encoders.methods.axes import numbers_of
from encoders.model.outcome import Outcome
from encoders.notes import About, Note, Severity, note
from encoders.table.dataset import Dataset
from encoders.table.dates import DAY, day_name
from encoders.table.new_file.new_rows import NewRows
from encoders.table.schema import ColumnSchema, Schema
from encoders.table.suggesting.name_clues import words_in

Predict = Callable[[Dataset], Floats]

# A shift that chance cannot explain is judged by pairs of its PSI and its move; both of a pair must be reached.
WARNS_AT = ((1.0, 0.0), (0.1, 0.05))
_HARMLESS = 0.01  # a smaller move never stops a file
STOPS_AT = ((4.0, _HARMLESS), (0.5, 0.2))
_BY_CHANCE = 1e-5
_FEWEST_ROWS_STOPPED = 30  # fewer are often one customer's or one day's, and so alike for good reason
_SMALLEST_SHARE = 1e-4  # stands in for an empty bin, whose logarithm would be infinite
_FAR_AHEAD, _LEANS_ON_TIME = 1.25, 0.3  # in spans of the training rows; and as a move
_COMMON_LEVEL = 0.02
_PERIOD_WORDS = {"year", "yr", "season", "quarter", "month", "mo", "mnth", "week", "period"}
_MOST_ROWS, _MOST_PREDICTED_ROWS, _MOST_COLUMNS = 20_000, 2_000, 100


@dataclass(frozen=True)
class Effect:
    """The mean prediction as the rows are, and with one column put right.

    `per_row` is the mean change in a row's prediction, and `move` is that as a share of the predictions' mean
    absolute deviation. With several classes, the means are of the class whose chance moves most, which is `output`.
    """

    now: float
    put_right: float
    per_row: float
    move: float
    output: int

    def in_words(self, outcome: Outcome) -> str:
        shown = amount if outcome.task == "regression" else "{:.1%}".format
        before, after, quantity = shown(self.put_right), shown(self.now), outcome.quantity(self.output)
        if before == after or abs(self.now - self.put_right) < self.per_row / 2:
            return f"each row's {quantity} up or down by {shown(self.per_row)} on average"
        return f"the mean {quantity} from {before} to {after}"


@dataclass(frozen=True, eq=False)
class _Bins:
    """One column's new rows, and its training rows, in the same bins."""

    column: ColumnSchema
    of_row: Ints
    training: Floats  # rows per bin
    values: Floats  # a typical number or level code of each bin

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.of_row, minlength=len(self.training))

    @cached_property
    def shares(self) -> Floats:
        """Return the new rows' shares, and under them the training rows'."""
        return np.array([self.counts / len(self.of_row), self.training / self.training.sum()])

    @cached_property
    def psi(self) -> float:
        new, usual = np.maximum(self.shares, _SMALLEST_SHARE)
        return float((new - usual) @ np.log(new / usual))

    @cached_property
    def is_chance(self) -> bool:
        """Return whether a G-test lets both sets of rows come from one distribution."""
        seen = np.array([self.counts, self.training])
        expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / seen.sum()
        statistic = 2 * special.rel_entr(seen, expected).sum()
        return bool(special.chdtrc(max(np.count_nonzero(expected[0]) - 1, 1), statistic) > _BY_CHANCE)

    def surplus(self, rows: int) -> tuple[Ints, Floats]:
        """Return which of the first rows overfill their bins, and values for them from the underfilled bins."""
        order = np.argsort(self.of_row[:rows], kind="stable")
        counts = np.bincount(self.of_row[:rows], minlength=len(self.training))
        wanted = np.diff(np.round(np.cumsum(self.shares[1]) * len(order)), prepend=0).astype(int)
        rank_in_bin = np.arange(len(order)) - np.repeat(np.cumsum(counts) - counts, counts)
        moved = order[rank_in_bin >= np.repeat(wanted, counts)]
        return moved, np.repeat(self.values, np.maximum(wanted - counts, 0))


def _shifts(rows: NewRows, predict: Predict, every_column: bool = False) -> list[tuple[_Bins, Effect]]:
    """Return the shifts that chance cannot explain, or those of up to 100 columns, the most consequential first."""
    if rows.dataset.rows < 3 and not every_column:  # chance could explain anything
        return []
    order = np.random.default_rng(0).choice(rows.dataset.rows, min(rows.dataset.rows, _MOST_ROWS), replace=False)
    sample = rows.dataset.take(order)
    binned = [bins for bins in _binned(sample, rows.schema) if every_column or (bins.psi > 0.1 and not bins.is_chance)]
    if not binned:
        return []
    predicted = sample.take(np.arange(min(sample.rows, _MOST_PREDICTED_ROWS)))
    now, shifts = predict(predicted), []
    for bins in sorted(binned, key=lambda each: -each.psi)[:_MOST_COLUMNS]:
        restored = _with_values(predicted, bins.column.name, *bins.surplus(predicted.rows))
        shifts.append((bins, _effect(now, predict(restored))))
    return sorted(shifts, key=lambda shift: -shift[1].move)


def shifts_table(rows: NewRows, predict: Predict) -> pd.DataFrame:
    """Return a row for each column. `move` is that of `Effect`, and the mean predictions are with and without it."""
    shifts = [
        (bins.column.name, bins.psi, effect.move, effect.now, effect.put_right, _change(bins))
        for bins, effect in _shifts(rows, predict, every_column=True)
    ]
    return pd.DataFrame(shifts, columns=["column", "psi", "move", "with_shift", "without_shift", "change"])


def _severity(bins: _Bins, effect: Effect, schema: Schema) -> Severity:
    def reaches(limits: tuple[tuple[float, float], ...]) -> bool:
        return any(bins.psi >= psi and effect.move >= move for psi, move in limits)

    if bins.is_chance or _comes_from_a_date(bins.column, schema) or not reaches(WARNS_AT):
        return "info"
    has_enough_rows = len(bins.of_row) >= _FEWEST_ROWS_STOPPED or bins.shares[0, bins.training == 0].sum() > 0.5
    return "stop" if reaches(STOPS_AT) and has_enough_rows and not _is_a_period(bins.column) else "warning"


def _is_a_period(column: ColumnSchema) -> bool:
    """Return whether the column is such as "Yr Sold", and not such as "income per month"."""
    has_few_values = column.range is None or (column.whole and column.range[1] - column.range[0] < 60)
    return has_few_values and not _PERIOD_WORDS.isdisjoint(words_in(column.name))


def _comes_from_a_date(column: ColumnSchema, schema: Schema) -> bool:
    """Return whether the column is a date or a part of one, in which next month's file is bound to differ."""
    sources = column.derivation.derivation.sources if column.derivation else ()
    return column.format.kind == "date" or any(_comes_from_a_date(schema.by_name[each], schema) for each in sources)


def _binned(dataset: Dataset, schema: Schema) -> Iterator[_Bins]:
    for name, numbers in zip(dataset.number_names, dataset.numbers, strict=True):
        column = schema.by_name[name]
        if (histogram := column.histogram) and column.range:
            # Below the training range, within it, above it, and empty.
            edges = [np.nextafter(column.range[0], -np.inf), *histogram.edges, np.inf]
            training = np.array([0, *histogram.counts, 0, column.missing], float)
            values = np.array([np.nan, *histogram.medians, np.nan, np.nan])
            yield _Bins(column, np.searchsorted(edges, numbers), training, values)
    for feature in dataset.features:
        column = schema.by_name[feature.name]
        counts = np.array(column.counts, float)
        total = counts.sum() + column.missing
        new = np.bincount(feature.codes, minlength=feature.size)[: len(counts)]
        is_common = (counts >= _COMMON_LEVEL * total) | (new >= max(10, 0.1 * dataset.rows))
        common, rare = np.flatnonzero(is_common), counts[~is_common]
        # The common levels, then the rare and the unseen together, then the empty cells.
        bin_of = np.full(feature.size, len(common))
        bin_of[common], bin_of[feature.missing_code] = np.arange(len(common)), len(common) + 1
        # Rows of known groups have no unseen levels, and those of new groups as many as held-out rows had.
        of_others = total * np.mean(bin_of[feature.codes] == len(common))
        others = np.clip(of_others, rare.sum(), max(rare.sum(), column.unseen_share * total))
        scale = max(counts.sum() - others, 0) / max(counts[common].sum(), 1)
        training = np.array([*(scale * counts[common]), others, column.missing])
        values = np.array([*common, feature.missing_code + 1, feature.missing_code])
        yield _Bins(column, bin_of[feature.codes], training, values)


def _change(bins: _Bins) -> str:
    """Return the column's largest difference from training, in words."""
    column, empty = bins.column, len(bins.training) - 1
    most = int(np.argmax(bins.shares[0] - bins.shares[1]))
    shares = bins.shares[:, most]
    if most == empty:
        what = "are empty"
    elif column.histogram and column.range:
        # At the edge where the two cumulative distributions are furthest apart.
        below = np.cumsum(bins.shares[:, :-1], axis=1)
        at = int(np.abs(below[0] - below[1])[:-1].argmax())
        edge = (column.range[0], *column.histogram.edges)[at]
        shown = f"{edge:.4g}" if abs(edge) < 9_999 else f"{edge:,.0f}"
        if below[0, at] > below[1, at]:
            what, shares = f"are {shown} or less" if at else f"are below {shown}", below[:, at]
        else:
            what, shares = f"are above {shown}", below[:, -1] - below[:, at]
    else:
        what = "have a rare or new level" if most == empty - 1 else f"are {quote(column.levels[bins.values[most]])}"
    return f"{shares[0]:.0%} of rows {what}, against {shares[1]:.0%} in training"


def _with_values(dataset: Dataset, name: str, rows: Ints, values: Floats | int) -> Dataset:
    """Return a copy in which these rows of the column have other numbers, or other level codes."""
    if name in dataset.number_names:
        numbers = dataset.numbers.copy()
        numbers[dataset.number_names.index(name), rows] = values
        return replace(dataset, numbers=numbers)
    features = [replace(feature, codes=feature.codes.copy(), memo={}) for feature in dataset.features]
    next(feature for feature in features if feature.name == name).codes[rows] = values
    return replace(dataset, features=tuple(features))


def _effect(now: Floats, put_right: Floats, usual: Floats | None = None) -> Effect:
    """Return how the predictions differ. `usual` are those whose spread is the yardstick, if not these."""
    now, put_right = now.reshape(len(now), -1), put_right.reshape(len(now), -1)
    usual = put_right if usual is None else usual.reshape(len(usual), -1)
    spread = np.abs(usual - usual.mean(axis=0)).mean()
    difference = np.abs(now - put_right).mean()
    output = int(np.abs((now - put_right).mean(axis=0)).argmax())
    move = float(difference / max(spread, difference / 10, np.finfo(float).tiny))
    after, before = now[:, output], put_right[:, output]
    return Effect(float(after.mean()), float(before.mean()), float(np.abs(after - before).mean()), move, output)


def judged_notes(rows: NewRows, predict: Predict, outcome: Outcome) -> list[Note]:
    """Return the rows' notes with what each change does to the predictions, the largest effect first."""
    notes = [*_respelled(rows, predict, outcome), *_far_ahead(rows, predict), *rows.notes]
    moves: dict[str | None, float] = {}
    for bins, effect in _shifts(rows, predict):
        name, severity, said = bins.column.name, _severity(bins, effect, rows.schema), effect.in_words(outcome)
        moves[name] = effect.move
        causes = [each for each in notes if each.column == name and each.severity in ("stop", severity)]
        if severity != "info" and not causes:
            notes.append(note(About.SHIFTED, name, severity, change=_change(bins), effect=said))
        for cause in causes:
            if cause.facts.get("effect", "") is None:
                graveness = "warning" if cause.severity == "stop" and effect.move < _HARMLESS else cause.severity
                notes[notes.index(cause)] = replace(cause, severity=graveness, facts=cause.facts | {"effect": said})
    return sorted(notes, key=lambda each: -moves.get(each.column, 0))


def _far_ahead(rows: NewRows, predict: Predict) -> Iterator[Note]:
    """Yield a note for each date that lies well past the training rows, if the model leans on the days elapsed."""
    for column in rows.schema.columns:
        if column.role == "numeric" and column.derivation and column.derivation.derivation.kind == "elapsed":
            first, last = column.derivation.edges
            span = (last - first) / DAY
            later = np.flatnonzero(numbers_of(rows.dataset, column.name) > _FAR_AHEAD * (span + 1))
            if len(later):
                these = rows.dataset.take(np.resize(later, _MOST_PREDICTED_ROWS))
                in_training = _with_values(these, column.name, np.arange(these.rows), np.linspace(0, span, these.rows))
                if _effect(predict(these), predict(in_training)).move >= _LEANS_ON_TIME:
                    date = column.derivation.derivation.sources[0]
                    yield note(About.FAR_AHEAD, date, "warning", rows=len(later), last=day_name(last))


def _respelled(rows: NewRows, predict: Predict, outcome: Outcome) -> Iterator[Note]:
    """Yield a note for each new level that looks like a known one, and whose rows would be predicted otherwise."""
    offered = [each for each in rows.notes if each.kind is About.NEW_LEVELS and each.severity != "stop"]
    offers = [(str(each.column), *pair) for each in offered for pair in each.facts["offers"].items()]
    usual = predict(rows.dataset.sample(_MOST_PREDICTED_ROWS)) if offers else None
    for name, level, known in offers:
        feature = rows.dataset.feature(name)
        having = np.flatnonzero(feature.codes == feature.levels.index(level))
        these = rows.dataset.take(having[:_MOST_PREDICTED_ROWS])
        as_known = _with_values(these, name, np.arange(these.rows), feature.levels.index(known))
        effect = _effect(predict(these), predict(as_known), usual)
        if effect.move >= 0.1:
            said = effect.in_words(outcome)
            yield note(About.RESPELLED, name, level=level, known=known, rows=len(having), effect=said)
