"""The Data page: each thing that a file leaves open can be settled there."""

from encoders.table.options import ReadOptions
from pages.parts.server.workspace import Source
from tests.helpers import FILES, uploaded
from tests.test_pages import outside_the_router, said, show  # noqa: F401  (a fixture)
from tests.test_reading_values import WITH_PLACEHOLDERS
from tests.test_reading_workbooks import rows_of, workbook


def test_placeholders_are_shown_and_can_be_made_missing():
    visit = uploaded(WITH_PLACEHOLDERS.content)
    app = show("data", visit)
    assert app.tabs[1].label == "Missing values (8, and 20 placeholders)"
    app.button(key="placeholders:job_1").click().run()
    assert app.tabs[1].label == "Missing values (28)"
    assert visit.space.recipe.reading.missing_placeholders == "all"


def test_a_doubtful_decimal_mark_takes_one_click():
    visit = uploaded(b"version;amount\n1.0;1.000\n2.1;2.037\n3.2;3.074\n")
    show("data", visit).button(key="decimal_mark:amount_1").click().run()
    assert visit.space.tagged.table["amount"].numbers.tolist() == [1000, 2037, 3074]


def test_another_sheet_after_a_refusal_starts_from_its_own_first_line():
    visit = uploaded((FILES / "clean.csv").read_bytes())
    book = workbook(first=rows_of(6), second=rows_of(9))
    visit.load_upload(Source(book.name, book.content), ReadOptions(skip_rows=8))
    app = show("data", visit)
    assert "was not loaded" in said(app)
    assert "has 12 rows" in said(app)
    app.selectbox(key="unread_sheet").set_value("second").run()
    assert "has 9 rows" in said(app)
