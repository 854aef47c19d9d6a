"""Menus of encoders. There are many, so each menu is grouped by family."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from encoders.methods.catalogue import CATALOGUE
from encoders.methods.codebook import Candidate
from encoders.methods.entry import FAMILIES, Encoder
from pages.parts.shared.widgets import bound, family_dot, titled

PANEL_WIDTH = 680


def with_family(encoder: Encoder | Candidate) -> str:
    """For a drop-down list, which has no headings. Typing a family's name then narrows it to that family."""
    return f"{FAMILIES[encoder.family]}: {encoder.title}"


def catalogue_titles() -> dict[str, str]:
    return {name: with_family(entry) for name, entry in CATALOGUE.items()}


def pills_by_family(
    offered: Sequence[Encoder | Candidate], chosen: Sequence[str], change: Callable[[list[str]], None], key: str
) -> None:
    """`change` gets all that are chosen, with the newest last."""

    def pick(members: dict[str, str], picked: list[str]) -> None:
        kept = [name for name in chosen if name in picked or name not in members]
        change(list(dict.fromkeys([*kept, *picked])))

    for family, title in FAMILIES.items():
        members = {
            each.id: f"{each.title} (slow)" if each.slow else each.title for each in offered if each.family == family
        }
        if members:
            bound(
                st.pills,
                f"{family_dot(family)} {title}",
                [name for name in chosen if name in members],
                partial(pick, members),
                f"{key}_{family}",
                selection_mode="multi",
                **titled(members),
            )
