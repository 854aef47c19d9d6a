"""What drives the target: the columns by what the model loses without each, and the encoder that tested best."""

from dataclasses import dataclass

import numpy as np

from encoders.experiment.metrics import Metric
from encoders.experiment.models.threads import one_thread
from encoders.experiment.settings import Settings
from encoders.insight.default_set import looks_like_free_text
from encoders.insight.profiles import Profile, in_ranges, profile
from encoders.insight.refits import Change, Refits
from encoders.methods.mix import LEFT_OUT
from encoders.table.dataset import Dataset, Feature
from encoders.table.tags import Task

MOST_COLUMNS, MOST_COLUMNS_TRIED = 100, 15  # those with the largest part in the model's output
TRIFLE = 0.0005  # a change that the scores' three decimals do not show


@dataclass(frozen=True, eq=False)
class ColumnImportance:
    name: str
    levels: int | None  # None for a number
    without: Change | None  # None for the faintest columns of a very wide table
    tried: dict[str, Change]  # other encoders for this column alone
    profile: Profile

    @property
    def loss(self) -> float:
        return -self.without.gain if self.without else np.nan

    @property
    def matters(self) -> bool:
        return bool(self.without and self.without.high < 0 and self.loss >= TRIFLE)

    @property
    def options(self) -> dict[str, Change]:
        return self.tried | ({LEFT_OUT: self.without} if self.without else {})

    @property
    def encoder(self) -> str | None:
        """The best tested. To count as better than one-hot, a gain must pass its own standard error."""
        if self.levels is None:
            return None
        gains = {name: each.gain for name, each in self.options.items() if each.gain > max(each.error, TRIFLE)}
        return max(gains, key=lambda name: gains[name], default="one_hot")


@dataclass(frozen=True, eq=False)
class Importance:
    target: str
    task: Task
    metric: Metric
    score: float  # with every column
    rows: int
    split: str
    columns: tuple[ColumnImportance, ...]  # the largest loss first

    @property
    def mattering(self) -> list[ColumnImportance]:
        return [column for column in self.columns if column.matters]


def rank_columns(dataset: Dataset, settings: Settings, try_encoders: bool = True) -> Importance:
    target, features = dataset.required_target, {feature.name: feature for feature in dataset.features}
    ranges = {name: in_ranges(name, values) for name, values in zip(dataset.number_names, dataset.numbers, strict=True)}
    with one_thread():
        refits = Refits(dataset, settings)
        names = sorted([*features, *ranges], key=lambda name: -sum(fold.influence(name) for fold in refits.folds))
        without = {name: refits.change({name: LEFT_OUT}) for name in names[:MOST_COLUMNS]}
        worth_trying = [name for name in names if name in features and _alternatives(features[name])]
        tried = {
            name: {encoder: refits.change({name: encoder}) for encoder in _alternatives(features[name])}
            for name in worth_trying[: MOST_COLUMNS_TRIED if try_encoders else 0]
        }
    levels = {name: len(feature.levels) for name, feature in features.items()}
    columns = [
        ColumnImportance(name, levels.get(name), without.get(name), tried.get(name, {}), profile(column, target))
        for name, column in (features | ranges).items()
    ]
    columns.sort(key=lambda column: np.inf if np.isnan(column.loss) else -column.loss)
    return Importance(target.name, target.task, refits.metric, refits.score, refits.rows, refits.split, tuple(columns))


def _alternatives(feature: Feature) -> list[str]:
    """One of each kind. With two levels, every encoder gives the same model."""
    if len(feature.levels) <= 2:
        return []
    by_order = ["ordinal", "thermometer"] if feature.ranked else ["count"]
    return ["m_estimate", *by_order, *(["string"] if looks_like_free_text(feature) else [])]
