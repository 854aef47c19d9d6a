"""A workspace as it is stored, and back."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from encoders.lab.recipe import Recipe
from encoders.messages import InputError
from pages.parts.server.predicting import Mappings
from pages.parts.server.runs import PastRun
from pages.parts.server.store import StoredTable, result_name
from pages.parts.server.workspace import Source, Workspace, sample_table
from sample_data import SAMPLES


def version_of(space: Workspace) -> tuple[Any, ...]:
    """Return a value that differs whenever there is something new to save, and is quick to compare."""
    runs = [(past.number, past.state) for past in space.runs]
    return space.source.name, space.recipe, runs, space.shown, space.exported, space.predicting.own_mappings


def save(space: Workspace, stored: StoredTable) -> None:
    source = space.source
    runs = [(past.number, past.recipe.to_json(), past.ending) for past in space.runs]
    record = space.label() | {
        "sample": source.sample and source.sample.id,
        "settings": json.loads(space.recipe.to_json()),
        "other_readings": [
            {"columns": columns, "settings": json.loads(recipe.to_json())}
            for columns, recipe in list(space.other_readings.items())
        ],
        "runs": [
            {"number": number, "running": not ending, "settings": json.loads(recipe)} for number, recipe, ending in runs
        ],
        "shown": space.shown and space.shown.number,
        "exported": space.exported,
        "mappings": asdict(space.predicting.own_mappings),
    }
    results = {result_name(number, recipe): ending for number, recipe, ending in runs if ending}
    stored.save(record, None if source.sample else source.content, results)


def restore(stored: StoredTable, visitor: str, content: Callable[[], bytes]) -> Workspace:
    """Return the workspace. Interrupted runs begin again, as does the one on show if it has no result."""
    record = stored.record()
    if record["sample"] and record["sample"] not in SAMPLES:
        raise InputError("This release no longer has that sample. Choose another table.")
    source = sample_table(record["sample"])[0] if record["sample"] else Source(record["name"], content())
    space = Workspace(source, _present_recipe(record), visitor)
    for run in record["runs"]:
        number, recipe = run["number"], _recipe(run["settings"])
        if ending := stored.result(result_name(number, recipe.to_json())):
            space.runs.append(PastRun(number, recipe, ending))
        elif run["running"] or number == record["shown"]:
            with space.reporting():
                space.add_run(number, recipe)
    space.shown = next((past for past in space.runs if past.number == record["shown"]), None)
    space.exported, space.added_at = record["exported"], record["added_at"]
    space.predicting.own_mappings = Mappings(**record["mappings"])
    space.other_readings = {tuple(each["columns"]): _recipe(each["settings"]) for each in record["other_readings"]}
    return space


def _present_recipe(record: dict[str, Any]) -> Recipe:
    """Return the workspace's recipe. Format 1 keeps the target that it had, which today's guess might change."""
    recipe = _recipe(record["settings"])
    if record["encoder_lab_workspace"] > 1 or not record["target"]:
        return recipe
    recipe, ran = recipe.updated(target=record["target"]), [_recipe(run["settings"]).tags for run in record["runs"]]
    if (alike := [tags for tags in ran if tags.target == record["target"]]) and not recipe.tags.positive:
        task = recipe.tags.task or alike[-1].task
        return recipe.updated(task=task, positive=alike[-1].positive if task == "binary" else None)
    return recipe


def _recipe(settings: dict[str, Any]) -> Recipe:
    return Recipe.from_json(json.dumps(settings))
