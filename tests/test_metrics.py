"""Metrics, against scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from encoders.experiment.metrics import metrics_for, score_predictions
from encoders.table.dataset import Target


@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 20)), min_size=1, max_size=60),
    st.sampled_from([0.5, 0.25, 0.007, 0.9]),
)
def test_binary_metrics_with_ties(rows, threshold):
    truth, chances = np.array([*rows, (True, 3), (False, 9)], dtype=float).T
    chances = chances / 20
    card, called = score_predictions(Target("y", "binary", truth, ("0", "1")), chances), chances > threshold
    expected = {
        "roc_auc": metrics.roc_auc_score(truth, chances),
        "average_precision": metrics.average_precision_score(truth, chances),
        "accuracy": metrics.accuracy_score(truth, called),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, called),
        "precision": metrics.precision_score(truth, called, zero_division=0),
        "recall": metrics.recall_score(truth, called),
        "f1": metrics.f1_score(truth, called),
        "log_loss": metrics.log_loss(truth, chances),
        "brier_score": metrics.brier_score_loss(truth, chances),
        "gini": 2 * metrics.roc_auc_score(truth, chances) - 1,
        "ks": stats.ks_2samp(chances[truth == 1], chances[truth == 0], method="asymp").statistic,
    }
    assert {metric.id: card.score(metric.id, threshold) for metric in metrics_for("binary")} == pytest.approx(expected)


def test_multiclass_average_precision():
    random = np.random.default_rng(0)
    truth, chances = random.integers(4, size=200), random.dirichlet(np.ones(4), 200)
    card = score_predictions(Target("y", "multiclass", truth.astype(float), tuple("abcd")), chances)
    assert card.score("average_precision") == pytest.approx(metrics.average_precision_score(np.eye(4)[truth], chances))
    np.testing.assert_array_equal(card.confusion(0.5), metrics.confusion_matrix(truth, chances.argmax(axis=1)))
