"""The permutation test and the published rule."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from statsmodels.stats.multitest import multipletests

from encoders.experiment.settings import Settings
from encoders.insight.advice import advise
from encoders.insight.association import associations, holm
from encoders.insight.rule import count_p_value, gather_evidence
from tests.helpers import SIZES, dataset_of, shop, training_of


def test_the_permutation_test_matches_scipy():
    frame = shop(90, "regression", seed=3)[["plan", "y"]]
    ranks = (stats.rankdata(frame["y"]) - 1) / 89 * 100
    groups = [ranks[frame["plan"] == level] for level in ("basic", "plus", "team")]
    expected = stats.permutation_test(
        groups,
        lambda *each, axis: np.ptp([group.mean(axis) for group in each], axis=0),
        alternative="greater",
        rng=0,
    )
    (found,) = associations(dataset_of(frame))
    assert found.range.observed == pytest.approx(expected.statistic)
    assert found.range.p_value == pytest.approx(expected.pvalue, abs=0.03)
    assert found.weighted.p_value == pytest.approx(stats.kruskal(*groups).pvalue, abs=0.03)


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_p_values_are_uniform_on_noise_and_small_on_signal(task):
    frame, random = shop(300, task), np.random.default_rng(1)
    columns = {f"n{index}": random.choice(list("pqrstu"), 300) for index in range(80)}
    signal, *rest = associations(dataset_of(frame[["city", "y"]].assign(**columns)))
    assert signal.related
    assert sum(each.related for each in rest) <= 1
    for statistic in ("range", "weighted"):
        assert stats.kstest([getattr(each, statistic).p_value for each in rest], "uniform").pvalue > 0.01


def test_holm():
    p_values = np.array([0.04, 0.001, 0.3, 0.012, 0.9])
    np.testing.assert_allclose(holm(p_values), multipletests(p_values, method="holm")[1])


def counted_levels(seed, by_count):
    random = np.random.default_rng(seed)
    sizes = random.integers(3, 200, 60)
    effects = sizes / 70 - 1.5 if by_count else random.normal(-1, 1, 60)
    level = np.repeat(np.arange(60), sizes)
    return dataset_of(
        pd.DataFrame({"c": level, "y": (random.random(len(level)) < expit(effects[level])).astype(int)}),
        nominal=["c"],
    )


def test_a_column_that_matters_does_not_make_its_counts_matter():
    trainings = [training_of(counted_levels(seed, by_count=False)) for seed in range(30)]
    assert sum(count_p_value(gather_evidence(each.column("c"), each)) < 0.05 for each in trainings) <= 4


def test_the_rules_branches_and_overrules():
    def advised(dataset, **overrules):
        return {each.column: each.recommendation.encoder for each in advise(dataset, Settings(overrules=overrules))}

    random = np.random.default_rng(0)
    frame = shop(3_000).assign(
        two=random.choice(["u", "v"], 3_000),
        idle=random.choice(SIZES, 3_000),
        long=random.integers(30, size=3_000),
    )
    dataset = dataset_of(frame, ordinal=["long"])
    assert advised(dataset) == {
        "size": "polynomial",
        "city": "one_hot",
        "plan": "one_hot",
        "two": "label",
        "idle": "helmert",
        "long": "ordinal",
    }
    assert advised(dataset_of(frame, ordinal={"size": ["M", "XL", "XS", "L", "S"]}))["size"] == "one_hot"
    assert advised(dataset, city={"tight_memory": True})["city"] == "gray"
    counts = counted_levels(0, by_count=True)
    assert advised(counts) == {"c": "count"}
    assert advised(counts, c={"count_carries": False}) == {"c": "target"}
    assert advised(counts, c={"count_carries": False, "one_code": False}) == {"c": "catboost"}
