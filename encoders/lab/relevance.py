"""Which options a run has no use for. They are refused when given, and never tell two runs apart."""

from dataclasses import replace

from encoders.experiment.card_options import PointScale, ShortMixOptions
from encoders.experiment.models import MODEL_PARAMETERS, MODELS
from encoders.experiment.settings import Settings
from encoders.insight.candidates import encoders_within
from encoders.insight.default_set import BEST_MIX, DEFAULT, SHORT_MIX, SUITED
from encoders.lab.recipe import OPTIONS, Recipe
from encoders.messages import listing
from encoders.methods.catalogue import CATALOGUE, expand
from encoders.options import options_of

# An option, and the mix that it is for.
MIX_OF = {"mix": "my_mix", "overrules": "rule_mix"} | dict.fromkeys(options_of(ShortMixOptions), SHORT_MIX)


def unused_options(settings: Settings) -> dict[str, str]:
    """Return the options that these encoders and this model do not read, each with the reason."""
    encoders = our_candidates(settings)
    unused = {name: f"it is for {mix}" for name, mix in MIX_OF.items() if mix not in encoders}
    if not encoders & {BEST_MIX, DEFAULT}:
        unused["use_language_model"] = f"it is for {BEST_MIX}"
    for name in MODEL_PARAMETERS.difference(settings.model.entry.parameters):
        readers = listing(kind for kind, entry in MODELS.items() if name in entry.parameters)
        unused[name] = f"it is a parameter of {readers}"
    return unused


def unused_parameters(settings: Settings) -> list[str]:
    """Return the encoders that have parameters set, but no part in the run."""
    encoders = our_candidates(settings)
    if encoders & {BEST_MIX, DEFAULT, SUITED}:  # they may choose any encoder
        return []
    used = {encoder for name in encoders for encoder in encoders_within(name, settings)}
    return sorted(settings.parameters.keys() - used)


def what_counts(settings: Settings) -> Settings:
    """Return the settings with every unused option at its default. Runs that agree in these give the same scores."""
    unused = [*unused_options(settings), *(("folds", "repeats") if settings.split.holdout else ())]
    # Of the scale of points, only the size of one point changes a score: the short mix rounds to it.
    unused += [name for name in options_of(PointScale) if name != "points_to_double" or "short_columns" in unused]
    left_out = unused_parameters(settings)
    changed = {
        name: {
            key: value for key, value in sorted(chosen.items()) if value != CATALOGUE[name].parameter_values({})[key]
        }
        for name, chosen in sorted(settings.parameters.items())
        if name not in left_out
    }
    counted = Recipe(settings=settings).updated(
        parameters={name: chosen for name, chosen in changed.items() if chosen},
        overrules={name: each for name, each in settings.overrules.items() if each},
    )
    counted = counted.updated(**{name: OPTIONS[name].default for name in unused})
    return replace(counted.settings, encoders=expand(settings.encoders))


def our_candidates(settings: Settings) -> set[str]:
    """Return the ids of our encoders and mixes in the run, whatever names the caller gave them."""
    named = (settings.own_encoders.get(name, name) for name in expand(settings.encoders))
    return {each for each in named if isinstance(each, str)}
