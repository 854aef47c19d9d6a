"""Failures, cancelling, the queue, worker processes and a cluster."""

import gc
import os
import signal
import time
import weakref

import pytest

from encoders.experiment.queue import RunQueue
from encoders.experiment.runner import Run
from encoders.experiment.settings import Settings, Split
from encoders.insight.candidates import candidate, start_run
from encoders.methods.codebook import Candidate
from encoders.methods.mix import Mix
from pages.parts.runs import Server
from tests.helpers import dataset_of, shop

SETTINGS = Settings(("one_hot", "target", "catboost", "best_mix"), split=Split(3, 1))


def broken(training):
    raise ZeroDivisionError("no such luck")


def killed(training):
    os.kill(os.getpid(), signal.SIGKILL)


def endless(training):
    while True:
        training.interrupt()
        time.sleep(0.01)


def unhurried(training):
    time.sleep(0.1)
    return Mix("ordinal")(training)


def run_of(fit, repeats=1, jobs=2):
    return Run(dataset_of(shop(100)), Settings(split=Split(5, repeats)), [Candidate("odd", "Odd", "mix", fit)], jobs)


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def scores(comparison):
    return {result.id: result.fold_scores("log_loss").tolist() for result in comparison.results}


@pytest.fixture(scope="module")
def queue():
    return RunQueue(jobs=2, turn_seconds=0.2)


def test_a_failure_or_a_skip_stops_nothing_else():
    candidates = [
        Candidate("odd", "Odd", "mix", broken),
        *(candidate(name, SETTINGS) for name in ("quantile", "one_hot")),
    ]
    results = Run(dataset_of(shop()), SETTINGS, candidates, jobs=1).finish().results
    assert [(result.status, result.reason) for result in results] == [
        ("failed", "ZeroDivisionError: no such luck"),
        ("skipped", "It needs a continuous target."),
        ("ok", None),
    ]


def test_processes_and_a_cluster_give_equal_scores():
    from distributed import LocalCluster

    dataset = dataset_of(shop())
    expected = scores(start_run(dataset, SETTINGS, jobs=1).finish())
    assert scores(start_run(dataset, SETTINGS, jobs=2).finish()) == expected
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert scores(start_run(dataset, SETTINGS, cluster=cluster.scheduler_address).finish()) == expected
        with cluster.get_client() as client:
            received = client.run(
                lambda dask_worker: [key for entry in dask_worker.transfer_incoming_log for key in entry["keys"]]
            )
    assert all(sum(key.startswith("Dataset") for key in keys) <= 1 for keys in received.values())


def test_cancel_interrupts_a_fit_and_releases_the_table(queue):
    run = run_of(endless)
    dataset = weakref.ref(run._plan.dataset)
    queue.submit(run)
    wait_until(lambda: run._workers is not None)
    folder = run._workers.stop.path.parent
    time.sleep(0.5)
    run.cancel()
    wait_until(lambda: not folder.exists() and (gc.collect() or True) and dataset() is None)
    assert (run.state, run.comparison.results) == ("cancelled", ())


def test_a_killed_worker_fails_its_own_run_only(queue):
    doomed, next_in_line = run_of(killed), run_of(Mix("one_hot"))
    queue.submit(doomed)
    queue.submit(next_in_line)
    wait_until(lambda: next_in_line.state != "running")
    assert (doomed.state, next_in_line.state) == ("failed", "finished")
    assert "worker process was killed" in doomed.error


def test_a_long_run_does_not_hold_up_a_short_one(queue):
    long, short = run_of(unhurried, repeats=100), run_of(Mix("one_hot"))
    queue.submit(long)
    queue.submit(short)
    assert {queue.runs_ahead(long), queue.runs_ahead(short)} == {0, 1}
    wait_until(lambda: short.state == "finished")
    assert long.state == "running"
    long.cancel()
    wait_until(lambda: long._plan is None)


def test_only_samples_share_a_run_and_one_visitor_cannot_cancel_it():
    from encoders.work.opening import open_table

    server, (tagged, recipe) = Server(), open_table(shop(), repeats=20)
    first, second = (server.submit(tagged, recipe, "sample") for _ in range(2))
    upload = server.submit(tagged, recipe, None)
    assert first.run is second.run is not upload.run
    first.cancel()
    upload.cancel()
    wait_until(lambda: second.state != "running" and upload.run._plan is None)
    assert (first.state, second.state, upload.run.state) == ("cancelled", "finished", "cancelled")
