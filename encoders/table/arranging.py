"""The table as the user's tags reshape it: levels merged, and derived columns added."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from encoders.memo import remembered
from encoders.messages import InputError, quote
from encoders.table.column import Column, Table
from encoders.table.derive import derived_column
from encoders.table.ordering import merged, ordered_levels, twins_of
from encoders.table.suggesting.roles import suggestion_for
from encoders.table.tags import Choice, Tags


def arranged(source: Table, choices: Tags) -> Table:
    """Each new column is kept with its source, so that a click on another tag does not make it again."""
    table = replace(source, columns=dict(source.columns))

    def chosen_for(column: Column, by_name: Mapping[str, Choice]) -> Choice | None:
        if column.name in by_name:
            return by_name[column.name]
        return next((value for name, value in by_name.items() if table.find(name) is column), None)

    def merge_levels(column: Column) -> None:
        merges = chosen_for(column, choices.merges) or {}
        merges = twins_of(column, chosen_for(column, choices.orders) or ()) | merges
        if merges:
            table.columns[column.name] = remembered(column, "merged", merges, partial(merged, column, merges))

    def ranking(column: Column) -> tuple[str, ...]:
        order, role = chosen_for(column, choices.orders), chosen_for(column, choices.roles)
        if (role or ("ordinal" if order else suggestion_for(table, column).role)) != "ordinal":
            return column.levels.names
        unranked = chosen_for(column, choices.unranked)
        return ordered_levels(column, order, unranked)[0]

    for name in {*choices.merges, *choices.orders}:
        if column := table.find(name):
            merge_levels(column)
    for derivation in choices.derived:
        if derivation.name in table.columns:
            raise InputError(f"There is already a column {quote(derivation.name)}. Give the new one a name of its own.")
        sources = [table[name] for name in derivation.sources]
        rankings = [ranking(column) for column in sources if derivation.kind == "highest_index"]
        make = partial(derived_column, table, derivation, ranking)
        table.columns[derivation.name] = remembered(source, f"derived {derivation}", (sources, rankings), make)
        merge_levels(table[derivation.name])
    return table
