"""Encoder Lab's dashboard: navigation only. Start it with `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from pages.parts.server import downloads
from pages.parts.server.gate import Gate
from pages.parts.server.serving import lifespan
from pages.parts.shared import layout


def main() -> None:
    st.set_page_config(layout="wide")
    sections = {
        "": [
            st.Page("pages/data.py", title="Data", default=True),
            st.Page("pages/columns.py", title="Columns"),
            st.Page("pages/preview.py", title="Preview"),
            st.Page("pages/compare.py", title="Compare"),
            st.Page("pages/advice.py", title="Advice"),
            st.Page("pages/predict.py", title="Predict"),
            st.Page("pages/export.py", title="Export"),
        ],
        "Learn": [
            st.Page("pages/course.py", title="Course", url_path="learn"),
            st.Page("pages/encoder_lessons.py", title="Encoders", url_path="encoders"),
            st.Page("pages/experiments.py", title="Experiments"),
            st.Page("pages/exercises.py", title="Exercises"),
            st.Page("pages/atlas.py", title="Atlas"),
            st.Page("pages/studies.py", title="Studies"),
        ],
    }
    layout.show(st.navigation(sections, position="top"))


# Given a callable, Streamlit always routes through it, even for a deep link to a cold server.
app = st.App(
    main,
    lifespan=lifespan,
    routes=[downloads.ROUTE],
    middleware=[Middleware(Gate)],
    on_script_error=layout.show_failure,
)
