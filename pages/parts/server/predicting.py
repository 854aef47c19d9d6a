"""What the Predict page remembers: the new rows, what was said about them, and a model that came as a file."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from encoders.model.fitted import FittedModel
    from encoders.table.options import ReadOptions
    from encoders.table.reading import File


@dataclass(frozen=True)
class Mappings:
    levels: dict[str, dict[str, str]] = field(default_factory=dict)  # per column, from a new value to a known one
    names: dict[str, str] = field(default_factory=dict)  # from a new column name to the known one

    def with_levels(self, column: str, pairs: dict[str, str]) -> "Mappings":
        return replace(self, levels=self.levels | {column: self.levels.get(column, {}) | pairs})


@dataclass
class Predicting:
    file: "File | None" = None
    reading: "ReadOptions | None" = None
    ids: tuple[str, ...] | None = None  # None until the user chooses
    accepted: tuple[str, ...] = ()  # the stops that the user has seen and overruled
    loaded: "tuple[str, FittedModel] | None" = None  # a model file's name and its model
    own_mappings: Mappings = field(default_factory=Mappings)  # for the table's model, and stored with the workspace
    loaded_mappings: Mappings = field(default_factory=Mappings)

    @property
    def mappings(self) -> Mappings:
        return self.loaded_mappings if self.loaded else self.own_mappings

    def map(self, mappings: Mappings) -> None:
        if self.loaded:
            self.loaded_mappings = mappings
        else:
            self.own_mappings = mappings

    def use_rows(self, file: "File | None") -> None:
        self.file, self.reading, self.ids, self.accepted = file, None, None, ()

    def use_model(self, loaded: "tuple[str, FittedModel] | None") -> None:
        self.loaded, self.loaded_mappings, self.accepted = loaded, Mappings(), ()
