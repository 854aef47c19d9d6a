"""What the command line and Python can ask of a table, and the options that each question uses.

An option that a question would not use is refused, so none is ever dropped in silence.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from encoders.experiment.card_options import ShortMixOptions
from encoders.experiment.models import MODEL_PARAMETERS, MODELS
from encoders.experiment.settings import Settings
from encoders.insight.candidates import candidate, encoders_within
from encoders.insight.default_set import BEST_MIX, SHORT_MIX
from encoders.lab.lab import Lab
from encoders.lab.language import columns_to_embed, read_names
from encoders.lab.recipe import OPTIONS, PARTS, TOPICS
from encoders.messages import InputError, listing, quote, unknown
from encoders.options import Option, checked, options_of
from encoders.table.reading import Data

Question = Literal["inspect", "encode", "coefficients", "fit", "explain", "advise", "compare"]

_TABLE = [*TOPICS["reading"], *TOPICS["tags"]]
_ENCODING, _MODEL, _SPLITS, _VERDICT = (list(TOPICS[name]) for name in ("encoding", "model", "splits", "verdict"))
_LINEAR_MODEL = [name for name in _MODEL if name not in {"model", *MODEL_PARAMETERS} - {"c"}]
_DECISIONS = ["threshold", "miss_cost", "false_alarm_cost"]
_NAMES = ["outcome_name", "rows_name"]
# An option, and the mix that it is for.
_MIXES = {"mix": "my_mix", "overrules": "rule_mix"} | dict.fromkeys(options_of(ShortMixOptions), SHORT_MIX)
_FOR_MIXES = (*_MIXES, "use_language_model")

_USES: dict[Question, list[str]] = {
    "inspect": _TABLE,
    "encode": [*_TABLE, *_ENCODING, *_MODEL],
    "coefficients": [*_TABLE, *(name for name in _ENCODING if name not in _FOR_MIXES), "imputation", "log_target"],
    "fit": [*_TABLE, *_ENCODING, *_MODEL, *_DECISIONS, *_NAMES, *TOPICS["points"]],
    "explain": [*_TABLE, *_ENCODING, *_LINEAR_MODEL, *_SPLITS, "metric", *_DECISIONS, *TOPICS["points"]],
    "advise": list(OPTIONS),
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
    mixes = list(dict.fromkeys(mix for name, mix in _MIXES.items() if options.get(name)))
    if question in _USUAL_ENCODERS:
        usual = mixes[0] if mixes else _USUAL_ENCODERS[question]
        options["encoders"] = [usual if encoder is None else encoder]
    elif question == "advise":
        mixes = [mix for mix in mixes if mix != "rule_mix"]  # its answers are for the published rule's own table

    lab = Lab.open(data, settings, guess_target=question != "encode", **options)
    if question not in _USUAL_ENCODERS:
        lab = lab.with_settings(_with_mixes(lab.settings, mixes))
    for name in options.keys() & OPTIONS.keys():
        is_chosen = name not in TOPICS["tags"] and lab.recipe.option(name) != OPTIONS[name].default
        if is_chosen and (reason := _why_unused(OPTIONS[name], question, lab, under_every_model)):
            raise InputError(f"The option {quote(name)} would not be used: {reason}.", name)

    if question == "inspect":
        return lab, None
    named = [lab.settings.own_encoders.get(name, name) for name in lab.settings.encoders]
    ours = [each for each in named if isinstance(each, str)]
    if checked("allow_download", allow_download, bool) and "use_language_model" not in options and not settings:
        searched = replace(lab.settings, use_language_model=True)
        if columns_to_embed(lab.dataset, searched, ours) != columns_to_embed(lab.dataset, lab.settings, ours):
            lab = lab.with_settings(searched)
    return lab, read_names(lab.dataset, lab.settings, ours, allow_download=allow_download, report=report_reading)


def _require_known(question: Question, names: Collection[str]) -> None:
    """A whole part, such as `split=Split(...)`, is known if the question uses all that it holds."""
    used = set(_USES[question])
    parts = {name for name, part in PARTS.items() if options_of(part).keys() <= used}
    for name in names:
        if name in used | parts:
            continue
        if name not in OPTIONS and name not in PARTS:
            raise unknown("option", name, used)
        remedy = " Name one encoder with “encoder”." if name == "encoders" else ""
        raise InputError(f"The option {quote(name)} would not be used by {question}.{remedy}")


def _with_mixes(settings: Settings, mixes: list[str]) -> Settings:
    named = {*settings.encoders, *(each for each in settings.own_encoders.values() if isinstance(each, str))}
    return replace(settings, encoders=(*settings.encoders, *(mix for mix in mixes if mix not in named)))


def _why_unused(option: Option, question: Question, lab: Lab, under_every_model: bool) -> str | None:
    """Return why this table, model or encoder has no use for the option."""
    settings, name, task = lab.settings, option.name, lab.tagged.tags.task
    if option.tasks and task not in option.tasks:
        return f"it needs a {' or '.join(option.tasks)} target"
    if name in MODEL_PARAMETERS and name not in settings.model.entry.parameters and not under_every_model:
        return f"it is a parameter of {listing(kind for kind, entry in MODELS.items() if name in entry.parameters)}"
    if question not in _USUAL_ENCODERS:
        return None

    chosen = candidate(lab.encoder, settings)
    is_a_search = chosen.family == "mix" and chosen.id not in _MIXES.values()
    if name in _MIXES and chosen.id != _MIXES[name]:
        return f"it is for {_MIXES[name]}, not {chosen.id}"
    if name == "use_language_model" and chosen.id != BEST_MIX:
        return f"it is for {BEST_MIX}, not {chosen.id}"
    if name == "parameters" and not is_a_search:
        others = settings.parameters.keys() - encoders_within(chosen.id, settings)
        return f"{chosen.id} does not use {listing(sorted(others))}" if others else None
    if question == "encode" and name in _MODEL and not (is_a_search or (name == "log_target" and chosen.uses_target)):
        return f"the codes of {chosen.id} do not depend on it"
    return None
