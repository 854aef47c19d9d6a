"""What the replays gave on the real files, which do not ship. `python -m benchmarks.replays` records it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from encoders.lessons.claims import Figures

FILE = Path(__file__).with_suffix(".json")


@dataclass(frozen=True)
class Recorded:
    figures: Mapping[str, Figures]  # by study
    walk_p_values: list[float]  # of the candle study's bar effect, on random walks with the seeds 0, 1, ...

    @classmethod
    def read(cls) -> "Recorded":
        stored = json.loads(FILE.read_text(encoding="utf-8"))
        figures = {
            study: {title: pd.DataFrame(columns) for title, columns in tables.items()}
            for study, tables in stored["figures"].items()
        }
        return cls(figures, stored["walk_p_values"])

    def write(self) -> None:
        figures = {
            study: {title: table.round(6).to_dict("list") for title, table in tables.items()}
            for study, tables in self.figures.items()
        }
        stored = {"figures": figures, "walk_p_values": [round(p, 4) for p in self.walk_p_values]}
        FILE.write_text(json.dumps(stored) + "\n", encoding="utf-8")
