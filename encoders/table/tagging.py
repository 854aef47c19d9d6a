"""Complete the user's choices with suggestions, and check them against the table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from encoders.memo import remembered
from encoders.messages import InputError, quote, quoted, unknown
from encoders.notes import About, Note, note
from encoders.table import doubting
from encoders.table.arranging import arranged, automatic_derivations, ordered_levels
from encoders.table.column import Column, Table
from encoders.table.copies import duplicate_note
from encoders.table.dataset import Dataset, build_dataset, holds_numbers
from encoders.table.dates import day_name
from encoders.table.matching import spelled_as
from encoders.table.missing import placeholder_doubts, without_placeholders
from encoders.table.suggesting.giveaway import Giveaway, find_giveaways
from encoders.table.suggesting.roles import MOST_CLASSES, Suggestion, suggestion_for
from encoders.table.suggesting.target import TargetGuess, suggest_positive, suggest_target, suggest_task
from encoders.table.tags import INPUT_ROLES, Choice, Role, Tags

CHOSEN = "It is tagged so."  # by the person, a settings file or a sample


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
    parts: dict[str, str]  # each column that a date or a number with codes brought, and its source

    @property
    def all_notes(self) -> list[Note]:
        """All that is said about the table before any work on it: how it was read, then how it was tagged."""
        return [*self.table.notes, *self.notes]

    @cached_property
    def dataset(self) -> Dataset:
        return replace(build_dataset(self.table, self.tags), unused=self.unused)

    @property
    def unused(self) -> dict[str, str]:
        """The columns that no model sees, in whole or through a column made from them, each with the reason."""
        seen = set(self.tags.having(*INPUT_ROLES, "target"))
        for column in reversed(list(self.table)):
            if column.derivation and column.name in seen:
                seen.update(column.derivation.derivation.sources)
        return {name: self._why_unused(name) for name in self.source.columns if name not in seen}

    def _why_unused(self, name: str) -> str:
        if name == self.tags.group:
            return "It keeps groups together."
        if name in self.parts.values() and self.tags.roles[name] == "time":
            return "Its parts are switched off."
        is_new_input = suggestion_for(self.table, self.table[name]).role in (*INPUT_ROLES, "time")
        if is_new_input and not self.tags.dates_and_text and name != self.tags.time:
            return "The settings leave it out."
        return self.reasons[name]


def tag_table(source: Table, choices: Tags, guess_target: bool = True) -> TaggedTable:
    """Return the table with every choice that the user left out suggested, and what is to be said about it."""
    table = arranged(source, choices)
    choices = tags = _in_the_tables_names(table, choices)

    guess = None
    if guess_target and choices.target is None:
        guess = suggest_target(table.only(source.columns), choices.roles)
    notes = [*remembered(source, "repeats", None, partial(duplicate_note, source))]
    if target := guess.name if guess else choices.target:
        outcome, emptied = without_placeholders(table[target], table.options.missing_placeholders)
        table.columns[outcome.name] = outcome
        tags, notes = _with_target(outcome, choices), notes + emptied

    parts = {each.name: each.sources[0] for each in automatic_derivations(source, choices)}
    giveaways = _giveaways(table.only(name for name in table.columns if name not in parts or name == tags.target), tags)
    suggestions = {column.name: suggestion_for(table, column, choices.dates_and_text) for column in table}
    settled = {name: _role_of(name, each, tags, giveaways.get(name), guess) for name, each in suggestions.items()}
    for part in _unused_parts(table, parts, settled, tags):
        del table.columns[part], settled[part], parts[part]
    tags = _with_orders(table, replace(tags, roles={name: each.role for name, each in settled.items()}))

    notes += [
        *doubting.target_doubts(table, guess, tags, choices),
        *doubting.leak_doubts(giveaways, suggestions, tags, choices),
        *doubting.order_doubts(tags),
        *doubting.odd_number_doubts(source, table, tags, choices),
        *doubting.word_doubts(source, tags, choices),
        *_target_notes(table, tags),
        *placeholder_doubts(table),
        *(
            note(About.PLACEHOLDER_DATES, each.name, dates=list(map(day_name, each.missing_codes)))
            for each in table
            if each.kind == "date" and each.missing_codes
        ),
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
        reasons={name: each.reason for name, each in settled.items()},
        notes=tuple(notes),
        target_is_suggested=guess is not None,
        ids=tuple(ids),
        unsure=tuple(name for name, each in settled.items() if each.unsure),
        parts=parts,
    )


def _unused_parts(table: Table, parts: dict[str, str], settled: dict[str, Suggestion], tags: Tags) -> list[str]:
    """Return the parts whose date or number is not in use as such, unless something else needs them."""
    needed = {tags.target, tags.group, tags.time, *(name for each in tags.derived for name in each.sources)}

    def is_brought(part: Column, role: Role) -> bool:
        return role == "numeric" and part.distinct > 1 if part.made_by == "code" else role == "time"

    return [
        name for name, owner in parts.items() if name not in needed and not is_brought(table[name], settled[owner].role)
    ]


def _role_of(
    name: str, suggestion: Suggestion, choices: Tags, giveaway: Giveaway | None, guess: TargetGuess | None
) -> Suggestion:
    """Return the role that holds. The user has the last word; where they agree, the suggestion's reason stands."""
    if name == choices.target:
        return Suggestion("target", guess.reason if guess else "Chosen as the target.")
    if name == choices.time:
        suggestion = Suggestion("time", "It orders the rows in time.")
    if giveaway and giveaway.is_certain:
        suggestion = Suggestion("ignore", giveaway.reason)
    if name not in choices.roles:
        return suggestion
    role = choices.roles[name]
    return Suggestion(role, suggestion.reason if role == suggestion.role else CHOSEN)


def _with_orders(table: Table, tags: Tags) -> Tags:
    """Return the tags with the whole order of every ordinal column, and of no other."""
    orders, unranked = {}, {}
    for name in tags.having("ordinal"):
        orders[name], unranked[name] = ordered_levels(table[name], tags.orders.get(name), tags.unranked.get(name))
    return replace(tags, orders=orders, unranked=unranked)


def _in_the_tables_names(table: Table, choices: Tags) -> Tags:
    """Return the choices with names spelled as in the table. A column with an order is ordinal by default."""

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
        missing_codes=renamed(choices.missing_codes),
        group=choices.group and table[choices.group].name,
        time=choices.time and table[choices.time].name,
    )


def _with_target(column: Column, tags: Tags) -> Tags:
    task = tags.task or ("binary" if tags.positive else suggest_task(column)[0])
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


def _giveaways(table: Table, tags: Tags) -> dict[str, Giveaway]:
    if tags.target is None:
        return {}
    target, continuous = table[tags.target], tags.task == "regression"
    found: dict[str, Giveaway] = {}
    if continuous or target.distinct <= MOST_CLASSES:
        find = partial(find_giveaways, table, target, continuous)
        found = remembered(target, "giveaways", (tags.task, list(table)), find)
    made_from_target: list[str] = []
    for derivation in tags.derived:
        if {column.name for column in map(table.find, derivation.sources) if column} & {tags.target, *made_from_target}:
            made_from_target.append(derivation.name)
    # A smooth series is told by its dates, and that is no leak. The verdict says when the days elapsed carry weight.
    clocks = {tags.time, *(column.name for column in table if continuous and column.kind == "date")}
    found = {name: giveaway for name, giveaway in found.items() if name not in clocks}
    return found | dict.fromkeys(made_from_target, Giveaway("It is made from the target."))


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
    # A numeric column with few values may be codes, and then 1.1 and 1.10 would be wrong to join.
    few = [name for name in tags.having("numeric") if table[name].distinct <= MOST_CLASSES]
    spellings = {name: table[name].number_spellings for name in (*tags.having("nominal", "ordinal"), *few)}
    return [note(About.NUMBER_SPELLINGS, name, groups=groups) for name, groups in spellings.items() if groups]
