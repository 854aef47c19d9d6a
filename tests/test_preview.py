"""What Preview draws, against sums by hand."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoders.insight.levels import nested_cells, point_table, word_table
from encoders.methods.mix import fit_column
from encoders.present.column_charts import written, written_table
from tests.helpers import dataset_of, shop, training_of, uploaded
from tests.test_pages import outside_the_router, said, show  # noqa: F401  (a fixture)


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([91_767.2, 145_230.7], "91,767 145,231"),
        ([0.4, 0.00002], "0.40000 0.00002"),
        ([-1e-17, 0.5, -0.25], "0.00 0.50 −0.25"),
        ([0, 1, 1, 0.372], "0 1 1 0.37"),
        ([145_230.7, -0.00001], "145,230.7 ≈0"),
        ([1e-9, 0], "1.0e−09 0"),
    ],
)
def test_a_columns_numbers_have_one_form(values, texts):
    assert written(np.array(values)) == texts.split()


@given(st.lists(st.floats(-1e6, 1e6).filter(lambda value: abs(value) > 1e-9), min_size=1, max_size=5))
def test_a_written_number_is_near_its_value_and_never_a_false_zero(values):
    for value, text in zip(values, written(np.array(values)), strict=True):
        read = float(text.replace("−", "-").replace(",", "").replace("≈", ""))
        assert read == pytest.approx(value, abs=0.05 * np.abs(values).max())
        assert read != 0 or text == "≈0"


def table_for(frame, sources, encoder, make=point_table, **tags):
    dataset = dataset_of(frame, **tags)
    return make(dataset, fit_column(training_of(dataset), sources, encoder, {}))


def test_the_dots_of_a_straight_line_lie_on_it():
    price = np.random.default_rng(0).lognormal(size=300)
    dots = table_for(pd.DataFrame({"price": price, "y": 3 * price + 1}), ("price",), "curve", numeric=["price"])
    assert dots["Rows"].sum() == pytest.approx(300)
    np.testing.assert_allclose(dots["Target"], 3 * dots["Number"] + 1)


def test_a_pairs_cells_hold_their_mean_target():
    frame = shop()
    cells = table_for(frame, ("city", "plan"), "grid").dropna()
    np.testing.assert_allclose(cells["Target"], frame.groupby(["city", "plan"])["y"].mean())


def test_each_cell_of_a_map_holds_the_rows_within_its_edges():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(3_000, 3)), columns=["east", "north", "y"])
    cells = nested_cells(dataset_of(frame), ("east", "north"))
    assert cells["right"].sub(cells["left"]).round(6).nunique() == 3
    for cell in cells.iloc[::40].itertuples():
        inside = frame["east"].between(cell.left, cell.right) & frame["north"].between(cell.bottom, cell.top)
        assert (cell.Rows, cell.Target) == (inside.sum(), pytest.approx(frame["y"][inside].mean()))


def notes(rows=200):
    words = np.random.default_rng(0).choice(["late", "kind", "parcel", "broken", "driver", "quick", "the"], (rows, 6))
    return pd.DataFrame({"note": map(" ".join, words), "y": (words == "broken").any(axis=1).astype(int)})


def test_a_words_rows_and_target():
    frame = notes()
    words = table_for(frame, ("note",), "common_words", word_table, text=["note"])
    late = frame["y"][frame["note"].str.contains("late")]
    assert words.loc["late"].tolist() == pytest.approx([len(late), late.mean()])
    assert words["Target"].idxmax() == "broken"


def test_a_text_a_dates_part_and_a_map_are_drawn():
    east, north = np.random.default_rng(0).normal(size=(2, 200))
    frame = notes().assign(sent=pd.date_range("2024-01-01", periods=200, freq="5h"), east=east, north=north)
    space = uploaded(frame).space
    space.update(target="y", text=["note"])
    assert "7 commonest words" in said(show("preview", space, preview_column="note"))
    assert "Cosine" in show("preview", space, preview_column="sent (hour)").get("vega_lite_chart")[0].proto.spec
    app = show("preview", space, preview_column="east")
    assert "nested cells" in said(app.selectbox[1].set_value("north").run())


def test_preview_does_not_open_on_a_flag():
    frame = shop()
    flag = np.where(frame["y"].mask(frame.index % 5 == 0, 0), "yes", "no")
    assert show("preview", uploaded(frame.assign(flag=flag)[["flag", "city", "y"]])).selectbox[0].value == "city"


def test_the_columns_of_a_wide_codebook_share_one_form():
    flags = np.vstack([np.eye(3), [0.05, 0.943, 0.007]])
    assert written_table(flags)[-2:].tolist() == [["0", "0", "1"], ["0.05", "0.94", "0.01"]]
