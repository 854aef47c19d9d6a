"""`best_mix`: start from one-hot, and keep only the changes that clearly help on held-back training rows.

Trying every change would take hundreds of fits. Each is first sized up from the current model's
held-back errors, which needs no fit, and only the promising ones are tried for real.
"""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from encoders.arrays import Floats, Ints
from encoders.experiment.design import Block, Design
from encoders.experiment.linear import LinearFit, fit_linear
from encoders.experiment.models import row_weights
from encoders.experiment.preparation import NumberPreparation, Preparation
from encoders.experiment.settings import Settings
from encoders.methods.codebook import Encoding
from encoders.methods.losses import Loss
from encoders.methods.mix import LEFT_OUT, fit_assignment
from encoders.methods.partition import deal, periods
from encoders.methods.training import Training

Sources = tuple[str, ...]
Assignment = dict[Sources, str]

_FOLDS = 3
_MOST_ROWS, _FEWEST_ROWS = 100_000, 60
_PAIRED_COLUMNS = 20
_PAIR_BUNDLES = (1, 3, 9, 27)
_SWAPS_TRIED = 3
_CLEARLY = 2.0  # standard errors by which a change must lower the held-back loss


@dataclass(frozen=True, eq=False)
class _Outcome:
    assignment: Assignment
    scores: Floats  # held back, for the rows of every inner fold in turn
    losses: Floats
    fits: list[tuple[dict[object, Floats], Floats]]  # per inner fold: coefficients by block, and the intercept


class _InnerFold:
    def __init__(self, outer: Training, learn: Ints, check: Ints, settings: Settings, whole: Loss) -> None:
        self.training, self.check = replace(outer, rows=outer.rows[learn]), outer.rows[check]
        self.settings, self.loss = settings, whole.take(learn)
        self.numbers, self.learn_numbers = NumberPreparation.fit(
            self.training, settings.scaling, settings.imputation, True
        )
        self.check_numbers = self.numbers(outer.dataset, self.check)
        self._blocks: dict[tuple[Sources, str], tuple[Block, Block]] = {}

    def blocks(self, sources: Sources, encoder: str) -> tuple[Block, Block]:
        if (sources, encoder) not in self._blocks:
            encoding = fit_assignment(self.training, {sources: encoder}, self.settings.parameters)
            preparation = Preparation.fit(self.numbers, encoding, self.settings.scaling)
            self._blocks[sources, encoder] = (
                preparation.training_design(self.training, self.learn_numbers).blocks[1],
                preparation.design(self.training.dataset, self.check, self.check_numbers).blocks[1],
            )
        return self._blocks[sources, encoder]

    def held_back(self, sources: Sources, encoder: str) -> Design:
        return Design([self.blocks(sources, encoder)[1]])

    def fit(
        self, assignment: Assignment, near: tuple[dict[object, Floats], Floats] | None
    ) -> tuple[Floats, tuple[dict[object, Floats], Floats]]:
        used = [item for item in assignment.items() if item[1] != LEFT_OUT]
        pairs = [(self.learn_numbers, self.check_numbers), *(self.blocks(*item) for item in used)]
        design, keys, start = Design([learn for learn, _ in pairs]), ["numbers", *used], None
        if near:
            coefficients = np.zeros((design.width, len(near[1])))
            for key, span in zip(keys, design.spans, strict=True):
                coefficients[span] = near[0].get(key, 0)
            start = LinearFit(coefficients, near[1])
        c = self.settings.model.c
        fit, _ = fit_linear(design, self.loss, 1 if isinstance(c, str) else 1 / c, start, tolerance=0.03)
        by_block: dict[object, Floats] = {
            key: fit.coefficients[span] for key, span in zip(keys, design.spans, strict=True)
        }
        return fit.scores(Design([check for _, check in pairs])), (by_block, fit.intercept)


class _Search:
    def __init__(self, training: Training, settings: Settings) -> None:
        times = training.dataset.times
        if times is None:
            part_of = deal(training.target, training.groups, _FOLDS, np.random.default_rng([training.seed, 7]))
            masks = [(part_of != part, part_of == part) for part in range(_FOLDS)]
        else:
            part_of = periods(times[training.rows], _FOLDS + 1)
            masks = [(part_of < part, part_of == part) for part in range(1, _FOLDS + 1)]
        splits = [
            (np.flatnonzero(learn), np.flatnonzero(check)) for learn, check in masks if learn.any() and check.any()
        ]
        whole = Loss.of(training.target, row_weights(settings.model, training.target))
        self.folds = [_InnerFold(training, learn, check, settings, whole) for learn, check in splits]
        checked = np.concatenate([np.arange(0), *(check for _, check in splits)])
        self.training, self.rows, self.loss = training, training.rows[checked], whole.take(checked)
        self.units = np.arange(len(checked)) if training.groups is None else pd.factorize(training.groups[checked])[0]
        self.by_target = "m_estimate" if training.target.task == "regression" else "woe"

    def evaluate(self, assignment: Assignment, near: _Outcome | None = None) -> _Outcome:
        fitted = [fold.fit(assignment, near.fits[index] if near else None) for index, fold in enumerate(self.folds)]
        scores = np.concatenate([scores for scores, _ in fitted])
        losses = self.loss.per_row(scores)[0] * (1 if self.loss.weights is None else self.loss.weights)
        return _Outcome(assignment, scores, losses[:, 0], [fit for _, fit in fitted])

    def better(self, current: _Outcome, rival: _Outcome, swaps: int = 0) -> _Outcome:
        """A swap is the best of four on these same rows, so it must also pay for that luck."""
        gains = np.bincount(self.units, current.losses - rival.losses)
        luck = swaps * np.log(4) * (2 * current.losses.mean() if self.loss.task == "regression" else 1)
        return rival if gains.sum() - luck > _CLEARLY * gains.std() * np.sqrt(len(gains)) + 1e-9 else current

    def promising_pairs(self, current: _Outcome) -> list[Sources]:
        """Pairs whose joint levels hold rows that the model gets wrong in the same direction, best first."""
        slopes, curvature = self.loss(current.scores)[1], self.loss.curvature(current.scores).mean(axis=1)
        squares = (slopes**2).sum(axis=1)
        features = sorted(
            self.training.dataset.features, key=lambda each: -self._influence(current, (each.name,)).var()
        )
        found = []
        for first, second in combinations(features[:_PAIRED_COLUMNS], 2):
            cells = pd.factorize(first.codes[self.rows].astype(np.int64) * second.size + second.codes[self.rows])[0]
            own, trust = np.bincount(cells, squares), 1 / (np.bincount(cells, curvature) + 1)
            shared = trust @ (sum(np.bincount(cells, slope) ** 2 for slope in slopes.T) - own)
            noise = np.sqrt(2 * np.maximum(trust**2 @ (own**2 - np.bincount(cells, squares**2)), 1e-12))
            found.append((shared / noise, first.name, second.name))
        order = [feature.name for feature in self.training.dataset.features]
        return [
            tuple(sorted(names, key=order.index)) for strength, *names in sorted(found, reverse=True) if strength > 0
        ]

    def promising_swaps(self, current: _Outcome) -> Assignment:
        """For each column, the other encoder (or none) that promises a lower loss, best first."""
        found = []
        for feature in self.training.dataset.features:
            sources = (feature.name,)
            without = current.scores - self._influence(current, sources)
            promises = {LEFT_OUT: self.loss(without)[0]}
            for encoder in (self.by_target, "count", *(["ordinal"] if feature.ranked else [])):
                values = np.vstack(
                    [fold.held_back(sources, encoder).matrix()[:, : without.shape[1]] for fold in self.folds]
                )
                promises[encoder] = self._loss_with(without, values)
            best = min(promises, key=lambda encoder: promises[encoder])
            found.append((promises[best] - current.losses.sum(), sources, best))
        return {sources: encoder for change, sources, encoder in sorted(found) if change < 0}

    def _influence(self, current: _Outcome, sources: Sources) -> Floats:
        key = (sources, current.assignment[sources])
        parts = [fold.held_back(*key).times(fit[0][key]) for fold, fit in zip(self.folds, current.fits, strict=True)]
        return np.concatenate([part - part.mean(axis=0) for part in parts])

    def _loss_with(self, scores: Floats, values: Floats) -> float:
        """The loss after one Newton step on one added column, less the half that fitting it gains by luck."""
        if not values.shape[1]:
            return np.inf
        values = np.resize(values.T, scores.shape[::-1]).T - np.resize(values.mean(axis=0), scores.shape[1])
        slope, curve = (
            (values * self.loss(scores)[1]).sum(axis=0),
            (values**2 * self.loss.curvature(scores)).sum(axis=0),
        )
        return self.loss(scores - values * slope / (curve + 1e-9))[0] + scores.shape[1] / 2


def search(training: Training, settings: Settings) -> Assignment:
    plain: Assignment = {(feature.name,): "one_hot" for feature in training.dataset.features}
    if len(training.rows) > _MOST_ROWS:
        training = replace(training, rows=np.sort(training.rows[training.shuffle[:_MOST_ROWS]]))
    if len(training.rows) < _FEWEST_ROWS or not (space := _Search(training, settings)).folds:
        return plain
    current = space.evaluate(plain)

    pairs, tried = space.promising_pairs(current), [current]
    for encoder in (space.by_target, "one_hot"):
        latest = current
        for size in sorted({min(size, len(pairs)) for size in _PAIR_BUNDLES} - {0}):
            previous, latest = latest, space.evaluate(plain | dict.fromkeys(pairs[:size], encoder), latest)
            tried.append(latest)
            if size > 1 and latest.losses.sum() > previous.losses.sum():
                break
    clear = [outcome for outcome in tried if space.better(current, outcome) is outcome]
    current = min(clear, key=lambda outcome: outcome.losses.sum())

    swaps = space.promising_swaps(current)
    bundles = [swaps] * (len(swaps) > 1) + [{sources: swaps[sources]} for sources in list(swaps)[:_SWAPS_TRIED]]
    for bundle in bundles:
        if current.assignment | bundle != current.assignment:
            current = space.better(current, space.evaluate(current.assignment | bundle, current), len(bundle))
    return current.assignment


def best_mix(training: Training, settings: Settings) -> Encoding:
    assignment = search(training, settings)
    choices = {" × ".join(sources): encoder for sources, encoder in assignment.items()}
    return replace(fit_assignment(training, assignment, settings.parameters), choices=choices)
