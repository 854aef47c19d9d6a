"""The report's "What is it worth?" and "What if?", in a browser without a network, against `predict`."""

import json

import numpy as np
import pandas as pd
import pytest

import encoders
from benchmarks.browser import chromium
from encoders.cli import records
from encoders.insight.decisions import worth
from encoders.present.plain_words import describe_worth, outcome_of
from tests.helpers import needs_chromium, shop

MARKUP = "</script><img src=x><b>"
QUICK = {"folds": 2, "repeats": 1, "jobs": 1}


@pytest.fixture(scope="module")
def open_report(tmp_path_factory):
    path, seen = tmp_path_factory.mktemp("report") / "report.html", []
    with chromium() as browser:
        page = browser.new_context(offline=True).new_page()
        page.on("request", lambda request: request.url.startswith("file:") or seen.append(request.url))
        page.on("pageerror", seen.append)

        def show(analysis):
            path.write_text(analysis.report(), encoding="utf-8")
            page.goto(path.as_uri())
            return page

        yield show
    assert seen == []


@needs_chromium
@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("binary", {"mix": {"price": "curve", "price*size": "grid"}, "encoders": "my_mix", "outcome_name": MARKUP}),
        ("multiclass", {"encoders": "target", "derived": [encoders.Derivation("band", "bins", ("price",), 3)]}),
        ("regression", {"encoders": "one_hot", "log_target": True}),
    ],
)
def test_what_if_equals_predict(task, options, open_report):
    frame = shop(600, task).replace({"plan": {"team": MARKUP}})
    frame.loc[:4, "city"] = "Tiny"
    analysis = encoders.compare(frame, "y", **QUICK, **options)
    page, model, random = open_report(analysis), analysis.fit(), np.random.default_rng(0)
    data = page.locator("#explore-data").text_content()
    controls = json.loads(data)["what_if"]["controls"]
    assert "Tiny" not in data
    for _ in range(3):
        row = {}
        for control, field in zip(controls, page.locator("#controls :is(input, select)").all(), strict=True):
            index = int(random.integers(len(control["choices"])))
            row[control["column"]] = control["choices"][index]
            (field.fill if control["column"] == "price" else field.select_option)(str(index))
        predicted = model.predict(pd.DataFrame([row]), reasons=1)
        shown = json.loads(page.locator("#prediction").get_attribute("data-exact"))
        np.testing.assert_allclose(shown, predicted.iloc[0, -1 - len(shown) : -1].astype(float), rtol=1e-9)
        assert page.locator("#reasons span").first.text_content().split(" is ")[0] in predicted["reason_1"][0]
    assert MARKUP in page.locator("#controls").text_content()
    assert page.locator("img, b").count() == 0


@needs_chromium
@pytest.mark.parametrize("mostly_positive", [False, True])
def test_the_report_and_the_dashboard_agree_on_the_worth(mostly_positive, open_report):
    frame = shop(600)
    frame["y"] = np.where(mostly_positive & (frame["price"] > 42), 1, frame["y"])
    analysis = encoders.compare(frame, "y", encoders="one_hot", rows_name="customers", jobs=1)
    page = open_report(analysis)
    assert ("start with the lowest" in page.locator(".first").inner_text()) == mostly_positive
    for earns, costs in ((200, 25), (7, 3), (1_000, 4)):
        page.fill("#earns", str(earns))
        page.fill("#costs", str(costs))
        errors = (earns - costs, costs) if mostly_positive else (costs, earns - costs)
        verdict = analysis.judged(false_alarm_cost=errors[0], miss_cost=errors[1]).verdict
        expected = describe_worth(worth(verdict, verdict.recommended.result), outcome_of(verdict))
        assert (page.inner_text("#worth"), page.inner_text("#worth-remark")) == expected


@pytest.mark.parametrize(
    ("of_shop", "advice"),
    [(1, "20%: 200 people, 180 “buys”, 14,000 net"), (0, "200 people, 180 successes, 14,000 net")],
)
def test_the_worth_by_arithmetic(of_shop, advice):
    """A fifth of the rows are nine tenths rare, and the others never are."""
    frame = pd.DataFrame({"channel": ["shop"] * 200 + ["web"] * 800, "y": [of_shop] * 180 + [1 - of_shop] * 820})
    costs = {"miss_cost": 80, "false_alarm_cost": 20} if of_shop else {"miss_cost": 20, "false_alarm_cost": 80}
    names = {"outcome_name": "buys", "rows_name": "people"}
    analysis = encoders.compare(
        frame, "y", encoders="one_hot", nominal="channel", keep_copies_together=False, **QUICK, **costs, **names
    )
    assert advice in analysis.in_plain_words
    assert "Acting on all of them nets -2,000." in analysis.in_plain_words
    record = records.comparison(analysis, with_details=False)["costs"]
    assert (record["at_threshold"], record["without_model"]) == pytest.approx((20 * 20 / 1_000, 180 * 80 / 1_000))


def test_a_new_row_adds_up_as_a_training_row_does():
    frame = shop(300)
    explained = encoders.explain(frame, "y", "one_hot")
    pd.testing.assert_frame_equal(explained.row(frame.iloc[7].drop("y").to_dict()), explained.row(7))
    with pytest.raises(encoders.InputError, match="“price” is missing"):
        explained.row(frame.iloc[7].drop("price"))


@pytest.mark.parametrize(("target", "title"), [("y", "Odds of sales"), ("price", "Change in sales")])
def test_the_outcomes_name_reaches_the_charts_of_the_readable_model(target, title):
    charts = encoders.explain(shop(), target, "one_hot", outcome_name="sales").charts()
    assert all(title in chart.to_json() for chart in charts.values()) and charts
