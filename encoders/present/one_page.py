"""The short mix's scorecard as HTML that prints on one page. It holds none of the table's rows."""

import numpy as np
from scipy import special

from encoders.messages import counted, quote, require
from encoders.model.readable import ReadableModel
from encoders.present import scorecard
from encoders.present.explore import rendered

_CHANCES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.99)


def describe_size(model: ReadableModel) -> str:
    lines = 1 + sum(len(table.labels) for effect in model.effects for table in effect.tables)
    return f"{counted(len(model.effects), 'column')} and {counted(lines, 'line')}"


def one_page(model: ReadableModel, score: str = "", as_file: bool = True) -> str:
    """Return the card with its formula and a worked example. `score` is a sentence on how well it predicts."""
    points, target = model.points, model.outcome
    require(bool(points.whole), "Only the short mix fits on one page. Choose short_mix as the encoder.")
    tables = [
        {
            "name": effect.title,
            "lines": zip(lines.labels, lines.rows / model.rows, model.printed.moves(lines.scores), strict=True),
            "commonest": int(lines.rows.argmax()),
        }
        for effect in model.effects
        for lines in effect.tables
    ]
    return rendered(
        "one_page.html",
        as_file=as_file,
        title=f"Scorecard for {target.title}",
        about=f"{describe_size(model).capitalize()}, fitted on {target.rows(model.rows)}. {score}",
        classes=target.classes if target.task == "multiclass" else ["Points"],
        base=model.printed.total(points.base),
        tables=tables,
        formula=scorecard.formula(model),
        example=_example(model),
        chances=_chances_by_total(model) if target.task == "binary" else [],
    )


def _chances_by_total(model: ReadableModel) -> list[tuple[float, float]]:
    """Return whole totals that stand for round chances, each with its very chance."""
    printed = model.printed
    totals = np.sort(np.round(printed.total(special.logit(_CHANCES))))
    return list(zip(totals, special.expit(printed.at_zero + totals * printed.per_point), strict=True))


def _example(model: ReadableModel) -> str:
    """Return the sum for a made-up row that has each column's commonest line."""
    points = model.points
    commonest = [lines.scores[lines.rows.argmax()] for effect in model.effects for lines in effect.tables]
    moves = np.reshape(commonest, (-1, len(points.base)))
    scores = points.base + np.sum(moves, axis=0)
    output = int(scores.argmax())
    start, end = (model.printed.total(each)[output] for each in (points.base, scores))
    terms = [f"{'−' if each < 0 else '+'} {abs(each):,.0f}" for each in model.printed.moves(moves[:, output])]
    total = f"{start:,.0f} {' '.join(terms)} = {end:,.0f}".replace("-", "−")
    predicted = scorecard.prediction_text(model, np.ravel(points.predictions(scores))[output])
    if model.outcome.task == "regression":
        return f"A row with the lines marked ● has {total} points, and a prediction of {predicted}."
    if model.outcome.task == "binary":
        return f"A row with the lines marked ● has {total} points, and a chance of {predicted}."
    return f"A row with the lines marked ● has {total} points for {quote(model.outcome.classes[output])}: {predicted}."
