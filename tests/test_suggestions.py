"""Suggestions, checked against columns whose meaning is known because the test made them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris

from encoders.table.reading import read_table
from encoders.table.suggesting.giveaway import find_giveaways
from encoders.table.suggesting.roles import suggested_role
from encoders.table.suggesting.scales import has_no_rank, recognise, resembles_a_scale
from encoders.table.suggesting.target import suggest_target
from tests.helpers import REAL, needs_real_tables, shop

ROWS = 3_000


def suggestion_for(name, values):
    return suggested_role(read_table(pd.DataFrame({name: values}))[name], False)


def drawn(random, values, concentration=1.0):
    return random.choice(values, ROWS, p=random.dirichlet(np.full(len(values), concentration)))


@pytest.mark.parametrize(
    "scale",
    [
        "Not at all < Not much < Some < A lot",
        "Not at all useful < Slightly useful < Useful < Very useful < Extremely useful",
        "Very unhappy < Unhappy < Neither happy nor unhappy < Somewhat happy < Very happy",
        "Much worse < Worse < About the same < Better",
        "Low risk < Medium risk < High risk",
        "Less than high school degree < High school degree < Some college < Associate or bachelor degree"
        " < Graduate degree",
        "No schooling < Primary school < Some high school < High school graduate < Bachelor’s degree < Masters < PhD",
        "Month-to-month < One year < Two year",
        "No contract < 2 weeks < 6 months < 1 year < Over 2 years",
        "Never < Yearly < Every 2 months < Monthly < 2-3 times a month < Once a week < 3 days a week < Daily",
        "never < 1-4 per day < 5-9 per day < 10+ per day",
        "None < 1-2 < 3-10 < 11 or more",
        "one < two < three or more",
        "No garage < Poor < Fair < Good",
        "None < Small < Large",
        "Non-smoker < Light < Heavy",
        "Non-Travel < Travel_Rarely < Travel_Frequently",
        "1 - Poor < 2 < 3 < 4 - Excellent",
        "3. Low < 2. Medium < 1. High",
    ],
)
def test_scales_are_ordered_whatever_order_they_arrive_in(scale):
    levels = scale.split(" < ")
    for arrival in (sorted(levels), levels[::-1]):
        assert list(recognise([*arrival, "No answer"]).order) == levels


@pytest.mark.parametrize(
    "levels",
    [
        ["None", "Monday", "Tuesday", "Friday"],
        ["None", "Disagree", "Neutral", "Agree"],
        ["None", "A", "B", "C"],
        ["None", "-10 to -5", "-5 to 0", "0 to 5"],
        ["None", "Brick", "Stone"],
        ["No", "Yes", "No internet service"],
        ["1. Married", "2. Widowed", "3. Divorced"],
        ["Primary school teacher", "High school teacher", "College lecturer"],
        ["Day", "Night", "Weekend"],
        ["2 cats", "3 dogs", "4 mice"],
    ],
)
def test_lists_that_only_look_ordered_are_not_scales(levels):
    assert recognise(levels) is None


def test_no_answer_has_no_rank_but_none_has():
    assert all(map(has_no_rank, ["No response", "Don’t know", "None of the above"]))
    assert not any(map(has_no_rank, ["None", "No garage", "Never"]))


WORDS = ["no", "0", "2", "-", "+", "<", "per", "a", "every", "day", "weekly", "some", "or", "high", "more", "(", "."]


@settings(deadline=None)
@given(st.sets(st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join) | st.text(max_size=5), max_size=5))
def test_a_scale_holds_exactly_the_ranked_levels(levels):
    resembles_a_scale(list(levels))
    if scale := recognise(list(levels)):
        assert sorted(scale.order) == sorted(level for level in levels if not has_no_rank(level))


QUANTITIES = {
    "even pulse rates": lambda random: np.where(
        random.random(ROWS) < 0.8, 2 * random.normal(37, 6, ROWS).round(), random.normal(74, 12, ROWS).round()
    ),
    "years heaped at decades": lambda random: np.where(
        random.random(ROWS) < 0.2, random.integers(190, 201, ROWS) * 10, random.integers(1900, 2011, ROWS)
    ),
    "areas, often none": lambda random: (
        random.integers(2, 12, ROWS) * random.integers(2, 8, ROWS) * 2 * (random.random(ROWS) < 0.55)
    ),
    "children": lambda random: random.poisson(1.5, ROWS),
    "days, 999 for never": lambda random: np.where(random.random(ROWS) < 0.9, 999, random.integers(1, 25, ROWS)),
    "delays": lambda random: random.normal(0, 30, ROWS).round(),
}
CODES = {
    "districts": lambda random: drawn(random, np.arange(1, 41)),
    "weekdays": lambda random: random.integers(1, 8, ROWS),
    "postcodes": lambda random: drawn(random, random.integers(10_000, 99_999, 150)),
    "evenly used postcodes": lambda random: random.choice(random.integers(10_000, 99_999, 150), ROWS),
    "people in a panel": lambda random: np.repeat(np.arange(1, 301), 10),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", QUANTITIES)
def test_quantities_are_known_without_a_name(kind, seed):
    suggestion = suggestion_for("Wert", QUANTITIES[kind](np.random.default_rng(seed)))
    assert (suggestion.role, suggestion.unsure) == ("numeric", False)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", CODES)
def test_codes_are_known_without_a_name(kind, seed):
    assert suggestion_for("Wert", CODES[kind](np.random.default_rng(seed))).role == "nominal"


@pytest.mark.parametrize("size", [3, 4, 5, 7, 10, 12])
def test_a_few_codes_under_a_foreign_name_are_unsure(size):
    for seed in range(5):
        assert suggestion_for("Unfallart", drawn(np.random.default_rng(seed), np.arange(1, size + 1), 3)).unsure


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("store_size", "numeric"),
        ("size_code", "nominal"),
        ("Number of stores", "numeric"),
        ("Type of accident", "nominal"),
        ("sales_per_region", "numeric"),
        ("ageGroup", "ordinal"),
        ("day_of_week", "ordinal"),
        ("bedrooms", "numeric"),
        ("In what ZIP code is your home located?", "nominal"),
    ],
)
def test_a_name_settles_small_numbers(name, role):
    suggestion = suggestion_for(name, np.random.default_rng(0).integers(1, 5, 200))
    assert (suggestion.role, suggestion.unsure) == (role, False)


@pytest.mark.parametrize(
    ("name", "levels", "unsure"),
    [
        ("x", ["Never", "Occas", "Regul", "Chain"], True),
        ("education", ["P", "S", "PS"], True),
        ("x", list("DEFGH"), True),
        ("x", ["Bern", "Cork", "Graz"], False),
    ],
)
def test_text_that_may_have_an_order_is_unsure(name, levels, unsure):
    suggestion = suggestion_for(name, levels * 10)
    assert (suggestion.role, suggestion.unsure) == ("nominal", unsure)


def test_ids_are_told_from_unique_amounts_and_postcodes():
    values = np.random.default_rng(0).choice(90_000, 300, replace=False) + 10_000
    assert [suggestion_for(name, values).is_id for name in ("customer_id", "income", "zip")] == [True, False, False]


@pytest.mark.parametrize(("name", "empty", "expected"), [("note", 0.95, "bought"), ("label", 0.6, "label")])
def test_a_mostly_empty_column_is_the_target_only_by_its_name(name, empty, expected):
    frame = shop().rename(columns={"y": "bought"})
    frame[name] = np.where(np.arange(len(frame)) < empty * len(frame), None, ["a", "b"] * (len(frame) // 2))
    assert suggest_target(read_table(frame), set()).name == expected


@pytest.mark.parametrize("spelling", ["{}", "Z{}"])
def test_a_postcode_that_nearly_fixes_the_region_is_warned_about(spelling):
    random = np.random.default_rng(0)
    postcode = random.integers(10_000, 100_000, ROWS)
    region = np.where(random.random(ROWS) < 0.02, random.integers(1, 10, ROWS), postcode // 10_000)
    frame = pd.DataFrame({"postcode": [spelling.format(code) for code in postcode], "copy": region, "y": region})
    table = read_table(frame.assign(noise=random.random(ROWS)))
    found = find_giveaways(table, table["y"], False)
    assert {name: each.is_certain for name, each in found.items()} == {"copy": True, "postcode": False}


@pytest.mark.parametrize("seed", range(10))
def test_the_petals_of_irises_are_not_suspected(seed):
    table = read_table(load_iris(as_frame=True).frame.sample(frac=1, random_state=seed))
    assert find_giveaways(table, table["target"], False) == {}


@needs_real_tables
@pytest.mark.parametrize(
    ("file", "target", "continuous", "warned"),
    [
        ("midwest_survey.csv", "Census_Region", False, ["In_what_ZIP_code_is_your_home_located"]),
        ("breast-cancer-wisconsin.data", "column_11", False, []),
        ("employee_salaries.csv", "current_annual_salary", True, []),
        ("AmesHousing.csv", "SalePrice", True, []),
    ],
)
def test_real_tables_are_warned_about_only_for_leaks(file, target, continuous, warned):
    table = read_table(REAL / file)
    assert list(find_giveaways(table, table[target], continuous)) == warned


@needs_real_tables
@pytest.mark.parametrize(
    ("file", "roles"),
    [
        ("AmesHousing.csv", {"Open Porch SF": "numeric", "Garage Yr Blt": "numeric"}),
        ("midwest_survey.csv", {"In_what_ZIP_code_is_your_home_located": "nominal", "Education": "ordinal"}),
        ("Telco-Customer-Churn.csv", {"Contract": "ordinal", "tenure": "numeric"}),
    ],
)
def test_real_columns_that_mislead(file, roles):
    table = read_table(REAL / file)
    assert {name: suggested_role(table[name], False).role for name in roles} == roles
