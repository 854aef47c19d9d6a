"""What each column is for."""

from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

Choice = TypeVar("Choice")
Role = Literal["nominal", "ordinal", "numeric", "text", "time", "target", "ignore"]
Task = Literal["binary", "multiclass", "regression"]
INPUT_ROLES: tuple[Role, ...] = ("nominal", "ordinal", "numeric", "text")  # the columns that models see
DerivationKind = Literal[
    "prefix", "weekday", "month", "hour", "day_of_year", "elapsed", "bins", "joint", "highest_index"
]


@dataclass(frozen=True)
class Derivation:
    """A column made from others. `size` is the number of characters or of bins."""

    name: str
    kind: DerivationKind
    sources: tuple[str, ...]
    size: int = 1


@dataclass(frozen=True)
class FittedDerivation:
    """A derivation with what it learned from the training table."""

    derivation: Derivation
    edges: tuple[float, ...] = ()  # of bins; or the moment from which days elapse
    rankings: tuple[tuple[str, ...], ...] = ()  # each source's levels, lowest first, for the highest index


@dataclass(frozen=True)
class Tags:
    """The user's choices. Whatever is left out gets suggested by `tag_table`."""

    target: str | None = None
    positive: str | None = None
    task: Task | None = None
    roles: dict[str, Role] = field(default_factory=dict)
    orders: dict[str, tuple[str, ...]] = field(default_factory=dict)  # ranked levels, lowest first
    unranked: dict[str, tuple[str, ...]] = field(default_factory=dict)
    merges: dict[str, dict[str, str]] = field(default_factory=dict)  # per column, a level and the one that it joins
    derived: tuple[Derivation, ...] = ()
    group: str | None = None  # rows that share a value stay on one side of every split
    time: str | None = None  # models train on the past and are tested on the future
    dates_and_text: bool = True  # dates bring their parts, and free text and tick boxes are suggested as inputs

    def with_roles(self, roles: dict[str, Role]) -> "Tags":
        return replace(self, roles=self.roles | roles)

    def with_order(self, name: str, order: tuple[str, ...], unranked: tuple[str, ...] = ()) -> "Tags":
        tags = self.with_roles({name: "ordinal"})
        return replace(tags, orders=self.orders | {name: order}, unranked=self.unranked | {name: unranked})

    def with_merges(self, name: str, merges: dict[str, str]) -> "Tags":
        return replace(self, merges=self.merges | {name: merges} if merges else _without(self.merges, name))

    def without(self, name: str) -> "Tags":
        """Without this column's role, order and merges."""
        return replace(self.without_order(name).with_merges(name, {}), roles=_without(self.roles, name))

    def without_order(self, name: str) -> "Tags":
        roles = _without(self.roles, name) if self.roles.get(name) == "ordinal" else self.roles
        return replace(self, roles=roles, orders=_without(self.orders, name), unranked=_without(self.unranked, name))

    def having(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]


def _without(by_column: dict[str, Choice], name: str) -> dict[str, Choice]:
    return {column: choice for column, choice in by_column.items() if column != name}
