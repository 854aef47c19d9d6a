"""Everything that decides the scores, and what decides how they are judged."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from encoders.checking import check_fields
from encoders.experiment.models import Model
from encoders.messages import require
from encoders.methods.catalogue import entry
from encoders.methods.entry import Value
from encoders.methods.mix import catalogue_entries
from encoders.methods.own import check_transformer
from encoders.methods.training import LevelOptions

Scaling = Literal["as_is", "min_max", "z_score", "sigmoid"]
Imputation = Literal["median", "mean", "most_frequent"]

SCALINGS: dict[Scaling, str] = {
    "as_is": "As is",
    "min_max": "Min-max",
    "z_score": "Z-score",
    "sigmoid": "Sigmoid",
}
IMPUTATIONS: dict[Imputation, str] = {"median": "Median", "mean": "Mean", "most_frequent": "Most frequent"}


@dataclass(frozen=True)
class Split:
    folds: int = 5
    repeats: int = 3
    holdout: float | None = None  # the share tested in a single split, instead of folds
    gap: float = 0.0  # under a time split: days, or the time column's own unit, left out before each test
    keep_copies_together: bool = True

    def __post_init__(self) -> None:
        check_fields(self)
        require(2 <= self.folds <= 50, "Folds must be from 2 to 50.")
        require(1 <= self.repeats <= 100, "Repeats must be from 1 to 100.")
        require(
            self.holdout is None or 0 < self.holdout < 1,
            "The hold-out must be a share between 0 and 1, such as 0.2.",
        )
        require(0 <= self.gap < math.inf, "The gap must be zero or more.")


@dataclass(frozen=True)
class Settings:
    encoders: tuple[str, ...] = ("default",)  # catalogue ids, sets, or mixes such as "best_mix"
    parameters: dict[str, dict[str, Value]] = field(default_factory=dict)
    mix: dict[str, str] = field(default_factory=dict)  # for "my_mix"; other columns get one-hot
    overrules: dict[str, dict[str, bool]] = field(default_factory=dict)  # for "rule_mix"
    levels: LevelOptions = field(default_factory=LevelOptions)
    model: Model = field(default_factory=Model)
    scaling: Scaling = "min_max"
    imputation: Imputation = "median"
    split: Split = field(default_factory=Split)
    seed: int = 0
    own_encoders: dict[str, Any] = field(default_factory=dict)  # a caller's names, each for a transformer or an id

    def __post_init__(self) -> None:
        check_fields(self)
        require(0 <= self.seed < 2**32, "The seed must be a whole number from 0 to 4,294,967,295.")
        for encoder, chosen in self.parameters.items():
            entry(encoder).parameter_values(chosen)
        catalogue_entries(self.mix)
        for name, own in self.own_encoders.items():
            if not isinstance(own, str):
                check_transformer(name, own)


@dataclass(frozen=True)
class Judging:
    """Changing these never needs training."""

    metric: str | None = None
    margin: float | None = None
    threshold: float = 0.5  # the costs set it, where one is given
    miss_cost: float | None = None  # where only one cost is given, the other is 1
    false_alarm_cost: float | None = None

    def __post_init__(self) -> None:
        check_fields(self)
        require(self.margin is None or 0 <= self.margin < math.inf, "The margin must be zero or more.")
        if self.costs:
            false_alarm, miss = self.costs
            require(all(0 < cost < math.inf for cost in self.costs), "A cost must be above zero.")
            break_even = min(max(false_alarm / (false_alarm + miss), 0.001), 0.99)
            object.__setattr__(self, "threshold", round(break_even, 3 if break_even < 0.1 else 2))
        digits = 3 if self.threshold < 0.1 else 2
        require(
            0 < self.threshold < 1 and math.isclose(round(self.threshold, digits), self.threshold),
            "The threshold must lie between 0 and 1, in steps of 0.01, or of 0.001 below 0.1.",
        )

    @property
    def costs(self) -> tuple[float, float] | None:
        """Of a false alarm, and of a miss."""
        false_alarm, miss = (1 if cost is None else cost for cost in (self.false_alarm_cost, self.miss_cost))
        return None if self.false_alarm_cost is None and self.miss_cost is None else (false_alarm, miss)

    def changed(self, **changes: Any) -> "Judging":
        """A threshold and costs displace each other."""
        costs = {name: changes[name] for name in ("miss_cost", "false_alarm_cost") if name in changes}
        if "threshold" in changes:
            require(
                all(cost is None for cost in costs.values()), "Give a threshold or the costs that set it, not both."
            )
            return replace(Judging(self.metric, self.margin), **changes)
        return replace(self, **changes, threshold=Judging.threshold if costs and self.costs else self.threshold)
