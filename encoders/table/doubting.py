"""The doubts that tagging raises: on the target, on columns that give it away, and on odd cells."""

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
            used = {"roles": chosen.roles | {name: role}} if role == "time" else {role: [name]}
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
        codes = table[name].missing_codes or (find_codes(column) if role in ("numeric", "target") else ())
        if codes and np.isin(column.values, codes).any():
            yield _code_doubt(source, column, codes, bool(table[name].missing_codes), chosen)
        is_amount = role == "numeric" or (role == "target" and tags.task == "regression")
        if is_amount and (row := find_wild_cell(table[name])) is not None:
            yield _wild_cell_doubt(table[name], row, int(source.lines[row]), chosen)
        if role == "nominal" and name not in chosen.roles and (words := words_among_numbers(column)):
            answers = (
                Answer("categories", {"nominal": [name]}),
                Answer("numbers, and the words are missing", {"numeric": [name]}),
            )
            yield doubt(DoubtKind.WORDS_AMONG_NUMBERS, [name], *answers, words=list(words), cells=sum(words.values()))


def _code_doubt(source: Table, column: Column, codes: tuple[float, ...], are_missing: bool, chosen: Tags) -> Doubt:
    is_code = np.isin(column.values, codes)
    lines = source.lines[is_code[column.codes]]
    missing = Answer("yes, it is missing", {"missing_codes": chosen.missing_codes | {column.name: codes}})
    real = Answer("no, it is a real value", {"missing_codes": chosen.missing_codes | {column.name: ()}})
    answers = (Answer(missing.label), real) if are_missing else (Answer(real.label), missing)
    facts: dict[str, Any] = {"codes": list(map(number_name, codes)), "cells": len(lines), "line": int(lines[0])}
    facts |= _span(column.values[~is_code])
    asked = doubt(DoubtKind.MISSING_CODE, [column.name], *answers, **facts)
    return replace(asked, matters=False, severity="info") if column.name in chosen.missing_codes else asked


def _wild_cell_doubt(column: Column, row: int, line: int, chosen: Tags) -> Doubt:
    value = float(column.values[column.codes[row]])
    codes = chosen.missing_codes | {column.name: (*column.missing_codes, value)}
    answers = Answer("yes, keep it"), Answer("no, treat it as missing", {"missing_codes": codes})
    others = _span(column.values[column.values != value])
    return doubt(DoubtKind.WILD_CELL, [column.name], *answers, value=value, line=line, **others)


def _span(values: Floats) -> dict[str, Any]:
    return {"low": float(np.fmin.reduce(values, initial=np.nan)), "high": float(np.fmax.reduce(values, initial=np.nan))}
