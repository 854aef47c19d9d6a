"""One self-contained HTML file for a stakeholder. It has no scripts, makes no request and holds no rows."""

from collections.abc import Sequence
from datetime import date
from importlib.metadata import version
from importlib.resources import files

import jinja2
from markupsafe import Markup

from encoders import __version__
from encoders.experiment.metrics import metrics_for
from encoders.experiment.settings import IMPUTATIONS, SCALINGS
from encoders.insight.advice import Advice
from encoders.insight.verdict import Verdict
from encoders.messages import counted, quoted
from encoders.methods.catalogue import CATALOGUE
from encoders.notes import Note
from encoders.present import charts, tables
from encoders.present.downloads import image
from encoders.present.wording import STANDINGS, STANDINGS_EXPLAINED, summarise
from encoders.table.tags import Tags

_MOST_ADVISED_COLUMNS = 200


def report(file: str, tags: Tags, verdict: Verdict, advice: Sequence[Advice], notes: Sequence[Note] = ()) -> str:
    comparison, settings = verdict.comparison, verdict.comparison.settings
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    model, levels = settings.model, settings.levels
    facts = {
        "Model": model.title(comparison.task),
        **{each.title: str(model.parameters()[each.name]) for each in model.entry.parameters},
        "Class weights": model.balance_classes and "Balanced",
        "Splits": f"{comparison.split}, seed {settings.seed}",
        "Grouped by": tags.group,
        "Ordered by": tags.time and f"{tags.time}, with a gap of {settings.split.gap:g}",
        "Scaling": SCALINGS[settings.scaling],
        "Missing numbers": IMPUTATIONS[settings.imputation],
        "Missing levels": "Most frequent level" if levels.fill_missing else "A level or flag of their own",
        "Rare levels": levels.pool_below > 1 and f"Pooled below {levels.pool_below} rows",
        "Cross-fitting": "On" if levels.cross_fit else "Off",
        **{
            CATALOGUE[name].title: ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in chosen.items())
            for name, chosen in settings.parameters.items()
        },
        **{f"{role.capitalize()} columns": quoted(tags.having(role), 40) for role in ("nominal", "ordinal", "numeric")},
        "Ignored columns": quoted(tags.having("ignore"), 40),
        "Versions": f"Encoder Lab {__version__}, "
        + ", ".join(
            f"{name} {version(name)}" for name in ("scikit-learn", "category_encoders", "pandas", "numpy", "scipy")
        ),
    }
    return template.render(
        file=file,
        today=date.today().strftime("%d %B %Y").lstrip("0"),
        verdict=verdict,
        comparison=comparison,
        summary=summarise(verdict),
        notes=[str(each) for each in notes if each not in comparison.notes],
        model=model.in_a_sentence(comparison.task),
        categorical=counted(len(tags.having("nominal", "ordinal")), "categorical column"),
        numeric=counted(len(tags.having("numeric")), "numeric column"),
        gaps=Markup(image(charts.gaps(verdict), "svg", 470).decode()),  # the renderer escapes all text
        ranking=Markup(image(charts.ranking(verdict), "svg", 470).decode()),
        metrics=metrics_for(comparison.task),
        standings=STANDINGS,
        standings_explained=STANDINGS_EXPLAINED,
        remarks={place.result.title: tables.result_notes(verdict, place.result)[:3] for place in verdict.places},
        advice=tables.advice_table(advice[:_MOST_ADVISED_COLUMNS]).to_dict("records"),
        unadvised=max(len(advice) - _MOST_ADVISED_COLUMNS, 0),
        facts={name: text for name, text in facts.items() if text},
    )
