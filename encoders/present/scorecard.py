"""A readable model as tables and sentences: its steps, its effects, its scorecard and one row's sum."""

import numpy as np
import pandas as pd

from encoders.experiment.metrics import amount
from encoders.insight.points import (
    POINTS_AT_EVEN_ODDS,
    POINTS_TO_DOUBLE,
    as_shown,
    base_points,
    mean_targets,
    points,
    row_sum,
    weights_of_evidence,
)
from encoders.insight.readable import Effect, ReadableModel
from encoders.messages import counted, quote
from encoders.methods.axes import number_labels, numbers_of
from encoders.methods.curves import CAPPED, CURVE
from encoders.present.tables import choice_title
from encoders.search.gains import StepScores
from encoders.table.column import MISSING
from encoders.table.dataset import Dataset

AVERAGE_ROW = "(the average row)"
STEP_TITLES = {
    "one_hot": "One-hot",
    "penalties": "A penalty per column",
    "curves": "Curves for numbers",
    "names": "What names share",
    "counts": "Counts of levels",
    "pairs": "Pairs of columns",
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
    named = [each for each in effect.encoders if each != CAPPED or CURVE not in effect.encoders]
    return choice_title("+".join(named))


def effects_table(model: ReadableModel) -> pd.DataFrame:
    """Largest first. The typical effect is one standard deviation over the rows."""
    rows = [(each.name, encoded_as(each), typical_effect(model, each)) for each in model.effects]
    return pd.DataFrame(rows, columns=["Column or pair", "Encoded as", "Typical effect"])


def typical_effect(model: ReadableModel, effect: Effect) -> str:
    return (
        f"± {amount(effect.size)}"
        if model.scale == "amount"
        else f"× or ÷ {as_shown(model, np.array(effect.size)):.2f}"
    )


def unit(model: ReadableModel, output: int = 0) -> str:
    """What a chart's axis calls an effect."""
    target = model.target
    if model.scale == "log_odds":
        named = target.classes[output if target.task == "multiclass" else -1]
        return f"Odds of {named}" if len(named) > 5 else f"Odds of {target.name} = {named}"
    return f"Factor on {target.name}" if model.scale == "log_amount" else f"Change in {target.name}"


def effect_text(model: ReadableModel, effect: float) -> str:
    if model.scale == "amount":
        return f"{'+' if effect >= 0 else '−'}{amount(abs(effect))}"
    factor = float(as_shown(model, np.array(effect)))
    return f"×{factor:.2f}" if 0.095 <= factor < 10 else f"×{amount(factor)}" if factor >= 10 else f"×{factor:.2g}"


def scorecard(model: ReadableModel) -> pd.DataFrame:
    """A row per level, range or cell of a pair; and for several classes, all that once for each."""
    target = model.target
    cards = [_card(model, output) for output in range(len(model.base))]
    if target.task != "multiclass":
        return cards[0]
    return pd.concat(cards, keys=target.classes, names=["Class"]).reset_index("Class").reset_index(drop=True)


def _card(model: ReadableModel, output: int) -> pd.DataFrame:
    is_amount = model.target.task == "regression"
    outcome = "Mean target" if is_amount else "Target rate"
    pieces = []
    for effect in model.effects:
        groups = effect.groups
        effects = groups.effects[:, output]
        piece = {
            "Column": effect.name,
            "Level or range": [" × ".join(labels) for labels in zip(*groups.labels, strict=True)],
            "Rows": groups.rows,
            outcome: mean_targets(groups, output),
        }
        if not is_amount:
            piece["Weight of evidence"] = weights_of_evidence(groups, output)
        if model.scale != "amount":
            moved = model.at_the_average_row(groups.effects)[:, output]
            piece["Factor" if is_amount else "Odds factor"] = as_shown(model, moved)
        pieces.append(pd.DataFrame(piece | {"Points": points(model, effects)}))
    average = {"Column": [AVERAGE_ROW], "Level or range": "", "Rows": model.rows, "Points": base_points(model)[output]}
    card = pd.concat([pd.DataFrame(average), *pieces], ignore_index=True)
    return card[[*card.columns.drop("Points"), "Points"]]


def describe_points(model: ReadableModel) -> str:
    if model.scale == "amount":
        meaning = f"Points are in the units of {quote(model.target.name)}."
    elif model.scale == "log_amount":
        meaning = f"0 points are an amount of 1, and {POINTS_TO_DOUBLE} more double it."
    elif model.target.task == "binary":
        positive = quote(model.target.classes[-1])
        meaning = f"{POINTS_AT_EVEN_ODDS} points are even odds of {positive}, and {POINTS_TO_DOUBLE} more double them."
    else:
        meaning = f"A class with {POINTS_TO_DOUBLE} points more than another is twice as likely."
    return (
        f"Start from the average row's points, and add one line for each column and pair. {meaning} A range or a "
        "pair's cell shows the mean over its rows, so the sum is close to the model's own, which follows the curves."
    )


def prediction_text(model: ReadableModel, value: float) -> str:
    if model.scale != "log_odds":
        return amount(value)
    return "under 0.1%" if value < 0.001 else "over 99.9%" if value > 0.999 else f"{value:.1%}"


def row_table(
    model: ReadableModel, dataset: Dataset, row: int, output: int = 0, most: int | None = None
) -> pd.DataFrame:
    """From the average row to this row's prediction, largest move first. Moves past `most` share one line."""
    found = row_sum(model, dataset, row, output, most)
    lines = [(AVERAGE_ROW, "")]
    lines += [(each.name, " × ".join(_cell(dataset, name, row) for name in each.sources)) for each in found.listed]
    if found.others:
        lines.append((f"({counted(found.others, 'other')})", ""))
    names, values = zip(*lines, strict=True)
    return pd.DataFrame(
        {
            "Column": names,
            "Value": values,
            "Effect": ["", *(effect_text(model, each) for each in found.effects)],
            "Points": [base_points(model)[output], *points(model, found.moves)],
            "Prediction so far": found.predictions,
        }
    )


def _cell(dataset: Dataset, column: str, row: int) -> str:
    if column not in dataset.number_names:
        feature = dataset.feature(column)
        return feature.labels[feature.codes[row]]
    value = numbers_of(dataset, column)[row]
    return MISSING if np.isnan(value) else number_labels([value])[0]
