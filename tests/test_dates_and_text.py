"""Dates' parts, free text, tick boxes, finer curves and nested cells."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import r2_score

import encoders
from encoders.cli.main import main
from encoders.experiment.design import Lookup
from encoders.experiment.settings import Settings
from encoders.lab.lab import Lab
from encoders.methods.words import words
from encoders.search import best_mix
from encoders.table.editing import in_review_order
from tests.helpers import book_of, dataset_of, training_of

FILLERS = ["the", "order", "came", "on", "monday", "box", "and", "was", "it", "shop", "very", "my"]


def hourly(rows=900):
    random, when = np.random.default_rng(0), pd.Series(pd.date_range("2024-01-01", periods=rows, freq="h"))
    signal = 5 * (when.dt.hour == 8) + 3 * (when.dt.day_of_week > 4) + np.arange(rows) / 100
    return pd.DataFrame({"when": when.astype(str), "y": signal + random.normal(0, 0.3, rows)})


def reviews(rows=300):
    """Each holds a word of its own, and "superb" or "broken"."""
    random = np.random.default_rng(0)
    liked = random.integers(2, size=rows)
    opinions = np.where(liked ^ (random.random(rows) < 0.1), "Superb!", "broken")
    texts = [f"{' '.join(random.choice(FILLERS, 6))} {word} private{row}" for row, word in enumerate(opinions)]
    return pd.DataFrame({"review": texts, "y": liked})


def parts_of(dates, **options):
    tagged = Lab.open(pd.DataFrame({"d": dates}), guess_target=False, **options).tagged
    return [name.removeprefix("d (").removesuffix(")") for name in tagged.parts]


@pytest.mark.parametrize(
    ("step", "count", "expected"),
    [
        ("min", 300, []),
        ("h", 100, ["hour"]),
        ("D", 10, []),
        ("D", 100, ["weekday"]),
        ("7D", 60, ["month"]),
        ("MS", 60, ["month"]),
        ("YS", 30, []),
        ("23h", 900, ["hour", "weekday", "month", "day of year"]),
    ],
)
def test_a_date_brings_the_parts_that_its_span_supports(step, count, expected):
    assert parts_of(pd.date_range("2020-01-01", periods=count, freq=step)) == [*expected, "days elapsed"]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.integers(-(10**9), 4 * 10**9), min_size=2, max_size=9, unique=True))
def test_the_parts_agree_with_pandas(seconds):
    dates = pd.Series(pd.to_datetime([*seconds, None], unit="s"))
    asked = {"find_codes": False, "ordinal": ["d (hour)", "d (weekday)", "d (month)"], "numeric": ["d (day of year)"]}
    found = Lab.open(pd.DataFrame({"d": dates, "x": 1}), guess_target=False, **asked).tagged.table.frame()
    assert found["d (hour)"].tolist()[:-1] == dates[:-1].dt.strftime("%H:00").tolist()
    assert found["d (weekday)"].tolist()[:-1] == dates[:-1].dt.day_name().tolist()
    assert found["d (month)"].tolist()[:-1] == dates[:-1].dt.month_name().tolist()
    np.testing.assert_array_equal(found["d (day of year)"].astype(float), dates.dt.day_of_year)
    elapsed = (dates - dates.min().floor("D")) / pd.Timedelta(days=1)
    np.testing.assert_allclose(found["d (days elapsed)"].astype(float), elapsed)


def test_parts_stand_under_their_date_and_go_with_it():
    frame = hourly(400).assign(other="2020-01-01", x=np.arange(400) % 7 / 2)
    parts = ["when (hour)", "when (weekday)", "when (days elapsed)"]
    assert in_review_order(Lab.open(frame, target="y").tagged) == ["x", "when", *parts, "other"]
    assert set(Lab.open(frame, target="y", ignore="when (hour)").dataset.input_names) == {"x", *parts[1:]}
    assert Lab.open(frame, target="y", ignore=["when", "when (hour)"]).dataset.input_names == ["x"]


def test_a_saved_model_reads_later_dates_and_lets_the_trend_level_off(tmp_path):
    frame = hourly()
    encoders.fit(frame[:800], "y", "best_mix").save(tmp_path / "model.json")
    model = encoders.load(tmp_path / "model.json")
    assert r2_score(frame["y"][800:], model.predict(frame[800:][["when"]])["prediction"]) > 0.85
    mondays = pd.DataFrame({"when": ["2024-01-29 03:00:00", "2025-01-27 03:00:00", "2054-01-26 03:00:00"]})
    with pytest.warns(encoders.DataWarning, match="2 rows lay long after the last training day, 2024-02-03"):
        last, next_year, far_off = model.predict(mondays)["prediction"]
    assert last < next_year == far_off < last + 3


def test_placeholder_dates_are_missing_in_training_and_in_new_rows():
    born = pd.Series(pd.date_range("1950-01-01", periods=200, freq="100D"))
    frame = pd.DataFrame({"born": born.astype(str), "y": np.arange(200) + np.arange(200) % 3 / 2})
    frame.loc[95:104, "born"] = ["9999-12-31", "1900-01-01"] * 5
    model = encoders.fit(frame, "y")
    assert r2_score(frame["y"], model.predict(frame)["prediction"]) > 0.99
    assert any("“1900-01-01” or “9999-12-31”" in str(note) for note in model.notes)


def test_cyclic_puts_the_last_level_beside_the_first():
    frame, tags = hourly(48), {"ordinal": ["when (hour)"]}
    angles = np.arange(24) * np.pi / 12
    expected = np.column_stack([np.sin(angles), np.cos(angles), np.sin(2 * angles), np.cos(2 * angles)])
    table = book_of(frame, "when (hour)", "cyclic", {"harmonics": 2}, tags).table()[:24]
    np.testing.assert_allclose(table, expected, atol=1e-11)
    every_wave = book_of(frame, "when (hour)", "cyclic", {"harmonics": 12}, tags).table()[:24]
    assert every_wave.shape[1] == np.linalg.matrix_rank(every_wave) == 23


@pytest.mark.parametrize(
    ("pattern", "role"),
    [
        ("it came late again, order {}", "text"),
        ("这个产品的质量非常好我很喜欢{}", "text"),
        ("AB{0} C{0} D{0} E{0}", "ignore"),
        ("user{}@example.com", "ignore"),
        ("Ann Lee{}", "ignore"),
    ],
)
def test_free_text_is_told_from_ids_and_codes(pattern, role):
    frame = pd.DataFrame({"c": [pattern.format(number) for number in range(40)]})
    assert Lab.open(frame, guess_target=False).tagged.tags.roles["c"] == role


def test_words_are_scikit_learn_s_tf_idf_on_the_training_rows():
    frame = reviews()
    dataset = dataset_of(frame)
    book = words(training_of(dataset.take(np.arange(200))), dataset.texts[0])
    words_and_pairs = TfidfVectorizer(ngram_range=(1, 2)).build_analyzer()

    def terms(text):
        return words_and_pairs(text) + [f"{stem}…" for stem in re.findall(r"\b\w{4}", text.lower())]

    peer = TfidfVectorizer(analyzer=terms, binary=True, min_df=5).fit(frame["review"][:200])
    order = [peer.vocabulary_[term] for term in book.suffixes[:-1]]
    assert len(order) == len(peer.vocabulary_)
    found = Lookup.of(book, dataset).spelled_out().toarray()[:, :-1]
    np.testing.assert_allclose(found, peer.transform(frame["review"]).toarray()[:, order], atol=1e-4)


def test_a_table_of_text_alone_works_and_no_cell_or_rare_word_leaves_it(tmp_path):
    frame = reviews()
    frame.loc[:19, "review"] = [None] * 10 + ["private words that ten rows repeat"] * 10
    analysis = encoders.compare(frame, "y", folds=2, repeats=1, jobs=1)
    assert min(analysis.comparison[name].score("roc_auc") for name in ("one_hot", "best_mix", "native_boosting")) > 0.8
    analysis.fit("best_mix").save(tmp_path / "model.json")
    for content in (analysis.report(), (tmp_path / "model.json").read_text()):
        assert "private" not in content

    new = pd.DataFrame({"review": ["SUPERB", "so broken", None, "zzz"]})
    superb, broken, *neither = encoders.load(tmp_path / "model.json").predict(new)["probability"]
    assert superb > max(neither) and min(neither) > broken
    card = encoders.explain(frame, "y").scorecard[1:].set_index("Level or range")["Points"]
    assert {card.idxmin(), card.idxmax()} == {"superb", "broken"}


def test_a_tick_box_is_a_flag():
    ticked = np.arange(200) % 2
    frame = pd.DataFrame({"box": np.where(ticked, 1, np.nan), "y": ticked ^ (np.arange(200) % 5 == 0)})
    chances = encoders.fit(frame, "y").predict(pd.DataFrame({"box": [1, None]}))["probability"]
    assert chances.tolist() == pytest.approx([0.8, 0.2], abs=0.02)


def test_settings_of_an_earlier_format_leave_dates_text_and_tick_boxes_unseen(tmp_path):
    frame = hourly(300).assign(review=reviews()["review"], box=[1, None] * 150, x=np.arange(300) % 7 / 2)
    (tmp_path / "old.json").write_text(json.dumps({"encoder_lab_settings": 2, "tags": {"target": "y"}}))
    old = Lab.open(frame, tmp_path / "old.json")
    assert old.dataset.input_names == ["x"]
    for lab in (old, Lab.open(frame, target="y")):
        (tmp_path / "new.json").write_text(lab.recipe.to_json())
        assert Lab.open(frame, tmp_path / "new.json").dataset.input_names == lab.dataset.input_names


@pytest.mark.parametrize("is_fine", [True, False])
def test_only_evidence_buys_more_knots_and_nested_cells(is_fine):
    random = np.random.default_rng(0)
    day, north, east = random.uniform(size=(3, 4_000))
    waves = 40 if is_fine else 4
    signal = np.sin(3 * waves * day) + np.sin(waves * north) * np.sin(waves * east) + 4 * north * east
    frame = pd.DataFrame({"day": day, "north": north, "east": east, "y": signal + random.normal(0, 0.3, 4_000)})
    encoding = best_mix(training_of(dataset_of(frame)), Settings())
    assert ("cells" in encoding.choices["north × east"]) == is_fine
    assert (max(book.width for book in encoding.codebooks if book.name == "day") > 60) == is_fine


def test_the_verdict_the_report_and_the_json_name_what_no_model_saw(tmp_path, capsys):
    frame = hourly(100).assign(id=np.arange(100)[::-1], same=1, own=list("ab") * 50, code=list("abcd") * 25)
    frame.to_csv(file := tmp_path / "table.csv", index=False)
    options = ["--target", "y", "--encoders", "one_hot", "--repeats", "1", "--jobs", "1", "--ignore", "own,code"]
    main(["compare", str(file), *options, "--json", "--report", str(tmp_path / "report.html")])
    found = json.loads(capsys.readouterr().out)
    assert found["unused"] == ["id", "same", "own", "code"]
    said = "“same” (it has one value); “own” and “code” (it is tagged so)."
    assert said in found["verdict"]["remarks"][-1] and said in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("rises", [True, False])
def test_a_split_by_time_is_offered_where_elapsed_time_carries_weight(rises):
    frame = hourly(400)
    frame["y"] -= 0 if rises else np.arange(400) / 100
    doubts = encoders.compare(frame, "y", encoders="one_hot", repeats=1, jobs=1).doubts
    assert [each.others[0].options for each in doubts] == ([{"time": "when"}] if rises else [])
    assert not encoders.compare(frame, "y", encoders="one_hot", time="when", jobs=1).doubts


def test_the_doubts_and_the_report_rank_the_columns_once(monkeypatch):
    calls, importance = [], Lab.importance
    monkeypatch.setattr(Lab, "importance", lambda *arguments: calls.append(1) or importance(*arguments))
    result = encoders.compare(hourly(400), "y", encoders="one_hot", repeats=1, jobs=1)
    assert result.doubts and result.importance.mattering
    assert len(calls) == 1


def test_nested_cells_are_drawn_as_a_map_and_their_scorecard_counts_every_row():
    random = np.random.default_rng(0)
    east, north = random.uniform(size=(2, 3_000))
    signal = np.sin(30 * north) * np.sin(30 * east) + 4 * north * east + random.normal(0, 0.2, 3_000)
    frame = pd.DataFrame({"lon": east, "lat": north, "y": signal})
    explained = encoders.explain(frame, "y")
    assert "Nested cells" in explained.effects.set_index("Column or pair")["Encoded as"]["lon × lat"]
    assert set(explained.scorecard.groupby("Column")["Rows"].sum()) == {3_000}
    cells = explained.charts()["lon × lat"].data
    across, up = (cells["x"] + cells["x2"]) / 2, (cells["y"] + cells["y2"]) / 2
    assert np.corrcoef(cells["effect"], np.sin(30 * up) * np.sin(30 * across) + 4 * up * across)[0, 1] > 0.9


@pytest.mark.parametrize("y", [np.arange(60) % 2, np.arange(60) / 7])
def test_a_text_without_any_common_word_has_an_empty_chart(y):
    frame = pd.DataFrame({"note": [f"q{row}" for row in range(60)], "y": y})
    assert encoders.explain(frame, "y", "one_hot", text="note").charts()["note"].data.empty
