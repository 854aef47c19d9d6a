"""The language model's download button, and its progress over a table's names."""

from collections.abc import Sequence

import streamlit as st

from encoders.messages import InputError, quote
from encoders.methods.embedding import (
    NameVectors,
    NotDownloaded,
    download_language_model,
    download_size,
    embed_step,
    keep_vectors,
    obstacle,
    steps_to_embed,
)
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
    steps = steps_to_embed(features, model)
    done: list[NameVectors] = []
    total, bar = sum(map(len, steps)), st.empty()
    for names in steps:
        bar.progress(len(done) / len(steps), f"The language model is reading {total:,} names.")
        done.append(jobs.once(embed_step, names, model, slow=True))
    keep_vectors(features, model, done)
    bar.empty()
