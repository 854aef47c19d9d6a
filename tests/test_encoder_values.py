"""Each encoder against category_encoders, scikit-learn, skrub, feature-engine or arithmetic worked out here."""

import category_encoders as ce
import numpy as np
import pandas as pd
import pytest
import skrub
from feature_engine.encoding import DecisionTreeEncoder
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import MultiLabelBinarizer, TargetEncoder

from encoders.insight.levels import evidence_table
from encoders.methods.losses import Loss
from encoders.methods.mix import fit_column
from encoders.methods.network import Network, sum_by_index
from tests.helpers import CITIES, SIZES, book_of, dataset_of, shop, training_of

LEVELS = pd.DataFrame({"city": CITIES})


@pytest.mark.parametrize(
    ("encoder", "parameters", "reference", "task", "tolerance"),
    [
        ("one_hot", {}, ce.OneHotEncoder(), "binary", 0),
        ("helmert", {}, ce.HelmertEncoder(), "binary", 0),
        ("backward_difference", {}, ce.BackwardDifferenceEncoder(), "binary", 0),
        ("polynomial", {}, ce.PolynomialEncoder(), "binary", 0),
        ("thermometer", {}, ce.RankHotEncoder(), "binary", 0),
        ("binary", {"count_from_one": True}, ce.BinaryEncoder(), "binary", 0),
        ("base_n", {"base": 4, "count_from_one": True}, ce.BaseNEncoder(base=4), "binary", 0),
        (
            "hashing",
            {"method": "sha256", "buckets": 5},
            ce.HashingEncoder(n_components=5, hash_method="sha256", max_process=1),
            "binary",
            0,
        ),
        ("count", {}, ce.CountEncoder(), "binary", 0),
        ("frequency", {}, ce.CountEncoder(normalize=True), "binary", 0),
        ("target", {}, ce.MEstimateEncoder(m=0), "regression", 0),
        ("m_estimate", {"m": 7.0}, ce.MEstimateEncoder(m=7), "binary", 0),
        ("leave_one_out", {}, ce.LeaveOneOutEncoder(), "regression", 0),
        ("catboost", {"prior_weight": 3.0}, ce.CatBoostEncoder(a=3), "binary", 0),
        ("james_stein", {}, ce.JamesSteinEncoder(), "regression", 0),
        ("james_stein", {}, ce.JamesSteinEncoder(), "binary", 0),
        ("quantile", {"quantile": 0.3, "m": 2.0}, ce.QuantileEncoder(quantile=0.3, m=2), "regression", 0),
        ("summary", {}, ce.SummaryEncoder(), "regression", 0),
        (
            "summary",
            {"lower": 0.1, "upper": 0.5, "m": 9},
            ce.SummaryEncoder(quantiles=(0.1, 0.5), m=9),
            "regression",
            0,
        ),
        ("count_target", {}, ce.CountTargetEncoder(), "binary", 0),
        (
            "count_target",
            {"midpoint": 60, "smoothing": 25},
            ce.CountTargetEncoder(min_samples_leaf=60, smoothing=25),
            "multiclass",
            0,
        ),
        ("glmm", {}, ce.GLMMEncoder(), "regression", 0.01),
        ("glmm", {}, ce.GLMMEncoder(), "binary", 0.02),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_codebooks_match_category_encoders(encoder, parameters, reference, task, tolerance):
    frame = shop(task=task).sort_values("city", ignore_index=True)
    expected = reference.fit(frame[["city"]], frame["y"]).transform(LEVELS)
    np.testing.assert_allclose(
        book_of(frame, "city", encoder, parameters).table()[:7], expected, atol=tolerance or 1e-9
    )


@pytest.mark.parametrize(
    ("encoder", "rows"),
    [
        ("ordinal", ["0", "1", "2", "3", "4"]),
        ("dummy", ["0000", "1000", "0100", "0010", "0001"]),
        ("effect", ["----", "1000", "0100", "0010", "0001"]),
        ("binary", ["000", "001", "010", "011", "100"]),
        ("base_n", ["00", "01", "02", "10", "11"]),
        ("gray", ["000", "001", "011", "010", "110"]),
    ],
)
def test_worked_examples(encoder, rows):
    frame = pd.DataFrame({"c": ["v10", "v2", "v1", "v30", "v9"]})  # natural order: 1, 2, 9, 10, 30
    book = book_of(frame, "c", encoder, tags={"nominal": ["c"]})
    assert book.levels == ("v1", "v2", "v9", "v10", "v30")
    assert book.table()[:5].tolist() == [[-1 if digit == "-" else int(digit) for digit in row] for row in rows]


def test_label_goes_by_first_appearance():
    frame = shop()
    training = training_of(dataset_of(frame))
    met = list(frame["city"].unique())
    assert fit_column(training, ("city",), "label", {}).table()[:7, 0].tolist() == [met.index(city) for city in CITIES]


def test_polynomial_stays_orthonormal_with_many_levels():
    book = book_of(pd.DataFrame({"c": np.arange(500)}), "c", "polynomial", tags={"nominal": ["c"]})
    table = book.table()[:500]
    np.testing.assert_allclose(table.T @ table, np.eye(10), atol=1e-10)
    assert np.corrcoef(table[:, 0], np.arange(500))[0, 1] == pytest.approx(1)
    assert "degrees 1 to 10" in book.note


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_cross_fitting_matches_scikit_learn(task):
    frame = shop(task=task)
    training = training_of(dataset_of(frame))
    part_of, _ = training.inner
    folds = [(np.flatnonzero(part_of != part), np.flatnonzero(part_of == part)) for part in range(5)]
    expected = TargetEncoder(smooth=4.0, cv=folds, target_type=task.replace("regression", "continuous")).fit_transform(
        frame[["city"]], frame["y"]
    )
    np.testing.assert_allclose(
        fit_column(training, ("city",), "m_estimate", {"m_estimate": {"m": 4.0}}).training, expected
    )


def test_own_schemes_match_category_encoders():
    frame = shop()
    training = training_of(dataset_of(frame))
    expected = ce.LeaveOneOutEncoder().fit_transform(frame[["city"]], frame["y"])
    np.testing.assert_allclose(fit_column(training, ("city",), "leave_one_out", {}).training, expected)
    shuffled = frame.iloc[training.shuffle]
    expected = ce.CatBoostEncoder().fit_transform(shuffled[["city"]], shuffled["y"]).sort_index()
    np.testing.assert_allclose(fit_column(training, ("city",), "catboost", {}).training, expected)


def test_automatic_smoothing_finds_the_variance_ratio():
    random = np.random.default_rng(0)
    level = random.integers(2_000, size=20_000)
    frame = pd.DataFrame({"c": level, "y": random.normal(0, 1, 2_000)[level] + random.normal(0, 3, 20_000)})
    automatic, ideal = (book_of(frame, "c", "m_estimate", {"m": m}, {"nominal": ["c"]}).table() for m in (0.0, 9.0))
    np.testing.assert_allclose(automatic, ideal, atol=0.1)


def test_weight_of_evidence():
    balanced = shop().groupby("y").head(200)  # the two ways of smoothing agree when the classes are equal
    expected = ce.WOEEncoder().fit(balanced[["city"]], balanced["y"]).transform(LEVELS)
    np.testing.assert_allclose(book_of(balanced, "city", "woe").table()[:7], expected)
    rare = pd.DataFrame({"c": ["common"] * 998 + ["rare"] * 2, "y": [1, 1] + [0] * 998})
    assert book_of(rare, "c", "woe").table()[1, 0] < 0  # two negatives are no evidence of risk


def test_weight_of_evidence_smooths_a_level_of_one_row_where_category_encoders_zeroes_it():
    frame = pd.DataFrame({"c": ["a"] * 9 + ["b"], "y": [0] * 5 + [1] * 5})
    assert ce.WOEEncoder().fit(frame[["c"]], frame["y"]).transform(frame[["c"]])["c"].iloc[-1] == 0
    # One row of each class is added to the level's single positive one.
    assert book_of(frame, "c", "woe").table()[1, 0] == pytest.approx(np.log(2 / 1))

    frame = pd.DataFrame({"c": ["a"] * 40 + ["b"] * 60, "y": [1] * 30 + [0] * 10 + [1] * 10 + [0] * 50})
    table = evidence_table(training_of(dataset_of(frame)), "c", 1e-9)
    value = (30 / 40 - 10 / 60) * np.log((30 / 40) / (10 / 60)) + (10 / 40 - 50 / 60) * np.log((10 / 40) / (50 / 60))
    assert table["Information value"].sum() == pytest.approx(value)
    assert table["ln(p / (1 − p))"].tolist() == pytest.approx([np.log(3), np.log(1 / 5)])


def test_rank_encoders():
    frame = shop(task="regression")
    means = frame.groupby("city")["y"].mean()
    np.testing.assert_array_equal(book_of(frame, "city", "ordered_target").table()[:7, 0], means.rank() - 1)
    percentiles = pd.Series((stats.rankdata(frame["y"]) - 1) / 599 * 100).groupby(frame["city"]).mean()
    np.testing.assert_allclose(book_of(frame, "city", "percentile_rank").table()[:7, 0], percentiles)


@pytest.mark.parametrize("shape", [(7, 5), (7, 400), (300, 400)])
def test_group_encoders(shape):
    random = np.random.default_rng(0)
    first = random.zipf(1.3, 20_000) % shape[0]
    frame = pd.DataFrame({"a": first, "b": (first * 3 + random.zipf(1.5, 20_000)) % shape[1]})
    counts, tags = pd.crosstab(frame["a"], frame["b"]).to_numpy(float), {"nominal": ["a", "b"]}
    expected = TruncatedSVD(3, algorithm="arpack", random_state=0).fit_transform(counts)
    np.testing.assert_allclose(
        np.abs(book_of(frame, "a", "group_svd", tags=tags).table()[:-2]), np.abs(expected), atol=1e-6
    )
    np.testing.assert_allclose(
        book_of(frame, "a", "group_entropy", tags=tags).table()[:-2, 0], stats.entropy(counts, axis=1)
    )


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_network_gradients_match_finite_differences(task):
    random, loss = np.random.default_rng(0), Loss.of(dataset_of(shop(24, task), task=task).target)
    network = Network.start(9, 3, 2, loss.constant_scores(), random)
    network.weights = {name: random.normal(size=weight.shape) for name, weight in network.weights.items()}
    indices, kept = (
        random.integers(3, size=(24, 3)) + np.array([0, 3, 6]),
        (random.random((24, 6)) > 0.2) / 0.8,
    )
    gradients = network.gradients(indices, loss, kept)[1]
    gradients["embeddings"] = sum_by_index(indices, gradients["embeddings"])[1]
    for name, weight in network.weights.items():
        for place in np.ndindex(weight.shape):
            weight[place] += 1e-6
            above = network.gradients(indices, loss, kept)[0]
            weight[place] -= 2e-6
            below = network.gradients(indices, loss, kept)[0]
            weight[place] += 1e-6
            assert gradients[name][place] == pytest.approx((above - below) / 2e-6, abs=1e-5)


def test_the_network_learns_an_interaction():
    first, second = np.random.default_rng(0).integers(4, size=(2, 3_000))
    dataset = dataset_of(pd.DataFrame({"a": first, "b": second, "y": (first + second) % 2}), nominal=["a", "b"])
    trained = fit_column(training_of(dataset, np.arange(2_500)), ("a",), "group2vec", {}).details["network"]
    assert ((trained.predict(dataset, np.arange(2_500, 3_000)) > 0.5) == dataset.target.values[2_500:]).mean() > 0.95


def test_text_encoders():
    frame, names = shop(), pd.Series(CITIES, name="city")
    expected = skrub.StringEncoder(n_components=4, random_state=0).fit_transform(names)
    np.testing.assert_allclose(book_of(frame, "city", "string", {"components": 4}).table()[:7], expected)
    np.testing.assert_allclose(
        book_of(frame, "city", "min_hash").table()[:7], skrub.MinHashEncoder().fit_transform(names)
    )
    cells = ["blue", "blue; red", "green;red"]
    expected = MultiLabelBinarizer().fit_transform([["blue"], ["blue", "red"], ["green", "red"]])
    np.testing.assert_array_equal(book_of(pd.DataFrame({"c": cells * 2}), "c", "multi_hot").table()[:3], expected)


def test_count_target_stays_finite_for_large_levels_of_one_class():
    frame = pd.DataFrame({"c": ["a"] * 9_000 + ["b"] * 500 + ["c"] * 7, "y": [0] * 9_000 + [1] * 503 + [0] * 4})
    expected = ce.CountTargetEncoder().fit(frame[["c"]], frame["y"]).transform(pd.DataFrame({"c": list("abc")}))
    np.testing.assert_allclose(book_of(frame, "c", "count_target", tags={"nominal": ["c"]}).table()[:3], expected)


@pytest.mark.parametrize("task", ["binary", "regression"])
@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize(("name", "levels", "method"), [("city", CITIES, "ordered"), ("size", SIZES, "arbitrary")])
def test_tree_matches_feature_engine(task, depth, name, levels, method):
    frame = shop(task=task)
    frame["size"] = frame["size"].replace({"S": "L", "L": "S"})  # so that the means do not follow the order
    # "arbitrary" numbers the levels as they appear, which after this sort is their declared order.
    frame = frame.sort_values("size", key=lambda sizes: sizes.map(SIZES.index), ignore_index=True)
    peer = DecisionTreeEncoder(
        method, cv=2, variables=[name], param_grid={"max_depth": [depth]}, regression=task == "regression"
    )
    expected = peer.fit(frame[[name]].astype(object), frame["y"]).encoder_dict_[name]
    book = book_of(frame, name, "tree", {"depth": depth}, {"ordinal": {"size": SIZES}})
    np.testing.assert_allclose(book.table()[:-2, 0], [expected[level] for level in levels])


@pytest.mark.parametrize("bands", [2, 4])
def test_the_tree_finds_how_many_bands_there_are(bands):
    random = np.random.default_rng(0)
    level = random.integers(16, size=4_000)
    frame = pd.DataFrame({"c": level, "y": level % bands + random.normal(size=4_000)})
    values = book_of(frame, "c", "tree", tags={"nominal": ["c"]}).table()[:16, 0]
    assert len(set(values)) == bands
    np.testing.assert_allclose(values, np.arange(16) % bands, atol=0.1)


JOBS = ["bus driver", "head nurse", "head teacher", "night nurse", "taxi driver", "teacher"]


@given(st.lists(st.text("abAé ", min_size=1, max_size=9), min_size=1, max_size=4))
def test_similarity_matches_skrub(others):
    book = book_of(pd.DataFrame({"c": [*JOBS, "aaab"] * 2}), "c", "similarity", tags={"nominal": ["c"]})
    peer = skrub.SimilarityEncoder().fit(pd.DataFrame({"c": book.levels}))
    others = [f"a{name}" for name in others]
    np.testing.assert_allclose(book.table()[:7], peer.transform(pd.DataFrame({"c": book.levels})))
    np.testing.assert_allclose(book.from_names(others), peer.transform(pd.DataFrame({"c": others})))


def test_similarity_keeps_the_most_frequent_levels_and_says_so():
    frame = pd.DataFrame({"c": JOBS + ["teacher", "head nurse"] * 3})
    book = book_of(frame, "c", "similarity", {"prototypes": 2})
    assert book.column_names == ["c_head nurse", "c_teacher"]
    assert "2 most frequent" in book.note


def test_gap_matches_skrub():
    book = book_of(pd.DataFrame({"c": JOBS * 2}), "c", "gap", {"topics": 3}, {"nominal": ["c"]})
    peer = skrub.GapEncoder(3, random_state=0).fit(pd.Series(JOBS, name="c"))
    unseen = ["nurse", "truck driver", "head of teachers", "?"]
    np.testing.assert_allclose(book.from_names(unseen), peer.transform(pd.Series(unseen, name="c")))
    # For names that it has met, skrub starts from where fitting stopped, and so ends a little apart.
    np.testing.assert_allclose(book.table()[:6], peer.transform(pd.Series(JOBS, name="c")), atol=0.01)
    assert "driver" in book.suffixes[book.table()[0].argmax()]
    assert "left out" in book_of(pd.DataFrame({"c": list("abab")}), "c", "gap").note
