"""The comparison's models as scikit-learn estimators, so that a pipeline can train exactly what was scored."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags as EstimatorTags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from encoders.arrays import Floats, Matrix
from encoders.experiment.design import Design
from encoders.experiment.models import train
from encoders.experiment.preparation import as_block
from encoders.experiment.settings import Model
from encoders.messages import InputError
from encoders.methods.training import Training
from encoders.options import checked
from encoders.table.dataset import Dataset, Target


class _Estimator(BaseEstimator):
    def __init__(self, model: Model | None = None, *, seed: int = 0) -> None:
        self.model = model
        self.seed = seed

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _train(self, X: Matrix, target: Target, groups: Any, times: Any) -> Self:
        rows = np.arange(X.shape[0])
        dataset = Dataset((), (), np.empty((0, len(rows))), target, rows).split_by(groups, times)
        model, seed = checked("model", self.model, Model | None) or Model(), checked("seed", self.seed, int)
        model.require_usable(dataset)
        self.predictor_ = train(model, _design(X), Training(dataset, rows, seed)).predict
        return self

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.predictor_(_design(validate_data(self, X, reset=False, accept_sparse="csr", dtype=float)))


class Classifier(ClassifierMixin, _Estimator):
    """Logistic regression, or another `Model`, on numbers such as `TableEncoder` makes.

    Parameters
    ----------
    model : the kind of model and its settings; logistic regression with C = 1 if not given.
    seed : for the inner folds that tune C, and for the models that draw at random.

    Examples
    --------
    >>> Classifier(Model(c="inf")).fit([[0], [1], [2], [3]], ["no", "no", "yes", "yes"]).predict([[2.5]]).tolist()
    ['yes']
    """

    def fit(self, X: Any, y: Any, groups: Any = None, times: Any = None) -> Self:
        """`groups` stay whole in the inner folds that tune C; with `times`, those go forward in time."""
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=float)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("The target has one class. A classifier needs at least two.")
        task: Any = "binary" if len(self.classes_) == 2 else "multiclass"
        return self._train(X, Target("y", task, codes.astype(float), tuple(map(str, self.classes_))), groups, times)

    def predict_proba(self, X: Any) -> Floats:
        chances = self._scores(X)
        return np.column_stack([1 - chances, chances]) if chances.ndim == 1 else chances

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class Regressor(RegressorMixin, _Estimator):
    """Ridge regression, or another `Model`. The parameters are those of `Classifier`."""

    def fit(self, X: Any, y: Any, groups: Any = None, times: Any = None) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=float, y_numeric=True)
        return self._train(X, Target("y", "regression", y.astype(float)), groups, times)

    def predict(self, X: Any) -> Floats:
        return self._scores(X)


def _design(matrix: Matrix) -> Design:
    return Design([as_block(matrix)])
