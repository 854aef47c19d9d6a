"""Choosing a table: an upload or a sample."""

import streamlit as st

from pages.parts.layout import workspace
from sample_data import SAMPLES


def _load_upload(key: str) -> None:
    from encoders.table.options import ReadOptions
    from pages.parts.workspace import Source

    if upload := st.session_state[key]:
        workspace().load_upload(Source(upload.name, upload.getvalue()), ReadOptions())


def choose_source() -> None:
    st.file_uploader(
        "Upload a CSV, TSV, Excel (.xlsx) or Parquet file",
        key="upload",
        on_change=_load_upload,
        args=("upload",),
        help=(
            "Up to 2,000 columns, and 5 million cells in a workbook. The file stays on the machine that runs this app."
        ),
    )
    st.markdown("**Or start from a sample**, already tagged")
    samples = list(SAMPLES.values())
    for start in range(0, len(samples), 3):
        for place, sample in zip(st.columns(3, border=True), samples[start : start + 3], strict=False):
            with place, st.container(gap="xxsmall"):
                st.button(
                    f"**{sample.title}**",
                    on_click=lambda sample=sample: workspace().load_sample(sample),
                    type="tertiary",
                    icon=":material/arrow_forward:",
                    icon_position="right",
                )
                st.caption(sample.shows)
