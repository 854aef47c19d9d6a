"""Replays of the published studies: settings presets for the ordinary engine, and our numbers beside theirs."""

import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from encoders.experiment.comparison import Comparison
from encoders.experiment.fitting import Trial
from encoders.experiment.settings import SCALINGS
from encoders.insight.association import associations
from encoders.insight.candidates import SIGNIFICANT, candidate
from encoders.insight.verdict import judge
from encoders.lab.lab import Lab
from encoders.lab.whole_table import whole_table_training
from encoders.lessons.candles import candle_table, random_walk
from encoders.lessons.claims import Figures
from encoders.messages import InputError
from encoders.methods.catalogue import CATALOGUE
from encoders.methods.mix import fit_column
from encoders.present.wording import STANDINGS
from encoders.table.column import Table
from encoders.table.reading import Data, read_table
from encoders.table.tags import Derivation

Options = dict[str, Any]
Comparisons = Mapping[str, Comparison]


@dataclass(frozen=True, eq=False)
class Study:
    id: str
    title: str
    source: str
    sample: str
    real_file: str
    protocol: str
    remark: str  # what the figures cannot say; never how a replay comes out
    table_title: str
    published: dict[str, Any]
    shared: Options
    presets: dict[str, Options] = field(default_factory=dict)
    ranking: str | None = None  # a preset under repeated folds, whose ranking is shown too
    network: Options = field(default_factory=dict)


STUDIES = {
    name: Study(name, **facts)
    for name, facts in tomllib.loads(files(__package__).joinpath("studies.toml").read_text(encoding="utf-8")).items()
}


@dataclass(frozen=True, eq=False)
class Replay:
    """Run each of `presets` like any comparison, then pass the results to `figures`."""

    study: Study
    table: Table

    @cached_property
    def _shaped(self) -> tuple[pd.DataFrame, Options]:
        frame, options = _KINDS[self.study.id][0](self.table)
        return frame, self.study.shared | options

    @cached_property
    def presets(self) -> dict[str, Lab]:
        presets = {name: preset for name, _, preset in _representations(self.study)} or self.study.presets
        return {name: self.opened(**preset) for name, preset in presets.items()}

    def opened(self, rows: int | None = None, **options: Any) -> Lab:
        frame, shared = self._shaped
        return Lab.open(frame.sample(min(rows, len(frame)), random_state=0) if rows else frame, **shared | options)

    def figures(self, comparisons: Comparisons) -> Figures:
        tables = {self.study.table_title: pd.DataFrame(_KINDS[self.study.id][1](self, comparisons))}
        if name := self.study.ranking:
            verdict = judge(comparisons[name], self.presets[name].recipe.judging)
            places = [(place.result.title, place.score, STANDINGS[place.standing]) for place in verdict.places]
            tables[name] = pd.DataFrame(places, columns=["Encoder", verdict.metric.title, "Standing"])
        return tables


def walk_p_value(seed: int) -> float:
    """The candle study's test of the bar effect, on prices that have none."""
    table = candle_table(random_walk(seed))[["bar", "next_return"]]
    (bar,) = associations(Lab.open(table, target="next_return").dataset)
    return bar.range.p_value


def prepare_replay(data: Data, study: str) -> Replay:
    """With its presets worked out, so that a table which does not suit the study is refused here."""
    replay = Replay(STUDIES[study], read_table(data))
    replay.presets  # noqa: B018
    return replay


def _columns(table: Table, *names: str) -> pd.DataFrame:
    return pd.DataFrame({name: table[name].array().to_pandas() for name in names})


def _shape_loans(table: Table) -> tuple[pd.DataFrame, Options]:
    flag = table["cb_person_default_on_file"].name
    return table.frame().assign(**{flag: lambda frame: (frame[flag].str.upper() == "Y").astype(int)}), {}


def _shape_titanic(table: Table) -> tuple[pd.DataFrame, Options]:
    options = {
        "derived": (Derivation("deck", "prefix", ("cabin",)),),
        "ignore": ["cabin"],
        "nominal": ["deck"],
    }
    return _columns(table, "sex", "embarked", "cabin", "survived"), options


def _shape_candles(table: Table) -> tuple[pd.DataFrame, Options]:
    options = {"derived": (Derivation("combined", "highest_index", ("bar", "body", "pattern")),)}
    if "next_return" in table.columns:
        return _columns(table, "date", "bar", "body", "pattern", "next_return"), options
    prices = ("Open", "High", "Low", "Close")
    if table["Date"].kind != "date" or any(table[name].kind != "number" for name in prices):
        raise InputError("Date must hold dates, and Open, High, Low and Close must hold numbers.")
    candles = candle_table(_columns(table, "Date", *prices).astype(dict.fromkeys(prices, float)))
    if len(candles) < 30:
        raise InputError("The file has too few days from 2018 to 2023, the years of the study.")
    return candles, options


def _shape_clicks(table: Table) -> tuple[pd.DataFrame, Options]:
    return _columns(table, "ip", "app", "device", "os", "channel", "click_time", "is_attributed"), {}


def _shape_wisconsin(table: Table) -> tuple[pd.DataFrame, Options]:
    frame = table.frame().iloc[:, 1:]
    if frame.shape[1] != 10 or any(table[name].kind != "number" for name in frame.columns[:-1]):
        raise InputError("The Wisconsin table has an id, nine scores and the class, in that order.")
    scores = frame.columns[:-1]
    return frame.fillna(dict.fromkeys(scores, 4)), {
        "target": frame.columns[-1],
        "ordinal": dict.fromkeys(scores, range(1, 11)),
    }


def _shape_german(table: Table) -> tuple[pd.DataFrame, Options]:
    if list(table)[-1].distinct != 2:
        raise InputError("The German credit table has the class, good or bad, in its last column.")
    return table.frame(), {"target": list(table.columns)[-1]}


def _seventeen(replay: Replay, comparisons: Comparisons) -> Iterator[Options]:
    for encoder, published in replay.study.published.items():
        result = comparisons["One split"][encoder]
        row: Options = {"Encoder": result.title}
        for metric, value in zip(("accuracy", "recall", "precision", "F1"), published, strict=True):
            row |= {f"Published {metric}": value, f"Our {metric}": result.score(metric.lower())}
        yield row


def _level_orders(replay: Replay, comparisons: Comparisons) -> Iterator[Options]:
    lab = replay.opened()
    training = whole_table_training(lab.dataset, lab.settings)
    for name, published in replay.study.published.items():
        column, book = training.column(name), fit_column(training, (name,), "ordered_target", {})
        ours = [column.names[rank] for rank in np.argsort(book.table(column.members)[:, 0], kind="stable")]
        ours = [level for level in ours if level != "(missing)" or level in published]
        yield {"Column": name, "Published order": ", ".join(published), "Our order": ", ".join(ours)}


def _candle_tests(replay: Replay, comparisons: Comparisons) -> Iterator[Options]:
    tested = {each.column: each for each in associations(replay.opened().dataset)}
    for level, published in replay.study.published["means"].items():
        yield {
            "Figure": f"Mean rank after a {level} bar",
            "Published": published,
            "Ours": tested["bar"].level_means[level],
        }
    for name, published in replay.study.published["p_values"].items():
        yield {"Figure": f"p-value, {name}", "Published": published, "Ours": tested[name].range.p_value}


def _click_scores(replay: Replay, comparisons: Comparisons) -> Iterator[Options]:
    for encoder, published in replay.study.published.items():
        network = encoder == "group2vec"
        result = comparisons["Network" if network else "Forest"][encoder]
        ours = result.score("roc_auc", on="network" if network else "test") if result.fits else np.nan
        yield {"Method": result.title, "Published ROC AUC": published, "Our ROC AUC": ours}


def _representations(study: Study) -> Iterator[tuple[str, float | str, Options]]:
    """For each published accuracy of the fifth study: a title, the figure and the preset."""
    models = {"regression": "Regression", "selected": "Significant columns", "network": "Neural network"}
    for model, title in models.items() if study.network else ():
        for name, published in study.published.get(model, {}).items():
            encoder, shown = ("ordinal", SCALINGS[name]) if name in SCALINGS else (name, CATALOGUE[name].title)
            preset: Options = {
                "encoders": SIGNIFICANT * (model == "selected") + encoder,
                "repeats": 1 if model == "network" else 3,
            }
            preset |= {"scaling": name} if name in SCALINGS else {}
            preset |= {"model": "mlp", "epochs": 100, **study.network} if model == "network" else {}
            yield f"{title}: {shown.lower()}", published, preset


def _accuracies(replay: Replay, comparisons: Comparisons) -> Iterator[Options]:
    for title, published, _ in _representations(replay.study):
        lab = replay.presets[title]
        (name,), rows = lab.settings.encoders, np.arange(lab.dataset.rows)
        on_all_rows = Trial(lab.dataset, lab.settings, rows, rows).fit(candidate(name, lab.settings))
        yield {
            "Model and representation": title,
            "Published accuracy": published if isinstance(published, str) else f"{published:.3f}",
            "Ours, training rows": on_all_rows.test.score("accuracy"),
            "Ours, held out": comparisons[title][name].score("accuracy"),
        }


_KINDS: dict[
    str,
    tuple[Callable[[Table], tuple[pd.DataFrame, Options]], Callable[[Replay, Comparisons], Iterator[Options]]],
] = {
    "seventeen": (_shape_loans, _seventeen),
    "titanic": (_shape_titanic, _level_orders),
    "candles": (_shape_candles, _candle_tests),
    "clicks": (_shape_clicks, _click_scores),
    "wisconsin": (_shape_wisconsin, _accuracies),
    "german": (_shape_german, _accuracies),
}
