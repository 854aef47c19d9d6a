"""All the work on one table: its file, its recipe and its runs. Widgets only show it and change it."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from encoders.experiment.metrics import metrics_for
from encoders.experiment.settings import Judging, Settings
from encoders.insight.rule import still_overruling
from encoders.lab.lab import Lab
from encoders.lab.language import lacks_model
from encoders.lab.recipe import Recipe
from encoders.lab.relevance import what_counts
from encoders.messages import InputError
from encoders.methods.mix import mix_that_fits
from encoders.notes import Note
from encoders.table.column import Table
from encoders.table.files.parquet import is_parquet
from encoders.table.files.workbook import is_workbook
from encoders.table.options import ReadOptions
from encoders.table.reading import File, read_table
from encoders.table.retagging import choices_behind, keep_what_fits
from encoders.table.tagging import TaggedTable, tag_table
from encoders.table.tags import INPUT_ROLES, Tags, Task
from pages.parts.server.jobs import SHARED, Jobs
from pages.parts.server.predicting import Predicting
from pages.parts.server.runs import PastRun
from sample_data import SAMPLES, Sample

Value = TypeVar("Value")
_MOST_RUNS, _MOST_UNDONE = 30, 100
_BYTES_PER_CELL = 4


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    content: bytes
    sample: Sample | None = None


def sample_table(name: str) -> tuple[Source, Table]:
    return SHARED.results.compute(_read_sample, name)


def _read_sample(name: str) -> tuple[Source, Table]:
    sample = SAMPLES[name]
    source = Source(sample.file_name, sample.content(), sample)
    return source, read_table(File(source.name, source.content))


def reading_effort(content: bytes) -> tuple[int, bool]:
    """About how many cells a file has, and whether it is packed, so that there may be far more."""
    return len(content) // _BYTES_PER_CELL, is_workbook(content) or is_parquet(content)


class Workspace:
    def __init__(self, source: Source, recipe: Recipe, visitor: str = "") -> None:
        self.source, self.visitor = source, visitor
        self.recipe = recipe
        self.added_at = time.time()
        self.earlier: deque[Recipe] = deque(maxlen=_MOST_UNDONE)  # for Undo
        self.other_readings: dict[tuple[str, ...], Recipe] = {}  # by the names of the columns that each gave
        self.runs: list[PastRun] = []
        self.shown: PastRun | None = None
        self.exported: str | None = None  # the encoder chosen on Export
        self.predicting = Predicting()
        self.revision = 0  # part of the keys of widgets that must start afresh when the tags are replaced
        self.own_jobs = Jobs(visitor, 0)  # for all that holds this visitor's data
        self.jobs = self.own_jobs  # for work on the table; a sample's is shared with everyone
        self._opened: tuple[Table, TaggedTable] | None = None
        self._problem: str | None = None
        self._tag_with_what_fits(self._read(recipe.reading), recipe)  # another release may read the file otherwise

    @property
    def tagged(self) -> TaggedTable:
        return self._table_and_tagged[1]

    @property
    def _table_and_tagged(self) -> tuple[Table, TaggedTable]:
        if self._opened is None:
            raise InputError("This table has been forgotten. Upload it again on the Data page.")
        return self._opened

    @property
    def sheet(self) -> str | None:
        return self.tagged.table.options.sheet

    def label(self) -> dict[str, Any]:
        """Return what a list of recent tables says of this one."""
        source, tagged = self.source, self.tagged
        return {
            "name": source.sample.title if source.sample else source.name,
            "sheet": self.sheet if len(tagged.table.sheets) > 1 else None,
            "rows": tagged.table.rows,
            "target": tagged.tags.target,
            "added_at": self.added_at,
        }

    @property
    def complete_recipe(self) -> Recipe:
        tags = self.tagged.tags
        return replace(self.recipe, tags=tags, judging=self.judging_for(tags.task or "binary"))

    @property
    def lab(self) -> Lab:
        """The same object until the tags or the recipe change, so that its answers are kept."""
        return self.compute(Lab, self.tagged, self.complete_recipe)

    def judging_for(self, task: Task) -> Judging:
        """An earlier run may be of another task, to which the chosen metric does not apply."""
        judging = self.recipe.judging
        applies = judging.metric in (None, *(metric.id for metric in metrics_for(task)))
        return judging if applies else replace(judging, metric=None, margin=None)

    def compute(self, function: Callable[..., Value], *arguments: Any) -> Value:
        """For instant work that is still not worth repeating on every click. Slow work goes through `waiting`."""
        return self.jobs.results.compute(function, *arguments)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """For callbacks: a refused change leaves everything as it was, and the page says why."""
        try:
            yield
        except InputError as error:
            self.report(error)

    def report(self, error: InputError) -> None:
        self._problem = str(error)

    def take_problem(self) -> str | None:
        problem, self._problem = self._problem, None
        return problem

    def reread(self, reading: ReadOptions) -> None:
        with self.reporting():
            self._apply(replace(self.recipe, reading=reading))

    def load_settings(self, recipe: Recipe) -> None:
        table, before = self._table_read_with(recipe.reading), self.recipe
        recipe.check_fits(table)
        self._tag(table, replace(recipe, tags=choices_behind(table, recipe.tags)))
        self._remember(before)
        self.revision += 1

    def restore(self, past: PastRun) -> None:
        """Go back to a run's tags and settings. A mix or an answer that the run did not use stays as it is."""
        then, now = past.recipe.settings, self.recipe.settings
        used = what_counts(then)
        settings = replace(then, mix=used.mix or now.mix, overrules=used.overrules or now.overrules)
        with self.reporting():
            self.load_settings(replace(past.recipe, settings=settings))

    def update(self, **options: Any) -> None:
        with self.reporting():
            self._apply(self.recipe.updated(**options))

    def retag(self, tags: Tags) -> None:
        with self.reporting():
            self._apply(replace(self.recipe, tags=tags))

    def undo(self) -> None:
        """Take back the last change to the tags or to how the file is read."""
        if self.earlier:
            with self.reporting():
                earlier = self.earlier[-1]
                recipe = replace(earlier, settings=self.recipe.settings, judging=self.recipe.judging)
                self._go_back(self._table_read_with(earlier.reading), recipe, earlier)
                self.earlier.pop()

    def close(self) -> None:
        """Stop all work and let go of the data, even if a tab still refers to this workspace."""
        for past in self.runs:
            past.cancel()
        self._start_afresh(0)
        self.source, self.recipe = Source("", b""), Recipe()
        self.runs, self.predicting = [], Predicting()
        self.shown = self._opened = None
        self.earlier.clear()
        self.other_readings.clear()

    def start(self, settings: Settings, like: PastRun | None = None) -> PastRun:
        """The running or finished run of these settings, or else a new one. It has the present tags, or `like`'s."""
        known = self.latest(settings, like)
        if known and not known.was_cut_short and known.lacked_model == lacks_model(settings):
            return known
        return self.add_run(
            self.runs[-1].number + 1 if self.runs else 1,
            replace(like.recipe if like else self.complete_recipe, settings=settings),
        )

    def add_run(self, number: int, recipe: Recipe) -> PastRun:
        past = PastRun(number, recipe, self.jobs.run(self.tagged_for(recipe).dataset, recipe.settings))
        for dropped in self.runs[: 1 - _MOST_RUNS]:
            dropped.cancel()
        self.runs = [*self.runs[1 - _MOST_RUNS :], past]
        return past

    def compare(self, **options: Any) -> None:
        with self.reporting():
            self._apply(self.recipe.updated(**options))
            self.show(self.start(self.recipe.settings))

    def show(self, past: PastRun) -> None:
        """A run that is replaced on the page stops. What it has finished stays."""
        if (before := self.shown) and before is not past:
            before.stop()
        self.shown = past

    def latest(self, settings: Settings, like: PastRun | None = None) -> PastRun | None:
        wanted = replace(like.recipe if like else self.complete_recipe, settings=settings)
        usable = (past for past in reversed(self.runs) if past.state in ("running", "finished"))
        return next((past for past in usable if _give_the_same(past.recipe, wanted)), None)

    def matches(self, past: PastRun, settings: Settings | None = None) -> bool:
        return _give_the_same(past.recipe, replace(self.complete_recipe, settings=settings or self.recipe.settings))

    def tagged_for(self, recipe: Recipe) -> TaggedTable:
        """The table as an earlier run had it."""
        if (recipe.reading, recipe.tags) == (self.recipe.reading, self.tagged.tags):
            return self.tagged
        return self.compute(tag_table, self._table_read_with(recipe.reading), recipe.tags)

    def _table_read_with(self, reading: ReadOptions) -> Table:
        if reading == self.recipe.reading:
            return self._table_and_tagged[0]
        return self.own_jobs.results.compute(self._read, reading)

    def _read(self, reading: ReadOptions) -> Table:
        if self.source.sample and reading == ReadOptions():
            return sample_table(self.source.sample.id)[1]
        cells, packed = reading_effort(self.source.content)
        reader = replace(self.own_jobs, cells=cells)
        return reader.once(read_table, File(self.source.name, self.source.content), reading, slow=packed)

    def _apply(self, recipe: Recipe) -> None:
        before = self.recipe
        if recipe.reading != before.reading:
            self._read_anew(recipe)
        elif recipe.tags != before.tags:
            tags, target = recipe.tags, self.tagged.tags.target
            # A suggested target is pinned once it has choices of its own, or if another would take its place.
            if not tags.target and (
                tags.task or tags.positive or tag_table(self.tagged.source, tags).tags.target != target
            ):
                tags = replace(tags, target=target)
            with self._following_the_target(Recipe()):
                self._tag(self._table_and_tagged[0], replace(recipe, tags=tags))
        else:
            self.recipe = recipe
        self._remember(before)

    def _remember(self, before: Recipe) -> None:
        if replace(before, settings=self.recipe.settings, judging=self.recipe.judging) != self.recipe:
            self.earlier.append(before)

    def _read_anew(self, recipe: Recipe) -> None:
        """Tags belong to their columns: they wait while the file is read with other ones, and then come back."""
        table, before = self._read(recipe.reading), self.recipe
        old_names, names = tuple(self._table_and_tagged[0].columns), tuple(table.columns)
        earlier = self.other_readings.get(names) if names != old_names else None
        self._go_back(table, replace(recipe, tags=earlier.tags) if earlier else recipe, earlier or Recipe())
        self.other_readings[old_names] = before
        self.other_readings.pop(names, None)

    def _go_back(self, table: Table, recipe: Recipe, earlier: Recipe) -> None:
        """Take up the recipe, with those of the earlier settings that had gone with their columns or their target."""
        then, now = earlier.settings, recipe.settings
        held = self.tagged.tags.having(*INPUT_ROLES)
        lost = then.mix.keys() - _fitting(then, self.tagged.tags).mix.keys()
        settings = replace(
            now,
            mix={key: then.mix[key] for key in lost} | now.mix,
            overrules={name: each for name, each in then.overrules.items() if name not in held} | now.overrules,
        )
        with self._following_the_target(earlier):
            self._tag_with_what_fits(table, replace(recipe, settings=settings))
        self.revision += 1

    @contextmanager
    def _following_the_target(self, fallback: Recipe) -> Iterator[None]:
        """The metric, the costs and the logarithm were chosen for one target. Under another, `fallback`'s apply."""
        before = self.tagged.tags
        yield
        if (before.task, before.target) != (self.tagged.tags.task, self.tagged.tags.target):
            recipe = self.recipe.updated(log_target=fallback.settings.model.log_target)
            self.recipe = replace(recipe, judging=fallback.judging)
        elif before.positive != self.tagged.tags.positive:  # the name was that of another class
            self.recipe = self.recipe.updated(outcome_name=fallback.judging.outcome_name)

    def _tag_with_what_fits(self, table: Table, recipe: Recipe) -> None:
        """The chosen tags are kept as far as they fit, and a note names each that does not."""
        is_new_reading = self._opened is not None and table is not self._opened[0]
        if not is_new_reading:
            with suppress(InputError):  # the notes below say what does not fit
                return self._tag(table, recipe)
        tags, notes = keep_what_fits(table, recipe.tags)
        return self._tag(table, replace(recipe, tags=tags), notes)

    def _tag(self, table: Table, recipe: Recipe, notes: Sequence[Note] = ()) -> None:
        if self.source.sample:  # the same object for everyone, so that all that follows from it is shared too
            tagged = SHARED.results.compute(tag_table, table, recipe.tags)
        else:
            tagged = tag_table(table, recipe.tags)
        if notes:
            tagged = replace(tagged, notes=(*notes, *tagged.notes))
        self.recipe = replace(recipe, settings=_fitting(recipe.settings, tagged.tags))
        self._opened = (table, tagged)
        self._start_afresh(table.rows * len(table.columns))

    def _start_afresh(self, cells: int) -> None:
        """Results on an upload hold on to its table as it was tagged, so they go when the tags change."""
        self.own_jobs.results.cancel_calls()
        self.own_jobs = Jobs(self.visitor, cells)
        self.jobs = replace(self.own_jobs, results=SHARED.results) if self.source.sample else self.own_jobs


def _give_the_same(one: Recipe, other: Recipe) -> bool:
    same_table = (one.reading, one.tags) == (other.reading, other.tags)
    return same_table and what_counts(one.settings) == what_counts(other.settings)


def _fitting(settings: Settings, tags: Tags) -> Settings:
    """Without the choices that name columns whose roles no longer suit them."""
    names = tags.having("nominal", "ordinal")
    return replace(
        settings,
        overrules=still_overruling(settings.overrules, tags),
        mix=mix_that_fits(settings.mix, tags),
        short_mix=settings.short_mix.among([*names, *tags.having("numeric")], tags.having("numeric", "ordinal")),
        split=settings.split if tags.time else replace(settings.split, gap=0.0),
    )
