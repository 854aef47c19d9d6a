"""The studies' replays on the real files, as the Markdown of docs/replays.md."""

import pandas as pd

from benchmarks.output import markdown
from benchmarks.tables import REAL
from encoders.lessons.studies import STUDIES, Replay
from encoders.table.column import Table
from encoders.table.reading import read_table
from encoders.work.comparing import finish_run, plan_run

FILES = {
    "seventeen": "credit_risk_dataset.csv",
    "titanic": "titanic_train.csv",
    "candles": "BTC-USD.csv",
    "clicks": "talkingdata_train_sample.csv",
    "wisconsin": "breast-cancer-wisconsin.data",
    "german": "german.data",
}
_INTRODUCTION = """# Replays of the published studies

The Learn section replays five studies on the samples, or on a real file that you upload. These are the results on
the real files, which do not ship with the project. "Published" figures are the studies' own.
With the files in a folder:

```sh
REAL_TABLES=FOLDER .venv/bin/python -m benchmarks.replays > docs/replays.md
```"""


def replay_figures(study: str, table: Table, jobs: int | None = 1) -> pd.DataFrame:
    replay = Replay(STUDIES[study], table)
    runs = {name: plan_run(tagged.dataset, recipe.settings) for name, (tagged, recipe) in replay.presets.items()}
    return replay.figures({name: finish_run(run, jobs) for name, run in runs.items()})


if __name__ == "__main__":
    print(_INTRODUCTION)
    for name, file in FILES.items():
        study = STUDIES[name]
        print(f"\n## {study.title}\n\n*{study.source}*, on `{file}`. {study.protocol}\n")
        print(markdown(replay_figures(name, read_table(REAL / file), None), 4))
        print(f"\n**What holds.** {study.holds}\n\n**What does not.** {study.fails}")
