"""The Learn pages, without a browser."""

import pytest

from encoders.lessons.course import CHAPTERS
from tests import helpers
from tests.test_lesson_arithmetic import ENCODERS
from tests.test_pages import outside_the_router, said, show  # noqa: F401  (a fixture)


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception
    return app


def charts(app):
    return len(app.get("vega_lite_chart"))


def link(app):
    return next(each.value for each in app.code if each.value.startswith(("http", "?")))


def test_next_and_back_walk_the_course_and_keep_the_workspace_out_of_the_link():
    visit = helpers.uploaded(helpers.shop(50))
    app = show("course", visit)
    titles = [app.title[0].value] + [press(app, "Next").title[0].value for _ in range(len(CHAPTERS) - 1)]
    assert titles == [step.title for step in CHAPTERS.values()]
    before_last = list(CHAPTERS)[-2]
    assert link(press(app, "Back")).endswith(f"?step={before_last}")
    assert visit.link() in app.query_params["table"]


def test_a_link_opens_the_step_with_its_settings_and_asks_for_a_guess():
    app = show("course", query={"step": "leakage", "per_level": "100", "presenting": "on"})
    assert app.toggle("presenting").value
    assert (charts(app), len(app.radio), "noise scores" in said(app)) == (0, 0, False)
    press(app, "0.8 or more")
    assert "noise scores 0.56" in said(app)
    assert "The answer here: **Under 0.6**" in said(app)
    assert link(app).endswith("?step=leakage&per_level=100&presenting=on")
    assert "Step 1 uses the labels" in said(app.radio[0].set_value("Nothing leaks").run())
    assert "presenting" not in link(app.toggle("presenting").set_value(False).run())
    assert charts(press(app, "Ask again")) == 0


def test_a_mistyped_link_opens_the_defaults():
    app = show("course", query={"step": "nine", "fill": "<b>", "fill_table": "-1"})
    assert app.title[0].value == "Why numbers"


@pytest.mark.parametrize("experiment", ["width", "bend"])
def test_an_experiment_can_be_shown_without_a_guess(experiment):
    app = press(show("experiments", query={"experiment": experiment}), "Just show me")
    assert charts(app)
    assert not app.info


def test_a_codebook_is_marked():
    app = show("exercises")
    fields = [field for field in app.text_input if field.key != "table"]
    for field, answer in zip(fields, ["0", "1/2", "0,5", ""], strict=True):
        field.set_value(answer)
    assert "2 of 4 right, 1 still blank" in said(press(app, "Check"))
    assert app.code[-1].value.endswith("x = 0.667")


def pairs_of_encoders():
    """The first with the last, and so on inward, so that each is shown once."""
    pairs = zip(ENCODERS[: (len(ENCODERS) + 1) // 2], reversed(ENCODERS), strict=False)
    return [pytest.param(*one.values, *other.values, marks=[*one.marks, *other.marks]) for one, other in pairs]


@pytest.mark.parametrize(("encoder", "beside"), pairs_of_encoders())
def test_every_encoder_has_its_own_lesson(encoder, beside):
    app = show("encoder_lessons", query={"encoder": encoder, "beside": beside})
    assert sum("\nx = " in each.value for each in app.code) == len({encoder, beside})


def test_two_encoders_that_take_different_targets_both_get_one():
    for pair in (("target", "quantile"), ("woe", "quantile")):
        app = show("encoder_lessons", query={"encoder": pair[0], "beside": pair[1], "row": "4"})
        assert [each.value[:5] for each in app.code if "\nx = " in each.value] == ["Row 4", "Row 4"]


@pytest.mark.parametrize("study", ["seventeen", "candles", "german"])
def test_a_study_opens_on_its_recorded_result(study):
    app = show("studies", query={"study": study})
    assert app.header[0].value.startswith("Recorded on the real file: ")


def test_no_claim_is_said_to_hold_on_a_synthetic_stand_in():
    app = press(show("studies", query={"study": "candles"}), "Replay the study")
    helpers.wait_until(lambda: "On the synthetic stand-in" in said(app.run()))
    assert sum("Our p-value is 0.013" in each.value.replace("\\", "") for each in app.markdown) == 1
    assert sum("-badge[" in each.value for each in app.markdown) == 4  # the recorded claims


def test_the_published_rule_runs_on_the_visitors_table_and_can_be_overruled():
    assert "no table yet" in said(show("studies", query={"study": "rule"}))
    visit = helpers.uploaded(helpers.shop(300))
    app = show("studies", visit, {"study": "rule"}, rule_column="city")
    assert app.dataframe[0].value.set_index("Column").loc["city", "The rule's encoder"] == "One-hot"
    app.segmented_control("rule_tight_memory").set_value(True).run()
    assert app.dataframe[0].value.set_index("Column").loc["city", "The rule's encoder"] == "Gray"
    assert visit.space.recipe.settings.overrules == {"city": {"tight_memory": True}}


def test_the_atlas_opens_on_the_linked_view():
    app = show("atlas", query={"model": "knn", "band": "many"})
    assert (charts(app), app.segmented_control("linked_band").value) == (1, "many")
    assert said(app).startswith("Under nearest neighbours, ")
