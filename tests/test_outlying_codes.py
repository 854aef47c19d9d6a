"""A code that barely varies on the training rows must not throw held-out rows far outside."""

import numpy as np
import pandas as pd
import pytest

from encoders.experiment.fitting import Trial
from encoders.experiment.scaling import Scaler
from encoders.experiment.settings import Settings
from encoders.insight.candidates import candidate
from tests.helpers import book_of, dataset_of

ROWS, TRAINING_ROWS = 1000, 800


def houses(levels):
    """The area explains 90% of the price. The kind explains nothing, and its first level has a dear house."""
    random = np.random.default_rng(0)
    area = random.normal(size=ROWS)
    area[0] = 3
    return pd.DataFrame({"kind": levels, "area": area, "y": 180_000 + 75_000 * area + random.normal(0, 25_000, ROWS)})


def held_out_r2(frame, encoder, scaling, **tags):
    settings, rows = Settings(scaling=scaling), np.arange(ROWS)
    trial = Trial(dataset_of(frame, **tags), settings, rows[:TRAINING_ROWS], rows[TRAINING_ROWS:])
    return trial.fit(candidate(encoder, settings)).test.score("r2")


@pytest.mark.parametrize("scaling", ["min_max", "z_score"])
@pytest.mark.parametrize("encoder", ["leave_one_out", "target", "percentile_rank"])
def test_a_rare_level_beside_a_dominant_one(encoder, scaling):
    frame = houses(["rare", *["usual"] * (ROWS - 2), "rare"])
    assert held_out_r2(frame, encoder, scaling, nominal=["kind"]) > 0.85


@pytest.mark.parametrize("scaling", ["min_max", "z_score"])
@pytest.mark.parametrize("encoder", ["string", "count", "min_hash"])
def test_a_level_that_no_training_row_has(encoder, scaling):
    frame = houses([*np.resize(["Fa", "TA", "Gd"], ROWS - 1), "Po"])
    assert held_out_r2(frame, encoder, scaling, ordinal={"kind": ["Po", "Fa", "TA", "Gd"]}) > 0.85


def test_codes_are_clipped_three_ranges_outside():
    codes = np.array([[400.0, 1e-8], [402.0, 2e-8], [0.0, 1.0], [405.0, 0.0]])
    scaler = Scaler.fit_to_codes("min_max", codes, np.array([400, 402, 0, 0]))
    np.testing.assert_allclose(scaler(codes), [[0, 0], [1, 1], [-3, 4], [2.5, -1]], atol=1e-12)


def test_leave_one_out_does_not_mirror_the_target_where_levels_have_equal_means():
    frame = pd.DataFrame({"kind": ["a", "a", "b", "b"] * 100, "y": [0, 1] * 200})
    book = book_of(frame, "kind", "leave_one_out")
    assert abs(np.corrcoef(book.training[:, 0], frame["y"])[0, 1]) < 0.3  # raw values give -1
    assert "mirror" in book.note
