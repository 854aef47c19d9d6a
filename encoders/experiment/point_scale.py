"""How a score is printed as points."""

import math
from dataclasses import dataclass

from encoders.messages import require
from encoders.options import check_fields


@dataclass(frozen=True)
class PointScale:
    """A lender's "600 points at odds of 50 to 1, and 20 more double the odds"."""

    base_points: int = 500
    base_odds: float = 1.0
    points_to_double: int = 20
    reverse_points: bool = False  # high points speak against the positive class

    def __post_init__(self) -> None:
        check_fields(self)
        require(0 < self.base_odds < math.inf, "The base odds must be above zero.")
        require(self.points_to_double >= 1, "The points that double the odds must be at least 1.")

    @property
    def per_point(self) -> float:
        """The change in log odds that one point stands for."""
        return math.log(2) / self.points_to_double * (-1 if self.reverse_points else 1)

    @property
    def at_even_odds(self) -> int:
        """A whole number, so that whole points stay whole."""
        return round(self.base_points - self.points_to_double * math.log2(self.base_odds))
