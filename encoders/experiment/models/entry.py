"""The form of a model's entry. Menus, the command line, the report and the script derive from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from encoders.experiment.models.trained import Trained
from encoders.methods.codebook import Candidate
from encoders.table.dataset import Dataset


def _fits_anywhere(dataset: Dataset) -> None:
    pass


@dataclass(frozen=True)
class ModelEntry:
    id: str
    title: str
    idea: str
    train: Callable[..., Trained]  # (design, training, loss, **parameters)
    parameters: tuple[str, ...] = ()  # the options of `Model` that it reads
    in_script: str = ""  # the generated script's remark on its model; {estimator} is Classifier or Regressor
    phrase: str | None = None  # inside a sentence, where that is not the title in lower case
    regression_title: str | None = None
    # "categories" are level numbers without an order, so they are never scaled.
    takes: Literal["numbers", "categories"] = "numbers"
    # A linear model is quick, has coefficients, fits in a model file, and may see raw leave-one-out values.
    linear: bool = False
    check: Callable[[Dataset], object] = _fits_anywhere  # raises if it cannot run here, or on this table
    baselines: tuple[Candidate, ...] = ()  # they join every comparison under this model

    def title_for(self, task: str | None) -> str:
        return self.regression_title if task == "regression" and self.regression_title else self.title
