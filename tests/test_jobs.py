"""Runs as jobs: their order, failures, cancelling, the two lanes, memory and the cache."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
import weakref
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

from encoders.experiment.models import Model
from encoders.experiment.settings import Settings, Split
from encoders.insight.candidates import candidate
from encoders.jobs import machine
from encoders.jobs import scheduler as scheduling
from encoders.jobs.job import Call, JobStopped
from encoders.jobs.results import Results
from encoders.jobs.run import Run
from encoders.jobs.scheduler import Scheduler
from encoders.lab.comparing import finish_run, plan_run
from encoders.lab.relevance import what_counts
from encoders.messages import NotApplicable
from encoders.methods.catalogue import CATALOGUE
from encoders.methods.codebook import Candidate
from encoders.methods.mix import Mix
from tests.helpers import dataset_of, scores_of, shop, wait_until

SETTINGS = Settings(("one_hot", "m_estimate", "catboost"), split=Split(3, 1))
QUICK, SLOW = 0, 1e12


def broken(training):
    raise ZeroDivisionError("no such luck")


def tasks():
    """Defined here, so that they travel by value and workers need not import this file."""

    def pid(_):
        return os.getpid()

    def spin(folder):
        Path(folder, str(os.getpid())).touch()
        while True:
            pass

    def die(_):
        os.kill(os.getpid(), signal.SIGKILL)

    def grow(_):
        kept = []
        for _ in range(60):
            kept.append(b"x" * 25_000_000)
            time.sleep(0.02)

    return pid, spin, die, grow


pid, spin, die, grow = tasks()


def submitted(scheduler, function, table=None, effort=QUICK, visitor=None):
    call = Call(function, table, effort=effort)
    scheduler.submit(call, visitor)
    return call


def spinning(folder):
    return [int(path.name) for path in folder.iterdir()]


@pytest.fixture
def scheduler():
    started = Scheduler(1, shared=True)
    yield started
    started.close()


def test_a_failure_or_a_skip_stops_nothing_else():
    candidates = [
        Candidate("odd", "Odd", "mix", broken),
        *(candidate(name, SETTINGS) for name in ("quantile", "one_hot")),
    ]
    results = Run(dataset_of(shop()), SETTINGS, candidates).finish().results
    assert [(result.status, result.reason) for result in results] == [
        ("failed", "ZeroDivisionError: no such luck"),
        ("skipped", "Quantile needs a continuous target."),
        ("ok", None),
    ]


def test_workers_give_the_same_scores():
    dataset = dataset_of(shop())
    assert scores_of(finish_run(plan_run(dataset, SETTINGS), jobs=2)) == scores_of(plan_run(dataset, SETTINGS).finish())


def test_each_provisional_ranking_is_the_run_with_that_many_repeats():
    dataset, seen = dataset_of(shop(100)), {}
    settings = Settings(("one_hot", "ordinal", "binary", "count", "target", "woe", "helmert"), split=Split(2, 3))
    run = plan_run(dataset, settings)
    run.carry_out_here(lambda: seen.setdefault(run.repeats_done, run.comparison))
    assert list(seen) == [0, 1, 2, 3]
    for repeats in (1, 2):
        alone = plan_run(dataset, replace(settings, split=Split(2, repeats))).finish()
        assert scores_of(seen[repeats]) == scores_of(alone)
        assert (seen[repeats].split, seen[repeats].settings) == (alone.split, alone.settings)


def test_late_candidates_start_after_all_the_others():
    late, awaited = Candidate("late", "Late", "mix", Mix("ordinal"), late=True), {}
    run = Run(dataset_of(shop(100)), replace(SETTINGS, split=Split(2, 2)), [late, candidate("one_hot", SETTINGS)])
    run.carry_out_here(lambda: awaited.setdefault(run.repeats_done, (run.progress, run.awaited)))
    assert awaited[2] == (0, [late])
    assert [result.id for result in run.comparison.results] == ["late", "one_hot"]


def test_an_ended_run_holds_no_table():
    dataset = dataset_of(shop(100))
    runs, alive = [plan_run(dataset, SETTINGS) for _ in range(2)], weakref.ref(dataset.numbers)
    runs[0].finish()
    runs[1].cancel()
    del dataset
    gc.collect()
    assert alive() is None


def test_slow_work_holds_up_nobody_and_cancel_kills_it(scheduler, tmp_path):
    first, second = (submitted(scheduler, spin, tmp_path, SLOW, "Ada") for _ in range(2))
    wait_until(lambda: spinning(tmp_path))
    assert submitted(scheduler, pid, visitor="Ben").value()
    assert submitted(scheduler, pid, effort=SLOW, visitor="Ben").value()
    (busy,) = spinning(tmp_path)  # Ada's second job has waited for her first
    assert (scheduler.jobs_ahead(first), scheduler.jobs_ahead(second)) == (0, 1)
    assert psutil.Process(busy).nice() >= 10
    second.cancel()
    first.cancel()
    wait_until(lambda: not psutil.pid_exists(busy))


def test_a_task_that_only_looked_quick_leaves_the_quick_lane(scheduler, tmp_path, monkeypatch):
    monkeypatch.setattr(scheduling, "_LONGEST_QUICK_SECONDS", 0.1)
    long = submitted(scheduler, spin, tmp_path)
    wait_until(lambda: spinning(tmp_path))
    assert submitted(scheduler, pid).value()
    wait_until(lambda: len(spinning(tmp_path)) == 2)
    assert long.state == "running"


def test_a_worker_drops_the_table_of_a_task_that_failed(scheduler, tmp_path):
    def refuse(table, witness):
        weakref.finalize(table, witness.touch)
        raise NotApplicable("Not here.")

    scheduler.submit(Call(refuse, {"a table"}, tmp_path / "dropped", effort=QUICK))
    wait_until((tmp_path / "dropped").exists)


def test_an_idle_worker_drops_its_table_while_others_click(scheduler, tmp_path, monkeypatch):
    def watch(table, witness):
        weakref.finalize(table, witness.touch)

    def click_and_look():
        scheduler.warm_up()
        scheduler.submit(ended_call)  # it wakes the scheduler
        return (tmp_path / "dropped").exists()

    monkeypatch.setattr(scheduling, "_KEEP_TABLE_SECONDS", 0.5)
    ended_call = Call(watch, {"a table"}, tmp_path / "dropped", effort=QUICK)
    scheduler.submit(ended_call)
    ended_call.value()
    wait_until(click_and_look)


def test_a_killed_worker_fails_its_own_job_only(scheduler):
    doomed, next_in_line = submitted(scheduler, die), submitted(scheduler, pid)
    assert next_in_line.value()
    with pytest.raises(JobStopped, match="worker process was killed"):
        doomed.value()


def test_a_job_that_outgrows_its_memory_fails_alone(monkeypatch):
    monkeypatch.setenv("ENCODER_LAB_MEMORY_MB", "500")
    scheduler = Scheduler(2)
    modest, greedy = submitted(scheduler, time.sleep, 2), submitted(scheduler, grow)
    with pytest.raises(JobStopped, match=r"more than its share of memory .* Pool rare levels"):
        greedy.value()
    assert (modest.value(), modest.state) == (None, "finished")
    scheduler.close()


def test_errors_and_prints_come_back_unharmed(scheduler):
    def refuse(_):
        print("chatter")
        raise NotApplicable("Not here.", "target")

    with pytest.raises(NotApplicable, match="Not here") as caught:
        submitted(scheduler, refuse).value()
    assert caught.value.option == "target"
    assert submitted(scheduler, np.sum, np.arange(5)).value() == 10


def ended(workers):
    return all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in workers)


def test_the_command_line_leaves_no_worker_and_no_file(tmp_path):
    shop().to_csv(tmp_path / "shop.csv", index=False)
    command = [sys.executable, "-m", "encoders.cli.main", "compare", str(tmp_path / "shop.csv"), "--jobs", "2"]
    process = psutil.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}, stderr=subprocess.PIPE)
    wait_until(lambda: len(process.children()) == 2 and all(each.num_threads() > 1 for each in process.children()))
    workers = process.children()
    process.terminate()
    assert process.communicate()[1] == b""  # the workers share this pipe, so it closes when they have ended
    assert process.returncode == 128 + signal.SIGTERM
    wait_until(lambda: ended(workers))
    assert [path.name for path in tmp_path.iterdir()] == ["shop.csv"]


def test_a_worker_ends_in_the_middle_of_a_task_when_its_parent_is_killed():
    program = """
from encoders.jobs.job import Call
from encoders.jobs.scheduler import Scheduler

call = Call(exec, "print('at work', flush=True)\\nwhile True: pass", effort=0)
Scheduler(1).submit(call)
call.wait()
"""
    process = psutil.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE)
    assert process.stderr.readline() == b"at work\n"
    (worker,) = process.children()
    process.kill()
    process.communicate()
    wait_until(lambda: ended([worker]))


def test_those_who_ask_at_once_share_one_answer():
    results, asked, answers = Results(most=2), [], []

    def work(settings):
        asked.append(settings)
        time.sleep(0.05)
        return object()

    threads = [
        threading.Thread(target=lambda: answers.append(results.compute(work, Settings(mix={"a": "woe"}))))
        for _ in range(5)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(asked), len(answers), len(set(answers))) == (1, 5, 1)
    assert not results._planning  # a key may hold a table
    for seed in (1, 2, 1, 3, 1, 2):
        results.compute(work, Settings(seed=seed))
    assert [settings.seed for settings in asked[1:]] == [1, 2, 3, 2]


@pytest.mark.parametrize(
    ("change", "counts"),
    [
        ({"parameters": {"m_estimate": {"m": CATALOGUE["m_estimate"].parameter_values({})["m"]}}}, False),
        ({"parameters": {"hashing": {"buckets": 4}}}, False),
        ({"overrules": {"city": {"ordinal": True}}}, False),
        ({"mix": {"city": "woe"}}, False),
        ({"model": Model(hidden_units=3)}, False),
        ({"model": Model(c=2.0)}, True),
        ({"model": Model(balance_classes=True)}, True),
        ({"parameters": {"m_estimate": {"m": 30.0}}}, True),
        ({"seed": 1}, True),
    ],
)
def test_only_choices_that_change_the_scores_count(change, counts):
    changed, dataset = replace(SETTINGS, **change), dataset_of(shop(150))
    assert (what_counts(changed) != what_counts(SETTINGS)) == counts
    assert (scores_of(plan_run(dataset, changed).finish()) != scores_of(plan_run(dataset, SETTINGS).finish())) == counts


def test_an_encoder_that_is_too_large_is_refused_before_any_baseline_is_trained(monkeypatch):
    monkeypatch.setattr("encoders.experiment.design.MOST_MATRIX_CELLS", 1_000)
    run, tasks_done = plan_run(dataset_of(shop()), Settings(("helmert",), model=Model("boosting"))), []
    run.carry_out_here(lambda: tasks_done.append(1))
    assert (len(tasks_done), run.state) == (1, "finished")
    assert "the limit is 1,000" in run.comparison["helmert"].reason


def test_the_tightest_of_nested_memory_limits_counts(tmp_path, monkeypatch):
    (tmp_path / "user.slice/job/step").mkdir(parents=True)
    for folder, limit in (
        ("user.slice", "3000000000"),
        ("user.slice/job", "1000000000"),
        ("user.slice/job/step", "max"),
    ):
        (tmp_path / folder / "memory.max").write_text(limit)
    (tmp_path / "own").write_text("0::/user.slice/job/step\n")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_OWN_GROUPS", tmp_path / "own")
    assert machine.memory_for_workers() == 700_000_000


def test_a_forked_child_gets_workers_of_its_own():
    program = """
import multiprocessing
from encoders.jobs.job import Call
from encoders.lab.comparing import finish_run

def work():
    call = Call(abs, -1, effort=0)
    call.comparison = None
    finish_run(call, jobs=2)

work()
child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
child.start()
child.join(60)
assert child.exitcode == 0
"""
    subprocess.run([sys.executable, "-c", program], check=True)
