"""The models' entries, and the baselines that bring a model of their own."""

from typing import get_args

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from encoders.experiment.fitting import Trial
from encoders.experiment.metrics import metrics_for
from encoders.experiment.models import MODELS, Model, ModelKind
from encoders.experiment.models.native import NATIVE_BOOSTING, level_numbers
from encoders.experiment.settings import Settings
from encoders.insight.candidates import candidate
from encoders.messages import InputError
from tests.helpers import dataset_of, shop, training_of


def trial_of(frame, tags=None, **settings):
    """Trains on the first two thirds."""
    dataset = dataset_of(frame, **(tags or {}))
    rows, test = np.split(np.arange(dataset.rows), [dataset.rows * 2 // 3])
    return Trial(dataset, Settings(**settings), rows, test)


def test_editors_see_every_model_and_an_unknown_one_is_refused():
    assert get_args(ModelKind) == tuple(MODELS)
    with pytest.raises(InputError, match="Did you mean “forest”"):
        Model("forrest")


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_native_boosting_uses_the_categories_under_any_other_model(task):
    trial, metric = trial_of(shop(600, task, gaps=True), model=Model(balance_classes=True)), metrics_for(task)[0].id
    native, one_hot = trial.fit(NATIVE_BOOSTING, True), trial.fit(candidate("one_hot", trial.settings))
    assert native.width == 4
    assert native.test.score(metric, 0.5) > one_hot.test.score(metric, 0.5) - 0.12


def test_native_boosting_takes_more_levels_than_scikit_learn_and_sees_no_order():
    random = np.random.default_rng(0)
    level = np.where(random.random(1_800) < 0.6, random.integers(20, size=1_800), random.integers(20, 900, 1_800))
    chance = np.where(level < 20, np.where(level % 2, 0.95, 0.05), 0.5)
    frame = pd.DataFrame({"level": [f"L{each}" for each in level], "y": (random.random(1_800) < chance).astype(int)})
    trial = trial_of(frame, {"nominal": ["level"]})
    assert trial.training.column("level").k > 255
    best = roc_auc_score(frame["y"][1_200:], chance[1_200:])
    assert trial.fit(NATIVE_BOOSTING).test.score("roc_auc", 0.5) == pytest.approx(best, abs=0.03)


def test_levels_are_numbered_by_training_rows_alone():
    frame = pd.DataFrame({"level": list("bbbaacdddd"), "y": [0, 1] * 5})
    (book,) = level_numbers(training_of(dataset_of(frame, nominal=["level"]), np.arange(6)), 2).codebooks
    np.testing.assert_array_equal(book.table(np.arange(4))[:, 0], [1, 0, np.nan, np.nan])


@pytest.mark.parametrize("tags", [{"group": "plan"}, {"time": "price"}, {}])
def test_native_boosting_copes_with_a_few_rows(tags):
    frame = shop(12).assign(y=[0, 1] + [0] * 8 + [1, 0])
    assert trial_of(frame, tags).fit(NATIVE_BOOSTING).test.score("roc_auc", 0.5) == 0.5
