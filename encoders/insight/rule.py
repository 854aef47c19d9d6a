"""The 17-encoder study's rule for choosing, with tests on the data answering its questions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, special

from encoders.arrays import Floats
from encoders.insight.association import format_p
from encoders.messages import unknown
from encoders.methods.catalogue import CATALOGUE
from encoders.methods.codebook import Encoding
from encoders.methods.mix import Mix, Parameters
from encoders.methods.sums import Sums, level_sums
from encoders.methods.training import Training, TrainingColumn
from encoders.table.tags import Tags

Overrules = Mapping[str, Mapping[str, bool]]  # column, then question, then the user's answer

_SIGNIFICANT = 0.05
_MANY_ORDERED_LEVELS = 15
_FEWEST_LEVELS_FOR_COUNTS = 8  # among fewer, one level that is both rare and unusual passes for a trend
_SHUFFLES = 999


@dataclass(frozen=True, eq=False)
class LevelMeans:
    """One column's levels that have rows. Means are in standard deviations of the target, a column per class."""

    column: TrainingColumn
    ranks: Floats
    counts: Floats
    means: Floats
    seed: int

    @property
    def between(self) -> float:
        return float((self.counts @ self.means**2).sum())

    def explained_by(self, terms: Floats) -> float:
        """Return the part of `between` that a weighted regression on these terms accounts for."""
        root = np.sqrt(self.counts)[:, None]
        basis = np.column_stack([np.ones(len(terms)), terms]) * root
        return float(((basis @ np.linalg.lstsq(basis, self.means * root)[0]) ** 2).sum())

    def trend(self, degree: int) -> float:
        return self.explained_by(np.vander(self.ranks / max(self.ranks.max(), 1), degree + 1)[:, :-1])

    def p_value(self, squares: float, freedom: int) -> float:
        return float(special.chdtrc(max(freedom, 1) * self.means.shape[1], max(squares, 0)))


Reply = tuple[bool, str]  # yes or no, and why


def _two_levels(levels: LevelMeans) -> Reply:
    return levels.column.k <= 2, f"it has {levels.column.k:,} levels"


def _is_ordinal(levels: LevelMeans) -> Reply:
    ordinal = bool(levels.column.feature.ranked)
    return ordinal, f"it is tagged {'ordinal' if ordinal else 'nominal'}"


def _firm_order(levels: LevelMeans) -> Reply:
    """Say no if neither a steady rise or fall nor one smooth bend accounts for the levels' differences."""
    monotone = sum(
        max(
            levels.counts @ optimize.isotonic_regression(means, weights=levels.counts, increasing=rising).x ** 2
            for rising in (True, False)
        )
        for means in levels.means.T
    )
    left = levels.between - max(monotone, levels.trend(2) if len(levels.counts) > 4 else 0)
    p_value = levels.p_value(left, len(levels.counts) - 2)
    if p_value < _SIGNIFICANT and left > levels.between / 4:
        return False, f"the target zigzags along the declared order ({format_p(p_value)})"
    return True, "the data do not contradict the declared order"


def _many_levels(levels: LevelMeans) -> Reply:
    many = levels.column.k > _MANY_ORDERED_LEVELS
    return many, f"its {levels.column.k:,} levels are {'many' if many else 'few'}"


def _has_trend(levels: LevelMeans) -> Reply:
    degree = min(3, len(levels.counts) - 1)
    p_value = levels.p_value(levels.trend(degree), degree)
    found = p_value < _SIGNIFICANT
    return found, f"the target shows {'a' if found else 'no'} trend along the order ({format_p(p_value)})"


def _shuffles(levels: LevelMeans) -> int:
    return _SHUFFLES if len(levels.counts) <= 2_000 else _SHUFFLES // 5


def count_p_value(levels: LevelMeans) -> float:
    """Return the p-value of a link between the levels' counts and their means.

    Counts are shuffled among levels, not among rows, or any column that matters would pass.
    The statistic is studentised, because the means of rare levels are noisier than those of common ones.
    """
    sizes, means = np.log(levels.counts), levels.means - levels.means.mean(axis=0)
    sizes -= sizes.mean()
    random = np.random.default_rng([levels.seed, 6])
    strengths = []
    for run in range(_shuffles(levels) + 1):
        each = random.permutation(sizes) if run else sizes
        strengths.append(((each @ means) ** 2 / (each**2 @ means**2 + 1e-20)).sum())
    return float(np.mean(np.array(strengths) >= strengths[0] - 1e-9))


def _count_related(levels: LevelMeans) -> Reply:
    if len(levels.counts) < _FEWEST_LEVELS_FOR_COUNTS:
        return False, f"{len(levels.counts)} levels are too few to link their counts to the target"
    p_value = count_p_value(levels)
    found = p_value < _SIGNIFICANT
    written = format_p(p_value, at_most=p_value < 1 / _shuffles(levels))
    return found, f"the levels' counts {'relate' if found else 'show no link'} to the target ({written})"


def _count_carries(levels: LevelMeans) -> Reply:
    beyond_noise = levels.between - (len(levels.counts) - 1) * levels.means.shape[1]
    share = levels.explained_by(levels.counts / levels.counts.max()) / max(beyond_noise, 1)
    return share >= 0.5, f"counts explain {'at least' if share >= 0.5 else 'under'} half of the levels' differences"


@dataclass(frozen=True)
class Question:
    text: str
    answer: Callable[[LevelMeans], Reply]
    if_yes: str  # the next question, or an encoder
    if_no: str


QUESTIONS = {
    "two_levels": Question("Two levels?", _two_levels, "label", "is_ordinal"),
    "is_ordinal": Question("Ordinal?", _is_ordinal, "firm_order", "count_related"),
    "firm_order": Question("Does the order fit?", _firm_order, "many_levels", "tight_memory"),
    "many_levels": Question("Many levels?", _many_levels, "ordinal", "has_trend"),
    "has_trend": Question("A trend in the target?", _has_trend, "polynomial", "helmert"),
    "count_related": Question("Counts relate to target?", _count_related, "count_carries", "tight_memory"),
    "count_carries": Question("Counts carry the signal?", _count_carries, "count", "one_code"),
    "one_code": Question(
        "One code per level?",
        lambda _: (True, "one code per level is easier to deploy"),
        "target",
        "catboost",
    ),
    "tight_memory": Question(
        "Is memory short?", lambda _: (False, "sparse flags take little memory"), "gray", "one_hot"
    ),
}


@dataclass(frozen=True)
class Branch:
    question: str
    answer: bool
    because: str
    overruled: bool


@dataclass(frozen=True)
class Recommendation:
    column: str
    encoder: str
    path: tuple[Branch, ...]

    @property
    def overrules(self) -> dict[str, bool]:
        """The user's answers that change this path. Any other would lie in wait, so it is not worth keeping."""
        return {branch.question: branch.answer for branch in self.path if branch.overruled}

    @property
    def reason(self) -> str:
        branches = self.path[1:] if len(self.path) > 1 and not self.path[0].overruled else self.path
        clauses = [branch.because for branch in branches]
        joined = ", and ".join(filter(None, [", ".join(clauses[:-1]), clauses[-1]]))
        return f"{CATALOGUE[self.encoder].title}, because {joined}."


def level_means(column: TrainingColumn, training: Training) -> LevelMeans:
    sums: list[Sums] = level_sums(column, training)
    seen = np.flatnonzero(sums[0].count) if sums[0].count.any() else np.array([0])
    counts = np.maximum(sums[0].count[seen], 1)
    means = np.array([(each.mean()[seen] - each.prior) / (np.sqrt(each.variance) or 1) for each in sums]).T
    return LevelMeans(column, seen.astype(float), counts, means - counts @ means / counts.sum(), training.seed)


def recommend_column(column: TrainingColumn, training: Training, overrules: Mapping[str, bool]) -> Recommendation:
    for name in overrules.keys() - QUESTIONS.keys():
        raise unknown("question", name, QUESTIONS)
    levels, at, path = level_means(column, training), next(iter(QUESTIONS)), []
    while at in QUESTIONS:
        question = QUESTIONS[at]
        branch = Branch(at, *question.answer(levels), overruled=False)
        if overrules.get(at, branch.answer) != branch.answer:
            said = "no" if branch.answer else "yes"
            branch = Branch(at, not branch.answer, f"you answered {said} to “{question.text}”", overruled=True)
        path.append(branch)
        at = question.if_yes if branch.answer else question.if_no
    return Recommendation(column.feature.name, at, tuple(path))


def recommend_columns(training: Training, overrules: Overrules) -> list[Recommendation]:
    return [recommend_column(column, training, overrules.get(column.feature.name, {})) for column in training.columns()]


def still_overruling(overrules: Overrules, tags: Tags) -> dict[str, dict[str, bool]]:
    """Return the overrules without those that a tag now agrees with, which would overrule the next tag."""
    kept = {
        name: {
            question: answer
            for question, answer in overrules.get(name, {}).items()
            if (question, answer) != ("is_ordinal", tags.roles[name] == "ordinal")
        }
        for name in tags.having("nominal", "ordinal")
    }
    return {name: answers for name, answers in kept.items() if answers}


def rule_mix(training: Training, overrules: Overrules, parameters: Parameters) -> Encoding:
    """Return the rule's encoders, fitted. It looks at the target, so it is asked afresh in each fold."""
    choices = {each.column: each.encoder for each in recommend_columns(training, overrules)}
    return replace(Mix("one_hot", choices, parameters)(training), choices=choices)
