"""The course's experiments. Each runs a few small comparisons, and reads its answer from their figures."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import altair as alt
import numpy as np
import pandas as pd

from encoders.experiment.fitting import Trial
from encoders.experiment.metrics import metric_named
from encoders.experiment.settings import Model, Settings, Split
from encoders.experiment.splits import plan_splits
from encoders.lessons import synthetic
from encoders.lessons.course import EXPERIMENTS
from encoders.messages import listing
from encoders.methods.catalogue import CATALOGUE
from encoders.methods.codebook import Candidate, Encoding
from encoders.methods.curves import CURVE, GRID
from encoders.methods.mix import Mix, fit_column
from encoders.methods.training import LevelOptions, Training
from encoders.present.charts import bars, paired
from encoders.present.colours import ACCENT
from encoders.present.column_charts import lines
from encoders.present.style import Chart, rows_axis
from encoders.table.dataset import Dataset, Feature

MOST_ROWS = 20_000
MARGIN = metric_named("binary", None).margin  # smaller gaps in ROC AUC do not matter in practice
_SAME_R2, _GOOD_AUC = 0.01, 0.8
_SPLITS, _HASHED_NAMES, _TEST_ROWS = 30, 4_096, 500
_ONCE = Settings(split=Split(repeats=1))


@dataclass(frozen=True, eq=False)
class Conclusion:
    right_guess: str | None  # a key of the experiment's guesses, or None if the figures cannot settle it
    headline: str
    figures: pd.DataFrame | pd.Series
    charts: dict[str, Chart]  # by title
    remark: str = ""


def _scores(
    dataset: Dataset, ways: Mapping[str, Callable[[Training], Encoding]], settings: Settings = _ONCE, metric: str = ""
) -> pd.Series:
    """Return each way's mean score on held-out rows, in ROC AUC or R² unless a metric is named."""
    plan, metric = plan_splits(dataset, settings), metric or metric_named(dataset.required_target.task, None).id
    without_bootstrap = replace(settings, split=Split())
    trials = (Trial(plan.dataset, without_bootstrap, fold.train, fold.test) for fold in plan.folds)
    by_fold = [
        {name: trial.fit(Candidate(name, name, "mix", way)).test.score(metric) for name, way in ways.items()}
        for trial in trials
    ]
    return pd.DataFrame(by_fold).mean()


def _plain(*encoders: str) -> dict[str, Mix]:
    return {encoder: Mix(encoder) for encoder in encoders}


def _title(encoder: str) -> str:
    return CATALOGUE[encoder].title


def _one_split(share: float, seed: int = 0) -> Settings:
    return Settings(seed=seed, split=Split(holdout=share, keep_copies_together=False))


def _band(value: float, **starts: float) -> str:
    """Return the last guess that starts at or below the value."""
    return [guess for guess, start in starts.items() if start <= value][-1]


def false_order(dataset: Dataset, orders: int) -> Conclusion:
    dataset, random = dataset.sample(5_000), np.random.default_rng(0)

    def shuffled(feature: Feature) -> Feature:
        order = random.permutation(len(feature.levels))
        new_codes = np.append(np.argsort(order), len(order))
        return Feature(feature.name, tuple(feature.levels[code] for code in order), new_codes[feature.codes])

    # On shuffled levels, ordinal codes are what Label gives a file whose rows come in another order.
    ways = {"label": Mix("ordinal")} | _plain("binary", "gray", "one_hot")
    tables = (replace(dataset, features=tuple(map(shuffled, dataset.features))) for _ in range(orders))
    scores = pd.DataFrame([_scores(table, ways, _one_split(0.3)) for table in tables])
    spans = scores.max() - scores.min()
    most, least = spans.idxmax(), spans.idxmin()
    headline = (
        f"An accidental order moves {_title(most)} by {spans[most]:.3f} ROC AUC, "
        f"and {_title(least)} by {spans[least]:.3f}."
    )
    dots = scores.rename(columns=_title).melt(var_name="encoder", value_name="score")
    x = alt.X("score:Q", title="ROC AUC", scale=alt.Scale(zero=False, padding=16), axis=alt.Axis(tickCount=5))
    chart = alt.Chart(dots).mark_circle(size=150, opacity=0.5, color=ACCENT).encode(x=x, y=rows_axis(dots, "encoder"))
    return Conclusion(least, headline, scores, {"Scores under random orders": chart})


def width(buckets: int) -> Conclusion:
    names = np.arange(_HASHED_NAMES)
    training = Training(synthetic.one_column(names, names % 2), names)
    bucket_of = fit_column(training, ("level",), "hashing", {"hashing": {"buckets": buckets}}).table(names).argmax(1)
    levels = 2 ** np.arange(1, 11)
    # One set of names may be lucky, so all the names are dealt into sets of each size.
    sets_and_buckets = {size: pd.Series(names // size * buckets + bucket_of) for size in levels}
    sharing = pd.Series({size: 100 * each.duplicated(keep=False).mean() for size, each in sets_and_buckets.items()})
    widths = pd.DataFrame({"Hashing": buckets, "One-hot": levels, "Binary": np.log2(levels)}, levels)
    headline = (
        f"With {buckets} levels in {buckets} buckets, {sharing[buckets]:.0f}% of the levels share a bucket. "
        f"Binary keeps them all apart in {widths['Binary'][buckets]:.0f} columns."
    )
    charts = {
        "Hashing's collisions": lines(sharing.to_frame("Hashing"), "Levels", "Levels that share (%)", "x", buckets),
        "Width": lines(widths, "Levels", "Columns", "xy", buckets),
    }
    return Conclusion(_band(sharing[buckets], few=0, some=10, many=40), headline, sharing, charts)


def smoothing(levels: int) -> Conclusion:
    dataset, amounts = synthetic.unequal_levels(levels), (0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
    fixed = {str(m): Mix("m_estimate", {}, {"m_estimate": {"m": m}}) for m in amounts}
    # The answer is for the automatic m, since the best m in hindsight could never lose.
    *by_amount, plain, smoothed = _scores(dataset, fixed | _plain("target", "m_estimate"), Settings())
    gain = round(round(smoothed, 3) - round(plain, 3), 3)
    guess = "helps" if gain > MARGIN else "hurts" if gain < -MARGIN else "same"
    effect = {"helps": "helps", "hurts": "hurts", "same": "makes no difference that matters"}[guess]
    headline = f"With {levels:,} levels, smoothing {effect}: {plain:.3f} ROC AUC without it, {smoothed:.3f} with it."
    scores = pd.DataFrame({"Fixed m": by_amount, "Automatic m": smoothed, "No smoothing": plain}, amounts)
    return Conclusion(
        guess, headline, scores, {"Score against smoothing": lines(scores, "Smoothing m", "ROC AUC", "x")}
    )


def leaky_and_honest_scores(dataset: Dataset) -> pd.Series:
    def before_splitting(training: Training) -> Encoding:
        """Make the mistake. It lives only here, so that it cannot enter a ranking."""
        every_row = np.arange(training.dataset.rows)
        return Mix("target")(Training(training.dataset, every_row, options=LevelOptions(cross_fit=False)))

    return _scores(dataset.sample(MOST_ROWS), {"Before splitting": before_splitting, "Done properly": Mix("target")})


def leakage(rows_per_level: int) -> Conclusion:
    scores = leaky_and_honest_scores(synthetic.noise(rows_per_level))
    leaky, honest = scores.round(2)
    headline = f"Encoded before splitting, pure noise scores {leaky:.2f}. Done properly, it scores {honest:.2f}."
    chart = bars(scores.index, scores.to_numpy(), "ROC AUC", ".2f", reaching=1)
    return Conclusion(_band(leaky, low=0, middle=0.6, high=0.8), headline, scores, {"Leaky and honest scores": chart})


def lucky_split(dataset: Dataset, rows: int) -> Conclusion:
    ways = _plain("label", "ordinal", "helmert", "one_hot", "effect", "binary", "gray", "hashing", "count", "target")
    dataset = dataset.sample(rows)
    scores = pd.DataFrame([_scores(dataset, ways, _one_split(0.2, seed), "accuracy") for seed in range(_SPLITS)])
    first = scores.eq(scores.max(axis=1), axis=0)
    wins = first.div(first.sum(axis=1), axis=0).mean().rename(_title).sort_values(ascending=False)
    winners = (wins > 0).sum()
    headline = (
        f"In {_SPLITS} splits, {winners} of {len(wins)} encoders won at least once, alone or jointly. "
        f"The most frequent winner, {wins.idxmax()}, took {wins.max():.0%}."
    )
    chart = bars(wins.index, wins.to_numpy(), "Splits won", ".0%")
    guess = _band(winners, few=1, some=3, many=5)
    return Conclusion(guess, headline, wins, {"Wins per encoder": chart}, "Joint winners share a split.")


def model_matters(dataset: Dataset) -> Conclusion:
    dataset, ways = dataset.sample(3_000), _plain("label", "binary", "count", "one_hot", "target")
    scores = pd.DataFrame(
        {
            model.entry.title: _scores(dataset, ways, Settings(model=model, split=Split(folds=3, repeats=1)))
            for model in (Model("logistic"), Model("forest"))
        }
    )
    linear, forest = (scores.max() - scores.min()).round(3)
    guess = "alike" if round(abs(linear - forest), 3) <= MARGIN else "linear" if linear > forest else "forest"
    headline = (
        f"The choice of encoder is worth {linear:.3f} ROC AUC to logistic regression, and {forest:.3f} to a forest."
    )
    chart = paired(scores.rename(_title).reset_index(names="row").melt("row", var_name="side"), "ROC AUC")
    return Conclusion(guess, headline, scores, {"Encoders under two models": chart})


def bend(shape: str) -> Conclusion:
    dataset = synthetic.customers(shape)
    mixes = {"line": {}, "curve": {"age": CURVE}, "pair": {"age": CURVE, "age × plan": GRID}}
    rows = dataset.frame().astype({"plan": str}).rename(columns={"age": "x", "plan": "line"})
    return _simplest_fit("bend", dataset, {way: Mix("one_hot", mix) for way, mix in mixes.items()}, rows, 2_000)


def clock(shape: str) -> Conclusion:
    dataset = synthetic.hourly_demand(shape)
    rows = pd.DataFrame({"x": dataset.feature("hour").codes, "line": "Demand"})
    return _simplest_fit("clock", dataset, _plain("ordinal", "cyclic", "one_hot"), rows, 150)


def _simplest_fit(experiment: str, dataset: Dataset, ways: dict[str, Mix], rows: pd.DataFrame, size: int) -> Conclusion:
    """Return the first way whose R² is as good as any, after training on `size` rows.

    Each way's predictions are drawn against `x` in `rows`, with a line for each value of `line`.
    """
    trial = Trial(dataset, Settings(), np.arange(size), np.arange(size, size + _TEST_ROWS))
    x_title = dataset.input_names[-1].capitalize()
    titles, scores, charts = EXPERIMENTS[experiment].guesses, pd.Series(dtype=float), {}
    for way, mix in ways.items():
        fit = trial.fit(Candidate(way, way, "mix", mix), index=0)
        assert fit.examples is not None
        tested = rows.iloc[trial.test].assign(y=fit.examples[0], predicted=fit.examples[1])
        dots = alt.Chart(tested).mark_circle(size=16, opacity=0.3).encode(x="x:Q", y="y:Q", color="line:N")
        charts[titles[way]] = lines(tested.pivot_table("predicted", "x", "line"), x_title, None) + dots
        scores[way] = round(fit.test.score("r2"), 2)
    headline = f"R² is {listing(f'{score:z.2f} for {titles[way]}' for way, score in scores.items())}."
    headline = headline.replace("-0.", "−0.")
    return Conclusion(((scores.max() - scores).round(2) <= _SAME_R2).idxmax(), headline, scores, charts)


def new_names(kind: str, with_language_model: bool) -> Conclusion:
    classes = pd.Series(synthetic.classes_of_names(kind))
    dataset = synthetic.one_column(np.arange(len(classes)), classes.to_numpy(), classes.index)
    ways = _plain("one_hot", "string", "language_model") if with_language_model else _plain("one_hot", "string")
    scores = _scores(dataset, ways).round(2)
    headline = f"On new names, one-hot scores {scores['one_hot']:.2f} ROC AUC and n-grams {scores['string']:.2f}."
    if with_language_model:
        headline += f" The language model scores {scores['language_model']:.2f}."
    guess = next(iter(scores.index[scores >= _GOOD_AUC]), "none" if with_language_model else None)
    titles = [EXPERIMENTS["names"].guesses[way] for way in ways]
    chart = bars(titles, scores.to_numpy(), "ROC AUC", ".2f", reaching=1)
    examples = (f"Class {label + 1}: {', '.join(own.index[:3])}, …" for label, own in classes.groupby(classes))
    return Conclusion(guess, headline, scores, {"Scores on new names": chart}, " ".join(examples))


RUNS: dict[str, Callable[..., Conclusion]] = {
    "order": false_order,
    "width": width,
    "smoothing": smoothing,
    "leakage": leakage,
    "luck": lucky_split,
    "model": model_matters,
    "bend": bend,
    "clock": clock,
    "names": new_names,
}
