"""What each experiment asks, and how its answer is read from its figures."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from encoders.experiment.metrics import metric_named
from encoders.lessons import bending, experiments, meaning
from encoders.messages import counted
from encoders.methods.catalogue import CATALOGUE
from encoders.table.dataset import Dataset

SAMPLE = "sample"  # the control that chooses a sample table
MARGIN = metric_named("binary", None).margin  # smaller gaps in ROC AUC do not matter in practice
_SAME_R2, _GOOD_AUC = 0.01, 0.8


@dataclass(frozen=True)
class Control:
    name: str  # also its name in a link
    title: str
    positions: tuple[int, ...] | tuple[str, ...]
    default: int | str


@dataclass(frozen=True)
class Finding:
    right_guess: str
    headline: str


@dataclass(frozen=True)
class Experiment:
    id: str
    title: str
    setting: str
    question: str
    guesses: tuple[str, ...]
    control: Control
    measure: Callable[..., pd.DataFrame]
    read: Callable[[pd.DataFrame, Any], Finding]  # of the figures and the control's position
    why: str
    sample: str | None = None

    def figures(self, position: int | str, open_sample: Callable[[str], Dataset]) -> pd.DataFrame:
        if self.control.name == SAMPLE:
            return self.measure(open_sample(str(position)))
        return self.measure(open_sample(self.sample), position) if self.sample else self.measure(position)


def _band(value: float, starts: Mapping[str, float]) -> str:
    """The last guess that starts at or below the value."""
    return [guess for guess, start in starts.items() if start <= value][-1]


def _alike(first: float, second: float) -> bool:
    return round(abs(first - second), 3) <= MARGIN


_LEAKY_SCORES = {"Under 0.6": 0, "0.6 to 0.8": 0.6, "0.8 or more": 0.8}


def _read_leakage(scores: pd.DataFrame, rows_per_level: int) -> Finding:
    leaky, honest = scores["score"].round(2)
    headline = f"Encoded before splitting, pure noise scores {leaky:.2f}. Done properly, it scores {honest:.2f}."
    return Finding(_band(leaky, _LEAKY_SCORES), headline)


_SHUFFLED = ("label", "binary", "gray", "one_hot")


def _read_order(scores: pd.DataFrame, orders: int) -> Finding:
    by_encoder = scores.groupby("encoder")["score"]
    spans = (by_encoder.max() - by_encoder.min()).rename(lambda encoder: CATALOGUE[encoder].title)
    most, least = spans.idxmax(), spans.idxmin()
    headline = f"An accidental order moves {most} by {spans[most]:.3f} ROC AUC, and {least} by {spans[least]:.3f}."
    return Finding(least, headline)


_WINNERS = {"One or two": 1, "Three or four": 3, "Five or more": 5}


def _read_luck(wins: pd.DataFrame, rows: int) -> Finding:
    winners, best = int((wins["share"] > 0).sum()), wins.loc[wins["share"].idxmax()]
    headline = (
        f"In {experiments.SPLITS} splits, {winners} of {len(wins)} encoders won at least once, alone or jointly. "
        f"The most frequent winner, {best['encoder']}, took {best['share']:.0%}."
    )
    return Finding(_band(winners, _WINNERS), headline)


_SMOOTHING = ("It helps", "It makes no difference", "It hurts")


def _read_smoothing(scores: pd.DataFrame, levels: int) -> Finding:
    """Judged at the automatic m: the best m in hindsight could never lose."""
    plain, smoothed = scores.loc[0, ["plain", "automatic"]].round(3)
    helps, same, hurts = _SMOOTHING
    start, change = f"With {levels:,} levels, smoothing", f"ROC AUC from {plain:.3f} to {smoothed:.3f}"
    if _alike(plain, smoothed):
        return Finding(same, f"{start} makes no difference that matters: {plain:.3f} without, {smoothed:.3f} with.")
    if smoothed > plain:
        return Finding(helps, f"{start} lifts {change}.")
    return Finding(hurts, f"{start} lowers {change}.")


_SHARES = {"Under 10%": 0, "10% to 40%": 0.1, "40% or more": 0.4}


def _read_width(table: pd.DataFrame, buckets: int) -> Finding:
    full = table.set_index("levels").loc[buckets]
    headline = (
        f"With {buckets} levels in {buckets} buckets, {full['colliding']:.0%} of the levels share a bucket. "
        f"Binary keeps them all apart in {counted(int(full['Binary']), 'column')}."
    )
    return Finding(_band(full["colliding"], _SHARES), headline)


_MODELS = ("Logistic regression", "The forest", "Both alike")


def _read_models(scores: pd.DataFrame, sample: str) -> Finding:
    by_model = scores.groupby("side", sort=False)["value"]
    linear, forest = (by_model.max() - by_model.min()).round(3)
    headline = (
        f"The choice of encoder is worth {linear:.3f} ROC AUC to logistic regression, and {forest:.3f} to a forest."
    )
    to_linear, to_forest, alike = _MODELS
    if _alike(linear, forest):
        return Finding(alike, headline)
    return Finding(to_linear if linear > forest else to_forest, headline)


def _read_bend(rows: pd.DataFrame, shape: str) -> Finding:
    scores = rows.groupby("way", sort=False)["score"].first().round(2)
    simplest = next(way for way, score in scores.items() if round(scores.max() - score, 2) <= _SAME_R2)
    line, curve, pair = scores
    return Finding(
        simplest, f"The line reaches an R² of {line:.2f}, the curve {curve:.2f}, and curve and pair {pair:.2f}."
    )


_ENOUGH = ("One-hot", "N-grams, but not one-hot", "Neither")


def _read_names(ways: pd.DataFrame, kind: str) -> Finding:
    flags, spelling, sense = ways["score"].round(2)
    headline = f"On new names, one-hot scores {flags:.2f} ROC AUC and n-grams {spelling:.2f}."
    if pd.notna(sense):
        headline += f" A language model scores {sense:.2f}."
    one_hot, n_grams, neither = _ENOUGH
    if flags >= _GOOD_AUC:
        return Finding(one_hot, headline)
    return Finding(n_grams if spelling >= _GOOD_AUC else neither, headline)


EXPERIMENTS = {
    experiment.id: experiment
    for experiment in (
        Experiment(
            "order",
            "False order",
            setting="The levels of the synthetic loans are put in random orders, and logistic regression is trained "
            "on each. The rows and the split stay the same.",
            question="Which encoder's score depends least on the order of the levels?",
            guesses=tuple(CATALOGUE[encoder].title for encoder in _SHUFFLED),
            control=Control("orders", "Orders tried", (5, 10, 20, 40), 20),
            measure=experiments.false_order,
            read=_read_order,
            why="Each dot is one order. A linear model reads a code as an amount, and takes levels that share a bit "
            "to be alike. Reordering one-hot's flags only reorders the coefficients.",
            sample="loans",
        ),
        Experiment(
            "width",
            "Width",
            setting="One-hot needs a column for every level. Hashing keeps to a fixed number of buckets, and a hash "
            "of each level's name picks its bucket.",
            question="With as many buckets as levels, how many levels share their bucket with another?",
            guesses=tuple(_SHARES),
            control=Control("buckets", "Hash buckets", (8, 16, 32, 64, 128, 256), 32),
            measure=experiments.width_and_collisions,
            read=_read_width,
            why="A hash does not look for a free bucket. Among k levels in k buckets, a level is alone with chance "
            "(1 − 1/k)ᵏ⁻¹, which is near 37%. A model cannot tell the levels of one bucket apart.",
        ),
        Experiment(
            "smoothing",
            "Rare levels",
            setting="3,000 synthetic rows fall into levels of very unequal size, and each level becomes its mean "
            "target. Smoothing first adds m average rows to every level.",
            question="What does smoothing do to the score on held-out rows?",
            guesses=_SMOOTHING,
            control=Control("levels", "Levels", (10, 100, 500, 2_000), 500),
            measure=experiments.smoothing,
            read=_read_smoothing,
            why="The mean of one or two rows is mostly noise, and smoothing pulls it toward the overall mean. "
            "A level with hundreds of rows hardly moves. The headline uses the m that is chosen automatically.",
        ),
        Experiment(
            "leakage",
            "Leakage",
            setting="A column of pure noise is replaced by each level's mean target, using all 3,000 rows. Only then "
            "are the rows split into training and test rows.",
            question="Guessing scores 0.5 ROC AUC, and a perfect model 1. What will this column score?",
            guesses=tuple(_LEAKY_SCORES),
            control=Control("per_level", "Rows per level", (1, 2, 3, 5, 10, 30, 100), 2),
            measure=experiments.noise_leakage,
            read=_read_leakage,
            why="A test row's own label went into its code. The fewer rows a level has, the more of its code that "
            "label makes up. Fit every encoder on the training rows alone.",
        ),
        Experiment(
            "luck",
            "The lucky split",
            setting="Ten encoders are ranked by accuracy on one 80/20 split of the synthetic loans. "
            f"Then the split is drawn again, {experiments.SPLITS} times in all.",
            question="How many of the ten come first at least once?",
            guesses=tuple(_WINNERS),
            control=Control("rows", "Rows", (1_000, 4_000, 10_000), 4_000),
            measure=experiments.lucky_split,
            read=_read_luck,
            why="A few test rows can decide a split. That is why Compare repeats its folds, and says when "
            "encoders cannot be told apart.",
            sample="loans",
        ),
        Experiment(
            "model",
            "The model matters",
            setting="The same five encoders feed logistic regression and a random forest, on 3,000 rows.",
            question="To which model does the choice of encoder matter more?",
            guesses=_MODELS,
            control=Control(SAMPLE, "Table", ("loans", "adult"), "loans"),
            measure=experiments.model_matters,
            read=_read_models,
            why="A tree can cut an arbitrary code apart again, given enough rows. A linear model gets one slope "
            "for each column, so it needs the encoder to do that work.",
        ),
        Experiment(
            "bend",
            "Line and curve",
            setting="A linear model predicts synthetic spending from age and plan. It gets the age as it is, then "
            "also as a curve, then also paired with the plan.",
            question="Which is the simplest encoding that fits about as well as any?",
            guesses=tuple(bending.WAYS),
            control=Control("shape", "With age, spending", bending.SHAPES, bending.OPPOSITE),
            measure=bending.bend,
            read=_read_bend,
            why="The model is linear in all three. A curve gives it a slope for each stretch of ages, and a pair "
            "gives each plan a curve of its own. Best mix searches for both.",
        ),
        Experiment(
            "names",
            "What a name means",
            setting="Synthetic names fall into two classes, and every name in the test is new. One-hot knows whole "
            "names, n-grams know runs of letters, and a language model knows what words mean.",
            question=f"Which gets a ROC AUC of {_GOOD_AUC} or more on the new names?",
            guesses=_ENOUGH,
            control=Control("names", "Names", meaning.KINDS, meaning.SLIPS),
            measure=meaning.new_names,
            read=_read_names,
            why="A new name has no flag. A misspelled town keeps most of its runs of letters, but “otter” is spelled "
            "more like “butter” than like “beaver”. A random code holds nothing for any encoder.",
        ),
    )
}
