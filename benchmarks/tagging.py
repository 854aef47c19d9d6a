"""Tag every column of the Ames houses in a real browser, at a person's pace, and count the clicks.

The orders are those of the data's documentation (Dean De Cock, 2011), which has 23 ordinal columns.
"""

import tempfile
import time
from pathlib import Path

from playwright.sync_api import Locator, expect

from benchmarks.browser import Visitor, chromium, serving
from benchmarks.output import section
from benchmarks.tables import REAL
from encoders.lab.lab import Lab
from encoders.table.editing import in_review_order

AMES = REAL / "AmesHousing.csv"
_SECONDS_PER_MOVE = 1.2
_ROW_PIXELS, _ROWS_IN_VIEW = 35, 12

_QUALITY = "NA Po Fa TA Gd Ex"
_FINISH = "NA Unf LwQ Rec BLQ ALQ GLQ"
# Per column, the levels or buttons to click after "Ordinal", and the order that must result.
_BY_HAND = {
    "Land Slope": (["Reverse"], "Sev Mod Gtl"),
    "Functional": (["Sal", "Sev", "Maj2", "Maj1", "Mod", "Min2"], "Sal Sev Maj2 Maj1 Mod Min2 Min1 Typ"),
    "Lot Shape": (["IR3", "IR2"], "IR3 IR2 IR1 Reg"),
    "Utilities": (["NoSeWa", "NoSewr"], "NoSeWa NoSewr AllPub"),
    "Bsmt Exposure": (["NA", "No", "Mn"], "NA No Mn Av Gd"),
    "BsmtFin Type 1": (["NA", "Unf", "LwQ", "Rec", "BLQ"], _FINISH),
    "Electrical": (["Mix", "FuseP", "FuseF"], "Mix FuseP FuseF FuseA SBrkr"),
    "Garage Finish": (["NA", "Unf", "RFn"], "NA Unf RFn Fin"),
    "Paved Drive": ([], "N P Y"),
    "Fence": (["NA", "MnWw", "GdWo", "MnPrv"], "NA MnWw GdWo MnPrv GdPrv"),
    "Overall Qual": ([], "1 2 3 4 5 6 7 8 9 10"),
    "Overall Cond": ([], "1 2 3 4 5 6 7 8 9"),
}
_SHARED = {
    "BsmtFin Type 2": _FINISH,
    **dict.fromkeys(["Bsmt Qual", "Bsmt Cond", "Fireplace Qu", "Garage Qual", "Garage Cond", "Pool QC"], _QUALITY),
}


class _Tagger:
    """Makes one move at a time, never faster than a person, and counts them."""

    def __init__(self, visitor: Visitor, names: list[str]) -> None:
        self.visitor, self.page, self.names = visitor, visitor.page, names
        self.grid = self.page.get_by_test_id("stDataFrame").first
        self.clicks = self.scrolls = self.first_in_view = 0
        self.last_move = time.perf_counter()

    def _pause(self) -> None:
        self.visitor.settle()
        time.sleep(max(0, self.last_move + _SECONDS_PER_MOVE - time.perf_counter()))
        self.last_move = time.perf_counter()

    def click(self, label: str, exact: bool = True) -> None:
        self._pause()
        button: Locator = self.page.locator("button:visible").filter(has=self.page.get_by_text(label, exact=exact))
        button.first.click()
        self.clicks += 1

    def share(self) -> None:
        self.click("Same order for", exact=False)
        self.click("Give them this order")

    def open(self, name: str) -> None:
        row, box = self.names.index(name), self.grid.bounding_box()
        assert box
        if not 0 <= row - self.first_in_view < _ROWS_IN_VIEW:
            self._pause()
            first = min(row, len(self.names) - _ROWS_IN_VIEW)
            self.page.mouse.move(box["x"] + 100, box["y"] + 100)
            self.page.mouse.wheel(0, (first - self.first_in_view) * _ROW_PIXELS)
            self.first_in_view, self.scrolls = first, self.scrolls + 1
        self._pause()
        self.page.mouse.click(box["x"] + 100, box["y"] + (row - self.first_in_view + 1.5) * _ROW_PIXELS)
        self.clicks += 1

    def check(self, name: str, order: str) -> None:
        self.open(name)
        row = self.grid.locator("tr", has=self.page.get_by_text(name, exact=True))
        expect(row).to_contain_text(" < ".join(order.split()), timeout=30_000)


def ames() -> None:
    names = in_review_order(Lab.open(AMES).tagged)
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder, "log")) as server, chromium() as browser:
        visitor = Visitor(browser, server.url, 1280, 800)
        visitor.upload(AMES)
        visitor.wait_for("2,930 rows")
        visitor.go("Columns")
        tagger, started = _Tagger(visitor, names), time.perf_counter()
        for name in sorted([*_BY_HAND, "Bsmt Qual"], key=names.index):
            if name != names[0]:
                tagger.open(name)
            if name == "Bsmt Qual":
                tagger.click("means none", exact=False)
            else:
                for label in ("Ordinal", *_BY_HAND[name][0]):
                    tagger.click(label)
            if name in ("Bsmt Qual", "BsmtFin Type 1"):
                tagger.share()
        answer = visitor.page.get_by_text("23 ordinal and 33 numeric columns.")
        answer.wait_for()
        result = {"Clicks": tagger.clicks, "Scrolls": tagger.scrolls, "Seconds": time.perf_counter() - started}

        expect(answer).to_be_in_viewport()
        expect(visitor.page.get_by_text("Next:")).to_be_in_viewport()
        for name, order in (_SHARED | {name: order for name, (_, order) in _BY_HAND.items()}).items():
            tagger.check(name, order)
    section(f"Tagging Ames at 1280 x 800, with at least {_SECONDS_PER_MOVE} s per move", [result], 0)
