"""Each feature through Python and the command line, and how time and memory grow."""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

import encoders
from benchmarks.output import section, timed
from benchmarks.tables import REAL, synthetic
from encoders.lab.lab import Lab
from encoders.lab.whole_table import whole_table_training
from encoders.methods.mix import fit_column

COMMAND = [sys.executable, "-m", "encoders.cli.main"]
_PEER = """
import sys, pandas as pd, category_encoders as ce
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
X = pd.read_csv(sys.argv[1]); y = X.pop("target"); names = [name for name in X if name.startswith("category")]
columns = make_column_transformer((ce.OneHotEncoder(), names), remainder=SimpleImputer(strategy="median"))
pipeline = make_pipeline(columns, MinMaxScaler(), LogisticRegression(max_iter=1000))
cross_validate(pipeline, X, y, scoring="roc_auc", n_jobs=-1)
"""


def memory_of(process: psutil.Process) -> float:
    """Megabytes of a process and its workers, with shared pages counted once."""
    total = 0
    for each in [process, *process.children(recursive=True)]:
        try:
            total += each.memory_full_info().pss
        except psutil.NoSuchProcess:  # it ended between the listing and the look
            continue
    return total / 1e6


def measured(*command: object) -> tuple[float, float, str]:
    """Seconds, peak megabytes and standard output."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started, peak = time.perf_counter(), 0.0
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=errors)
        while process.poll() is None:
            peak = max(peak, memory_of(process))
            time.sleep(0.05)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(errors.read().decode())
        return seconds, peak, output.read(1_000_000).decode()


def saved(frame: pd.DataFrame, folder: str, name: str) -> Path:
    frame.to_csv(Path(folder, name), index=False)
    return Path(folder, name)


def reading() -> None:
    random, rows = np.random.default_rng(0), []
    tables = {
        "4 categorical, 6 rounded numbers": synthetic(1_000_000),
        "9 categorical, up to 100,000 levels": synthetic(1_000_000, (2, 5, 10, 20, 50, 200, 1_000, 5_000, 100_000), 1),
        "4 categorical, 3 unrounded numbers": synthetic(1_000_000, numbers=0).assign(
            **{name: random.normal(size=1_000_000) for name in "xyz"}
        ),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, frame in tables.items():
            file = saved(frame, folder, "table.csv")
            plain, mine = (min(timed(partial(read, file))[0] for _ in range(3)) for read in (pd.read_csv, Lab.open))
            rows.append(
                {
                    "Table": name,
                    "pandas.read_csv s": plain,
                    "Read, profile and tag s": mine,
                    "Ratio": round(mine / plain, 1),
                }
            )
    section("Reading a million synthetic rows, best of three", rows, 2)


def _python_features(file: Path) -> dict[str, float]:
    opening, lab = timed(lambda: Lab.open(file, target="target"))
    comparing, analysis = timed(lambda: encoders.compare(lab.tagged.table, "target", encoders="quick"))

    def preview() -> None:
        training = whole_table_training(lab.dataset, lab.settings)
        for encoder in ("one_hot", "ordinal", "binary", "target"):
            fit_column(training, ("category_3",), encoder, {})

    steps: dict[str, Callable[[], Any]] = {
        "preview": preview,
        "advise": lambda: encoders.advise(lab.tagged.table, "target"),
        "encode": lambda: encoders.encode(lab.tagged.table, "target", "target"),
        "report": analysis.report,
    }
    return {
        "inspect": opening,
        "compare": comparing,
        **{name: timed(step)[0] for name, step in steps.items()},
    }


def features() -> None:
    columns: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        _python_features(saved(synthetic(300), folder, "table.csv"))  # imports
        for rows in (1_000, 1_000_000):
            file = saved(synthetic(rows), folder, "table.csv")
            columns[f"Python, {rows:,} rows"] = _python_features(file)
            commands = {
                "inspect": [],
                "compare": ["--encoders", "quick"],
                "advise": [],
                "encode": ["--encoder", "target"],
            }
            columns[f"Command line, {rows:,} rows"] = {
                name: measured(*COMMAND, name, file, "--target", "target", *more)[0] for name, more in commands.items()
            }
    section(
        "Seconds per feature (compare: the quick set, with the default folds)",
        pd.DataFrame(columns).reset_index(names="Feature").to_dict("records"),
        2,
    )


def growth() -> None:
    rows = []

    def add(name: str, *command: object) -> None:
        seconds, peak, output = measured(*command)
        problems = {status: output.count(f'"status": "{status}"') for status in ("skipped", "failed")} if output else {}
        rows.append(
            {
                "Run": name,
                "Seconds": seconds,
                "Peak MB": round(peak),
                **{key.capitalize(): str(count) for key, count in problems.items()},
            }
        )

    with tempfile.TemporaryDirectory() as folder:
        once = ("--target", "target", "--folds", 5, "--repeats", 1, "--jobs", -1, "--json")
        for count in (100_000, 1_000_000):
            file = saved(synthetic(count), folder, "table.csv")
            add(f"{count:,} rows, one-hot", *COMMAND, "compare", file, *once, "--encoders", "one_hot")
        add("1,000,000 rows, one-hot, the peer", sys.executable, "-c", _PEER, file)
        file = saved(synthetic(300_000, (100, 100, 90), 5), folder, "terms.csv")
        add("Coefficients, 300,000 rows, 293 terms", *COMMAND, "coefficients", file, "--target", "target", "--json")
        add(
            "500 columns, 20,000 rows, quick set",
            *COMMAND,
            "compare",
            saved(synthetic(20_000, (4, 9) * 125, 249), folder, "wide.csv"),
            *once,
            "--encoders=quick",
        )
        add(
            "100,000 levels, 1,000,000 rows, quick set",
            *COMMAND,
            "compare",
            saved(synthetic(1_000_000, (5, 100_000), 2), folder, "deep.csv"),
            *once,
            "--encoders=quick",
        )
    for name in ("amazon_access_train.csv", "employee_salaries.csv") if REAL.exists() else ():
        everything = ("--encoders", "all", "--folds", 5, "--repeats", 3, "--json")
        add(f"{name}, all encoders, 5 folds × 3", *COMMAND, "compare", REAL / name, *everything)
    section("Whole commands from a cold start, workers included, 5 folds", rows, 1)
