"""The options of a scorecard: the scale of its points, and what the short mix may hold."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from encoders.messages import InputError, quote, require
from encoders.options import Name, check_fields, option

Direction = Literal["up", "down"]


@dataclass(frozen=True)
class PointScale:
    """A lender's "600 points at odds of 50 to 1, and 20 more double the odds"."""

    base_points: int = option(
        500, "Base points", "The points that stand for the base odds.", bounds=(0, 10_000), tasks=("binary",)
    )
    base_odds: float = option(
        1.0,
        "Base odds",
        "The odds, to 1, of the class that high points speak for.",
        bounds=(0.001, 10_000),
        tasks=("binary",),
    )
    points_to_double: int = option(
        20, "Points to double", "This many points double the odds.", bounds=(1, 1_000), tasks=("binary", "multiclass")
    )
    reverse_points: bool = option(
        False,
        "Reverse the points",
        "Let high points speak against the positive class, as a credit score does against a default.",
        tasks=("binary",),
    )

    def __post_init__(self) -> None:
        check_fields(self)

    @property
    def per_point(self) -> float:
        """The change in log odds that one point stands for."""
        return math.log(2) / self.points_to_double * (-1 if self.reverse_points else 1)

    @property
    def at_even_odds(self) -> int:
        """A whole number, so that whole points stay whole."""
        return round(self.base_points - self.points_to_double * math.log2(self.base_odds))


@dataclass(frozen=True)
class ShortMixOptions:
    short_columns: int = option(8, "Most columns", "The most columns in short_mix, which is then used.", bounds=(1, 16))
    force_in: tuple[Name, ...] = option((), "Always use", "The columns that short_mix must use.")
    force_out: tuple[Name, ...] = option((), "Never use", "The columns that short_mix must not use.")
    directions: dict[str, Direction] = option(
        {},
        "Directions",
        "By numeric or ordinal column, whether short_mix's prediction goes up or down as the column rises.",
        tasks=("binary", "regression"),
    )

    def __post_init__(self) -> None:
        check_fields(self)
        for name in set(self.force_in) & set(self.force_out):
            raise InputError(f"{quote(name)} is forced both in and out. Choose one.")
        require(
            len(set(self.force_in)) <= self.short_columns,
            f"More columns are forced in than the {self.short_columns} that the short mix may have. Allow more.",
        )

    def among(self, columns: Collection[str], ordered: Collection[str]) -> "ShortMixOptions":
        """Return the options without those that a change of tags has made impossible."""
        force_in, force_out = (
            tuple(name for name in each if name in columns) for each in (self.force_in, self.force_out)
        )
        directions = {name: way for name, way in self.directions.items() if name in ordered}
        return ShortMixOptions(self.short_columns, force_in, force_out, directions)
