"""A comparison that one visitor asked for. Visitors who ask the same of a sample share the job behind it."""

from dataclasses import dataclass, replace

from encoders.experiment.comparison import Comparison, Result
from encoders.jobs.job import State
from encoders.jobs.run import Run
from encoders.lab.language import lacks_model
from encoders.lab.recipe import Recipe
from encoders.messages import InputError

_STOPPED = "The run was stopped before it had finished."


@dataclass(frozen=True)
class Ending:
    state: State
    comparison: Comparison
    error: str | None = None
    cut_short: bool = False


class PastRun:
    """It holds no table, so old runs cost little to keep."""

    def __init__(self, number: int, recipe: Recipe, source: Run | Ending) -> None:
        self.number, self.recipe = number, recipe  # with complete tags
        self.lacked_model = lacks_model(recipe.settings)
        self._source = source
        if isinstance(source, Run):
            source.want(self)

    @property
    def job(self) -> Run | None:
        """While it is running."""
        source = self._source
        return source if isinstance(source, Run) and source.state == "running" else None

    @property
    def ending(self) -> Ending | None:
        source = self._source
        if isinstance(source, Ending):
            return source
        if source.state == "running":
            return None
        error = source.error
        reason = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return Ending(source.state, source.comparison, reason if source.state == "failed" else None)

    @property
    def state(self) -> State:
        return self._source.state

    @property
    def comparison(self) -> Comparison:
        return self._source.comparison

    @property
    def error(self) -> str | None:
        return ending.error if (ending := self.ending) else None

    @property
    def has_verdict(self) -> bool:
        """Every encoder is done, though the late candidates may not be."""
        job = self.job
        return job.repeats_done == job.repeats if job else self.state == "finished"

    @property
    def was_cut_short(self) -> bool:
        return bool((ending := self.ending) and ending.cut_short)

    def cancel(self) -> None:
        if job := self.job:
            self._source = Ending("cancelled", job.comparison)
            job.give_up(self)

    def stop(self) -> None:
        """A verdict that has been reached stays. Before that, the run is cancelled."""
        if self.has_verdict:
            self.stop_and_keep()
        else:
            self.cancel()

    def stop_and_keep(self) -> None:
        """Make it a finished run of the repeats that are complete. Its recipe stays as it was asked for."""
        if (job := self.job) and job.repeats_done:
            comparison = job.comparison
            shown = {result.id for result in comparison.results}
            unfinished = [
                Result(each.id, each.title, each.family, each.uses_target, "stopped", _STOPPED)
                for each in job.candidates
                if each.id not in shown
            ]
            comparison = replace(comparison, results=(*comparison.results, *unfinished))
            self._source = Ending("finished", comparison, cut_short=True)
            job.give_up(self)
