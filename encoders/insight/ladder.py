"""From a guess to boosting, a rung at a time: what each step up in effort gains."""

from dataclasses import dataclass
from typing import Literal

from encoders.insight.default_set import BEST_MIX, NATIVE_BOOSTING
from encoders.insight.findings import absent
from encoders.insight.verdict import CONSTANT, NO_CATEGORICALS, RankedResult, Verdict

RungName = Literal["guess", "numbers", "one_hot", "best_plain", "recommended", "best_mix", "boosting"]


@dataclass(frozen=True, eq=False)
class Rung:
    step: RungName
    place: RankedResult | None  # None while it has no result
    gain: float | None  # over the rung before; positive is better
    recommended: bool


def ladder(verdict: Verdict) -> list[Rung]:
    """A candidate stands on one rung only, and a table without numeric columns has no rung for them.

    One-hot stands for the best plain encoder too, unless that leads it by more than the margin.
    """
    numbers, chosen = verdict.place(NO_CATEGORICALS), verdict.recommended
    best_plain, best_mix = next(iter(verdict.plain), None), verdict.place(BEST_MIX)
    one_hot = verdict.place("one_hot")
    if one_hot and best_plain and verdict.contrast(one_hot, best_plain).gap <= verdict.margin:
        best_plain = None
    steps: dict[RungName, RankedResult | None] = {
        "guess": verdict.place(CONSTANT),
        "numbers": numbers if numbers and numbers.result.width else None,
        "one_hot": one_hot,
        "best_plain": best_plain,
        "recommended": None if chosen in (one_hot, best_plain, best_mix) else chosen,
        "best_mix": best_mix,
        "boosting": verdict.place(NATIVE_BOOSTING),
    }
    last_steps = {BEST_MIX: "best_mix", NATIVE_BOOSTING: "boosting"}
    to_come = [last_steps[name] for name, why in absent(verdict.comparison).items() if why == "awaited"]
    rungs: list[Rung] = []
    below: RankedResult | None = None
    for step, place in steps.items():
        if place or step in to_come:
            gain = verdict.contrast(below, place).gap if below and place else None
            rungs.append(Rung(step, place, gain, recommended=place is chosen))
            below = place or below
    return rungs
