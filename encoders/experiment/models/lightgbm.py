"""LightGBM. It needs the system's OpenMP, so it is imported only when it is chosen."""

import sys
from dataclasses import dataclass
from typing import Any

from scipy import sparse

from encoders.arrays import Floats, Matrix
from encoders.experiment.design import Design
from encoders.experiment.models.learners import labels, weights
from encoders.experiment.models.native import category_columns, level_numbers
from encoders.experiment.models.trained import ModelEntry, Trained
from encoders.experiment.models.trees import BOOSTING_LEAF_ROWS, SplittableColumns
from encoders.messages import NotApplicable
from encoders.methods.codebook import Candidate
from encoders.methods.losses import Loss
from encoders.methods.training import Training

_WORTH_BUNDLING = 200  # columns
_INSTALL_OPENMP = {
    "darwin": "Run: brew install libomp",
    "win32": "Install Microsoft's Visual C++ Redistributable",
    "linux": "Install libgomp1 on Debian or Ubuntu (apt-get install libgomp1), or libgomp on Fedora or Alpine",
}


def _library() -> Any:
    try:
        import lightgbm
    except ModuleNotFoundError as error:
        raise NotApplicable("LightGBM is not installed. Run: pip install lightgbm") from error
    except OSError as error:
        remedy = _INSTALL_OPENMP.get(sys.platform, _INSTALL_OPENMP["linux"])
        raise NotApplicable(
            f"LightGBM needs the system's OpenMP library, and could not load it. {remedy}. "
            "The other models work without it."
        ) from error
    return lightgbm


def _parameters(seed: int, leaves: int) -> dict[str, Any]:
    return {
        "num_leaves": leaves,
        "min_child_samples": BOOSTING_LEAF_ROWS,
        "reg_lambda": 1.0,
        "random_state": seed % 2**31,
        "n_jobs": 1,
        "force_row_wise": True,  # or it times both layouts, and the last digits depend on which won
        "verbosity": -1,
    }


@dataclass(frozen=True, eq=False)
class BoosterPredictor:
    booster: Any
    splittable: SplittableColumns
    loss: Loss  # without rows

    def from_outputs(self, outputs: Floats) -> Floats:
        return self.loss.predictions(outputs[:, None]) if self.loss.task == "regression" else outputs

    def __call__(self, design: Design) -> Floats:
        return self.from_outputs(self.booster.predict(_matrix(self.splittable.within(design)), num_threads=1))


def _matrix(design: Design) -> Matrix:
    """Flags stay sparse however few they are, since LightGBM reads only the cells that are stored."""
    if design.arrays or not all(sparse.issparse(block.values) for block, _ in design.lookups):
        matrix = design.matrix(keep_sparse=True)
    else:
        matrix = sparse.hstack([block.spelled_out() for block, _ in design.lookups])
    return sparse.csr_matrix(matrix) if sparse.issparse(matrix) else matrix


def _rows_per_group(rows: int) -> int:
    """The least on each side of a split of levels. With LightGBM's own 100, a small table's levels are never split."""
    return min(max(rows // 50, BOOSTING_LEAF_ROWS), 100)


def _train(
    design: Design, training: Training, loss: Loss, trees: int, leaves: int, categorical: bool = False
) -> Trained:
    parameters = _parameters(training.seed, leaves) | {
        "enable_bundle": design.width > _WORTH_BUNDLING,
        "min_data_per_group": _rows_per_group(design.rows),
    }
    splittable = SplittableColumns.of(design)
    within = splittable.within(design)
    rows = _library().Dataset(
        _matrix(within),
        labels(loss),
        weight=weights(loss),
        params=parameters,
        categorical_feature=category_columns(within, training) if categorical else [],
    )
    objective = {"objective": loss.task, "num_class": loss.truth.shape[1], "metric": "None"}
    booster = _library().Booster(parameters | objective, rows)
    for _ in range(trees):
        if booster.update():  # no leaf can be split
            break
    predictor = BoosterPredictor(booster, splittable, loss.take(training.rows[:0]))
    # The booster already holds its outputs for the training rows, and hands them to a metric.
    outputs = booster.eval_train(lambda outputs, _: ("outputs", outputs.copy(), True))[0][2]
    booster.free_dataset()
    return Trained(predictor, predictor.from_outputs(outputs))


def _train_native(design: Design, training: Training, loss: Loss, trees: int, leaves: int) -> Trained:
    return _train(design, training, loss, trees, leaves, categorical=True)


NATIVE_LIGHTGBM_MODEL = ModelEntry(
    "native_lightgbm",
    "LightGBM, no encoder",
    "LightGBM, splitting the levels of a column into two sets by itself.",
    _train_native,
    ("trees", "leaves"),
    takes="categories",
)
LIGHTGBM = ModelEntry(
    "lightgbm",
    "LightGBM",
    "Gradient boosting, several times faster. Its own handling of categories joins as a baseline.",
    _train,
    ("trees", "leaves"),
    phrase="LightGBM",
    in_script="It trains as lightgbm.LGBM{estimator} does, and needs the system's OpenMP.",
    check=lambda dataset: _library(),
    baselines=(
        Candidate("native_lightgbm", NATIVE_LIGHTGBM_MODEL.title, "baseline", level_numbers, model="native_lightgbm"),
    ),
)
