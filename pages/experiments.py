"""Learn: short experiments, each with a guess, one control, one chart and one sentence to take away."""

from encoders.lessons.course import CHAPTERS, EXPERIMENTS
from pages.parts.learn import experimenting, links
from pages.parts.shared import layout

links.heading("Experiments")
chosen = links.tabs("Experiment", "experiment", {name: CHAPTERS[name].title for name in EXPERIMENTS})
experimenting.show(EXPERIMENTS[chosen])
if chosen == "leakage" and chosen in experimenting.guesses():
    experimenting.leakage_on_own_table()
layout.next_step("exercises", "check yourself")
