"""The user's own mix, against one-hot and the best mix."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from encoders.experiment.comparison import Comparison
from encoders.insight.default_set import BEST_MIX
from encoders.insight.findings import Gain
from encoders.lab.lab import Lab
from encoders.methods.curves import CURVE, GRID
from encoders.methods.mix import LEFT_OUT, N_GRAMS, sources_of
from encoders.present import charts
from encoders.present.tables import choice_title
from encoders.present.wording import describe_gain, name_of
from pages.parts.advice import advising
from pages.parts.compare import results
from pages.parts.server.workspace import Workspace
from pages.parts.shared import chosen_model, menus, text, waiting, widgets


def mixes(space: Workspace) -> None:
    settings = space.recipe.settings
    st.markdown("Give each column its own encoder, bend numbers into curves and add pairs. That is **My mix**.")
    encoders, additions = st.columns(2, gap="large")
    with encoders:
        if space.tagged.dataset.features:
            _mix_editor(space)
        else:
            st.markdown("No column is categorical, so one-hot leaves the numbers as they are.")
    with additions:
        _curves_and_pairs(space)
    if settings.mix:
        score_beside(space, "my_mix", "Score my mix")


def score_beside(space: Workspace, mix: str, label: str) -> None:
    """Offer to score a mix on the comparison's own folds, and then show it on the ladder with all the others."""
    settings = space.recipe.settings
    wanted = replace(settings, encoders=("one_hot", mix))
    past = space.latest(wanted)

    def start() -> None:
        with space.reporting():
            space.start(wanted)

    if past is None:
        ended = next((each for each in reversed(space.runs) if space.matches(each, wanted)), None)
        if ended:
            text.warning(f"The run failed. {ended.error}" if ended.state == "failed" else "The run was cancelled.")
        st.button(label, type="primary", icon=":material/play_arrow:", on_click=start)
        return
    if running := [each for each in (past, space.latest(settings)) if each and each.state == "running"]:
        waiting.progress(running, key=mix)
        return
    analysis = chosen_model.current_analysis(space)
    together = space.compute(Comparison.joined, analysis.comparison, past.comparison) if analysis else past.comparison
    verdict = results.verdict_of(space, together)
    if (place := verdict.place(mix)) is None:
        results.problems(past.comparison)
        return
    rivals = [each for each in dict.fromkeys([verdict.place(BEST_MIX), verdict.plain_choice]) if each]
    gains = [describe_gain(Gain(verdict.contrast(rival, place)), together) for rival in rivals]
    st.header(text.safe(gains[0]), anchor=False)
    st.markdown(text.safe(" ".join(gains[1:])))
    widgets.verdict_chart(space, charts.ladder, verdict, "The ladder, with this mix")
    st.caption("The star marks what the verdict would recommend with this mix in the comparison.")
    if mix not in settings.encoders and st.button(f"Keep {name_of(place.result)} in the comparison"):
        space.compare(encoders=[*settings.encoders, mix])
        st.switch_page("pages/compare.py")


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
        analysis = chosen_model.current_analysis(space)
        about = "Other encoders are tested for the columns that matter most. It needs a finished comparison."
        if st.button("Suggest encoders", help=about, disabled=not analysis) and (ranked := advising.importance(space)):
            suited = waiting.result(space.jobs, Lab.encoders_by_column, space.lab, ranked, doing="Testing", slow=True)
            start_from(mix | {name: each.best for name, each in suited.items()})
            st.rerun()
        st.button("Clear", on_click=start_from, args=({},), disabled=not mix)
