import os
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy.special import expit

from benchmarks.browser import CHROMIUM
from encoders.experiment.settings import Settings
from encoders.lab.comparing import plan_run
from encoders.lab.lab import Lab
from encoders.methods.mix import fit_column
from encoders.methods.training import LevelOptions, Training
from encoders.table.options import ReadOptions
from encoders.table.reading import File, read_table
from sample_data import SAMPLES

ROOT = Path(__file__).parents[1]
FILES = Path(__file__).with_name("files")
REAL = ROOT.parent / "shared" / "data"
needs_real_tables = pytest.mark.skipif(not REAL.exists(), reason="the real tables are not on this machine")
needs_chromium = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not on PATH")

SIZES = ["XS", "S", "M", "L", "XL"]
CITIES = ["Bern", "Cork", "Graz", "Lyon", "Oslo", "Riga", "Turku"]


def shop(rows=600, task="binary", seed=0, gaps=False):
    """An ordinal column, two nominal ones and a number, all of which matter."""
    random = np.random.default_rng(seed)
    size, city, plan = (
        random.integers(5, size=rows),
        random.choice(7, rows, p=np.arange(1, 8) / 28),
        random.integers(3, size=rows),
    )
    price = random.normal(50, 10, rows).round(2)
    signal = 0.5 * (size - 2) + np.array([1, -1, 0.5, -0.5, 1.2, 0, -1.2])[city] + 0.4 * plan + (price - 50) / 15
    frame = pd.DataFrame(
        {
            "size": np.array(SIZES)[size],
            "city": np.array(CITIES)[city],
            "plan": np.array(["basic", "plus", "team"])[plan],
            "price": price,
        }
    )
    if gaps:
        frame = frame.mask(random.random(frame.shape) < 0.06)
    noisy = signal + random.normal(0, 1, rows)
    targets = {
        "binary": (random.random(rows) < expit(signal)).astype(int),
        "multiclass": np.array(["ant", "bee", "cat"])[np.digitize(noisy, [-0.5, 1])],
        "regression": (100 + 10 * noisy).round(3),
    }
    return frame.assign(y=targets[task])


def dataset_of(frame, **options):
    return Lab.open(frame, **({"target": "y"} if "y" in frame else {"guess_target": False}) | options).dataset


def training_of(dataset, rows=None, linear=True, seed=0, **options):
    return Training(dataset, np.arange(dataset.rows) if rows is None else rows, seed, LevelOptions(**options), linear)


def book_of(frame, column, encoder, parameters=None, tags=None, **options):
    training = training_of(dataset_of(frame, **(tags or {})), **options)
    return fit_column(training, (column,), encoder, {encoder: parameters or {}})


def run(dataset, encoders, **settings):
    return plan_run(dataset, Settings(tuple(encoders), **settings)).finish()


@cache
def sample_table(name):
    return read_table(File(SAMPLES[name].file_name, SAMPLES[name].content()))


def said(notes):
    return " ".join(map(str, notes))


def read_text(text, **options):
    return read_table(File("table.csv", text.encode()), ReadOptions(**options))


def scores_of(comparison):
    return {result.id: result.fold_scores("log_loss").tolist() for result in comparison.results}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def uploaded(table, cookie=None, name="table.csv"):
    """A tab that has uploaded a frame, or a file's bytes."""
    from pages.parts.server.visit import Visit
    from pages.parts.server.workspace import Source

    visit = Visit(cookie)
    content = table if isinstance(table, bytes) else table.to_csv(index=False).encode()
    visit.load_upload(Source(name, content), ReadOptions())
    visit.keep()
    return visit


def finish(space, **options):
    space.compare(**options)
    assert space.take_problem() is None
    wait_until(lambda: space.shown.state != "running")
    return space


def expect_text(visitor, text):
    expect(visitor.page.get_by_test_id("stMain")).to_contain_text(text, timeout=60_000)
