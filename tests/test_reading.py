import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoders.messages import InputError
from encoders.table import workbook
from encoders.table.options import ReadOptions
from encoders.table.reading import read_bytes, read_table
from sample_data import SAMPLES
from tests.helpers import FILES, read_text, said, sample_table

CLEAN = (FILES / "clean.csv").read_text()


def column(cells, **options):
    text = io.StringIO()
    csv.writer(text).writerows([["value", "other"], *([cell, "x"] for cell in cells)])
    table = read_text(text.getvalue(), **options)
    return table["value"], said(table.notes)


def assert_same(table, reference):
    pd.testing.assert_frame_equal(table.frame(), reference.frame())


@pytest.mark.parametrize("name", ["semicolon_decimal_comma", "title_rows", "sep_line_utf16", "spelling_variants"])
def test_reads_like_the_clean_file(name):
    expected = pd.read_csv(FILES / "clean.csv")
    assert read_table(FILES / f"{name}.csv").frame().to_dict("list") == expected.to_dict("list")


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("windows_1252", ("Genève", "Köln", "Zürich")),
        ("na_is_a_level", ("EU", "NA", "None")),
        ("leading_zeros", ("00420", "01067", "1067")),
    ],
)
def test_levels_stay_as_typed(name, levels):
    region = read_table(FILES / f"{name}.csv")["region"]
    assert (region.levels.names, region.missing) == (levels, 0)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("title_rows", "lines 1 to 2"),
        ("one_dirty_number", "line 5, “about 12”"),
        ("spelling_variants", "“North”, “NORTH” into “north” (2 cells)"),
        ("missing_markers", "(3 cells)"),
        ("money", "as 12500"),
        ("duplicate_names", "“q_2”"),
        ("no_header", "first row is data"),
    ],
)
def test_every_change_has_a_note(name, words):
    table = read_table(FILES / f"{name}.csv")
    assert table.rows == 12
    assert words in said(table.notes)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ((FILES / "extra_field.csv").read_bytes(), "Line 13"),
        ((FILES / "header_only.csv").read_bytes(), "no data rows"),
        (b"", "no data rows"),
        (b'title\n\na,b,c\n"x\ny",1,2\nz,1,2\nz,1,2,3\n', "Line 7"),
        (b'a,b\nx,1\ny,2\nz,"3\nw,4\n', "line 4 is never closed"),
        (bytes(range(256)) * 20, "not a table"),
        (b"PK\x03\x04 broken", "not a readable"),
        (b"PAR1 broken PAR1", "damaged"),
        (("c," * 2001 + "c\n").encode() * 3, "limit is 2,000"),
    ],
    ids=range(9),
)
def test_refusals_name_the_cause(content, said):
    with pytest.raises(InputError, match=said):
        read_bytes(content, "file")


def test_a_long_row_deep_in_the_file_is_refused():
    with pytest.raises(InputError, match="Line 5002"):
        read_text("a,b\n" + "x,1\n" * 5000 + "x,1,2\n" + "y,2\n" * 10)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", "|"),
        lambda text: text.replace(",", "   "),
        lambda text: text.replace(",", ", "),
        lambda text: text.replace("\n", ",\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: "\ufeff" + text.rstrip(),
        lambda text: "Exported:,2024-01-31\nBy:,Sales\n\n" + text,
        lambda text: "Shop,,Sale,\n" + text,
        lambda text: "```csv\n" + text + "```\n",
        lambda text: text + "Total,,143.50,\n",
        lambda text: text.replace("bought\n", "bought\n,,EUR,\n"),
        lambda text: text.replace("east,M,9.25,yes\n", "east,M,9.25,yes\nregion,size,amount,bought\n"),
    ],
)
def test_ordinary_layouts(resave):
    assert_same(read_text(resave(CLEAN)), read_text(CLEAN))


@pytest.mark.parametrize("name", ["titanic", "german_credit", "penguins"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "options",
    [
        {"sep": ";", "decimal": ","},
        {"sep": "\t", "lineterminator": "\r\n"},
        {"quoting": csv.QUOTE_ALL},
        {"sep": " "},
    ],
)
def test_resaved_samples(name, encoding, options):
    if options.get("sep") == " ":
        options = options | {"quoting": csv.QUOTE_NONNUMERIC}
    content = pd.read_csv(io.BytesIO(SAMPLES[name].content())).to_csv(index=False, **options).encode(encoding)
    assert_same(read_bytes(content, name), sample_table(name))


def test_sparse_first_rows_are_not_taken_for_a_title():
    assert read_text("x,,,\n" + "x,S,1.5,yes\ny,M,2.5,no\n" * 4).rows == 9


def test_numbered_column_names_are_a_header():
    table = read_text("country,2019,2020,2021\n" + "".join(f"c{row},{row}.5,{row}.25,{row * 3}\n" for row in range(9)))
    assert list(table.columns) == ["country", "2019", "2020", "2021"]


def test_a_repeated_first_row_is_still_data():
    assert read_text("x,S,1.5,yes\ny,M,2.5,no\n" * 4).rows == 8


def test_typeset_punctuation_and_thousands_points():
    assert column(["driver's mate", "driver’s mate", "driver's\xa0mate"])[0].levels.names == ("driver's mate",)
    assert read_text("item;cost\na;1.169\nb;409\n")["cost"].numbers.tolist() == [1169, 409]


def test_one_column_of_phrases_is_not_split():
    assert read_text("city\nNew York\nSan Jose\nNew York\nLos Angeles\nSan Jose\n")["city"].distinct == 3


def test_short_and_spanning_rows_are_reported():
    notes = said(read_text('a,b,c\nx,1,u\nx,2\n"y,3,u\nz",4,u\nx,5,u\n').notes)
    assert "ended early (line 3)" in notes
    assert "several lines inside quotes (line 4)" in notes


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,5", "12,5", "-7"], [1234.5, 12.5, -7]),
        (["1,234.5", "(12.50)", "−3"], [1234.5, -12.5, -3]),
        (["1\u00a0234,5", "€ 2,5", "3 €"], [1234.5, 2.5, 3]),
        (["12%", "7.5 %", "1e3"], [12, 7.5, 1000]),
        (["1,23,456", "1'000", "１２"], [123456, 1000, 12]),
        (
            ["1.5", "inf", "-Infinity", "1e999", "2", "3", "4", "5", "6", "7", "8"],
            [1.5, np.nan, np.nan, np.nan, *range(2, 9)],
        ),
        ([f"{index}.5 kg" for index in range(9)], [index + 0.5 for index in range(9)]),
    ],
)
def test_numbers_as_written(cells, values):
    np.testing.assert_array_equal(column(cells)[0].numbers, values)


def test_an_ambiguous_mark_is_said_and_can_be_set():
    found, notes = column(["1,234", "2,500"])
    assert found.numbers.tolist() == [1234, 2500]
    assert "decimal mark" in notes
    assert column(["1,234", "2,500"], decimal=",")[0].numbers.tolist() == [1.234, 2.5]


def test_words_among_few_numbers_are_levels():
    assert column(["1", "2", "3", "4", "5+"] * 9)[0].kind == "text"
    assert column(["12345678901234567", "12345678901234568"])[0].distinct == 2


@given(st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=20))
def test_floats_survive_exactly(values):
    assert column(map(repr, values))[0].numbers.tolist() == values


@given(st.lists(st.text('ab,;" \n=é', min_size=1, max_size=6).map(lambda text: f"k{text}k"), min_size=1, max_size=15))
def test_quoted_text_survives(cells):
    assert column(cells, separator=",", header=True, encoding="utf-8")[0].array().to_pylist() == cells


@pytest.mark.parametrize(
    "layout",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d %b %Y",
        "%B %d, %Y",
        "%d-%b-%y",
        "%Y-%m-%dT%H:%M:%SZ",
        "%m/%d/%Y %I:%M %p",
    ],
)
def test_date_spellings(layout):
    days = pd.date_range("2024-01-03", periods=40, freq="5D")
    assert column(days.strftime(layout))[0].array().to_pylist() == days.tolist()


def test_ambiguous_dates_are_said_and_can_be_set():
    assert "cannot be told apart" in column(["01/02/2024", "03/04/2024"])[1]
    found, notes = column(["01/02/2024", "03/04/2024"], day_first=True)
    assert (found.array()[0].as_py(), notes) == (pd.Timestamp("2024-02-01"), "")


def test_case_merges_words_but_not_codes():
    assert column(["Café", "Cafe\u0301", "CAFÉ", "tea"])[0].levels.names == ("Café", "tea")
    assert column(["Tea", "tea"], merge_case="none")[0].distinct == 2
    for codes in (["a", "A", "b"], ["aBc", "abC", "xYz", "XYz"]):
        found, notes = column(codes)
        assert found.distinct == len(codes)
        assert "case may matter" in notes


def test_workbook_sheets_and_limit(tmp_path, monkeypatch):
    frame = pd.read_csv(FILES / "leading_zeros.csv", dtype={"region": str}).assign(
        day=pd.date_range("2024-01-01", periods=12)
    )
    with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
        pd.DataFrame({"About": ["Sales"]}).to_excel(writer, sheet_name="cover", index=False)
        frame.head(5).to_excel(writer, sheet_name="first", index=False)
        frame.to_excel(writer, sheet_name="second", index=False, startrow=2)
    assert read_table(tmp_path / "book.xlsx").rows == 5
    table = read_table(tmp_path / "book.xlsx", ReadOptions(sheet="second"))
    assert table.frame().to_dict("list") == frame.to_dict("list")
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_CELLS", 20)
    with pytest.raises(InputError, match="limit of 20 cells"):
        read_table(tmp_path / "book.xlsx")


def test_parquet_and_frames_keep_types_and_order(tmp_path):
    frame = pd.DataFrame(
        {
            "tier": pd.Categorical(["b", "a", None, "c"], ["c", "a", "b"], ordered=True),
            "amount": [0.1 + 0.2, np.inf, None, 1.234],
            "flag": [True, False, True, True],
        }
    )
    frame.to_parquet(tmp_path / "table.parquet")
    for table in (read_table(tmp_path / "table.parquet"), read_table(frame)):
        assert (table["tier"].order, table["tier"].missing) == (("c", "a", "b"), 1)
        np.testing.assert_array_equal(table["amount"].numbers, [0.1 + 0.2, np.nan, np.nan, 1.234])
        assert table["flag"].levels.names == ("False", "True")
