"""Learn: which encoders win on twenty real tables. The results are recorded, so nothing is trained here."""

import streamlit as st

from encoders.lessons.atlas import results, words
from encoders.lessons.charts import atlas_standings
from pages.parts.learn import links
from pages.parts.shared import layout, text, widgets

links.heading("Atlas: what wins on real tables")
text.bullets(words.conclusions())

tables = results.tables()
bands = {name: f"{title} ({(tables['band'] == name).sum()})" for name, title in results.LEVEL_BANDS.items()}
with st.container(horizontal=True, gap="medium"):
    model = links.tabs(
        "Model", "model", {name: title.removeprefix("a ").capitalize() for name, title in words.MODEL_NAMES.items()}
    )
    band = links.tabs(
        "Tables, by their column with the most levels", "band", {"all": f"All {len(tables)} tables"} | bands
    )
shown = results.summary(model, None if band == "all" else band)
widgets.chart(atlas_standings(shown), "How often each encoder is near the best, and its worst loss")
text.caption(words.method())

with st.expander("The tables and their publishers"):
    titles = {
        "table": "Table",
        "credit": "Publisher",
        "task": "Target",
        "rows": "Rows used",
        "columns": "Categorical columns",
        "most_levels": "Most levels",
    }
    widgets.table(tables[list(titles)].rename(columns=titles), most_rows=len(tables))
layout.next_step("data", "measure it on your own table")
