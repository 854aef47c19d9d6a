"""The doubts that tagging raises: on the target, on columns that give it away, and on odd cells."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from encoders.arrays import Floats
from encoders.doubts import Answer, Doubt, DoubtKind, doubt
from encoders.messages import quote
from encoders.table.column import Column, Table
from encoders.table.numbers import number_name
from encoders.table.suggesting.giveaway import Giveaway
from encoders.table.suggesting.odd_numbers import odd_numbers, words_among_numbers
from encoders.table.suggesting.roles import Suggestion
from encoders.table.suggesting.target import TargetGuess, suggest_task
from encoders.table.tags import Tags

_MISSING_OR_REAL = ("yes, it is missing", "no, it is a real value")


def target_doubts(table: Table, guess: TargetGuess | None, tags: Tags, chosen: Tags) -> Iterator[Doubt]:
    if guess and guess.rivals:
        answers = [Answer(quote(name), {"target": name}) for name in (guess.name, *guess.rivals)]
        yield doubt(DoubtKind.TARGET, [guess.name], *answers, why=guess.reason)
    if tags.target and not (chosen.task or chosen.positive) and suggest_task(table[tags.target])[1]:
        target = table[tags.target]
        amounts, classes = Answer("amounts", {"task": "regression"}), Answer("classes", {"task": "multiclass"})
        answers = [amounts, classes] if tags.task == "regression" else [classes, amounts]
        yield doubt(DoubtKind.TASK, [target.name], *answers, count=target.distinct, **_span(target.values))


def leak_doubts(
    giveaways: dict[str, Giveaway], suggestions: dict[str, Suggestion], tags: Tags, chosen: Tags
) -> Iterator[Doubt]:
    """Yield a doubt on each giveaway that is in use, or that would be if it were not for the target."""
    for name, giveaway in giveaways.items():
        role = chosen.roles.get(name, suggestions[name].role)
        if role == "ignore" or name == tags.target:
            continue
        ignored = Answer("no, leave it out", {"ignore": [name]})
        if tags.roles[name] == "ignore":
            used: dict[str, Any] = {"roles": chosen.roles | {name: role}} if role == "time" else {role: [name]}
            yield doubt(DoubtKind.LEAK, [name], ignored, Answer("yes, use it", used), why=giveaway.reason)
        else:
            why = f"{giveaway.reason} If it is not known, scores look better than they are."
            yield doubt(DoubtKind.LEAK, [name], Answer("yes, use it"), ignored, why=why)


def order_doubts(tags: Tags) -> Iterator[Doubt]:
    for name in tags.sorted_by_target:
        if name in tags.orders:
            answers = Answer("yes, keep the order"), Answer("no, make it nominal", {"nominal": [name]})
            yield doubt(DoubtKind.ORDER_FROM_TARGET, [name], *answers)


def word_doubts(source: Table, tags: Tags, chosen: Tags) -> Iterator[Doubt]:
    for column in source:
        name = column.name
        if tags.roles[name] == "nominal" and name not in chosen.roles and (words := words_among_numbers(column)):
            categories = Answer("categories", {"nominal": [name]})
            numbers = Answer("numbers, and the words are missing", {"numeric": [name]})
            facts: dict[str, Any] = {"words": list(words), "cells": sum(words.values())}
            yield doubt(DoubtKind.WORDS_AMONG_NUMBERS, [name], categories, numbers, **facts)


def odd_number_doubts(source: Table, table: Table, tags: Tags, chosen: Tags) -> Iterator[Doubt]:
    """Yield one doubt for all the columns that have the same codes or wild values, treated alike."""
    alike: dict[tuple[DoubtKind, tuple[float, ...], bool, bool], list[Column]] = defaultdict(list)
    for column in source:
        if tags.roles[column.name] not in ("numeric", "target") or column.kind == "date":
            continue
        odd, missing = odd_numbers(column), set(table[column.name].missing_codes)
        for kind, values in ((DoubtKind.MISSING_CODE, odd.codes), (DoubtKind.WILD_CELL, odd.wild)):
            are_missing, by_default = missing >= set(values), kind is DoubtKind.MISSING_CODE
            is_chosen = column.name in chosen.missing_codes and (by_default or are_missing)
            if values:
                alike[kind, values, are_missing, is_chosen].append(column)
    for (kind, values, are_missing, is_chosen), columns in alike.items():
        now = {column.name: set(table[column.name].missing_codes) for column in columns}
        switched = {
            name: tuple(sorted(codes - {*values} if are_missing else codes | {*values})) for name, codes in now.items()
        }
        assumed, other = _MISSING_OR_REAL if are_missing else _MISSING_OR_REAL[::-1]
        answers = Answer(assumed), Answer(other, {"missing_codes": chosen.missing_codes | switched})
        asked = doubt(kind, list(now), *answers, **_where(source, columns, values))
        yield replace(asked, matters=False, severity="info") if is_chosen else asked


def _where(source: Table, columns: list[Column], values: tuple[float, ...]) -> dict[str, Any]:
    lines = np.concatenate([source.lines[np.isin(each.values, values)[each.codes]] for each in columns])
    others = [
        each.values[~np.isin(each.values, [*odd_numbers(each).codes, *odd_numbers(each).wild])] for each in columns
    ]
    facts = {"values": list(map(number_name, values)), "cells": len(lines), "lines": np.unique(lines).tolist()}
    return facts | {"line": int(lines.min())} | _span(np.concatenate(others))


def _span(values: Floats) -> dict[str, Any]:
    return {"low": float(np.nanmin(values)), "high": float(np.nanmax(values))}
