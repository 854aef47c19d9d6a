"""Predict: take the table's model or a model file, add new rows, see what has changed, and download."""

from pages.parts.predict import predicting
from pages.parts.shared import layout

layout.heading("Predict")
predicting.show()
if layout.workspace():
    layout.next_step("export", "download the report and the model")
