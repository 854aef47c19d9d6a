"""Drives LibreOffice. `python -m tests.libreoffice` saves the synthetic table in files/libreoffice again."""

import shutil
import subprocess
import tempfile
from datetime import date, timedelta
from pathlib import Path

import xlsxwriter

SOFFICE = shutil.which("soffice")
SAVED = Path(__file__).with_name("files") / "libreoffice"

# The CSV filter's options are the separator's and the quote's character code, then the character set (1 is
# Windows-1252 and 76 is UTF-8). Cells are saved as they are shown.
_COUNTRIES = {
    "de": ("de-DE", "59,34,1", ("xlsx", "ods")),
    "fr": ("fr-FR", "59,34,76", ("xlsx", "ods")),
    "us": ("en-US", "44,34,76", ("xlsx", "xls")),
}
_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale"><value>{locale}</value></prop></item></oor:items>"""

TABLE = {
    "region": ["Nord"] * 6 + ["Süd"] * 6,
    "city": ["Zürich", "Besançon", "København"] * 4,
    "postcode": ["01067", "75001", "00420", "10115"] * 3,
    "amount": [250.25 + 437.5 * row for row in range(12)],
    "day": [date(2024, 1, 3) + timedelta(days=9 * row) for row in range(12)],
    "twice": [500.5 + 875 * row for row in range(12)],
}


def convert(source, form, folder, locale="en-US", opened_as=None):
    """The file, or the first of several, as LibreOffice saves it. Each call's folder has its own settings."""
    sources = source if isinstance(source, list) else [source]
    settings = folder / "profile" / "user" / "registrymodifications.xcu"
    if not settings.exists():
        settings.parent.mkdir(parents=True)
        settings.write_text(_SETTINGS.format(locale=locale))
    command = [SOFFICE, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    command += [f"--infilter={opened_as}"] if opened_as else []
    subprocess.run([*command, "--convert-to", form, "--outdir", folder, *sources], check=True, capture_output=True)
    return folder / f"{sources[0].stem}.{form.partition(':')[0]}"


def _write_source(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Sales")
        grouped, short_date = (book.add_format({"num_format": built_in}) for built_in in (4, 14))
        sheet.set_column(0, 5, 14)
        sheet.merge_range("A1:F1", "Synthetic sales")
        sheet.write_row("A3", TABLE)
        sheet.merge_range("A4:A9", "Nord")
        sheet.merge_range("A10:A15", "Süd")
        sheet.write_column("B4", TABLE["city"])
        sheet.write_column("C4", TABLE["postcode"])
        sheet.write_column("D4", TABLE["amount"], grouped)
        sheet.write_column("E4", TABLE["day"], short_date)
        for row, value in enumerate(TABLE["twice"], 4):
            sheet.write_formula(f"F{row}", f"=D{row}*2", None, value)
        sheet.merge_range("A17:F17", "Amounts include tax")


if __name__ == "__main__":
    SAVED.mkdir(exist_ok=True)
    for country, (locale, csv_options, forms) in _COUNTRIES.items():
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, f"{country}.xlsx")
            _write_source(source)
            for form in (f"csv:Text - txt - csv (StarCalc):{csv_options}", *forms):
                shutil.copy(convert(source, form, Path(folder, "saved"), locale), SAVED)
