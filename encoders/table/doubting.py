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
from encoders.table.suggesting.odd_numbers import find_codes, find_wild_cell, words_among_numbers
from encoders.table.suggesting.roles import Suggestion
from encoders.table.suggesting.target import TargetGuess, suggest_task
from encoders.table.tags import Tags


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


def cell_doubts(source: Table, table: Table, tags: Tags, chosen: Tags) -> Iterator[Doubt]:
    """Yield the doubts on the cells of the file's columns that are in use."""
    for column in source:
        name, role = column.name, tags.roles[column.name]
        is_amount = role == "numeric" or (role == "target" and tags.task == "regression")
        if is_amount and (row := find_wild_cell(table[name])) is not None:
            yield _wild_cell_doubt(table[name], row, int(source.lines[row]), chosen)
        if role == "nominal" and name not in chosen.roles and (words := words_among_numbers(column)):
            answers = (
                Answer("categories", {"nominal": [name]}),
                Answer("numbers, and the words are missing", {"numeric": [name]}),
            )
            yield doubt(DoubtKind.WORDS_AMONG_NUMBERS, [name], *answers, words=list(words), cells=sum(words.values()))


def code_doubts(source: Table, table: Table, tags: Tags, chosen: Tags) -> Iterator[Doubt]:
    """Yield one doubt for all the columns that have the same codes, treated alike."""
    alike: dict[tuple[tuple[float, ...], bool, bool], list[Column]] = defaultdict(list)
    for column in source:
        missing = table[column.name].missing_codes
        codes = missing or (find_codes(column) if tags.roles[column.name] in ("numeric", "target") else ())
        if codes and np.isin(column.values, codes).any():
            alike[codes, bool(missing), column.name in chosen.missing_codes].append(column)
    for (codes, are_missing, is_chosen), columns in alike.items():
        names = [column.name for column in columns]
        yes = Answer("yes, it is missing", {"missing_codes": chosen.missing_codes | dict.fromkeys(names, codes)})
        no = Answer("no, it is a real value", {"missing_codes": chosen.missing_codes | dict.fromkeys(names, ())})
        assumed, other = (yes, no) if are_missing else (no, yes)
        asked = doubt(DoubtKind.MISSING_CODE, names, Answer(assumed.label), other, **_where(source, columns, codes))
        yield replace(asked, matters=False, severity="info") if is_chosen else asked


def _where(source: Table, columns: list[Column], codes: tuple[float, ...]) -> dict[str, Any]:
    lines = np.concatenate([source.lines[np.isin(each.values, codes)[each.codes]] for each in columns])
    others = np.concatenate([each.values[~np.isin(each.values, codes)] for each in columns])
    return {"codes": list(map(number_name, codes)), "cells": len(lines), "line": int(lines.min()), **_span(others)}


def _wild_cell_doubt(column: Column, row: int, line: int, chosen: Tags) -> Doubt:
    value = float(column.values[column.codes[row]])
    codes = chosen.missing_codes | {column.name: (*column.missing_codes, value)}
    answers = Answer("yes, keep it"), Answer("no, treat it as missing", {"missing_codes": codes})
    others = _span(column.values[column.values != value])
    return doubt(DoubtKind.WILD_CELL, [column.name], *answers, value=value, line=line, **others)


def _span(values: Floats) -> dict[str, Any]:
    return {"low": float(np.fmin.reduce(values, initial=np.nan)), "high": float(np.fmax.reduce(values, initial=np.nan))}
