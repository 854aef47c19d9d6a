"""Predicting new rows from a saved one-hot model, against a category_encoders pipeline's `predict_proba`; and
how often the check of new rows stops a file.
"""

import tempfile
import timeit
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import category_encoders as ce
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import encoders
from benchmarks.output import section
from benchmarks.real_tables import MULTICLASS, TWENTY
from benchmarks.tables import synthetic
from encoders.lab.lab import Lab

_HALVES = 10
_SHAPES = {"4 categorical, 6 numeric": ((3, 6, 12, 20), 6), "16 categorical, 3 numeric": ((2, 3, 3, 4) * 4, 3)}


def predicting() -> None:
    rows = []
    for shape, (levels, numbers) in _SHAPES.items():
        table = synthetic(1_020_000, levels, numbers)
        train, new = table[:20_000], table[20_000:].drop(columns="target")
        categorical = [name for name in new if name.startswith("category")]
        numeric = make_pipeline(SimpleImputer(strategy="median"), MinMaxScaler())
        columns = make_column_transformer((ce.OneHotEncoder(), categorical), remainder=numeric)
        peer = make_pipeline(columns, LogisticRegression(max_iter=1_000)).fit(train[new.columns], train["target"])
        with tempfile.TemporaryDirectory() as folder:
            encoders.fit(train, "target").save(Path(folder, "model.json"))
            model = encoders.load(Path(folder, "model.json"))
        for size, repeats in ((1, 100), (1_000, 30), (1_000_000, 3)):
            theirs, ours = (
                min(timeit.repeat(partial(predict, new[:size]), number=1, repeat=repeats))
                for predict in (peer.predict_proba, model.predict)
            )
            figures = {"Peer ms": 1_000 * theirs, "Our ms": 1_000 * ours, "Share of the peer's time": ours / theirs}
            rows.append({"Columns": shape, "Rows": f"{size:,}", **figures})
    section("Predicting from a saved one-hot model, with the check of the new rows", rows, 2)


def shifts() -> None:
    """Train on a random half of each real table, and check the other half, a few of its rows, and damaged copies."""
    random, rows = np.random.default_rng(0), []
    for table in (each for each in (*TWENTY, *MULTICLASS) if each.is_at_hand):
        lab = table.open()
        whole = lab.tagged.source.frame(as_levels=lab.tagged.tags.having("nominal", "ordinal"))
        stops: dict[str, list[bool]] = defaultdict(list)
        for _ in range(_HALVES):
            train, new = np.array_split(random.permutation(len(whole))[:20_000], 2)
            model = Lab.open(whole.iloc[train], tags=replace(lab.tagged.chosen, roles=lab.tagged.tags.roles)).model(
                "one_hot"
            )
            tries = {"Other half": [whole.iloc[new]]}
            tries |= {
                f"{size} rows": [whole.iloc[random.choice(new, size, replace=False)] for _ in range(5)]
                for size in (3, 10, 50)
            }
            strongest = model.saved.points.tables[0].sources[0]
            if strongest in whole:
                tries["Strongest column constant"] = [
                    whole.iloc[new].assign(**{strongest: whole[strongest].dropna().iloc[0]})
                ]
            for name, files in tries.items():
                stops[name] += [any(each.severity == "stop" for each in model.check(file)) for file in files]
        rows.append({"Table": table.name} | {name: 100 * np.mean(found) for name, found in stops.items()})
    rows.append({"Table": "Mean", **pd.DataFrame(rows).mean(numeric_only=True)})
    section(f"Per cent of files that the check stops, over {_HALVES} random halves of each table", rows, 1)
