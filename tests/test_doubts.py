"""Wrong cells, leaks and weak guesses: the right value by default, and a question with an answer that works."""

import io
import json
import shlex
import warnings
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import encoders
from encoders.cli.main import main
from encoders.doubts import open_doubts
from encoders.insight.too_good import find_suspects
from encoders.lab.lab import Lab
from encoders.lab.recipe import Recipe
from encoders.messages import InputError
from encoders.present import downloads
from encoders.table.reading import File, read_table
from encoders.table.suggesting.odd_numbers import OddNumbers, odd_numbers
from encoders.table.suggesting.target import suggest_task
from tests.helpers import FILES, finish, read_text, said, sample_table, shop, uploaded
from tests.test_pages import outside_the_router, show  # noqa: F401  (a fixture)

INPUTS = FILES / "doubts"


def opened(name, **options):
    return Lab.open(INPUTS / f"{name}.csv", **options)


def asked(lab):
    return {each.key: each for each in open_doubts(lab.tagged.all_notes, lab.recipe.answered)}


def column_of(values, name="x"):
    return read_table(pd.DataFrame({name: values}))[name]


def predicted(name, new=None, **options):
    with warnings.catch_warnings(action="ignore", category=encoders.DataWarning):
        model = encoders.fit(INPUTS / f"{name}.csv", **options)
        return model.predict(INPUTS / f"{name}_new.csv" if new is None else new)


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("sentinel_feature", ["missing_code:age"]),
        ("special_codes", ["missing_code:used_pct"]),
        ("one_wild_cell", ["missing_code:z"]),
        ("numbers_and_sizes", ["words_among_numbers:size"]),
        ("two_digit_years", ["century:Geburtsdatum"]),
        ("filled_only_if_won", ["leak:contract_value"]),
        ("leak_four_stages", ["leak:close_value"]),
        ("leak_nine_positives", ["leak:chargeback"]),
        *((name, []) for name in ("capped_values", "stata_missing", "kronor", "euro_dash", "ja_nein", "class_codes")),
    ],
)
def test_each_file_raises_its_doubt_and_every_answer_settles_it(name, keys):
    target = list(read_table(INPUTS / f"{name}.csv").columns)[-1]
    lab = opened(name, target=target)
    assert list(asked(lab)) == keys
    for key, doubt in asked(lab).items():
        assumed = opened(name, target=target, **doubt.assumed.options, answered=[key])
        other = opened(name, target=target, **doubt.others[0].options, answered=[key])
        assert key not in asked(assumed) | asked(other)
        assert assumed.dataset.frame().equals(lab.dataset.frame())
        assert not other.tagged.table.frame().equals(lab.tagged.table.frame()) or other.recipe.tags != lab.recipe.tags


def test_a_code_is_missing_in_a_column_and_in_the_target():
    assert predicted("sentinel_feature")["probability"].tolist() == pytest.approx([0.12, 0.91], abs=0.12)
    assert opened("sentinel_target", target="dust").dataset.rows == 95
    assert predicted("sentinel_target", target="dust")["prediction"].tolist() == pytest.approx([17.5, 17.5], abs=1)
    model = opened("sentinel_target", target="dust").model("one_hot")
    assert model.evaluate(INPUTS / "sentinel_target.csv").rows == 95
    assert "99999” stand for a missing value? It fills 1 cell, first on line 5" in str(opened("one_wild_cell").notes)


def test_frequent_codes_keep_effects_of_their_own_in_a_saved_model(tmp_path):
    lab = opened("special_codes", target="bad")
    lab.model("one_hot").save(tmp_path / "model.json")
    rows = pd.read_csv(INPUTS / "special_codes.csv")
    chances = encoders.load(tmp_path / "model.json").predict(rows)["probability"].groupby(rows["used_pct"]).mean()
    assert chances[[-9, -8]].tolist() == pytest.approx([0.40, 0.78], abs=0.06)
    (tmp_path / "settings.json").write_text(lab.recipe.to_json())
    assert opened("special_codes", settings=tmp_path / "settings.json").recipe == lab.recipe


def test_earlier_settings_keep_codes_as_numbers_and_ask():
    reading = Recipe.from_json((FILES / "settings_format_2.json").read_text()).reading
    lab = opened("sentinel_feature", find_codes=reading.find_codes)
    assert lab.dataset.numbers.min() == -999
    assert asked(lab)["missing_code:age"].assumed.label == "no, it is a real value"


@given(st.integers(0, 10**6), st.sampled_from([-1, -200, -999, 9999, -99.9, 365243, -2147483648]), st.integers(3, 150))
def test_a_code_is_found_among_any_ages(seed, code, cells):
    assert odd_numbers(column_of([*np.random.default_rng(seed).integers(18, 90, 200), *[code] * cells])).codes == (
        code,
    )


@pytest.mark.parametrize("seed", range(5))
def test_heavy_tails_zeros_and_small_negatives_are_left_alone(seed):
    random = np.random.default_rng(seed)
    for values in (
        random.lognormal(3, 2, 500).round(),
        random.normal(5000, 50, 500).round() * (random.random(500) < 0.9),
        random.normal(3, 2, 500).round(),
        random.integers(0, 100, 500),
        random.choice([9, 29, 49, 199, 999], 500),
        random.choice([-1, 0, 1], 500),
    ):
        assert odd_numbers(column_of(values)) == OddNumbers()


def test_a_wild_cell_is_named_by_its_line_and_one_answer_removes_it():
    frame = shop(200)
    frame.loc[7, "price"] = 48213.7
    table = read_text(frame.to_csv(index=False))
    doubt = asked(Lab.open(table))["wild_cell:price"]
    assert "“48213.7” (line 9)" in doubt.question
    assert np.nanmax(Lab.open(table, **doubt.others[0].options).dataset.numbers) < 100


def test_values_as_people_write_them():
    capped, written = read_table(INPUTS / "capped_values.csv"), pd.read_csv(INPUTS / "capped_values.csv")
    assert set(capped["age"].numbers[written["age"] == "90+"]) == {90}
    assert set(capped["visits"].numbers[written["visits"] == "<5"]) == {2.5}
    survey = opened("stata_missing", target="voted")
    assert (survey.dataset.target.classes, survey.dataset.number_names) == (
        ("No", "Yes"),
        ("tv_hours", "children", "age"),
    )
    assert survey.tagged.table["age"].numbers.max() == 89
    sizes = opened("numbers_and_sizes").tagged
    assert (sizes.tags.roles["size"], sizes.table["size"].missing, sizes.unsure) == ("nominal", 0, ("size",))
    assert read_table(INPUTS / "kronor.csv")["Belopp"].numbers[0] == 7396.9
    assert read_table(INPUTS / "euro_dash.csv")["Bedrag"].numbers[:2].tolist() == [131, 444.5]
    assert read_text("kind,n\n.c,1\n.h,2\n.py,3\nREADME,4\nMakefile,5\n")["kind"].missing == 0


def test_years_of_two_digits():
    assert read_table(INPUTS / "two_digit_years.csv")["Geburtsdatum"].array()[0].as_py().year == 1951
    soon = date.today().year + 2
    expiry = read_text(f"until;n\n25.01.{soon % 100};1\n26.01.20;2\n")
    assert (expiry["until"].array()[0].as_py().year, [each.key for each in expiry.notes]) == (soon, ["century:until"])


def test_the_italian_spelling_is_one_answer_away():
    (doubt,) = open_doubts(read_table(INPUTS / "cp1252_italian.csv").notes)
    assert [answer.label for answer in (doubt.assumed, *doubt.others)] == ["“Cittŕ”", "“Città”"]
    assert "Città" in opened("cp1252_italian", **doubt.others[0].options).tagged.table.columns


@pytest.mark.parametrize(
    "text",
    [
        "Dear Ann,\n\nplease find the figures attached, as agreed.\nLet me know if anything is missing.\nBest, Tom\n",
        "Hello, this is a note.\nIt has commas, as prose does.\nThanks, and goodbye.\nBest, Anna\n",
        "Export failed\nThe report could not be made today.\nPlease try again later, or call the help desk.\n",
    ],
)
def test_prose_is_no_table(text):
    with pytest.raises(InputError, match="no table"):
        read_text(text)


def test_the_target_is_guessed_and_a_weak_guess_offers_three():
    assert opened("target_marital_status").recipe.tags.target == "purchased"
    assert opened("target_outcome_type").recipe.tags.target == "OutcomeType"
    doubt = asked(Lab.open(shop().rename(columns={"y": "w", "price": "p"}).assign(v=np.arange(600) % 77 / 2)))[
        "target:v"
    ]
    assert [answer.options["target"] for answer in doubt.others] == ["size", "w"]


def test_counts_are_amounts_and_codes_are_classes_in_the_transformer_too():
    assert len(opened("class_codes", target="category_code").dataset.target.classes) == 12
    assert opened("count_target", target="visits").dataset.target.task == "regression"
    for name, width in (("class_codes", 12), ("count_target", 1)):
        frame = pd.read_csv(INPUTS / f"{name}.csv")
        for y in (frame.iloc[:, 1], frame.iloc[:, 1].to_numpy()):
            assert encoders.TableEncoder("target").fit_transform(frame.iloc[:, :1], y).shape[1] == width
    random = np.random.default_rng(0)
    assert suggest_task(column_of(random.poisson(1.5, 500))) == ("regression", True)
    assert suggest_task(column_of(random.integers(0, 10, 2000))) == ("multiclass", False)


@pytest.mark.parametrize("positive", ["Ja", "Oui", "Sí", "Won", "Approved", "Closed Won"])
def test_the_positive_class_in_other_words(positive):
    assert (
        Lab.open(pd.DataFrame({"x": range(9), "y": [positive, positive, "other"] * 3})).recipe.tags.positive == positive
    )


def test_spellings_of_yes_and_no_are_two_classes():
    frame = pd.DataFrame({"x": range(24), "y": ["Y", "Yes", "Yes", "N", "no", "no"] * 4})
    assert Lab.open(frame).dataset.target.classes == ("no", "Yes")


def test_the_transformer_drops_no_column_and_encodes_integer_codes():
    frame = shop(200)
    handed = frame[["city"]].assign(key=[f"k{row}" for row in range(200)], row=range(200), copy=frame["y"], one=1)
    with pytest.warns(encoders.DataWarning, match="“copy” known before the outcome"):
        names = encoders.TableEncoder("count").fit(handed, frame["y"]).get_feature_names_out()
    assert len(names) == 5
    codes = np.array([[3], [5], [5], [8]])
    for matrix in (codes, codes.astype(float), pd.DataFrame(codes, columns=["shop"])):
        assert encoders.TableEncoder("count").fit_transform(matrix).ravel().tolist() == [1, 2, 2, 1]


@pytest.mark.parametrize("seed", range(4))
def test_leave_one_out_on_four_rows_does_not_mirror_the_target(seed):
    frame = pd.DataFrame({"c": list("aabb"), "y": [0, 1, 0, 1]})
    encoded = Lab.open(frame, seed=seed).encoded("leave_one_out")
    assert next(iter(encoded.batches()))["c"].to_pylist() == [0.5] * 4
    assert "Too few rows" in said(encoded.notes)


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_our_own_files_are_read_back_as_they_were(kind):
    names = ["-ve", "@name", "'=1+1", "'tis", "plain"]
    table = pa.table({"=key": names, "n": [1.5, -2, 3, None, 5], "id": [10**17 + row for row in range(5)]})
    again = read_table(File(f"t.{kind}", downloads.table_bytes([table], kind)))
    assert again["=key"].array().to_pylist() == names
    assert again["n"].array().to_pylist() == [1.5, -2, 3, None, 5]
    assert again["id"].distinct == 5
    assert "4 cells starting with" in said(downloads.write_csv([table], io.BytesIO()))


def test_the_terminal_gives_flags_that_answer_each_doubt(capfd):
    for name in ("sentinel_feature", "two_digit_years", "cp1252_italian", "leak_nine_positives", "numbers_and_sizes"):
        command = ["inspect", str(INPUTS / f"{name}.csv")]
        assert main(command) == 0
        offers = [line.split(": --")[1] for line in capfd.readouterr().err.splitlines() if ": --" in line]
        assert main([*command, *shlex.split(f"--{offers[0]}"), *shlex.split(f"--{offers[1]}")]) == 0
        assert offers[1] not in capfd.readouterr().err


QUICK = {"encoders": ["one_hot"], "folds": 3, "repeats": 1}


def rentals(formula, rows=400):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.lognormal(3, 0.5, rows), "b": random.lognormal(3, 0.5, rows)})
    frame = frame.assign(city=random.choice(["Bern", "Cork"], rows), noise=random.normal(size=rows))
    return frame.assign(y=formula(frame["a"], frame["b"], random))


@pytest.mark.parametrize(
    "formula",
    [
        lambda a, b, random: a + b,
        lambda a, b, random: a * b,
        lambda a, b, random: np.where(a > b, "yes", "no"),
        lambda a, b, random: np.where(a > 1.5 * b, "won", random.choice(["new", "open", "lost"], len(a))),
    ],
    ids=["sum", "product", "threshold", "one class"],
)
def test_a_few_columns_that_are_too_good_are_named_with_the_score_without_them(formula):
    frame = rentals(formula)
    with pytest.warns(encoders.DataWarning, match="“a” and “b” known before the outcome"):
        (doubt,) = encoders.compare(frame, "y", jobs=1, **QUICK).doubts
    without = encoders.compare(frame, "y", jobs=1, **QUICK, **doubt.others[0].options)
    assert f" {without.verdict.metric.format(without.verdict.recommended.score)} in place of" in doubt.evidence
    assert without.doubts == encoders.compare(frame, "y", jobs=1, answered=[doubt.key], **QUICK).doubts == []


def test_an_open_doubt_follows_the_result(tmp_path, capfd):
    rentals(lambda a, b, random: a + b).to_csv(tmp_path / "t.csv", index=False)
    command = ["compare", str(tmp_path / "t.csv"), "--encoders", "one_hot", "--repeats", "1", "--jobs", "1"]
    assert main([*command, "--json", "--report", str(tmp_path / "r.html")]) == 0
    output, errors = capfd.readouterr()
    assert [(each["kind"], each["columns"]) for each in json.loads(output)["doubts"]] == [("too_good", ["a", "b"])]
    assert "No, leave them out: --ignore a,b" in errors
    assert "known before the outcome?" in (tmp_path / "r.html").read_text()

    visit = uploaded((tmp_path / "t.csv").read_bytes())
    space = finish(visit.space, **QUICK)
    show("compare", visit).button("too_good:a:b_1").click().run()
    assert space.shown.recipe.tags.having("ignore") == ["a", "b"]


def test_the_penguins_strong_columns_stay_in_use():
    lab = Lab.open(sample_table("penguins"), target="species", **QUICK)
    assert lab.recipe.tags.having("ignore") == []
    assert [each.assumed.options for each in lab.doubts(lab.compare(jobs=1))] in ([], [{}])


def test_one_code_in_many_columns_is_one_doubt():
    frame = shop(200).assign(weight=lambda rows: rows["price"] * 2)
    frame.loc[:30, ["price", "weight"]] = -200
    assert list(asked(Lab.open(frame))) == ["missing_code:price:weight"]


def test_odd_numbers_do_not_hide_each_other():
    ages = [*range(18, 90), *[999] * 30, 45000, 52000]
    assert odd_numbers(column_of(ages)) == OddNumbers(codes=(999,), wild=(45000, 52000))
    assert odd_numbers(column_of([1, 2, 3, 4, 5, -1, -9] * 20)).codes == (-9, -1)
    assert odd_numbers(column_of([1, 2] * 100 + [9] * 6)).codes == (9,)


@pytest.mark.parametrize("blank", ["", "N/A", "none"])
def test_a_column_filled_only_for_positives_however_the_blank_is_written(blank):
    frame = shop(400)
    frame["refund"] = np.where((frame["y"] == 1) & (frame["price"] > 52), frame["city"], blank)
    assert "leak:refund" in asked(Lab.open(frame, target="y"))


def test_a_total_of_many_columns_is_found():
    costs = pd.DataFrame(np.random.default_rng(0).lognormal(3, 0.5, (300, 8)), columns=list("abcdefgh"))
    dataset = Lab.open(costs.assign(y=costs.iloc[:, :6].sum(axis=1))).dataset
    assert find_suspects(dataset).columns == tuple("abcdef")


def test_another_tag_leaves_the_question_on_the_target_open():
    space = uploaded(shop().rename(columns={"y": "w", "price": "p"})).space
    space.update(ignore=["city"])
    assert [each.key for each in space.lab.doubts()] == ["target:w"]
    space.update(ignore=["w"])
    assert space.tagged.tags.target == "w"
