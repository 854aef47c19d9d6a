"""What each column is for."""

from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from encoders.options import Name, option

Choice = TypeVar("Choice")
Role = Literal["nominal", "ordinal", "numeric", "text", "time", "target", "ignore"]
Task = Literal["binary", "multiclass", "regression"]
INPUT_ROLES: tuple[Role, ...] = ("nominal", "ordinal", "numeric", "text")  # the columns that models see
DerivationKind = Literal[
    "prefix", "weekday", "month", "hour", "day_of_year", "elapsed", "bins", "code", "joint", "highest_index"
]
DATE_PARTS: dict[DerivationKind, str] = {
    "hour": "hour",
    "weekday": "weekday",
    "month": "month",
    "day_of_year": "day of year",
    "elapsed": "days elapsed",
}


@dataclass(frozen=True)
class Derivation:
    """A column made from others. `size` is the number of characters or of bins."""

    name: Name
    kind: DerivationKind
    sources: tuple[Name, ...]
    size: int = 1


@dataclass(frozen=True)
class FittedDerivation:
    """A derivation with what it learned from the training table."""

    derivation: Derivation
    edges: tuple[float, ...] = ()  # of bins; or for the days elapsed, the first and last day
    rankings: tuple[tuple[str, ...], ...] = ()  # each source's levels, lowest first, for the highest index
    codes: tuple[float, ...] = ()  # the missing codes that each get a level


@dataclass(frozen=True)
class Tags:
    """The user's choices. Whatever is left out gets suggested by `tag_table`."""

    target: Name | None = option(None, "Target", "The column to predict.")
    positive: Name | None = option(None, "Positive class", "The class that counts as positive.")
    task: Task | None = option(None, "Task", "Whether the target holds two classes, several classes or amounts.")
    roles: dict[str, Role] = option({}, "Roles", "By column, its role.")
    orders: dict[str, tuple[Name, ...]] = option({}, "Orders", "By ordinal column, its ranked levels, lowest first.")
    unranked: dict[str, tuple[Name, ...]] = option({}, "Unranked", "By ordinal column, its levels without a rank.")
    merges: dict[str, dict[str, Name]] = option({}, "Merges", "By column, each level that counts as another.")
    missing_codes: dict[str, tuple[float, ...]] = option(
        {}, "Codes for missing", "By column, the numbers that mean a missing value."
    )
    sorted_by_target: tuple[str, ...] = ()  # the columns whose order has seen the target
    derived: tuple[Derivation, ...] = option((), "Derived columns", "Columns to make from others.")
    group: Name | None = option(None, "Groups", "Rows that share this column's value stay on one side of every split.")
    time: Name | None = option(None, "Time", "Models train on the past and are tested on the future, by this column.")
    dates_and_text: bool = option(
        True, "Use dates and text", "Dates bring their parts, and free text and tick boxes are suggested as inputs."
    )

    def with_roles(self, roles: dict[str, Role]) -> "Tags":
        return replace(self, roles=self.roles | roles)

    def with_order(self, name: str, order: tuple[str, ...], unranked: tuple[str, ...] = ()) -> "Tags":
        tags = self.with_roles({name: "ordinal"})
        return replace(tags, orders=self.orders | {name: order}, unranked=self.unranked | {name: unranked})

    def with_merges(self, name: str, merges: dict[str, str]) -> "Tags":
        return replace(self, merges=self.merges | {name: merges} if merges else _without(self.merges, name))

    def without(self, name: str) -> "Tags":
        """Return the tags without this column's role, order and merges."""
        return replace(self.without_order(name).with_merges(name, {}), roles=_without(self.roles, name))

    def without_order(self, name: str) -> "Tags":
        roles = _without(self.roles, name) if self.roles.get(name) == "ordinal" else self.roles
        return replace(self, roles=roles, orders=_without(self.orders, name), unranked=_without(self.unranked, name))

    def having(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]


def _without(by_column: dict[str, Choice], name: str) -> dict[str, Choice]:
    return {column: choice for column, choice in by_column.items() if column != name}
