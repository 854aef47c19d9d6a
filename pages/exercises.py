"""Learn: exercises that mark themselves."""

from pages.parts.learn import links
from pages.parts.learn.exercising import EXERCISES
from pages.parts.shared import layout

links.heading("Exercises")
chosen = links.tabs("Exercise", "exercise", {name: title for name, (title, _) in EXERCISES.items()})
_, show_exercise = EXERCISES[chosen]
show_exercise()
layout.next_step("atlas", "see what wins on real tables")
