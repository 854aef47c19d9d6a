"""The search for the best mix."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from benchmarks.tables import noise
from encoders.experiment.settings import Settings, Split
from encoders.search import best_mix
from tests.helpers import dataset_of, run, shop, training_of


def test_the_search_finds_a_pair_and_is_honest_on_noise():
    random = np.random.default_rng(0)
    a, b, c = random.integers(4, size=(3, 1_500))
    frame = pd.DataFrame(
        {"a": a, "b": b, "c": c, "y": (random.random(1_500) < expit(3 * ((a + b) % 2) - 1.5)).astype(int)}
    )
    comparison = run(dataset_of(frame, nominal=list("abc")), ["one_hot", "best_mix"], split=Split(3, 1))
    assert comparison["best_mix"].score("roc_auc") > comparison["one_hot"].score("roc_auc") + 0.2
    assert all("a × b" in fit.choices for fit in comparison["best_mix"].fits)
    chance = [
        run(dataset_of(noise(seed)), ["best_mix"], split=Split(3, 1))["best_mix"].score("roc_auc") for seed in range(6)
    ]
    assert np.mean(chance) == pytest.approx(0.5, abs=0.03)


def test_the_search_stays_simple_and_sees_training_rows_only():
    frame = shop(1_500)
    altered = frame.assign(y=np.append(frame["y"][:1_000], np.zeros(500, int)))
    first, second = (best_mix(training_of(dataset_of(each), np.arange(1_000)), Settings()) for each in (frame, altered))
    assert first.choices == second.choices
    assert [book.weight for book in first.codebooks] == [book.weight for book in second.codebooks]
    assert all(len(book.sources) == 1 for book in first.codebooks)
