"""The parts of the Learn pages."""

import streamlit as st


def pages() -> list[st.Page]:
    return [
        st.Page("pages/course.py", title="Course", url_path="learn"),
        st.Page("pages/encoder_lessons.py", title="Encoders", url_path="encoders"),
        st.Page("pages/experiments.py", title="Experiments"),
        st.Page("pages/exercises.py", title="Exercises"),
        st.Page("pages/studies.py", title="Studies"),
    ]
