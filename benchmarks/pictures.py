"""Draw the first page's pictures from a real run on the Adult sample: `make pictures`."""

import altair as alt
import numpy as np
import pandas as pd

import encoders
from benchmarks.browser import ROOT
from encoders.lab.whole_table import whole_table_training
from encoders.methods.mix import fit_column
from encoders.present import downloads
from encoders.present.column_charts import heatmap
from encoders.present.style import Chart
from sample_data import SAMPLES

FILE = ROOT / "sample_data" / "adult.csv"
_COLUMN, _LEVELS = "occupation", ["Exec-managerial", "Sales", "Craft-repair", "Adm-clerical", "Other-service"]


def _rows() -> Chart:
    rows = pd.read_csv(FILE).drop_duplicates(_COLUMN).set_index(_COLUMN).loc[_LEVELS].reset_index()
    cells = rows[[_COLUMN, "education", "income"]].astype(str).reset_index().melt("index")
    header = alt.Axis(orient="top", labelAngle=0, labelFontWeight="bold", ticks=False, labelPadding=8)
    return (
        alt.Chart(cells)
        .mark_text()
        .encode(
            x=alt.X("variable:N", sort=None, title=None, axis=header),
            y=alt.Y("index:O", axis=None),
            text="value:N",
        )
        .properties(height=alt.Step(38))
    )


def _codes(result: encoders.Analysis) -> Chart:
    training = whole_table_training(result.tagged.dataset, result.recipe.settings)
    codes = np.array([training.dataset.feature(_COLUMN).levels.index(level) for level in _LEVELS])
    titles = {"ordinal": "Ordinal", "frequency": "Frequency", "target": "Target", "woe": "Evidence"}
    values = np.hstack([fit_column(training, (_COLUMN,), encoder, {}).table(codes) for encoder in titles])
    return heatmap(values, _LEVELS, list(titles.values())).properties(height=alt.Step(38))


if __name__ == "__main__":
    compared = encoders.compare(FILE, repeats=1, **SAMPLES["adult"].tags)
    pictures = {"rows": (_rows(), 330), "codes": (_codes(compared), 240), "ladder": (compared.charts["ladder"], 130)}
    for name, (chart, width) in pictures.items():
        (ROOT / "pages" / "parts" / "data" / "pictures" / f"{name}.svg").write_bytes(
            downloads.image(chart, "svg", width)
        )
