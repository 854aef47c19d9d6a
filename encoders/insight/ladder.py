"""From a guess to boosting, a rung at a time: what each step up in effort gains."""

from dataclasses import dataclass
from typing import Literal

from encoders.insight.default_set import BEST_MIX, NATIVE_BOOSTING
from encoders.insight.findings import absent
from encoders.insight.verdict import CONSTANT, NO_CATEGORICALS, RankedResult, Verdict

RungName = Literal[
    "guess", "numbers", "one_hot", "best_plain", "recommended", "plain_choice", "mix", "best_mix", "boosting"
]


@dataclass(frozen=True, eq=False)
class Rung:
    step: RungName
    place: RankedResult | None  # None while it has no result
    gain: float | None  # over the rung before; positive is better
    recommended: bool


def ladder(verdict: Verdict) -> list[Rung]:
    """Return the rungs. Whatever the verdict sets against something else has one, and no candidate has two.

    One-hot stands for the best plain encoder too, unless that leads it by more than the margin.
    """
    numbers, one_hot, chosen = verdict.place(NO_CATEGORICALS), verdict.place("one_hot"), verdict.recommended
    best_plain = next(iter(verdict.plain), None)
    if one_hot and best_plain and verdict.contrast(one_hot, best_plain).gap <= verdict.margin:
        best_plain = None
    simple = [each for each in dict.fromkeys([verdict.plain_choice, chosen]) if each in verdict.plain]
    steps: list[tuple[RungName, RankedResult | None]] = [
        ("guess", verdict.place(CONSTANT)),
        ("numbers", numbers if numbers and numbers.result.width else None),
        ("one_hot", one_hot),
        *((_step(each, chosen, "plain_choice"), each) for each in simple if each not in (one_hot, best_plain)),
        ("best_plain", best_plain),
        *((_step(each, chosen, "mix"), each) for each in reversed(verdict.mixes) if each.result.id != BEST_MIX),
        ("best_mix", verdict.place(BEST_MIX)),
        ("boosting", verdict.place(NATIVE_BOOSTING)),
    ]
    last_steps = {BEST_MIX: "best_mix", NATIVE_BOOSTING: "boosting"}
    to_come = [last_steps[name] for name, why in absent(verdict.comparison).items() if why == "awaited"]
    rungs: list[Rung] = []
    below: RankedResult | None = None
    for step, place in steps:
        if place or step in to_come:
            gain = verdict.contrast(below, place).gap if below and place else None
            rungs.append(Rung(step, place, gain, recommended=place is chosen))
            below = place or below
    return rungs


def _step(place: RankedResult | None, recommended: RankedResult, otherwise: RungName) -> RungName:
    return "recommended" if place is recommended else otherwise
