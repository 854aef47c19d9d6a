"""From the names in the settings to things that the runner can fit."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from encoders.experiment.models import BASELINE_MODELS
from encoders.experiment.models.native import NATIVE_BOOSTING
from encoders.experiment.settings import Settings, require
from encoders.insight.coefficients import significant_only
from encoders.insight.default_set import BEST_MIX, DEFAULT, PLAIN_COLUMNS, PLAIN_NUMBERS, SHORT_MIX, SUITED, names_for
from encoders.insight.own import own_candidate
from encoders.insight.rule import QUESTIONS, rule_mix
from encoders.insight.verdict import CONSTANT, NO_CATEGORICALS
from encoders.messages import quote, unknown
from encoders.methods.catalogue import CATALOGUE, SETS, entry
from encoders.methods.codebook import Candidate, Encoding
from encoders.methods.mix import LEFT_OUT, Mix, assignment_of, catalogue_entries
from encoders.methods.training import Training
from encoders.search import best_mix
from encoders.search.short_mix import require_fitting_options, short_mix
from encoders.table.dataset import Dataset

MIXES = {"my_mix": "My mix", "rule_mix": "The rule's mix", "best_mix": "Best mix", SHORT_MIX: "Short mix"}
SIGNIFICANT = "significant:"  # followed by an encoder


def _constant(training: Training) -> Encoding:
    return Encoding((), training.dataset.number_names)


BASELINES = (
    Candidate(NO_CATEGORICALS, "No categorical columns", "baseline", Mix(LEFT_OUT)),
    Candidate(CONSTANT, "Constant guess", "baseline", _constant),
)


def candidate(name: str, settings: Settings) -> Candidate:
    if name in settings.own_encoders:
        return _named_by_the_caller(name, settings)
    if name in CATALOGUE:
        encoder = CATALOGUE[name]
        return Candidate(
            name,
            encoder.title,
            encoder.family,
            Mix(name, {}, settings.parameters),
            encoder.slow,
            encoder.uses_target,
        )
    if name == "my_mix":
        used = catalogue_entries(settings.mix)
        slow, uses_target = any(each.slow for each in used), any(each.uses_target for each in used)
        return Candidate(name, MIXES[name], "mix", Mix("one_hot", settings.mix, settings.parameters), slow, uses_target)
    if name == "rule_mix":
        fit = partial(rule_mix, overrules=settings.overrules, parameters=settings.parameters)
        return Candidate(name, MIXES[name], "mix", fit, uses_target=True)
    if name == "best_mix":
        # Shuffling costs a linear model little, and spares a second search if the mix is recommended.
        fit, shuffles = partial(best_mix, settings=settings), settings.model.entry.linear
        return Candidate(name, MIXES[name], "mix", fit, slow=True, uses_target=True, shuffles_columns=shuffles)
    if name == SHORT_MIX:
        return Candidate(name, MIXES[name], "mix", partial(short_mix, settings=settings), uses_target=True)
    if name.startswith(SIGNIFICANT):
        encoder = entry(name.removeprefix(SIGNIFICANT))
        fit = partial(significant_only, settings=settings, encoder=encoder.id)
        return Candidate(name, f"{encoder.title}, significant columns", "mix", fit, slow=True, uses_target=True)
    raise unknown("encoder", name, [*CATALOGUE, *MIXES])


def require_free_names(own_encoders: Iterable[str]) -> None:
    """Results go by name, and the verdict gives some names a meaning."""
    taken = {*CATALOGUE, *SETS, *MIXES, *BASELINE_MODELS, NO_CATEGORICALS, CONSTANT, DEFAULT, SUITED}
    for name in own_encoders:
        require(
            bool(name) and name not in taken and not name.startswith(SIGNIFICANT),
            f"The name {quote(name)} is taken. Give your encoder another, such as {quote('my_own_' + name)}.",
        )


def _named_by_the_caller(name: str, settings: Settings) -> Candidate:
    own = settings.own_encoders[name]
    if not isinstance(own, str):
        return own_candidate(name, own)
    return replace(candidate(own, replace(settings, own_encoders={})), id=name, title=name)


def encoders_within(name: str, settings: Settings) -> set[str]:
    """The catalogue's encoders that a candidate names, or that the rule may pick for it."""
    if isinstance(own := settings.own_encoders.get(name), str):
        name = own
    if name == "my_mix":
        return {"one_hot", *settings.mix.values()} & set(CATALOGUE)
    if name == "rule_mix":
        return {each for question in QUESTIONS.values() for each in (question.if_yes, question.if_no)} & set(CATALOGUE)
    return {name.removeprefix(SIGNIFICANT)} & set(CATALOGUE)


def require_columns_for(dataset: Dataset, names: Iterable[str]) -> None:
    """Without a categorical column, only a mix has anything to do. The sets that depend on the table allow for it."""
    dataset.require_inputs()
    require(
        bool(dataset.features or dataset.texts or {BEST_MIX, SHORT_MIX, "my_mix", DEFAULT, SUITED} & set(names)),
        "No column is categorical. Tag one nominal or ordinal, or choose the best mix, which gives numbers curves.",
    )


def candidates_for(dataset: Dataset, settings: Settings) -> list[Candidate]:
    """The settings' encoders, beside the baselines."""
    require(bool(settings.encoders), "No encoder is chosen. Choose at least one.")
    require_columns_for(dataset, settings.encoders)
    names = names_for(dataset, settings.encoders)
    chosen = [candidate(name, settings) for name in names]
    if DEFAULT in settings.encoders and BEST_MIX in names:
        chosen = [replace(each, late=each.id == BEST_MIX) for each in chosen] + [replace(NATIVE_BOOSTING, late=True)]
    if SHORT_MIX in settings.encoders:
        require_fitting_options(dataset, settings.short_mix)
    if "my_mix" in settings.encoders:
        assignment_of(settings.mix, dataset)  # refuses a wrong name before the work
    settings.model.require_usable(dataset)
    if not dataset.features:  # one-hot then changes nothing, and is the baseline itself
        title = PLAIN_COLUMNS if dataset.texts else PLAIN_NUMBERS
        chosen = [replace(each, title=title) if each.id == "one_hot" else each for each in chosen]
        return [*(each for each in BASELINES if each.id == CONSTANT), *chosen]
    return [*BASELINES, *settings.model.entry.baselines, *chosen]
