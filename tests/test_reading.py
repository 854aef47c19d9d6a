"""Text files: separators, text encodings, and what is refused."""

import csv
import io

import pandas as pd
import pytest

import encoders
from encoders.messages import InputError
from encoders.table.options import ReadOptions
from encoders.table.reading import File, read_table
from sample_data import SAMPLES
from tests.helpers import FILES, read_text, said, sample_table

CLEAN = (FILES / "clean.csv").read_text()


def assert_same(table, reference):
    pd.testing.assert_frame_equal(table.frame(), reference.frame())


@pytest.mark.parametrize("name", ["semicolon_decimal_comma", "title_rows", "sep_line_utf16", "spelling_variants"])
def test_reads_like_the_clean_file(name):
    expected = pd.read_csv(FILES / "clean.csv")
    assert read_table(FILES / f"{name}.csv").frame().to_dict("list") == expected.to_dict("list")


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
        (b"PK\x03\x04 broken", "damaged workbook"),
        (b"PAR1 broken PAR1", "damaged"),
        (("c," * 2001 + "c\n").encode() * 3, "limit is 2,000"),
    ],
    ids=range(9),
)
def test_refusals_name_the_cause(content, said):
    with pytest.raises(InputError, match=said):
        read_table(File("file", content))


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
    assert_same(read_table(File(name, content)), sample_table(name))


def test_one_column_of_phrases_is_not_split():
    assert read_text("city\nNew York\nSan Jose\nNew York\nLos Angeles\nSan Jose\n")["city"].distinct == 3


def test_short_and_spanning_rows_are_reported():
    notes = said(read_text('a,b,c\nx,1,u\nx,2\n"y,3,u\nz",4,u\nx,5,u\n').notes)
    assert "ended early (line 3)" in notes
    assert "several lines inside quotes (line 4)" in notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ((FILES / "error_page.csv").read_text(), "web page"),
        ("\n <TABLE><tr><td>a, b</td></tr>\n<tr><td>1, 2</td></tr></TABLE>", "web page"),
        ('<?xml version="1.0"?>\n<Error>Denied</Error>', "XML"),
        ('{"error": "expired", "code": 401}', "JSON"),
        ('[\n  {"a": 1, "b": 2},\n  {"a": 3, "b": 4}\n]', "JSON"),
        ("<Error><Code>AccessDenied</Code>\n<Id>7</Id>\n</Error>", "XML"),
        ("<br />\n<b>Fatal error</b>: no memory<br />\n", "web page"),
        ("HTTP/1.1 403 Forbidden\nServer: nginx\n", "server's reply"),
        ("404: Not Found", "404: Not Found"),
        ("Error,503,try later", "Error.503.try later"),
    ],
)
def test_other_text_is_refused_as_a_first_or_a_second_file(text, cause):
    file = File("table.csv", text.encode())
    with pytest.raises(InputError, match=cause):
        read_table(file)
    with pytest.raises(InputError, match=f"{cause}|none of the training table's columns"):
        encoders.encode(FILES / "clean.csv", "count", apply_to=file)


def test_brackets_in_names_are_no_markup():
    assert list(read_text("[id],<b>\n1,x\n2,y\n").columns) == ["[id]", "<b>"]


def test_a_code_page_is_asked_about_with_both_spellings():
    content = ("ciudad,Betrag €\n" + "Logroño,1\nA Coruña,2\nMálaga,3\n" * 20).encode("cp1252")
    (asked,) = read_table(File("file", content)).notes
    assert [answer.label for answer in (asked.assumed, *asked.others)] == ["“Logroño”", "“Logrońo”"]
    assert "Logrońo" in read_table(File("file", content), ReadOptions(**asked.others[0].options))["ciudad"].levels.names
    assert read_text("city,n\nKøbenhavn,1\nMalmö,2\n").notes == ()


@pytest.mark.parametrize(("encoding", "city"), [("big5hkscs", "台北"), ("mac-roman", "Zürich"), ("iso8859-15", "Œuf")])
def test_a_chosen_text_encoding_holds_for_a_second_file(encoding, city):
    first, second = (File("t.csv", ("city,n\n" + f"{city},1.5\n" * n + "Bern,2\n").encode(encoding)) for n in (3, 1))
    assert encoders.encode(first, "count", apply_to=second, nominal="city", encoding=encoding).iloc[0, 0] == 3
