"""The lab: one object that answers every question about a table under a recipe."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from encoders.doubts import Doubt, DoubtKind, open_doubts, routine_notes
from encoders.experiment.comparison import Comparison, Fit
from encoders.experiment.fitting import fit_again
from encoders.experiment.metrics import metric_named
from encoders.experiment.models import Model
from encoders.experiment.pipeline import Pipeline
from encoders.experiment.points import Points
from encoders.experiment.settings import Settings
from encoders.experiment.splits import plan_splits
from encoders.insight import log_target
from encoders.insight.alternatives import ColumnEncoders, encoders_by_column
from encoders.insight.candidates import candidate, candidates_for, require_columns_for
from encoders.insight.coefficients import Coefficients, coefficients
from encoders.insight.default_set import BEST_MIX, names_for
from encoders.insight.importance import Importance, rank_columns
from encoders.insight.verdict import judge
from encoders.jobs.run import Run
from encoders.lab.comparing import finish_run, plan_run
from encoders.lab.doubting import doubts_on
from encoders.lab.encoded import EncodedTable, encode_table
from encoders.lab.recipe import Recipe
from encoders.lab.whole_table import fit_whole_table, fitting_notes, schema_for, whole_table_training
from encoders.messages import InputError
from encoders.methods.training import require_room
from encoders.model.fitted import FittedModel
from encoders.model.outcome import Outcome, class_type_of
from encoders.model.readable import ReadableModel, read_model
from encoders.model.what_if import WhatIf, what_if
from encoders.notes import About, Note, note
from encoders.options import checked
from encoders.search.gains import StepScores, step_scores
from encoders.table.dataset import Dataset
from encoders.table.reading import Data, file_bytes, read_table
from encoders.table.tagging import TaggedTable, tag_table


@dataclass(frozen=True, eq=False)
class Lab:
    """A tagged table with a recipe. The dashboard, the command line and Python ask it, and only show its answers."""

    tagged: TaggedTable
    recipe: Recipe  # with complete tags

    @classmethod
    def open(
        cls, data: Data, settings: str | Path | Settings | None = None, guess_target: bool = True, **options: Any
    ) -> "Lab":
        """Read and tag a table. The options override the settings file."""
        settings = checked("settings", settings, str | Path | Settings | None)
        if isinstance(settings, Settings):
            saved = Recipe(settings=settings)
        else:
            saved = Recipe.from_json(file_bytes(settings)) if settings else Recipe()
        recipe = saved.updated(**options)
        table = read_table(data, recipe.reading)
        saved.check_fits(table)
        tagged = tag_table(table, recipe.tags, guess_target)
        return cls(tagged, replace(recipe, tags=tagged.tags))

    @property
    def dataset(self) -> Dataset:
        return self.tagged.dataset

    @property
    def settings(self) -> Settings:
        return self.recipe.settings

    @property
    def encoder(self) -> str:
        """The encoder of a lab that was opened for a question about one."""
        return self.settings.encoders[0]

    @property
    def notes(self) -> list[Note]:
        """All that is said about the table before any work on it."""
        tagged, target, answered = self.tagged, self.tagged.tags.target, self.recipe.answered
        notes = [each for each in tagged.all_notes if not (isinstance(each, Doubt) and each.key in answered)]
        if target and tagged.target_is_suggested and not any(each.kind is DoubtKind.TARGET for each in notes):
            notes.append(note(About.SUGGESTED_TARGET, target, why=tagged.reasons[target]))
        return [*routine_notes(notes), *open_doubts(notes)]

    def doubts(
        self, comparison: Comparison | None = None, importance: Callable[[], Importance] | None = None
    ) -> list[Doubt]:
        """Return the open doubts that could change the result, with those that this comparison raises.

        A caller who keeps the comparison's `importance` passes it, so that no fold is fitted again for it twice.
        """
        if comparison is None or not comparison.contenders:
            return open_doubts(self.notes)
        verdict = judge(comparison, self.recipe.judging)
        return doubts_on(self.tagged, self.recipe, verdict, importance or (lambda: self.importance(comparison)))

    def with_settings(self, settings: Settings) -> "Lab":
        return replace(self, recipe=replace(self.recipe, settings=settings))

    @property
    def without_boosting(self) -> "Lab":
        """The same lab without the default run's last rung, which has no part in the recommendation."""
        return self.with_settings(replace(self.settings, encoders=names_for(self.dataset, self.settings.encoders)))

    def compare(
        self, jobs: int | None = None, cluster: str | None = None, report: Callable[[Run], None] = lambda _: None
    ) -> Comparison:
        """Score the recipe's encoders on the same folds, and wait for the result."""
        metric_named(self.dataset.required_target.task, self.recipe.judging.metric)  # refuses a wrong name early
        return finish_run(plan_run(self.dataset, self.settings), jobs, cluster, report)

    def importance(self, comparison: Comparison) -> Importance:
        """Return the columns by what the recommended model loses without each, on the comparison's own test rows."""
        verdict = judge(comparison, self.recipe.judging)
        result, folds = verdict.recommended.result, comparison.folds_per_repeat
        fits = list(result.fits[:folds])
        if not fits[0].shuffled:  # the run shuffles for a search only, since that is slow to repeat
            fits = self._fit_again(comparison.settings, result.id, folds, shuffles_columns=True)
        return rank_columns(self.dataset, verdict, result, [fit.shuffled for fit in fits])

    def encoders_by_column(self, importance: Importance) -> dict[str, ColumnEncoders]:
        """Return the plain encoder that suits each categorical column under the linear model."""
        return encoders_by_column(self.dataset, self.linear.settings, importance)

    def advice_on_scale(self, comparison: Comparison) -> Note | None:
        """Return a note if the recommended model does better with the log target switched on or off."""
        settings = comparison.settings
        if not comparison.contenders or not log_target.is_worth_switching(self.dataset, settings):
            return None
        verdict = judge(comparison, self.recipe.judging)
        switched = replace(settings, model=replace(settings.model, log_target=not settings.model.log_target))
        fits = self._fit_again(switched, verdict.recommended.result.id, log_target.FOLDS_TRIED, shuffles_columns=False)
        return log_target.advice_on_scale(verdict, fits)

    def steps(self) -> StepScores:
        """Return the score after each step of the best mix, on the folds of a comparison under the linear model."""
        settings = self.linear.settings
        return step_scores(self.dataset, settings, candidate(BEST_MIX, settings), self.recipe.judging)

    def _fit_again(self, settings: Settings, encoder: str, folds: int, shuffles_columns: bool) -> list[Fit]:
        """Return one candidate's fits on the first folds of a comparison with these settings."""
        plan = plan_splits(self.dataset, settings)
        chosen = next(each for each in candidates_for(self.dataset, settings) if each.id == encoder)
        return fit_again(plan.dataset, settings, plan.folds[:folds], replace(chosen, shuffles_columns=shuffles_columns))

    def encoded(self, encoder: str, keep_ignored: bool = False) -> EncodedTable:
        """Return the table with its categorical columns replaced by their codes."""
        require_columns_for(self.dataset, [encoder])
        encoded = encode_table(self.tagged, fit_whole_table(self.dataset, self.settings, encoder))
        return encoded if keep_ignored else encoded.without_ignored(self.tagged)

    def pipeline(self, encoder: str) -> Pipeline:
        """Return this encoder and the recipe's model on every row. All that is said of "the model" comes from it."""
        self.dataset.require_inputs()
        self.settings.model.require_usable(self.dataset)
        require_room(self.dataset, self.settings.levels)
        return fit_whole_table(self.dataset, self.settings, encoder, self.settings.model.entry.linear)

    @property
    def outcome(self) -> Outcome:
        target = self.dataset.required_target
        class_type = class_type_of(self.tagged.table[target.name])
        return Outcome(target.name, target.task, target.classes, class_type=class_type).judged(self.recipe.judging)

    def model(self, encoder: str) -> FittedModel:
        """Return the model that predicts new rows."""
        outcome, pipeline = self.outcome, self.pipeline(encoder)
        notes = [*pipeline.training.dataset.notes, *fitting_notes(pipeline.training, pipeline.encoding)]
        return FittedModel(
            schema=schema_for(self.tagged, self.dataset, pipeline.encoding, isinstance(pipeline.predictor, Points)),
            outcome=outcome,
            encoder=candidate(encoder, self.settings).title,
            model=self.settings.model.title(outcome.task),
            predictor=pipeline.predictor,
            notes=(*notes, *(note(About.FROM_FITTING, text=text) for text in pipeline.trained.notes)),
        )

    def what_if(self, encoder: str) -> WhatIf | None:
        """Return the model laid out over a few choices per column, unless it is not linear or too few rows agree."""
        if not self.settings.model.entry.linear or not (model := self.model(encoder)).points:
            return None
        found = what_if(model.saved, self.dataset)
        return found if found.controls else None

    def readable_model(self, encoder: str) -> ReadableModel:
        """Return the linear model under this encoder, in parts that add up."""
        return self.read(self.linear.pipeline(encoder))

    def read(self, pipeline: Pipeline) -> ReadableModel:
        """Return a trained linear model's points beside its rows."""
        if not isinstance(pipeline.predictor, Points):
            raise InputError("Your own transformer has no codebooks, so its model cannot be read as points.")
        return read_model(pipeline.predictor, pipeline.typical_rows, self.tagged.table, self.outcome)

    @property
    def linear(self) -> "Lab":
        """The same lab under the linear model, which is the only one that can be read."""
        model = self.settings.model
        linear = Model(c=model.c, balance_classes=model.balance_classes, log_target=model.log_target)
        return self.with_settings(replace(self.settings, model=linear))

    def coefficients(self, encoder: str) -> Coefficients:
        """Return an unpenalised regression on every row, with its intervals and tests."""
        return coefficients(whole_table_training(self.dataset, self.settings), self.settings, encoder)
