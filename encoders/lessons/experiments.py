"""Short experiments. Each is a few small comparisons, and returns the numbers for one chart."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from encoders.arrays import Floats, Ints
from encoders.experiment.comparison import Comparison
from encoders.experiment.fitting import Trial
from encoders.experiment.metrics import metric_named
from encoders.experiment.settings import Model, Settings, Split
from encoders.experiment.splits import plan_splits
from encoders.insight.candidates import candidate
from encoders.jobs.run import Run
from encoders.methods.catalogue import CATALOGUE
from encoders.methods.codebook import Candidate, Encoding
from encoders.methods.mix import Mix, fit_column
from encoders.methods.training import LevelOptions, Training
from encoders.table.dataset import Dataset, Feature, Target

MOST_ROWS = 20_000
SPLITS = 30
_ORDER_ROWS = 5_000
_ONCE = Settings(split=Split(repeats=1))


def _scores(comparison: Comparison) -> dict[str, float]:
    metric = metric_named(comparison.task, None).id
    return {result.title: result.score(metric) for result in comparison.scored}


def _compare(dataset: Dataset, encoders: tuple[str, ...], settings: Settings = _ONCE) -> dict[str, float]:
    return _scores(Run(dataset, settings, [candidate(name, settings) for name in encoders]).finish())


def _one_column(codes: Ints, levels: int, outcome: Floats) -> Dataset:
    feature = Feature("level", tuple(f"level {code}" for code in range(levels)), codes)
    return Dataset(
        (feature,),
        (),
        np.empty((0, len(codes))),
        Target("y", "binary", outcome, ("no", "yes")),
        np.arange(len(codes)),
    )


def noise_leakage(rows_per_level: int, rows: int = 3_000) -> pd.DataFrame:
    random, levels = np.random.default_rng(0), rows // rows_per_level
    return leakage(_one_column(random.integers(levels, size=rows), levels, random.integers(2, size=rows).astype(float)))


def _encode_before_splitting(training: Training) -> Encoding:
    """The mistake. It lives only here, so it cannot enter a ranking."""
    return Mix("target")(
        Training(training.dataset, np.arange(training.dataset.rows), options=LevelOptions(cross_fit=False))
    )


def leakage(dataset: Dataset) -> pd.DataFrame:
    ways = [
        Candidate("leaky", "Encoded before splitting", "baseline", _encode_before_splitting),
        Candidate("proper", "Encoded on training rows", "statistics", Mix("target")),
    ]
    scores = _scores(Run(dataset.sample(MOST_ROWS), _ONCE, ways).finish())
    return pd.DataFrame(scores.items(), columns=["way", "score"])


def false_order(dataset: Dataset, shuffles: int) -> pd.DataFrame:
    """The same hold-out each time; only the order of the levels changes. Label numbers levels in that order."""
    dataset, random, settings = dataset.sample(_ORDER_ROWS), np.random.default_rng(0), Settings()
    (fold,) = plan_splits(dataset, replace(settings, split=Split(holdout=0.3))).folds
    names = {"ordinal": "label", "binary": "binary", "gray": "gray", "one_hot": "one_hot"}
    metric, rows = metric_named(dataset.required_target.task, None), []
    for _ in range(shuffles):
        features = []
        for feature in dataset.features:
            order = random.permutation(len(feature.levels))
            recode = np.append(np.argsort(order), len(order))
            features.append(Feature(feature.name, tuple(feature.levels[code] for code in order), recode[feature.codes]))
        trial = Trial(replace(dataset, features=tuple(features)), settings, fold.train, fold.test)
        for encoder, shown in names.items():
            rows.append((shown, trial.fit(candidate(encoder, settings)).test.score(metric.id)))
    return pd.DataFrame(rows, columns=["encoder", "score"])


def lucky_split(dataset: Dataset, rows: int) -> pd.DataFrame:
    """How often each encoder has the best accuracy on a fresh 80/20 split. Tied winners share the draw."""
    encoders = ("label", "ordinal", "helmert", "one_hot", "effect", "binary", "gray", "hashing", "count", "target")
    dataset, settings, wins = dataset.sample(rows), Settings(), np.zeros(len(encoders))
    for seed in range(SPLITS):
        (fold,) = plan_splits(dataset, Settings(seed=seed, split=Split(holdout=0.2, keep_copies_together=False))).folds
        trial = Trial(dataset, settings, fold.train, fold.test)
        scores = np.array([trial.fit(candidate(name, settings)).test.score("accuracy") for name in encoders])
        wins += (scores == scores.max()) / (scores == scores.max()).sum()
    shares = pd.DataFrame({"encoder": [CATALOGUE[name].title for name in encoders], "share": wins / SPLITS})
    return shares.sort_values("share", ascending=False, ignore_index=True)


def smoothing(levels: int, rows: int = 3_000) -> pd.DataFrame:
    """Levels of very unequal size with real effects, under more and more smoothing."""
    random, shares = np.random.default_rng(0), 1 / np.arange(1, levels + 1)
    codes = random.choice(levels, rows, p=shares / shares.sum())
    dataset = _one_column(
        codes, levels, (random.random(rows) < expit(random.normal(0, 0.8, levels)[codes])).astype(float)
    )
    amounts = (0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
    tried = [Candidate(str(m), str(m), "statistics", Mix("m_estimate", {}, {"m_estimate": {"m": m}})) for m in amounts]
    references = [candidate(name, Settings()) for name in ("target", "m_estimate")]
    *by_amount, plain, automatic = _scores(Run(dataset, Settings(), tried + references).finish()).values()
    return pd.DataFrame({"m": amounts, "score": by_amount, "plain": plain, "automatic": automatic})


def width_and_collisions(buckets: int) -> pd.DataFrame:
    rows = []
    for levels in (2, 4, 8, 16, 32, 64, 128, 256, 512, 1_024):
        training = Training(_one_column(np.arange(levels), levels, np.zeros(levels)), np.arange(levels))
        books = {
            name: fit_column(training, ("level",), name, {"hashing": {"buckets": buckets}})
            for name in ("one_hot", "binary", "hashing")
        }
        sharing = np.bincount(books["hashing"].table(np.arange(levels)).argmax(axis=1))
        widths = {CATALOGUE[name].title: book.width for name, book in books.items()}
        rows.append({"levels": levels, **widths, "colliding": sharing[sharing > 1].sum() / levels})
    return pd.DataFrame(rows)


def model_matters(dataset: Dataset, rows: int = 3_000) -> pd.DataFrame:
    encoders, split, found = ("label", "binary", "count", "one_hot", "target"), Split(folds=3, repeats=1), []
    for model in (Model("logistic"), Model("forest")):
        scores = _compare(dataset.sample(rows), encoders, Settings(model=model, split=split))
        found += [(title, model.entry.title, score) for title, score in scores.items()]
    return pd.DataFrame(found, columns=["row", "side", "value"])
