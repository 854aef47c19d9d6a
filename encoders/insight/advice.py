"""The 17-encoder study's method for each categorical column: a permutation test, and its rule's encoder."""

from dataclasses import dataclass

import numpy as np

from encoders.experiment.comparison import Problem
from encoders.experiment.settings import Settings
from encoders.insight.alternatives import Change, gains_over_one_hot
from encoders.insight.association import Association, associations
from encoders.insight.candidates import candidate
from encoders.insight.rule import Overrules, Recommendation, recommend_column, recommend_columns
from encoders.methods.training import Training
from encoders.table.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Advice:
    association: Association
    recommendation: Recommendation

    @property
    def column(self) -> str:
        return self.association.column


def advise(dataset: Dataset, settings: Settings) -> list[Advice]:
    picked = recommendations(dataset, settings)
    return [Advice(*pair) for pair in zip(associations(dataset, settings.seed), picked, strict=True)]


def recommendations(dataset: Dataset, settings: Settings) -> list[Recommendation]:
    for name in settings.overrules:
        dataset.feature(name)
    return recommend_columns(_all_rows(dataset, settings), settings.overrules)


def _all_rows(dataset: Dataset, settings: Settings) -> Training:
    return Training(dataset, np.arange(dataset.rows), settings.seed, settings.levels)


def answered(dataset: Dataset, settings: Settings, column: str, question: str, answer: bool) -> Overrules:
    """The overrules once the user has given this answer. One that the data give anyway is no overrule."""
    training = _all_rows(dataset, settings)
    answers = {**settings.overrules.get(column, {}), question: answer}
    kept = recommend_column(training.column(column), training, answers).overrules
    return {name: each for name, each in (settings.overrules | {column: kept}).items() if each}


def rule_gap(dataset: Dataset, settings: Settings) -> Change | Problem:
    """Return what the rule's encoders gain over one-hot on held-out rows, or why they cannot be used."""
    return gains_over_one_hot(dataset, settings, [candidate("rule_mix", settings)])[0]
