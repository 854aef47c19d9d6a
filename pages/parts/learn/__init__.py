"""The parts of the Learn pages."""

import streamlit as st


def pages() -> list[st.Page]:
    return [
        st.Page("pages/encoder_lessons.py", title="Encoders", url_path="encoders"),
        st.Page("pages/experiments.py", title="Experiments"),
        st.Page("pages/studies.py", title="Studies"),
    ]
