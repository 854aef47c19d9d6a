"""Everything that decides the scores, and what decides how they are judged."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from encoders.experiment.card_options import PointScale, ShortMixOptions
from encoders.experiment.models import Model
from encoders.messages import require
from encoders.methods.catalogue import entry
from encoders.methods.entry import Value
from encoders.methods.mix import catalogue_entries
from encoders.methods.own import check_transformer
from encoders.methods.training import LevelOptions
from encoders.options import check_fields, option

Scaling = Literal["as_is", "min_max", "z_score", "sigmoid"]
Imputation = Literal["median", "mean", "most_frequent"]

SCALINGS: dict[Scaling, str] = {
    "as_is": "As is",
    "min_max": "Min-max",
    "z_score": "Z-score",
    "sigmoid": "Sigmoid",
}
IMPUTATIONS: dict[Imputation, str] = {"median": "Median", "mean": "Mean", "most_frequent": "Most frequent"}
_A_COST: dict[str, Any] = {"bounds": (0, math.inf), "ends": "()", "tasks": ("binary",)}


@dataclass(frozen=True)
class Split:
    folds: int | None = option(
        None,
        "Folds",
        "The rows are cut into this many parts, and each is tested once. By default 5, or fewer from 300,000 rows.",
        bounds=(2, 50),
    )
    repeats: int | None = option(
        None,
        "Repeats",
        "How often the rows are dealt into folds afresh. By default 3, or 1 from 4,000 rows.",
        bounds=(1, 100),
    )
    holdout: float | None = option(
        None, "Share held out", "Test on this share of the rows once, in place of folds.", bounds=(0, 1), ends="()"
    )
    gap: float = option(
        0.0,
        "Gap before each test",
        "Under a split by time: the days, or the column's own units, that are left out before each test.",
        bounds=(0, math.inf),
    )
    keep_copies_together: bool = option(
        True, "Keep copies of a row in one fold", "A model is never tested on a copy of a row that it learned from."
    )

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True)
class Settings:
    encoders: tuple[str, ...] = option(
        ("default",),
        "Encoders",
        "Ids such as one_hot, sets such as suited or all, mixes such as best_mix, or significant:ID. "
        "The default is those that suit the table, then the best mix and boosting.",
    )
    parameters: dict[str, dict[str, Value]] = option(
        {}, "Encoders' parameters", "By encoder, the values of its parameters, such as 4 for the base of base_n."
    )
    mix: dict[str, str] = option(
        {},
        "My mix",
        "By column, its encoder in my_mix, which is then used. Other columns get one_hot. "
        "A column may also have drop, a number may have curve, and a pair such as age*sex may have grid.",
    )
    overrules: dict[str, dict[str, bool]] = option(
        {}, "Answers to the rule", "By column, your own answers to the questions of rule_mix, which is then used."
    )
    use_language_model: bool = option(
        False,
        "Let the best mix use the language model",
        "The best mix then also tries what names and free text mean. Allowing the model's download turns this on.",
    )
    levels: LevelOptions = field(default_factory=LevelOptions)
    model: Model = field(default_factory=Model)
    short_mix: ShortMixOptions = field(default_factory=ShortMixOptions)
    point_scale: PointScale = field(default_factory=PointScale)
    scaling: Scaling = option("min_max", "Scaling", "How the model's columns are scaled.", titles=SCALINGS)
    imputation: Imputation = option(
        "median", "Fill missing numbers with", "What an empty cell of a numeric column counts as.", titles=IMPUTATIONS
    )
    split: Split = field(default_factory=Split)
    seed: int = option(0, "Seed", "It fixes the folds and every other random draw.", bounds=(0, 2**32 - 1))
    own_encoders: Any = field(default_factory=dict)  # a caller's names, each for a transformer or an id

    def __post_init__(self) -> None:
        check_fields(self)
        for encoder, chosen in self.parameters.items():
            entry(encoder).parameter_values(chosen)
        catalogue_entries(self.mix)
        for name, own in self.own_encoders.items():
            if not isinstance(own, str):
                check_transformer(name, own)


@dataclass(frozen=True)
class Judging:
    """Changing these never needs training."""

    metric: str | None = option(
        None, "Deciding metric", "By scikit-learn's name without neg_. The default is ROC AUC, or R² for amounts."
    )
    margin: float | None = option(None, "Margin", "Gaps smaller than this do not matter.", bounds=(0, math.inf))
    threshold: float = option(
        0.5, "Threshold", "A row is called positive above this chance.", bounds=(0, 1), ends="()", tasks=("binary",)
    )
    miss_cost: float | None = option(
        None, "Cost of a miss", "It sets the threshold, against a false alarm that costs 1 unless given.", **_A_COST
    )
    false_alarm_cost: float | None = option(
        None, "Cost of a false alarm", "It sets the threshold, against a miss that costs 1 unless given.", **_A_COST
    )
    outcome_name: str | None = option(
        None, "Name of the outcome", "What to call the positive class, such as cancels, or any other kind of target."
    )
    rows_name: str | None = option(None, "Name of the rows", "What to call the rows, in the plural, such as customers.")

    def __post_init__(self) -> None:
        check_fields(self)
        if self.costs:
            false_alarm, miss = self.costs
            break_even = min(max(false_alarm / (false_alarm + miss), 0.001), 0.99)
            object.__setattr__(self, "threshold", round(break_even, 3 if break_even < 0.1 else 2))
        digits = 3 if self.threshold < 0.1 else 2
        require(
            math.isclose(round(self.threshold, digits), self.threshold),
            "The threshold moves in steps of 0.01, or of 0.001 below 0.1.",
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
            return replace(replace(self, miss_cost=None, false_alarm_cost=None), **changes)
        return replace(self, **changes, threshold=Judging.threshold if costs and self.costs else self.threshold)
