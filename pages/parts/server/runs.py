"""A comparison that one visitor asked for. Visitors who ask the same of a sample share the job behind it."""

from dataclasses import dataclass, replace

from encoders.experiment.comparison import STOPPED, Comparison, Result
from encoders.jobs.job import State
from encoders.jobs.run import Run
from encoders.lab.language import lacks_model
from encoders.lab.recipe import Recipe
from encoders.messages import InputError


@dataclass(frozen=True)
class Ending:
    state: State
    comparison: Comparison
    error: str | None = None


class PastRun:
    """It holds no table, so old runs cost little to keep."""

    def __init__(self, number: int, recipe: Recipe, outcome: Run | Ending) -> None:
        self.number, self.recipe = number, recipe  # with complete tags
        self.lacked_model = lacks_model(recipe.settings)
        self._outcome = outcome
        if isinstance(outcome, Run):
            outcome.want(self)

    @property
    def job(self) -> Run | None:
        """While it is running."""
        outcome = self._outcome
        return outcome if isinstance(outcome, Run) and outcome.state == "running" else None

    @property
    def ending(self) -> Ending | None:
        outcome = self._outcome
        if isinstance(outcome, Ending):
            return outcome
        if outcome.state == "running":
            return None
        error = outcome.error
        reason = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return Ending(outcome.state, outcome.comparison, reason if outcome.state == "failed" else None)

    @property
    def state(self) -> State:
        return self._outcome.state

    @property
    def comparison(self) -> Comparison:
        return self._outcome.comparison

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
        return any(result.reason == STOPPED for result in self.comparison.results)

    def cancel(self) -> None:
        if job := self.job:
            self._outcome = Ending("cancelled", job.comparison)
            job.give_up(self)

    def stop(self) -> None:
        """A verdict that has been reached stays. Before that, the run is cancelled."""
        if self.has_verdict:
            self.stop_and_keep()
        else:
            self.cancel()

    def stop_and_keep(self) -> None:
        """It becomes a finished run of the repeats that are complete."""
        if (job := self.job) and job.repeats_done:
            comparison = job.comparison
            shown = {result.id for result in comparison.results}
            unfinished = [
                Result(each.id, each.title, each.family, each.uses_target, "skipped", STOPPED)
                for each in job.candidates
                if each.id not in shown
            ]
            settings = self.recipe.settings
            self.recipe = replace(self.recipe, settings=replace(settings, split=comparison.settings.split))
            self._outcome = Ending("finished", replace(comparison, results=(*comparison.results, *unfinished)))
            job.give_up(self)
