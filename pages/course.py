"""Learn: the course, one step to a screen. The address names the step."""

import streamlit as st

from encoders.lessons.course import STEPS
from encoders.lessons.questions import EXPERIMENTS
from pages.parts.learn import course_steps, experimenting, links
from pages.parts.learn.exercising import EXERCISES
from pages.parts.shared import text

step = STEPS[links.chosen("step", STEPS, "numbers")]
links.heading(step.title)
course_steps.navigation(step)
introduction = st.empty()  # it keeps its place, or the old screen would stay under the new one while that is computed
if step.id not in experimenting.guesses():
    introduction.markdown(text.safe(step.introduction))

if step.id in EXPERIMENTS:
    experimenting.show(EXPERIMENTS[step.id])
elif step.id == "numbers":
    course_steps.why_numbers()
else:
    course_steps.your_own_table()

# An exercise would give away the answer to the guess above it.
if step.exercise and (step.id in experimenting.guesses() or step.id not in EXPERIMENTS):
    exercise = EXERCISES[step.exercise]
    st.header(f"Your turn: {exercise.title.lower()}", anchor=False, divider="gray")
    exercise.show()
