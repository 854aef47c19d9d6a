"""Predicting new rows from a saved one-hot model, against a category_encoders pipeline's `predict_proba`."""

import tempfile
import timeit
from functools import partial
from pathlib import Path

import category_encoders as ce
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import encoders
from benchmarks.output import section
from benchmarks.tables import synthetic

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
