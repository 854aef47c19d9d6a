"""Replay the studies on the real files, record the results for Learn, and print their page of the docs."""

from benchmarks.output import markdown
from benchmarks.tables import REAL
from encoders.lab.comparing import finish_run, plan_run
from encoders.lessons.claims import Figures, by_chance, claims
from encoders.lessons.recorded import Recorded
from encoders.lessons.studies import STUDIES, Replay, walk_p_value
from encoders.table.column import Table
from encoders.table.reading import read_table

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

Learn replays five studies on the samples, or on a real file that you upload. These are the results on the real files,
which do not ship with the project. "Published" figures are the studies' own, and each claim is checked against ours.
With the files in a folder, this records them for Learn and writes this page:

```sh
REAL_TABLES=FOLDER .venv/bin/python -m benchmarks.replays > docs/reference/replays.md
```"""


def replay_figures(study: str, table: Table, jobs: int | None = 1) -> Figures:
    replay = Replay(STUDIES[study], table)
    runs = {name: plan_run(lab.dataset, lab.settings) for name, lab in replay.presets.items()}
    return replay.figures({name: finish_run(run, jobs) for name, run in runs.items()})


def page(recorded: Recorded) -> str:
    parts = [_INTRODUCTION]
    for name, figures in recorded.figures.items():
        study = STUDIES[name]
        checked = [
            f"- **{'Holds' if claim.holds else 'Does not hold'}:** {claim.published} {claim.ours}"
            for claim in claims(name, figures)
        ]
        parts += [f"## {study.title}", f"*{study.source}*, on `{FILES[name]}`. {study.protocol}", "\n".join(checked)]
        parts += [study.remark, *(f"### {title}\n\n{markdown(table, 4)}" for title, table in figures.items())]
        if name == "candles":
            parts.append(by_chance(recorded.walk_p_values))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    results = {name: replay_figures(name, read_table(REAL / file)) for name, file in FILES.items()}
    Recorded(results, [walk_p_value(seed) for seed in range(WALKS)]).write()
    print(page(Recorded.read()), end="")
