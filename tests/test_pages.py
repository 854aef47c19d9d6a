"""Every page in every awkward state, without a browser. No state may end in a traceback."""

import sys

import numpy as np
import pandas as pd
import pytest
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from encoders.methods.catalogue import CATALOGUE
from encoders.table.options import ReadOptions
from encoders.table.reading import File
from pages.parts.server.jobs import SHARED
from pages.parts.server.keeping import Address, workspaces
from pages.parts.server.visit import Visit
from pages.parts.server.workspace import Source
from pages.parts.shared import text
from sample_data import SAMPLES
from tests import helpers
from tests.helpers import FILES, ROOT, finish, shop

STEPS = ["data", "columns", "preview", "compare", "advice", "predict", "export"]
TABS = ["Encoders", "Ranking", "All metrics", "Look inside", "Models and scalings", "Coefficients"]


def one_page(path):
    import runpy
    from types import SimpleNamespace

    from pages.parts.shared import layout

    layout.show(SimpleNamespace(title="Page", run=lambda: runpy.run_path(path)))


@pytest.fixture(autouse=True)
def outside_the_router(monkeypatch):
    from pages.parts.shared import widgets

    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # Streamlit replaces it for good
    monkeypatch.setattr("streamlit.page_link", lambda *arguments, **options: None)
    # We use no third-party component, and the search for them takes longer than most pages.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda *arguments, **options: None)
    specification = widgets._specification
    monkeypatch.setattr(
        widgets, "_specification", lambda drawing, size: drawing.to_dict() and specification(drawing, size)
    )  # validated


def tab_showing(space):
    if isinstance(space, Visit):
        return space
    visit = Visit()
    visit.address = Address(visit.browser, "0" * 24)
    workspaces().add(visit.address, space)
    return visit


def show(page, space=None, query=None, **state):
    app = AppTest.from_function(one_page, args=(str(ROOT / "pages" / f"{page}.py"),), default_timeout=120)
    for key, value in (state | ({"visit": tab_showing(space)} if space else {})).items():
        app.session_state[key] = value
    app.query_params.update(query or {})
    app.run()
    assert not app.exception
    return app


def said(app):
    return " ".join(
        each.value
        for kind in ("header", "subheader", "info", "warning", "error", "caption")
        for each in getattr(app, kind)
    ).replace("\\", "")


def uploaded(content, name="table.csv"):
    return helpers.uploaded(content, name=name).space


@pytest.mark.parametrize("page", [page for page in STEPS[1:] if page != "predict"])
def test_a_page_opened_too_early_offers_a_sample(page):
    app = show(page)
    assert "no table yet" in said(app)
    assert not app.button[0].click().run().exception
    assert "no table yet" not in said(app)


@pytest.mark.parametrize(
    ("sample", "options"),
    [("titanic", {"holdout": 0.3}), ("penguins", {"model": "forest", "trees": 10}), ("diamonds", {}), ("candles", {})],
)
def test_every_view_of_every_task(sample, options):
    visit = Visit()
    visit.load_sample(SAMPLES[sample])
    space = visit.space
    finish(space, encoders=["one_hot", "woe", "group2vec", "rule_mix"], folds=2, repeats=1, **options)
    for page in STEPS:
        assert not show(page, space).error
    for tab in TABS:
        assert "One-hot" in said(show("compare", space, result_tab=tab))
    for view in show("compare", space, result_tab="Look inside").segmented_control("inside_view").options:
        assert not show("compare", space, result_tab="Look inside", inside_view=view).error
    for tab in ("Your own mix", "Read the model", "One-page scorecard"):
        assert not show("advice", space, advice_tab=tab, scorecard=True).error


@pytest.mark.parametrize("file", ["clean", "one_class", "no_header", "duplicate_names", "missing_markers"])
def test_twelve_rows(file):
    space = uploaded((FILES / f"{file}.csv").read_bytes())
    if space.tagged.tags.target:
        assert all(
            result.status != "failed"
            for result in finish(
                space, encoders=["all", "best_mix", "rule_mix"], folds=3, repeats=1
            ).shown.comparison.results
        )
    assert [page for page in STEPS if show(page, space).error] == []


def test_all_encoders_side_by_side():
    space = uploaded(shop(gaps=True).to_csv(index=False).encode())
    maps = {f"map_{name}": True for name in CATALOGUE}
    assert len(show("preview", space, preview_encoders=list(CATALOGUE), **maps).get("vega_lite_chart")) >= 30


def test_everything_ignored():
    space = uploaded(shop().to_csv(index=False).encode())
    space.update(ignore=["size", "city", "plan", "price"])
    assert all("nothing to encode" in said(show(page, space)) for page in STEPS[2:])


def test_a_table_of_numbers_alone():
    space = uploaded(shop().to_csv(index=False).encode())
    space.update(ignore=["size", "city", "plan"], folds=2, repeats=1, mix={"price": "curve"})
    space.compare()
    finish(space)
    assert "A curve lets" in said(show("preview", space))
    for tab in ("Look inside", "Coefficients"):
        assert "No column is categorical" in said(show("compare", space, result_tab=tab))
    for tab in ("What matters", "Read the model", "Your own mix"):
        show("advice", space, advice_tab=tab)
    assert "The report says" in said(show("export", space))


def test_a_bad_file_or_setting_changes_nothing():
    visit = helpers.uploaded((FILES / "clean.csv").read_bytes())
    visit.load_upload(Source("bad.csv", (FILES / "extra_field.csv").read_bytes()), ReadOptions())
    assert "Line 13" in said(show("data", visit))
    space = visit.space
    space.update(folds=1)
    assert "Folds must be" in said(show("compare", space))
    assert (space.tagged.table.name, space.recipe.settings.split.folds) == ("table.csv", None)


def test_merged_spellings_can_be_undone():
    space = uploaded((FILES / "spelling_variants.csv").read_bytes())
    next(button for button in show("data", space).button if "keep spellings apart" in button.label).click().run()
    assert space.tagged.table["region"].distinct == 5


def test_stale_results_are_marked_and_never_exported():
    space = finish(uploaded(shop()), encoders=["one_hot", "target"], repeats=1)
    space.update(metric="f1", threshold=0.3)
    assert "Out of date" not in said(show("compare", space))
    space.update(encoders=["woe"])
    assert "other encoders than those chosen" in said(show("compare", space))
    space.update(target="plan")
    app = show("compare", space)
    assert "Out of date" in said(app)
    assert "needs a finished comparison" in said(show("export", space))
    next(button for button in app.button if "Restore" in button.label).click().run()
    assert "The report says" in said(show("export", space))


def test_export_says_beforehand_that_sql_cannot_read_free_text():
    space = uploaded(shop())
    assert "free text" not in said(show("export", space))
    space.update(text=["city"])
    assert "Neither can read free text" in said(show("export", space))
    space.exported = "short_mix"
    assert "free text" not in said(show("export", space))


def test_loaded_settings_do_not_switch_off_the_giveaway_guard():
    frame = shop().assign(plan_code=lambda table: table["plan"].str[0])
    space = uploaded(frame.to_csv(index=False).encode())
    space.update(ignore=["city"])
    saved = space.complete_recipe
    space.load_settings(saved)
    assert space.complete_recipe == saved
    space.update(target="plan")
    assert space.tagged.tags.having("ignore") == ["city", "plan_code"]


def test_users_text_cannot_become_markdown():
    assert text.safe("In “![x](u) `a`”, *b*") == r"In `` ![x](u) `a` ``\, \*b\*"
    assert "![" not in text.safe("“a” ![x](u) “").replace("\\![", "")


def test_new_rows_for_a_sample_are_not_kept_with_the_shared_results():
    visit = Visit()
    visit.load_sample(SAMPLES["penguins"])
    file = visit.space.predicting.file = File("mine.csv", SAMPLES["penguins"].content())
    assert "No change since training" in " ".join(each.value for each in show("predict", visit).caption)
    assert not any("mine.csv" in repr(key) for key in SHARED.results._jobs)
    assert any(file.name in repr(key) for key in visit.space.own_jobs.results._jobs)


def test_preview_opens_on_the_strongest_column_and_survives_a_search_that_finds_nothing():
    frame = shop().assign(stall=[f"stall {row % 20}" for row in range(600)])
    frame.loc[frame["plan"] == "team", "y"] = 1
    frame.loc[frame["plan"] == "basic", "y"] = 0
    space = uploaded(frame.to_csv(index=False).encode())
    space.update(nominal=["stall"])
    assert show("preview", space).selectbox("preview_column").value == "plan"
    assert "No level contains" in said(show("preview", space, preview_column="stall", find_stall="zzz"))


def test_a_log_target_is_offered_and_taken():
    first, second = np.random.default_rng(0).integers(6, size=(2, 600))
    amounts = np.exp((first + second) / 2 + np.random.default_rng(1).normal(0, 0.1, 600)).round(3)
    space = uploaded(
        pd.DataFrame({"a": [f"a{each}" for each in first], "b": [f"b{each}" for each in second], "y": amounts})
    )
    finish(space, target="y", encoders=["one_hot"], repeats=1)
    page = show("compare", space)
    assert "a log target would help" in said(page)
    next(button for button in page.button if button.label == "Compare with a log target").click().run()
    assert space.recipe.settings.model.log_target


def test_the_repeats_are_automatic_until_they_are_set():
    space = uploaded(shop(120))
    app = show("compare", space, panel_Splits=True)
    repeats = app.number_input(key="option_repeats")
    assert (repeats.value, repeats.placeholder) == (None, "Automatic (3)")
    repeats.set_value(2).run()
    assert space.recipe.settings.split.repeats == 2
