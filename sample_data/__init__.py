"""The sample tables, each with its tags. Listing them imports nothing heavy."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Sample:
    id: str
    title: str
    shows: str
    tags: dict[str, Any] = field(default_factory=dict)  # options for `Recipe.updated`
    synthetic: bool = False

    @property
    def file_name(self) -> str:
        return f"{'synthetic_' * self.synthetic}{self.id}.csv"

    def content(self) -> bytes:
        if not self.synthetic:
            return Path(__file__).with_name(self.file_name).read_bytes()
        from sample_data import synthetic

        return getattr(synthetic, self.id)().to_csv(index=False, lineterminator="\n").encode()


CELL_SCORES = (
    "thickness",
    "size",
    "shape",
    "adhesion",
    "epithelial",
    "nuclei",
    "chromatin",
    "nucleoli",
    "mitoses",
)

SAMPLES = {
    sample.id: sample
    for sample in (
        Sample(
            "loans",
            "Loans (synthetic)",
            "An ordered grade and two nominal columns. Label encoding falls clearly behind.",
            {"target": "loan_status", "ordinal": {"loan_grade": "ABCDEFG"}},
            synthetic=True,
        ),
        Sample(
            "titanic",
            "Titanic",
            "Missing values and rare levels. Small enough that most encoders cannot be told apart.",
            {"target": "survived", "ordinal": {"pclass": "321"}, "ignore": ["ticket", "home.dest"]},
        ),
        Sample(
            "adult",
            "Adult income",
            "Eight categorical columns of up to 42 levels, and enough rows for a firm verdict.",
            {"target": "income", "ordinal": ["education"], "ignore": ["education-num"]},
        ),
        Sample(
            "german_credit",
            "German credit",
            "Many small columns, and ordered ones with a level that has no rank.",
            {
                "target": "creditability",
                "positive": "bad",
                "ordinal": {
                    "savings_account_and_bonds": (
                        "... < 100 DM",
                        "100 <= ... < 500 DM",
                        "500 <= ... < 1000 DM",
                        "... >= 1000 DM",
                    ),
                    "present_employment_since": (
                        "unemployed",
                        "... < 1 year",
                        "1 <= ... < 4 years",
                        "4 <= ... < 7 years",
                        "... >= 7 years",
                    ),
                },
            },
        ),
        Sample(
            "wisconsin",
            "Wisconsin breast cancer",
            "Nine scores from 1 to 10, tagged ordinal. Wide encodings overfit.",
            {
                "target": "class",
                "positive": "malignant",
                "ignore": ["id"],
                "ordinal": dict.fromkeys(CELL_SCORES, range(1, 11)),
            },
        ),
        Sample("penguins", "Penguins", "A target with three classes.", {"target": "species", "nominal": ["year"]}),
        Sample(
            "diamonds",
            "Diamonds",
            "A continuous target, with three columns that are all ordinal.",
            {
                "target": "price",
                "ordinal": {
                    "cut": ("Fair", "Good", "Very Good", "Premium", "Ideal"),
                    "color": "JIHGFED",
                    "clarity": ("I1", "SI2", "SI1", "VS2", "VS1", "VVS2", "VVS1", "IF"),
                },
            },
        ),
        Sample(
            "clicks",
            "Ad clicks (synthetic)",
            "Thousands of levels, few positives, and a split by time.",
            {"target": "is_attributed", "time": "click_time", "nominal": ["ip", "app", "device", "os", "channel"]},
            synthetic=True,
        ),
        Sample(
            "candles",
            "Price candles (synthetic)",
            "A random walk with nothing to find. The verdict should say so.",
            {"target": "next_return", "time": "date", "ordinal": ["body"]},
            synthetic=True,
        ),
    )
}
