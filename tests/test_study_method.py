"""The permutation test and the published rule."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from encoders.experiment.settings import Settings, Split
from encoders.insight.advice import advise, answered, recommendations, rule_gap
from encoders.insight.association import associations, format_p
from encoders.insight.rule import count_p_value, level_means, still_overruling
from encoders.table.tags import Tags
from tests.helpers import CITIES, SIZES, dataset_of, run, shop, training_of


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


def test_p_values_allow_for_the_number_of_columns():
    found = sorted(associations(dataset_of(shop(80))), key=lambda each: each.weighted.p_value)
    plain = np.array([each.weighted.p_value for each in found])
    by_hand = np.minimum(np.maximum.accumulate(plain * [3, 2, 1]), 1)
    np.testing.assert_allclose([each.adjusted_p_value for each in found], by_hand)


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
    assert sum(count_p_value(level_means(each.column("c"), each)) < 0.05 for each in trainings) <= 4


def test_the_rules_branches_and_overrules():
    def advised(dataset, **overrules):
        return {each.column: each.encoder for each in recommendations(dataset, Settings(overrules=overrules))}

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


def test_the_shuffle_floor_is_shown_as_a_bound():
    (found,) = associations(dataset_of(shop(2_000)[["city", "y"]]))
    assert found.adjusted_p_text.startswith("< 0.00")
    assert [format_p(0.0121, at_most=True), format_p(0.0121), format_p(0)] == ["p < 0.013", "p = 0.012", "p < 0.001"]


def test_four_levels_are_too_few_to_credit_their_counts():
    level = np.repeat(CITIES[:4], [100, 200, 400, 800])
    amounts = np.repeat([1, 2, 4, 8], [100, 200, 400, 800]) + np.random.default_rng(0).normal(size=1_500)
    (advice,) = advise(dataset_of(pd.DataFrame({"c": level, "y": amounts})), Settings())
    assert advice.recommendation.encoder == "one_hot"
    assert "4 levels are too few" in advice.recommendation.reason


def test_an_overrule_that_is_switched_back_is_gone_with_all_that_followed_it():
    dataset, settings = dataset_of(shop()), Settings()
    for question, answer in (("is_ordinal", False), ("tight_memory", True)):
        settings = Settings(overrules=answered(dataset, settings, "size", question, answer))
    assert settings.overrules == {"size": {"is_ordinal": False, "tight_memory": True}}
    assert answered(dataset, settings, "size", "is_ordinal", answer=True) == {}


def test_the_rules_gap_is_that_of_a_comparison():
    dataset, chosen = dataset_of(shop(900)), {"overrules": {"city": {"two_levels": False, "tight_memory": True}}}
    comparison = run(dataset, ["one_hot", "rule_mix"], split=Split(3, 1), **chosen)
    expected = comparison["rule_mix"].score("roc_auc") - comparison["one_hot"].score("roc_auc")
    assert expected < -0.01
    assert rule_gap(dataset, Settings(split=Split(3, 1), **chosen)).gain == pytest.approx(expected, abs=1e-3)


def test_an_overrule_does_not_outlive_a_tag_that_agrees_with_it():
    overrules = {"size": {"is_ordinal": False}}
    assert still_overruling(overrules, Tags(roles={"size": "ordinal"})) == overrules
    assert still_overruling(overrules, Tags(roles={"size": "nominal"})) == {}
