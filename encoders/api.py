"""Encoder Lab for notebooks. The command line and the dashboard rest on the same calls.

Each function takes a data frame or a path, and options named as the fields of `ReadOptions`, `Tags`,
`Settings`, `Model`, `Split`, `LevelOptions` and `Judging`; also `nominal`, `ordinal`, `numeric`,
`ignore`, and `settings` for a saved file. Whatever is not given is suggested.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from encoders.arrays import Floats, Ints
from encoders.experiment.metrics import metric_named
from encoders.experiment.settings import Settings
from encoders.experiment.splits import plan_splits
from encoders.insight import advice
from encoders.insight import coefficients as wald
from encoders.insight.candidates import Varied, start_run, variations
from encoders.present import tables
from encoders.present.analysis import Analysis
from encoders.table.options import ReadOptions
from encoders.table.tagging import TaggedTable, tag_table
from encoders.table.tags import Tags, Task
from encoders.work.encoded import encode_table, whole_table_training
from encoders.work.opening import Data, open_table, read
from encoders.work.recipe import Recipe


def analyse(
    tagged: TaggedTable,
    recipe: Recipe,
    jobs: int | None = None,
    cluster: str | None = None,
    report: Callable[[float], None] = lambda _: None,
) -> Analysis:
    metric_named(tagged.dataset.labelled.task, recipe.judging.metric)  # refuse a wrong name before the work
    return Analysis(tagged, recipe, start_run(tagged.dataset, recipe.settings, jobs, cluster).finish(report))


def compare(
    data: Data,
    target: str | None = None,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    **options: Any,
) -> Analysis:
    """Train and score each encoder on the same splits. The result has a `table`, a `verdict` and `charts`."""
    return analyse(*_open(data, target, options), jobs, cluster)


def compare_across(
    data: Data,
    target: str | None = None,
    across: Varied = "models",
    *,
    jobs: int | None = None,
    **options: Any,
) -> dict[str, Analysis]:
    """One comparison for each model, or for each scaling."""
    tagged, recipe = _open(data, target, options)
    varied = variations(recipe.settings, across, tagged.dataset.labelled.task)
    return {title: analyse(tagged, replace(recipe, settings=settings), jobs) for title, settings in varied.items()}


def advise(data: Data, target: str | None = None, **options: Any) -> pd.DataFrame:
    """For each categorical column: whether it relates to the target, and which encoder the rule picks."""
    tagged, recipe = _open(data, target, options)
    return tables.advice_table(advice.advise(tagged.dataset, recipe.settings))


def coefficients(data: Data, target: str | None = None, encoder: str = "dummy", **options: Any) -> pd.DataFrame:
    """Unpenalised logistic regression on all rows, with Wald tests."""
    tagged, recipe = _open(data, target, options)
    training = whole_table_training(tagged.dataset, recipe.settings)
    return tables.coefficients_table(wald.coefficients(training, recipe.settings, encoder))


def encode(
    data: Data,
    encoder: str,
    target: str | None = None,
    *,
    apply_to: Data | None = None,
    keep_ignored: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """The encoded table, unscaled; or `apply_to`, through the codebooks fitted on `data`."""
    tagged, recipe = _open(data, target, options | {"guess_target": False})
    encoded = encode_table(tagged, recipe.settings, encoder, keep_ignored)
    if apply_to is not None:
        encoded = encoded.for_table(read(apply_to, recipe.reading.for_second_file()))
    frame, source = pa.concat_tables(encoded.batches()).to_pandas(), data if apply_to is None else apply_to
    return frame.set_axis(source.index) if isinstance(source, pd.DataFrame) else frame


@dataclass(frozen=True, eq=False)
class Prepared:
    """A table in scikit-learn's terms, with the splits that a comparison would use."""

    X: pd.DataFrame
    y: Floats | Ints
    task: Task
    folds: list[tuple[Ints, Ints]]
    unranked: dict[str, tuple[str, ...]]
    split_columns: dict[str, Ints | Floats]  # `groups` or `times`, for the transformer's inner splits
    settings: Settings


def prepare(data: Data, reading: ReadOptions, tags: Tags, settings: Settings) -> Prepared:
    tagged = tag_table(read(data, reading), tags)
    plan = plan_splits(tagged.dataset, settings)
    dataset, target = plan.dataset, plan.dataset.labelled
    columns: dict[str, Ints | Floats | None] = {"groups": dataset.groups, "times": dataset.times}
    return Prepared(
        X=dataset.frame(),
        y=target.values if target.task == "regression" else target.values.astype(np.int64),
        task=target.task,
        folds=[(fold.train, fold.test) for fold in plan.folds],
        unranked=tagged.tags.unranked,
        split_columns={name: values for name, values in columns.items() if values is not None},
        # Copies were looked for in the whole table just now, and are among the groups if found.
        settings=replace(settings, split=replace(settings.split, keep_copies_together=False)),
    )


def _open(data: Data, target: str | None, options: dict[str, Any]) -> tuple[TaggedTable, Recipe]:
    return open_table(data, **options) if target is None else open_table(data, target=target, **options)
