"""Intervals, standings and the recommendation."""

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, stats

import encoders
from benchmarks.tables import ELEVEN, comparison_of, noise
from encoders.experiment.fitting import Trial
from encoders.experiment.settings import Judging, Settings, Split
from encoders.insight.candidates import candidate
from encoders.insight.contrast import corrected_error, luckiest_lead, standing, t_value
from encoders.insight.verdict import judge
from encoders.present import charts
from encoders.present.wording import summarise
from tests.helpers import REAL, dataset_of, needs_real_tables, run, shop


def test_the_corrected_interval():
    differences = np.array([0.02, 0.01, 0.03, 0, 0.02, 0.01, 0.02, 0.04, -0.01, 0.01])
    error = corrected_error(differences, 1 / 4)
    assert (error, differences.mean() / error) == pytest.approx((0.008482, 1.768449), abs=1e-6)
    reach = error * t_value(10)
    assert (0.015 - reach, 0.015 + reach) == pytest.approx((-0.004188, 0.034188), abs=1e-6)
    assert t_value(10, comparisons=55) == pytest.approx(stats.t.ppf(1 - 0.025 / 55, 9))


@pytest.mark.parametrize(
    ("gap", "reach", "expected"),
    [
        (0.02, 0.01, "behind"),
        (-0.02, 0.01, "ahead"),
        (-0.004, 0.003, "close"),
        (0, 0, "tied"),
        (0.002, 0.001, "tied"),
        (0.004, 0.003, "close"),
        (0.02, 0.03, "unclear"),
        (0.001, 0.01, "unclear"),
    ],
)
def test_standings(gap, reach, expected):
    assert standing(gap, gap - reach, gap + reach, 0.005) == expected


@pytest.mark.parametrize(("rivals", "published"), [(4, 2.36), (9, 2.67)])
def test_independent_rivals_get_dunnetts_critical_value(rivals, published):
    """His one-sided 5% table, at 15 degrees of freedom."""
    own, *others = linalg.helmert(16)[: rivals + 1]
    assert luckiest_lead(own, np.array(others)) == pytest.approx(published, abs=0.06)


def test_rivals_that_move_together_count_as_one():
    own, rival = np.random.default_rng(0).normal(size=(2, 15))
    assert luckiest_lead(own, np.array([rival + shift for shift in range(9)])) == stats.t.ppf(0.975, 14)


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
    verdicts = [judge(run(dataset_of(noise(seed, 300)), ELEVEN), Judging()) for seed in range(8)]
    # At the benchmark's 1.5%, three or more of 8 would happen less than once in a hundred times.
    assert sum(any(place.standing == "behind" for place in verdict.places) for verdict in verdicts) <= 2
    assert sum("constant guess" in summarise(verdict).headline for verdict in verdicts) >= 6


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


def test_three_folds_are_too_few_to_learn_how_rivals_move():
    own, *rivals = np.random.default_rng(0).normal(size=(10, 3))
    assert luckiest_lead(own, np.array(rivals)) == pytest.approx(stats.t.ppf(1 - 0.05 / 9, 2))


WOBBLE = np.array([1, -1, 0.5, -0.5, 0] * 3) / 100


def verdict_on(**scores):
    return judge(comparison_of({"constant": WOBBLE / 10, **scores}), Judging())


def test_wild_folds_cannot_shelter_an_encoder():
    verdict = verdict_on(one_hot=[*(0.9 + WOBBLE[1:]), -2.2], count=0.85 + WOBBLE, best_mix=0.92 + WOBBLE)
    assert verdict.place("one_hot").standing == "unclear"  # its own folds widen its interval
    assert (verdict.recommended.result.id, verdict.plain_choice.result.id) == ("best_mix", "count")
    assert "One-hot is unstable: in its worst fold, it scores -2.200." in summarise(verdict).remarks
    assert max(charts.gaps(verdict).layer[2].encoding.x["scale"]["domain"]) < 0.05


@pytest.mark.parametrize(("lead", "recommended"), [(0.014, "one_hot"), (0.016, "best_mix")])
def test_simplicity_breaks_a_near_tie_and_no_more(lead, recommended):
    verdict = verdict_on(one_hot=0.7 + WOBBLE, best_mix=0.7 + lead - 3 * WOBBLE)
    assert verdict.recommended.result.id == recommended
    assert ("is uncertain" in summarise(verdict).reason) == (recommended == "best_mix")


def test_the_recommendation_never_trails_a_guess_that_something_beats():
    verdict = verdict_on(one_hot=-0.002 + 3 * WOBBLE, target=0.01 + WOBBLE / 10)
    assert verdict.recommended.result.id == "target"


def test_the_chart_and_the_text_set_the_encoders_against_the_same_one():
    verdict = verdict_on(one_hot=0.7 + WOBBLE, label=0.65 + WOBBLE, best_mix=0.8 - 20 * WOBBLE)
    drawn = charts.gaps(verdict).data.set_index("encoder")["label"].to_dict()
    assert drawn == {"One-hot": "0.700  ·  Best plain", "Label": "0.650  ·  Behind"}
    assert "Label falls behind One-hot, the best plain encoder, by 0.050." in str(summarise(verdict))


def test_folds_without_a_score_are_counted_and_named():
    frame = shop(100, "regression").assign(y=[9.5, 7.5, 8.5] + [1.0] * 97)
    result = encoders.compare(frame, "y", task="regression", encoders="one_hot", repeats=1)
    lacking = result.fold_scores.query("encoder == 'one_hot' and metric == 'r2' and score.isna()")["fold"].tolist()
    assert f"{len(lacking)} of 5 folds had no score" in str(result)
    assert lacking and all(f"fold {fold + 1}”" in str(result) for fold in lacking)


def test_one_wild_cell_does_not_wreck_the_score():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(300, 2)), columns=["x", "z"])
    frame["y"] = 2 * frame["x"] + frame["z"] + random.normal(0, 0.5, 300)
    frame.loc[299, "z"] = 123_456.7
    trial = Trial(dataset_of(frame), Settings(), np.arange(200), np.arange(200, 300))
    assert trial.fit(candidate("one_hot", Settings())).test.score("r2") > 0.75
