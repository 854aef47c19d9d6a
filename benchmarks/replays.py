"""Replay the studies on the real files, record the results for Learn, and print their page of the docs."""

import json

from benchmarks.tables import REAL
from encoders.insight.association import associations
from encoders.lab.lab import Lab
from encoders.lessons.candles import candle_table
from encoders.lessons.claims import by_chance, claims
from encoders.lessons.studies import RECORDED, STUDIES, recorded, recorded_walks, replay
from sample_data.synthetic import random_walk

FILES = {
    "seventeen": "credit_risk_dataset.csv",
    "titanic": "titanic_train.csv",
    "candles": "BTC-USD.csv",
    "clicks": "talkingdata_train_sample.csv",
    "wisconsin": "breast-cancer-wisconsin.data",
    "german": "german.data",
}
WALKS = 200
_INTRODUCTION = """# Replays of the published studies

Each claim of five published studies is checked here against our own replay on the study's real file.
**Learn → Studies** has the full tables of figures, and replays a study on a sample or on your copy of the file.
The real files do not ship. With them in a folder, this command records the figures and writes this page:

```sh
REAL_TABLES=FOLDER .venv/bin/python -m benchmarks.replays > docs/reference/replays.md
```"""


def walk_p_value(seed: int) -> float:
    """Return the candle study's p-value for the bar effect, on prices that have none."""
    table = candle_table(random_walk(seed))[["bar", "next_return"]]
    (bar,) = associations(Lab.open(table, target="next_return").dataset)
    return bar.range.p_value


def record() -> None:
    figures = {
        study: {title: table.round(6).to_dict("list") for title, table in replay(REAL / file, study).items()}
        for study, file in FILES.items()
    }
    stored = {"figures": figures, "walk_p_values": [round(walk_p_value(seed), 4) for seed in range(WALKS)]}
    RECORDED.write_text(json.dumps(stored) + "\n", encoding="utf-8")


def page() -> str:
    parts = [_INTRODUCTION]
    for name, study in STUDIES.items():
        checked = [
            f"- **{'Holds' if claim.holds else 'Does not hold'}:** {claim.published} {claim.ours}"
            for claim in claims(name, recorded(name))
        ]
        parts += [f"## {study.title}", f"*{study.source}*, on `{FILES[name]}`.", "\n".join(checked), study.remark]
        if name == "candles":
            parts.append(by_chance(recorded_walks()))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    record()
    print(page(), end="")
