"""Open a table under a recipe: the first step of every command and API call."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from encoders.checking import checked
from encoders.experiment.settings import Settings
from encoders.lab.recipe import Recipe
from encoders.notes import About, Note, note
from encoders.table.reading import Data, file_bytes, read_table
from encoders.table.tagging import TaggedTable, tag_table


def open_table(
    data: Data, settings: str | Path | Settings | None = None, guess_target: bool = True, **options: Any
) -> tuple[TaggedTable, Recipe]:
    """Options override the settings file. The recipe comes back with complete tags."""
    settings = checked("settings", settings, str | Path | Settings | None)
    if isinstance(settings, Settings):
        saved = Recipe(settings=settings)
    else:
        saved = Recipe.from_json(file_bytes(settings)) if settings else Recipe()
    recipe = saved.updated(**options)
    table = read_table(data, recipe.reading)
    saved.check_fits(table)
    tagged = tag_table(table, recipe.tags, guess_target)
    return tagged, replace(recipe, tags=tagged.tags)


def opening_notes(tagged: TaggedTable) -> list[Note]:
    """All that is said about a table before any work on it."""
    notes, target = [*tagged.table.notes, *tagged.notes], tagged.tags.target
    if target and tagged.target_is_suggested:
        notes.append(note(About.SUGGESTED_TARGET, target, why=tagged.reasons[target]))
    return notes
