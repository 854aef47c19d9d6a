"""What a model predicts, and its scores as the columns that users get."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from encoders.arrays import Floats
from encoders.experiment.settings import Judging
from encoders.messages import quote
from encoders.table.column import Column
from encoders.table.tags import Task

ClassType = Literal["automatic", "number", "text"]


@dataclass(frozen=True)
class Outcome:
    name: str
    task: Task
    classes: tuple[str, ...] = ()  # of two, the positive one is last
    threshold: float = 0.5
    class_type: ClassType = "automatic"
    promised: dict[str, float] = field(default_factory=dict)  # by metric, the held-out scores of a comparison
    label: str | None = None  # the user's name for the positive class, or for any other kind of target
    rows_name: str = "rows"

    def columns(self, scores: Floats) -> dict[str, Any]:
        """Return `prediction`, with `probability` for two classes or `probability_CLASS` for several."""
        if self.task == "regression":
            return {"prediction": scores}
        classes = self._typed_classes()
        if self.task == "binary":
            return {"prediction": classes.take((scores > self.threshold).astype(np.int8)), "probability": scores}
        chances = {f"probability_{name}": column for name, column in zip(self.classes, scores.T, strict=True)}
        return {"prediction": classes.take(scores.argmax(axis=1)), **chances}

    def judged(self, judging: Judging) -> "Outcome":
        """Return the outcome with the user's threshold and names."""
        return replace(
            self, threshold=judging.threshold, label=judging.outcome_name, rows_name=judging.rows_name or "rows"
        )

    @property
    def title(self) -> str:
        return quote(self.label or self.name)

    def rows(self, count: int) -> str:
        """Return a count in the user's words, such as "40 customers"."""
        return "1 row" if count == 1 else f"{count:,} {self.rows_name}"

    def having(self, index: int = 1) -> str:
        """Return the words that pick out a class's rows, such as "whose “paid” is “no”"."""
        if self.task == "binary" and self.label:
            return f"{'with' if index else 'without'} the outcome {self.title}"
        return f"whose {self.title} is {quote(self.classes[index])}"

    def quantity(self, output: int = 0) -> str:
        """Return what one of the model's outputs is, such as "chance that “paid” is “no”"."""
        if self.task == "regression":
            return f"predicted {self.title}"
        if self.task == "binary" and self.label:
            return f"chance of {self.title}"
        return f"chance that {self.title} is {quote(self.classes[1 if self.task == 'binary' else output])}"

    def _typed_classes(self) -> Any:
        """Return numbers and flags as such, so that predictions compare equal to a frame's target."""
        classes = self.classes
        if self.class_type == "text":
            return pa.array(classes, pa.large_string())
        if set(classes) == {"False", "True"}:
            return np.array([name == "True" for name in classes])
        if all(name.removeprefix("-").isdecimal() and len(name) < 16 and str(int(name)) == name for name in classes):
            return np.array([int(name) for name in classes])
        are_numbers = self.class_type == "number" and classes[0] != f"not {classes[1]}"  # one class against the rest
        return np.array(classes, float) if are_numbers else pa.array(classes, pa.large_string())


def class_type_of(target: Column) -> ClassType:
    """Return the type of the predicted classes. A frame's "1" was meant as text, and a file's may be a number."""
    if target.kind == "number":
        return "number"
    is_flag = set(target.classes.names) == {"False", "True"}
    return "text" if target.format.from_frame and not target.categorical and not is_flag else "automatic"
