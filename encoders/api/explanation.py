"""A readable model with the table that it came from: what `encoders.explain` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from encoders.lab.lab import Lab
from encoders.messages import InputError, require, unknown
from encoders.model.readable import ReadableModel, row_sum, training_row
from encoders.notes import warn
from encoders.present import downloads, scorecard
from encoders.present.one_page import one_page
from encoders.table.dataset import Dataset
from encoders.table.new_file.new_rows import read_new_rows
from encoders.table.schema import schema_of

if TYPE_CHECKING:
    from encoders.present.style import Chart


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """A linear model, trained on every row, in parts that add up.

    Attributes
    ----------
    effects : DataFrame
        Each column and pair, how it is encoded and how far it typically moves the prediction; the largest first.
    scorecard : DataFrame
        For each level, knot, range and cell of a pair: rows, target rate, weight of evidence and exact points.
    steps : DataFrame
        The held-out score after each step of the best mix. The search is run in every fold when it is first read.
    """

    model: ReadableModel
    lab: Lab

    @property
    def effects(self) -> pd.DataFrame:
        return scorecard.effects_table(self.model)

    @property
    def scorecard(self) -> pd.DataFrame:
        return scorecard.scorecard(self.model)

    @cached_property
    def steps(self) -> pd.DataFrame:
        return scorecard.steps_table(self.lab.steps())

    def row(self, position: int | Mapping[str, Any] | pd.Series, of_class: object = None) -> pd.DataFrame:
        """Return how a prediction adds up: of the table's row at this position, from 0, or of a new row.

        A new row is a dict or a Series from column to value. With several classes the sum is for `of_class`, or else
        for the likeliest.
        """
        if isinstance(position, Mapping | pd.Series):
            row = self._new_row(position)
        else:
            row = training_row(self.lab.dataset, position)
        found = row_sum(self.model.points, row, None if of_class is None else self._output(of_class))
        return scorecard.row_table(self.model, row, found)

    def charts(self, of_class: object = None) -> dict[str, "Chart"]:
        """A curve, bars or a heat map by column or pair. With several classes, for `of_class` or else the first."""
        from encoders.present import effect_charts  # Altair is slow to import

        output = 0 if of_class is None else self._output(of_class)
        return {each.name: effect_charts.effect(self.model, each, output) for each in self.model.effects}

    def page(self) -> str:
        """Return the short mix's scorecard as an HTML file that prints on one page."""
        return one_page(self.model)

    def _new_row(self, cells: Any) -> Dataset:
        used = {name for sources in self.model.points.by_sources for name in sources}
        schema = schema_of(self.lab.tagged, self.lab.dataset, set(self.lab.dataset.input_names) - used)
        rows = read_new_rows(pd.DataFrame([dict(cells)]), schema)
        if rows.stops:
            raise InputError(" ".join(map(str, rows.stops)))
        warn(rows.notes, stacklevel=4)
        return rows.dataset

    def _output(self, name: object) -> int:
        target = self.model.outcome
        require(target.task == "multiclass", "A class can be chosen only where the target has three or more.")
        if str(name) not in target.classes:
            raise unknown("class", str(name), target.classes)
        return target.classes.index(str(name))

    def __repr__(self) -> str:
        return self.effects.to_string(index=False)


def workbook_with_scorecard(lab: Lab, encoder: str, sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """Only a linear model of a target has a scorecard."""
    if lab.dataset.target is None or not lab.settings.model.entry.linear:
        return downloads.workbook(sheets, lab.encoded(encoder).encoding)
    pipeline = lab.pipeline(encoder)
    model, encoding = lab.read(pipeline), pipeline.encoding
    how = pd.DataFrame({"How to read the scorecard": [scorecard.describe_points(model)]})
    return downloads.workbook({**sheets, "Scorecard": scorecard.scorecard(model), "About points": how}, encoding)
