"""What a competent user writes: a scikit-learn Pipeline under cross_validate, with our folds, metrics and model."""

from collections.abc import Callable
from typing import Any

import category_encoders as ce
import numpy as np
import pandas as pd
from sklearn import preprocessing
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_validate
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline

from encoders.experiment.metrics import metrics_for
from encoders.experiment.models import lightgbm, neighbours, trees
from encoders.experiment.settings import Settings
from encoders.experiment.splits import plan_splits
from encoders.table.tagging import TaggedTable

CATEGORY_ENCODERS = {
    "ordinal": ce.OrdinalEncoder(),
    "backward_difference": ce.BackwardDifferenceEncoder(),
    "helmert": ce.HelmertEncoder(),
    "polynomial": ce.PolynomialEncoder(),
    "thermometer": ce.RankHotEncoder(),
    "one_hot": ce.OneHotEncoder(),
    "effect": ce.SumEncoder(),
    "binary": ce.BinaryEncoder(),
    "base_n": ce.BaseNEncoder(base=3),
    "gray": ce.GrayEncoder(),
    "hashing": ce.HashingEncoder(max_process=1),
    "count": ce.CountEncoder(),
    "frequency": ce.CountEncoder(normalize=True),
    "target": ce.MEstimateEncoder(m=0),
    "leave_one_out": ce.LeaveOneOutEncoder(),
    "catboost": ce.CatBoostEncoder(),
    "m_estimate": ce.MEstimateEncoder(),
    "woe": ce.WOEEncoder(),
    "james_stein": ce.JamesSteinEncoder(),
}
SCIKIT_LEARN = {
    "one_hot": preprocessing.OneHotEncoder(handle_unknown="ignore"),
    "ordinal": preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
    "m_estimate": preprocessing.TargetEncoder(),
}


class Peer:
    """Holds the frame and the folds, which are made before the clock starts."""

    def __init__(self, frame: pd.DataFrame, tagged: TaggedTable, settings: Settings) -> None:
        dataset = tagged.dataset
        self.categorical, self.numeric = (
            [feature.name for feature in dataset.features],
            list(dataset.number_names),
        )
        self.inputs = frame[self.numeric].join(frame[self.categorical].astype(str))
        self.task, self.truth, self.settings = dataset.required_target.task, dataset.required_target.values, settings
        self.folds = [(fold.train, fold.test) for fold in plan_splits(dataset, settings).folds]

    def score(self, encoder: Any, jobs: int) -> float:
        scaler = (
            preprocessing.MaxAbsScaler()
            if isinstance(encoder, preprocessing.OneHotEncoder)
            else preprocessing.MinMaxScaler()
        )
        columns = make_column_transformer(
            (make_pipeline(encoder, scaler), self.categorical),
            (make_pipeline(SimpleImputer(strategy="median"), preprocessing.MinMaxScaler()), self.numeric),
            sparse_threshold=0 if self.settings.model.kind == "boosting" else 0.3,  # it refuses sparse input
        )
        model = Ridge() if self.task == "regression" else LogisticRegression(max_iter=1_000)
        if estimator := ESTIMATORS.get(self.settings.model.kind):
            model = estimator(self.task, self.settings.seed, **self.settings.model.parameters())
        return self.score_pipeline(make_pipeline(columns, model), jobs)

    def score_pipeline(self, pipeline: Any, jobs: int) -> float:
        # Gini and KS have no scorer, so the peer is spared them.
        metrics = [metric for metric in metrics_for(self.task) if metric.id not in ("gini", "ks")]
        scoring = {metric.id: metric.id if metric.higher_is_better else f"neg_{metric.id}" for metric in metrics}
        found = cross_validate(
            pipeline,
            self.inputs,
            self.truth,
            cv=self.folds,
            scoring=scoring,
            return_train_score=True,
            n_jobs=jobs,
            error_score="raise",
        )
        return float(np.mean(found[f"test_{metrics[0].id}"]))


def network(task: str, seed: int, hidden_units: int, learning_rate: float, momentum: float, epochs: int) -> Any:
    return (MLPRegressor if task == "regression" else MLPClassifier)(
        hidden_layer_sizes=(hidden_units,),
        activation="tanh",
        solver="sgd",
        learning_rate_init=learning_rate,
        momentum=momentum,
        max_iter=epochs,
        random_state=seed,
    )


def _lightgbm(task: str, seed: int, trees: int, leaves: int) -> Any:
    kind = lightgbm._library().LGBMRegressor if task == "regression" else lightgbm._library().LGBMClassifier
    return kind(n_estimators=trees, **lightgbm._parameters(seed, leaves))


# Each of our models as its library's own estimator.
ESTIMATORS: dict[str, Callable[..., Any]] = {
    "mlp": network,
    "forest": trees.forest,
    "boosting": trees.boosting,
    "lightgbm": _lightgbm,
    "knn": neighbours.nearest_neighbours,
}
