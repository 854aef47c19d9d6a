"""Tagging on the Columns page, without a browser."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import encoders
from encoders.cli.main import main
from encoders.lab.recipe import Recipe
from encoders.notes import About
from tests.test_pages import outside_the_router, said, show, uploaded  # noqa: F401

ROWS = ["low,Gtl,Midwest,1.5,yes", "high,Sev,Mid-west,2.5,no", "HIGH,Mod,South,3.5,no", "medium,Mod,Midwest,4.5,yes"]
TABLE = "\n".join(["risk,slope,region,size,y", *ROWS, "high,Gtl,South,5.5,yes", "low,Sev,Midwest,6.5,yes"]).encode()


@pytest.fixture
def space():
    return uploaded(TABLE)


def press(app, label):
    next(button for button in app.button if button.label.replace("\\", "").startswith(label)).click().run()
    assert not app.exception


def group(app, key):
    return next(each for each in app.get("button_group") if each.key == key)


def test_an_unsure_column_comes_first_takes_one_click_and_can_be_undone(space):
    app = show("columns", space)
    assert "One role is unsure" in said(app)
    assert app.selectbox("detail_column").value == "slope"
    group(app, "role_of_slope").set_value("nominal").run()
    assert (space.tagged.unsure, space.recipe.tags.roles) == ((), {"slope": "nominal"})
    press(app, "Undo")
    assert space.tagged.unsure == ("slope",)
    assert next(button for button in app.button if button.label == "Undo").disabled


def test_picks_never_contradict_the_order(space):
    app = show("columns", space, detail_column="risk")
    group(app, "picked_in_risk").set_value(["medium", "low"]).run()
    assert space.tagged.tags.orders["risk"] == ("medium", "low", "high")
    press(app, "Reverse")
    assert space.tagged.tags.orders["risk"] == ("high", "low", "medium")
    assert group(app, "picked_in_risk").value == []
    assert "sorted by the target" not in said(app)
    press(app, "Sort by target")
    assert "sorted by the target" in said(app)


def test_near_spellings_are_merged_with_a_click(space):
    app = show("columns", space, detail_column="region")
    app.button("accept_region_Midwest").click().run()
    assert space.recipe.tags.merges == {"region": {"Mid-west": "Midwest"}}
    press(app, "Separate")
    assert space.tagged.table["region"].distinct == 3


def test_a_new_column_gets_what_was_typed_with_the_tap(space):
    app = show("columns", space)
    next(box for box in app.selectbox if box.label == "New column").set_value("bins").run()
    app.text_input("derived_name").set_value("band")
    app.number_input("derived_size_bins").set_value(3)
    press(app, "Add the column")
    assert len(space.tagged.tags.orders["band"]) == 3
    assert app.selectbox("detail_column").value == "band"
    press(app, "Remove")
    assert "band" not in space.tagged.table.columns


def test_keeping_spellings_apart_keeps_the_tags(space):
    space.retag(space.recipe.tags.with_order("risk", ("high", "medium", "low")).with_roles({"size": "ignore"}))
    space.reread(replace(space.recipe.reading, merge_case="none"))
    assert space.take_problem() is None
    assert space.tagged.tags.orders["risk"] == ("high", "HIGH", "medium", "low")
    assert space.tagged.tags.roles["size"] == "ignore"
    space.reread(replace(space.recipe.reading, header=False))
    assert space.tagged.notes[0].kind is About.TAGGED_COLUMNS_GONE


def test_undo_brings_back_a_suggested_target(space):
    space.update(target="region")
    space.update(task="regression")  # refused, so there is nothing to undo
    assert "not numbers" in space.take_problem()
    space.undo()
    assert (space.tagged.tags.target, space.tagged.target_is_suggested) == ("y", True)


def test_a_near_giveaway_is_warned_about_in_every_interface(tmp_path, capfd):
    random = np.random.default_rng(0)
    postcode = random.integers(10_000, 100_000, 1_000)
    region = np.where(random.random(1_000) < 0.02, random.integers(1, 10, 1_000), postcode // 10_000)
    frame = pd.DataFrame({"postcode": postcode, "slope": random.choice(["Gtl", "Mod", "Sev"], 1_000), "y": region})
    frame.to_csv(tmp_path / "people.csv", index=False)

    assert main(["inspect", str(tmp_path / "people.csv")]) == 0
    output, errors = capfd.readouterr()
    assert "Is “postcode” known before" in errors
    assert [line.split()[0] for line in output.splitlines() if "(unsure)" in line] == ["slope"]
    with pytest.warns(encoders.DataWarning, match="Is “postcode” known before"):
        encoders.encode(frame, "count", target="y")
    with pytest.warns(encoders.DataWarning, match="Is “postcode” known before"):
        encoders.TableEncoder("count").fit(frame.drop(columns="y"), frame["y"].astype(str))

    space = uploaded((tmp_path / "people.csv").read_bytes())
    app = show("columns", space)
    assert "almost perfectly" in said(app)
    press(app, "No, leave it out")
    assert "almost perfectly" not in said(app)
    assert space.tagged.tags.roles["postcode"] == "ignore"


def test_adding_a_column_twice_or_under_like_names_keeps_the_page(space):
    app = show("columns", space)
    press(app, "Add the column")
    press(app, "Add the column")
    assert (len(space.tagged.tags.derived), "There is already a column" in said(app)) == (1, True)
    for end in "ab":
        app.text_input("derived_name").set_value("long name " * 9 + end)
        press(app, "Add the column")
    assert sum(button.label.startswith("Remove") for button in app.button) == 3


def test_each_order_from_the_target_keeps_its_warning(space):
    space.retag(space.recipe.tags.with_roles({"slope": "ordinal"}))
    app = show("columns", space, detail_column="risk")
    press(app, "Sort by target")
    app.selectbox("detail_column").set_value("slope").run()
    press(app, "Sort by target")
    assert said(show("columns", space)).count("sorted by the target") == 2
    press(app, "A to Z")
    assert Recipe.from_json(space.recipe.to_json()).tags.sorted_by_target == ("risk",)


def test_the_targets_classes_can_be_merged():
    space = uploaded(pd.DataFrame({"x": range(30), "y": ["won", "signed", "lost"] * 10}))
    app = show("columns", space)
    app.multiselect("merge_levels_y").set_value(["won", "signed"]).run()
    app.button("merge_y").click().run()
    assert space.tagged.dataset.target.classes == ("lost", "won")


def test_a_date_s_parts_have_switches():
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=30), "y": np.arange(30) % 2})
    space = uploaded(frame.to_csv(index=False).encode())
    app = show("columns", space, detail_column="day")
    app.toggle("use_day (weekday)").set_value(False).run()
    assert space.tagged.dataset.input_names == ["day (days elapsed)"]
    app.toggle("use_day (days elapsed)").set_value(False).run()
    assert space.tagged.unused == {"day": "Its parts are switched off."}
