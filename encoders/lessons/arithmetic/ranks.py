"""Accounts of the encoders that work from a level's rank. As in the formulas, [a = b] is 1 if it holds, else 0."""

import numpy as np

from encoders.lessons.arithmetic.row import Account, Row, first_terms, number


def _ranked(row: Row) -> str:
    order = " < ".join(row.column.names)
    return f"The order is {order}, so {row.level} has rank r = {row.rank} of k = {row.k} levels."


def _label(row: Row) -> list[str]:
    met = list(dict.fromkeys(row.column.names[rank] for rank in row.column.ranks))
    return [
        f"Reading down the table, the levels appear as {', '.join(met)}.",
        f"{row.level} is number {met.index(row.level) + 1}, and codes count from 0: {met.index(row.level) + 1} − 1",
    ]


def _ordinal(row: Row) -> list[str]:
    return [_ranked(row), f"The code is the number of levels below it: {row.rank}"]


def _backward_difference(row: Row) -> list[str]:
    terms = first_terms(f"{j}/{row.k}" if row.rank >= j else f"{j}/{row.k} − 1" for j in range(1, row.k))
    return [_ranked(row), f"Column j holds j/k once r reaches j, and j/k − 1 before: {terms}"]


def _helmert(row: Row) -> list[str]:
    terms = first_terms(f"{j}×[{row.rank} = {j}] − [{row.rank} < {j}]" for j in range(1, row.k))
    return [_ranked(row), f"Column j holds j if r is j, and −1 if r is below j: {terms}"]


def _polynomial(row: Row) -> list[str]:
    middle = (row.k - 1) / 2
    length = number(((np.arange(row.k) - middle) ** 2).sum())
    return [
        _ranked(row),
        "Each higher degree is r², r³, … with the lower ones taken out.",
        f"Linear, the centred ranks scaled to length 1: ({row.rank} − {number(middle)}) / √{length}",
    ]


def _thermometer(row: Row) -> list[str]:
    return [_ranked(row), f"Flag j is on once r reaches j: {first_terms(f'[{row.rank} ≥ {j}]' for j in range(row.k))}"]


def _cyclic(row: Row) -> list[str]:
    terms = (f"{name[:3]}(2π × {name[4:]} × {row.rank}/{row.k})" for name in row.book.suffixes)
    return [_ranked(row), f"Once round the circle is 2π, and this level stands r/k of the way: {first_terms(terms)}"]


def _one_hot(row: Row) -> list[str]:
    return [_ranked(row), f"Flag j is on if r is j: {first_terms(f'[{row.rank} = {j}]' for j in range(row.k))}"]


def _dummy(row: Row) -> list[str]:
    terms = first_terms(f"[{row.rank} = {j}]" for j in range(1, row.k))
    return [_ranked(row), f"Rank 0 has no flag, and flag j is on if r is j: {terms}"]


def _effect(row: Row) -> list[str]:
    terms = first_terms(f"[{row.rank} = {j}] − [{row.rank} = 0]" for j in range(1, row.k))
    return [_ranked(row), f"Flag j is on if r is j, and rank 0 is −1 throughout: {terms}"]


def _digits(row: Row, base: int) -> list[str]:
    value = row.rank + 1 if row.parameters["count_from_one"] else row.rank
    powers = [base**place for place in reversed(range(len(row.values)))]
    digits = [value // power % base for power in powers]
    spelled = " + ".join(f"{digit}×{power}" for digit, power in zip(digits, powers, strict=True))
    return [_ranked(row), f"In base {base}: {spelled} = {value}", f"The digits: {first_terms(map(str, digits))}"]


def _gray(row: Row) -> list[str]:
    bits, shifted = (f"{value:0{len(row.values)}b}" for value in (row.rank, row.rank // 2))
    terms = first_terms(f"{one} XOR {other}" for one, other in zip(bits, shifted, strict=True))
    return [_ranked(row), f"In bits r is {bits}, and shifted right it is {shifted}.", f"Bit by bit: {terms}"]


ACCOUNTS: dict[str, Account] = {
    "label": _label,
    "ordinal": _ordinal,
    "backward_difference": _backward_difference,
    "helmert": _helmert,
    "polynomial": _polynomial,
    "thermometer": _thermometer,
    "cyclic": _cyclic,
    "one_hot": _one_hot,
    "dummy": _dummy,
    "effect": _effect,
    "binary": lambda row: _digits(row, 2),
    "base_n": lambda row: _digits(row, row.parameters["base"]),
    "gray": _gray,
}
