"""What does following the recommendation cost, against the candidate that is truly best? And does noise fool it?"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.output import section
from benchmarks.tables import REAL, noise
from encoders.experiment.fitting import Trial
from encoders.experiment.settings import Judging
from encoders.insight.candidates import candidate
from encoders.insight.verdict import RankedResult, Verdict, judge
from encoders.lab.comparing import plan_run
from encoders.lab.lab import Lab

_SAMPLES, _SAMPLE_ROWS, _TRUTH_ROWS, _NOISE_TABLES = 5, 1_000, 10_000, 100
_COMPARED = ("label", "one_hot", "count", "m_estimate", "best_mix")
_CALM: dict[str, dict[str, Any]] = {
    "adult.data": {},
    "credit_risk_dataset.csv": {"target": "loan_status"},
    "Telco-Customer-Churn.csv": {"target": "Churn"},
    "bank-additional.csv": {"target": "y"},
}
# A line in the logarithm overshoots on these, so that the plain encoders have a few wild folds.
_UNSTABLE: dict[str, dict[str, Any]] = {
    "AmesHousing.csv": {"target": "SalePrice", "log_target": True},
    "california_housing.csv": {"target": "MedHouseVal", "log_target": True},
    "synthetic, skewed": {"target": "y", "log_target": True},
}


def _skewed(rows: int = 11_000) -> pd.DataFrame:
    random = np.random.default_rng(0)
    size, kind = random.lognormal(0, 1.2, rows), random.integers(4, size=rows)
    amounts = size**0.8 * np.exp(0.3 * kind + random.normal(0, 0.4, rows))
    return pd.DataFrame({"size": size, "kind": np.array(list("abcd"))[kind], "y": amounts})


def _one_hot_unless_behind(verdict: Verdict) -> RankedResult:
    one_hot = next(place for place in verdict.places if place.result.id == "one_hot")
    return verdict.leader if one_hot.standing == "behind" else one_hot


_RULES: dict[str, Callable[[Verdict], RankedResult]] = {
    "The recommendation": lambda verdict: verdict.recommended,
    "One-hot unless shown to be behind": _one_hot_unless_behind,
    "Always the leader": lambda verdict: verdict.leader,
}


def _true_losses(name: str, options: dict[str, Any]) -> Iterator[dict[str, float]]:
    """Yield each rule's loss on each sample. The truth is that sample's models on rows that it lacks."""
    lab = Lab.open(REAL / name if "." in name else _skewed(), encoders=_COMPARED, **options)
    random = np.random.default_rng(0)
    for _ in range(_SAMPLES):
        sample, unseen = np.split(random.permutation(lab.dataset.rows)[: _SAMPLE_ROWS + _TRUTH_ROWS], [_SAMPLE_ROWS])
        verdict = judge(plan_run(lab.dataset.take(np.sort(sample)), lab.settings).finish(), Judging())
        trial = Trial(lab.dataset, lab.settings, np.sort(sample), unseen)
        truth = {each: trial.fit(candidate(each, lab.settings)).test.score(verdict.metric.id) for each in _COMPARED}
        yield {title: max(truth.values()) - truth[rule(verdict).result.id] for title, rule in _RULES.items()}


def recommendation() -> None:
    rows = []
    for title, tables in (("Calm", _CALM), ("Unstable", _UNSTABLE)):
        losses = pd.DataFrame([each for name, options in tables.items() for each in _true_losses(name, options)])
        rows += [
            {"Tables": title, "Runs": len(each), "Rule": rule, "Mean true loss": each.mean(), "Worst": each.max()}
            for rule, each in losses.items()
        ]
    section("What a rule for recommending truly loses", rows)


def recommendation_on_noise() -> None:
    claims = []
    for seed in range(_NOISE_TABLES):
        lab = Lab.open(noise(seed), target="y", encoders=_COMPARED)
        comparison = lab.compare(jobs=1)
        verdict = judge(comparison, Judging())
        claims.append(
            {
                "Recommends anything but one-hot": verdict.recommended.result.id != "one_hot",
                "Calls an encoder unstable": any(place.unstable for place in verdict.places),
                "Calls any column clearly needed": bool(lab.importance(comparison).mattering),
            }
        )
    section("Share of runs on pure noise that make each claim", [pd.DataFrame(claims).mean().to_dict()], 2)
