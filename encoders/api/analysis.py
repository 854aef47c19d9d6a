"""A finished comparison with the table that it came from: everything that can be shown or exported."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from encoders.api.explanation import workbook_with_scorecard
from encoders.doubts import Doubt, routine_notes
from encoders.experiment.comparison import Comparison
from encoders.experiment.metrics import metric_named
from encoders.experiment.settings import Judging
from encoders.insight.default_set import Suited, depends_on_table, suited_to
from encoders.insight.findings import Across, Findings, find, find_across
from encoders.insight.importance import Importance
from encoders.insight.verdict import Verdict, judge
from encoders.lab.encoded import EncodedTable
from encoders.lab.lab import Lab
from encoders.lab.recipe import Recipe
from encoders.messages import InputError, quote, require, unknown
from encoders.methods.codebook import Encoding
from encoders.model.evaluation import held_out_scores
from encoders.model.fitted import FittedModel
from encoders.notes import Note
from encoders.options import checked, options_of, taking
from encoders.present import downloads, tables
from encoders.present.plain_words import describe_action, describe_performance
from encoders.present.script import script
from encoders.present.wording import Summary, summarise
from encoders.table.schema import schema_of
from encoders.table.tagging import TaggedTable

if TYPE_CHECKING:
    from encoders.api.transformer import TableEncoder
    from encoders.present.style import Chart

CHART_TITLES = {"ladder": "The ladder", "gaps": "Encoders compared", "ranking": "Ranking", "all_metrics": "All metrics"}


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """What `compare` returns. A notebook shows its verdict and chart, and it pickles, with its table.

    Attributes
    ----------
    recommended : str
        The id of the encoder to use.
    table, ladder : DataFrame
        Every encoder's scores; and what each step up from a constant guess gains.
    fold_scores : DataFrame
        A row per encoder, fold and metric, with the columns `encoder`, `fold`, `metric`, `score` and `train_score`.
    charts : dict of Altair charts
    summary, findings, verdict
        The verdict in words, as typed values, and with every interval.
    doubts : list of Doubt
        The open questions that could change this result, the weightiest first.
    notes : list of Note
        All else that was noticed about the table.
    """

    lab: Lab
    comparison: Comparison
    suggestions: tuple[Note, ...] = ()  # to switch the log target on or off, by the metric of the run

    @classmethod
    def of(cls, lab: Lab, comparison: Comparison) -> "Analysis":
        """Return the analysis with its suggestions, for which a few folds may be fitted again."""
        advice = lab.advice_on_scale(comparison)
        return cls(lab, comparison, (advice,) if advice else ())

    @property
    def tagged(self) -> TaggedTable:
        return self.lab.tagged

    @property
    def recipe(self) -> Recipe:
        return self.lab.recipe

    @cached_property
    def verdict(self) -> Verdict:
        return judge(self.comparison, self.recipe.judging)

    @property
    def recommended(self) -> str:
        return self.verdict.recommended.result.id

    @cached_property
    def findings(self) -> Findings:
        return find(self.verdict)

    @property
    def ladder(self) -> pd.DataFrame:
        return tables.ladder_table(self.verdict)

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.verdict)

    @property
    def table(self) -> pd.DataFrame:
        return tables.results_table(self.verdict)

    @property
    def fold_scores(self) -> pd.DataFrame:
        return tables.fold_scores_table(self.verdict)

    @property
    def charts(self) -> dict[str, "Chart"]:
        from encoders.present import charts  # Altair is slow to import

        drawings = (charts.ladder, charts.gaps, charts.ranking, charts.all_metrics)
        return {name: draw(self.verdict) for name, draw in zip(CHART_TITLES, drawings, strict=True)}

    @cached_property
    def importance(self) -> Importance:
        """The columns, by what the recommended model loses without each. It may fit one round of folds again."""
        return self.lab.importance(self.comparison)

    @property
    def suited(self) -> list[Suited]:
        """Why these encoders were compared; empty where they were named."""
        return suited_to(self.tagged.dataset) if depends_on_table(self.recipe.settings.encoders) else []

    @property
    def in_plain_words(self) -> str:
        """How well the recommendation does, and what acting on it is worth if costs are given."""
        return f"{describe_performance(self.verdict)} {describe_action(self.verdict)}".strip()

    @property
    def notes(self) -> list[Note]:
        return routine_notes([*self.lab.notes, *self.comparison.notes, *self.suggestions])

    @cached_property
    def doubts(self) -> list[Doubt]:
        return self.lab.doubts(self.comparison, lambda: self.importance)

    @taking(options_of(Judging))
    def judged(self, **judging: Any) -> "Analysis":
        """Return the same fits under another metric, margin, threshold or costs."""
        known, task = options_of(Judging), self.comparison.task
        for name, value in judging.items():
            if name not in known:
                raise unknown("option", name, known)
            if known[name].tasks and value != known[name].default:
                require(task in known[name].tasks, f"{quote(name)} needs a target of two classes.")
        recipe = self.recipe.updated(**judging)
        metric_named(task, recipe.judging.metric)
        return replace(self, lab=replace(self.lab, recipe=recipe))

    def against(self, varied: Mapping[str, "Analysis"]) -> Across:
        """This recommendation against the best score under any model or scaling. `varied` includes this one."""
        settings = self.recipe.settings
        own = next(
            title
            for title, each in varied.items()
            if (each.recipe.settings.model, each.recipe.settings.scaling) == (settings.model, settings.scaling)
        )
        return find_across({title: each.verdict for title, each in varied.items()}, own)

    def encoded(self, encoder: str | None = None) -> EncodedTable:
        return self.lab.encoded(self._chosen(encoder))

    def fit(self, encoder: str | None = None) -> FittedModel:
        """Return the recommended encoder, or another, trained on every row. It remembers its held-out scores."""
        model = self.lab.model(chosen := self._chosen(encoder))
        promised = held_out_scores(self.comparison, chosen, self.verdict.threshold)
        return replace(model, outcome=replace(model.outcome, promised=promised))

    def transformer(self, encoder: str | None = None) -> "TableEncoder":
        """Return the recommended encoder, or another, as the unfitted scikit-learn transformer that was scored.

        It has this comparison's tags and settings, so the best mix searches for the same model.
        """
        from encoders.api.transformer import TableEncoder

        chosen, settings = self._chosen(encoder), self.comparison.settings
        named = settings.own_encoders.get(chosen, chosen)
        require(isinstance(named, str), f"{quote(chosen)} is your own transformer already.")
        return TableEncoder(
            named,
            schema=schema_of(self.tagged, self.lab.dataset),
            task=self.comparison.task,
            settings=settings,
            for_linear_model=settings.model.entry.linear,
        )

    def report(self) -> str:
        from encoders.present.report import report

        remarks, what_if = [*self.doubts, *self.suggestions], self.lab.what_if(self.recommended)
        return report(self.tagged, self.verdict, self.importance, self.suited, remarks, what_if)

    def sheets(self) -> dict[str, pd.DataFrame]:
        lines = [*str(self.summary).splitlines(), *map(str, self.doubts)]
        return {"Verdict": pd.DataFrame({"Verdict": lines}), "Results": self.table}

    def workbook(self, encoder: str | None = None) -> bytes:
        encoder = self._chosen(encoder)
        has_codebooks = isinstance(self.recipe.settings.own_encoders.get(encoder, encoder), str)
        if not has_codebooks:
            return downloads.workbook(self.sheets(), Encoding(()))
        return workbook_with_scorecard(self.lab, encoder, self.sheets())

    def script(self, encoder: str | None = None, file: str | None = None) -> str:
        encoder = self._chosen(encoder)
        self.require_scored(encoder)
        named = self.recipe.settings.own_encoders.get(encoder, encoder)
        recipe = self.recipe.updated(encoders=[named])
        recipe.require_no_own_code("A script")
        return script(file or self.tagged.table.name, recipe, named)

    def require_scored(self, encoder: str) -> None:
        """Refuse an encoder that this run skipped, or that cannot apply to this table."""
        result = next((result for result in self.comparison.results if result.id == encoder), None)
        if result is None:
            self.encoded(encoder)
        elif result.status != "ok":
            raise InputError(
                f"{result.title} {'was skipped' if result.status == 'skipped' else 'failed'}. {result.reason}"
            )

    def _chosen(self, encoder: str | None) -> str:
        return checked("encoder", encoder, str | None) or self.recommended

    def __repr__(self) -> str:
        return "\n".join(map(str, [self.summary, *self.doubts, *self.suggestions]))

    def _repr_html_(self) -> str:
        from encoders.present.notebook import notebook_html

        return notebook_html(self.verdict, self.summary, self.doubts)
