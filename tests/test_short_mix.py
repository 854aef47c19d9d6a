"""The short mix, on synthetic tables whose truth is known, read as a person would read its card."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import special

import encoders
from encoders import InputError


def applicants(rows=3_000, task="binary", seed=0):
    """Risk falls with income, is U-shaped in age, and is high in three of twelve towns and where debt is missing."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({f"noise_{number}": random.normal(size=rows).round(3) for number in range(4)})
    frame["income"] = random.lognormal(10.5, 0.5, rows).round()
    frame["age"] = random.integers(18, 80, rows)
    frame["town"] = random.choice([f"town {letter}" for letter in "abcdefghijkl"], rows)
    frame["debt"] = np.where(random.random(rows) < 0.1, np.nan, random.uniform(size=rows).round(2))
    score = -1.5 * (np.log(frame["income"]) - 10.5) + ((frame["age"] - 48) / 22) ** 2 - 2
    score += 1.2 * frame["town"].isin(["town a", "town e", "town k"]) + frame["debt"].fillna(2)
    noisy = score + random.logistic(size=rows)
    targets = {"binary": noisy > 0, "regression": np.exp(noisy / 9), "multiclass": np.digitize(noisy, [-1, 1])}
    return frame.assign(y=targets[task] * 1)


def card_of(frame, **options):
    return encoders.explain(frame, "y", "short_mix", **options).scorecard


def total_by_hand(card, row):
    total = card["Points"].iloc[0]
    for column, lines in card[1:].groupby("Column"):
        cell, fitting = row[column], []
        for label, points in zip(lines["Level or range"], lines["Points"], strict=True):
            if ends := re.fullmatch(r"(?:over (\S+))? ?(?:(?:up )?to (\S+))?", label):
                fits = float(ends[1] or "-inf") < cell <= float(ends[2] or "inf")
            else:
                fits = ("(missing)" if pd.isna(cell) else cell) in label.split(", ")
            fitting += [points] * fits
        (points,) = fitting or lines["Points"][lines["Level or range"].str.endswith("(any other)")]
        total += points
    return total


def test_the_card_finds_the_truth_and_fits_on_a_page():
    card = card_of(applicants())
    points = {name: lines.set_index("Level or range")["Points"] for name, lines in card[1:].groupby("Column")}
    assert {"income", "age", "town", "debt"} <= set(points) and len(points) <= 5 and len(card) <= 60
    assert points["income"][:-1].is_monotonic_decreasing and points["debt"][:-1].is_monotonic_increasing
    assert points["age"].iloc[0] > points["age"][:-1].min() + 20 < points["age"].iloc[-2]
    assert points["debt"]["(missing)"] == points["debt"].max()
    assert len(points["town"]) < 9
    assert all(int(label.split()[-1]) % 100 == 0 for label in points["income"].index[:-1])


@pytest.mark.parametrize(
    ("task", "options", "prediction"),
    [
        ("binary", {}, lambda total: 1 / (1 + 2 ** ((500 - total) / 20))),
        (
            "binary",
            {"base_points": 600, "base_odds": 32, "points_to_double": 50, "reverse_points": True},
            lambda total: 1 / (1 + 32 * 2 ** ((total - 600) / 50)),
        ),
        ("regression", {}, lambda total: total * 0.01),
    ],
)
def test_whole_points_added_by_hand_give_the_prediction(task, options, prediction):
    frame = applicants(1_500, task)
    card, model = card_of(frame, **options), encoders.fit(frame, "y", "short_mix", **options)
    assert (card["Points"] % 1 == 0).all()
    new = applicants(12, task, seed=1)[list(card["Column"][1:].unique())]
    new.loc[0, ["town", "income"]], new.loc[1, ["town", "age"]] = ["elsewhere", 1e9], [None, np.nan]
    expected = [prediction(total_by_hand(card, row)) for _, row in new.iterrows()]
    assert model.predict(new, accept_changes=True).iloc[:, -1].tolist() == pytest.approx(expected, rel=1e-12)


def test_a_wide_table_with_three_classes_keeps_to_its_lines():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(4_000, 12)).round(2)).add_prefix("x")
    frame["y"] = np.digitize(frame.sum(axis=1) + random.logistic(size=4_000), [-2, 2])
    card = card_of(frame, task="multiclass").query("Class == '2'")
    assert card["Column"].nunique() == 1 + 8 and len(card) == 60
    chances = encoders.fit(frame, "y", "short_mix", task="multiclass").predict(frame).filter(like="probability")
    assert chances.mean().tolist() == pytest.approx(frame["y"].value_counts(normalize=True).sort_index(), abs=0.02)


def test_the_user_s_choices_hold():
    card = card_of(applicants(), short_columns=3, force_in=["noise_0"], force_out=["income"], directions={"age": "up"})
    assert (
        card["Column"].nunique() == 1 + 3 and "noise_0" in set(card["Column"]) and "income" not in set(card["Column"])
    )
    card = card_of(applicants(), force_in=["age"], directions={"age": "up"})
    assert card[card["Column"] == "age"]["Points"][:-1].is_monotonic_increasing


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"force_in": ["wage"]}, "no column in use called “wage”"),
        ({"directions": {"town": "up"}}, "has no order"),
        ({"force_in": ["age"], "force_out": ["age"]}, "both in and out"),
        ({"force_in": ["age", "town"], "short_columns": 1}, "More columns are forced in"),
    ],
)
def test_impossible_choices_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        encoders.compare(applicants(200), "y", encoders="one_hot", **options)


def test_noise_and_odd_columns_give_about_the_base_rate():
    frame = applicants(600).filter(like="noise").assign(one=1.5, empty=np.nan, flag=[2.5, None] * 300, same="a")
    frame["y"] = np.random.default_rng(1).random(600) < 0.3
    odd = ["one", "empty", "flag"]
    model = encoders.fit(frame, "y", "short_mix", numeric=odd, nominal="same", force_in=[*odd, "same"])
    assert np.abs(special.logit(model.predict(frame)["probability"]) - special.logit(frame["y"].mean())).max() < 0.5


def test_special_codes_keep_lines_of_their_own():
    frame = applicants()[["income", "y"]].assign(months=np.arange(3_000) % 50)
    frame.loc[:299, ["months", "y"]], frame.loc[300:599, ["months", "y"]] = [-9, 1], [-8, 0]
    model = encoders.fit(frame, "y", "short_mix", short_columns=1, missing_codes={"months": [-9, -8]})
    chances = model.predict(pd.DataFrame({"months": [-9, -8, 3]}), accept_changes=True)["probability"]
    assert chances.tolist() == pytest.approx([1, 0, frame["y"][600:].mean()], abs=0.05)
    card = card_of(frame, short_columns=1, missing_codes={"months": [-9, -8]}).set_index("Level or range")
    totals = card["Points"].iloc[0] + card["Points"][["-9", "-8"]]
    assert (1 / (1 + 2 ** ((500 - totals) / 20))).tolist() == pytest.approx(chances[:2].tolist())
    assert set(card["Column"][1:]) == {"months"} and card["Rows"][["-9", "-8", "(missing)"]].tolist() == [300, 300, 0]


def test_counts_and_days_are_named_so_that_a_person_can_find_them():
    row = np.arange(600)
    frame = pd.DataFrame({"children": row % 4, "day": pd.Timestamp("2020-03-01") + pd.to_timedelta(row, "D")})
    card = card_of(frame.assign(y=100.0 * np.minimum(row % 4, 2) + row / 7), numeric="children")
    assert card.query("Column == 'children'")["Level or range"].tolist() == ["0 or less", "1", "2 or more", "(missing)"]
    assert "day (days since 2020-03-01)" in set(card["Column"])


def test_the_printed_page_adds_up_and_keeps_text_as_text():
    frame = applicants(1_000)[["town", "y"]].replace({"town a": "<b>a"})
    page = encoders.explain(frame, "y", "short_mix").page()
    assert "&lt;b&gt;a" in page and "<b>a" not in page
    terms, total, chance = re.search(r"● has (.*) = (\d+) points, and a chance of (.*?)%", page).groups()
    assert sum(map(int, terms.replace("− ", "-").replace("+ ", "").split())) == int(total)
    assert float(chance) == pytest.approx(100 / (1 + 2 ** ((500 - int(total)) / 20)), abs=0.05)


def test_a_few_odd_rows_do_not_decide_what_an_unseen_level_gets():
    frame = applicants(1_000, "regression")[["town", "y"]]
    frame.loc[:2, ["town", "y"]] = [["x", 3.0], ["y", 3.0], ["z", 3.0]]
    card = card_of(frame).set_index("Level or range")["Points"]
    assert card.filter(like="(any other)").tolist() == [0]


def test_another_model_can_learn_from_its_columns():
    frame = applicants(400)
    model = encoders.fit(frame, "y", "short_mix", model="forest", trees=10, short_columns=2)
    assert (model.predict(frame)["prediction"] == frame["y"]).mean() > (frame["y"] == 0).mean()
