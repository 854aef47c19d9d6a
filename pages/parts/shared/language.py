"""The language model's download button, and its progress over a table's names."""

from collections.abc import Sequence

import streamlit as st

from encoders.messages import InputError, quote
from encoders.methods.embedding import NotDownloaded, download_language_model, download_size, obstacle
from encoders.table.dataset import Feature
from pages.parts.server.jobs import Jobs
from pages.parts.shared import text


def offer(model: str, key: str) -> None:
    """Says how to get the model, unless it is at hand."""
    reason = obstacle(model)
    if isinstance(reason, NotDownloaded):
        text.info(
            f"The language model is skipped until {quote(model)} is downloaded from Hugging Face. "
            "It then runs on this server: nothing of your table is sent anywhere."
        )
        if st.button(f"Download the model ({download_size(model)})", icon=":material/download:", key=f"get_{key}"):
            _download(model)
    elif reason:
        text.info(f"The language model is skipped. {reason}")


def _download(model: str) -> None:
    try:
        with st.spinner("Downloading"):
            download_language_model(model)
    except InputError as problem:
        text.error(problem)
    else:
        st.rerun()


def read_names(jobs: Jobs, features: Sequence[Feature], model: str) -> None:
    bar = st.empty()
    for share in jobs.embed_names(features, model):
        bar.progress(share, "The language model is reading the names.")
    bar.empty()
