"""What a page shows while a job is at work, and the buttons that stop it."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

import streamlit as st

from encoders.jobs.job import JobStopped
from encoders.jobs.results import key_of
from encoders.jobs.run import Run
from encoders.messages import counted
from pages.parts.server.jobs import Jobs, scheduler
from pages.parts.server.runs import PastRun
from pages.parts.server.visit import current_visit
from pages.parts.shared import text

Value = TypeVar("Value")
POLL_SECONDS = 0.5
_UNNOTICED_SECONDS = 0.7


def result(
    jobs: Jobs, function: Callable[..., Value], table: Any, *arguments: Any, doing: str, slow: bool = False
) -> Value:
    """`function(table, *arguments)`, computed once. `slow` work goes to a worker however small the table is."""
    visit, name = current_visit(), hash(key_of((function, table, arguments)))
    if name in visit.stopped:
        _offer_again(name, doing, visit.stopped[name])
    call = jobs.call(function, table, *arguments, slow=slow)
    if call.state == "running" or isinstance(call.error, JobStopped):
        visit.wait_for(function, call)

    def cancel() -> None:
        visit.stopped[name] = "It was cancelled."
        call.give_up(visit)

    if not call.wait(_UNNOTICED_SECONDS):
        place, started = st.empty(), time.monotonic() - _UNNOTICED_SECONDS
        with place.container(horizontal=True, vertical_alignment="center"):
            status = st.empty()
            st.button("Cancel", key=f"cancel_{name}", icon=":material/stop_circle:", on_click=cancel)
        while True:  # each update lets Streamlit break in when the visitor clicks
            status.markdown(f":material/hourglass_top: {text.safe(doing)}: {time.monotonic() - started:.0f} s so far")
            if call.wait(POLL_SECONDS):
                break
        place.empty()
    # After a click, the page's earlier run may get here too, with a call that the tab no longer wants.
    was_wanted = visit.stop_waiting_for(function, call)
    if isinstance(call.error, JobStopped):
        if was_wanted:
            visit.stopped[name] = str(call.error)
        _offer_again(name, doing, str(call.error))
    return call.value()


def _offer_again(name: int, doing: str, reason: str) -> NoReturn:
    text.warning(f"{doing} did not finish. {reason}")
    if st.button("Try again", key=f"again_{name}", icon=":material/refresh:"):
        current_visit().stopped.pop(name, None)
        st.rerun()
    st.stop()


def progress(
    runs: Sequence[PastRun],
    meanwhile: Callable[[], None] = lambda: None,
    key: str = "run",
    stop_and_keep: Callable[[], None] | None = None,
    redraw_when: Callable[[], bool] | None = None,
) -> None:
    """Follows running comparisons. The page is drawn again when the last ends, or has more to show than it had."""

    def cancel() -> None:
        for past in runs:
            past.stop()

    @st.fragment(run_every=POLL_SECONDS)
    def follow() -> None:
        jobs = [job for past in runs if (job := past.job)]
        if not jobs or (redraw_when and redraw_when()):
            st.rerun()
        had_verdicts = all(past.has_verdict for past in runs)
        share = (len(runs) - len(jobs) + sum(job.progress for job in jobs)) / len(runs)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.progress(share, text.safe(_status(jobs, share)))
            if stop_and_keep and not had_verdicts and jobs[0].repeats_done:
                st.button("Stop and keep this", key=f"keep_{key}", icon=":material/check:", on_click=stop_and_keep)
            label = "Stop here" if had_verdicts else "Cancel"
            st.button(label, key=f"cancel_{key}", icon=":material/stop_circle:", on_click=cancel)
        meanwhile()

    follow()


def _status(jobs: Sequence[Run], share: float) -> str:
    if ahead := min(scheduler().jobs_ahead(job) for job in jobs):
        return f"Waiting for a turn: number {ahead + 1} in the queue. {share:.0%} done."
    return jobs[0].status if len(jobs) == 1 else f"Training {counted(len(jobs), 'comparison')}: {share:.0%} done."
