"""Learn: exercises that mark themselves."""

from pages.parts.learn import links
from pages.parts.learn.exercising import EXERCISES
from pages.parts.shared import layout

links.heading("Exercises")
chosen = links.tabs("Exercise", "exercise", {name: each.title for name, each in EXERCISES.items()})
EXERCISES[chosen].show()
layout.next_step("atlas", "see what wins on real tables")
