"""The steps of tagging by hand. Each takes a tagged table and returns the user's choices after that step."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from encoders.messages import InputError, quote, quoted
from encoders.table.arranging import arranged, ordered_levels
from encoders.table.column import MISSING, Column
from encoders.table.dataset import Dataset, build_dataset, holds_numbers
from encoders.table.spelling import natural_key
from encoders.table.suggesting.roles import suggestion_for
from encoders.table.suggesting.scales import has_no_rank
from encoders.table.tagging import TaggedTable
from encoders.table.tags import Role, Tags

NONE = "(none)"  # the level that empty cells become when they mean "there is none"


def in_review_order(tagged: TaggedTable) -> list[str]:
    """Return all columns but the target, the unsure first and then by suggested role, which no choice changes."""
    roles = ("ordinal", "nominal", "numeric", "text", "time", "ignore")

    def place(name: str) -> tuple[bool, int, int]:
        owner = tagged.parts.get(name, name)  # a date's parts stand under it
        suggestion = suggestion_for(tagged.source, tagged.source.columns.get(owner) or tagged.table[owner])
        return not suggestion.unsure, roles.index(suggestion.role), position[owner]

    position = {name: index for index, name in enumerate(tagged.table.columns)}
    return sorted((name for name in position if name != tagged.tags.target), key=place)


def set_role(tagged: TaggedTable, names: Sequence[str], role: Role) -> Tags:
    if role == "numeric" and (words := [name for name in names if not holds_numbers(tagged.table[name])]):
        raise InputError(f"There are no numbers in {quoted(words)}. Choose nominal or ordinal for labels.")
    return tagged.chosen.with_roles(dict.fromkeys(names, role))


def _scale(tagged: TaggedTable, name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the ranked levels and those without a rank, as they are or would be if the column were ordinal."""
    return ordered_levels(tagged.table[name], tagged.chosen.orders.get(name), tagged.chosen.unranked.get(name))


def set_order(tagged: TaggedTable, name: str, order: Sequence[str]) -> Tags:
    """Give the column this order. Every level that it leaves out has no rank."""
    if not order:
        raise InputError(f"At least one level of {quote(name)} needs a rank. If none has one, tag it nominal.")
    ranked, levels = set(order), tagged.table[name].levels.names
    return tagged.chosen.with_order(name, tuple(order), tuple(level for level in levels if level not in ranked))


def rank_first(tagged: TaggedTable, name: str, lowest: Sequence[str]) -> Tags:
    """Give these levels the lowest ranks, and keep the order of the rest. `MISSING` stands for the empty cells."""
    choices, (ranked, unranked) = tagged.chosen, _scale(tagged, name)
    if MISSING in lowest and MISSING not in tagged.table[name].levels.names:
        choices = choices.with_merges(name, choices.merges.get(name, {}) | {MISSING: NONE})
        lowest = [NONE if level == MISSING else level for level in lowest]
    order = (*lowest, *(level for level in ranked if level not in lowest))
    return choices.with_order(name, order, tuple(level for level in unranked if level not in lowest))


def could_mean_none(tagged: TaggedTable, name: str) -> str | None:
    """Return a level without a rank that may mean "there is none", as NA does for a house without a basement."""
    levels, order = tagged.table[name].levels, tagged.tags.orders[name]
    for level in tagged.tags.unranked[name]:
        if level.casefold() in ("na", "n/a", "none", "null", "-", "not applicable") and level in levels.names:
            return level
    has_a_none = any(has_no_rank(level) for level in order[:1])  # then the empty cells are truly missing
    return MISSING if levels.counts[-1] and not has_a_none else None


def column_dataset(tagged: TaggedTable, name: str) -> Dataset:
    """Return one categorical column beside the target, without the cost of all the others."""
    return build_dataset(
        tagged.table,
        replace(
            tagged.tags, roles={name: "ordinal" if name in tagged.tags.orders else "nominal"}, group=None, time=None
        ),
    )


def order_by_target(tagged: TaggedTable, name: str) -> Tags:
    """Order the levels by their mean target, or share of its last class. All rows are used, so this order leaks."""
    dataset = column_dataset(tagged, name)
    feature = dataset.feature(name)
    rows = np.bincount(feature.codes, minlength=feature.size)
    totals = np.bincount(feature.codes, dataset.required_target.columns[-1], feature.size)
    ranked = feature.ranked or len(feature.levels)
    means = {feature.levels[code]: totals[code] / rows[code] for code in range(ranked) if rows[code]}
    choices = set_order(tagged, name, sorted(means, key=means.__getitem__))
    return replace(choices, sorted_by_target=tuple(dict.fromkeys([*choices.sorted_by_target, name])))


def order_by_name(tagged: TaggedTable, name: str) -> Tags:
    choices = set_order(tagged, name, sorted(tagged.tags.orders[name], key=natural_key))
    return replace(choices, sorted_by_target=tuple(each for each in choices.sorted_by_target if each != name))


def could_share_order(tagged: TaggedTable, name: str) -> list[str]:
    """Return the other columns in use whose levels are on this column's scale, but not yet in its order."""
    tags, order = tagged.tags, tagged.tags.orders[name]
    ranked, known = set(order), {*order, *tags.unranked[name]}
    found = []
    for other in tags.having("nominal", "ordinal", "numeric"):
        column = tagged.table[other]
        if other == name or column.distinct > 2 * len(known):
            continue
        levels = _levels_under(tagged, name, column)
        is_on_scale = all(level in known or has_no_rank(level) for level in levels)
        if is_on_scale and len(levels & ranked) >= max(2, len(order) / 2):
            now = [level for level in tags.orders.get(other, ()) if level in levels]
            if now != [level for level in order if level in levels]:
                found.append(other)
    return found


def share_order(tagged: TaggedTable, name: str, others: Iterable[str]) -> Tags:
    """Give the others this whole order, even steps that they lack, so that a level has one code in all of them."""
    choices, (order, _) = tagged.chosen, _scale(tagged, name)
    for other in others:
        column = tagged.table[other]
        if NONE in _levels_under(tagged, name, column) - set(column.levels.names):
            choices = choices.with_merges(other, choices.merges.get(other, {}) | {MISSING: NONE})
        choices = choices.with_order(other, order, tuple(level for level in column.levels.names if level not in order))
    return choices


def _levels_under(tagged: TaggedTable, name: str, other: Column) -> set[str]:
    """Return the other column's levels, with "none" for its empty cells if that is their meaning in `name`."""
    gains_none = tagged.chosen.merges.get(name, {}).get(MISSING) == NONE and other.levels.counts[-1] > 0
    return {*other.levels.names, NONE} if gains_none else set(other.levels.names)


def has_classes_to_merge(tagged: TaggedTable) -> bool:
    target = tagged.table[str(tagged.tags.target)]
    return target.kind == "text" and (target.distinct > 2 or bool(target.merges))


def merge_levels(tagged: TaggedTable, name: str, joins: Mapping[str, str]) -> Tags:
    """Merge each key, a level as it is shown now, into the level that it maps to. That may be a new name."""
    joins = {old: new.strip() for old, new in joins.items() if old != new.strip()}
    if not all(joins.values()):
        raise InputError("The merged level needs a name.")
    in_file = {*_before_merging(tagged, name).levels.names, MISSING}
    earlier = tagged.chosen.merges.get(name, {})
    # A name that was merged away stands for the level that it joined, unless that level is taking it back.
    joins = {old: earlier.get(new, new) if earlier.get(new) not in joins else new for old, new in joins.items()}
    merges = {old: joins.get(new, new) for old, new in earlier.items()}
    merges |= {old: new for old, new in joins.items() if old in in_file and old not in earlier}

    choices = _with_role_kept(tagged, name).with_merges(name, {old: new for old, new in merges.items() if old != new})
    if name not in choices.orders:
        return choices
    order, unranked = choices.orders[name], choices.unranked.get(name, ())
    placed = {*order, *unranked}  # a level that has a place keeps it, and a new name takes the lowest of its parts'
    order = tuple(dict.fromkeys(joins.get(level, level) for level in order if joins.get(level) not in placed))
    rest = dict.fromkeys(joins.get(level, level) for level in unranked)
    return _reordered(choices, name, order, tuple(level for level in rest if level not in order))


def separate_levels(tagged: TaggedTable, name: str, level: str) -> Tags:
    """Bring back what was merged into this level, beside it in the order."""
    earlier = tagged.chosen.merges.get(name, {})
    ranked, unranked = ordered_levels(_before_merging(tagged, name), None, None)
    parts = [old for old in (*unranked, *ranked) if earlier.get(old, old) == level]
    choices = _with_role_kept(tagged, name).with_merges(
        name, {old: new for old, new in earlier.items() if new != level}
    )
    if name not in choices.orders:
        return choices

    def opened(levels: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(part for each in levels for part in (parts if each == level else [each])))

    return _reordered(choices, name, opened(choices.orders[name]), opened(choices.unranked.get(name, ())))


def _with_role_kept(tagged: TaggedTable, name: str) -> Tags:
    """Return the choices with the role and order on show among them, since merging might change the suggestion."""
    tags = tagged.tags
    if name == tags.target:  # with other classes, its task and positive class are suggested anew
        return replace(tagged.chosen, target=name, task=None, positive=None)
    if name in tags.orders:
        return tagged.chosen.with_order(name, tags.orders[name], tags.unranked[name])
    return tagged.chosen.with_roles({name: tags.roles[name]})


def _reordered(choices: Tags, name: str, order: tuple[str, ...], unranked: tuple[str, ...]) -> Tags:
    """Return the choices with this order and the same role. A nominal column may hold an order in reserve."""
    return choices.with_order(name, order, unranked).with_roles({name: choices.roles[name]})


def _before_merging(tagged: TaggedTable, name: str) -> Column:
    if name in tagged.source.columns:
        return tagged.source[name]
    derived = tagged.chosen.derived
    last = [each.name for each in derived].index(name)
    return arranged(tagged.source, replace(tagged.chosen.without(name), derived=derived[: last + 1]))[name]


def remove_derived(tagged: TaggedTable, name: str) -> Tags:
    choices = tagged.chosen
    if needing := [each.name for each in choices.derived if name in (tagged.table[old].name for old in each.sources)]:
        raise InputError(f"{quote(name)} is needed to make {quoted(needing)}, which must be removed first.")
    if name == tagged.tags.target:
        raise InputError(f"{quote(name)} is the target. Choose another target before you remove it.")
    return replace(
        choices.without(name),
        derived=tuple(each for each in choices.derived if each.name != name),
        group=None if choices.group == name else choices.group,
        time=None if choices.time == name else choices.time,
    )
