"""Find the few columns that together predict the target, or one of its classes, nearly perfectly.

Three quick models (linear, linear in logarithms, and a tree) each rank the columns on a sample of the rows. The
leading few columns are then scored alone, out of fold. Sums, products and thresholds all show this way.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from encoders.arrays import Floats, Ints
from encoders.table.dataset import Dataset, Feature, Target

_ROWS, _FEWEST_CASES, _FEW_COLUMNS, _MOST_CLASSES = 3_000, 20, 4, 12
EXACT, _MOST_TERMS = 0.9995, 12  # the R² that only a formula reaches, which may have more terms than a few
_NEARLY_PERFECT_R2, _NEARLY_PERFECT_AUC = 0.98, 0.99


@dataclass(frozen=True)
class Suspects:
    columns: tuple[str, ...]
    score: float  # of these columns alone: R², or ROC AUC
    settled_class: str | None = None  # among several, the one that they tell from the rest


def find_suspects(dataset: Dataset) -> Suspects | None:
    """Return the fewest columns that predict nearly perfectly, or nothing if no few columns do."""
    target, names = dataset.required_target, [*dataset.number_names, *(each.name for each in dataset.features)]
    found = []
    for settled_class, outcome in _outcomes(target) if names else ():
        is_amount = target.task == "regression"
        rows = _sample(outcome, is_amount)
        y = outcome[rows]
        numbers = [_filled(each[rows]) for each in dataset.numbers]
        X = np.column_stack([*numbers, *(_level_means(each, rows, y) for each in dataset.features)])
        for places, score in _few_that_suffice(X, y, is_amount):
            found.append(Suspects(tuple(names[place] for place in places), score, settled_class))
    return min(found, key=lambda each: (len(each.columns), -each.score), default=None)


def _outcomes(target: Target) -> list[tuple[str | None, Floats]]:
    """Return the amounts, or a flag for each of the largest classes, as far as they have enough rows."""
    if target.task == "regression":
        return [(None, target.values)] if len(target.values) >= 2 * _FEWEST_CASES else []
    flags = sorted(zip(target.column_names, target.columns, strict=True), key=lambda each: -each[1].sum())
    enough = [(name, flag) for name, flag in flags if _FEWEST_CASES <= flag.sum() <= len(flag) - _FEWEST_CASES]
    return [(name or None, flag) for name, flag in enough[:_MOST_CLASSES]]


def _sample(outcome: Floats, is_amount: bool) -> Ints:
    """Return rows drawn at random, with as many of a rare class as there are."""
    shuffled = np.random.default_rng(0).permutation(len(outcome))
    if is_amount:
        return shuffled[:_ROWS]
    return np.concatenate([shuffled[outcome[shuffled] == flag][: _ROWS // 2] for flag in (0, 1)])


def _filled(numbers: Floats) -> Floats:
    """Return the numbers with zero for the missing ones, as in a sum."""
    return np.clip(np.nan_to_num(numbers), -1e30, 1e30)  # a tree works in single precision


def _folds(rows: int) -> list[tuple[Ints, Ints]]:
    fold_of = np.arange(rows) % 3  # the sample is shuffled
    return [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(3)]


def _level_means(feature: Feature, rows: Ints, y: Floats) -> Floats:
    """Return for each row the mean outcome of its level in the other folds."""
    codes, means = feature.codes[rows], np.empty(len(rows))
    for train, test in _folds(len(rows)):
        totals, counts = (np.bincount(codes[train], weights, feature.size) for weights in (y[train], None))
        means[test] = ((totals + y.mean()) / (counts + 1))[codes[test]]
    return _filled(means)


def _few_that_suffice(X: Floats, y: Floats, is_amount: bool) -> Iterator[tuple[Ints, float]]:
    """Yield for each quick model the fewest of its leading columns that are nearly perfect, with their score."""
    from sklearn.linear_model import Ridge  # scikit-learn is slow to import, and most tables never get here
    from sklearn.metrics import r2_score, roc_auc_score
    from sklearn.model_selection import cross_val_predict
    from sklearn.tree import DecisionTreeRegressor

    measure, enough = (r2_score, _NEARLY_PERFECT_R2) if is_amount else (roc_auc_score, _NEARLY_PERFECT_AUC)
    tree = DecisionTreeRegressor(min_samples_leaf=2 if is_amount else 5, max_depth=12, random_state=0)
    attempts: list[tuple[Any, Floats, Floats, Callable[[Floats], Floats]]] = [
        (Ridge(1e-6), _standardised(X), y, np.asarray),
        (tree, X, y, np.asarray),
    ]
    logarithms = _standardised(np.log(np.where(X > 0, X, 1)))
    is_positive = y.min() > 0
    attempts.append((Ridge(1e-6), logarithms, np.log(y) if is_positive else y, np.exp if is_positive else np.asarray))
    for model, inputs, learned, undo in attempts:
        model.fit(inputs, learned)
        leading = np.argsort(-(model.feature_importances_ if model is tree else np.abs(model.coef_)))
        for count in range(1, min(_MOST_TERMS if is_amount and model is not tree else _FEW_COLUMNS, len(leading)) + 1):
            predicted = cross_val_predict(model, inputs[:, leading[:count]], learned, cv=_folds(len(y)))
            score = float(measure(y, undo(np.minimum(predicted, 2 * abs(learned).max()))))
            if score >= (enough if count <= _FEW_COLUMNS else EXACT):
                yield np.sort(leading[:count]), score
                break


def _standardised(X: Floats) -> Floats:
    return (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
