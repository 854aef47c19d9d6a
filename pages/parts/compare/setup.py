"""What to compare, and how. Everything beyond the choice of encoders is folded away."""

from itertools import cycle

import streamlit as st

from encoders.experiment.models import MODELS
from encoders.experiment.settings import Split
from encoders.experiment.splits import folds_and_repeats
from encoders.insight.candidates import MIXES, candidate
from encoders.insight.default_set import BEST_MIX, DEFAULT, names_for, suited_to
from encoders.lab.language import is_asked_for
from encoders.lab.recipe import OPTIONS
from encoders.messages import counted
from encoders.methods.catalogue import CATALOGUE, SET_TITLES, SETS, expand
from encoders.methods.entry import FAMILIES
from encoders.methods.meaning import chosen_model
from encoders.present.wording import describe_suited
from encoders.table.dataset import Dataset
from pages.parts.server.workspace import Workspace
from pages.parts.shared import language, layout, menus, text
from pages.parts.shared.widgets import bound, family_dot, option, parameter_controls, titled

_PENALTIES = {"fixed": "Fixed", "inf": "None", "auto": "Tuned"}


def controls(space: Workspace) -> None:
    named, dataset = space.recipe.settings.encoders, space.tagged.dataset
    chosen, sets = names_for(dataset, named), {DEFAULT: (DEFAULT,), **SETS}
    active = next((name for name, members in sets.items() if set(members) == set(expand(named))), None)
    running = space.shown is not None and space.shown.state == "running" and space.matches(space.shown)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            f"Compare {counted(len(chosen), 'encoder')}",
            type="primary",
            icon=":material/play_arrow:",
            on_click=space.compare,
            disabled=running or not chosen,
        )
        bound(
            st.segmented_control,
            "Set of encoders",
            active,
            lambda name: space.update(encoders=sets[name] if name else named),
            "encoder_set",
            label_visibility="collapsed",
            **titled({DEFAULT: "For this table", **SET_TITLES}),
        )
        if not layout.presenting():
            for label, icon, content in (
                ("Encoders", "category", _encoders),
                ("Model", "tune", _model),
                ("Splits", "call_split", _splits),
            ):
                panel = st.popover(label, icon=f":material/{icon}:", key=f"panel_{label}", on_change="rerun")
                if panel.open:
                    with panel, st.container(width=menus.PANEL_WIDTH if label == "Encoders" else 440):
                        content(space)
    settings = space.recipe.settings
    if is_asked_for(settings, chosen):
        language.offer(chosen_model(settings.parameters), "compare")
    slow = [each.title for each in (candidate(name, space.recipe.settings) for name in chosen) if each.slow]
    if slow and active != DEFAULT and not (space.shown and space.matches(space.shown)):
        text.caption(f"Slow on large tables: {', '.join(slow)}.")


def chosen_by_family(space: Workspace) -> None:
    settings = space.recipe.settings
    chosen = [candidate(name, settings) for name in names_for(space.tagged.dataset, settings.encoders)]
    for family, title in FAMILIES.items():
        if members := [each.title for each in chosen if each.family == family]:
            st.markdown(f"{family_dot(family)} **{title}:** {', '.join(members)}")
    if DEFAULT in settings.encoders:
        st.markdown(f"{family_dot('baseline')} **For reference:** gradient boosting without an encoder")
        text.caption(
            f"{why_these(space.tagged.dataset)} The best mix and boosting join the verdict when they are done."
        )


def why_these(dataset: Dataset) -> str:
    if dataset.texts and not dataset.features:
        return "No column is categorical, so the commonest words are set against the best mix, which reads them all."
    if not dataset.features:
        return "No column is categorical, so the plain numbers are set against the best mix's curves and pairs."
    return " ".join(map(describe_suited, suited_to(dataset)))


def _encoders(space: Workspace) -> None:
    settings = space.recipe.settings
    chosen = names_for(space.tagged.dataset, settings.encoders)
    names = dict.fromkeys([*CATALOGUE, *MIXES, *chosen])

    def change(picked: list[str]) -> None:
        default = names_for(space.tagged.dataset, [DEFAULT])
        only_added = DEFAULT in settings.encoders and set(default) <= set(picked)
        added = [name for name in names if name in picked and name not in default]
        space.update(encoders=[DEFAULT, *added] if only_added else [name for name in names if name in picked])

    menus.pills_by_family([candidate(name, settings) for name in names], chosen, change, "family")
    with st.expander("Parameters, rare and missing levels"):
        level_controls(space)
        if BEST_MIX in chosen:
            option(space, "use_language_model", help="The best mix then also tries what names and free text mean.")
        for name in chosen:
            if name in CATALOGUE:
                parameter_controls(space, CATALOGUE[name], prefixed=True)


def level_controls(space: Workspace) -> None:
    option(space, "pool_below", step=5)
    option(space, "fill_missing")


def _model(space: Workspace) -> None:
    model, task = space.recipe.settings.model, space.tagged.tags.task
    option(space, "model", **titled({kind: entry.title_for(task) for kind, entry in MODELS.items()}))
    text.caption(model.entry.idea)
    if model.entry.linear:
        bound(
            st.segmented_control,
            "Penalty",
            model.c if isinstance(model.c, str) else "fixed",
            lambda kind: space.update(c=1.0 if kind == "fixed" else kind),
            "penalty",
            required=True,
            help="A penalty keeps coefficients small. Tuning uses each fold's training rows only.",
            **titled(_PENALTIES),
        )
        if not isinstance(model.c, str):
            option(space, "c", label="C (smaller is a stronger penalty)", step=0.5, help=None)
    else:
        for name, side in zip(model.entry.parameters, cycle(st.columns(2))):
            with side:
                option(space, name)
    for name in ("scaling", "imputation", "balance_classes", "log_target"):
        if not OPTIONS[name].tasks or task in OPTIONS[name].tasks:
            option(space, name)


def _splits(space: Workspace) -> None:
    split, tagged = space.recipe.settings.split, space.tagged
    tags = tagged.tags
    bound(
        st.segmented_control,
        "Test on",
        split.holdout is not None,
        lambda single: space.update(holdout=0.2 if single else None),
        "single",
        required=True,
        **titled({False: "Several folds", True: "One hold-out"}),
    )
    with st.container(horizontal=True):
        if split.holdout:
            option(space, "holdout")
        else:
            folds, repeats = folds_and_repeats(tagged.dataset, Split())
            option(space, "folds", value=None, placeholder=f"Automatic ({folds})")
            if not tags.time:
                option(space, "repeats", value=None, placeholder=f"Automatic ({repeats})")
        option(space, "seed")
    others = [column for column in tagged.table if column.name != tags.target]
    bound(
        st.selectbox,
        "Keep groups whole",
        tags.group,
        lambda name: space.update(group=name, time=None),
        "group",
        options=[each.name for each in others],
        index=None,
        placeholder="No groups",
        help="For several rows per customer or patient: no model is tested on someone it trained on.",
    )
    timed = [
        column.name
        for column in sorted(others, key=lambda each: each.kind != "date")
        if column.kind != "text" or column.name == tags.time
    ]
    bound(
        st.selectbox,
        "Or go forward in time",
        tags.time,
        lambda name: space.update(time=name, group=None),
        "time",
        options=timed,
        index=None,
        placeholder="No time order",
        help="Train on the past and test on the future.",
    )
    if tags.time:
        unit = "days" if tagged.table[tags.time].kind == "date" else "the column's own unit"
        option(space, "gap", label=f"Gap before each test, in {unit}", step=1.0, help=None)
    elif not tags.group:
        option(space, "keep_copies_together")
