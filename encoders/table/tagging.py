"""Complete the user's choices with suggestions, and check them against the table."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from encoders.memo import remembered
from encoders.messages import InputError, quote, quoted, unknown
from encoders.notes import About, Note, note
from encoders.table.arranging import arranged, automatic_derivations, ordered_levels
from encoders.table.column import Column, Table
from encoders.table.copies import duplicate_note
from encoders.table.dataset import Dataset, build_dataset, holds_numbers
from encoders.table.derive import DATE_PARTS
from encoders.table.matching import spelled_as
from encoders.table.missing import placeholder_doubts, without_placeholders
from encoders.table.suggesting.giveaway import find_giveaways, find_near_giveaways
from encoders.table.suggesting.roles import MOST_CLASSES, Suggestion, suggestion_for
from encoders.table.suggesting.target import suggest_positive, suggest_target, suggest_task
from encoders.table.tags import INPUT_ROLES, Choice, Role, Tags

CHOSEN = "Chosen by you."


@dataclass(frozen=True, eq=False)
class TaggedTable:
    source: Table  # as it was read
    table: Table  # with its merged levels and derived columns
    tags: Tags  # complete: the user's choices, and suggestions for the rest
    chosen: Tags  # the user's choices alone
    reasons: dict[str, str]
    notes: tuple[Note, ...]
    target_is_suggested: bool
    ids: tuple[str, ...]  # the columns that tell rows apart
    unsure: tuple[str, ...]  # the columns whose role is a guess that the user has not confirmed
    parts: dict[str, str]  # each part that a date brought, and that date

    @property
    def all_notes(self) -> list[Note]:
        """All that is said about the table before any work on it: how it was read, then how it was tagged."""
        return [*self.table.notes, *self.notes]

    @cached_property
    def dataset(self) -> Dataset:
        return build_dataset(self.table, self.tags)


def tag_table(source: Table, choices: Tags, guess_target: bool = True) -> TaggedTable:
    table = arranged(source, choices)
    choices = _in_the_tables_names(table, choices)

    guess = suggest_target(source, set(choices.roles)) if guess_target and choices.target is None else None
    target, why_target = guess or (choices.target, "Chosen as the target.")
    tags = choices
    emptied: list[Note] = []
    if target is not None:
        outcome, emptied = without_placeholders(table[target], table.options.missing_placeholders)
        table.columns[outcome.name] = outcome
        tags = _with_target(table[target], choices)

    parts = {each.name: each.sources[0] for each in automatic_derivations(source, choices) if each.kind in DATE_PARTS}
    giveaways, suspects = _giveaways(_without(table, parts.keys() - {tags.target}), tags)
    suggestions = {column.name: suggestion_for(table, column, choices.dates_and_text) for column in table}
    outcomes = {name: _role_of(name, each, tags, giveaways, why_target) for name, each in suggestions.items()}
    needed = {tags.target, tags.group, tags.time, *(name for each in tags.derived for name in each.sources)}
    for part in [part for part, date in parts.items() if outcomes[date].role != "time" and part not in needed]:
        del table.columns[part], outcomes[part], parts[part]  # a date that is not in use brings nothing
    tags = _with_orders(table, replace(tags, roles={name: each.role for name, each in outcomes.items()}))

    notes = [
        *remembered(source, "repeats", None, partial(duplicate_note, source)),
        *_giveaway_notes(giveaways, suspects, tags),
        *emptied,
        *_target_notes(table, tags),
        *placeholder_doubts(table),
        *_spelling_notes(table, tags),
    ]
    ids = [
        name for name in tags.roles if name == tags.group or (suggestions[name].is_id and tags.roles[name] == "ignore")
    ]
    return TaggedTable(
        source=source,
        table=table,
        tags=tags,
        chosen=choices,
        reasons={name: each.reason for name, each in outcomes.items()},
        notes=tuple(notes),
        target_is_suggested=guess is not None,
        ids=tuple(ids),
        unsure=tuple(name for name, each in outcomes.items() if each.unsure),
        parts=parts,
    )


def _without(table: Table, names: Collection[str]) -> Table:
    return replace(table, columns={column.name: column for column in table if column.name not in names})


def _role_of(
    name: str, suggestion: Suggestion, choices: Tags, giveaways: dict[str, str], why_target: str
) -> Suggestion:
    """The user has the last word. Where they agree with the suggestion, its reason stands."""
    if name == choices.target:
        return Suggestion("target", why_target)
    if name == choices.time:
        suggestion = Suggestion("time", "It orders the rows in time.")
    if name in giveaways:
        suggestion = Suggestion("ignore", giveaways[name])
    if name not in choices.roles:
        return suggestion
    role = choices.roles[name]
    return Suggestion(role, suggestion.reason if role == suggestion.role else CHOSEN)


def _with_orders(table: Table, tags: Tags) -> Tags:
    """Every ordinal column gets its whole order, and no other column keeps one."""
    orders, unranked = {}, {}
    for name in tags.having("ordinal"):
        orders[name], unranked[name] = ordered_levels(table[name], tags.orders.get(name), tags.unranked.get(name))
    return replace(tags, orders=orders, unranked=unranked)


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
    if task == "regression" and not holds_numbers(column):
        raise InputError(
            f"The target {quote(column.name)} holds labels, such as {quoted(column.levels.names[:2])}, not numbers. "
            "Predict its classes instead.",
            "task",
        )
    positive = None
    if task == "binary" and tags.positive is not None:
        (positive,) = spelled_as(column.classes.names, column.format, [tags.positive])
        if positive is None:
            raise unknown(f"class in {quote(column.name)} called", tags.positive, column.classes.names)
    elif task == "binary":
        positive = suggest_positive(column)
    return replace(tags, target=column.name, task=task, positive=positive)


def _giveaways(table: Table, tags: Tags) -> tuple[dict[str, str], dict[str, str]]:
    """The columns that must not be used by default, and those that are only suspect, each with the reason."""
    if tags.target is None:
        return {}, {}
    target, continuous = table[tags.target], tags.task == "regression"
    found: dict[str, str] = {}
    suspects: dict[str, str] = {}
    if continuous or target.distinct <= MOST_CLASSES:
        found, suspects = remembered(
            target,
            "giveaways",
            (tags.task, list(table)),
            lambda: (find_giveaways(table, target, continuous), find_near_giveaways(table, target, continuous)),
        )
    made_from_target: list[str] = []
    for derivation in tags.derived:
        if {column.name for column in map(table.find, derivation.sources) if column} & {tags.target, *made_from_target}:
            made_from_target.append(derivation.name)
    # A smooth series is told by its dates, and that is no leak. The verdict says when the days elapsed carry weight.
    clocks = {tags.time, *(column.name for column in table if continuous and column.kind == "date")}
    found, suspects = ({name: why for name, why in each.items() if name not in clocks} for each in (found, suspects))
    found |= dict.fromkeys(made_from_target, "It is made from the target.")
    return found, {name: why for name, why in suspects.items() if name not in found}


def _giveaway_notes(giveaways: dict[str, str], suspects: dict[str, str], tags: Tags) -> list[Note]:
    in_use = tags.having(*INPUT_ROLES, "time")
    notes = [
        note(About.GIVEAWAY_IN_USE if name in in_use else About.GIVEAWAY_IGNORED, name, why=why)
        for name, why in giveaways.items()
    ]
    return notes + [note(About.NEAR_GIVEAWAY, name, why=why) for name, why in suspects.items() if name in in_use]


def _target_notes(table: Table, tags: Tags) -> list[Note]:
    if tags.target is None:
        return []
    column = table[tags.target]
    if tags.task == "regression":
        missing, rare = column.missing, []
    elif column.distinct > MOST_CLASSES:
        return []
    else:
        missing, counts = int(column.classes.counts[-1]), zip(column.classes.names, column.classes.counts, strict=False)
        rare = [name for name, count in counts if count < 5 and (tags.task != "binary" or name == tags.positive)]
    notes = [note(About.NO_TARGET, column.name, rows=missing)] if missing else []
    return [*notes, note(About.RARE_CLASSES, column.name, classes=rare)] if rare else notes


def _spelling_notes(table: Table, tags: Tags) -> list[Note]:
    """A numeric column with few values may be codes, and then 1.1 and 1.10 would be wrong to join."""
    few = [name for name in tags.having("numeric") if table[name].distinct <= MOST_CLASSES]
    spellings = {name: table[name].number_spellings for name in (*tags.having("nominal", "ordinal"), *few)}
    return [note(About.NUMBER_SPELLINGS, name, groups=groups) for name, groups in spellings.items() if groups]
