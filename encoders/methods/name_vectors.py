"""A language model's vectors for a table's level names. They depend on no row, so they serve every fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from encoders.arrays import Floats
from encoders.methods.embedding import load_model
from encoders.methods.training import POOLED
from encoders.table.dataset import Feature

NAMES_PER_STEP = 250  # about half a second


@dataclass(frozen=True, eq=False)
class NameVectors:
    digest: str  # of the model's weights
    row_of: dict[str, int]
    table: Floats

    def of(self, names: Sequence[str]) -> Floats:
        return self.table[[self.row_of[name] for name in names]].astype(float)


def steps_to_embed(features: Sequence[Feature], model: str) -> list[list[str]]:
    """The distinct names of the columns that have no vectors yet, in short lists."""
    waiting = [feature for feature in features if (NameVectors, model) not in feature.memo]
    names = list(dict.fromkeys(name for feature in waiting for name in (*feature.labels, POOLED)))
    return [names[start : start + NAMES_PER_STEP] for start in range(0, len(names), NAMES_PER_STEP)]


def embed_step(names: Sequence[str], model: str) -> NameVectors:
    loaded = load_model(model)
    row_of = {name: row for row, name in enumerate(names)}
    return NameVectors(loaded.digest, row_of, loaded.embed(names).astype(np.float32))


def keep_vectors(features: Sequence[Feature], model: str, steps: Sequence[NameVectors]) -> None:
    """They stay with the columns, and so travel to the workers with the table."""
    if steps:
        names = (name for step in steps for name in step.row_of)
        row_of = {name: row for row, name in enumerate(names)}
        whole = NameVectors(steps[0].digest, row_of, np.vstack([step.table for step in steps]))
        for feature in features:
            feature.memo.setdefault((NameVectors, model), whole)


def embed_columns(features: Sequence[Feature], model: str, report: Callable[[float], None] = lambda _: None) -> None:
    steps, done = steps_to_embed(features, model), []
    for names in steps:
        done.append(embed_step(names, model))
        report(len(done) / len(steps))
    keep_vectors(features, model, done)


def name_vectors(feature: Feature, model: str) -> NameVectors:
    embed_columns([feature], model)
    return feature.memo[NameVectors, model]
