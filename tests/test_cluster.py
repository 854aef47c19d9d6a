"""Runs on a real local Dask cluster."""

import os
import signal

import pytest
from distributed import LocalCluster

from encoders.experiment.settings import Settings, Split
from encoders.jobs import cluster as clustering
from encoders.jobs.job import JobStopped
from encoders.jobs.run import Run
from encoders.lab.comparing import finish_run, plan_run
from encoders.methods.codebook import Candidate
from tests.helpers import dataset_of, finish, scores_of, shop, uploaded

SETTINGS = Settings(("one_hot", "target"), split=Split(3, 1))


def local_cluster(workers):
    any_port = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    return LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", **any_port)


@pytest.fixture(scope="module")
def one_thread():
    with local_cluster(1) as cluster:
        yield cluster.scheduler_address


def test_a_killed_worker_fails_one_run_and_the_next_gets_the_right_scores(one_thread):
    dataset = dataset_of(shop())
    fatal = Candidate("odd", "Odd", "mix", lambda training: os.kill(os.getpid(), signal.SIGKILL))
    with pytest.raises(JobStopped, match="worker of the cluster was killed"):
        finish_run(Run(dataset, SETTINGS, [fatal]), cluster=one_thread)
    found = finish_run(plan_run(dataset, SETTINGS), cluster=one_thread)
    assert scores_of(found) == scores_of(plan_run(dataset, SETTINGS).finish())


def test_the_dashboard_sends_its_runs_to_the_cluster(one_thread, monkeypatch):
    from distributed import Client

    monkeypatch.setenv("ENCODER_LAB_CLUSTER", one_thread)
    with Client(one_thread, set_as_default=False) as client:
        before = sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
        space = finish(uploaded(shop()).space, encoders=["one_hot", "target"], folds=3, repeats=1)
        after = sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    assert after - before == 3
    assert scores_of(space.shown.comparison) == scores_of(plan_run(dataset_of(shop()), SETTINGS).finish())


def test_a_cluster_without_workers_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(clustering, "_PATIENCE_SECONDS", 2)
    with local_cluster(0) as cluster, pytest.raises(JobStopped, match="has no worker"):
        finish_run(plan_run(dataset_of(shop(100)), SETTINGS), cluster=cluster.scheduler_address)
