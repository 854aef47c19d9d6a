"""Folds: every row once, and no group, copy or future row across a split."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoders.experiment.models.native import NATIVE_BOOSTING
from encoders.experiment.settings import Settings, Split
from encoders.experiment.splits import plan_splits, resamples
from encoders.insight.candidates import candidate
from encoders.jobs.run import Run
from encoders.messages import InputError
from encoders.methods.mix import fit_column
from tests.helpers import dataset_of, run, shop, training_of

TASKS = ["binary", "multiclass", "regression"]


@given(st.integers(30, 200), st.integers(2, 6), st.integers(0, 99))
def test_folds_cover_every_row_once_and_are_stratified(rows, folds, seed):
    dataset = dataset_of(shop(rows, seed=seed))
    plan = plan_splits(dataset, Settings(split=Split(folds, 1), seed=seed))
    assert sorted(np.concatenate([fold.test for fold in plan.folds])) == list(range(rows))
    assert np.ptp([dataset.target.values[fold.test].sum() for fold in plan.folds]) <= 1
    assert all(len(fold.train) + len(fold.test) == rows and not set(fold.train) & set(fold.test) for fold in plan.folds)


@given(st.integers(0, 99), st.sampled_from([None, 0.3]), st.sampled_from(TASKS))
def test_no_group_crosses_a_split(seed, holdout, task):
    groups = np.random.default_rng(seed).zipf(1.4, 200) % 40
    dataset = dataset_of(shop(200, task).assign(g=groups), group="g", ignore=["g"])
    for fold in plan_splits(dataset, Settings(split=Split(3, 2, holdout), seed=seed)).folds:
        assert len(fold.test)
        assert not set(groups[fold.train]) & set(groups[fold.test])
        assert pd.Series(training_of(dataset, fold.train).inner[0]).groupby(groups[fold.train]).nunique().max() == 1
    drawn = np.bincount(next(resamples(dataset, fold.test, 0)), minlength=len(fold.test))
    assert pd.Series(drawn).groupby(groups[fold.test]).nunique().max() == 1


@given(st.integers(0, 99), st.sampled_from([None, 0.3]), st.sampled_from([0, 2]))
def test_no_future_row_crosses_a_split(seed, holdout, gap):
    days = np.random.default_rng(seed).integers(40, size=300)
    dataset = dataset_of(shop(300).assign(t=pd.Timestamp("2024-01-01") + pd.to_timedelta(days, unit="D")), time="t")
    for fold in plan_splits(dataset, Settings(split=Split(3, 1, holdout, gap))).folds:
        assert days[fold.train].max() + gap < days[fold.test].min()
        part_of, sources = training_of(dataset, fold.train).inner
        for part in range(1, len(sources)):
            assert days[fold.train][sources[part][part_of]].max() < days[fold.train][part_of == part].min()


def test_later_labels_change_no_earlier_training_value():
    frame = shop().assign(t=np.arange(600))
    altered = frame.assign(
        y=np.append(frame["y"][:300], frame["y"][300:].sample(frac=1, random_state=0))
    )  # the same overall mean
    for encoder in ("target", "catboost", "leave_one_out", "woe"):
        first, second = (
            fit_column(training_of(dataset_of(each, time="t")), ("city",), encoder, {}).training
            for each in (frame, altered)
        )
        np.testing.assert_allclose(first[:300], second[:300])
        assert not np.allclose(first[300:], second[300:])


def test_copies_stay_in_one_fold():
    random = np.random.default_rng(0)
    noise = pd.DataFrame(
        {"c": random.integers(400, size=600), "x": random.random(600), "y": random.integers(2, size=600)}
    )
    dataset = dataset_of(pd.concat([noise, noise]), nominal=["c"])
    careful, careless = (
        run(dataset, ["one_hot"], split=Split(5, 1, keep_copies_together=keep)) for keep in (True, False)
    )
    assert careful["one_hot"].score("roc_auc") < 0.56 < 0.7 < careless["one_hot"].score("roc_auc")
    assert "Copies stay in one fold" in str(careful.notes[0])


def test_rare_classes_get_fewer_folds_or_a_refusal():
    frame = shop(40).assign(y=[1] * 3 + [0] * 37)
    assert "Used 3 folds" in str(run(dataset_of(frame), ["one_hot"]).notes[0])
    with pytest.raises(InputError, match="too rare to split"):
        run(dataset_of(frame.iloc[2:]), ["one_hot"])


@pytest.mark.parametrize("encoder", ["target", "catboost", "native_boosting"])
def test_a_first_period_of_one_moment_is_still_learned_from(encoder):
    frame = shop(900).drop(columns="price").assign(year=np.repeat([2021, 2022, 2023], 300))
    dataset = dataset_of(frame, time="year", ignore=["year"])
    settings = Settings(split=Split(folds=2))
    chosen = NATIVE_BOOSTING if encoder == "native_boosting" else candidate(encoder, settings)
    comparison = Run(dataset, settings, [candidate("one_hot", settings), chosen]).finish()
    first_period = [each.fold_scores("roc_auc")[0] for each in comparison.results]
    assert first_period[1] > first_period[0] - 0.06
