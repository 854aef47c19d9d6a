"""Learn: the course, one chapter to a screen. The address names the chapter, as `step`."""

import streamlit as st

from encoders.lessons.course import CHAPTERS, EXPERIMENTS
from encoders.lessons.toy import encode_toy, toy_table
from encoders.methods.catalogue import CATALOGUE
from encoders.present.column_charts import heatmap
from pages.parts.learn import experimenting, links
from pages.parts.learn.exercising import EXERCISES
from pages.parts.preview.codebooks import card_title
from pages.parts.shared import layout, text, widgets


def navigation(current: str) -> None:
    ids, minutes = list(CHAPTERS), [each.minutes for each in CHAPTERS.values()]
    place = ids.index(current)
    before, after = ids[max(place - 1, 0)], ids[min(place + 1, len(ids) - 1)]
    titles = {name: f"{number}. {CHAPTERS[name].title}" for number, name in enumerate(ids, 1)}
    start, end, whole = sum(minutes[:place]), sum(minutes[: place + 1]), sum(minutes)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Back", on_click=links.choose, args=("step", before), disabled=before == current)
        links.choice(st.selectbox, "Step", "step", titles, current, label_visibility="collapsed", width=300)
        st.button("Next", on_click=links.choose, args=("step", after), disabled=after == current, type="primary")
        st.progress(end / whole, f"Step {place + 1} of {len(ids)} · minutes {start} to {end} of {whole}")


def why_numbers() -> None:
    for place, encoder in zip(st.columns(3, border=True), ("ordinal", "one_hot", "binary"), strict=True):
        entry, book = CATALOGUE[encoder], encode_toy(toy_table(encoder), encoder).book
        with place:
            card_title(entry, "of four sizes")
            codes = book.table(slice(len(book.levels)))
            widgets.chart(heatmap(codes, book.levels, book.suffixes), entry.title)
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


chapter = CHAPTERS[links.chosen("step", CHAPTERS, "numbers")]
links.heading(chapter.title)
navigation(chapter.id)
introduction = st.empty()  # it keeps its place, or the old screen would stay under the new one while that is computed
if chapter.id not in experimenting.guesses():
    introduction.markdown(text.safe(chapter.introduction))

if chapter.id in EXPERIMENTS:
    experimenting.show(EXPERIMENTS[chapter.id])
elif chapter.id == "numbers":
    why_numbers()
else:
    your_own_table()

# An exercise would give away the answer to the guess above it.
if chapter.exercise and (chapter.id in experimenting.guesses() or chapter.id not in EXPERIMENTS):
    title, show_exercise = EXERCISES[chapter.exercise]
    st.header(f"Your turn: {title.lower()}", anchor=False, divider="gray")
    show_exercise()
