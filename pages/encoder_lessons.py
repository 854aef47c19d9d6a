"""Learn: each encoder on a tiny table that the student can edit. The address names the encoder."""

import streamlit as st

from encoders.lessons import atlas
from encoders.lessons.toy import encode_toy
from encoders.messages import InputError, quote
from encoders.methods.catalogue import CATALOGUE
from pages.parts.learn import lesson, links
from pages.parts.shared import layout, menus, text

links.heading("How each encoder works")
titles = menus.catalogue_titles()
left, right = st.columns(2)
first = links.choice(left.selectbox, "Encoder", "encoder", titles, "one_hot")
second = links.choice(right.selectbox, "Beside it", "beside", {"none": "Nothing"} | titles, "none")
shown = [CATALOGUE[name] for name in dict.fromkeys([first, second]) if name in CATALOGUE]

for place, entry in zip(st.columns(len(shown), border=True), shown, strict=True):
    with place:
        lesson.introduction(entry)

editor, *places = st.columns([4, 5, 5] if len(shown) > 1 else [2, 3], gap="medium")
with editor:
    st.markdown("**Edit any cell, or add a row**")
    frame = lesson.editable(shown)
    rows = {number: f"Row {number}" for number in range(1, max(len(frame), 1) + 1)}
    row = links.choice(st.selectbox, "Work out", "row", rows, 1) - 1

examples = {}
for place, entry in zip(places, shown, strict=True):
    with place:
        st.markdown(f"**{entry.title}** of {text.safe(quote(frame.columns[0]))}")
        try:
            examples[entry.id] = encode_toy(frame, entry.id)
        except InputError as reason:
            text.info(str(reason))
        else:
            lesson.encoded_rows(entry, examples[entry.id], row, len(shown))

for place, entry in zip(st.columns(len(shown), border=True), shown, strict=True):
    with place:
        st.markdown(f"**Use {entry.title} for:** {text.safe(entry.use)}  \n**Avoid it for:** {text.safe(entry.avoid)}")
        st.markdown(f"**In the atlas:** {text.safe(atlas.record(entry.id))}")
        if entry.id in examples:
            lesson.library_code(entry, examples[entry.id])

if not layout.presenting():
    st.caption(
        "In the formulas, k is the number of levels and r a level's rank; "
        "n, s and ȳ are a count of rows, a sum of targets and a mean target, for the level ℓ or over all rows. "
        "A bracket such as [r = j] is 1 if it holds, and 0 if not."
    )
layout.next_step("experiments", "see what goes wrong, in short experiments")
