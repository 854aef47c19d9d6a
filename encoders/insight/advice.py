"""The 17-encoder study's method for each categorical column: a permutation test, and its rule's encoder."""

from dataclasses import dataclass

import numpy as np

from encoders.experiment.models.threads import one_thread
from encoders.experiment.settings import Settings
from encoders.insight.association import Association, associations
from encoders.insight.refits import Change, Refits
from encoders.insight.rule import Overrules, Recommendation, recommend_column, recommend_columns
from encoders.messages import NotApplicable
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


def rule_gap(dataset: Dataset, settings: Settings) -> Change | str:
    """The rule's encoders against one-hot on held-out rows, or the reason why they cannot be used."""
    with one_thread():
        refits, gains = Refits(dataset, settings), []
        for fold in refits.folds:
            picked = {each.column: each.encoder for each in recommend_columns(fold.training, settings.overrules)}
            try:
                gains.append(fold.gain(picked))
            except NotApplicable as reason:
                return str(reason)
    return refits.summed_up(gains)
