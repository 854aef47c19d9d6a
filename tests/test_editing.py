"""The steps of tagging by hand, and what becomes of them in new rows."""

import io
import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from encoders.cli.main import main
from encoders.messages import InputError
from encoders.table import editing
from encoders.table.column import MISSING
from encoders.table.dataset import possible_tasks
from encoders.table.new_file.new_rows import read_new_rows
from encoders.table.reading import File, read_table
from encoders.table.schema import schema_of
from encoders.table.suggesting.near_spellings import near_spellings
from encoders.table.tagging import tag_table
from encoders.table.tags import Derivation, Tags
from tests.helpers import read_text

HOUSES = """cellar,garage,pool,roof,street,price
Fa,Gd,Fa,Gd,Elm,10
Gd,NA,,Fa,Oak,30
Ex,Ex,Gd,Ex,Ash,60
NA,Fa,Ex,Gd,Oak,5
Gd,unknown,,Ex,Elm,40
Fa,Gd,Gd,Fa,Ash,14
"""


def houses(**choices):
    return tag_table(read_text(HOUSES), Tags("price", task="regression", **choices))


def after(tagged, step, *arguments):
    return tag_table(tagged.source, step(tagged, *arguments))


def cells(tagged, name):
    return tagged.table.frame()[name].fillna("-").tolist()


def test_none_goes_lowest_and_the_order_is_shared():
    tagged = houses()
    assert editing.could_share_order(tagged, "cellar") == []
    assert editing.could_mean_none(tagged, "cellar") == "NA"
    tagged = after(tagged, editing.rank_first, "cellar", ["NA"])
    assert editing.could_mean_none(tagged, "cellar") is None
    assert editing.could_share_order(tagged, "cellar") == ["garage"]
    tagged = after(tagged, editing.share_order, "cellar", ["garage"])
    assert (tagged.tags.orders["garage"], tagged.tags.unranked["garage"]) == (("NA", "Fa", "Gd", "Ex"), ("unknown",))
    tagged = after(tagged, editing.set_order, "cellar", ["Ex", "Gd", "Fa"])
    assert editing.could_share_order(tagged, "cellar") == ["garage", "pool", "roof"]


def test_empty_cells_can_be_the_lowest_rank_in_new_rows_too():
    assert editing.could_mean_none(houses(), "pool") == MISSING
    tagged = after(houses(), editing.rank_first, "pool", [MISSING])
    assert tagged.tags.orders["pool"] == ("(none)", "Fa", "Gd", "Ex")
    expected = [1, 0, 2, 3, 0, 2]
    assert tagged.dataset.feature("pool").codes.tolist() == expected
    schema, frame = schema_of(tagged, tagged.dataset), pd.read_csv(io.StringIO(HOUSES))
    for new in (File("new.csv", HOUSES.encode()), frame):
        assert read_new_rows(new, schema).dataset.feature("pool").codes.tolist() == expected
    assert set(read_new_rows(frame.drop(columns="pool"), schema).dataset.feature("pool").codes) == {0}
    separated = after(tagged, editing.separate_levels, "pool", "(none)")
    assert (separated.tags.orders["pool"], separated.table["pool"].missing) == (("Fa", "Gd", "Ex"), 2)


def test_empty_cells_among_numbers_can_be_the_lowest_rank():
    text = "stars,y\n2,a\n,b\n1,a\n3,b\n"
    tagged = tag_table(read_text(text), Tags("y", roles={"stars": "ordinal"}))
    tagged = after(tagged, editing.rank_first, "stars", [MISSING])
    schema = schema_of(tagged, tagged.dataset)
    for dataset in (tagged.dataset, read_new_rows(pd.read_csv(io.StringIO(text)), schema).dataset):
        assert dataset.feature("stars").codes.tolist() == [2, 0, 1, 3]


def test_sorting_by_the_target():
    tagged = after(houses(), editing.order_by_target, "street")
    means = pd.read_csv(io.StringIO(HOUSES)).groupby("street")["price"].mean()
    assert list(tagged.tags.orders["street"]) == means.sort_values().index.tolist() == ["Oak", "Elm", "Ash"]


def test_merged_levels_keep_their_rank_and_reach_new_rows():
    tagged = after(houses(), editing.merge_levels, "roof", {"Gd": "fine", "Ex": "fine"})
    assert tagged.tags.orders["roof"] == ("Fa", "fine")
    new = read_new_rows(File("new.csv", HOUSES.encode()), schema_of(tagged, tagged.dataset))
    assert new.dataset.feature("roof").codes.tolist() == [1, 0, 1, 1, 1, 0]
    renamed = after(tagged, editing.merge_levels, "roof", {"fine": "good"})
    assert renamed.chosen.merges == {"roof": {"Gd": "good", "Ex": "good"}}
    assert after(renamed, editing.separate_levels, "roof", "good").tags.orders["roof"] == ("Fa", "Gd", "Ex")


@settings(max_examples=40)
@given(st.data(), st.sampled_from(["garage", "street"]))
def test_any_run_of_merges_matches_renaming_and_can_be_taken_apart(data, name):
    tagged = houses()
    expected = original = cells(tagged, name)
    for _ in range(3):
        levels = sorted(set(expected))
        picked = data.draw(st.lists(st.sampled_from(levels), min_size=1, unique=True))
        into = data.draw(st.sampled_from([*levels, "new", "newer"]))
        tagged = after(tagged, editing.merge_levels, name, dict.fromkeys(picked, into))
        expected = [into if cell in picked else cell for cell in expected]
        assert cells(tagged, name) == expected
        assert set(tagged.dataset.feature(name).levels) == set(expected)
    for level in set(tagged.chosen.merges.get(name, {}).values()):
        tagged = after(tagged, editing.separate_levels, name, level)
    assert cells(tagged, name) == original
    assert set(tagged.dataset.feature(name).levels) == set(original)


def test_near_spellings_are_offered_and_different_things_are_not():
    rows = {"Midwest": 30, "Mid-west": 4, "mid west": 3, "the Midwest": 2, "Midwset": 1, "Midest": 1}
    rows |= {"Zürich": 5, "Zurich": 2, "Northeast": 20, "Northwest": 1, "Iran": 20, "Iraq": 1, "A+": 9, "A-": 1}
    rows |= {"Sector 11": 20, "Sector 12": 1, "1.5 km": 9, "15 km": 1, "Gambia x": 8, "Zambia x": 7}
    column = read_table(pd.DataFrame({"place": [level for level, count in rows.items() for _ in range(count)]}))[
        "place"
    ]
    assert [(first, set(rest)) for first, *rest in near_spellings(column)] == [
        ("Midwest", {"Mid-west", "mid west", "the Midwest", "Midwset", "Midest"}),
        ("Zürich", {"Zurich"}),
    ]


def test_a_derived_column_that_another_needs_is_not_removed():
    derived = (Derivation("initial", "prefix", ("street",)), Derivation("both", "joint", ("initial", "roof")))
    tagged = houses(derived=derived, roles={"both": "ignore"}, merges={"initial": {"A": "E"}}, group="both")
    with pytest.raises(InputError, match="“initial” is needed to make “both”"):
        editing.remove_derived(tagged, "initial")
    tagged = after(after(tagged, editing.remove_derived, "both"), editing.remove_derived, "initial")
    assert tagged.tags == houses().tags


def test_labels_cannot_be_numbers():
    table = read_text("answer,age\nyes,1\nno,2\nyes,3\n")
    assert possible_tasks(table["answer"]) == ["binary"]
    with pytest.raises(InputError, match="holds labels, such as “no” and “yes”, not numbers"):
        tag_table(table, Tags("answer", task="regression"))
    with pytest.raises(InputError, match="no numbers in “street”"):
        editing.set_role(houses(), ["street"], "numeric")


def test_a_ranked_placeholder_that_is_read_as_missing_is_missing_in_new_rows_too():
    choices = editing.rank_first(houses(), "cellar", ["NA"])
    tagged = tag_table(read_text(HOUSES, missing_placeholders="all"), choices)
    new = read_new_rows(File("new.csv", HOUSES.encode()), schema_of(tagged, tagged.dataset))
    assert tagged.tags.orders["cellar"] == ("Fa", "Gd", "Ex")
    assert new.dataset.feature("cellar").codes.tolist() == [0, 1, 2, 3, 1, 0]


def test_one_order_for_several_columns_on_the_command_line(tmp_path, capfd):
    (tmp_path / "houses.csv").write_text(HOUSES)
    options = [
        "--same-order",
        "garage,pool=NA,Ex,Gd,Fa",
        "--merge",
        "pool:(missing)=NA",
        "--ordinal",
        "street=Oak,Elm,Ash",
    ]
    assert main(["inspect", str(tmp_path / "houses.csv"), "--json", *options]) == 0
    columns = {column["name"]: column for column in json.loads(capfd.readouterr().out)["columns"]}
    assert columns["garage"]["order"] == columns["pool"]["order"] == ["NA", "Ex", "Gd", "Fa"]
    assert (columns["pool"]["missing"], columns["street"]["order"]) == (0, ["Oak", "Elm", "Ash"])
