"""The verdict, the association test, the rule, the search and the coefficient table."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit
from statsmodels.formula.api import logit
from statsmodels.stats.multitest import multipletests

import encoders
from benchmarks.tables import ELEVEN, noise
from encoders.experiment.settings import Judging, Settings, Split
from encoders.experiment.splits import plan_splits
from encoders.insight.advice import advise
from encoders.insight.association import associations, holm
from encoders.insight.coefficients import COLLINEAR, SEPARATED
from encoders.insight.rule import count_p_value, gather_evidence
from encoders.insight.search import search
from encoders.insight.verdict import corrected_error, half_width, judge, standing
from encoders.present.wording import summarise
from tests.helpers import REAL, SIZES, dataset_of, needs_real_tables, run, sample_table, shop, training_of


def test_the_corrected_interval():
    differences = np.array([0.02, 0.01, 0.03, 0, 0.02, 0.01, 0.02, 0.04, -0.01, 0.01])
    error = corrected_error(differences, 1 / 4)
    assert (error, differences.mean() / error) == pytest.approx((0.008482, 1.768449), abs=1e-6)
    reach = half_width(error, 10, pairs=1)
    assert (0.015 - reach, 0.015 + reach) == pytest.approx((-0.004188, 0.034188), abs=1e-6)
    assert half_width(1, 10, pairs=55) == pytest.approx(stats.t.ppf(1 - 0.025 / 55, 9))


@pytest.mark.parametrize(
    ("gap", "reach", "expected"),
    [
        (0.02, 0.01, "behind"),
        (0, 0, "tied"),
        (0.002, 0.001, "tied"),
        (0.004, 0.003, "close"),
        (0.02, 0.03, "unclear"),
        (0.001, 0.01, "unclear"),
    ],
)
def test_standings(gap, reach, expected):
    assert standing(gap, gap - reach, gap + reach, 0.005) == expected


def test_recommendations():
    dataset = dataset_of(shop(4_000))
    comparison = run(dataset, ["helmert", "one_hot", "hashing", "count", "frequency"])
    for metric in ("roc_auc", "log_loss"):
        verdict = judge(comparison, Judging(metric))
        assert (verdict.recommended.result.id, verdict.place("count").standing) == ("one_hot", "behind")
        assert verdict.place("count").gap > 0
    assert "5 encoders compared" in str(summarise(verdict))
    # Without one-hot: of those within the margin, the one that does not use the target.
    assert judge(run(dataset, ["target", "helmert", "count"]), Judging()).recommended.result.id == "helmert"


def test_a_hold_outs_bootstrap_matches_the_paired_standard_error():
    comparison = run(dataset_of(shop(4_000)), ["one_hot", "count"], split=Split(holdout=0.5))
    best, worst = (comparison[name].fits[0] for name in ("one_hot", "count"))
    place = judge(comparison, Judging("accuracy")).place("count")
    unpaired = np.sqrt(
        sum(fit.test.score("accuracy") * (1 - fit.test.score("accuracy")) for fit in (best, worst)) / 2_000
    )
    # Paired, the error cannot be below what the gap itself implies, and is below the unpaired one.
    assert np.sqrt(place.gap * (1 - place.gap) / 2_000) < (place.high - place.gap) / 1.97 < unpaired


def test_noise_rarely_puts_an_encoder_behind():
    names = ELEVEN
    verdicts = [judge(run(dataset_of(noise(seed)), names), Judging()) for seed in range(16)]
    # At the benchmark's 5%, four or more of 16 would happen less than once in a hundred times.
    assert sum(any(place.standing == "behind" for place in verdict.places) for verdict in verdicts) <= 3
    assert sum("constant guess" in summarise(verdict).headline for verdict in verdicts) >= 14


def test_accuracy_is_not_praised_when_positives_are_rare():
    frame = shop(5_000).assign(y=[1] * 10 + [0] * 4_990)
    summary = encoders.compare(frame, "y", encoders=["one_hot"], metric="accuracy", repeats=1).summary
    assert "constant guess" in summary.headline
    assert any("99.8%" in remark for remark in summary.remarks)


@needs_real_tables
def test_credit_risk():
    verdict = encoders.compare(REAL / "credit_risk_dataset.csv", encoders=["study", "thermometer"], jobs=1).verdict
    assert verdict.place("one_hot").score == pytest.approx(0.869, abs=0.003)
    assert {
        verdict.place(name).standing for name in ("one_hot", "effect", "helmert", "backward_difference", "polynomial")
    } <= {"leader", "tied"}
    assert verdict.place("label").standing == "behind"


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


def test_the_search_finds_a_pair_and_is_honest_on_noise():
    random = np.random.default_rng(0)
    a, b, c = random.integers(4, size=(3, 1_500))
    frame = pd.DataFrame(
        {"a": a, "b": b, "c": c, "y": (random.random(1_500) < expit(3 * ((a + b) % 2) - 1.5)).astype(int)}
    )
    comparison = run(dataset_of(frame, nominal=list("abc")), ["one_hot", "best_mix"], split=Split(3, 1))
    assert comparison["best_mix"].score("roc_auc") > comparison["one_hot"].score("roc_auc") + 0.2
    assert all("a × b" in fit.choices for fit in comparison["best_mix"].fits)
    chance = [
        run(dataset_of(noise(seed)), ["best_mix"], split=Split(3, 1))["best_mix"].score("roc_auc") for seed in range(6)
    ]
    assert np.mean(chance) == pytest.approx(0.5, abs=0.03)


def test_the_search_stays_simple_and_sees_training_rows_only():
    frame = shop(1_500)
    altered = frame.assign(y=np.append(frame["y"][:1_000], np.zeros(500, int)))
    first, second = (search(training_of(dataset_of(each), np.arange(1_000)), Settings()) for each in (frame, altered))
    assert first == second == {("size",): "one_hot", ("city",): "one_hot", ("plan",): "one_hot"}


def test_the_published_wisconsin_coefficients():
    table = encoders.coefficients(sample_table("wisconsin").frame().drop(columns="id").fillna({"nuclei": 4}), "class")
    np.testing.assert_allclose(
        table["B"], [-9.671, 0.531, 0.006, 0.333, 0.240, 0.069, 0.400, 0.411, 0.145, 0.551], atol=6e-4
    )
    np.testing.assert_allclose(table["Wald p"], [0, 0, 0.975, 0.109, 0.036, 0.645, 0, 0.009, 0.157, 0.069], atol=6e-4)
    np.testing.assert_allclose(
        table["Correlation with the target"][[2, 3, 5, 8, 9]], [0.818, 0.819, 0.683, 0.712, 0.423], atol=6e-4
    )


def test_separation_and_collinearity_are_reported():
    frame = shop().assign(double=lambda table: table["price"] * 2)[["price", "double", "plan", "y"]]
    frame.loc[:7, ["plan", "y"]] = ["vip", 1]
    table = encoders.coefficients(frame, "y").set_index("Term")
    assert table["Problem"][table["Problem"] != ""].to_dict() == {"double": COLLINEAR, "plan_vip": SEPARATED}
    assert table.loc[["double", "plan_vip"], ["B", "Wald p"]].isna().all(axis=None)
    rest = frame[8:]
    expected = sm.Logit(
        rest["y"], sm.add_constant(pd.get_dummies(rest[["price", "plan"]], drop_first=True, dtype=float))
    ).fit(disp=False)
    np.testing.assert_allclose(
        table[["B", "Standard error"]].dropna(), np.column_stack([expected.params, expected.bse]), rtol=1e-6
    )
    complete = encoders.coefficients(
        frame.assign(y=(frame["price"] > 50).astype(int)), "y", numeric=["price"], ignore=["double"]
    )
    assert complete["B"].isna().all()


def test_significant_columns_are_chosen_in_each_fold():
    random = np.random.default_rng(1)
    frame = shop(2_000).assign(idle=random.choice(list("pqr"), 2_000), static=random.random(2_000))
    dataset, settings = dataset_of(frame), Settings(split=Split(3, 1))
    fits = run(dataset, ["significant:one_hot"], split=settings.split)["significant:one_hot"].fits
    for fit, fold in zip(fits, plan_splits(dataset, settings).folds, strict=True):
        fitted = logit("y ~ price + static + size + city + plan + idle", frame.iloc[fold.train]).fit(disp=False)
        p_values = fitted.wald_test_terms(scalar=True).table["pvalue"].drop("Intercept")
        assert {name for name, choice in fit.choices.items() if choice == "drop"} == set(
            p_values.index[p_values >= 0.05]
        )
    assert any("drop" in fit.choices.values() for fit in fits)
