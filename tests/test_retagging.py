"""Choices outlive a change in how the table is read."""

import pickle

from hypothesis import given, settings
from hypothesis import strategies as st

from encoders.notes import About
from encoders.table.retagging import choices_behind, keep_what_fits
from encoders.table.tagging import tag_table
from encoders.table.tags import Derivation, Tags
from tests.helpers import read_text, said

ROWS = ["low,Oslo,1,yes", "high,oslo,2,no", "HIGH,Bern,3,Yes", "medium,Berne,4,no", "high,Oslo,5,yes", "low,Bern,6,no"]
TEXT = "risk,city,age,won\n" + "\n".join(ROWS * 2)
CHOICES = Tags(
    target="won",
    positive="yes",
    roles={"risk": "ordinal", "age": "nominal", "initial": "ignore"},
    orders={"risk": ("high", "medium", "low")},
    unranked={"risk": ()},
    merges={"city": {"Berne": "Bern"}},
    derived=(Derivation("initial", "prefix", ("city",)),),
    group="city",
)


def test_choices_that_fit_come_back_as_they_were():
    assert keep_what_fits(read_text(TEXT), CHOICES) == (CHOICES, [])


def test_spellings_kept_apart_stand_side_by_side_and_join_again():
    apart, notes = keep_what_fits(read_text(TEXT, merge_case="none"), CHOICES)
    assert apart == CHOICES.with_order("risk", ("high", "HIGH", "medium", "low"))
    assert not notes
    assert keep_what_fits(read_text(TEXT), apart) == (CHOICES, [])


def test_a_new_level_gets_no_rank_and_a_note():
    kept, notes = keep_what_fits(read_text(TEXT + "\nodd,Oslo,7,no"), CHOICES)
    assert kept == CHOICES.with_order("risk", ("high", "medium", "low"), ("odd",))
    assert said(notes) == "The order of “risk” is kept, but has no rank yet for “odd”."


def test_a_lost_column_takes_only_what_was_made_of_it():
    kept, notes = keep_what_fits(read_text(TEXT.replace("city", "town")), CHOICES)
    assert kept == Tags("won", "yes", None, {"risk": "ordinal", "age": "nominal"}, CHOICES.orders, {"risk": ()})
    assert [note.kind for note in notes] == [About.DERIVED_DROPPED, About.TAGGED_COLUMNS_GONE]


def test_an_order_of_other_levels_goes_with_its_role():
    kept, notes = keep_what_fits(read_text(TEXT), Tags().with_order("city", ("S", "M", "L")))
    assert kept == Tags()
    assert "dropped the order" in said(notes)


def test_a_lost_class_or_number_keeps_the_target():
    table = read_text(TEXT)
    assert keep_what_fits(table, Tags("won", "maybe", "binary"))[0] == Tags("won", None, "binary")
    assert keep_what_fits(table, Tags("won", None, "regression", {"city": "numeric"}, time="risk"))[0] == Tags("won")


NAMES = st.sampled_from(["risk", "city", "age", "won", "initial", "gone"])
LEVELS = st.sampled_from(["low", "high", "HIGH", "medium", "Oslo", "oslo", "Bern", "Berne", "1", "2.0", "O", "yes"])
LISTS = st.dictionaries(NAMES, st.lists(LEVELS, min_size=1, unique=True).map(tuple), max_size=2)
TABLES = [read_text(TEXT), read_text(TEXT, merge_case="none"), read_text(TEXT, header=False)]


@settings(max_examples=60)
@given(
    st.sampled_from(TABLES),
    st.builds(
        Tags,
        target=st.none() | NAMES,
        positive=st.none() | LEVELS,
        roles=st.dictionaries(NAMES, st.sampled_from(["nominal", "ordinal", "numeric", "ignore"])),
        orders=LISTS,
        unranked=LISTS,
        merges=st.dictionaries(NAMES, st.dictionaries(LEVELS, LEVELS, max_size=3), max_size=2),
        derived=st.just(CHOICES.derived),
    ),
)
def test_what_is_kept_can_be_applied_and_is_kept_again(table, choices):
    kept, _ = keep_what_fits(table, choices)
    assert set(tag_table(table, kept).tags.roles) >= set(kept.roles)
    assert keep_what_fits(table, kept) == (kept, [])


def test_complete_tags_are_split_into_choices_and_suggestions():
    table = read_text(TEXT)
    complete = tag_table(table, Tags("won", roles={"city": "ignore"})).tags
    choices = choices_behind(table, complete)
    assert complete.orders == {"risk": ("low", "medium", "high")}
    assert (choices.orders, choices.roles["city"], "risk" in choices.roles) == ({}, "ignore", False)
    assert tag_table(table, choices).tags == complete
    reversed_risk = tag_table(table, CHOICES).tags
    assert tag_table(table, choices_behind(table, reversed_risk)).tags == reversed_risk


def test_a_dataset_can_be_pickled():
    dataset = tag_table(read_text(TEXT), CHOICES).dataset
    assert pickle.loads(pickle.dumps(dataset)).frame().equals(dataset.frame())


def test_codes_for_missing_go_with_their_column():
    table = read_text(TEXT)
    kept, _ = keep_what_fits(table, Tags(missing_codes={"gone": (-999.0,), "age": (9.0,)}))
    assert kept.missing_codes == {"age": (9.0,)}
