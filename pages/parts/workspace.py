"""All of one visitor's state: the table, the recipe and the runs. Widgets only show it and change it."""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, TypeVar
from uuid import uuid4

from encoders.experiment.metrics import metrics_for
from encoders.experiment.settings import Judging, Settings
from encoders.messages import InputError, quote
from encoders.notes import Note
from encoders.table.column import Table
from encoders.table.new_rows import Corrections
from encoders.table.options import ReadOptions
from encoders.table.reading import File, read_bytes
from encoders.table.retagging import choices_behind, keep_what_fits
from encoders.table.tagging import TaggedTable, tag_table
from encoders.table.tags import Tags, Task
from encoders.work.recipe import Recipe
from pages.parts.runs import Ticket, server
from sample_data import SAMPLES, Sample

Kept = TypeVar("Kept")
_MOST_RUNS, _MOST_KEPT, _MOST_UNDONE = 30, 48, 100


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    content: bytes
    sample: Sample | None = None
    id: str = field(default_factory=lambda: uuid4().hex)


@dataclass(frozen=True, eq=False)
class PastRun:
    number: int
    source_id: str
    source_name: str
    ticket: Ticket


@cache
def sample_table(name: str) -> tuple[Source, Table]:
    """Read once for all visitors."""
    sample = SAMPLES[name]
    source = Source(sample.file_name, sample.content(), sample, name)
    return source, read_bytes(source.content, source.name)


class Workspace:
    def __init__(self) -> None:
        self.farewells: list[threading.Timer] = []
        self.revision = 0  # part of the keys of widgets that must start afresh when the table or tags are replaced
        self.clear()

    def clear(self) -> None:
        self.source: Source | None = None
        self.unread: Source | None = None  # an upload that failed, kept so that its options can be corrected
        self.unread_options = ReadOptions()
        self.recipe = Recipe()
        self.earlier_tags: deque[Tags] = deque(maxlen=_MOST_UNDONE)
        self.runs: list[PastRun] = []
        self.shown: PastRun | None = None
        self.replays: dict[Hashable, dict[str, Ticket]] = {}
        self.exported: str | None = None  # the encoder chosen on Export
        self.new_file: File | None = None  # rows to predict
        self.corrections = Corrections()
        self.accepted: tuple[str, ...] = ()
        self._opened: tuple[Table, TaggedTable] | None = None
        self._kept: OrderedDict[Hashable, Any] = OrderedDict()
        self._problem: str | None = None

    @property
    def tagged(self) -> TaggedTable:
        if self._opened is None:
            raise InputError("There is no table yet. Choose one on the Data page.")
        return self._opened[1]

    @property
    def complete_recipe(self) -> Recipe:
        tags = self.tagged.tags
        return replace(self.recipe, tags=tags, judging=self.judging_for(tags.task or "binary"))

    def judging_for(self, task: Task) -> Judging:
        """An earlier run may be of another task, to which the chosen metric does not apply."""
        judging = self.recipe.judging
        applies = judging.metric in (None, *(metric.id for metric in metrics_for(task)))
        return judging if applies else Judging(threshold=judging.threshold)

    @contextmanager
    def reporting(self, prefix: str = "") -> Iterator[None]:
        """For callbacks: a refused change leaves everything as it was, and the page says why."""
        try:
            yield
        except InputError as error:
            self._problem = f"{prefix}{error}"

    def take_problem(self) -> str | None:
        problem, self._problem = self._problem, None
        return problem

    def load_sample(self, sample: Sample) -> None:
        self._open(*sample_table(sample.id), self._for_new_table().updated(**sample.tags))

    def load_upload(self, source: Source, reading: ReadOptions) -> None:
        self.unread, self.unread_options = source, reading
        with self.reporting(f"{quote(source.name)} was not loaded. "):
            self._open(
                source,
                read_bytes(source.content, source.name, reading),
                replace(self._for_new_table(), reading=reading),
            )

    def reread(self, reading: ReadOptions) -> None:
        """The chosen tags are kept as far as they fit, and a note names each that does not."""
        assert self.source
        with self.reporting():
            table = read_bytes(self.source.content, self.source.name, reading)
            tags, notes = keep_what_fits(table, self.recipe.tags)
            self._open(self.source, table, replace(self.recipe, reading=reading, tags=tags), notes)

    def load_settings(self, recipe: Recipe) -> None:
        assert self.source
        assert self._opened
        unchanged = recipe.reading == self.recipe.reading
        table = self._opened[0] if unchanged else read_bytes(self.source.content, self.source.name, recipe.reading)
        recipe.check_fits(table)
        self._open(self.source, table, replace(recipe, tags=choices_behind(table, recipe.tags)))

    def update(self, **options: Any) -> None:
        with self.reporting():
            self._apply(self.recipe.updated(**options))

    def retag(self, tags: Tags) -> None:
        with self.reporting():
            self._apply(replace(self.recipe, tags=tags))

    def undo(self) -> None:
        """Back to the tags before the last change."""
        if self.earlier_tags:
            self._use(replace(self.recipe, tags=self.earlier_tags.pop()))
            self.revision += 1

    def _apply(self, recipe: Recipe) -> None:
        if self._opened and recipe.tags != self.recipe.tags:
            # A suggested target is pinned, or retagging it would make another column the target unnoticed.
            tags = replace(recipe.tags, target=recipe.tags.target or self.tagged.tags.target)
            before = self.recipe.tags
            self._use(replace(recipe, tags=tags))
            self.earlier_tags.append(before)
        else:
            self.recipe = recipe

    def _use(self, recipe: Recipe) -> None:
        assert self._opened
        tagged = tag_table(self._opened[0], recipe.tags)
        if (tagged.tags.task, tagged.tags.target) != (self.tagged.tags.task, self.tagged.tags.target):
            recipe = replace(recipe, judging=Judging())
        self.recipe = replace(recipe, settings=_fitting(recipe.settings, tagged.tags))
        self._opened = (self._opened[0], tagged)
        self._kept.clear()

    def _open(self, source: Source, table: Table, recipe: Recipe, notes: Sequence[Note] = ()) -> None:
        tagged = tag_table(table, recipe.tags)
        tagged = replace(tagged, notes=(*notes, *tagged.notes))
        recipe = replace(recipe, settings=_fitting(recipe.settings, tagged.tags))
        self.earlier_tags.clear()
        if source is not self.source:
            self.cancel_all()
            self.shown = self.exported = self.new_file = None
        self.source, self.unread, self.recipe, self._opened = source, None, recipe, (table, tagged)
        self.revision += 1
        self._kept.clear()
        server()  # starts the workers while the visitor is still looking around

    def _for_new_table(self) -> Recipe:
        return Recipe(settings=_fitting(self.recipe.settings, Tags()))

    def kept(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """A small cache that lasts until the table or its tags change."""
        if key not in self._kept:
            self._kept[key] = make()
            if len(self._kept) > _MOST_KEPT:
                self._kept.popitem(last=False)
        return self._kept[key]

    def start(self, settings: Settings) -> PastRun:
        assert self.source
        ticket = server().submit(
            self.tagged,
            replace(self.complete_recipe, settings=settings),
            self.source.id if self.source.sample else None,
        )
        past = PastRun(self.runs[-1].number + 1 if self.runs else 1, self.source.id, self.source.name, ticket)
        for dropped in self.runs[: 1 - _MOST_RUNS]:
            dropped.ticket.cancel()
        self.runs = [*self.runs[1 - _MOST_RUNS :], past]
        return past

    def compare(self, **options: Any) -> None:
        with self.reporting():
            self.recipe = self.recipe.updated(**options)
            existing = self.latest(self.recipe.settings)
            if self.shown and self.shown is not existing:
                self.shown.ticket.cancel()
            self.shown = existing or self.start(self.recipe.settings)

    def latest(self, settings: Settings) -> PastRun | None:
        """The running or finished run of these settings on the present table and tags."""
        usable = (past for past in reversed(self.runs) if past.ticket.state in ("running", "finished"))
        return next((past for past in usable if self.matches(past, settings)), None)

    def matches(self, past: PastRun, settings: Settings | None = None) -> bool:
        recipe = past.ticket.recipe
        now = (
            self.source and self.source.id,
            self.recipe.reading,
            self.tagged.tags,
            settings or self.recipe.settings,
        )
        return (past.source_id, recipe.reading, recipe.tags, recipe.settings) == now

    def cancel_all(self) -> None:
        for ticket in [
            *(past.ticket for past in self.runs),
            *(each for replay in self.replays.values() for each in replay.values()),
        ]:
            ticket.cancel()


def _fitting(settings: Settings, tags: Tags) -> Settings:
    """Without the choices that name columns which are not categorical now."""
    names = tags.having("nominal", "ordinal")
    return replace(
        settings,
        mix={name: encoder for name, encoder in settings.mix.items() if name in names},
        overrules={name: answers for name, answers in settings.overrules.items() if name in names},
        split=settings.split if tags.time else replace(settings.split, gap=0.0),
    )
