"""Moving through the course, and its two steps that are not experiments."""

import streamlit as st

from encoders.lessons.course import STEPS, Step
from encoders.lessons.toy import encode_toy, toy_table
from encoders.methods.catalogue import CATALOGUE
from encoders.present.column_charts import heatmap
from pages.parts.learn import links
from pages.parts.preview.codebooks import card_title
from pages.parts.shared import layout, text, widgets


def navigation(step: Step) -> None:
    ids = list(STEPS)
    place = ids.index(step.id)
    before, after = ids[max(place - 1, 0)], ids[min(place + 1, len(ids) - 1)]
    titles = {name: f"{number}. {STEPS[name].title}" for number, name in enumerate(ids, 1)}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Back",
            on_click=links.choose,
            args=("step", before),
            disabled=before == step.id,
            icon=":material/arrow_back:",
        )
        links.choice(st.selectbox, "Step", "step", titles, step.id, label_visibility="collapsed", width=300)
        st.button(
            "Next",
            on_click=links.choose,
            args=("step", after),
            disabled=after == step.id,
            type="primary",
            icon=":material/arrow_forward:",
            icon_position="right",
        )
        minutes = [each.minutes for each in STEPS.values()]
        start, end, whole = sum(minutes[:place]), sum(minutes[: place + 1]), sum(minutes)
        st.progress(end / whole, f"Step {place + 1} of {len(ids)} · minutes {start} to {end} of {whole}")


def why_numbers() -> None:
    encoders = ("ordinal", "one_hot", "binary")
    for place, encoder in zip(st.columns(len(encoders), border=True), encoders, strict=True):
        entry, book = CATALOGUE[encoder], encode_toy(toy_table(encoder), encoder).book
        with place:
            card_title(entry, "of four sizes")
            codes = book.table(slice(len(book.levels)))
            widgets.chart(heatmap(codes, book.levels, [name or "value" for name in book.suffixes]), entry.title)
            text.caption(entry.summary)


def your_own_table() -> None:
    steps, reminders = st.columns(2, border=True)
    with steps:
        st.subheader("Try it", anchor=False)
        st.page_link("pages/data.py", label="1\\. Upload a table, or take a sample", icon=":material/upload:")
        st.page_link("pages/columns.py", label="2\\. Say which columns have an order", icon=":material/sell:")
        st.page_link("pages/compare.py", label="3\\. Guess the winner, then compare", icon=":material/leaderboard:")
        st.page_link("pages/atlas.py", label="4\\. See what wins on other tables", icon=":material/map:")
    with reminders:
        st.subheader("Take with you", anchor=False)
        text.bullets(
            [
                "Count 0, 1, 2 only where the order is real.",
                "Smooth the mean target of rare levels.",
                "Fit every encoder on the training rows alone.",
                "Trust no winner of a single split.",
                "Compare under the model that you will use.",
            ]
        )
    layout.next_step("encoder_lessons", "look up how each encoder works")
