"""Carry the user's choices over to a table that has changed, losing only those that no longer fit."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pyarrow as pa

from encoders.messages import InputError
from encoders.notes import About, Note, note
from encoders.table.arranging import arranged, automatic_derivations, ordered_levels
from encoders.table.column import MISSING, Column, Table
from encoders.table.dataset import holds_numbers
from encoders.table.matching import spelled_as
from encoders.table.spelling import spelling_keys
from encoders.table.tagging import tag_table
from encoders.table.tags import Tags


def keep_what_fits(source: Table, choices: Tags) -> tuple[Tags, list[Note]]:
    """Return these choices as far as they fit this table, and a note on each that was dropped or adjusted.

    `tag_table` accepts the result. Choices are added one by one, so one that fails takes no other with it.
    """
    kept, notes = Tags(dates_and_text=choices.dates_and_text), []
    derivations = {each.name: each for each in choices.derived}
    tagged_names = dict.fromkeys([*choices.roles, *choices.orders, *choices.unranked, *choices.merges])
    codes = {name: each for name, each in choices.missing_codes.items() if name in source.columns}
    codes = {name: each for name, each in codes.items() if source[name].kind == "number"}
    automatic = automatic_derivations(source, replace(choices, missing_codes=codes))
    at_hand = {*source.columns, *(each.name for each in automatic)}
    for name in [*(name for name in tagged_names if name in at_hand), *derivations]:
        if name in derivations:
            with_column = replace(kept, derived=(*kept.derived, derivations[name]))
            if not _works(arranged, source, with_column):
                notes.append(note(About.DERIVED_DROPPED, name))
                continue
            kept = with_column
        for keep in (_keep_merges, _keep_role, _keep_order):
            kept, said = keep(source, kept, choices, name)
            notes += said

    kept = replace(kept, missing_codes=codes, sorted_by_target=choices.sorted_by_target)
    table = arranged(source, kept)
    special = [name for name in (choices.target, choices.group, choices.time) if name]
    gone = [name for name in dict.fromkeys([*special, *tagged_names]) if not table.find(name)]
    if gone := [name for name in gone if name not in derivations]:
        notes.append(note(About.TAGGED_COLUMNS_GONE, names=gone))
    if choices.group and table.find(choices.group):
        kept = replace(kept, group=choices.group)
    if choices.time and (column := table.find(choices.time)):
        if holds_numbers(column):
            kept = replace(kept, time=choices.time)
        else:
            notes.append(note(About.TAG_DROPPED, column.name, what="split by time"))
    if choices.target and (column := table.find(choices.target)):
        kept, said = _keep_target(column, kept, choices)
        notes += said
    return kept, notes


def choices_behind(source: Table, complete: Tags) -> Tags:
    """Return a settings file's complete tags without the roles and orders that would be suggested anyway.

    Those stay suggestions, so that a new target still gets its giveaways ignored. Unsure ones count as confirmed.
    """
    wanted = tag_table(source, complete).tags
    suggested = tag_table(source, replace(wanted, roles={}, orders={}, unranked={}))
    reordered = [
        name
        for name in wanted.orders
        if (wanted.orders[name], wanted.unranked[name])
        != (suggested.tags.orders.get(name), suggested.tags.unranked.get(name))
    ]
    return replace(
        wanted,
        roles={
            name: role
            for name, role in wanted.roles.items()
            if role != "target" and (role != suggested.tags.roles.get(name) or name in suggested.unsure)
        },
        orders={name: wanted.orders[name] for name in reordered},
        unranked={name: wanted.unranked[name] for name in reordered},
    )


def _works(step: Callable[..., object], *arguments: object) -> bool:
    try:
        step(*arguments)
    except InputError:
        return False
    return True


def _keep_merges(source: Table, kept: Tags, choices: Tags, name: str) -> tuple[Tags, list[Note]]:
    wanted = choices.merges.get(name)
    if not wanted:
        return kept, []
    column = arranged(source, kept)[name]
    spelled = [*wanted, *wanted.values()]
    now = dict(zip(spelled, spelled_as(column.levels.names, column.format, spelled), strict=True))
    if MISSING in now:
        now[MISSING] = MISSING
    leaving = {now[old] for old in wanted}
    merges, lost = {}, []
    for old, new in wanted.items():
        if (level := now[old]) is None:
            lost.append(old)
        else:
            # The level that it joins may be spelled otherwise by now. A new name stays as it was typed.
            merges[level] = new if now[new] in leaving else now[new] or new
    merges = {old: new for old, new in merges.items() if old != new}
    lost += [old for old, new in merges.items() if new in merges]
    merges = {old: new for old, new in merges.items() if old not in lost}
    notes = [note(About.MERGES_DROPPED, name, levels=lost)] if lost else []
    return kept.with_merges(name, merges), notes


def _keep_role(source: Table, kept: Tags, choices: Tags, name: str) -> tuple[Tags, list[Note]]:
    if name not in choices.roles:
        return kept, []
    if choices.roles[name] == "numeric" and not holds_numbers(arranged(source, kept)[name]):
        return kept, [note(About.TAG_DROPPED, name, what="numeric role")]
    return kept.with_roles({name: choices.roles[name]}), []


def _keep_order(source: Table, kept: Tags, choices: Tags, name: str) -> tuple[Tags, list[Note]]:
    order, unranked = choices.orders.get(name), choices.unranked.get(name)
    if unranked is not None:
        kept = replace(kept, unranked=kept.unranked | {name: unranked})
    if order is None:
        return kept, []
    unchanged = replace(kept, orders=kept.orders | {name: order})
    if _works(ordered_levels, arranged(source, unchanged)[name], order, unranked):
        return unchanged, []

    column = arranged(source, kept)[name]
    ranked = _spellings_of(column, order)
    if not ranked:
        # Without its order an ordinal column would be ranked by the alphabet, so that role goes too.
        return kept.without_order(name), [note(About.TAG_DROPPED, name, what="order")]
    rest = tuple(level for level in column.levels.names if level not in ranked)
    known = _spellings_of(column, unranked or ())
    new = [level for level in rest if level not in known]
    kept = replace(kept, orders=kept.orders | {name: ranked}, unranked=kept.unranked | {name: rest})
    return kept, [note(About.LEVELS_WITHOUT_RANK, name, levels=new)] if new else []


def _spellings_of(column: Column, levels: Sequence[str]) -> tuple[str, ...]:
    """Return the column's levels that these stand for, in order. "HIGH" follows "high" if it has no place itself."""
    names = column.levels.names
    joined = [column.merges.get(level, level) for level in levels]
    found = [name for name in spelled_as(names, column.format, joined) if name is not None]
    place = {name: index for index, name in enumerate(dict.fromkeys(found))}
    key_of = dict(zip(names, spelling_keys(pa.array(names, pa.string()), "all").to_pylist(), strict=True))
    place_of_key = {key_of[name]: index for name, index in place.items()}
    others = {name: place_of_key[key] for name, key in key_of.items() if name not in place and key in place_of_key}
    place |= others
    return tuple(sorted(place, key=place.__getitem__))


def _keep_target(column: Column, kept: Tags, choices: Tags) -> tuple[Tags, list[Note]]:
    kept = replace(kept, target=choices.target)
    if choices.task == "regression" and not holds_numbers(column):
        return kept, [note(About.TAG_DROPPED, column.name, what="choice to predict a number")]
    kept = replace(kept, task=choices.task)
    if choices.positive is not None and spelled_as(column.classes.names, column.format, [choices.positive]) == [None]:
        return kept, [note(About.TAG_DROPPED, column.name, what="positive class")]
    return replace(kept, positive=choices.positive), []
