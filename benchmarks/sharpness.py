"""How many real gaps between encoders does the verdict find on small tables, and how often is it wrong?

Training takes about twenty minutes. Name a folder in `FOLD_SCORES` to keep the scores and judge them again at once.
"""

import math
import os
from collections.abc import Callable, Sequence
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.output import section
from benchmarks.tables import ELEVEN, REAL, comparison_of, noise, r_table
from encoders.experiment.fitting import Trial
from encoders.experiment.metrics import metric_named
from encoders.experiment.settings import Judging, Settings
from encoders.insight.candidates import candidate
from encoders.insight.contrast import corrected_error, t_value
from encoders.insight.findings import find
from encoders.insight.verdict import Verdict, judge
from encoders.lab.comparing import plan_run
from encoders.lab.lab import Lab
from encoders.table.dataset import Dataset

_SAMPLES, _SAMPLE_ROWS, _TRUTH_ROWS, _NOISE_TABLES = 20, (800, 3_000), 10_000, 200
_AMAZON = "RESOURCE MGR_ID ROLE_ROLLUP_1 ROLE_ROLLUP_2 ROLE_DEPTNAME ROLE_TITLE ROLE_FAMILY_DESC ROLE_FAMILY ROLE_CODE"
_TABLES: dict[str, dict[str, Any]] = {
    "adult.data": {},
    "amazon_access_train.csv": {"target": "ACTION", "nominal": _AMAZON.split()},
    "credit_risk_dataset.csv": {"target": "loan_status"},
    "DAAG/nassCDS": {"target": "dead", "ignore": ["caseid", "injSeverity"]},
    "modeldata/hotel_rates": {"target": "avg_price_per_room", "ignore": ["arrival_date"]},
    "ggplot2/diamonds": {"target": "price"},
    "stevedata/gss_wages": {"target": "gender", "nominal": ["occ10"]},
    "AER/CPSSW8": {"target": "earnings", "nominal": ["education"]},
}
_SETTINGS = Settings(ELEVEN)
_MOST_HELMERT_LEVELS = 1_000  # past this, it alone would take longer than all the rest
_kept = joblib.Memory(os.environ.get("FOLD_SCORES"), verbose=0).cache


def _dataset(name: str) -> Dataset:
    data = r_table(name) if "/" in name else REAL / name
    return Lab.open(data, **_TABLES[name]).dataset


def _fold_scores(dataset: Dataset, settings: Settings = _SETTINGS) -> pd.DataFrame:
    comparison = plan_run(dataset, settings).finish()
    metric = metric_named(comparison.task, None).id
    return pd.DataFrame({result.id: result.fold_scores(metric) for result in comparison.scored})


@_kept
def _samples_of(name: str, rows: int) -> tuple[list[pd.DataFrame], pd.Series]:
    """Each sample's fold scores, and the truth: each encoder's mean score on rows that no sample saw."""
    dataset, random = _dataset(name), np.random.default_rng(0)
    unseen, rest = np.split(random.permutation(dataset.rows), [_TRUTH_ROWS])
    metric = metric_named(dataset.required_target.task, None).id
    too_wide = any(len(np.unique(feature.codes[rest[:rows]])) > _MOST_HELMERT_LEVELS for feature in dataset.features)
    settings = Settings(tuple(each for each in ELEVEN if not (too_wide and each == "helmert")))
    runs, truths = [], []
    for _ in range(_SAMPLES):
        sample = np.sort(random.choice(rest, rows, replace=False))
        runs.append(_fold_scores(dataset.take(sample), settings))
        trial = Trial(dataset, settings, sample, unseen)
        truths.append({each: trial.fit(candidate(each, settings)).test.score(metric) for each in settings.encoders})
    return runs, pd.DataFrame(truths).mean()


@_kept
def _noise_runs(informative_numbers: bool) -> list[pd.DataFrame]:
    runs = []
    for seed in range(_NOISE_TABLES):
        table = noise(seed)
        if informative_numbers:
            chances = expit((table["number_0"].fillna(50) - table["number_1"]) / 10)
            table["y"] = (np.random.default_rng([seed, 2]).random(len(table)) < chances).astype(int)
        runs.append(_fold_scores(Lab.open(table, target="y").dataset))
    return runs


Judged = tuple[Verdict, pd.Series]  # and how far each encoder truly is behind the best


def _judged(runs: Sequence[pd.DataFrame], truth: pd.Series) -> list[Judged]:
    truth = truth[truth.index.isin(ELEVEN)]
    gaps = truth.max() - truth
    return [(judge(comparison_of(run.to_dict("list")), Judging()), gaps) for run in runs]


def _behind(verdict: Verdict) -> set[str]:
    return {place.result.id for place in verdict.places if place.standing == "behind"}


def _behind_for_all_pairs(verdict: Verdict) -> set[str]:
    """The usual rule, for reference."""
    draws, leading = verdict.evidence.draws, verdict.evidence.draws[verdict.leader.result.id]
    critical = t_value(len(leading), math.comb(len(verdict.places), 2))
    return {
        place.result.id
        for place in verdict.places
        if place.gap > max(verdict.margin, critical * corrected_error(leading - draws[place.result.id], 1 / 4))
    }


def _figures(judged: Sequence[Judged], rule: Callable[[Verdict], set[str]]) -> dict[str, float]:
    runs = [(rule(verdict), gaps, verdict.margin) for verdict, gaps in judged]
    found = [name in behind for behind, gaps, _ in runs for name in gaps.index[gaps > 0.01]]
    shares: dict[str, Sequence[float]] = {
        "Gaps over 0.01 found": found or [np.nan],
        "Runs that call the truly best behind": [gaps.idxmin() in behind for behind, gaps, _ in runs],
        "Runs that call one within the margin behind": [
            any(gaps[name] <= margin for name in behind) for behind, gaps, margin in runs
        ],
    }
    return {name: float(np.mean(each)) for name, each in shares.items()}


def sharpness() -> None:
    groups = {
        f"Samples of {rows:,} rows": [each for name in _TABLES for each in _judged(*_samples_of(name, rows))]
        for rows in (_SAMPLE_ROWS if REAL.exists() else ())
    }
    if groups:
        groups["All samples"] = [each for judged in groups.values() for each in judged]
    for title, informative in (("Pure noise", False), ("Noise columns beside informative numbers", True)):
        runs = _noise_runs(informative_numbers=informative)
        groups[title] = _judged(runs, pd.concat(runs).mean())
    rules = {"The verdict's": _behind, "All pairs, Bonferroni": _behind_for_all_pairs}
    section(
        "Encoders called behind",
        [
            {"Tables": title, "Rule": name, **_figures(judged, rule)}
            for title, judged in groups.items()
            for name, rule in rules.items()
        ],
    )
    claims = []
    for title, judged in groups.items():
        found = [find(verdict) for verdict, _ in judged]
        claims.append(
            {
                "Tables": title,
                "Beats a guess": np.mean([bool(each.signal and each.signal.kind == "clear") for each in found]),
                "The categorical columns add": np.mean(
                    [bool(each.categories and each.categories.kind == "clear") for each in found]
                ),
                "The encoder matters": np.mean([bool(each.choice and each.choice.kind == "matters") for each in found]),
            }
        )
    section("Share of runs that make each claim", claims)
