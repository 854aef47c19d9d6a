"""Unpenalised logistic regression as a statistician reads it, and the choice of significant columns."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from encoders.arrays import Floats, Mask
from encoders.experiment.design import Design
from encoders.experiment.linear import fit_linear
from encoders.experiment.preparation import prepare_training
from encoders.experiment.settings import Settings
from encoders.messages import NotApplicable
from encoders.methods.codebook import Encoding
from encoders.methods.losses import Loss
from encoders.methods.mix import LEFT_OUT, Mix
from encoders.methods.training import Training

MOST_TERMS = 300
COLLINEAR, SEPARATED = "Collinear with earlier terms", "No finite estimate: the classes are separated"
_SEPARATED_BY_DESIGN = 20


@dataclass(frozen=True, eq=False)
class Coefficients:
    table: pd.DataFrame  # column, term, b, standard_error, wald_p, odds_ratio, correlation, problem
    estimates: Floats  # from the rows that are not separated; 0 for the terms that those rows cannot estimate
    covariance: Floats
    separated_rows: int

    def column_p_value(self, column: str) -> float:
        """A joint Wald test of a column's terms. Separating more than a stray row or two counts as significant."""
        own = (self.table["column"] == column).to_numpy()
        if self.separated_rows >= _SEPARATED_BY_DESIGN and (self.table["problem"][own] == SEPARATED).any():
            return 0.0
        usable = np.flatnonzero(own & (self.estimates != 0))
        b, covariance = self.estimates[usable], self.covariance[np.ix_(usable, usable)]
        return float(special.chdtrc(len(b), b @ np.linalg.solve(covariance, b))) if len(b) else 1.0


def coefficients(training: Training, settings: Settings, encoder: str = "dummy") -> Coefficients:
    """Columns stay in their own units. Rows that are predicted perfectly carry no information, and are set aside."""
    from statsmodels.discrete.discrete_model import Logit

    if training.target.task != "binary":
        raise NotApplicable("Wald tests are for a target with two classes.")
    encoding = Mix(encoder, {}, settings.parameters)(training)
    preparation, design = prepare_training(training, encoding, replace(settings, scaling="as_is"))
    if design.width > MOST_TERMS:
        raise NotApplicable(
            f"The model has {design.width:,} terms, and the limit for Wald tests is {MOST_TERMS}. "
            "Pool rare levels, or ignore the columns with many levels."
        )
    raw, truth = design.matrix(), training.target.values
    means, spreads = raw.mean(axis=0), np.where(np.ptp(raw, axis=0) > 0, raw.std(axis=0), 1)
    terms = np.column_stack([np.ones(len(raw)), (raw - means) / spreads])
    to_raw = np.diag(np.append(1, 1 / spreads))
    to_raw[0, 1:] = -means / spreads

    independent = _independent(terms)
    informative, free = _separation(terms[:, independent], Loss.of(training.target))
    estimable = independent.copy()
    estimable[independent] = _independent(terms[informative][:, independent])
    drifting = (np.abs(to_raw[:, independent] @ free) * np.append(1, spreads)[:, None] > 1e-6).any(axis=1)

    b, covariance = np.zeros(len(independent)), np.zeros((len(independent),) * 2)
    if estimable.any():
        fitted = Logit(truth[informative], terms[informative][:, estimable]).fit(disp=False, maxiter=100)
        b[estimable], covariance[np.ix_(estimable, estimable)] = fitted.params, fitted.cov_params()
    problem = np.where(~independent, COLLINEAR, np.where(drifting, SEPARATED, ""))
    estimates, covariance = to_raw @ b, to_raw @ covariance @ to_raw.T
    b = np.where(problem == "", estimates, np.nan)
    errors = np.sqrt(np.where(problem == "", np.diag(covariance), np.nan))
    books = preparation.encoding.codebooks
    table = {
        "column": [None, *preparation.numbers.names, *(book.name for book in books for _ in range(book.width))],
        "term": ["(constant)", *preparation.column_names],
        "b": b,
        "standard_error": errors,
        "wald_p": 2 * special.ndtr(-np.abs(b / errors)),
        "odds_ratio": np.exp(np.minimum(b, 700)),
        "correlation": np.append(np.nan, terms[:, 1:].T @ (truth - truth.mean()) / len(truth) / truth.std()),
        "problem": problem,
    }
    return Coefficients(pd.DataFrame(table), estimates, covariance, int((~informative).sum()))


def _independent(terms: Floats) -> Mask:
    """Each term that the earlier ones do not already determine."""
    left, independent = terms.T @ terms / max(len(terms), 1), np.zeros(terms.shape[1], dtype=bool)
    for index in range(len(left)):
        if left[index, index] > 1e-9:
            independent[index] = True
            left = left - np.outer(left[index], left[index]) / left[index, index]
    return independent


def _separation(terms: Floats, loss: Loss) -> tuple[Mask, Floats]:
    """The informative rows, and the directions in which the coefficients can grow for ever.

    A row is separated if it is predicted almost perfectly along a direction that no other row constrains.
    """
    _, scores = fit_linear(Design([terms[:, 1:]]), loss, 0, tolerance=1e-6)
    doubtful = terms[(scores * (2 * loss.truth - 1))[:, 0] < 9]
    sizes, directions = np.linalg.eigh(doubtful.T @ doubtful)
    free = directions[:, sizes <= 1e-9 * max(len(doubtful), 1)]
    return ~(np.abs(terms @ free) > 1e-5).any(axis=1), free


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
