"""The form of a catalogue entry. Menus, lessons, the reference and the common tests derive from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from encoders.messages import InputError, unknown
from encoders.methods.codebook import LevelValues
from encoders.options import Option
from encoders.table.tags import Task

Family = Literal["order", "flags", "statistics", "learned", "text"]
Value = bool | int | float | str

FAMILIES = {
    "order": "Order and contrasts",
    "flags": "Flags and bit codes",
    "statistics": "Counts and target",
    "learned": "Learned vectors",
    "text": "Text",
    "mix": "Mixes",
    "own": "Your own",
    "baseline": "Baselines",
}


@dataclass(frozen=True)
class Encoder:
    id: str
    title: str
    family: Family
    function: Callable[..., LevelValues]  # (column, training, **parameters)
    idea: str
    formula: str  # LaTeX
    use: str
    avoid: str
    width_text: str = "1"
    width: Callable[..., int] = lambda k, **_: 1  # for k levels and the parameters; at most this, before flags
    parameters: tuple[Option, ...] = ()
    uses_target: bool = False
    tasks: tuple[Task, ...] = ("binary", "multiclass", "regression")
    needs_other_columns: bool = False
    sparse: bool = False
    slow: bool = False
    needs: str = ""  # beyond the usual installation

    @property
    def summary(self) -> str:
        return self.idea.split(". ")[0].rstrip(".") + "."

    def parameter_values(self, chosen: Mapping[str, Value]) -> dict[str, Any]:
        """Return the defaults, overridden by the checked choices."""
        known = {parameter.name: parameter for parameter in self.parameters}
        for name in chosen.keys() - known.keys():
            if not known:
                raise InputError(f"{self.title} has no parameters.")
            raise unknown(f"parameter of {self.title} called", name, known)
        return {name: each.checked(chosen[name]) if name in chosen else each.default for name, each in known.items()}
