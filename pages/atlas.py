"""Learn: which encoders win on twenty real tables. The results are recorded, so nothing is trained here."""

import streamlit as st

from encoders.lessons import atlas
from pages.parts.learn import links
from pages.parts.shared import layout, text, widgets

links.heading("Atlas: what wins on real tables")
tables = atlas.tables()
models = {name: title.removeprefix("a ").capitalize() for name, title in atlas.MODELS.items()}
bands = {name: f"{title} ({(tables['band'] == name).sum()})" for name, title in atlas.BANDS.items()}
with st.container(horizontal=True, gap="medium"):
    model = links.tabs("Model", "model", models)
    band = links.tabs("Tables, by their column with the most levels", "band", {"all": "All tables"} | bands)

standings = atlas.standings(model, None if band == "all" else band)
headline, *sentences = atlas.conclusions(standings, model)
st.header(text.safe(headline), anchor=False)
st.markdown(text.safe(" ".join(sentences)))
st.caption("A bar counts the tables, and is coloured for those near the best. The last figure is the worst loss.")
widgets.chart(atlas.chart(standings), "How often each encoder is near the best, and its worst loss")
text.caption(atlas.METHOD)

with st.expander("The tables and their publishers"):
    shown = tables[["table", "credit", "task", "rows", "columns", "most_levels"]]
    shown.columns = ["Table", "Publisher", "Target", "Rows used", "Categorical columns", "Most levels"]
    widgets.table(shown, most_rows=len(tables))
layout.next_step("data", "measure it on your own table")
