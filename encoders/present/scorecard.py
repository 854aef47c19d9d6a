"""A readable model as tables and sentences: its steps, its effects, its scorecard and one row's sum."""

import numpy as np
import pandas as pd
from scipy import special

from encoders.arrays import Floats
from encoders.experiment.metrics import amount
from encoders.insight.readable import Effect, ReadableModel, moved_by
from encoders.insight.search.gains import StepScores
from encoders.messages import counted, quote
from encoders.methods.axes import number_labels, numbers_of
from encoders.methods.curves import CAPPED, CURVE
from encoders.present.tables import choice_title
from encoders.table.column import MISSING
from encoders.table.dataset import Dataset

POINTS_TO_DOUBLE, POINTS_AT_EVEN_ODDS = 20, 500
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
    scores = np.array(list(steps.scores.values()))
    gains = np.diff(scores, prepend=np.nan) * steps.metric.sign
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
    return f"± {amount(effect.size)}" if model.scale == "amount" else f"× or ÷ {np.exp(effect.size):.2f}"


def unit(model: ReadableModel, output: int = 0) -> str:
    """What a chart's axis calls an effect."""
    target = model.target
    if model.scale == "log_odds":
        named = target.classes[output if target.task == "multiclass" else -1]
        return f"Odds of {named}" if len(named) > 5 else f"Odds of {target.name} = {named}"
    return f"Factor on {target.name}" if model.scale == "log_amount" else f"Change in {target.name}"


def as_shown(model: ReadableModel, effects: Floats) -> Floats:
    """Amounts as they are, and otherwise the factor on the odds or on the amount."""
    return effects if model.scale == "amount" else np.exp(np.clip(effects, -300, 300))


def effect_text(model: ReadableModel, effect: float) -> str:
    if model.scale == "amount":
        return f"{'+' if effect >= 0 else '−'}{amount(abs(effect))}"
    factor = float(as_shown(model, np.array(effect)))
    return f"×{factor:.2f}" if 0.095 <= factor < 10 else f"×{amount(factor)}" if factor >= 10 else f"×{factor:.2g}"


def points(model: ReadableModel, effects: Floats) -> Floats:
    """They add up: in the target's units, or so that `POINTS_TO_DOUBLE` doubles the odds or the amount."""
    return effects if model.scale == "amount" else effects * POINTS_TO_DOUBLE / np.log(2)


def base_points(model: ReadableModel) -> Floats:
    return points(model, model.base) + (POINTS_AT_EVEN_ODDS if model.scale == "log_odds" else 0)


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
        totals, effects = groups.totals[:, output], groups.effects[:, output]
        piece = {
            "Column": effect.name,
            "Level or range": [" × ".join(labels) for labels in zip(*groups.labels, strict=True)],
            "Rows": groups.rows,
            outcome: totals / groups.rows,
        }
        if not is_amount:
            piece["Weight of evidence"] = _log_shares(totals) - _log_shares(groups.rows - totals)
        if model.scale != "amount":
            moved = model.at_the_average_row(groups.effects)[:, output]
            piece["Factor" if is_amount else "Odds factor"] = as_shown(model, moved)
        pieces.append(pd.DataFrame(piece | {"Points": points(model, effects)}))
    average = {"Column": [AVERAGE_ROW], "Level or range": "", "Rows": model.rows, "Points": base_points(model)[output]}
    card = pd.concat([pd.DataFrame(average), *pieces], ignore_index=True)
    return card[[*card.columns.drop("Points"), "Points"]]


def _log_shares(counts: Floats) -> Floats:
    """Half a row is added to each count, so that none is zero."""
    return np.log((counts + 0.5) / (counts.sum() + 1))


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


def prediction(model: ReadableModel, scores: Floats, output: int = 0) -> float:
    """The chance or the amount, from a score per output."""
    if model.target.task == "multiclass":
        return float(special.softmax(scores)[output])
    return float(special.expit(scores[0]) if model.scale == "log_odds" else as_shown(model, scores)[0])


def prediction_text(model: ReadableModel, value: float) -> str:
    if model.scale != "log_odds":
        return amount(value)
    return "under 0.1%" if value < 0.001 else "over 99.9%" if value > 0.999 else f"{value:.1%}"


def row_table(
    model: ReadableModel, dataset: Dataset, row: int, output: int = 0, most: int | None = None
) -> pd.DataFrame:
    """From the average row to this row's prediction, largest move first. Moves past `most` share one line."""
    moves = model.for_row(dataset, row).reshape(len(model.effects), len(model.base))
    order = np.argsort(-np.abs(model.at_the_average_row(moves)[:, output]), kind="stable")
    listed, rest = (order, order[:0]) if most is None or len(order) <= most + 1 else (order[:most], order[most:])
    lines = [(AVERAGE_ROW, "", model.base)]
    for index in listed:
        effect = model.effects[index]
        lines.append((effect.name, " × ".join(_cell(dataset, name, row) for name in effect.sources), moves[index]))
    if len(rest):
        lines.append((f"({counted(len(rest), 'other')})", "", moves[rest].sum(axis=0)))

    names, values, added = zip(*lines, strict=True)
    steps, so_far = np.array(added)[1:], np.cumsum(added, axis=0)
    return pd.DataFrame(
        {
            "Column": names,
            "Value": values,
            "Effect": ["", *(effect_text(model, each) for each in moved_by(so_far[:-1], steps)[:, output])],
            "Points": [base_points(model)[output], *points(model, steps[:, output])],
            "Prediction so far": [prediction(model, scores, output) for scores in so_far],
        }
    )


def _cell(dataset: Dataset, column: str, row: int) -> str:
    if column not in dataset.number_names:
        feature = dataset.feature(column)
        return feature.labels[feature.codes[row]]
    value = numbers_of(dataset, column)[row]
    return MISSING if np.isnan(value) else number_labels([value])[0]
