"""Advice: which columns matter, which encoder suits each, and whether a mix beats one-hot."""

import streamlit as st

from encoders.insight.advice import advise
from encoders.messages import counted
from encoders.present import tables
from pages.parts import advising, layout, waiting, widgets

layout.heading("Advice")
space = layout.need_categories("Here you will get an encoder for each column, with the reason.")
dataset, settings = space.tagged.dataset, space.recipe.settings

advice = waiting.result(space.jobs, advise, dataset, settings, doing="Testing each column", slow=True)

related = sum(each.association.related for each in advice)
st.header(
    f"{related} of {counted(len(advice), 'categorical column')} clearly relate{'s' * (related == 1)} to the target.",
    anchor=False,
)
table = tables.advice_table(advice)
table["Adjusted p"] = [advising.p_text(value) for value in table["Adjusted p"]]
explained = st.column_config.TextColumn(
    help="How often shuffled data looks this related, allowing for the number of columns tested."
)
widgets.table(table.drop(columns="Reason"), {"Adjusted p": explained}, most_rows=10)

views = {
    "Evidence and rule": lambda: advising.column_advice(space, advice),
    "Best mix and your own": lambda: advising.mixes(space, advice),
}
for tab, view in zip(st.tabs(list(views), key="advice_tab", on_change="rerun"), views.values(), strict=True):
    if tab.open:
        with tab:
            view()
layout.next_step("export", "take the answer away")
