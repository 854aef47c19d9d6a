"""The comparison against the peers. Both sides have the same cores, running workers and no cached results."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import category_encoders as ce
import joblib
import pandas as pd
import skrub
from scipy.stats import gmean

from benchmarks.output import section, timed
from benchmarks.peers import CATEGORY_ENCODERS, SCIKIT_LEARN, Peer
from benchmarks.tables import REAL, synthetic
from encoders.experiment.metrics import metric_named
from encoders.experiment.settings import Settings
from encoders.insight.candidates import candidate
from encoders.jobs.run import Run
from encoders.lab.comparing import finish_run
from encoders.lab.lab import Lab
from encoders.methods import foreign as library

CORES = joblib.cpu_count()


def ours(lab: Lab, settings: Settings, encoder: str, jobs: int) -> float:
    library.contrasts.cache_clear()
    library.numerals.cache_clear()
    for feature in lab.dataset.features:
        feature.memo.clear()
    comparison = finish_run(Run(lab.dataset, settings, [candidate(encoder, settings)]), jobs)
    return comparison[encoder].score(metric_named(comparison.task, None).id)


def race(
    frame: pd.DataFrame, rivals: Iterable[tuple[str, str, Any]], jobs: int = CORES, **options: Any
) -> list[dict[str, Any]]:
    """Our time includes planning the folds; neither side's includes reading the table."""
    lab = Lab.open(frame, **options)
    peer, rivals = Peer(frame, lab.tagged, lab.settings), list(rivals)
    small = synthetic(300)
    warm = Lab.open(small, target="target")
    # Each side restarts the workers in its own way, so the sides take turns once, not once per encoder.
    Peer(small, warm.tagged, warm.settings).score(ce.BinaryEncoder(), jobs)
    theirs = [timed(partial(peer.score, rival, jobs)) for _, _, rival in rivals]
    ours(warm, warm.settings, "binary", jobs)
    mine = {
        name: timed(partial(ours, lab, lab.settings, name, jobs))
        for name in dict.fromkeys(name for name, _, _ in rivals)
    }
    return [
        {
            "Encoder": name,
            "Peer": source,
            "Peer s": seconds,
            "Our s": mine[name][0],
            "Times faster": round(seconds / mine[name][0], 1),
            "Peer score": score,
            "Our score": mine[name][1],
        }
        for (name, source, _), (seconds, score) in zip(rivals, theirs, strict=True)
    ]


def rivals(*names: str) -> Iterator[tuple[str, str, Any]]:
    for source, encoders in (("category_encoders", CATEGORY_ENCODERS), ("scikit-learn", SCIKIT_LEARN)):
        yield from ((name, source, encoder) for name, encoder in encoders.items() if name in names or not names)


def report(title: str, rows: list[dict[str, Any]]) -> None:
    section(title, rows)
    mean = gmean([row["Times faster"] for row in rows if row["Peer"] == "category_encoders"])
    print(
        f"\nGeometric mean against category_encoders: **{mean:.1f}×**. Lowest against any peer: "
        f"{min(row['Times faster'] for row in rows)}×."
    )


def thirty_thousand() -> None:
    if REAL.exists():
        report(
            "Credit risk, 32,581 rows, 5 folds",
            race(pd.read_csv(REAL / "credit_risk_dataset.csv"), rivals(), target="loan_status"),
        )
    some = rivals("ordinal", "one_hot", "helmert", "binary", "hashing", "count", "target", "catboost", "m_estimate")
    report(
        "Synthetic, 30,000 rows, up to 100 levels, 5 folds",
        race(synthetic(30_000, (2, 5, 9, 30, 100), seed=7), some, target="target"),
    )


def million() -> None:
    # RankHotEncoder alone would take longer than all the others together.
    some = rivals(*CATEGORY_ENCODERS.keys() - {"thermometer"})
    report(
        "Synthetic, 1,000,000 rows, up to 20 levels, 4 folds",
        race(synthetic(1_000_000), some, target="target", folds=4, repeats=1),
    )


def other_tasks() -> None:
    rows = [
        {"Task": task, **row}
        for task in ("multiclass", "regression")
        for row in race(synthetic(30_000, task=task), rivals("one_hot"), target="target", folds=4, repeats=1)
    ]
    section("Other tasks, 30,000 synthetic rows, 4 folds", rows)


def slow_encoders() -> None:
    def per_column(encoder: Any) -> Any:
        return skrub.ApplyToCols(encoder)

    text = [
        ("string", "skrub", per_column(skrub.StringEncoder(random_state=0))),
        ("min_hash", "skrub", per_column(skrub.MinHashEncoder())),
    ]
    mixed = [("glmm", "category_encoders", ce.GLMMEncoder())]
    quantile = [("quantile", "category_encoders", ce.QuantileEncoder())]
    rows = []
    for task, some in (("binary", text + mixed), ("regression", mixed + quantile)):
        frame = synthetic(10_000, (40, 200), task=task)
        lab = Lab.open(frame.head(300), target="target", folds=2, repeats=1)
        ours(lab, lab.settings, "string", 1)  # imports
        rows += [{"Task": task, **row} for row in race(frame, some, 1, target="target", folds=2, repeats=1)]
    section("Text, mixed-model and quantile encoders, 10,000 synthetic rows, 2 folds, one core", rows)
