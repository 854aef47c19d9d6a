"""For each categorical column: the evidence that it matters, and the encoder that the rule picks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from encoders.experiment.settings import Settings
from encoders.insight.association import Association, associations
from encoders.insight.rule import Recommendation, recommend_columns
from encoders.methods.training import Training
from encoders.table.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Advice:
    association: Association
    recommendation: Recommendation

    @property
    def column(self) -> str:
        return self.association.column


def advise(dataset: Dataset, settings: Settings, tested: Sequence[Association] | None = None) -> list[Advice]:
    """`tested` saves repeating the shuffles when only an answer to the rule has changed."""
    training = Training(dataset, np.arange(dataset.rows), settings.seed, settings.levels)
    for name in settings.overrules:
        dataset.feature(name)
    tested = associations(dataset, settings.seed) if tested is None else tested
    return [Advice(*pair) for pair in zip(tested, recommend_columns(training, settings.overrules), strict=True)]
