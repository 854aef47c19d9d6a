"""The encoders that suit a table, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from encoders.methods.catalogue import expand
from encoders.table.dataset import Dataset, Feature

DEFAULT = "default"  # the encoders that suit the table, then the best mix and the boosting reference
SUITED = "suited"  # those encoders alone
BEST_MIX, SHORT_MIX = "best_mix", "short_mix"
NATIVE_BOOSTING, NATIVE_LIGHTGBM = "native_boosting", "native_lightgbm"
# One-hot's title where no column is categorical, without and with free text.
PLAIN_NUMBERS, PLAIN_COLUMNS = "Plain numbers", "Plain columns"

ALWAYS = ("label", "ordinal", "one_hot", "binary", "count", "target", "m_estimate")
MANY_LEVELS = 30
_NAMES_READ = 500


@dataclass(frozen=True)
class Suited:
    """An encoder that only some tables call for, and the columns here that do."""

    encoder: Literal["string", "thermometer", "hashing"]
    columns: tuple[str, ...]


def looks_like_free_text(feature: Feature) -> bool:
    """Many names, made of words that recur: job titles or open answers, but not codes or countries."""
    if feature.ranked or len(feature.levels) <= MANY_LEVELS:
        return False
    names = feature.levels[:: max(len(feature.levels) // _NAMES_READ, 1)]
    words = [{word for word in name.casefold().split() if word.isalpha() and len(word) > 2} for name in names]
    distinct, counts = np.unique([word for each in words for word in each], return_counts=True)
    recurring = set(distinct[counts > 1])
    return sum(bool(each & recurring) for each in words) > len(names) / 2


def suited_to(dataset: Dataset) -> list[Suited]:
    def columns(holds: list[bool]) -> tuple[str, ...]:
        return tuple(feature.name for feature, held in zip(dataset.features, holds, strict=True) if held)

    return [
        Suited("string", columns([looks_like_free_text(feature) for feature in dataset.features])),
        Suited("thermometer", columns([feature.ranked > 2 for feature in dataset.features])),
        Suited("hashing", columns([len(feature.levels) > MANY_LEVELS for feature in dataset.features])),
    ]


def names_for(dataset: Dataset, names: Sequence[str]) -> tuple[str, ...]:
    """With every set replaced by its members for this table."""
    if not depends_on_table(names):
        return expand(names)
    suited = [*ALWAYS, *(each.encoder for each in suited_to(dataset) if each.columns)]
    if not dataset.features:
        suited = ["one_hot"]
    members = {SUITED: suited, DEFAULT: [*suited, BEST_MIX]}
    return expand(each for name in names for each in members.get(name, [name]))


def depends_on_table(names: Sequence[str]) -> bool:
    return DEFAULT in names or SUITED in names
