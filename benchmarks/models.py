"""The slow models on Adult, against a category_encoders pipeline around the same model. One core, in CPU seconds."""

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score

from benchmarks.output import section
from benchmarks.peers import CATEGORY_ENCODERS, Peer
from encoders.experiment.fitting import Trial
from encoders.experiment.models import MODELS
from encoders.experiment.models.learners import one_thread
from encoders.experiment.settings import Settings
from encoders.experiment.splits import plan_splits
from encoders.insight.candidates import candidate
from encoders.lab.lab import Lab
from encoders.table.dataset import Dataset

SEVEN = ("ordinal", "one_hot", "binary", "hashing", "count", "target", "m_estimate")  # the quick set, less label
TWO = ("one_hot", "target")


class LeanPeer(Peer):
    """It computes one metric on the test rows, while we still compute all of them on both sides."""

    def score_pipeline(self, pipeline: Any, jobs: int) -> float:
        return cross_val_score(pipeline, self.inputs, self.truth, cv=self.folds, scoring="roc_auc").mean()


def _cpu_seconds(work: Callable[[], float]) -> tuple[float, float]:
    started = time.process_time()
    with one_thread(), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # both sides stop the network at the same epoch
        score = work()
    return time.process_time() - started, score


def _ours(dataset: Dataset, settings: Settings, encoders: tuple[str, ...], folds: int) -> float:
    plan = plan_splits(dataset, settings)
    trials = (Trial(plan.dataset, settings, fold.train, fold.test) for fold in plan.folds[:folds])
    fits = [trial.fit(candidate(name, settings)) for trial in trials for name in encoders]
    return float(np.mean([fit.test.score("roc_auc") for fit in fits]))


def _theirs(peer: Peer, encoders: tuple[str, ...]) -> float:
    return float(np.mean([peer.score(CATEGORY_ENCODERS[name], jobs=1) for name in encoders]))


def _race(model: str, encoders: tuple[str, ...], folds: int = 5, rival: type[Peer] = Peer) -> dict[str, Any]:
    frame = pd.read_csv("sample_data/adult.csv")
    lab = Lab.open(frame, model=model, repeats=1)
    _ours(lab.dataset.sample(300), lab.settings, encoders, 1)  # imports
    peer = rival(frame, lab.tagged, lab.settings)
    peer.folds = peer.folds[:folds]
    ours, our_score = _cpu_seconds(partial(_ours, lab.dataset, lab.settings, encoders, folds))
    theirs, their_score = _cpu_seconds(partial(_theirs, peer, encoders))
    return {
        "Model": MODELS[model].title,
        "Encoders": len(encoders),
        "Peer s": f"{theirs:.1f}",
        "Our s": f"{ours:.1f}",
        "Times faster": f"{theirs / ours:.1f}",
        "Peer score": their_score,
        "Our score": our_score,
    }


def boosters() -> None:
    section("Boosting on Adult, 5 folds", [_race("lightgbm", SEVEN), _race("boosting", SEVEN)])


def lean_peer() -> None:
    section("Against a peer that computes only test ROC AUC, 5 folds", [_race("lightgbm", TWO, rival=LeanPeer)])


def other_models() -> None:
    section("Other models on Adult, one fold", [_race(model, TWO, 1) for model in ("mlp", "forest", "knn")])
