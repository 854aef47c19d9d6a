"""A page that waits for a job, when the visitor clicks meanwhile. Streamlit then runs the page twice at once."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from pages.parts.server import jobs as serving
from pages.parts.server.jobs import Jobs
from pages.parts.server.visit import Visit
from pages.parts.shared import waiting
from tests.helpers import wait_until


@pytest.fixture
def tab(monkeypatch):
    """Its slow calls wait in `queued` until the test carries them out."""
    visit, jobs, queued = Visit(), Jobs("Ada", 0), []
    monkeypatch.setattr(waiting, "current_visit", lambda: visit)
    monkeypatch.setattr(waiting, "_UNNOTICED_SECONDS", 60)
    monkeypatch.setattr(waiting, "_offer_again", lambda name, doing, reason: pytest.fail(reason))
    monkeypatch.setattr(serving, "scheduler", lambda: SimpleNamespace(submit=lambda call, _: queued.append(call)))

    def ask(number, slow=True):
        asked = pool.submit(waiting.result, jobs, abs, number, doing="Working", slow=slow)
        wait_until(lambda: asked.done() or (queued and visit.awaited.get(abs) is queued[-1]))
        return asked

    with ThreadPoolExecutor() as pool:
        yield SimpleNamespace(visit=visit, queued=queued, ask=ask)


def test_two_runs_of_a_page_both_get_the_result(tab):
    asked = [tab.ask(-1), tab.ask(-1)]
    (call,) = tab.queued
    call.carry_out_here()
    assert ([each.result() for each in asked], tab.visit.awaited) == ([1, 1], {})


def test_a_call_that_another_replaced_is_stopped_but_may_start_again(tab):
    first, second = tab.ask(-1), tab.ask(-2)
    assert "cancelled" in str(first.exception())
    tab.queued[1].carry_out_here()
    assert (second.result(), tab.visit.stopped) == (2, {})


def test_a_result_that_is_at_hand_stops_nothing(tab):
    slow = tab.ask(-1)
    assert tab.ask(-2, slow=False).result() == 2
    tab.queued[0].carry_out_here()
    assert slow.result() == 1
