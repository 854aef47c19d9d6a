"""A workspace as it is stored, and back."""

import json
from typing import Any

from encoders.lab.recipe import Recipe
from encoders.messages import InputError
from pages.parts.server.runs import PastRun
from pages.parts.server.store import StoredTable
from pages.parts.server.workspace import Source, Workspace, sample_table
from sample_data import SAMPLES


def version_of(space: Workspace) -> tuple[Any, ...]:
    """It differs whenever there is something new to save, and is quick to compare."""
    runs = [(past.number, past.state) for past in space.runs]
    return space.source.name, space.recipe, runs, space.shown, space.exported


def save(space: Workspace, stored: StoredTable) -> None:
    source, table = space.source, space.tagged.table
    endings = {past.number: past.ending for past in space.runs}
    record = {
        "name": source.sample.title if source.sample else source.name,
        "sample": source.sample and source.sample.id,
        "rows": table.rows,
        "target": space.tagged.tags.target,
        "settings": json.loads(space.recipe.to_json()),
        "runs": [
            {"number": past.number, "running": not endings[past.number], "settings": json.loads(past.recipe.to_json())}
            for past in space.runs
        ],
        "shown": space.shown and space.shown.number,
        "exported": space.exported,
    }
    stored.save(record, None if source.sample else source.content)
    stored.save_results({number: ending for number, ending in endings.items() if ending})


def restore(stored: StoredTable, visitor: str) -> Workspace:
    """Runs that a restart interrupted begin again. So does the one on show, if another version made its result."""
    record = stored.record()
    if record["sample"] and record["sample"] not in SAMPLES:
        raise InputError("This release no longer has that sample. Choose another table.")
    source = sample_table(record["sample"])[0] if record["sample"] else Source(record["name"], stored.upload())
    space = Workspace(source, _recipe(record["settings"]), visitor)
    for run in record["runs"]:
        number, recipe = run["number"], _recipe(run["settings"])
        if ending := stored.result(number):
            space.runs.append(PastRun(number, recipe, ending))
        elif run["running"] or number == record["shown"]:
            with space.reporting():
                space.add_run(number, recipe)
    space.shown = next((past for past in space.runs if past.number == record["shown"]), None)
    space.exported = record["exported"]
    return space


def _recipe(settings: dict[str, Any]) -> Recipe:
    return Recipe.from_json(json.dumps(settings))
