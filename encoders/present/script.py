"""A short Python script that rebuilds a pipeline. Users' text enters it only through `repr`."""

from dataclasses import MISSING, fields, is_dataclass, replace
from typing import Any

from encoders.experiment.metrics import metric_named
from encoders.insight.candidates import encoders_within
from encoders.lab.recipe import Recipe

_TEMPLATE = '''\
"""Rebuilds a pipeline from Encoder Lab, scores it on the same splits, and predicts new rows.

Install:  pip install .    in a copy of Encoder Lab; that brings pandas and scikit-learn too{extra}
Run:      python SCRIPT [FILE [NEW_FILE]] > predictions.csv
"""

import sys

import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline

from encoders import {names}
from encoders.present.downloads import frame_csv

reading = {reading}
tags = {tags}
settings = {settings}
data = prepare(sys.argv[1] if len(sys.argv) > 1 else {file}, reading, tags, settings)

encoder = TableEncoder({encoder})
# {about_model} Any scikit-learn model can take its place.
model = {estimator}(settings.model, seed=settings.seed)
pipeline = Pipeline([("encoder", encoder), ("model", model)])
params = {{f"{{step}}__{{name}}": values for step in {steps} for name, values in data.split_columns.items()}}

scorer = data.scorer({scoring})
scores = cross_val_score(pipeline, data.X, data.y, cv=data.folds, scoring=scorer, params=params, error_score="raise")
print(f"{title}: {{np.nanmean(scores):.6f}}", file=sys.stderr if len(sys.argv) > 2 else sys.stdout)

# From here on the pipeline takes raw rows: a path, or a frame with the file's columns in any order.{classes}
pipeline.fit(data.X, data.y, **params)
if len(sys.argv) > 2:
    try:  # as in `encoder-lab predict`, gross changes stop it unless you pass accept_changes=True
        predictions = data.model(pipeline{threshold}).predict(sys.argv[2])
    except InputError as reason:
        sys.exit(str(reason))
    sys.stdout.buffer.write(frame_csv(predictions))
'''
_LANGUAGE_MODEL = """
          pip install ".[language]", and fetch the model once with encoders.download_language_model"""


def _source(value: Any, used: set[str], indent: str = "") -> str:
    """Return `repr(value)` without the fields that have their default, and broken over lines where long."""
    inner = indent + "    "
    if is_dataclass(value):
        used.add(type(value).__name__)
        opening, closing, items = f"{type(value).__name__}(", ")", []
        for each in fields(value):
            default = each.default if each.default_factory is MISSING else each.default_factory()
            if getattr(value, each.name) != default:
                items.append(f"{each.name}={_source(getattr(value, each.name), used, inner)}")
    elif isinstance(value, dict):
        opening, closing, items = (
            "{",
            "}",
            [f"{key!r}: {_source(item, used, inner)}" for key, item in value.items()],
        )
    elif isinstance(value, tuple) and any(map(is_dataclass, value)):
        opening, closing, items = "[", "]", [_source(item, used, inner) for item in value]
    else:
        return repr(value)
    line = f"{opening}{', '.join(items)}{closing}"
    return line if len(line) < 80 else opening + "".join(f"\n{inner}{item}," for item in items) + f"\n{indent}{closing}"


def script(file: str, recipe: Recipe, encoder: str) -> str:
    """Return the script's source. `recipe.tags` must be complete."""
    settings, task = replace(recipe.settings, encoders=(encoder,)), recipe.tags.task or "binary"
    estimator = "Regressor" if task == "regression" else "Classifier"
    used = {"InputError", "TableEncoder", "prepare", estimator}
    parts = {"reading": recipe.reading, "tags": recipe.tags, "settings": settings}
    sources = {name: _source(part, used) for name, part in parts.items()}

    within = encoders_within(encoder, settings)
    arguments = [repr(encoder), "schema=data.schema", "task=data.task", "settings=data.settings", "sparse_output=True"]
    if "leave_one_out" in within and settings.model.entry.linear:
        arguments.append("for_linear_model=True")
    metric, threshold = metric_named(task, recipe.judging.metric), recipe.judging.threshold
    at_threshold = "" if threshold == 0.5 else f", threshold={threshold!r}"
    return _TEMPLATE.format(
        names=", ".join(sorted(used)),
        extra=_LANGUAGE_MODEL if "language_model" in within else "",
        file=repr(file),
        encoder=", ".join(arguments),
        estimator=estimator,
        about_model=settings.model.entry.in_script.format(estimator=estimator),
        steps='["encoder", "model"]' if settings.model.c == "auto" else '["encoder"]',
        scoring=f"{metric.id!r}{at_threshold}",
        title=metric.title.replace("²", "2"),
        classes="" if task == "regression" else "\n# Its classes are numbered as in data.classes.",
        threshold=at_threshold,
        **sources,
    )
