"""Open a table under a recipe: the first step of every command and API call."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from encoders.table.column import Table
from encoders.table.options import ReadOptions
from encoders.table.reading import file_bytes, read_file, read_frame
from encoders.table.tagging import TaggedTable, tag_table
from encoders.work.recipe import Recipe

Data: TypeAlias = pd.DataFrame | Table | str | Path


def read(data: Data, options: ReadOptions) -> Table:
    if isinstance(data, Table):
        return data
    return read_frame(data, options=options) if isinstance(data, pd.DataFrame) else read_file(data, options)


def open_table(
    data: Data, settings: str | Path | None = None, guess_target: bool = True, **options: Any
) -> tuple[TaggedTable, Recipe]:
    """Options override the settings file. The recipe comes back with complete tags."""
    saved = Recipe.from_json(file_bytes(settings)) if settings else Recipe()
    recipe = saved.updated(**options)
    table = read(data, recipe.reading)
    saved.check_fits(table)
    tagged = tag_table(table, recipe.tags, guess_target)
    return tagged, replace(recipe, tags=tagged.tags)
