"""What must hold for every encoder. A new catalogue entry is checked without being listed here."""

import tracemalloc
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from encoders.experiment.settings import Split
from encoders.messages import NotApplicable
from encoders.methods.catalogue import CATALOGUE, SETS
from encoders.methods.codebook import dense
from encoders.methods.entry import FAMILIES
from encoders.methods.mix import Mix, fit_column
from tests.helpers import SIZES, book_of, dataset_of, run, shop, training_of

every_encoder = pytest.mark.parametrize("encoder", CATALOGUE)
ZERO_WHEN_UNSEEN = {
    "cyclic",
    "one_hot",
    "effect",
    "helmert",
    "backward_difference",
    "polynomial",
    "count",
    "frequency",
    "group_svd",
    "group_entropy",
}


def table_for(encoder, **options):
    return shop(task=CATALOGUE[encoder].tasks[0], **options)


def test_the_catalogue_and_its_sets():
    families = [entry.family for entry in CATALOGUE.values()]
    assert families == sorted(families, key=list(FAMILIES).index)  # so that every menu is grouped
    assert len(SETS["study"]) == 17
    assert not any(CATALOGUE[name].slow for name in SETS["quick"])


@cache
def comparison_of_all(task, split):
    frame = shop(240, task, gaps=True).assign(shop=np.arange(240) % 30, day=np.arange(240) // 3)
    tags = {"folds": {}, "groups": {"group": "shop"}, "time": {"time": "day"}}[split]
    return run(dataset_of(frame, ignore=["shop", "day"], **tags), CATALOGUE, split=Split(folds=2, repeats=1))


@cache
def dataset_with(cells, role, task):
    frame = shop(len(cells), task).assign(odd=list(cells))
    frame.loc[:1, "y"] = [0, 1]
    return dataset_of(frame, **{role: ["odd"]}, task=task)


@every_encoder
@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
@pytest.mark.parametrize("split", ["folds", "groups", "time"])
def test_every_target_and_split(encoder, task, split):
    result = comparison_of_all(task, split)[encoder]
    assert result.status == ("ok" if task in CATALOGUE[encoder].tasks else "skipped"), result.reason
    assert all(np.isfinite(list(fit.test.fixed.values())).all() for fit in result.fits)
    assert not any("converge" in note for note in result.notes)


@every_encoder
@seed(0)  # the same columns for every encoder
@settings(max_examples=8)
@given(
    st.lists(st.sampled_from(["a", "b", "c d", "e;f", "ü", None]), min_size=12, max_size=30),
    st.booleans(),
    st.integers(0, 4),
    st.booleans(),
)
def test_finite_with_one_width_on_any_column(encoder, cells, ordinal, pool_below, fill_missing):
    dataset = dataset_with(tuple(cells), "ordinal" if ordinal else "nominal", CATALOGUE[encoder].tasks[0])
    training = training_of(dataset, np.arange(len(cells) - 3), pool_below=pool_below, fill_missing=fill_missing)
    book = fit_column(training, ("odd",), encoder, {})
    assert np.isfinite(book.table()).all()
    assert book.table().shape == (dataset.feature("odd").size, len(set(book.column_names)))
    assert book.training is None or (
        book.training.shape == (len(cells) - 3, book.width) and np.isfinite(book.training).all()
    )


@every_encoder
def test_the_stated_width(encoder):
    entry = CATALOGUE[encoder]
    others = 2 if entry.needs_other_columns and not entry.uses_target else 1
    assert book_of(table_for(encoder), "city", encoder).width == entry.width(7, **entry.parameter_values({})) * others


@every_encoder
def test_repeatable_and_blind_to_held_out_rows(encoder):
    dataset, rows = dataset_of(table_for(encoder)), np.arange(400)
    # The held-out rows are reordered and relabelled.
    altered = dataset.take(np.append(rows, np.arange(599, 399, -1)))
    altered = replace(
        altered, target=replace(altered.target, values=np.append(altered.target.values[:400], np.ones(200)))
    )
    for first, second in zip(
        *(Mix(encoder)(training_of(each, rows)).codebooks for each in (dataset, altered)), strict=True
    ):
        np.testing.assert_array_equal(first.table(), second.table())
        np.testing.assert_array_equal(first.training, second.training)


@every_encoder
def test_unseen_levels(encoder):
    frame = table_for(encoder)
    frame.loc[500:, "city"] = "Aachen"  # sorts first, so it could pose as the first level
    training = training_of(dataset_of(frame), np.arange(500))
    book, entry = fit_column(training, ("city",), encoder, {}), CATALOGUE[encoder]
    unseen, seen = book.table([0])[0], book.table(training.column("city").codes)
    outcome = frame["y"][:500]
    priors = {"woe": 0, "glmm": 0, "percentile_rank": 50, "count_target": 0}
    priors |= {"quantile": outcome.median(), "summary": outcome.quantile([0.25, 0.75])}
    if book.from_names:
        expected = dense(book.from_names(["Aachen"]))[0]
    elif encoder in ZERO_WHEN_UNSEEN:
        expected = 0
    elif encoder == "ordered_target":
        expected = (outcome.groupby(frame["city"]).mean() < outcome.mean()).sum() - 0.5
    elif entry.family == "statistics":
        expected = priors.get(encoder, outcome.mean())
    else:
        expected = seen.mean(axis=0)
    np.testing.assert_allclose(unseen, expected, atol=1e-9)


@every_encoder
def test_missing_and_unranked_levels(encoder):
    frame = table_for(encoder, gaps=True)
    book = book_of(frame, "city", encoder)
    assert book.counts[book.row_of[-2]] == frame["city"].isna().sum()
    frame.loc[:29, "size"] = "unknown"
    book = book_of(frame, "size", encoder, tags={"ordinal": {"size": SIZES}})
    table, counts = book.table(), frame["size"].value_counts()[SIZES]
    assert list(book.suffixes[-2:]) == ["is_unknown", "is_missing"]
    np.testing.assert_array_equal(table[:7, -2:], [[0, 0]] * 5 + [[1, 0], [0, 1]])
    np.testing.assert_allclose(
        table[5:7, :-2], [np.average(table[:5, :-2], axis=0, weights=counts)] * 2, rtol=1e-9, atol=1e-9
    )


@pytest.mark.parametrize(
    "encoder",
    [
        name
        for name, entry in CATALOGUE.items()
        if entry.family in ("order", "flags") and name not in ("label", "hashing")
    ],
)
def test_the_declared_order_is_obeyed(encoder):
    frame, scrambled = shop(), ["L", "XS", "XL", "S", "M"]
    by_rank = book_of(frame, "size", encoder, tags={"ordinal": {"size": SIZES}}).table()[:5]
    # A declared level keeps its rank even without rows.
    book = book_of(frame[frame["size"] != "XS"], "size", encoder, tags={"ordinal": {"size": scrambled}})
    assert list(book.levels) == scrambled
    np.testing.assert_array_equal(book.table()[:5], by_rank)


@every_encoder
def test_noise_scores_at_chance_even_when_sorted(encoder):
    random, rows, binary = np.random.default_rng(1), 1_500, "binary" in CATALOGUE[encoder].tasks
    frame = pd.DataFrame(
        {
            "nearly_unique": [
                f"id{code}"
                for code in random.integers(1_000 if CATALOGUE[encoder].width_text[0] != "k" else 300, size=rows)
            ],
            "few": random.choice(list("pqrs"), rows),
            "y": np.sort(random.integers(2, size=rows) if binary else random.normal(size=rows)),
        }
    )
    result = run(dataset_of(frame, nominal=["nearly_unique"]), [encoder], split=Split(folds=3, repeats=1))[encoder]
    assert abs(result.score("roc_auc") - 0.5) < 0.05 if binary else abs(result.score("r2")) < 0.02


@pytest.mark.parametrize(
    "encoder",
    [name for name, entry in CATALOGUE.items() if entry.family == "statistics" and entry.uses_target],
)
@pytest.mark.parametrize("split", [{}, {"group": "unit"}, {"time": "unit"}], ids=["rows", "groups", "time"])
def test_training_values_carry_no_own_label(encoder, split):
    """Each level is one unit that shares a label: any use of the own row, group or moment would reveal it."""
    random, size = np.random.default_rng(0), 4 if split else 1
    unit = np.repeat(np.arange(400), size)
    labels = (random.integers(2, size=400) if "binary" in CATALOGUE[encoder].tasks else random.normal(size=400))[unit]
    frame = pd.DataFrame({"level": [f"u{each}" for each in unit], "unit": unit, "y": labels})
    values = book_of(frame, "level", encoder, tags={"nominal": ["level"], "ignore": ["unit"], **split}).training[:, 0]
    assert np.ptp(values) < 1e-9 or abs(np.corrcoef(values, labels)[0, 1]) < 0.15


def test_pooling_and_filling():
    frame = pd.DataFrame({"c": ["a"] * 5 + ["b"] * 3 + ["x", "z", None]})
    pooled = book_of(frame.dropna(), "c", "one_hot", pool_below=2)
    assert pooled.column_names == ["c_a", "c_b", "c_(rare)"]
    assert pooled.table()[2:4].tolist() == [[0, 0, 1]] * 2
    assert book_of(frame, "c", "count", fill_missing=True).table()[:, 0].tolist() == [6, 3, 1, 1, 6, 0]


def test_wide_encoders_are_skipped_before_memory_is_taken():
    training = training_of(dataset_of(pd.DataFrame({"c": np.arange(100_000)}), nominal=["c"]))
    tracemalloc.start()
    with pytest.raises(NotApplicable, match="99,999 dense columns"):
        Mix("helmert")(training)
    widths = [Mix(name)(training).codebooks[0].width for name in ("one_hot", "dummy", "effect")]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert widths == [100_000, 99_999, 99_999]
    assert peak < 100e6
    with pytest.raises(NotApplicable, match="two categorical columns"):
        Mix("group_svd")(training)
