"""A number about one model is the same wherever it is shown."""

import json
import re

import numpy as np
import pytest
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import encoders
from encoders import Classifier, prepare
from encoders.cli.main import main
from encoders.lab.lab import Lab
from encoders.present import effect_charts
from tests.helpers import finish, shop, uploaded


def bent(task):
    frame = shop(240, task).assign(day=np.arange(240) // 2)
    if task == "regression":
        frame["y"] = np.exp(frame["y"] / 20 + ((frame["price"] - 50) / 12) ** 2 / 3).round(2)
    return frame


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("binary", {"metric": "recall", "miss_cost": 5, "repeats": 2}),
        ("binary", {"metric": "log_loss", "group": "day"}),
        ("multiclass", {"holdout": 0.4}),
        ("regression", {"metric": "root_mean_squared_error", "log_target": True}),
        ("regression", {"time": "day"}),
    ],
)
def test_every_interface_gives_one_model_one_score(task, options, tmp_path, capsys):
    options = {"folds": 2, "repeats": 1, "encoders": "best_mix", **options}
    bent(task).to_csv(file := tmp_path / "shop.csv", index=False)
    result = encoders.compare(file, "y", jobs=1, **options)
    metric, score = result.verdict.metric, result.verdict.recommended.score
    (settings := tmp_path / "settings.json").write_text(result.recipe.to_json())

    def printed(*arguments):
        assert main([*arguments, str(file), "--settings", str(settings), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    compared, advised = printed("compare"), printed("advise")
    scores = compared["results"][0]["scores"]
    assert scores[metric.id] == pytest.approx(score)
    assert advised["score"] == pytest.approx(scores[advised["metric"]])
    assert [each["loss"] for each in advised["importance"]] == [each["loss"] for each in compared["importance"]]
    assert printed("explain", "--steps")["steps"][-1][metric.title] == pytest.approx(score)
    assert result.fit().outcome.promised[metric.id] == pytest.approx(score)
    assert f"{metric.title} {metric.format(score)}" in result.summary.reason

    space = uploaded(file.read_bytes()).space
    space.update(target="y")
    finish(space, **options)
    assert space.shown.comparison["best_mix"].score(metric.id, result.verdict.threshold) == pytest.approx(score)
    on_advice = space.lab.importance(space.shown.comparison)
    assert [each.loss for each in on_advice.columns] == [each["loss"] for each in compared["importance"]]


def test_a_fall_in_an_error_has_a_minus():
    steps = Lab.open(bent("regression"), target="y", metric="root_mean_squared_error", folds=2, repeats=1).steps()
    labels, scores = effect_charts.steps(steps).data["label"], list(steps.scores.values())
    changes = [float(re.sub(r".*\(|\)|,", "", label).replace("−", "-").replace("same", "0")) for label in labels[1:]]
    assert min(changes) < 0 and changes == pytest.approx(np.diff(scores), abs=1)


def test_coefficients_and_codes_follow_the_log_target():
    frame = bent("regression")[["plan", "y"]]
    means = np.log(frame["y"]).groupby(frame["plan"]).mean()
    terms = encoders.coefficients(frame, "y", log_target=True, nominal="plan")
    assert terms["B"].tolist() == pytest.approx([means.iloc[0], *(means[1:] - means.iloc[0])])
    codes = encoders.encode(frame, "target", "y", log_target=True, nominal="plan", apply_to=frame)["plan"]
    assert codes.tolist() == pytest.approx(means[frame["plan"]].tolist())


def test_a_result_hands_over_the_transformer_that_it_scored():
    frame = shop(300).assign(stall=np.random.default_rng(0).integers(60, size=300))
    options = {"model": "boosting", "trees": 10, "nominal": "stall", "folds": 2, "repeats": 1}
    result = encoders.compare(frame, "y", encoders="best_mix", jobs=1, **options)
    recipe = result.recipe
    data = prepare(frame, recipe.reading, recipe.tags, recipe.settings)
    pipeline = make_pipeline(result.transformer(), Classifier(recipe.settings.model))
    scores = cross_val_score(pipeline, data.X, data.y, cv=data.folds, scoring="roc_auc")
    assert scores == pytest.approx(result.comparison["best_mix"].fold_scores("roc_auc"))


@pytest.mark.parametrize(("log_target", "said"), [(False, "would help"), (True, "made the result worse")])
def test_the_other_scale_is_offered_where_it_is_better(log_target, said):
    frame = shop(400, "regression")
    price = frame["price"] - frame["price"].min()
    frame["y"] = price + 0.01 if log_target else np.exp(frame["y"] / 12)
    result = encoders.compare(frame, "y", encoders="one_hot", log_target=log_target, repeats=1)
    assert said in str(result) and said in " ".join(map(str, result.notes))


def test_the_label_model_that_is_delivered_is_the_one_that_was_scored():
    frame = bent("regression")
    result = encoders.compare(frame, "y", encoders="label", time="day", holdout=0.25)
    model = encoders.fit(frame[:180], "y", "label", time="day")
    predicted = model.predict(frame[180:], accept_changes=True)["prediction"]
    assert r2_score(frame["y"][180:], predicted) == pytest.approx(result.verdict.leader.score)
