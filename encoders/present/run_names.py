"""A recipe in words: the list of its choices, and names that tell a visitor's runs apart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from encoders.experiment.comparison import Comparison
from encoders.insight.candidates import candidate
from encoders.insight.default_set import DEFAULT, SUITED
from encoders.lab.recipe import OPTIONS, TOPICS, Recipe
from encoders.lab.relevance import unused_options, what_counts
from encoders.messages import counted, listing, quote
from encoders.present.wording import capitalised

_ROLE_WORDS = {"ignore": "ignored", "time": "as the time", "target": "as the target"}
_IN_THE_NAME = ("model", "folds", "repeats", "holdout")


def run_names(runs: Sequence[tuple[Recipe, Comparison]]) -> list[str]:
    """Each run's target, model and splits, then how it differs from the run before it."""
    names = []
    for index, (recipe, comparison) in enumerate(runs):
        name = f"{quote(comparison.target)}, {recipe.settings.model.title(comparison.task)}, {comparison.split}"
        changes = list(_changes(runs[index - 1][0], recipe)) if index else []
        names.append(f"{name}; now with {listing(changes, 3)}" if changes else name)
    return names


def _changes(before: Recipe, after: Recipe) -> Iterator[str]:
    old, new = before.tags, after.tags
    for name, role in new.roles.items():
        if role != old.roles.get(name) and "target" not in (role, old.roles.get(name)):
            yield f"{quote(name)} {_ROLE_WORDS.get(role, role)}"
        elif (new.orders.get(name), new.merges.get(name)) != (old.orders.get(name), old.merges.get(name)):
            yield f"the levels of {quote(name)} rearranged"
    if new.derived != old.derived:
        yield counted(len(new.derived), "derived column")
    if new.group != old.group:
        yield f"groups of {quote(new.group)}" if new.group else "no groups"
    if new.target == old.target and new.positive != old.positive:
        yield f"{quote(new.positive)} as the positive class" if new.positive else "no positive class"
    if after.reading != before.reading:
        yield "the file read another way"
    yield from _changed_settings(before, after)


def _changed_settings(before: Recipe, after: Recipe) -> Iterator[str]:
    old, new = _counting(before), _counting(after)
    for name, value in new.items():
        title = OPTIONS[name].title[0].lower() + OPTIONS[name].title[1:]
        if value == old.get(name, OPTIONS[name].default) or name in _IN_THE_NAME:
            continue
        if name == "encoders":
            yield listing((_title(each, after) for each in value), 3)
        elif isinstance(value, dict):
            yield f"a change to {quote(OPTIONS[name].title)}"
        elif isinstance(value, bool):
            yield f"{quote(OPTIONS[name].title)} switched {'on' if value else 'off'}"
        else:
            yield f"{title} {OPTIONS[name].in_words(value).lower()}"


def choices_in_words(recipe: Recipe) -> dict[str, str]:
    """Return the options that the scores depend on, by title. Those in the name of a run are left out."""
    return {
        OPTIONS[name].title: capitalised(OPTIONS[name].in_words(value))
        for name, value in _counting(recipe).items()
        if name not in (*_IN_THE_NAME, "encoders") and (value or name == "seed" or value != OPTIONS[name].default)
    }


def _counting(recipe: Recipe) -> dict[str, Any]:
    """Return the values of the options that a comparison under this recipe uses."""
    counted = replace(recipe, settings=what_counts(recipe.settings))
    unused = unused_options(recipe.settings)
    names = [*TOPICS["model"], *TOPICS["encoding"], *TOPICS["splits"], "encoders"]
    return {name: counted.option(name) for name in names if name not in unused}


def _title(encoder: str, recipe: Recipe) -> str:
    sets = {DEFAULT: "the default encoders", SUITED: "the encoders that suit the table"}
    return sets.get(encoder) or candidate(encoder, recipe.settings).title
