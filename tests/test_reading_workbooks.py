"""Workbooks and Parquet files."""

import io
import pickle
import uuid
import zipfile
from datetime import datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import encoders
from encoders.lab.recipe import Recipe
from encoders.messages import InputError
from encoders.table import options
from encoders.table.options import ReadOptions
from encoders.table.reading import File, glimpse, read_columns, read_table
from tests.helpers import FILES, said


def workbook(**sheets):
    """Each sheet is a function that writes on it."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        for name, write in sheets.items():
            write(book.add_worksheet(name), book)
    return File("book.xlsx", content.getvalue())


def rows_of(count, top=0):
    def write(sheet, book):
        for index, row in enumerate([("site", "kg"), *(("ab"[row % 2], row + 0.5) for row in range(count))]):
            sheet.write_row(top + index, 0, row)

    return write


def with_member(file, name, change):
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(file.content)) as old, zipfile.ZipFile(content, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return File(file.name, content.getvalue())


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
    monkeypatch.setattr(options, "MAX_WORKBOOK_CELLS", 20)
    with pytest.raises(InputError, match="limit of 20 cells"):
        read_table(tmp_path / "book.xlsx")


def test_cells_keep_their_value():
    def write(sheet, book):
        sheet.write_row(0, 0, ["id", "mixed", "amount"])
        sheet.write_row(1, 0, [123456789012345, True, 0.1 + 0.7])
        sheet.write_row(2, 0, [123456789012346, 1, 1e-7])

    table = read_table(workbook(data=write))
    assert table["id"].levels.names == ("123456789012345", "123456789012346")
    assert set(table["mixed"].texts.to_pylist()) == {"True", "1"}
    assert table["amount"].numbers.tolist() == [0.1 + 0.7, 1e-7]
    assert pickle.loads(pickle.dumps(table)).rows == 2


def test_merged_cells_are_filled_but_titles_and_footnotes_are_not():
    def write(sheet, book):
        sheet.merge_range("A1:D1", "Harvest")
        sheet.merge_range("A2:A3", "site")
        sheet.merge_range("B2:C2", "kg")
        sheet.merge_range("D2:D3", "crop")
        sheet.write_row("B3", ["gross", "net"])
        sheet.merge_range("A4:A6", "north")
        sheet.merge_range("A7:A9", "south")
        for row in range(3, 9):
            sheet.write_row(row, 1, [row + 0.5, row + 0.25, ["oat", "rye"][row % 2]])
        sheet.merge_range("A10:D10", "Weighed on the farm")

    file = workbook(data=write)
    frame = read_table(file).frame()
    assert list(frame) == ["site", "kg: gross", "kg: net", "crop"]
    assert encoders.encode(file, "count", apply_to=file)["kg: net"].tolist() == frame["kg: net"].tolist()
    assert frame["site"].tolist() == ["north"] * 3 + ["south"] * 3


def test_hidden_sheets_and_formatted_cells_do_not_count():
    def hidden(sheet, book):
        rows_of(30)(sheet, book)
        sheet.hide()

    def formatted(count):
        def write(sheet, book):
            rows_of(count)(sheet, book)
            sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
            sheet.activate()

        return write

    file = workbook(old=hidden, cover=formatted(0), data=formatted(20))
    assert (read_table(file).rows, read_table(file, ReadOptions(sheet="old")).rows) == (20, 30)


def test_another_sheet_can_be_chosen_after_a_refusal():
    def stray(sheet, book):
        rows_of(5)(sheet, book)
        sheet.write("CD1048576", "x")

    file = workbook(large=stray, small=rows_of(7))
    with pytest.raises(InputError, match="“large” has values as far as row 1,048,576 and column 82"):
        read_table(file)
    assert glimpse(file.content, ReadOptions()).sheets == ("large", "small")
    assert read_table(file, ReadOptions(sheet="small")).rows == 7


def test_lines_above_the_table_do_not_carry_over_to_another_sheet():
    recipe = Recipe().updated(sheet="first", skip_rows=3, header=True, decimal=",")
    assert recipe.updated(sheet="second").reading == ReadOptions(sheet="second", decimal=",")
    assert recipe.updated(sheet="first").reading == recipe.reading
    first, second = workbook(data=rows_of(6, top=3)), workbook(cover=rows_of(40), data=rows_of(2))
    assert encoders.encode(first, "count", apply_to=second, skip_rows=3, nominal="site")["kg"].tolist() == [0.5, 1.5]


def test_formulas_without_a_saved_value_are_named():
    def formulas(value):
        def write(sheet, book):
            rows_of(3)(sheet, book)
            sheet.write("C1", "twice")
            for row in (2, 3, 4):
                sheet.write_formula(f"C{row}", f"=B{row}*2", None, value)

        return write

    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [("site", "kg", "twice"), *(("a", 1.5, f"=B{row}*2") for row in (2, 3, 4))]:
        book.active.append(row)
    book.save(content)
    for file in (workbook(data=formulas(0)), File("book.xlsx", content.getvalue())):
        assert "no saved value for 3 formulas, such as in C2, C3 and C4" in said(read_table(file).notes)
    assert read_table(workbook(data=formulas(3))).notes == ()


def test_strict_open_xml():
    assert read_table(FILES / "strict_open_xml.xlsx")["a"].numbers.tolist() == list(range(9))


def test_damaged_workbooks_are_refused():
    file = workbook(data=rows_of(50))
    damaged = [
        File("cut.xlsx", file.content[:2_000]),
        File("names.xlsx", (FILES / "libreoffice" / "us.xlsx").read_bytes().replace(b"styles", b"st\xffles")),
        File("old.xls", (FILES / "libreoffice" / "us.xls").read_bytes()[:3_000]),
        with_member(file, "xl/workbook.xml", lambda xml: xml[:-40]),
        with_member(file, "xl/_rels/workbook.xml.rels", lambda xml: b""),
        with_member(file, "xl/worksheets/sheet1.xml", lambda xml: xml[: len(xml) // 2]),
    ]
    for each in damaged:
        with pytest.raises(InputError, match="damaged workbook"):
            read_table(each)


def parquet(columns, **more):
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content, **more)
    return File("table.parquet", content.getvalue())


def test_unpacked_bytes_are_limited(monkeypatch):
    monkeypatch.setattr(options, "MAX_UNPACKED_BYTES", 20_000)
    texts = [f"{row}{'x' * 1_000}" for row in range(30)]
    for file in (parquet({"c": texts}), workbook(data=lambda sheet, book: sheet.write_column(0, 0, texts))):
        assert len(file.content) < 20_000
        with pytest.raises(InputError, match="unpacks to"):
            read_table(file)


def test_parquet_holds_a_repeated_text_once():
    texts = pa.DictionaryArray.from_arrays(np.arange(20_000, dtype=np.int32) % 2, ["a" * 1_000, "b" * 1_000])
    raw = read_columns(parquet({"c": texts}, store_schema=False, row_group_size=5_000))
    assert raw.cells(0).array.nbytes < 200_000
    assert not raw.cells(0).categorical


@pytest.mark.parametrize(
    "stored",
    [{}, {"row_group_size": 2}, {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}],
    ids=["dictionary", "row groups", "delta"],
)
def test_parquet_text_reads_like_a_frame(stored):
    columns = {
        "id": ["r-1", "r-2", "r-3", "r-4", "r-5"],
        "c": ["tea", None, "", " tea", "milk"],
        "amount": ["1.5", "2,000.5", None, "3", "1.5"],
        "empty": pa.nulls(5, pa.string()),
    }
    file, frame = parquet(columns, **stored), pa.table(columns)
    pd.testing.assert_frame_equal(read_table(file).frame(), read_table(frame).frame())
    tags = {"nominal": "c", "ignore": "id", "keep_ignored": True}
    from_file, from_frame = (encoders.encode(data, "one_hot", apply_to=data, **tags) for data in (file, frame))
    assert from_file.astype(str).to_dict() == from_frame.astype(str).to_dict()


def test_parquet_that_is_no_table_is_refused():
    with pytest.raises(InputError, match="“photo” holds binary"):
        read_table(parquet({"photo": [b"\xff\xd8", b"\xff\xd9"]}))
    with pytest.raises(InputError, match="damaged"):
        read_table(File("cut.parquet", parquet({"c": ["a", "b"]}).content[:-20]))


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


def test_merged_names_above_and_a_merged_note_below():
    def write(sheet, book):
        merges = {"A1:A2": "Filiale", "B1:C1": 2022, "D1:E1": 2023, "B13:E13": "Alle Werte sind vorläufig"}
        for cells, value in merges.items():
            sheet.merge_range(cells, value)
        sheet.write_row("B2", ["Umsatz", "Kunden"] * 2)
        for row in range(9):
            sheet.write_row(2 + row, 0, [f"F{row}", row + 0.5, row, row + 0.25, 2 * row])
        sheet.write("A13", "Hinweis")

    file = workbook(data=write)
    table = read_table(file)
    assert list(table.columns) == ["Filiale", "2022: Umsatz", "2022: Kunden", "2023: Umsatz", "2023: Kunden"]
    assert table.rows == len(encoders.encode(file, "count", apply_to=file, nominal="Filiale")) == 9


def test_repeated_texts_count_against_the_unpacked_limit(monkeypatch):
    text = "x" * 1_000
    cell = f'<table:table-cell table:number-columns-repeated="30"><text:p>{text}</text:p></table:table-cell>'
    row = f'<table:table-row table:number-rows-repeated="20">{cell}</table:table-row></table:table>'.encode()
    ods = File("de.ods", (FILES / "libreoffice" / "de.ods").read_bytes())
    files = [
        workbook(data=lambda sheet, book: sheet.write_column(0, 0, ["c", *[text] * 600])),
        workbook(data=lambda sheet, book: (sheet.merge_range("A1:A600", text), sheet.write("B600", 1))),
        with_member(ods, "content.xml", lambda xml: xml.replace(b"</table:table>", row, 1)),
        parquet({"c": [[text] * 6] * 100}, row_group_size=30),
        parquet({"c": [text.encode()] * 600}),
    ]
    assert (read_table(files[0]).rows, read_table(files[3]).rows) == (600, 100)
    monkeypatch.setattr(options, "MAX_UNPACKED_BYTES", 500_000)
    assert read_table(ods).rows
    for file in files:
        with pytest.raises(InputError, match="unpacks to"):
            read_table(file)


@pytest.mark.parametrize("number", [1.125, 1.25])
def test_true_numbers_among_text_with_decimal_commas(number):
    cells = ["kg", *[number, "0,5", 2.0, "1.200,75", "3.5"] * 4]
    table = read_table(workbook(data=lambda sheet, book: sheet.write_column(0, 0, cells)))
    assert table["kg"].numbers.tolist() == [number, 0.5, 2, 1200.75, 3.5] * 4


def test_true_numbers_in_new_rows_after_training_on_decimal_commas():
    training = File("t.csv", b"site;kg\n" + b"a;1.200,5\nb;2,25\n" * 5)
    new = workbook(
        data=lambda sheet, book: (sheet.write_row(0, 0, ["site", "kg"]), sheet.write_row(1, 0, ["a", 1.125]))
    )
    assert encoders.encode(training, "count", apply_to=new)["kg"].tolist() == [1.125]
    assert read_table(new, ReadOptions(decimal=","))["kg"].numbers.tolist() == [1.125]


def test_a_sheet_without_rows_is_named():
    with pytest.raises(InputError, match=r"sheet “cover” has no data rows.*Choose another sheet"):
        read_table(workbook(cover=rows_of(0), data=rows_of(9)), ReadOptions(sheet="cover"))


def formatted(values, number_format):
    def write(sheet, book):
        sheet.write_row(0, 0, ("value", "site"))
        sheet.write_column(1, 0, values, book.add_format({"num_format": number_format}))
        sheet.write_column(1, 1, ["a"] * len(values))

    return workbook(data=write)


def test_durations_and_leading_zeros_in_a_workbook():
    assert read_table(formatted([1.5, 0.25], "[h]:mm"))["value"].numbers.tolist() == [36 * 3600, 6 * 3600]
    assert read_table(formatted([1067, 80331], "00000"))["value"].levels.names == ("01067", "80331")


@pytest.mark.parametrize(("value", "number_format"), [(1e10, "[h]:mm"), (-1e12, "yyyy-mm-dd")])
def test_an_overflowing_cell_is_refused_with_its_cause(value, number_format):
    with pytest.raises(InputError, match="shows as ####"):
        read_table(formatted([1, value], number_format))


def test_error_cells_are_missing_and_named():
    def write(sheet, book):
        rows_of(6)(sheet, book)
        sheet.write_formula("B3", "=NA()", None, "#N/A")

    table = read_table(workbook(data=write))
    assert table["kg"].missing == 1
    assert "in 1 cell, such as B3" in said(table.notes)


def test_parquet_keeps_long_ids_far_dates_uuids_periods_and_a_named_index():
    ids, keys, last_day = [10**30 + 1, 10**30 + 2], [uuid.UUID(int=7), uuid.UUID(int=8)], datetime(9999, 12, 31)
    frame = pd.DataFrame({"month": pd.period_range("2020-01", periods=2, freq="M")}, pd.RangeIndex(5, 7, name="row"))
    table = pa.Table.from_pandas(frame)
    table = table.append_column("id", pa.array(map(Decimal, ids), pa.decimal128(38, 0)))
    table = table.append_column("key", pa.array([key.bytes for key in keys], pa.uuid()))
    table = table.append_column("until", pa.array([last_day] * 2))
    content = io.BytesIO()
    pq.write_table(table, content, use_deprecated_int96_timestamps=True)
    assert read_table(File("t.parquet", content.getvalue())).frame().to_dict("list") == {
        "row": [5, 6],
        "month": ["2020-01", "2020-02"],
        "id": list(map(str, ids)),
        "key": list(map(str, keys)),
        "until": [last_day] * 2,
    }
