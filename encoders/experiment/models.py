"""The models that judge an encoding."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from encoders.arrays import Floats, Ints, Matrix
from encoders.experiment.design import Design, Lookup
from encoders.experiment.linear import TOLERANCE, LinearFit, fit_linear
from encoders.experiment.settings import Model
from encoders.methods.losses import Loss
from encoders.methods.training import Training
from encoders.table.dataset import Target
from encoders.table.tags import Task

C_GRID = (0.01, 0.1, 1.0, 10.0, 100.0)
_VANISHING_PENALTIES = (1e-1, 1e-2, 1e-3, 1e-5)
_FOREST_LEAF_ROWS, _BOOSTING_LEAF_ROWS = 5, 20


@dataclass(frozen=True, eq=False)
class LinearPredictor:
    fit: LinearFit
    loss: Loss  # without rows; it turns scores into predictions

    def __call__(self, design: Design) -> Floats:
        return self.loss.predictions(self.fit.scores(design))


@dataclass(frozen=True, eq=False)
class EstimatorPredictor:
    learner: Any
    loss: Loss  # without rows
    classes: int
    splittable: dict[int, Ints] | None  # for boosting, which needs dense input: per sparse block, the columns kept

    def inputs(self, design: Design) -> Matrix:
        if self.splittable is None:
            return design.matrix(keep_sparse=True)
        blocks = [
            Lookup(block.values[:, self.splittable[index]], block.row_of, block.codes)
            if isinstance(block, Lookup) and index in self.splittable
            else block
            for index, block in enumerate(design.blocks)
        ]
        return Design(blocks).matrix()

    def from_inputs(self, inputs: Matrix) -> Floats:
        if self.loss.task == "regression":
            return self.loss.predictions(self.learner.predict(inputs)[:, None])
        chances = np.zeros((inputs.shape[0], self.classes))
        chances[:, self.learner.classes_] = self.learner.predict_proba(inputs)
        return chances[:, 1] if self.loss.task == "binary" else chances

    def __call__(self, design: Design) -> Floats:
        return self.from_inputs(self.inputs(design))


Predictor = LinearPredictor | EstimatorPredictor


@dataclass(frozen=True, eq=False)
class Trained:
    predict: Predictor
    on_training: Floats
    notes: tuple[str, ...] = ()

    @property
    def linear(self) -> LinearFit | None:
        return self.predict.fit if isinstance(self.predict, LinearPredictor) else None


def train(model: Model, design: Design, training: Training) -> Trained:
    loss = Loss.of(training.target, row_weights(model, training.target))
    if model.kind == "logistic" or design.width == 0:
        return _train_linear(model, design, training, loss)
    return _train_estimator(model, design, training, loss)


def row_weights(model: Model, target: Target) -> Floats | None:
    if not model.balance_classes or target.task == "regression":
        return None
    classes = target.values.astype(int)
    counts = np.bincount(classes)
    return len(classes) / np.count_nonzero(counts) / counts[classes]


def _train_linear(model: Model, design: Design, training: Training, loss: Loss) -> Trained:
    c = _tuned_c(design, training, loss) if model.c == "auto" else float(model.c)
    if c == np.inf and loss.task != "regression":
        fit, scores, notes = _fit_without_penalty(design, loss)
    else:
        (fit, scores), notes = fit_linear(design, loss, 1 / c), []
    if not fit.converged:
        notes.append("The solver did not converge, so this score may be too low.")
    return Trained(LinearPredictor(fit, loss.take(np.arange(0))), loss.predictions(scores), tuple(notes))


def _fit_without_penalty(design: Design, loss: Loss) -> tuple[LinearFit, Floats, list[str]]:
    """Rows that can be separated, such as a rare level's, have no best fit: it would end wherever the solver stopped.

    A penalty that shrinks to a trace finds the widest margin for them, and moves the other rows by nothing.
    """
    squares = np.concatenate([[1.0], *(np.einsum("ij,ij->j", array, array) for array, _ in design.arrays)])
    unit, fit = squares[squares > 0].min(), None  # a trace even for a column of tiny numbers
    for penalty in _VANISHING_PENALTIES:
        tolerance = 1e-6 if penalty == _VANISHING_PENALTIES[-1] else TOLERANCE
        fit, scores = fit_linear(design, loss, penalty * unit, fit, tolerance)
        if loss.per_row(scores)[0].max() < np.log(2):
            return fit, scores, ["The training rows are completely separated, so the coefficients have no limit."]
    assert fit
    return fit, scores, []


def _tuned_c(design: Design, training: Training, loss: Loss) -> float:
    part_of, sources = training.inner
    losses = np.zeros(len(C_GRID))
    for part in range(len(sources))[-5:]:
        learn, check = np.flatnonzero(sources[part][part_of]), np.flatnonzero(part_of == part)
        if not len(learn) or not len(check):
            continue
        training.interrupt()
        fit, rows, held_back = None, design.take(learn), design.take(check)
        for index, c in enumerate(C_GRID):
            fit, _ = fit_linear(rows, loss.take(learn), 1 / c, fit, tolerance=1e-2)
            losses[index] += loss.take(check)(fit.scores(held_back))[0]
    return C_GRID[losses.argmin()]


def estimator(model: Model, task: Task, seed: int) -> Any:
    """Early stopping is off: its random validation split would cut through groups and time."""
    from sklearn import ensemble, neural_network

    regression = task == "regression"
    shared: dict[str, Any] = {"random_state": seed}
    if model.balance_classes and not regression:
        shared["class_weight"] = "balanced"
    if model.kind == "forest":
        forest = ensemble.RandomForestRegressor if regression else ensemble.RandomForestClassifier
        return forest(min_samples_leaf=_FOREST_LEAF_ROWS, max_features=0.33 if regression else "sqrt", **shared)
    if model.kind == "boosting":
        boosting = ensemble.HistGradientBoostingRegressor if regression else ensemble.HistGradientBoostingClassifier
        return boosting(min_samples_leaf=_BOOSTING_LEAF_ROWS, l2_regularization=1.0, early_stopping=False, **shared)
    return (neural_network.MLPRegressor if regression else neural_network.MLPClassifier)(
        hidden_layer_sizes=(model.hidden_units,),
        activation="tanh",
        solver="sgd",
        learning_rate_init=model.learning_rate,
        momentum=model.momentum,
        max_iter=model.epochs,
        random_state=seed,
    )


def _train_estimator(model: Model, design: Design, training: Training, loss: Loss) -> Trained:
    target, learner = training.target, estimator(model, loss.task, training.seed)
    splittable = _splittable_flags(design) if model.kind == "boosting" else None
    predictor = EstimatorPredictor(learner, loss.take(np.arange(0)), len(target.classes), splittable)
    inputs = predictor.inputs(design)
    truth = loss.truth[:, 0] if target.task == "regression" else target.values.astype(int)
    with warnings.catch_warnings(record=True) as caught:  # they become notes on the result
        warnings.simplefilter("always")
        learner.fit(inputs, truth, sample_weight=row_weights(model, target) if model.kind == "mlp" else None)
    notes = [
        f"The perceptron was still improving after its {model.epochs} epochs."
        if model.kind == "mlp" and warning.category.__name__ == "ConvergenceWarning"
        else f"scikit-learn warned: {warning.message}"
        for warning in caught
    ]
    return Trained(predictor, predictor.from_inputs(inputs), tuple(dict.fromkeys(notes)))


def _splittable_flags(design: Design) -> dict[int, Any]:
    """Boosting needs dense input, but can never split on a flag with fewer rows than a leaf. Those can go."""
    kept = {}
    for index, block in enumerate(design.blocks):
        if isinstance(block, Lookup) and sparse.issparse(block.values):
            rows = np.bincount(block.row_of[block.codes], minlength=block.values.shape[0]) @ (block.values != 0)
            kept[index] = np.flatnonzero((rows >= _BOOSTING_LEAF_ROWS) | (rows == rows.max(initial=0)))
    return kept
