"""Learn: each encoder on a tiny table that the student can edit. The address names the encoder."""

import streamlit as st

from encoders.lessons.arithmetic import worked
from encoders.lessons.toy import encode_toy, toy_table
from encoders.messages import InputError
from encoders.methods.catalogue import CATALOGUE
from encoders.present.column_charts import heatmap
from pages.parts import layout, text, widgets
from pages.parts.codebooks import card_title

SHOWN_COLUMNS = 8

layout.heading("How each encoder works", with_switch=True)
left, right = st.columns(2)
with left:
    first = widgets.linked_choice(
        st.selectbox, "Encoder", "encoder", {name: widgets.with_family(name) for name in CATALOGUE}, "one_hot"
    )
with right:
    second = widgets.linked_choice(
        st.selectbox,
        "Beside it",
        "beside",
        {"none": "Nothing"} | {name: widgets.with_family(name) for name in CATALOGUE},
        "none",
    )
shown = [CATALOGUE[name] for name in dict.fromkeys([first, second]) if name in CATALOGUE]

for place, entry in zip(st.columns(len(shown), border=True), shown, strict=True):
    with place:
        words, formula = (
            st.columns([3, 2], vertical_alignment="center")
            if len(shown) == 1 and len(entry.formula) < 75
            else (st.container(), st.container())
        )
        with words:
            card_title(entry, f"Width: {entry.width_text}")
            st.markdown(text.safe(entry.idea))
        formula.latex(entry.formula)

start = toy_table(*(entry.id for entry in shown))
editor, *places = st.columns([4, *[10 // len(shown)] * len(shown)] if len(shown) > 1 else [2, 3], gap="medium")
with editor:
    st.markdown("**Edit any cell, or add a row**")
    frame = st.data_editor(
        start, num_rows="dynamic", hide_index=True, height="content", key=f"toy_{'_'.join(start.columns)}"
    ).dropna(how="all")
    frame = frame.reset_index(drop=True)
    row = st.number_input("Work out row", 1, max(len(frame), 1)) - 1

for place, entry in zip(places, shown, strict=True):
    with place:
        st.markdown(f"**{entry.title}** of {text.safe(f'“{start.columns[0]}”')}")
        try:
            example = encode_toy(frame, entry.id)
        except InputError as reason:
            text.info(str(reason))
            continue
        most = SHOWN_COLUMNS // len(shown) + 1
        labels = [f"{'▸ ' * (index == row)}{index + 1}  {level}" for index, level in enumerate(frame.iloc[:, 0])]
        if example.book.width:
            widgets.chart(
                heatmap(
                    example.values[:, :most],
                    labels,
                    [name or "value" for name in example.book.suffixes[:most]],
                ),
                f"The rows under {entry.title}",
            )
        if example.book.width > most:
            st.caption(f"The first {most} of {example.book.width} columns.")
        st.code("\n".join([f"Row {row + 1}", *worked(example, row)]), language=None, wrap_lines=True)
        if entry.uses_target and example.book.training is None and entry.family == "statistics":
            st.caption(
                "This is the codebook, which new rows get. "
                "In a comparison, each training row's value comes from other folds."
            )

for place, entry in zip(st.columns(len(shown), border=True), shown, strict=True):
    place.markdown(f"**Use {entry.title} for:** {text.safe(entry.use)}  \n**Avoid it for:** {text.safe(entry.avoid)}")

if not layout.presenting():
    st.caption(
        "In the formulas, k is the number of levels and r a level's rank; "
        "n, s and ȳ are a count of rows, a sum of targets and a mean target, for the level ℓ or over all rows."
    )
layout.next_step("experiments", "see what goes wrong, in short experiments")
