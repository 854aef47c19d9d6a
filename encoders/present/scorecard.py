"""A readable model as tables and sentences: its steps, its effects, its scorecard and one row's sum."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from encoders.arrays import Floats
from encoders.experiment.metrics import amount
from encoders.messages import counted
from encoders.methods.axes import number_labels, numbers_of
from encoders.methods.curves import CAPPED, CURVE
from encoders.model.lines import Lines
from encoders.model.readable import Effect, ReadableModel, RowSum
from encoders.present.tables import choice_title
from encoders.search.gains import StepScores
from encoders.search.short_columns import GROUPS, RANGES
from encoders.table.column import MISSING
from encoders.table.dataset import Dataset

AVERAGE_ROW = "(the average row)"
STEP_TITLES = {
    "one_hot": "One-hot",
    "penalties": "A penalty per column",
    "curves": "Curves for numbers",
    "names": "Words and names",
    "counts": "Counts of levels",
    "pairs": "Pairs of columns",
    "cells": "Nested cells",
    "coded_pairs": "Target-coded pairs",
}


def steps_table(steps: StepScores) -> pd.DataFrame:
    scores, gains = list(steps.scores.values()), steps.gains
    return pd.DataFrame(
        {"Step": [STEP_TITLES[name] for name in steps.scores], steps.metric.title: scores, "Gain": gains}
    )


def describe_steps(steps: StepScores) -> str:
    metric, (first, *later) = steps.metric, steps.scores.values()
    if not later:
        return f"The search found nothing to add to one-hot, which scores {metric.title} {metric.format(first)}."
    both = f"{metric.title} {metric.format(later[-1])} against {metric.format(first)}"
    if (later[-1] - first) * metric.sign < metric.margin_at(later[-1]):
        return f"The best mix gains nothing that matters over one-hot: {both}."
    table = steps_table(steps)
    largest = str(table.loc[table["Gain"].idxmax(), "Step"]).lower()
    return f"The best mix scores {both} for one-hot. Its largest gain comes from {largest}."


def encoded_as(effect: Effect) -> str:
    if not effect.encoders:
        return "Straight line"
    if effect.encoders[0] in (RANGES, GROUPS):
        return "Ranges" if effect.encoders[0] == RANGES else "Merged levels"
    named = [each for each in effect.encoders if each != CAPPED or CURVE not in effect.encoders]
    return choice_title("+".join(dict.fromkeys(named)))


def effects_table(model: ReadableModel) -> pd.DataFrame:
    """Largest first. The typical effect is one standard deviation over the rows."""
    rows = [(each.name, encoded_as(each), typical_effect(model, each)) for each in model.effects]
    return pd.DataFrame(rows, columns=["Column or pair", "Encoded as", "Typical effect"])


def as_shown(model: ReadableModel, effects: Floats) -> Floats:
    """Return amounts as they are, and otherwise the factor on the odds or on the amount."""
    return effects if model.points.scale == "amount" else np.exp(np.clip(effects, -300, 300))


def typical_effect(model: ReadableModel, effect: Effect) -> str:
    return (
        f"± {amount(effect.size)}"
        if model.points.scale == "amount"
        else f"× or ÷ {as_shown(model, np.array(effect.size)):.2f}"
    )


def unit(model: ReadableModel, output: int = 0) -> str:
    """What a chart's axis calls an effect."""
    target = model.outcome
    name = target.label or target.name
    if target.task == "binary" and target.label:
        return f"Odds of {name}"
    if model.points.scale == "log_odds":
        named = target.classes[output if target.task == "multiclass" else -1]
        return f"Odds of {named}" if len(named) > 5 else f"Odds of {name} = {named}"
    return f"Factor on {name}" if model.points.scale == "log_amount" else f"Change in {name}"


def effect_text(model: ReadableModel, effect: float) -> str:
    if model.points.scale == "amount":
        effect = effect if abs(effect) > 1e-9 * max((each.size for each in model.effects), default=0) else 0
        return f"{'+' if effect >= 0 else '−'}{amount(abs(effect))}"
    factor = float(as_shown(model, np.array(effect)))
    return f"×{factor:.2f}" if 0.095 <= factor < 10 else f"×{amount(factor)}" if factor >= 10 else f"×{factor:.2g}"


def scorecard(model: ReadableModel) -> pd.DataFrame:
    """Return a row per line of points, once for each of several classes."""
    target = model.outcome
    cards = [_card(model, output) for output in range(len(model.points.base))]
    if target.task != "multiclass":
        return cards[0]
    return pd.concat(cards, keys=target.classes, names=["Class"]).reset_index("Class").reset_index(drop=True)


def _card(model: ReadableModel, output: int) -> pd.DataFrame:
    base = model.printed.total(model.points.base)[output]
    pieces = [pd.DataFrame({"Column": [AVERAGE_ROW], "Level or range": "", "Rows": model.rows, "Points": base})]
    for effect in model.effects:
        for number, lines in enumerate(effect.tables, 1):
            name = effect.title if len(effect.tables) == 1 else f"{effect.title} (part {number})"
            name = f"{name} (words, on average)" if effect.is_text else name
            pieces.append(_table_lines(model, lines, output).assign(Column=name))
    card = pd.concat(pieces, ignore_index=True).astype({"Rows": "Int64"})
    card["Points"] = _whole_if_so(card["Points"])
    return card[[*card.columns.drop("Points"), "Points"]]


def _table_lines(model: ReadableModel, lines: Lines, output: int) -> pd.DataFrame:
    is_amount = model.outcome.task == "regression"
    rows, totals = lines.rows, lines.totals[:, output]
    columns = {
        "Level or range": lines.labels,
        "Rows": rows,
        "Mean target" if is_amount else "Target rate": totals / np.where(rows, rows, np.nan),
    }
    if not is_amount:
        columns["Weight of evidence"] = np.where(rows, _log_shares(totals) - _log_shares(rows - totals), np.nan)
    if model.points.scale != "amount":
        moved = model.at_the_average_row(lines.scores)[:, output]
        columns["Factor" if is_amount else "Odds factor"] = as_shown(model, moved)
    columns["Points"] = model.printed.moves(lines.scores[:, output])
    rates = [(label, float(model.printed.moves(rate)[output])) for label, rate in lines.rates.items()]
    table = pd.DataFrame(columns)
    return pd.concat([table, pd.DataFrame(rates, columns=["Level or range", "Points"])]) if rates else table


def _whole_if_so(points: ArrayLike) -> np.ndarray:
    numbers = np.asarray(points)
    return numbers if (numbers % 1).any() else numbers.astype(int)


def _log_shares(counts: Floats) -> Floats:
    """Half a row is added to each count, so that none is zero."""
    return np.log((counts + 0.5) / (counts.sum() + 1))


def describe_points(model: ReadableModel) -> str:
    """Return how to add up the scorecard, and the formula from the total to a prediction."""
    steps = ["Start from the average row's points, and add the row's line for each column."]
    if any(axis.knots for table in model.points.tables for axis in table.axes):
        steps.append("A number between two lines marked “at” takes its points from the straight line between them.")
    if any(effect.is_text for effect in model.effects):
        steps.append("A text lists only the words that push most, with their mean points, so it cannot be added up.")
    elif any(table.names and table.levels for table in model.points.tables):
        steps.append("The model also reads a new level's name, which no line can show.")
    return " ".join([*steps, formula(model)])


def decimals(model: ReadableModel) -> int:
    """Return how many decimals show the largest effect's points to four digits, or none if points are whole."""
    largest = max((each.size for each in model.effects), default=0) / abs(model.printed.per_point)
    return 0 if model.points.whole else int(np.clip(3 - np.floor(np.log10(largest or 1)), 0, 12))


def formula(model: ReadableModel) -> str:
    printed, quantity = model.printed, model.outcome.quantity()
    to_double = round(np.log(2) / printed.per_point)
    if model.outcome.task == "regression":
        total = "the total" if printed.per_point == 1 else f"the total × {printed.per_point:g}"
        if model.points.scale == "log_amount":
            total = f"{np.exp(printed.at_zero):,.8g} × 2^(total / {to_double})"
        within = ", kept from {:,.8g} to {:,.8g}".format(*model.points.bounds) if model.points.bounds else ""
        return f"The {quantity} is {total}{within}."
    if model.outcome.task == "multiclass":
        return f"Each class's chance is in proportion to 2^(its total / {to_double})."
    even = round(-printed.at_zero / printed.per_point)
    distance = f"{even} − total" if to_double > 0 else f"total − {even}"
    return (
        f"The {quantity} is 1 / (1 + 2^(({distance}) / {abs(to_double)})): "
        f"{even} points are even odds, and every {abs(to_double)} more {'double' if to_double > 0 else 'halve'} them."
    )


def prediction_text(model: ReadableModel, value: float) -> str:
    if model.points.scale != "log_odds":
        return amount(value)
    return "under 0.1%" if value < 0.001 else "over 99.9%" if value > 0.999 else f"{value:.1%}"


def row_table(model: ReadableModel, row: Dataset, found: RowSum) -> pd.DataFrame:
    """Return a line for the average row, and one for each move from there to this row's prediction."""
    lines = [(AVERAGE_ROW, "")]
    lines += [(" × ".join(sources), " × ".join(_cell(row, name) for name in sources)) for sources in found.listed]
    if found.others:
        lines.append((f"({counted(found.others, 'other')})", ""))
    names, values = zip(*lines, strict=True)
    base = model.printed.total(model.points.base)[found.output]
    return pd.DataFrame(
        {
            "Column": names,
            "Value": values,
            "Effect": ["", *(effect_text(model, each) for each in found.effects)],
            "Points": _whole_if_so([base, *model.printed.moves(found.moves)]),
            "Prediction so far": found.predictions,
        }
    )


def _cell(dataset: Dataset, column: str) -> str:
    if column not in dataset.number_names:
        feature = dataset.feature(column)
        is_text = feature in dataset.texts and feature.codes[0] != feature.missing_code
        return "(its words)" if is_text else feature.labels[feature.codes[0]]
    value = numbers_of(dataset, column)[0]
    return MISSING if np.isnan(value) else number_labels([value])[0]
