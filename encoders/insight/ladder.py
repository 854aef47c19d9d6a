"""From a guess to boosting, a rung at a time: what each step up in effort gains."""

from dataclasses import dataclass
from typing import Literal

from encoders.insight.default_set import BEST_MIX, NATIVE_BOOSTING
from encoders.insight.findings import awaited
from encoders.insight.verdict import CONSTANT, NO_CATEGORICALS, RankedResult, Verdict

Step = Literal["guess", "numbers", "one_hot", "best_plain", "recommended", "best_mix", "boosting"]


@dataclass(frozen=True, eq=False)
class Rung:
    step: Step
    place: RankedResult | None  # None while it has no result
    gain: float | None  # over the rung before; positive is better
    recommended: bool
    stands_out: bool  # it gains more than the margin


def ladder(verdict: Verdict) -> list[Rung]:
    """A candidate stands on one rung only, and a table without numeric columns has no rung for them."""
    numbers, chosen = verdict.place(NO_CATEGORICALS), verdict.recommended
    best_plain, best_mix = next(iter(verdict.plain), None), verdict.place(BEST_MIX)
    one_hot = verdict.place("one_hot")
    steps: dict[Step, RankedResult | None] = {
        "guess": verdict.place(CONSTANT),
        "numbers": numbers if numbers and numbers.result.width else None,
        "one_hot": one_hot,
        "best_plain": None if best_plain is one_hot else best_plain,
        "recommended": None if chosen in (one_hot, best_plain, best_mix) else chosen,
        "best_mix": best_mix,
        "boosting": verdict.place(NATIVE_BOOSTING),
    }
    to_come = [{BEST_MIX: "best_mix", NATIVE_BOOSTING: "boosting"}[name] for name in awaited(verdict)]
    rungs: list[Rung] = []
    below: RankedResult | None = None
    for step, place in steps.items():
        if place or step in to_come:
            gain = verdict.contrast(below, place).gap if below and place else None
            stands_out = gain is not None and gain > verdict.margin
            rungs.append(Rung(step, place, gain, recommended=place is chosen, stands_out=stands_out))
            below = place or below
    return rungs
