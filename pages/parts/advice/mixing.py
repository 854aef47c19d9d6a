"""The user's own mix, against one-hot and the best mix."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from encoders.insight.candidates import MIXES
from encoders.insight.findings import Gain
from encoders.insight.verdict import Verdict
from encoders.methods.catalogue import expand
from encoders.methods.curves import CURVE, GRID
from encoders.methods.mix import LEFT_OUT, N_GRAMS, sources_of
from encoders.present import charts
from encoders.present.tables import choice_title
from encoders.present.wording import describe_gain
from pages.parts.advice import advising
from pages.parts.compare import inside, results
from pages.parts.server.workspace import Workspace
from pages.parts.shared import menus, text, waiting, widgets


def mixes(space: Workspace) -> None:
    settings = space.recipe.settings
    st.markdown(
        "Give each column its own encoder, bend numbers into curves and add pairs. That is **My mix**. "
        "Then score it against one-hot and the **best mix**, which searches for all this again inside every fold."
    )
    encoders, additions = st.columns(2, gap="large")
    with encoders:
        if space.tagged.dataset.features:
            _mix_editor(space)
        else:
            st.markdown("No column is categorical, so one-hot leaves the numbers as they are.")
    with additions:
        _curves_and_pairs(space)
    mixed = [*(["my_mix"] if settings.mix else []), "best_mix"]
    wanted = replace(settings, encoders=("one_hot", *mixed))
    past = space.latest(wanted)

    def start() -> None:
        with space.reporting():
            space.start(wanted)

    if past is None:
        ended = next((each for each in reversed(space.runs) if space.matches(each, wanted)), None)
        if ended:
            text.warning(
                f"The search failed. {ended.error}" if ended.state == "failed" else "The search was cancelled."
            )
        st.button("Search and compare the mixes", type="primary", icon=":material/play_arrow:", on_click=start)
    elif past.state == "running":
        waiting.progress([past], key="mixes")
    else:
        verdict = results.verdict_of(space, past.comparison)
        headline, *others = (_gain(verdict, mix) for mix in mixed)
        st.header(headline, anchor=False)
        for sentence in others:
            st.markdown(sentence)
        widgets.chart(charts.gaps(verdict), "The mixes against one-hot")
        results.problems(verdict.comparison)
        if best := verdict.place("best_mix"):
            st.markdown("**What the best mix chose**, and in what share of the folds. A pair adds to its two columns.")
            inside.choices(best.result)
        if st.button("Compare them beside the single encoders"):
            space.compare(encoders=expand([*settings.encoders, *mixed]))
            st.switch_page("pages/compare.py")


def _gain(verdict: Verdict, mix: str) -> str:
    mixed, one_hot = verdict.place(mix), verdict.place("one_hot")
    if not mixed or not one_hot:
        return f"{MIXES[mix]} could not be set against one-hot."
    return describe_gain(Gain(verdict.contrast(one_hot, mixed)), verdict.comparison, base="one-hot")


def _curves_and_pairs(space: Workspace) -> None:
    mix, dataset = space.recipe.settings.mix, space.tagged.dataset
    names = [*(feature.name for feature in dataset.features), *dataset.number_names]
    curves = [key for key, encoder in mix.items() if encoder == CURVE]
    pairs = [key for key in mix if len(sources_of(key, names)) == 2]

    def choose(among: list[str], encoder: str, chosen: list[str]) -> None:
        others = {key: each for key, each in mix.items() if key not in among}
        space.update(mix=others | {key: mix.get(key, encoder) for key in chosen})

    widgets.bound(
        st.multiselect,
        "Curves",
        curves,
        partial(choose, curves, CURVE),
        "mix_curves",
        options=dataset.number_names,
        placeholder="Choose numeric columns",
        wrap=True,
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = st.selectbox("Pair", names, None, placeholder="One column")
        second = st.selectbox("with", names, None, placeholder="Another")
        both = [name for name in names if name in (first, second)]
        is_new = len(both) == 2 and all(set(sources_of(key, names)) != set(both) for key in pairs)
        st.button("Add", disabled=not is_new, on_click=choose, args=([], GRID, [" × ".join(both)]))
    if pairs:
        widgets.bound(
            st.multiselect, "Pairs", pairs, partial(choose, pairs, GRID), "mix_pairs", options=pairs, wrap=True
        )
    st.caption("Preview shows the codebook of any curve or pair.")


def _mix_editor(space: Workspace) -> None:
    mix, key = space.recipe.settings.mix, f"mix_{space.revision}"
    titles = menus.catalogue_titles() | {name: choice_title(name) for name in (N_GRAMS, LEFT_OUT)}
    ids = {title: name for name, title in titles.items()}
    names = [feature.name for feature in space.tagged.dataset.features]

    def apply_edits() -> None:
        edits = st.session_state[key]["edited_rows"].items()
        space.update(mix=mix | {names[int(row)]: ids[edit["Encoder"]] for row, edit in edits})

    def start_from(chosen: dict[str, str]) -> None:
        space.update(mix=chosen)
        space.revision += 1

    frame = pd.DataFrame({"Column": names, "Encoder": [titles[mix.get(name, "one_hot")] for name in names]})
    editable = {"Encoder": st.column_config.SelectboxColumn(options=list(ids), required=True)}
    st.data_editor(frame, key=key, on_change=apply_edits, disabled=["Column"], hide_index=True, column_config=editable)
    with st.container(horizontal=True):
        if st.button("Start from the advice"):
            start_from(mix | {each.name: each.encoder for each in advising.importance(space).columns if each.encoder})
            st.rerun()
        st.button("Clear", on_click=start_from, args=({},), disabled=not mix)
