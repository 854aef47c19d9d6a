"""Files that a real spreadsheet program saved, and our files as that program opens them."""

import io
import os

import openpyxl
import pandas as pd
import pytest

import encoders
from encoders.cli.main import main
from encoders.table.reading import read_table
from tests.libreoffice import SAVED, SOFFICE, TABLE, convert

FILES = ["de.csv", "de.xlsx", "de.ods", "fr.csv", "fr.xlsx", "fr.ods", "us.csv", "us.xlsx", "us.xls"]
TEXTS = ["=1+1", "+2*3", "-4+5", "@SUM(1)", "<r>a & b</r>", "Zürich"]


@pytest.mark.parametrize("name", FILES)
def test_saved_in_each_country(name):
    expected = TABLE | {"day": list(map(pd.Timestamp, TABLE["day"]))}
    frame = read_table(SAVED / name).frame()
    if name.endswith(".csv"):  # a CSV cannot say that cells were merged
        assert frame["region"].count() == 2
        frame["region"] = frame["region"].ffill()
    assert frame.to_dict("list") == expected


def test_one_country_predicts_for_another():
    tags = {"nominal": ["city", "postcode"], "numeric": ["amount"], "ignore": ["region", "day", "twice"]}
    whole = encoders.encode(SAVED / "de.ods", "one_hot", **tags)
    for name in ("fr.csv", "us.xls"):
        pd.testing.assert_frame_equal(
            encoders.encode(SAVED / "de.ods", "one_hot", apply_to=SAVED / name, **tags), whole
        )


@pytest.mark.skipif(not SOFFICE and not os.environ.get("CI"), reason="LibreOffice is not on PATH")
def test_users_text_stays_text_in_libreoffice(tmp_path):
    table, book, encoded = (tmp_path / name for name in ("table.csv", "book.xlsx", "encoded.csv"))
    pd.DataFrame({"=2+2": TEXTS * 5, "remark": TEXTS * 5, "y": [0, 1, 1, 0, 1] * 6}).to_csv(table, index=False)
    tags = [str(table), "--target", "y", "--nominal", "=2+2", "--ignore", "remark", "--encoder", "count"]
    assert main(["encode", *tags, "--keep-ignored", "--output", str(encoded)]) == 0
    assert main(["compare", *tags, "--encoders", "count", "--repeats", "1", "--workbook", str(book)]) == 0

    for path, opened_as in ((book, None), (encoded, "CSV:44,34,76")):
        saved = convert(path, "xlsx", tmp_path / "saved", opened_as=opened_as)
        sheets = openpyxl.load_workbook(io.BytesIO(saved.read_bytes()))
        cells = [cell for sheet in sheets for row in sheet for cell in row]
        assert [cell.value for cell in cells if cell.data_type == "f"] == []
        assert set(TEXTS) <= {cell.value.removeprefix("'") for cell in cells if cell.data_type == "s"}
