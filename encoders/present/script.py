"""A short Python script that rebuilds a pipeline. Users' text enters it only through `repr`."""

from dataclasses import MISSING, fields, is_dataclass, replace
from typing import Any

from encoders.experiment.metrics import metric_named
from encoders.experiment.models import C_GRID, estimator
from encoders.experiment.settings import Model
from encoders.table.tags import Task
from encoders.work.recipe import Recipe

_TEMPLATE = '''\
"""Rebuilds a pipeline from Encoder Lab and scores it on the same splits. Usage: python SCRIPT [FILE]"""

import sys

from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline
{imports}

from encoders import {names}

reading = {reading}
tags = {tags}
settings = {settings}
data = prepare(sys.argv[1] if len(sys.argv) > 1 else {file}, reading, tags, settings)
{remark}
encoder = TableEncoder({encoder}, unranked=data.unranked, task=data.task, settings=data.settings{sparse})
pipeline = Pipeline([("encoder", encoder), ("model", {model})])
params = {{f"encoder__{{name}}": values for name, values in data.split_columns.items()}}

scores = cross_val_score(pipeline, data.X, data.y, cv=data.folds, scoring={scoring}, params=params, error_score="raise")
print(f"{title}: {{scores[scores == scores].mean():.6f}}")

pipeline.fit(data.X, data.y, **params)  # now ready for pipeline.predict(new_rows)
'''


def _source(value: Any, used: set[str], indent: str = "") -> str:
    """`repr`, without the fields that have their default, and broken over lines where long."""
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


def _model_source(model: Model, task: Task, seed: int) -> tuple[str, list[str]]:
    if model.kind != "logistic":
        learner = estimator(model, task, seed)
        name, source = type(learner).__name__, " ".join(repr(learner).split())
        imports = [f"from sklearn.{'neural_network' if model.kind == 'mlp' else 'ensemble'} import {name}"]
        if task != "regression":
            return source, imports
        imports += [
            "from sklearn.compose import TransformedTargetRegressor",
            "from sklearn.preprocessing import StandardScaler",
        ]
        return f"TransformedTargetRegressor({source}, transformer=StandardScaler())", imports
    c = 1.0 if model.c == "auto" else float(model.c)
    if task == "regression":
        name, grid, source = "Ridge", "alpha", f"Ridge(alpha={1 / c!r}, tol=1e-10)"
    else:
        value = "float('inf')" if model.c == "inf" else repr(c)
        value += ', class_weight="balanced"' * model.balance_classes
        name, grid, source = (
            "LogisticRegression",
            "C",
            f'LogisticRegression(C={value}, solver="newton-cg", tol=1e-10, max_iter=1000)',
        )
    imports = [f"from sklearn.linear_model import {name}"]
    if model.c != "auto":
        return source, imports
    scoring = "neg_mean_squared_error" if task == "regression" else "neg_log_loss"
    search = f"GridSearchCV({source}, {{{grid!r}: {list(C_GRID)}}}, scoring={scoring!r})"
    return search, [*imports, "from sklearn.model_selection import GridSearchCV"]


def script(file: str, recipe: Recipe, encoder: str) -> str:
    """`recipe.tags` must be complete."""
    settings, task = replace(recipe.settings, encoders=(encoder,)), recipe.tags.task or "binary"
    model, imports = _model_source(settings.model, task, settings.seed)
    used = {"TableEncoder", "prepare"}
    parts = {
        name: _source(part, used)
        for name, part in (("reading", recipe.reading), ("tags", recipe.tags), ("settings", settings))
    }
    remarks = []
    if settings.model.kind == "logistic" and "leave_one_out" in (
        encoder,
        *(settings.mix.values() if encoder == "my_mix" else ()),
    ):
        remarks.append(
            "# The transformer cross-fits leave-one-out, so the score can differ a little from the comparison's."
        )
    if settings.model.kind == "logistic" and settings.model.c == "auto":
        remarks.append(
            "# GridSearchCV tunes on its own inner folds, so the score can differ a little from the comparison's."
        )
    if settings.model.balance_classes and task != "regression" and settings.model.kind == "mlp":
        remarks.append("# The perceptron has no class_weight option: pass model__sample_weight to balance the classes.")
    metric = metric_named(task, None)
    return _TEMPLATE.format(
        imports="\n".join(sorted(imports)),
        names=", ".join(sorted(used)),
        file=repr(file),
        remark="".join(f"\n{remark}" for remark in remarks),
        encoder=repr(encoder),
        sparse=", sparse_output=True" * (settings.model.kind != "boosting"),
        model=model,
        scoring=repr(metric.id),
        title=metric.title.replace("²", "2"),
        **parts,
    )
