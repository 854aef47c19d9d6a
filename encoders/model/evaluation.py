"""A model's scores on new rows whose outcomes have become known."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from encoders.arrays import Floats, Ints
from encoders.experiment.comparison import Comparison
from encoders.experiment.metrics import metrics_for, score_predictions
from encoders.messages import InputError, quote
from encoders.model.outcome import Outcome
from encoders.notes import About, Note, note
from encoders.table.column import MISSING, Column
from encoders.table.dataset import Target
from encoders.table.dates import DAY
from encoders.table.new_file.changes import LARGE_SHARE
from encoders.table.new_file.corrections import flag_value
from encoders.table.new_file.new_cells import read_levels, read_numbers
from encoders.table.new_file.new_rows import NewRows
from encoders.table.numbers import number_name
from encoders.table.profile import profile, survey
from encoders.table.ranges import range_codes, range_labels, round_edges
from encoders.table.schema import Schema

_MOST_GROUPS = 24
_PERIODS = (("D", 1), ("W", 7), ("M", 31), ("Q", 92))  # pandas' names, and their days


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What `model.evaluate` returns.

    Attributes
    ----------
    scores, promised : dict
        By metric, the score on these rows, and the held-out score of the comparison that the model came from, if any.
    table : DataFrame
        The same two, side by side.
    calibration : DataFrame
        The mean `predicted` and `actual` outcome in up to ten groups, from the lowest predictions to the highest.
        With several classes these are the predicted class's chance, and the share of rows for which it is right.
    by : DataFrame or None
        The rows, the mean predicted and actual outcome, and every metric, for each period, range or level of a column.
    """

    outcome: Outcome
    rows: int
    scores: dict[str, float]
    calibration: pd.DataFrame
    by: pd.DataFrame | None
    notes: tuple[Note, ...]

    @property
    def promised(self) -> dict[str, float]:
        return self.outcome.promised

    @property
    def table(self) -> pd.DataFrame:
        metrics = metrics_for(self.outcome.task)
        table = pd.DataFrame({"Metric": [each.title for each in metrics]})
        table["These rows"] = [self.scores[each.id] for each in metrics]
        return table.assign(Promised=[self.promised.get(each.id) for each in metrics]) if self.promised else table

    def __repr__(self) -> str:
        return self.table.to_string(index=False)


def held_out_scores(comparison: Comparison, encoder: str, threshold: float) -> dict[str, float]:
    """Return the encoder's mean score on the folds by metric, or nothing if the comparison did not score it."""
    results = [result for result in comparison.scored if result.id == encoder]
    scores = {each.id: result.score(each.id, threshold) for result in results for each in metrics_for(comparison.task)}
    return {metric: score for metric, score in scores.items() if np.isfinite(score)}


def with_known_classes(schema: Schema, outcome: Outcome) -> Schema:
    """Return a schema in which the target's classes are levels, so that their new spellings are read and mapped."""
    target = schema.by_name[outcome.name]
    if not outcome.classes:
        return schema
    merges = {old: new for old, new in target.merges.items() if new in (*outcome.classes, "")}
    merges |= dict.fromkeys(map(number_name, target.missing_codes), "")
    known = replace(target, levels=outcome.classes, counts=(1,) * len(outcome.classes), merges=merges)
    return replace(schema, columns=tuple(known if column is target else column for column in schema.columns))


def evaluate(outcome: Outcome, rows: NewRows, predictions: Floats, by: str | None = None) -> Evaluation:
    """Return the scores of the predictions for those of the rows that have an outcome."""
    values = _outcomes(outcome, rows)
    scored = np.flatnonzero(~np.isnan(values))
    target = Target(outcome.name, outcome.task, values, outcome.classes)
    predicted, actual = predictions, values
    if outcome.task == "multiclass":
        predicted, actual = predictions.max(axis=1), (predictions.argmax(axis=1) == values).astype(float)

    def scores(chosen: Ints) -> dict[str, float]:
        card = score_predictions(target.take(chosen), predictions[chosen])
        return {each.id: float(card.score(each.id, outcome.threshold)) for each in metrics_for(outcome.task)}

    def means(chosen: Ints) -> dict[str, float]:
        return {"rows": len(chosen), "predicted": predicted[chosen].mean(), "actual": actual[chosen].mean()}

    ascending = scored[np.argsort(predicted[scored], kind="stable")]
    calibration = pd.DataFrame(map(means, np.array_split(ascending, np.clip(len(scored) // 10, 1, 10))))
    groups = None
    if by is not None:
        labels, codes = _groups(_column(rows, by))
        members = {label: scored[codes[scored] == code] for code, label in enumerate(labels)}
        groups = pd.DataFrame(
            {"group": label} | means(each) | scores(each) for label, each in members.items() if len(each)
        )
    left_out = len(values) - len(scored)
    notes = [note(About.NOT_SCORED, outcome.name, rows=left_out)] if left_out else []
    return Evaluation(outcome, len(scored), scores(scored), calibration, groups, (*rows.notes, *notes))


def _outcomes(outcome: Outcome, rows: NewRows) -> Floats:
    """Return each row's amount or the index of its class, and NaN where that is not known."""
    name = outcome.name
    if not rows.has(name):
        raise InputError(f"The rows lack {quote(name)}, on which the model is scored. Add or rename it.", "rename")
    cells, column = rows.cells(name), with_known_classes(rows.schema, outcome).by_name[name]
    if outcome.task == "regression":
        values = read_numbers(cells, column, rows.aligned.raw.lines, rows.reading)[0]
        values = np.where(np.isin(values, column.missing_codes), np.nan, values)
    else:
        levels = read_levels(cells, column)[0]
        classes = np.array([*(_class_index(level, outcome) for level in levels.names), np.nan])
        values, strangers = classes[levels.codes], np.flatnonzero(np.isnan(classes[:-1]))
        if levels.counts[strangers].sum() > LARGE_SHARE * len(values):
            stranger = f"{quote(name)} holds {quote(levels.names[strangers[0]])}, which is none of the model's classes."
            raise InputError(f"{stranger} Map it to one, or remove those rows.", "mapping")
    if np.isnan(values).all():
        raise InputError(f"No row has a known {quote(name)}, so there is nothing to score the model on.")
    return values


def _class_index(level: str, outcome: Outcome) -> float:
    """Return the index of the class that a level of the target stands for, as Yes does for 1, or else NaN."""
    for index, name in enumerate(outcome.classes):
        if level == name or (level not in outcome.classes and flag_value(level) == (flag_value(name) or "")):
            return index
    return 0 if outcome.classes[0] == f"not {outcome.classes[1]}" else np.nan  # one class against all the rest


def _column(rows: NewRows, name: str) -> Column:
    """Return any column of the new rows. A date is read in the training table's order of day and month."""
    raw, known = rows.aligned.raw, rows.schema.by_name.get(name)
    cells, options = rows.cells(name), raw.options
    if known and known.format.kind == "date" and options.day_first is None:
        options = replace(options, day_first=known.format.day_first)
    return profile(cells, survey(cells), raw.lines, options, None)[0]


def _groups(column: Column) -> tuple[list[str], Ints]:
    """Return labels, and each row's index among them: periods of a date, ranges of a number, or common levels."""
    if column.kind == "date":
        days = (np.nanmax(column.values) - np.nanmin(column.values)) / DAY
        period = next((name for name, length in _PERIODS if days < _MOST_GROUPS * length), "Y")
        codes, periods = pd.factorize(pd.to_datetime(column.numbers, unit="s").to_period(period), sort=True)
        return [*map(str, periods), MISSING], np.where(codes < 0, len(periods), codes)
    if column.kind == "number" and column.distinct > _MOST_GROUPS:
        edges = round_edges(column.numbers, 8)
        return [*range_labels(edges), MISSING], range_codes(edges, column.numbers)
    levels = column.levels
    common = np.sort(np.argsort(-levels.counts[:-1], kind="stable")[:_MOST_GROUPS])
    group_of = np.append(np.full(len(levels.names), len(common)), len(common) + 1)
    group_of[common] = np.arange(len(common))
    return [*(levels.names[code] for code in common), "(others)", MISSING], group_of[levels.codes]
