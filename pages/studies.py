"""Learn: published studies replayed, and one study's rule for choosing encoders, run on the visitor's table."""

import streamlit as st

from encoders.lessons.studies import STUDIES
from pages.parts.learn import links, published_rule, study
from pages.parts.shared import layout

links.heading("Published studies")
titles = {name: each.title for name, each in STUDIES.items()} | {"rule": "A published rule, on your table"}
chosen = links.choice(st.selectbox, "Study", "study", titles, "seventeen", width=420, label_visibility="collapsed")
if chosen == "rule":
    published_rule.show()
    layout.next_step("compare", "see which encoder scores best")
else:
    study.show(STUDIES[chosen])
    layout.next_step("data", "try it on your own table")
