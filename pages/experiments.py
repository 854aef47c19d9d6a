"""Learn: short experiments, each with a control or two, one chart and one sentence to take away."""

import streamlit as st

from pages.parts import experimenting, layout, widgets

EXPERIMENTS = {
    "leakage": ("Leakage", experimenting.leakage),
    "order": ("False order", experimenting.false_order),
    "luck": ("The lucky split", experimenting.lucky_split),
    "smoothing": ("Rare levels", experimenting.smoothing),
    "width": ("Width and collisions", experimenting.width),
    "model": ("The model matters", experimenting.model_matters),
}

layout.heading("Experiments", with_switch=True)
titles = {name: title for name, (title, _) in EXPERIMENTS.items()}
chosen = widgets.linked_choice(
    st.segmented_control,
    "Experiment",
    "experiment",
    titles,
    "leakage",
    required=True,
    label_visibility="collapsed",
)
EXPERIMENTS[chosen][1]()
layout.next_step("studies", "replay the published studies")
