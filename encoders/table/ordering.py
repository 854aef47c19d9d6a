"""A column's levels as the user arranges them: some merged, the rest in order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pyarrow as pa

from encoders.messages import InputError, quote, quoted, unknown
from encoders.table.column import MISSING, Column, text_column
from encoders.table.matching import spelled_as
from encoders.table.suggesting.scales import has_no_rank, recognise


def ordered_levels(
    column: Column, order: Sequence[str] | None, without_rank: Sequence[str] | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The ranked levels, lowest first, and those without a rank, spelled as the table spells them."""
    names = column.levels.names

    def as_in_table(typed: Sequence[str]) -> tuple[str, ...]:
        listed = set(typed)
        # A merged level hands its place on to the level that it joined, unless that one has a place already.
        heirs = {column.merges[level]: level for level in reversed(typed) if level in column.merges}
        typed = [
            column.merges.get(level, level)
            for level in typed
            if level not in column.merges
            or (column.merges[level] not in listed and heirs[column.merges[level]] == level)
        ]
        spelled = zip(typed, spelled_as(names, column.format, typed), strict=True)
        # A level that no row has keeps its place, unless such cells are read as missing: new rows must agree.
        return tuple(name or level for level, name in spelled if name or level.lower() not in column.format.missing)

    ranked = as_in_table(column.order if order is None else order)
    if len(set(ranked)) < len(ranked):
        raise InputError(f"The order of {quote(column.name)} names a level twice. List each level once.")
    placed = set(ranked)
    if without_rank is None:
        without_rank = [name for name in names if has_no_rank(name)]
    unranked = tuple(name for name in as_in_table(without_rank) if name not in placed)
    placed |= set(unranked)
    rest = [name for name in names if name not in placed]
    if ranked and rest:
        raise InputError(f"The order of {quote(column.name)} leaves out {quoted(rest)}. Add each to the order.")
    if not ranked:
        scale = recognise(rest)
        ranked = (*scale.order, *(name for name in rest if name not in scale.order)) if scale else tuple(rest)
    return ranked, unranked


def twins_of(column: Column, order: Sequence[str]) -> dict[str, str]:
    """An order that names a number once covers all of its spellings: 1.0 joins 1."""
    if column.kind != "number" or not order or column.format.typed:
        return {}
    names, listed = column.levels.names, set(order)
    values = column.format.values(pa.array(names, pa.string())).tolist()
    standing = {
        value: name for name, value in sorted(zip(names, values, strict=True), key=lambda each: each[0] in listed)
    }
    return {
        name: standing[value]
        for name, value in zip(names, values, strict=True)
        if name not in listed and standing.get(value, name) != name
    }


def merged(column: Column, merges: Mapping[str, str]) -> Column:
    """Each key of `merges` becomes the level that it maps to, which may be a new name.

    The key `MISSING` stands for the empty cells.
    """
    names = column.levels.names
    old = [
        "" if typed == MISSING and level is None else level
        for typed, level in zip(merges, spelled_as(names, column.format, list(merges)), strict=True)
    ]
    if None in old:
        raise unknown(f"level in {quote(column.name)} called", list(merges)[old.index(None)], names)
    joins = {
        str(name): level.strip() for name, level in zip(old, merges.values(), strict=True) if name != level.strip()
    }
    if chained := set(joins) & set(joins.values()):
        raise InputError(f"In {quote(column.name)}, {quoted(sorted(chained))} cannot be both merged and merged into.")
    labels = [joins.get(name, name) for name in (*names, "")]
    joined = text_column(column.name, labels, column.levels.codes, derivation=column.derivation)
    return replace(
        joined,
        format=column.format,
        values=joined.values if column.kind == "text" else column.format.values(joined.texts),
        order=tuple(dict.fromkeys(joins.get(name, name) for name in column.order)),
        categorical=column.categorical,
        merges=joins,
    )
