"""Complete the user's choices with suggestions, and check them against the table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

from encoders.memo import remembered
from encoders.messages import quote, unknown
from encoders.notes import About, Note, note
from encoders.table.column import Column, Table
from encoders.table.copies import duplicate_note
from encoders.table.dataset import Dataset, build_dataset
from encoders.table.derive import derived_column
from encoders.table.giveaway import find_giveaways
from encoders.table.matching import spelled_as
from encoders.table.ordering import merged, ordered_levels, twins_of
from encoders.table.roles import (
    MOST_CLASSES,
    Suggestion,
    suggest_positive,
    suggest_target,
    suggest_task,
    suggested_role,
)
from encoders.table.tags import Role, Tags

Choice = TypeVar("Choice")
CHOSEN = "Chosen by you."


@dataclass(frozen=True, eq=False)
class TaggedTable:
    table: Table  # with its merged levels and derived columns
    tags: Tags  # complete
    reasons: dict[str, str]
    notes: tuple[Note, ...]
    target_is_suggested: bool
    ids: tuple[str, ...]  # the columns that tell rows apart

    @cached_property
    def dataset(self) -> Dataset:
        return build_dataset(self.table, self.tags)


def tag_table(source: Table, choices: Tags, guess_target: bool = True) -> TaggedTable:
    table = _with_merged_and_derived(source, choices)
    choices = _in_the_tables_names(table, choices)
    suggestions = {column.name: _suggestion(table, column) for column in table}
    roles: dict[str, Role] = {name: each.role for name, each in suggestions.items()}
    reasons = {name: each.reason for name, each in suggestions.items()}
    notes = list(remembered(source, "repeats", None, partial(duplicate_note, source)))

    target = None if choices.target is None else (choices.target, "Chosen as the target.")
    if target is None and guess_target:
        target = suggest_target(source, set(choices.roles))
    tags = _with_target(table[target[0]], choices) if target else choices
    if tags.time:
        roles[tags.time], reasons[tags.time] = "time", "It orders the rows in time."

    giveaways = _giveaways(table, tags)
    for name, why in giveaways.items():
        in_use = choices.roles.get(name, "ignore") != "ignore"
        notes.append(note(About.GIVEAWAY_IN_USE if in_use else About.GIVEAWAY_IGNORED, name, why=why))
        roles[name], reasons[name] = "ignore", why
    for name, role in choices.roles.items():
        if roles[name] != role:
            roles[name], reasons[name] = role, CHOSEN
    if target and tags.target:
        roles[tags.target], reasons[tags.target] = "target", target[1]
        notes += _target_notes(table[tags.target], tags)

    scales = {
        name: ordered_levels(table[name], choices.orders.get(name), choices.unranked.get(name))
        for name, role in roles.items()
        if role == "ordinal"
    }
    tags = replace(
        tags,
        roles=roles,
        orders={name: ranked for name, (ranked, _) in scales.items()},
        unranked={name: unranked for name, (_, unranked) in scales.items()},
    )
    ids = [name for name, each in suggestions.items() if (each.is_id and roles[name] == "ignore") or name == tags.group]
    return TaggedTable(table, tags, reasons, tuple(notes), choices.target is None and bool(target), tuple(ids))


def _suggestion(table: Table, column: Column) -> Suggestion:
    suggestion = suggested_role(column, column is next(iter(table)))
    if column.categorical and suggestion.role != "ordinal" and column.distinct > 1:
        return Suggestion("nominal", "Its type is categorical.")
    return suggestion


def _with_merged_and_derived(source: Table, choices: Tags) -> Table:
    """Each new column is kept with its source, so that a click on another tag does not make it again."""
    table = replace(source, columns=dict(source.columns))

    def chosen_for(column: Column, by_name: Mapping[str, Choice]) -> Choice | None:
        return next((value for name, value in by_name.items() if table.find(name) is column), None)

    def merge_levels(column: Column) -> None:
        merges = chosen_for(column, choices.merges) or {}
        merges = twins_of(column, chosen_for(column, choices.orders) or ()) | merges
        if merges:
            table.columns[column.name] = remembered(column, "merged", merges, partial(merged, column, merges))

    def ranking(column: Column) -> tuple[str, ...]:
        order, role = chosen_for(column, choices.orders), chosen_for(column, choices.roles)
        if (role or ("ordinal" if order else _suggestion(table, column).role)) != "ordinal":
            return column.levels.names
        unranked = chosen_for(column, choices.unranked)
        return ordered_levels(column, order, unranked)[0]

    for name in {*choices.merges, *choices.orders}:
        if column := table.find(name):
            merge_levels(column)
    for derivation in choices.derived:
        sources = [table[name] for name in derivation.sources]
        rankings = [ranking(column) for column in sources if derivation.kind == "highest_index"]
        make = partial(derived_column, table, derivation, ranking)
        table.columns[derivation.name] = remembered(source, f"derived {derivation}", (sources, rankings), make)
        merge_levels(table[derivation.name])
    return table


def _in_the_tables_names(table: Table, choices: Tags) -> Tags:
    """Names may be typed in another letter case. A column with an order is ordinal unless it is given a role."""

    def renamed(by_name: Mapping[str, Choice]) -> dict[str, Choice]:
        return {table[name].name: value for name, value in by_name.items()}

    roles: dict[str, Role] = dict.fromkeys(renamed(choices.orders), "ordinal")
    roles |= {name: role for name, role in renamed(choices.roles).items() if role != "target"}
    return replace(
        choices,
        roles=roles,
        orders=renamed(choices.orders),
        unranked=renamed(choices.unranked),
        merges=renamed(choices.merges),
        group=choices.group and table[choices.group].name,
        time=choices.time and table[choices.time].name,
    )


def _with_target(column: Column, tags: Tags) -> Tags:
    task = tags.task or ("binary" if tags.positive else suggest_task(column))
    positive = None
    if task == "binary" and tags.positive is not None:
        (positive,) = spelled_as(column.classes.names, column.format, [tags.positive])
        if positive is None:
            raise unknown(f"class in {quote(column.name)} called", tags.positive, column.classes.names)
    elif task == "binary":
        positive = suggest_positive(column)
    return replace(tags, target=column.name, task=task, positive=positive)


def _giveaways(table: Table, tags: Tags) -> dict[str, str]:
    """The columns that must not be used by default, each with the reason."""
    if tags.target is None:
        return {}
    target, found = table[tags.target], {}
    if tags.task == "regression" or target.distinct <= MOST_CLASSES:
        find = partial(find_giveaways, table, target, tags.task == "regression")
        found = remembered(target, "giveaways", (tags.task, list(table)), find)
    tainted = [tags.target]
    for derivation in tags.derived:
        if {table[name].name for name in derivation.sources} & set(tainted):
            tainted.append(derivation.name)
    found = {name: why for name, why in found.items() if name != tags.time}
    return found | dict.fromkeys(tainted[1:], "It is made from the target.")


def _target_notes(column: Column, tags: Tags) -> list[Note]:
    if tags.task == "regression":
        missing, rare = column.missing, []
    elif column.distinct > MOST_CLASSES:
        return []
    else:
        missing, counts = int(column.classes.counts[-1]), zip(column.classes.names, column.classes.counts, strict=False)
        rare = [name for name, count in counts if count < 5 and (tags.task != "binary" or name == tags.positive)]
    notes = [note(About.NO_TARGET, column.name, rows=missing)] if missing else []
    return [*notes, note(About.RARE_CLASSES, column.name, classes=rare)] if rare else notes
