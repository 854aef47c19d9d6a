"""One self-contained HTML file for a stakeholder. It makes no request and holds no rows."""

from collections.abc import Sequence
from datetime import date
from importlib.metadata import version

import altair as alt
from markupsafe import Markup

from encoders import __version__
from encoders.doubts import routine_notes
from encoders.experiment.metrics import metrics_for
from encoders.insight import decisions
from encoders.insight.default_set import Suited
from encoders.insight.importance import Importance
from encoders.insight.verdict import CONSTANT, Verdict
from encoders.lab.recipe import Recipe
from encoders.messages import quoted
from encoders.model.what_if import WhatIf
from encoders.notes import Note
from encoders.present import charts, column_tables, decision_charts, plain_words, tables
from encoders.present.downloads import image
from encoders.present.explore import POLICY, explorer, rendered
from encoders.present.run_names import choices_in_words
from encoders.present.style import Chart
from encoders.present.wording import STANDINGS_EXPLAINED, describe_suited, standing_of, summarise
from encoders.table.tagging import TaggedTable
from encoders.table.tags import INPUT_ROLES

_COLUMNS_UP_FRONT, _MOST_COLUMNS = 5, 100


def _drawn(chart: Chart, width: int) -> Markup:
    return Markup(image(chart, "svg", width).decode())  # the renderer escapes all text


def report(
    tagged: TaggedTable,
    verdict: Verdict,
    importance: Importance,
    suited: Sequence[Suited],
    warnings: Sequence[Note],
    what_if: WhatIf | None,
) -> str:
    tags = tagged.tags
    comparison, settings = verdict.comparison, verdict.comparison.settings
    facts = {
        "Model": settings.model.title(comparison.task),
        "Splits": comparison.split,
        "Grouped by": tags.group,
        "Ordered by": tags.time,
        **choices_in_words(Recipe(settings=settings)),
        **{f"{role.capitalize()} columns": quoted(tags.having(role), 40) for role in INPUT_ROLES},
        "Versions": f"Encoder Lab {__version__}, "
        + ", ".join(
            f"{name} {version(name)}" for name in ("scikit-learn", "category_encoders", "pandas", "numpy", "scipy")
        ),
    }
    chosen, outcome = verdict.recommended.result, plain_words.outcome_of(verdict)
    worth = decisions.worth(verdict, chosen)
    columns = column_tables.importance_to_read(importance).set_index("Column", drop=False)
    notes = [each for each in tagged.notes if each not in comparison.notes]
    binary, constant = comparison.task == "binary", verdict.place(CONSTANT)
    return rendered(
        "report.html",
        policy=POLICY,
        outcome=outcome,
        explorer=(worth or what_if) and explorer(outcome, worth, what_if),
        file=tagged.table.name,
        suited=list(map(describe_suited, suited)),
        today=date.today().strftime("%d %B %Y").lstrip("0"),
        verdict=verdict,
        comparison=comparison,
        summary=summarise(verdict),
        predicted=plain_words.describe_target(verdict),
        testing=plain_words.describe_testing(comparison),
        performance=plain_words.describe_performance(verdict),
        action=plain_words.describe_action(verdict),
        worth=worth,
        finds_something=constant is not None and constant.standing == "behind",
        importance=importance,
        leading=[
            columns.loc[each.name].to_dict() | {"Column": plain_words.names_together(each)}
            for each in importance.mattering[:_COLUMNS_UP_FRONT]
        ],
        columns=columns.head(_MOST_COLUMNS).to_dict("records"),
        shuffling=plain_words.describe_shuffling(importance),
        warnings=list(map(str, warnings)),
        notes=list(map(str, routine_notes(notes))),
        ladder=_drawn(charts.ladder(verdict).properties(height=alt.Step(21)), 400),
        gaps=_drawn(charts.gaps(verdict), 470),
        ranking=_drawn(charts.ranking(verdict), 470),
        gains=binary and _drawn(decision_charts.gains(chosen, of_negatives=decisions.seeks_negatives(verdict)), 290),
        calibration=binary and _drawn(decision_charts.calibration(chosen), 290),
        metrics=metrics_for(comparison.task),
        standing_of=standing_of,
        standings_explained=STANDINGS_EXPLAINED,
        remarks={place.result.title: tables.result_notes(verdict, place.result)[:3] for place in verdict.places},
        facts={name: text for name, text in facts.items() if text},
    )
