"""The table as the user's tags reshape it: levels merged and put in order, and derived columns added."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import pyarrow as pa

from encoders.memo import remembered
from encoders.messages import InputError, quote, quoted, unknown
from encoders.table.column import MISSING, Column, Table, text_column
from encoders.table.derive import CODE_SUFFIX, code_column, date_parts, derived_column, supported_parts
from encoders.table.matching import spelled_as
from encoders.table.missing import frequent_codes, without_codes
from encoders.table.suggesting.odd_numbers import odd_numbers
from encoders.table.suggesting.roles import suggestion_for
from encoders.table.suggesting.scales import has_no_rank, recognise
from encoders.table.tags import Choice, Derivation, Tags


def arranged(source: Table, choices: Tags) -> Table:
    """Return the table under these tags. New columns are remembered, so that the next click does not remake them."""
    table = replace(source, columns=dict(source.columns))
    for name, codes in missing_codes(source, choices).items():
        table.columns[name] = _without_codes(source[name], codes)
    chosen_for = partial(_chosen_for, table)

    def merge_levels(column: Column) -> None:
        merges = chosen_for(column, choices.merges) or {}
        merges = _merges_by_value(column, chosen_for(column, choices.orders) or ()) | merges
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
    for derivation in (*automatic_derivations(source, choices), *choices.derived):
        if derivation.name in table.columns:
            raise InputError(f"There is already a column {quote(derivation.name)}. Give the new one a name of its own.")
        sources = [table[name] for name in derivation.sources]
        rankings = [ranking(column) for column in sources if derivation.kind == "highest_index"]
        make = partial(derived_column, table, derivation, ranking)
        if derivation.kind == "code":
            written = source[sources[0].name]
            make = partial(code_column, written, frequent_codes(written, sources[0].missing_codes), derivation.name)
        table.columns[derivation.name] = remembered(source, f"derived {derivation}", (sources, rankings), make)
        merge_levels(table[derivation.name])
    return table


def _chosen_for(table: Table, column: Column, by_name: Mapping[str, Choice]) -> Choice | None:
    if column.name in by_name:
        return by_name[column.name]
    return next((value for name, value in by_name.items() if table.find(name) is column), None)


def _without_codes(column: Column, codes: tuple[float, ...]) -> Column:
    return remembered(column, "coded", codes, partial(without_codes, column, codes)) if codes else column


def missing_codes(source: Table, choices: Tags) -> dict[str, tuple[float, ...]]:
    """Return the numbers that mean "missing" in each numeric column or target that has any."""
    chosen = {source[name].name: codes for name, codes in choices.missing_codes.items()}
    found = {each.name: odd_numbers(each).codes for each in source} if source.options.find_codes else {}

    def holds_values(column: Column) -> bool:
        if choices.target and source.find(choices.target) is column:
            return column.kind != "date"
        default = "ordinal" if _chosen_for(source, column, choices.orders) else suggestion_for(source, column).role
        return (_chosen_for(source, column, choices.roles) or default) == (
            "time" if column.kind == "date" else "numeric"
        )

    return {name: codes for name, codes in (found | chosen).items() if codes and holds_values(source[name])}


def automatic_derivations(source: Table, choices: Tags) -> list[Derivation]:
    """Return the parts of each date, the frequent codes of each number, and any others that were given a role."""
    own = {(each.kind, each.sources) for each in choices.derived}
    taken = {*source.columns, *(each.name for each in choices.derived)}
    parts = []
    missing = missing_codes(source, choices)
    for date in (_without_codes(column, missing.get(column.name, ())) for column in source if column.kind == "date"):
        supported = remembered(date, "parts", None, partial(supported_parts, date)) if choices.dates_and_text else ()
        for part in date_parts(date.name):
            is_brought = part.kind in supported and (part.kind, part.sources) not in own
            if part.name not in taken and (is_brought or part.name in choices.roles):
                parts.append(part)
    coded = {
        name for name, codes in missing.items() if source[name].kind != "date" and frequent_codes(source[name], codes)
    }
    for column in source:
        name = column.name + CODE_SUFFIX
        if name not in taken and (column.name in coded or name in choices.roles):
            parts.append(Derivation(name, "code", (column.name,)))
    return parts


def ordered_levels(
    column: Column, order: Sequence[str] | None, without_rank: Sequence[str] | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the ranked levels, lowest first, and those without a rank, spelled as the table spells them."""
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


def _merges_by_value(column: Column, order: Sequence[str]) -> dict[str, str]:
    """Return the merges by which an order that names a number once covers all its spellings: 1.0 joins 1."""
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
    """Return the column with each key of `merges` as the level that it maps to, which may be a new name.

    The key `MISSING` stands for the empty cells.
    """
    names = column.levels.names
    old = [
        "" if level is None and (typed == MISSING or typed.lower() in column.format.missing) else level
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
        spellings=column.spellings,
        merges=joins,
    )
