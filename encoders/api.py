"""Encoder Lab for notebooks.

Each function takes a path, or a pandas, Polars or Arrow table, and options named as the fields of `ReadOptions`,
`Tags`, `Settings`, `Model`, `Split`, `LevelOptions` and `Judging`; also `nominal`, `ordinal`, `numeric`, `ignore`,
and `settings` for a saved file. Whatever is not given is suggested. A `DataWarning` says when values were changed.
`allow_download=True` agrees to fetching the language model from Hugging Face, if it is needed and absent.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from encoders.experiment.metrics import metric_named
from encoders.insight import advice
from encoders.insight import coefficients as wald
from encoders.notes import warn
from encoders.present import tables
from encoders.present.analysis import Analysis
from encoders.table.new_rows import read_new_rows
from encoders.table.reading import Data, file_bytes
from encoders.table.tagging import TaggedTable
from encoders.work import comparing
from encoders.work.comparing import Varied, finish_run, plan_run
from encoders.work.encoded import encode_table, whole_table_training
from encoders.work.fitted import FittedModel, fit_model
from encoders.work.jobs.run import Run
from encoders.work.language import read_names
from encoders.work.model_file import model_from_bytes
from encoders.work.opening import open_table, opening_notes
from encoders.work.recipe import Recipe


def analyse(
    tagged: TaggedTable,
    recipe: Recipe,
    jobs: int | None = None,
    cluster: str | None = None,
    report: Callable[[Run], None] = lambda _: None,
) -> Analysis:
    metric_named(tagged.dataset.labelled.task, recipe.judging.metric)  # refuse a wrong name before the work
    return Analysis(tagged, recipe, finish_run(plan_run(tagged.dataset, recipe.settings), jobs, cluster, report))


def compare(
    data: Data,
    target: str | None = None,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    allow_download: bool = False,
    **options: Any,
) -> Analysis:
    """Train and score each encoder on the same splits. The result has a `table`, a `verdict` and `charts`."""
    tagged, recipe = _open(data, target, options)
    read_names(tagged.dataset, recipe.settings, recipe.settings.encoders, allow_download=allow_download)
    return analyse(tagged, recipe, jobs, cluster)


def compare_across(
    data: Data,
    target: str | None = None,
    across: Varied = "models",
    *,
    jobs: int | None = None,
    allow_download: bool = False,
    **options: Any,
) -> dict[str, Analysis]:
    """One comparison for each model, or for each scaling."""
    tagged, recipe = _open(data, target, options)
    read_names(tagged.dataset, recipe.settings, recipe.settings.encoders, allow_download=allow_download)
    return comparing.across(
        recipe.settings,
        across,
        tagged.dataset.labelled.task,
        lambda settings: analyse(tagged, replace(recipe, settings=settings), jobs),
    )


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
    allow_download: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """The encoded table, unscaled; or `apply_to`, through the schema and the codebooks of `data`."""
    tagged, recipe = _open(data, target, options | {"guess_target": False})
    read_names(tagged.dataset, recipe.settings, [encoder], allow_download=allow_download)
    encoded = encode_table(tagged, recipe.settings, encoder, keep_ignored)
    warn(encoded.notes)
    if apply_to is not None:
        encoded = encoded.for_new_rows(read_new_rows(apply_to, encoded.schema))
        warn(encoded.notes)
    frame, source = pa.concat_tables(encoded.batches()).to_pandas(), data if apply_to is None else apply_to
    return frame.set_axis(source.index) if isinstance(source, pd.DataFrame) else frame


def fit(
    data: Data, target: str | None = None, encoder: str = "one_hot", *, allow_download: bool = False, **options: Any
) -> FittedModel:
    """Train one encoder or mix and a model on every row. The result can `predict`, `check` and `save`."""
    tagged, recipe = _open(data, target, options)
    read_names(tagged.dataset, recipe.settings, [encoder], allow_download=allow_download)
    model = fit_model(tagged, recipe, encoder)
    return replace(model, notes=tuple(dict.fromkeys([*opening_notes(tagged), *model.notes])))


def load(path: str | Path) -> FittedModel:
    """Open a model file. Nothing in it is run."""
    return model_from_bytes(file_bytes(path))


def _open(data: Data, target: str | None, options: dict[str, Any]) -> tuple[TaggedTable, Recipe]:
    tagged, recipe = open_table(data, **options) if target is None else open_table(data, target=target, **options)
    warn([*opening_notes(tagged), *tagged.dataset.notes], stacklevel=4)
    return tagged, recipe
