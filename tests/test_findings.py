"""Over made-up scores of every shape, no sentence may contradict the chart beside it."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

import encoders
from benchmarks.tables import comparison_of
from encoders.experiment.comparison import Result
from encoders.experiment.settings import Judging
from encoders.insight.findings import find, find_across, on_the_same_folds
from encoders.insight.ladder import ladder
from encoders.insight.verdict import judge
from encoders.messages import InputError
from encoders.present import charts, tables
from encoders.present.wording import (
    ENCODER_QUESTION,
    GAIN_QUESTION,
    MODEL_QUESTION,
    describe_across,
    name_of,
    summarise,
)
from tests.helpers import REAL, ROOT, needs_real_tables

PLAIN = ("one_hot", "label", "count", "target", "hashing")
OTHERS = ("best_mix", "my_mix", "native_boosting")
WOBBLE = np.array([1, -1, 0.5, -0.5, 0] * 3)


def verdict_of(metric="r2", **scores):
    return judge(comparison_of(scores, metric), Judging(metric))


@st.composite
def verdicts(draw):
    names = draw(st.lists(st.sampled_from(PLAIN), min_size=1, unique=True))
    names += draw(st.lists(st.sampled_from(OTHERS), unique=True))
    folds, random = draw(st.sampled_from([2, 3, 5, 15])), np.random.default_rng(draw(st.integers(0, 999)))
    spread, wobble = draw(st.sampled_from([0.002, 0.02, 0.1])), draw(st.sampled_from([0, 0.001, 0.01, 0.1]))
    shared = 0.7 + random.normal(0, 0.03, folds)
    scores = {name: shared + random.normal(0, spread) + random.normal(0, wobble, folds) for name in names}
    for name in ("no_categoricals", "constant"):
        scores[name] = shared - draw(st.sampled_from([0, 0.01, 0.6])) + random.normal(0, wobble * 3, folds)
    metric = draw(st.sampled_from(["r2", "mean_absolute_error"]))
    return verdict_of(metric, **{name: each if metric == "r2" else 2 - each for name, each in scores.items()})


@hypothesis_settings(max_examples=120)
@given(verdicts())
def test_no_sentence_contradicts_the_numbers(verdict):
    summary, margin, sign = summarise(verdict), verdict.margin, verdict.metric.sign
    chosen, constant, words = verdict.recommended, verdict.place("constant"), str(summary)
    plain = [sign * place.score for place in verdict.plain]
    assert chosen.standing != "behind"
    assert f"use {name_of(chosen.result)}".lower() in summary.headline.lower()
    assert verdict.metric.format(chosen.score) in summary.reason
    if "constant guess" in summary.headline:
        assert constant.standing != "behind"
        assert constant.gap <= max(0.25 * abs(verdict.metric.perfect - constant.score), margin)
    elif constant.standing != "behind":
        assert "to be sure" in summary.reason

    answer = summary.answers.get(ENCODER_QUESTION, "")
    if answer.startswith(("No.", "Hardly.")) or "choice of encoder" in summary.headline:
        assert np.ptp(plain) <= margin
    elif answer:
        assert np.ptp(plain) > margin
    if answer:
        drawn = " ".join(charts.gaps(verdict).data["label"])
        assert answer.startswith("Yes.") == ("Behind" in drawn)
        assert answer.startswith(("No.", "Hardly.")) == ("Behind" not in drawn and "Unclear" not in drawn)
    if verdict.signal != "none":
        assert chosen.gap <= 3 * margin + 1e-9 and sign * chosen.score >= sign * constant.score
    if boosting := verdict.place("native_boosting"):
        better = sign * (boosting.score - chosen.score) > margin
        assert summary.answers[MODEL_QUESTION].startswith(("Yes.", "Perhaps.")) == better
    for mix in verdict.mixes:
        beats = f"{name_of(mix.result)} beats".lower() in summary.answers[GAIN_QUESTION].lower()
        assert beats or mix is not chosen or "is uncertain" in summary.reason
        if mix is verdict.leader:
            assert beats == (verdict.plain_choice.standing == "behind")

    stated = r"(beats|leads|trails|add|cost) [^().]*?(\d[\d.]*) \(\D+ (-?[\d.]+) against (-?[\d.]+)"
    for verb, by, first, second in re.findall(stated, words):
        direction = -1 if verb in ("trails", "cost") else 1
        assert direction * sign * (float(first) - float(second)) == pytest.approx(
            float(by), abs=1e-9 if first != second else 0.011
        )


@given(verdicts())
def test_each_standing_is_what_its_definition_says(verdict):
    for place in verdict.places[1:]:
        within, excludes_zero = -verdict.margin <= place.low and place.high <= verdict.margin, place.low > 0
        assert place.low <= place.gap <= place.high
        assert {
            "tied": within,
            "behind": excludes_zero and place.gap > verdict.margin,
            "close": excludes_zero and not within and place.gap <= verdict.margin,
            "unclear": not excludes_zero and not within,
        }[place.standing]


@given(verdicts())
def test_the_ladders_gains_add_up_and_one_rung_is_recommended(verdict):
    rungs = ladder(verdict)
    assert [rung.place for rung in rungs if rung.recommended] == [verdict.recommended]
    climbed = verdict.metric.sign * (rungs[-1].place.score - rungs[0].place.score)
    assert sum(rung.gain for rung in rungs[1:]) == pytest.approx(climbed)


@given(verdicts())
def test_the_written_ladder_has_one_number_of_decimals_and_its_changes_add_up(verdict):
    rungs = tables.ladder_to_read(verdict)
    numbers = [each for each in [*rungs["score"], *rungs["change"]] if each not in ("", "same")]
    assert len({len(each.partition(".")[2]) for each in numbers}) == 1
    changes = [0 if each == "same" else float(each) for each in rungs["change"][1:]]
    assert changes == pytest.approx(np.diff(rungs["score"].astype(float)))
    assert all(float(each) != 0 for each in rungs["change"][1:] if each != "same")


@pytest.mark.parametrize(("lead", "steps"), [(1e-5, []), (0.004, []), (0.006, ["best_plain"])])
def test_the_best_plain_encoder_has_a_rung_only_for_a_lead_that_matters(lead, steps):
    verdict = verdict_of(one_hot=np.full(15, 0.9), count=0.9 + lead + WOBBLE / 50, constant=0 * WOBBLE)
    assert [rung.step for rung in ladder(verdict)] == ["guess", "one_hot", *steps]


@pytest.mark.parametrize(
    ("status", "words"), [("stopped", "had not finished when the run was stopped"), ("skipped", "could not be scored")]
)
def test_a_stopped_candidate_is_not_said_to_have_failed(status, words):
    comparison = comparison_of({"one_hot": np.full(15, 0.7), "constant": 0 * WOBBLE}, encoders=("default",))
    late = [Result(name, name, "mix", True, status, "Why.") for name in ("best_mix", "native_boosting")]
    verdict = judge(replace(comparison, results=(*comparison.results, *late)), Judging())
    summary = summarise(verdict)
    assert summary.answers[GAIN_QUESTION] == f"The best mix {words}."
    assert words in summary.answers[MODEL_QUESTION]
    assert ("Skipped" in str(summary)) == (status == "skipped")


def test_the_standings_name_the_leader_that_they_are_measured_from():
    verdict = verdict_of(one_hot=0.7 + WOBBLE / 10, best_mix=np.full(15, 0.72), constant=0 * WOBBLE)
    assert next(iter(summarise(verdict).groups.items())) == ("Best", "Best mix, at 0.720.")


def test_a_tie_crowns_nobody():
    one_hot = 0.844 + WOBBLE / 100
    summary = summarise(
        verdict_of(one_hot=one_hot, hashing=one_hot + 1e-4, no_categoricals=one_hot - 0.04, constant=0 * WOBBLE)
    )
    assert summary.headline == "Use One-hot: the choice of encoder does not matter here."
    assert "Hashing" not in summary.reason
    assert "add 0.040" in summary.answers[ENCODER_QUESTION]


def test_a_mixs_gain_does_not_depend_on_which_mix_leads():
    scores = {"one_hot": 0.7 + WOBBLE / 500, "best_mix": np.full(15, 0.746), "constant": 0 * WOBBLE}
    for rivals in ({}, {"my_mix": np.full(15, 0.747)}):
        assert "best mix beats One-hot by 0.046" in summarise(verdict_of(**scores, **rivals)).answers[GAIN_QUESTION]


def test_a_mix_is_recommended_only_when_clearly_or_far_ahead():
    scores = {"one_hot": np.full(15, 0.7), "constant": 0 * WOBBLE}
    assert verdict_of(**scores, best_mix=0.71 + WOBBLE / 10).recommended.result.id == "one_hot"
    assert verdict_of(**scores, best_mix=0.704 + WOBBLE / 1e4).recommended.result.id == "one_hot"
    assert verdict_of(**scores, best_mix=0.72 + WOBBLE / 100).recommended.result.id == "best_mix"


def test_a_default_run_that_lacks_its_last_rungs_says_so():
    scores = {"one_hot": np.full(15, 0.7), "label": np.full(15, 0.6), "constant": 0 * WOBBLE}
    verdict = judge(comparison_of(scores, encoders=("default",)), Judging())
    assert [(rung.step, bool(rung.place)) for rung in ladder(verdict)] == [
        ("guess", True),
        ("one_hot", True),
        ("best_mix", False),
        ("boosting", False),
    ]
    assert summarise(verdict).headline == "So far, use One-hot."
    assert all("no result yet" in summarise(verdict).answers[each] for each in (GAIN_QUESTION, MODEL_QUESTION))
    assert str(charts.ladder(verdict).to_dict()).count("no result yet") == 2


def test_across_models_the_best_score_of_all_comes_first():
    varied = {
        "Ridge": verdict_of(one_hot=0.866 + WOBBLE / 500, count=np.full(15, 0.7)),
        "Forest": verdict_of(one_hot=np.full(15, 0.85), count=np.full(15, 0.899)),
    }
    assert describe_across(find_across(varied, "Ridge")) == (
        "Count with Forest has the best score of all. It beats One-hot with Ridge by 0.033 (R² 0.899 against 0.866)."
    )
    assert "best score" not in str(summarise(varied["Ridge"]))


def test_too_few_folds_is_not_no_better_than_a_guess():
    summary = encoders.compare(
        ROOT / "sample_data" / "titanic.csv", "survived", group="pclass", ignore=["ticket"], encoders=["one_hot", "woe"]
    ).summary
    assert "guess" not in summary.headline
    wild = verdict_of(one_hot=np.full(5, 0.797), constant=np.array([0, -0.01, -0.05, -0.1, -4]))
    assert find(wild).signal.strength == "unproven"
    assert "5 folds are too few to be sure" in summarise(wild).reason


@needs_real_tables
def test_a_gain_that_the_deciding_metric_misses_is_named():
    zip_code = "In_what_ZIP_code_is_your_home_located"
    analysis = encoders.compare(
        REAL / "midwest_survey.csv", "Census_Region", numeric=[zip_code], encoders="m_estimate", repeats=1, folds=3
    )
    assert re.search("categorical columns (help|add 0)", str(analysis.summary))


def test_runs_with_different_folds_are_not_paired():
    whole, begun = verdict_of(one_hot=0.7 + WOBBLE / 100), verdict_of(one_hot=0.8 + WOBBLE[:5] / 100)
    assert on_the_same_folds({"a": whole, "b": whole})
    with pytest.raises(InputError, match="different folds"):
        find_across({"a": whole, "b": begun}, "a")
