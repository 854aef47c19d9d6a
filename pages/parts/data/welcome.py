"""The first page's account of what the product does. `make pictures` draws its pictures."""

from base64 import b64encode
from pathlib import Path

import streamlit as st

_PICTURES = Path(__file__).with_name("pictures")
_STEPS = {
    "rows": ("Bring a table with categories", "Five rows of a census table: occupation, education and income"),
    "codes": ("See them turned into numbers", "The five occupations under four encoders"),
    "ladder": (
        "Learn which way is worth using",
        "Scores on the census table, from a guess up to the best mix and boosting",
    ),
}


def show() -> None:
    st.markdown(
        "Models need numbers, and there are dozens of ways to turn a category into them. Find the one for your table."
    )
    for number, (place, (name, (title, shown))) in enumerate(zip(st.columns(3), _STEPS.items(), strict=True), 1):
        with place, st.container(gap="xsmall"):
            st.markdown(f"**{number}. {title}**")
            drawing = b64encode((_PICTURES / f"{name}.svg").read_bytes()).decode()
            # `st.image` would keep the first page waiting for NumPy.
            st.html(f'<img class="step" alt="{shown}" src="data:image/svg+xml;base64,{drawing}">')
