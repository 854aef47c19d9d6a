"""What an editor, a notebook and scikit-learn see of the library."""

import ast
import doctest
import inspect
import pickle
import re
from dataclasses import fields
from importlib import import_module

import altair as alt
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import encoders
from encoders import InputError, LevelOptions, Model, ReadOptions, Settings, Split, TableEncoder, Tags
from encoders.experiment.card_options import PointScale, ShortMixOptions
from encoders.experiment.settings import Judging
from encoders.lab.recipe import Recipe
from encoders.methods.catalogue import CATALOGUE
from tests.helpers import ROOT, shop

FUNCTIONS = ["compare", "compare_across", "advise", "coefficients", "encode", "fit"]
KEYWORDS = [name for name in inspect.signature(encoders.compare).parameters if name != "data"]


@pytest.fixture(scope="module")
def result():
    frame = shop(200).rename(columns={"y": "<b>$5</b>"})
    return encoders.compare(frame, "<b>$5</b>", encoders={"one_hot": "one_hot", "<i>": "count"}, folds=3, repeats=1)


def test_editors_and_python_see_the_same_names():
    tree = ast.parse((ROOT / "encoders" / "__init__.py").read_text())
    imports = next(node for node in tree.body if isinstance(node, ast.If)).body
    for_editors = {each.asname: vars(import_module(node.module))[each.name] for node in imports for each in node.names}
    assert for_editors == {name: getattr(encoders, name) for name in encoders.__all__}
    assert set(for_editors) < set(dir(encoders))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_no_keyword_is_hidden(name):
    parameters = inspect.signature(getattr(encoders, name)).parameters
    assert all(each.kind != each.VAR_KEYWORD for each in parameters.values())
    assert parameters["seed"].default == Settings().seed


def test_compare_takes_and_documents_every_setting():
    parts = (ReadOptions, Tags, Settings, Model, Split, LevelOptions, Judging, PointScale, ShortMixOptions)
    given_whole = {
        "kind",
        "estimator",
        "own_encoders",
        "levels",
        "split",
        "point_scale",
        "short_mix",
        "sorted_by_target",
    }
    assert {each.name for part in parts for each in fields(part)} - set(KEYWORDS) == given_whole
    headings = re.findall(r"^([a-z_, ]+?)(?: : .*)?$", inspect.getdoc(encoders.compare), re.MULTILINE)
    assert {name for heading in headings for name in heading.split(", ")} >= set(KEYWORDS)


@pytest.mark.parametrize("module", ["api.functions", "api.transformer", "api.estimators", "model.fitted"])
def test_the_docstrings_run(module):
    failed, attempted = doctest.testmod(import_module(f"encoders.{module}"))
    assert attempted and not failed


@pytest.mark.parametrize("name", KEYWORDS)
def test_every_keyword_refuses_a_value_of_the_wrong_kind(name):
    frame = shop(30)
    for wrong in ("bogus", [["bogus"]], {"bogus": ["bogus"]}, -2.5, object()):
        if wrong == "bogus" and name in ("sheet", "encoding", "cluster", "outcome_name", "rows_name"):
            continue  # good text; a frame has no sheet or encoding, and no test looks a host up
        with pytest.raises(InputError):
            encoders.compare(frame, **{"target": "y", "encoders": ["one_hot", "my_mix", "rule_mix"], name: wrong})


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: encoders.advise(shop(30), "y", roles={"city": "categorical"}), "roles.*“nominal”.*not “categorical”"),
        (lambda: encoders.fit(shop(30), "y", task="classification"), "“binary”, “multiclass” or “regression”"),
        (lambda: encoders.encode(shop(30), "one_hot", merge_case="bogus"), "“words”, “all” or “none”"),
        (lambda: encoders.encode(shop(30), "one_hot", keep_ignored="no"), "True or False"),
        (lambda: encoders.encode(shop(30), None), "must be text"),
        (lambda: encoders.compare(shop(30), "y", fold=3), "Did you mean “folds”"),
        (lambda: encoders.compare(shop(30), "y", folds=2.5), "whole number, not 2.5"),
        (lambda: encoders.compare_across(shop(30), "y", "seeds"), "“models” or “scalings”"),
        (lambda: encoders.load(5), "path must be"),
        (lambda: Split(repeats=True), "whole number"),
        (lambda: Model(c=None), "c must be a number, “auto” or “inf”"),
        (lambda: TableEncoder(task="classification").fit(shop(30)), "“binary”"),
        (lambda: TableEncoder(sparse_output="no").fit(shop(30)), "True or False"),
        (lambda: TableEncoder("binary").set_params(encoder__base=3).fit(shop(30)), "no parameter of Binary"),
    ],
)
def test_a_refusal_names_what_would_do(call, said):
    with pytest.raises(InputError, match=said):
        call()


def test_numpys_numbers_and_lists_mean_what_pythons_do():
    loose = Recipe().updated(folds=np.int64(3), seed=7.0, orders={1: [3, 2]}, ignore=pd.Index([0]), c=np.inf)
    strict = Recipe().updated(folds=3, seed=7, orders={"1": ("3", "2")}, ignore="0", c="inf")
    assert loose.to_json() == strict.to_json()


def test_the_exported_settings_can_be_passed_and_keywords_override_them():
    settings = Settings(("count",), split=Split(folds=4), seed=5)
    parts = {"model": Model(c=0.1), "split": Split(folds=2), "levels": LevelOptions(pool_below=9)}
    tags, reading = Tags("y", roles={"plan": "ignore"}), ReadOptions(merge_case="none")
    found = encoders.compare(shop(60), settings=settings, tags=tags, reading=reading, repeats=1, **parts).recipe
    assert found.settings == Settings(("count",), seed=5, **parts | {"split": Split(folds=2, repeats=1)})
    assert (found.tags.roles["plan"], found.reading.merge_case) == ("ignore", "none")


def test_a_result_pickles_and_gives_tidy_scores(result):
    copy = pickle.loads(pickle.dumps(result))
    assert (str(copy), copy.fit().encoder) == (str(result), result.fit().encoder)
    scores = copy.fold_scores
    assert not scores.duplicated(["encoder", "fold", "metric"]).any()
    means = scores.query("metric == 'roc_auc'").groupby("encoder")["score"].agg(["mean", "size"])
    assert means.loc["one_hot"].tolist() == pytest.approx([result.table.set_index("Encoder")["ROC AUC"]["One-hot"], 3])
    with pytest.raises(InputError, match="Did you mean “metric”"):
        result.judged(metrics="f1")
    with pytest.raises(InputError, match="r2"):
        result.judged(metric="r2")


def test_a_notebook_and_the_report_draw_charts_under_any_data_transformer(result, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with alt.data_transformers.enable("json"):
        shown, report = result._repr_html_(), result.report()
        assert alt.data_transformers.active == "json"
    assert report == result.report()
    assert not list(tmp_path.iterdir())
    assert re.search(r"<h3>.*One-hot.*<svg.*&lt;i&gt;</text>", shown, re.DOTALL)
    assert "<i>" not in shown and "$5</b>" not in shown


def test_a_grid_search_tunes_an_encoders_parameters_by_name():
    frame = shop(150)
    X, y = frame.drop(columns="y"), frame["y"]

    def pipeline(*encoder, **options):
        return make_pipeline(TableEncoder(*encoder, **options), LogisticRegression())

    by_hand = [
        cross_val_score(pipeline("m_estimate", settings=Settings(parameters={"m_estimate": {"m": m}})), X, y, cv=2)
        for m in (1, 100)
    ]
    mix = dict.fromkeys(["size", "city", "plan"], "m_estimate")
    for encoder, name in (("m_estimate", "tableencoder__encoder__m"), (mix, "tableencoder__m_estimate__m")):
        search = GridSearchCV(pipeline(encoder, settings=Settings()), {name: [1, 100]}, cv=2).fit(X, y)
        np.testing.assert_allclose(search.cv_results_["mean_test_score"], np.mean(by_hand, axis=1))
        assert search.best_estimator_.get_params()[name] == search.best_params_[name]


@pytest.mark.parametrize("output", ["pandas", "polars"])
def test_scikit_learns_global_output_changes_no_value(output):
    frame = shop(40)
    X, y, new = frame[["city", "plan"]], frame["y"], pd.DataFrame({"city": ["Bergen"], "plan": ["team"]})
    for encoder in [*(name for name, entry in CATALOGUE.items() if entry.family == "text"), "helmert", "hashing"]:
        if encoder != "language_model":
            wanted = TableEncoder(encoder).fit(X, y).transform(new)
            with sklearn.config_context(transform_output=output):
                found = TableEncoder(encoder, sparse_output=True).fit(X, y).transform(new)
            assert type(found).__module__.startswith(output)
            np.testing.assert_allclose(np.asarray(found), wanted)


def test_an_order_of_single_characters_may_be_one_string():
    assert Recipe().updated(ordinal={"grade": "CBA"}).tags.orders == {"grade": ("C", "B", "A")}
    with pytest.raises(InputError):
        encoders.encode(shop(30), "ordinal", ordinal={"plan": "basic,plus,team"})


@pytest.mark.parametrize("wrong", [1.5, True, object(), [None]])
@pytest.mark.parametrize("name", ["encoder", "parameters", "nominal", "ordinal", "unranked", "numeric", "ignore"])
def test_the_transformer_refuses_a_value_of_the_wrong_kind(name, wrong):
    with pytest.raises(encoders.InputError):
        encoders.TableEncoder(**{name: wrong}).fit(shop(30))


def test_whatever_takes_a_name_refuses_a_number(result):
    for call in (result.fit, result.encoded, result.script, result.workbook, encoders.download_language_model):
        with pytest.raises(encoders.InputError, match="must be text, not 3"):
            call(3)


def test_hashing_names_the_levels_of_a_small_column_that_share_a_bucket():
    # The MD5 digests of both words are 5 modulo 8, and differ modulo 256.
    table = pd.DataFrame({"sex": ["male", "female"] * 20, "y": [0, 1] * 20})
    said = "In “sex”, “female” and “male” hash to one bucket"
    options = {"encoders": "hashing", "nominal": "sex", "holdout": 0.3, "jobs": 1}
    assert said in encoders.compare(table, "y", **options).table["Note"][0]
    assert not encoders.compare(table, "y", parameters={"hashing": {"buckets": 256}}, **options).table["Note"][0]
