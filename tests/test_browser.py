"""The dashboard in real Chromium."""

import json
import sys

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

import encoders
from benchmarks.browser import Visitor, chromium, serving
from tests.helpers import FILES, expect_text, needs_chromium, shop

pytestmark = needs_chromium
MARKUP = ["![x](http://127.0.0.1:9/x.png)", "</script><b>x</b>", "=1+1"]


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server") / "log") as running:
        yield running
        assert "Traceback" not in running.log.read_text()


@pytest.fixture
def visitor(browser, server):
    visiting = Visitor(browser, server.url)
    yield visiting
    assert not visiting.page.get_by_test_id("stException").count()
    assert [url for url in visiting.requests if not url.startswith((server.url, "data:", "blob:", "file:"))] == []
    visiting.close()


def test_a_deep_link_on_a_cold_server(browser, tmp_path):
    with serving(tmp_path / "log", [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"]) as cold:
        visiting = Visitor(browser, f"{cold.url}/compare")
        expect_text(visiting, "There is no table yet")
        assert visiting.page.get_by_test_id("stTopNavLink").filter(visible=True).all_inner_texts()[:3] == [
            "Data",
            "Columns",
            "Preview",
        ]
        visiting.close()
        assert "127.0.0.1" in cold.log.read_text()


def test_from_a_sample_to_the_verdict(visitor, tmp_path):
    visitor.click("Loans")
    visitor.go("Columns")
    visitor.click("Reverse")
    expect_text(visitor, "G < F < E")
    for grade in "ABCDEF":
        visitor.press(visitor.page.locator("button", has=visitor.page.get_by_text(grade, exact=True)))
    expect_text(visitor, "A < B < C < D < E < F < G")
    visitor.go("Preview")
    expect_text(visitor, "7 columns wide")
    expect(visitor.page.locator("svg text", has_text="(unseen)")).to_have_count(4, timeout=60_000)
    visitor.choose("Column", "loan_intent")
    expect_text(visitor, "6 columns wide")
    rows = visitor.page.get_by_test_id("stVegaLiteChart").first.locator("text")
    first, last = (rows.filter(has_text=level).first.bounding_box()["y"] for level in ("(missing)", "(unseen)"))
    assert min(each.bounding_box()["y"] for each in rows.filter(has_text="VENTURE").all()) < first < last
    visitor.go("Compare")
    visitor.click("The study's 17")
    visitor.page.get_by_role("button", name="Compare 17 encoders").click()
    visitor.go("Data")  # a page switch does not lose the run
    visitor.go("Compare")
    visitor.wait_for("Use One-hot")
    results = pd.read_csv(visitor.download("Download the results", tmp_path)).set_index("Encoder")
    assert (len(results), results.loc["Label", "Standing"]) == (19, "Behind")
    visitor.choose("Deciding metric", "Log loss")
    expect_text(visitor, "With logistic regression it scores Log loss 0.3")


def test_editing_roles_and_moving_levels_in_the_grids(visitor):
    def point(grid, x, row):
        grid.evaluate("grid => grid.scrollIntoView({block: 'center'})")  # clear of the navigation bar
        box = grid.bounding_box()
        visitor.page.mouse.move(box["x"] + x % box["width"], box["y"] + 35 * row + 52, steps=3)
        visitor.page.wait_for_timeout(200)
        visitor.page.mouse.down()
        visitor.page.mouse.up()
        visitor.settle()

    visitor.click("Loans")
    visitor.go("Columns")
    grids = visitor.page.get_by_test_id("stDataFrame")
    visitor.page.get_by_role("button", name="G", exact=True).wait_for()  # until then, the grids may still move
    point(grids.nth(1), 130, 0)  # the first level's down arrow
    expect_text(visitor, "B < A < C")
    point(grids.nth(0), 100, 4)  # the first numeric column
    visitor.click("Ignored")
    expect_text(visitor, "6 numeric columns")
    visitor.click("Tag many at once")
    visitor.choose("Columns that are now", "Numeric")
    visitor.choose("Columns", "loan_amnt", "person_income")
    visitor.click("Tag 2 selected")
    expect_text(visitor, "5 nominal, 1 ordinal and 4 numeric")


def test_the_settings_give_the_dashboards_scores(visitor, tmp_path):
    shop(gaps=True).to_csv(tmp_path / "shop.csv", index=False)
    visitor.upload(tmp_path / "shop.csv")
    visitor.click("Compare encoders now")
    visitor.wait_for("Would another model do better?")
    expect(visitor.page.get_by_text("no result yet")).to_have_count(0, timeout=120_000)
    visitor.settle()
    shown = pd.read_csv(visitor.download("Download the results", tmp_path)).set_index("Encoder")["ROC AUC"]
    visitor.go("Export")
    visitor.choose("Encoder or mix", "Counts and target: M-estimate")
    expect_text(visitor, "pipeline for M-estimate")
    visitor.page.get_by_text("Repeat this work").click()
    settings = visitor.download("Settings", tmp_path)
    again = encoders.compare(tmp_path / "shop.csv", settings=settings).table.set_index("Encoder")["ROC AUC"]
    pd.testing.assert_series_equal(again, shown, atol=1e-9)

    content = json.loads(settings.read_text())
    content["settings"]["encoders"] = ["gray", "woe"]
    settings.write_text(json.dumps(content))
    visitor.upload(settings, index=-1)
    visitor.wait_for("Settings loaded")
    visitor.go("Compare")
    expect_text(visitor, "Compare 2 encoders")


def test_predicting_a_new_file(visitor, tmp_path):
    new = shop(200, seed=1).drop(columns="y").assign(customer=[f"n{row}" for row in range(200)])
    shop().assign(customer=[f"c{row}" for row in range(600)]).to_csv(tmp_path / "shop.csv", index=False)
    new.replace({"plan": {"basic": "Basis"}}).to_csv(tmp_path / "next.csv", index=False)
    visitor.upload(tmp_path / "shop.csv")
    visitor.go("Predict")
    visitor.choose("Encoder or mix", "Counts and target: Weight of evidence")
    visitor.upload(tmp_path / "next.csv")
    expect_text(visitor, "differ too much")
    expect(visitor.page.get_by_role("button", name="Predictions")).to_have_count(0)
    visitor.click("Read Basis as basic")
    visitor.go("Export")
    model_file = visitor.download("Model file", tmp_path)
    visitor.go("Predict")
    expected = encoders.fit(tmp_path / "shop.csv", "y", "woe").predict(new)
    pd.testing.assert_frame_equal(pd.read_csv(visitor.download("Predictions", tmp_path)), expected)

    # Without the table, the file remembers the mapping, and the first page's uploader knows where it belongs.
    visitor.go("Data")
    visitor.click("Forget this table")
    visitor.click("Forget it")
    visitor.upload(model_file)
    expect_text(visitor, "Add new rows")
    visitor.upload(tmp_path / "next.csv")
    pd.testing.assert_frame_equal(pd.read_csv(visitor.download("Predictions", tmp_path)), expected)


def test_markup_stays_text_everywhere(visitor, tmp_path):
    def shown(*texts):
        visitor.page.wait_for_function(
            "texts => texts.every(text => document.body.textContent.includes(text))", arg=texts
        )
        return not visitor.page.locator("[data-testid=stMain] :is(img, b)").count()

    visitor.upload(FILES / "markup_levels.csv")
    assert shown(*MARKUP)
    visitor.go("Columns")
    visitor.choose("Column", "a.b[0]")
    assert shown(*MARKUP, "it's: *size*")
    visitor.go("Preview")
    visitor.choose("Column", "a.b[0]")
    for label in ("Choose encoders", "Group entropy", "Multi-hot", "Weight of evidence"):
        visitor.click(label)
    visitor.page.keyboard.press("Escape")
    visitor.click("Map of the levels")
    visitor.page.locator(".js-plotly-plot text", has_text=MARKUP[1]).wait_for()
    assert shown(*MARKUP, "a.b[0] is nominal")
    visitor.go("Compare")
    visitor.click("Quick")
    visitor.click("Compare 8")
    visitor.wait_for("Deciding metric")
    visitor.go("Advice")
    assert shown("it's: *size*")
    visitor.go("Export")
    visitor.choose("Encoder or mix", "Order and contrasts: Thermometer")
    expect_text(visitor, "with Thermometer, trained on")
    for read, name in ((pd.read_csv, "CSV"), (pd.read_parquet, "Parquet")):
        assert {f"a.b[0]_{level}" for level in MARKUP} <= set(read(visitor.download(name, tmp_path)))
    book = openpyxl.load_workbook(visitor.download("Codebooks", tmp_path))
    sheet = next(each for each in book if each.title.startswith("1 "))
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:4]] == [(level, "s") for level in MARKUP]
    visitor.page.goto(visitor.download("Report", tmp_path).as_uri())
    assert all(name in visitor.page.inner_text("body") for name in ("a.b[0]", "it's: *size*"))


def test_a_lesson_keeps_an_edit_until_it_is_undone(visitor):
    page = visitor.page
    rows_on_screen = page.get_by_test_id("stDataFrame").locator("table[role=grid]")
    page.set_viewport_size({"width": 1280, "height": 1300})
    page.goto(f"{page.url.split('?')[0]}encoders?encoder=frequency&row=3")
    expect_text(visitor, "L is in 2 of 8 rows")
    expect(page.get_by_test_id("stDataFrame").locator("canvas").first).to_be_visible(timeout=60_000)
    visitor.settle()
    grid, unedited = page.get_by_test_id("stDataFrame").bounding_box(), rows_on_screen.get_attribute("aria-rowcount")
    page.mouse.move(grid["x"] + 100, grid["y"] + 35 * 9 + 17, steps=3)  # the blank row at the end
    page.wait_for_timeout(300)
    page.mouse.down()
    page.mouse.up()
    expect_text(visitor, "L is in 2 of 9 rows")
    visitor.choose("Beside it", "Learned vectors: Group entropy")  # which shows one more column
    expect_text(visitor, "L meets")
    expect_text(visitor, "L is in 2 of 9 rows")
    expect(rows_on_screen).to_have_attribute("aria-rowcount", str(int(unedited) + 1))
    visitor.click("Undo my edits")
    expect(rows_on_screen).to_have_attribute("aria-rowcount", unedited)
    visitor.choose("Work out", "Row 1")
    expect_text(visitor, "M is in 3 of 8 rows")
