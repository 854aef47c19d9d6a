"""An experiment: how an encoding lets a linear model bend."""

import numpy as np
import pandas as pd

from encoders.experiment.fitting import Trial
from encoders.experiment.settings import Settings
from encoders.methods.codebook import Candidate
from encoders.methods.curves import CURVE, GRID
from encoders.methods.mix import Mix
from encoders.table.dataset import Dataset, Feature, Target

SHAPES = STEADY, PEAK, OPPOSITE = ("Rises steadily", "Peaks in mid-life", "Peaks on one plan, dips on the other")
WAYS = {
    "Line": Mix("one_hot"),
    "Curve": Mix("one_hot", {"age": CURVE}),
    "Curve and pair": Mix("one_hot", {"age": CURVE, "age × plan": GRID}),
}
_PLANS = ("basic", "plus")
_ROWS, _TEST_ROWS = 2_400, 400


def customers(shape: str) -> Dataset:
    """Synthetic: spending by age and plan."""
    random = np.random.default_rng(0)
    age, plan = random.uniform(20, 80, _ROWS), random.integers(2, size=_ROWS)
    peak = 15 - (age - 50) ** 2 / 20
    by_age = {STEADY: 0.7 * (age - 50), PEAK: peak, OPPOSITE: np.where(plan == 1, peak, -peak)}[shape]
    spending = Target("spending", "regression", 60 + 15 * plan + by_age + random.normal(0, 5, _ROWS))
    return Dataset((Feature("plan", _PLANS, plan),), ("age",), age[None, :], spending, np.arange(_ROWS))


def bend(shape: str) -> pd.DataFrame:
    """For each way and test row: the spending, its prediction, and the way's R² over all test rows."""
    dataset, test = customers(shape), np.arange(_TEST_ROWS)
    trial = Trial(dataset, Settings(), np.arange(_TEST_ROWS, _ROWS), test)
    rows, parts = dataset.take(test).frame(), []
    for way, mix in WAYS.items():
        fit = trial.fit(Candidate(way, way, "mix", mix), look_inside=True)
        assert fit.examples is not None
        spending, predicted = fit.examples
        parts.append(rows.assign(way=way, spending=spending, predicted=predicted, score=fit.test.score("r2")))
    return pd.concat(parts, ignore_index=True)
