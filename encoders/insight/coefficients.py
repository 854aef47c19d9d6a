"""Unpenalised regression as a statistician reads it, and the choice of significant columns."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import linalg, special

from encoders.arrays import Floats, Mask
from encoders.experiment.pipeline import Pipeline
from encoders.experiment.settings import Settings
from encoders.insight.likelihood import Terms, fit_amounts, fit_classes, independent
from encoders.messages import NotApplicable
from encoders.methods.codebook import Codebook, Encoding
from encoders.methods.mix import LEFT_OUT, Mix
from encoders.methods.training import Training, TrainingColumn
from encoders.table.tags import Task

MOST_TERMS, MOST_COEFFICIENTS = 300, 1_500
COLLINEAR, SEPARATED = "Collinear with earlier terms", "No finite estimate: the classes are separated"
_SEPARATED_BY_DESIGN = 20


@dataclass(frozen=True, eq=False)
class Coefficients:
    task: Task
    base_class: str | None  # the class that the others are set against
    table: pd.DataFrame  # a row per term, for each class but the base
    estimates: Floats  # from the rows that are not separated; 0 for the terms that those rows cannot estimate
    covariance: Floats
    freedom: float  # of the residuals; infinite for classes, whose tests are Wald's
    separated_rows: int
    is_logged: bool  # the coefficients are changes in the target's logarithm

    def column_p_value(self, column: str) -> float:
        """A joint test of a column's terms. Separating more than a stray row or two counts as significant."""
        own = (self.table["column"] == column).to_numpy()
        if self.separated_rows >= _SEPARATED_BY_DESIGN and (self.table["problem"][own] == SEPARATED).any():
            return 0.0
        usable = np.flatnonzero(own & (self.estimates != 0))
        if not len(usable):
            return 1.0
        b = self.estimates[usable]
        statistic = b @ np.linalg.solve(self.covariance[np.ix_(usable, usable)], b)
        if np.isinf(self.freedom):
            return float(special.chdtrc(len(b), statistic))
        return float(special.fdtrc(len(b), self.freedom, statistic / len(b)))


def coefficients(training: Training, settings: Settings, encoder: str = "dummy") -> Coefficients:
    """Columns stay in their own units. Rows that are predicted perfectly carry no information, and are set aside."""
    target = training.target
    without_texts = {text.name: LEFT_OUT for text in training.dataset.texts}  # words are too many to test
    encoding = Mix(encoder, without_texts, settings.parameters)(training)
    design = Pipeline(training, encoding, replace(settings, scaling="as_is")).design
    outputs = target.classes[1:] or (None,)
    most = min(MOST_TERMS, MOST_COEFFICIENTS // len(outputs))
    if design.width > most:
        raise NotApplicable(
            f"The model has {design.width:,} terms, and the limit for Wald tests on this target is {most}. "
            "Pool rare levels, or ignore the columns with many levels."
        )
    terms = Terms(design)
    fit = fit_classes(terms, target) if target.classes else fit_amounts(terms, target)
    to_raw = np.kron(np.eye(len(outputs)), terms.to_raw)
    estimates, covariance = to_raw @ fit.estimates, to_raw @ fit.covariance @ to_raw.T
    drift = np.abs(to_raw @ fit.free) * np.tile(np.append(1, terms.spreads), len(outputs))[:, None]
    problem = np.where(
        np.tile(terms.independent, len(outputs)), np.where((drift > 1e-6).any(axis=1), SEPARATED, ""), COLLINEAR
    )
    b = np.where(problem == "", estimates, np.nan)
    errors = np.sqrt(np.where(problem == "", np.diag(covariance), np.nan))
    reach = errors * special.stdtrit(fit.freedom, 0.975)

    meanings: list[tuple[str | None, ...]] = [("(constant)", None, None, None)]
    meanings += [(name, name, None, None) for name in training.dataset.number_names]
    for book in encoding.codebooks:
        contrasts = _contrasts(book, training.column(*book.sources))
        meanings += [(term, book.name, *pair) for term, pair in zip(book.column_names, contrasts, strict=True)]
    table = pd.DataFrame(meanings * len(outputs), columns=["term", "column", "level", "reference"]).assign(
        for_class=[name for name in outputs for _ in meanings],
        b=b,
        low=b - reach,
        high=b + reach,
        standard_error=errors,
        wald_p=2 * special.stdtr(fit.freedom, -np.abs(b) / np.maximum(errors, 1e-300)),
    )
    for name, log_odds in (("odds_ratio", b), ("odds_ratio_low", b - reach), ("odds_ratio_high", b + reach)):
        table[name] = np.exp(np.minimum(log_odds, 700)) if target.classes else np.nan
    table["correlation"] = np.concatenate([terms.correlations(each) for each in target.columns[-len(outputs) :]])
    table["problem"] = problem
    base_class = target.classes[0] if target.classes else None
    return Coefficients(
        target.task, base_class, table, estimates, covariance, fit.freedom, fit.separated_rows, target.is_logged
    )


def _contrasts(book: Codebook, column: TrainingColumn) -> list[tuple[str | None, str | None]]:
    """For each term, the level and reference whose difference it measures; for any other term, just its suffix."""
    found: list[tuple[str | None, str | None]] = [(suffix or None, None) for suffix in book.suffixes]
    members = np.append(column.members[column.counts > 0], column.flagged)
    if len(members) > book.width + 1:
        return found
    names = [name for name, count in zip(column.names, column.counts, strict=True) if count]
    names += [column.feature.labels[code] for code in column.flagged]
    codes = np.column_stack([np.ones(len(members)), book.table(members)])
    kept: Mask = independent(codes.T @ codes)
    if kept.sum() == len(members):
        for term, weights in zip(np.flatnonzero(kept)[1:] - 1, linalg.inv(codes[:, kept])[1:].round(9), strict=True):
            if np.count_nonzero(weights) == 2 and weights.max() == 1:
                found[term] = (names[weights.argmax()], names[weights.argmin()])
    return found


def significant_only(training: Training, settings: Settings, encoder: str) -> Encoding:
    """The encoder on the columns with a Wald p below 0.05, chosen from these training rows alone."""
    tested, dataset = coefficients(training, settings), training.dataset
    names = [*dataset.number_names, *(feature.name for feature in dataset.features)]
    dropped = [name for name in names if tested.column_p_value(name) >= 0.05]
    left_out = {name: LEFT_OUT for name in dropped if name not in dataset.number_names}
    return replace(
        Mix(encoder, left_out, settings.parameters)(training),
        dropped_numbers=tuple(name for name in dropped if name in dataset.number_names),
        choices={name: LEFT_OUT if name in dropped else "kept" for name in names},
    )
