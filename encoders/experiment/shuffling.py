"""What a trained model loses on held-out rows when a column is shuffled. Columns that overlap are shuffled together.

Shuffled alone, each of two twins would look dispensable, since the other one stands in for it.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from encoders.arrays import Floats, Ints
from encoders.experiment.comparison import Shuffled
from encoders.experiment.metrics import row_losses, score_predictions
from encoders.experiment.pipeline import Pipeline
from encoders.experiment.points import Points, points_of
from encoders.table.dataset import Dataset, Feature, Target

Columns = tuple[str, ...]

_OVERLAP = 0.8  # the mean correlation above which columns are ranked together
_ROWS_TO_CORRELATE, _PRIOR_ROWS = 4_000, 5
_FEWEST_ROWS = 1_000  # a smaller test fold is shuffled several times over
_MOST_ROWS = 20_000
# A model without points predicts afresh for every shuffle, so it gets fewer rows and only the most telling columns.
_MOST_ROWS_PREDICTED, _MOST_SHUFFLES_PREDICTED = 3_000, 100


def shuffle_columns(pipeline: Pipeline, test: Dataset, overlapping: list[Columns]) -> dict[Columns, Shuffled]:
    """Return the effect of shuffling each set of columns among the test rows."""
    points, seed = points_of(pipeline.preparation, pipeline.trained.predict), pipeline.training.seed
    test = test.sample(_MOST_ROWS if points else _MOST_ROWS_PREDICTED, seed)
    copies = max(_FEWEST_ROWS // test.rows, 1)
    units = np.tile(np.arange(test.rows) if test.groups is None else pd.factorize(test.groups)[0], copies)
    test = test.take(np.tile(np.arange(test.rows), copies))
    order = np.random.default_rng([seed, 8]).permutation(test.rows)
    predict = _by_points(points, test, order) if points else _by_predicting(pipeline, test, order)

    target = test.required_target

    def losses(predictions: Floats) -> Floats:
        if pipeline.training.target.is_logged:  # or the few largest amounts would be all the evidence
            return row_losses(target.logged(), np.log(np.maximum(predictions, np.finfo(float).tiny)))
        return row_losses(target, predictions)

    intact = predict(())
    intact_scores, intact_losses = score_predictions(target, intact).fixed, losses(intact)
    found = {}
    for columns in overlapping if points else overlapping[:_MOST_SHUFFLES_PREDICTED]:
        predictions = predict(columns)
        scores = score_predictions(target, predictions).fixed
        rises = np.bincount(units, losses(predictions) - intact_losses)
        changes = {metric: score - intact_scores[metric] for metric, score in scores.items()}
        found[columns] = Shuffled(changes, float(rises.sum()), float(rises @ rises))
    return found


def _by_points(points: Points, test: Dataset, order: Ints) -> Callable[[Columns], Floats]:
    """Return a function that predicts with some columns shuffled. It looks up only the points that they change."""
    moves, shuffled = points.moves(test), test.take(order)
    scores = np.tile(points.base, (test.rows, 1)) + sum(moves.values())

    def predict(columns: Columns) -> Floats:
        changed = scores.copy()
        for sources in [sources for sources in moves if not set(sources).isdisjoint(columns)]:
            changed -= moves[sources]
            if set(sources) <= set(columns):
                changed += moves[sources][order]
            else:  # a pair, of which one column stays
                mixed = _with_columns_of(shuffled, test, columns)
                changed += sum(table(mixed) for table in points.by_sources[sources])
        return points.predictions(changed)

    return predict


def _by_predicting(pipeline: Pipeline, test: Dataset, order: Ints) -> Callable[[Columns], Floats]:
    shuffled = test.take(order)

    def predict(columns: Columns) -> Floats:
        mixed = _with_columns_of(shuffled, test, columns)
        return pipeline.trained.predict(pipeline.preparation.design(mixed, slice(None)))

    return predict


def _with_columns_of(source: Dataset, dataset: Dataset, columns: Columns) -> Dataset:
    def chosen(theirs: tuple[Feature, ...], own: tuple[Feature, ...]) -> tuple[Feature, ...]:
        return tuple(new if new.name in columns else old for new, old in zip(theirs, own, strict=True))

    # A column remembers the joint levels of its pairs, and those have changed.
    features = tuple(replace(each, memo={}) for each in chosen(source.features, dataset.features))
    is_taken = np.array([name in columns for name in dataset.number_names], dtype=bool)
    numbers = np.where(is_taken[:, None], source.numbers, dataset.numbers)
    return replace(dataset, features=features, numbers=numbers, texts=chosen(source.texts, dataset.texts))


def overlapping_columns(dataset: Dataset) -> list[Columns]:
    """Return every column, in sets that say much the same. Whatever tells most of the target by itself comes first.

    Each column becomes one number: its rank, or its level's mean target. These are clustered by average linkage.
    """
    sample, names = dataset.sample(_ROWS_TO_CORRELATE), dataset.input_names
    target = sample.required_target
    ranks = pd.DataFrame(sample.numbers.T).rank()
    by_name = dict(zip(sample.number_names, ranks.fillna(ranks.mean()).fillna(0).to_numpy().T, strict=True))
    by_name |= {each.name: _level_means(each, target) for each in (*sample.features, *sample.texts)}
    columns = _standardised(np.array([by_name[name] for name in names]))

    telling = np.abs(columns @ _standardised(target.columns).T).max(axis=1)
    clusters = np.zeros(1, dtype=int)
    if len(names) > 1:
        distances = squareform(np.maximum(1 - np.abs(columns @ columns.T), 0), checks=False)
        clusters = hierarchy.fcluster(hierarchy.linkage(distances, "average"), 1 - _OVERLAP, "distance")
    together: dict[int, list[str]] = {}
    for index in np.argsort(-telling, kind="stable"):
        together.setdefault(clusters[index], []).append(names[index])
    return [tuple(each) for each in together.values()]


def _level_means(feature: Feature, target: Target) -> Floats:
    """Return each row's level's excess over the mean target. Of several classes, it is for the one that varies most.

    It is taken from the other half of the rows. Otherwise a column with many levels would be a copy of the target.
    """
    half = np.random.default_rng(0).integers(2, size=len(feature.codes))
    own, other = 2 * feature.codes + half, 2 * feature.codes + 1 - half
    counts = np.bincount(own, minlength=2 * feature.size) + _PRIOR_ROWS
    by_class = [(np.bincount(own, each - each.mean(), 2 * feature.size) / counts)[other] for each in target.columns]
    return max(by_class, key=np.var)


def _standardised(rows: Floats) -> Floats:
    """Return rows whose products are their correlations. A constant row correlates with nothing."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(np.ptp(rows, axis=1, keepdims=True) > 0, lengths, np.inf)
