"""What the command line and Python can ask of a table, and the options that each question uses.

An option that a question would not use is refused, so none is ever dropped in silence.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from encoders.experiment.models import MODEL_PARAMETERS, Model
from encoders.experiment.settings import Settings
from encoders.insight.candidates import candidate
from encoders.insight.default_set import BEST_MIX
from encoders.lab.lab import Lab
from encoders.lab.language import columns_to_embed, read_names
from encoders.lab.recipe import OPTIONS, PARTS, TOPICS, Recipe
from encoders.lab.relevance import MIX_OF, our_candidates, unused_options, unused_parameters
from encoders.messages import InputError, listing, quote, unknown
from encoders.options import Option, checked, options_of
from encoders.table.reading import Data

Question = Literal["inspect", "encode", "coefficients", "fit", "explain", "advise", "compare"]

_TABLE = [*TOPICS["reading"], *TOPICS["tags"]]
_ENCODING, _MODEL, _SPLITS, _VERDICT = (list(TOPICS[name]) for name in ("encoding", "model", "splits", "verdict"))
_DECISIONS = ["threshold", "miss_cost", "false_alarm_cost"]
_NAMES = ["outcome_name", "rows_name"]
_FOR_MIXES = (*MIX_OF, "use_language_model")

_USES: dict[Question, list[str]] = {
    "inspect": _TABLE,
    "encode": [*_TABLE, *_ENCODING, *_MODEL],
    "coefficients": [*_TABLE, *(name for name in _ENCODING if name not in _FOR_MIXES), "imputation", "log_target"],
    "fit": [*_TABLE, *_ENCODING, *_MODEL, *_DECISIONS, *_NAMES, *TOPICS["points"]],
    "explain": [*_TABLE, *_ENCODING, *_MODEL, *_SPLITS, "metric", *_DECISIONS, *_NAMES, *TOPICS["points"]],
    "advise": [name for name in OPTIONS if name not in (*_NAMES, *TOPICS["points"])],
    "compare": list(OPTIONS),
}
# These questions are about one encoder: this one, unless another is named.
_USUAL_ENCODERS = {"encode": "one_hot", "coefficients": "dummy", "fit": "one_hot", "explain": BEST_MIX}


def options_for(question: Question) -> dict[str, Option]:
    return {name: OPTIONS[name] for name in _USES[question]}


def open_lab(
    question: Question,
    data: Data,
    *,
    encoder: Any = None,
    settings: str | Path | Settings | None = None,
    allow_download: bool = False,
    under_every_model: bool = False,
    report_reading: Callable[[float], None] = lambda _: None,
    **options: Any,
) -> tuple[Lab, InputError | None]:
    """Return a lab that is ready for this question, and why the language model cannot take part, if it was asked to.

    A question about one encoder finds it in `lab.encoder`.
    """
    _require_known(question, options)
    # A `Settings` was written for this call, but a file may hold a mix that was tried once and left.
    written = Recipe(settings=settings if isinstance(settings, Settings) else Settings())
    wanted = [mix for name, mix in MIX_OF.items() if options.get(name) or written.option(name) != OPTIONS[name].default]
    mixes = list(dict.fromkeys(wanted))
    if question in _USUAL_ENCODERS:
        usual = mixes[0] if mixes else _USUAL_ENCODERS[question]
        options["encoders"] = [usual if encoder is None else encoder]
    elif question == "advise":
        mixes = [mix for mix in mixes if mix != "rule_mix"]  # its answers are for the published rule's own table

    lab = Lab.open(data, settings, guess_target=question != "encode", **options)
    if question not in _USUAL_ENCODERS:
        lab = lab.with_settings(_with_mixes(lab.settings, mixes))
    for name in _chosen(options, lab.recipe):
        if reason := _why_unused(name, question, lab, under_every_model):
            raise InputError(f"The option {quote(name)} would not be used: {reason}.", name)

    if question == "inspect":
        return lab, None
    ours = our_candidates(lab.settings)
    if checked("allow_download", allow_download, bool) and "use_language_model" not in options and not settings:
        searched = replace(lab.settings, use_language_model=True)
        if columns_to_embed(lab.dataset, searched, ours) != columns_to_embed(lab.dataset, lab.settings, ours):
            lab = lab.with_settings(searched)
    return lab, read_names(lab.dataset, lab.settings, ours, allow_download=allow_download, report=report_reading)


def _require_known(question: Question, names: Collection[str]) -> None:
    for name in names:
        if name not in OPTIONS and name not in PARTS:
            raise unknown("option", name, _USES[question])
        if name not in (*_USES[question], *PARTS):
            remedy = " Name one encoder with “encoder”." if name == "encoders" else ""
            raise InputError(f"The option {quote(name)} would not be used by {question}.{remedy}")


def _chosen(options: Mapping[str, Any], recipe: Recipe) -> list[str]:
    """Return the options that were given a value other than their default, by themselves or inside a whole part."""
    parts = [value for name, value in options.items() if name in PARTS or isinstance(value, Model)]
    given = {*options, *(name for part in parts for name in options_of(part))} - {"encoders", *TOPICS["tags"]}
    return [name for name in OPTIONS if name in given and recipe.option(name) != OPTIONS[name].default]


def _with_mixes(settings: Settings, mixes: list[str]) -> Settings:
    named = {*settings.encoders, *(each for each in settings.own_encoders.values() if isinstance(each, str))}
    return replace(settings, encoders=(*settings.encoders, *(mix for mix in mixes if mix not in named)))


def _why_unused(name: str, question: Question, lab: Lab, under_every_model: bool) -> str | None:
    """Return why this question, table, model or encoder has no use for the option."""
    settings, tasks = lab.settings, OPTIONS[name].tasks
    if name not in _USES[question]:
        return f"{question} does not read it"
    if tasks and lab.tagged.tags.task not in tasks:
        return f"it needs a {' or '.join(tasks)} target"
    if question == "explain" and not settings.model.entry.linear:
        return "only the linear model can be explained"
    if (under_every_model and name in MODEL_PARAMETERS) or (question, name) == ("advise", "overrules"):
        return None
    if name == "parameters" and (others := unused_parameters(settings)):
        return f"nothing here uses {listing(others)}"
    if question == "encode" and name in _MODEL:
        chosen = candidate(lab.encoder, settings)
        is_a_search = chosen.family == "mix" and chosen.id not in ("my_mix", "rule_mix")
        if not (is_a_search or (name == "log_target" and chosen.uses_target)):
            return f"the codes of {chosen.id} do not depend on it"
    return unused_options(settings).get(name)
