"""Start a comparison, and see it through. The dashboard, the command line and Python all come this way."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Literal, TypeVar, cast

from encoders.experiment.comparison import Comparison
from encoders.experiment.models import MODELS, ModelKind
from encoders.experiment.settings import SCALINGS, Settings
from encoders.insight.candidates import candidates_for
from encoders.insight.default_set import DEFAULT, SUITED
from encoders.jobs.cluster import start_on_cluster
from encoders.jobs.machine import cores
from encoders.jobs.run import Run
from encoders.jobs.scheduler import Scheduler
from encoders.messages import NotApplicable, require
from encoders.notes import About, Note, note, warn
from encoders.options import checked
from encoders.table.dataset import Dataset

Varied = Literal["models", "scalings"]
Answer = TypeVar("Answer")

_WORTH_WORKERS = 300_000_000  # about six seconds; on less, workers would spend most of their time starting


def plan_run(dataset: Dataset, settings: Settings) -> Run:
    return Run(dataset, settings, candidates_for(dataset, settings))


def finish_run(
    run: Run, jobs: int | None = None, cluster: str | None = None, report: Callable[[Run], None] = lambda _: None
) -> Comparison:
    """For a caller who waits. Without `jobs`, small runs stay in this process and large ones take every core."""
    require(jobs is None or jobs >= 1 or jobs == -1, "Jobs must be 1 or more, or -1 for every core.")
    if jobs is None:
        jobs = -1 if run.effort > _WORTH_WORKERS else 1
    workers = cores() if jobs == -1 else jobs
    try:
        if cluster:
            start_on_cluster(run, cluster)
        elif workers > 1:
            _scheduler(workers, os.getpid()).submit(run)
        else:
            run.carry_out_here(lambda: report(run))
        while not run.wait(0.2):
            report(run)
    finally:
        run.cancel()  # after Ctrl-C, this frees the workers
        report(run)
    if run.error:
        raise run.error
    return run.comparison


@cache
def _scheduler(workers: int, process: int) -> Scheduler:
    """Its workers serve the next comparison too. A forked child needs its own, since threads do not survive a fork."""
    return Scheduler(workers)


def across(
    settings: Settings,
    varied: Varied,
    task: str,
    compare: Callable[[Settings], Answer],
    tell: Callable[[list[Note]], None] = warn,
) -> dict[str, Answer]:
    """What `compare` gives under each model or each scaling, by title. A model that cannot run is told of."""

    def compare_as(changed: Settings) -> Answer:
        """The default run's last two candidates are slow, and say little about a model or a scaling."""
        plain = tuple(SUITED if name == DEFAULT else name for name in settings.encoders)
        return compare(settings if changed == settings else replace(changed, encoders=plain))

    if checked("across", varied, Varied) == "scalings":
        return {title: compare_as(replace(settings, scaling=scaling)) for scaling, title in SCALINGS.items()}
    own = [] if settings.model.estimator is None else [settings.model]
    ours = [replace(settings.model, kind=cast(ModelKind, kind), estimator=None) for kind in MODELS]
    answers, left_out = {}, []
    for model in [*own, *ours]:
        try:
            answers[model.title(task)] = compare_as(replace(settings, model=model))
        except NotApplicable as reason:
            left_out.append(note(About.MODEL_LEFT_OUT, model=model.title(task), reason=str(reason)))
    if left_out:
        tell(left_out)
    return answers
