"""Complete the user's choices with suggestions, and check them against the table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from encoders.memo import remembered
from encoders.messages import InputError, counted, quote, quoted, unknown
from encoders.table.column import Column, Table
from encoders.table.copies import duplicate_note
from encoders.table.dataset import Dataset, build_dataset
from encoders.table.derive import with_derived
from encoders.table.giveaway import find_giveaways
from encoders.table.roles import MOST_CLASSES, suggest_positive, suggest_target, suggest_task, suggested_role
from encoders.table.scales import has_no_rank, recognise
from encoders.table.spelling import match_levels
from encoders.table.tags import Tags


@dataclass(frozen=True, eq=False)
class TaggedTable:
    table: Table  # with its derived columns
    tags: Tags  # complete
    reasons: dict[str, str]
    notes: tuple[str, ...]
    target_is_suggested: bool

    @cached_property
    def dataset(self) -> Dataset:
        return build_dataset(self.table, self.tags)


def tag_table(table: Table, choices: Tags, guess_target: bool = True) -> TaggedTable:
    source, repeats = table, remembered(table, "repeats", None, partial(duplicate_note, table))
    if choices.derived:
        table = remembered(table, "derived", choices.derived, partial(with_derived, table, choices.derived))
    chosen = {table[name].name: role for name, role in choices.roles.items() if role != "target"}
    chosen |= {table[name].name: "ordinal" for name in choices.orders if table[name].name not in chosen}
    roles, reasons, notes = {}, {}, [*repeats]
    for position, column in enumerate(table):
        suggestion = suggested_role(column, position == 0)
        roles[column.name], reasons[column.name] = suggestion.role, suggestion.reason

    target = None if choices.target is None else (choices.target, "Chosen as the target.")
    if target is None and guess_target:
        target = suggest_target(source, set(chosen))
    tags = replace(
        choices,
        group=choices.group and table[choices.group].name,
        time=choices.time and table[choices.time].name,
    )
    if tags.time:
        roles[tags.time], reasons[tags.time] = "time", "It orders the rows in time."
    giveaways: dict[str, str] = {}
    if target:
        tags = _with_target(table[target[0]], tags)
        column = table[target[0]]
        if tags.task == "regression" or column.distinct <= MOST_CLASSES:
            find = partial(find_giveaways, table, column, tags.task == "regression")
            giveaways = remembered(table, "giveaways", (column.name, tags.task), find)
        giveaways = {name: why for name, why in giveaways.items() if name != tags.time}
        giveaways |= _made_from(column.name, tags)
    for name, why in giveaways.items():
        if chosen.get(name, "ignore") == "ignore":
            notes.append(f"{quote(name)} is ignored. {why} Give it a role to bring it back.")
        else:
            notes.append(f"{quote(name)} is in use, so scores will look better than they are. {why}")
        roles[name], reasons[name] = "ignore", why
    for name, role in chosen.items():
        if roles[name] != role:
            roles[name], reasons[name] = role, "Chosen by you."
    if target and tags.target:
        roles[tags.target], reasons[tags.target] = "target", target[1]
        notes += _target_notes(table[tags.target], tags)

    orders = {table[name].name: order for name, order in choices.orders.items()}
    unranked = {table[name].name: levels for name, levels in choices.unranked.items()}
    scales = {
        name: _order(table[name], orders.get(name), unranked.get(name))
        for name, role in roles.items()
        if role == "ordinal"
    }
    tags = replace(
        tags,
        roles=roles,
        orders={name: order for name, (order, _) in scales.items()},
        unranked={name: rest for name, (_, rest) in scales.items()},
    )
    return TaggedTable(table, tags, reasons, tuple(notes), choices.target is None and target is not None)


def _with_target(column: Column, tags: Tags) -> Tags:
    task = tags.task or ("binary" if tags.positive else suggest_task(column))
    positive = None
    if task == "binary" and tags.positive is not None:
        (code,) = match_levels(column.classes.names, [tags.positive])
        if code < 0:
            raise unknown(f"class in {quote(column.name)} called", tags.positive, column.classes.names)
        positive = column.classes.names[code]
    elif task == "binary":
        positive = suggest_positive(column)
    return replace(tags, target=column.name, task=task, positive=positive)


def _made_from(target: str, tags: Tags) -> dict[str, str]:
    tainted = [target]
    for derivation in tags.derived:
        if set(derivation.sources) & set(tainted):
            tainted.append(derivation.name)
    return dict.fromkeys(tainted[1:], "It is made from the target.")


def _target_notes(column: Column, tags: Tags) -> list[str]:
    notes: list[str] = []
    continuous = tags.task == "regression"
    if not continuous and column.distinct > MOST_CLASSES:
        return notes
    if missing := column.missing:
        notes.append(f"{counted(missing, 'row')} without a target will be left out of training and scoring.")
    if not continuous:
        counts = zip(column.classes.names, column.classes.counts, strict=False)
        if rare := [name for name, count in counts if count < 5 and (tags.task != "binary" or name == tags.positive)]:
            notes.append(f"Too rare to appear in each of five folds: {quoted(rare)} in {quote(column.name)}.")
    return notes


def _order(
    column: Column, order: Sequence[str] | None, unranked: Sequence[str] | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The ranked levels, lowest first, and those without a rank, spelled as the table spells them."""
    names = column.levels.names

    def as_in_table(levels: Sequence[str]) -> tuple[str, ...]:
        codes = match_levels(names, levels)
        return tuple(names[code] if code >= 0 else level for code, level in zip(codes, levels, strict=True))

    ranked = as_in_table(column.order if order is None else order)
    if len(set(ranked)) < len(ranked):
        raise InputError(f"The order of {quote(column.name)} names a level twice. List each level once.")
    placed = set(ranked)
    if unranked is None:
        unranked = [name for name in names if name not in placed and has_no_rank(name)]
    without = tuple(name for name in as_in_table(unranked) if name not in placed)
    placed |= set(without)
    rest = [name for name in names if name not in placed]
    if ranked and rest:
        raise InputError(f"The order of {quote(column.name)} leaves out {quoted(rest)}. Add each to the order.")
    if not ranked:
        scale = recognise(rest)
        ranked = (*scale.order, *(name for name in rest if name not in scale.order)) if scale else tuple(rest)
    return ranked, without
