"""Names that tell a visitor's runs apart."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from encoders.experiment.comparison import Comparison
from encoders.experiment.settings import SCALINGS
from encoders.insight.candidates import candidate
from encoders.insight.default_set import DEFAULT, SUITED
from encoders.lab.comparing import what_counts
from encoders.lab.recipe import Recipe
from encoders.messages import counted, listing, quote

_ROLE_WORDS = {"ignore": "ignored", "time": "as the time", "target": "as the target"}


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
    settings = what_counts(after.settings)
    old, new = _flat(asdict(what_counts(before.settings))), _flat(asdict(settings))
    for name, value in new.items():
        if value == old[name] or name in ("kind", "folds", "repeats", "holdout"):  # the name has these already
            continue
        if name == "encoders":
            yield listing((_title(each, after) for each in settings.encoders), 3)
        elif name == "scaling":
            yield f"{SCALINGS[value].lower()} scaling"
        elif isinstance(value, dict):
            yield "another mix" if name == "mix" else f"other {name}"
        else:
            yield f"{name.replace('_', ' ')} {value}"


def _title(encoder: str, recipe: Recipe) -> str:
    sets = {DEFAULT: "the default encoders", SUITED: "the encoders that suit the table"}
    return sets.get(encoder) or candidate(encoder, recipe.settings).title


def _flat(settings: dict[str, Any]) -> dict[str, Any]:
    parts = ("model", "split", "levels")
    flat = {name: value for name, value in settings.items() if name not in parts}
    return flat | {name: value for part in parts for name, value in settings[part].items()}
