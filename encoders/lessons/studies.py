"""Replays of the published studies on the ordinary engine, with our figures beside theirs.

What each study did and reported is in studies.toml, and claims.py checks its claims against a replay's figures.
"""

import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from encoders.experiment.fitting import Trial
from encoders.experiment.settings import SCALINGS
from encoders.insight.association import associations
from encoders.insight.candidates import SIGNIFICANT, candidate
from encoders.insight.levels import level_table
from encoders.insight.verdict import judge
from encoders.lab.lab import Lab
from encoders.lessons.candles import candle_table
from encoders.messages import InputError
from encoders.methods.catalogue import CATALOGUE
from encoders.present.wording import standing_of
from encoders.table.column import MISSING, Table
from encoders.table.reading import Data, read_table
from encoders.table.tags import Derivation

Figures = dict[str, pd.DataFrame]  # by title
RECORDED = Path(__file__).with_name("recorded") / "replays.json"


@dataclass(frozen=True, eq=False)
class Study:
    id: str
    title: str
    source: str
    sample: str
    real_file: str
    protocol: str
    remark: str  # what the figures cannot say; never how a replay comes out
    published: dict[str, Any]
    options: dict[str, Any]  # keywords of `Lab.open`
    network: dict[str, Any] = field(default_factory=dict)

    def open(self, frame: pd.DataFrame, **options: Any) -> Lab:
        return Lab.open(frame, **self.options | options)


_FACTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
STUDIES = {name: Study(name, **facts) for name, facts in _FACTS.items()}


def replay(data: Data, study: str) -> Figures:
    """Return the study's tables of figures, as they come out on this data."""
    return _REPLAYS[study](STUDIES[study], read_table(data))


def recorded(study: str) -> Figures:
    """Return the figures on the study's real file, which does not ship. `python -m benchmarks.replays` records them."""
    stored = json.loads(RECORDED.read_text(encoding="utf-8"))
    return {title: pd.DataFrame(columns) for title, columns in stored["figures"][study].items()}


def recorded_walks() -> list[float]:
    """Return the candle study's p-value for the bar effect, on the random walks with the seeds 0, 1, and so on."""
    return json.loads(RECORDED.read_text(encoding="utf-8"))["walk_p_values"]


def _columns(table: Table, *names: str) -> pd.DataFrame:
    return pd.DataFrame({name: table[name].array().to_pandas() for name in names})


def _ranking(lab: Lab) -> pd.DataFrame:
    verdict = judge(lab.compare(jobs=1), lab.recipe.judging)
    places = [(place.result.title, place.score, standing_of(verdict, place)) for place in verdict.places]
    return pd.DataFrame(places, columns=["Encoder", verdict.metric.title, "Standing"])


def _seventeen(study: Study, table: Table) -> Figures:
    flag = table["cb_person_default_on_file"].name
    frame = table.frame().assign(**{flag: lambda frame: (frame[flag].str.upper() == "Y").astype(int)})
    drawn = frame.sample(min(4_034, len(frame)), random_state=0)
    one_split = study.open(drawn, holdout=0.2, cross_fit=False, keep_copies_together=False).compare(jobs=1)
    rows: list[dict[str, str | float]] = []
    for encoder, published in study.published.items():
        rows.append({"Encoder": one_split[encoder].title})
        for metric, value in zip(("accuracy", "recall", "precision", "F1"), published, strict=True):
            rows[-1] |= {f"Published {metric}": value, f"Our {metric}": one_split[encoder].score(metric.lower())}
    return {"One split": pd.DataFrame(rows), "All rows, repeated folds": _ranking(study.open(frame))}


def _titanic(study: Study, table: Table) -> Figures:
    frame = _columns(table, "sex", "embarked", "cabin", "survived")
    lab, rows = study.open(frame, derived=(Derivation("deck", "prefix", ("cabin",)),)), []
    for name, published in study.published.items():
        by_survival = level_table(lab.dataset, lab.dataset.feature(name)).sort_values("Target", kind="stable")
        ours = [level for level in by_survival["Level"] if level != MISSING or level in published]
        rows.append({"Column": name, "Published order": ", ".join(published), "Our order": ", ".join(ours)})
    return {"Levels by rising survival": pd.DataFrame(rows), "Repeated folds": _ranking(lab)}


def _candles(study: Study, table: Table) -> Figures:
    names = ("bar", "body", "pattern")
    frame = _columns(table, "date", *names, "next_return") if "next_return" in table.columns else _from_prices(table)
    lab = study.open(frame, derived=(Derivation("combined", "highest_index", names),))
    tested = {each.column: each for each in associations(lab.dataset)}
    rows = [
        (f"Mean rank after a {level} bar", published, tested["bar"].level_means[level])
        for level, published in study.published["means"].items()
    ]
    rows += [(f"p-value, {name}", p, tested[name].range.p_value) for name, p in study.published["p_values"].items()]
    return {"Permutation tests": pd.DataFrame(rows, columns=["Figure", "Published", "Ours"])}


def _from_prices(table: Table) -> pd.DataFrame:
    prices = ("Open", "High", "Low", "Close")
    if table["Date"].kind != "date" or any(table[name].kind != "number" for name in prices):
        raise InputError("Date must hold dates, and Open, High, Low and Close must hold numbers.")
    candles = candle_table(_columns(table, "Date", *prices).astype(dict.fromkeys(prices, float)))
    if len(candles) < 30:
        raise InputError("The file has too few days from 2018 to 2023, the years of the study.")
    return candles


def _clicks(study: Study, table: Table) -> Figures:
    frame, rows = _columns(table, "ip", "app", "device", "os", "channel", "click_time", "is_attributed"), []
    for encoder, published in study.published.items():
        has_network = encoder == "group2vec"
        lab = study.open(frame, encoders=[encoder], model="logistic" if has_network else "forest")
        result = lab.compare(jobs=1)[encoder]
        ours = result.score("roc_auc", on="network" if has_network else "test") if result.fits else np.nan
        rows.append({"Method": result.title, "Published ROC AUC": published, "Our ROC AUC": ours})
    return {"The last fifth of the clicks": pd.DataFrame(rows)}


def _wisconsin(study: Study, table: Table) -> Figures:
    frame = table.frame().iloc[:, 1:]
    scores = frame.columns[:-1]
    if len(scores) != 9 or any(table[name].kind != "number" for name in scores):
        raise InputError("The Wisconsin table has an id, nine scores and the class, in that order.")
    return _representations(study, frame.fillna(dict.fromkeys(scores, 4)), ordinal=dict.fromkeys(scores, range(1, 11)))


def _german(study: Study, table: Table) -> Figures:
    if list(table)[-1].distinct != 2:
        raise InputError("The German credit table has the class, good or bad, in its last column.")
    return _representations(study, table.frame())


def _representations(study: Study, frame: pd.DataFrame, **tags: Any) -> Figures:
    """Return each published accuracy beside ours, on the training rows and on held-out rows."""
    titles, rows = {"regression": "Regression", "selected": "Significant columns", "network": "Neural network"}, []
    for model, accuracies in study.published.items():
        options = {"model": "mlp", "epochs": 100, "repeats": 1, **study.network} if model == "network" else {"c": "inf"}
        for name, published in accuracies.items():
            encoder = (SIGNIFICANT if model == "selected" else "") + ("ordinal" if name in SCALINGS else name)
            scaling = {"scaling": name} if name in SCALINGS else {}
            lab = study.open(frame, target=frame.columns[-1], encoders=[encoder], **options | scaling | tags)
            every_row = np.arange(lab.dataset.rows)
            fitted = Trial(lab.dataset, lab.settings, every_row, every_row).fit(candidate(encoder, lab.settings))
            title = f"{titles[model]}: {(SCALINGS.get(name) or CATALOGUE[name].title).lower()}"
            shown = published if isinstance(published, str) else f"{published:.3f}"
            rows.append((title, shown, fitted.test.score("accuracy"), lab.compare(jobs=1)[encoder].score("accuracy")))
    columns = ["Model and representation", "Published accuracy", "Ours, training rows", "Ours, held out"]
    return {"Accuracies": pd.DataFrame(rows, columns=columns)}


_REPLAYS: dict[str, Callable[[Study, Table], Figures]] = {
    "seventeen": _seventeen,
    "titanic": _titanic,
    "candles": _candles,
    "clicks": _clicks,
    "wisconsin": _wisconsin,
    "german": _german,
}
