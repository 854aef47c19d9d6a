"""Work survives a reload and a restart, belongs to one browser, and is gone once forgotten."""

import asyncio
import gc
import io
import json
import os
import subprocess
import sys
import time
import weakref
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE

import pandas as pd
import pytest
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser

from encoders.experiment.settings import Settings, Split
from encoders.jobs.worker import WorkerLost
from encoders.lab.comparing import plan_run
from encoders.table.options import ReadOptions
from pages.parts.compare.results import describe_runs
from pages.parts.server import internals, records
from pages.parts.server import store as storing
from pages.parts.server.keeping import Recent, workspaces
from pages.parts.server.store import StoredTable
from pages.parts.server.visit import Visit
from pages.parts.shared import sources
from sample_data import SAMPLES
from tests.helpers import FILES, ROOT, finish, scores_of, shop, uploaded, wait_until

ADA, BEN = "a" * 64, "b" * 64
QUICKLY = {"encoders": ["one_hot"], "folds": 2, "repeats": 1}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ENCODER_LAB_FOLDER", str(tmp_path))
    workspaces.clear()
    yield tmp_path
    restart()


def restart():
    workspaces().close()
    workspaces.clear()


def reopened(visit, cookie=ADA):
    tab = Visit(cookie)
    tab.follow_link(visit.link())
    return tab


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")


def test_tags_and_runs_survive_a_restart():
    visit = uploaded(shop(), ADA)
    visit.space.update(ordinal={"plan": ["team", "plus", "basic"]}, ignore=["price"], metric="f1")
    before = finish(visit.space, **QUICKLY)
    restart()
    after = reopened(visit).space
    assert after is not before
    assert after.complete_recipe == before.complete_recipe
    assert (after.shown.state, after.matches(after.shown)) == ("finished", True)
    assert scores_of(after.shown.comparison) == scores_of(before.shown.comparison)


def test_a_run_that_was_interrupted_or_made_by_other_code_runs_again(monkeypatch):
    visit = uploaded(shop(), ADA)
    expected = scores_of(finish(visit.space, **QUICKLY).shown.comparison)
    slow = visit.space.start(replace(visit.space.recipe.settings, seed=1, split=Split(repeats=100)))
    restart()
    slow.cancel()
    monkeypatch.setattr(storing, "_code_version", lambda: b"later")
    space = reopened(visit).space
    assert [(past.number, past.state) for past in space.runs][1:] == [(2, "running")]
    space.runs[1].cancel()
    wait_until(lambda: space.shown.state == "finished")
    assert scores_of(space.shown.comparison) == expected


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_workspace_opens_whole(version):
    stored = StoredTable(FILES / f"workspace_format_{version}")
    space = records.restore(stored, "", stored.upload)
    assert len(space.other_readings) == version - 1
    tags = space.tagged.tags
    assert (space.source.name, space.tagged.table.rows, space.exported) == ("shop.csv", 40, "woe")
    assert (tags.target, tags.orders["plan"], tags.roles["price"]) == ("y", ("team", "plus", "basic"), "ignore")
    wait_until(lambda: space.shown.state == "finished")
    assert (space.shown.number, space.shown.comparison.split) == (1, "2 folds")


def test_only_its_own_browser_can_open_a_workspace(folder):
    visit = uploaded(shop(), ADA)
    for cookie in (BEN, None):
        stranger = reopened(visit, cookie)
        assert (stranger.space, workspaces().recent(stranger.browser)) == (None, [])
        assert "not here" in stranger.why_no_table
    stranger.follow_link(f"../{visit.browser.id}/{visit.link()}")
    assert stranger.space is None
    assert uploaded(shop(), BEN).link() != visit.link()
    assert all(path.stat().st_mode & 0o077 == 0 for path in folder.rglob("*") if path.is_dir())
    assert not any(ADA in str(path) for path in folder.rglob("*"))


def test_two_tabs_hold_two_tables_and_a_file_gets_its_tags_back():
    first, second = uploaded(shop(), ADA), uploaded(shop(seed=1), ADA, name="other.csv")
    first.space.update(ignore=["city"])
    assert second.space.tagged.tags.roles["city"] == "nominal"
    restart()
    assert [each.name for each in workspaces().recent(first.browser)] == ["other.csv", "table.csv"]
    again = uploaded(shop(), ADA, name="renamed.csv").space
    assert again.tagged.tags.roles["city"] == "ignore"


def test_an_address_that_lags_behind_an_upload_does_not_undo_it():
    visit = uploaded(shop(), ADA)
    old = visit.link()
    visit.load_sample(SAMPLES["titanic"])
    visit.follow_link(old)
    assert visit.link() != old
    visit.follow_link(old)  # Back
    assert visit.link() == old


def test_forgetting_leaves_nothing_on_disk_or_in_memory(folder):
    visit = uploaded(shop(), ADA)
    other_tab, space = reopened(visit), finish(visit.space, **QUICKLY)
    space.compare(repeats=100)
    visit.keep()
    running, numbers = space.shown.job, weakref.ref(space.tagged.dataset.numbers)
    assert "upload" in files_in(folder)
    visit.forget(visit.link())
    other_tab.keep()
    assert (files_in(folder), running.state, space.source.content) == ([], "cancelled", b"")
    assert other_tab.space is None
    wait_until(lambda: gc.collect() >= 0 and numbers() is None)


def test_a_workspace_expires_a_day_after_its_last_use(folder, monkeypatch):
    old, fresh, now = uploaded(shop(), ADA), uploaded(shop(seed=1), ADA), time.time()
    monkeypatch.setattr(time, "time", lambda: now + 20 * 3600)
    fresh.keep()
    monkeypatch.setattr(time, "time", lambda: now + 25 * 3600)
    workspaces().sweep(lambda tab: False)
    assert files_in(folder).count("upload") == 1
    assert (old.space, fresh.space.tagged.table.rows) == (None, 600)


def test_the_least_recently_used_makes_room(monkeypatch):
    monkeypatch.setenv("ENCODER_LAB_KEEP_MB", "0.035")  # two tables
    visits = [uploaded(shop(seed=seed), ADA) for seed in range(3)]
    assert [stored.path.name for stored in workspaces().store.stored_tables(visits[0].browser.id)] == [
        visits[2].link(),
        visits[1].link(),
    ]


def test_one_setting_keeps_nothing_on_disk(folder, monkeypatch):
    monkeypatch.setenv("ENCODER_LAB_KEEP_HOURS", "0")
    visit = uploaded(shop(), ADA)
    assert reopened(visit).space is visit.space
    restart()
    assert list(folder.iterdir()) == []


def test_a_full_disk_is_said_and_saving_is_tried_again(folder, monkeypatch):
    def full(*arguments):
        raise OSError(28, os.strerror(28), str(folder))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        visit = uploaded(shop(), ADA)
    reason = workspaces().why_not_saved(visit.address)
    assert reason == "The server cannot write to its disk: No space left on device."
    workspaces().sweep(lambda tab: True)
    assert (workspaces().why_not_saved(visit.address), files_in(folder)) == (None, ["upload", "workspace.json"])


def test_a_damaged_workspace_is_named_and_replaced_by_the_next_upload(folder):
    visit = uploaded(shop(), ADA)
    restart()
    next(folder.rglob("workspace.json")).write_text("{")
    assert "damaged" in reopened(visit).why_no_table
    again = uploaded(shop(), ADA)
    assert "could not be restored" in again.take_problem()
    assert again.space.tagged.table.rows == 600


def test_only_samples_share_a_run_and_one_visitor_cannot_cancel_it():
    visits = [Visit(ADA), Visit(BEN)]
    for visit in visits:
        visit.load_sample(SAMPLES["titanic"])
    spaces = [*(visit.space for visit in visits), uploaded(shop(), ADA).space, uploaded(shop(), BEN).space]
    for space in spaces:
        space.compare(encoders=["one_hot"], repeats=100)
    jobs = [space.shown.job for space in spaces]
    assert (jobs[0] is jobs[1], jobs[2] is jobs[3]) == (True, False)
    spaces[0].shown.cancel()
    assert (spaces[0].shown.state, spaces[1].shown.state) == ("cancelled", "running")
    for space in spaces[1:]:
        space.shown.cancel()
    assert {job.state for job in jobs} == {"cancelled"}


def test_stopping_early_keeps_a_run_that_can_be_repeated():
    space = uploaded(shop(), ADA).space
    space.compare(encoders=["one_hot", "target"], repeats=100)
    job = space.shown.job
    wait_until(lambda: job.repeats_done)
    stopped = space.shown
    stopped.stop_and_keep()
    kept = stopped.comparison
    assert (job.state, stopped.state, space.matches(stopped)) == ("cancelled", "finished", True)
    assert kept.settings.split.repeats < space.recipe.settings.split.repeats == 100
    assert scores_of(kept) == scores_of(plan_run(space.tagged.dataset, kept.settings).finish())
    space.compare()
    assert space.shown is not stopped
    space.shown.cancel()


def test_runs_that_differ_have_different_labels():
    space = uploaded(shop(), ADA).space
    changes = [QUICKLY, {"folds": 3}, {"ignore": ["city"]}, {"seed": 4}, {"encoders": ["target"]}, {"c": 0.5}]
    for change in changes:
        finish(space, **change)
    labels = [label.partition(": ")[2] for label in describe_runs(space.runs).values()]
    assert len(set(labels)) == len(changes)
    assert "“city” ignored" in labels[2]
    assert space.tagged_for(space.runs[0].recipe).tags.roles["city"] == "nominal"


def test_a_link_to_a_table_that_is_gone_says_so_over_the_table_on_show():
    visit = uploaded(shop(100), ADA)
    shown = visit.link()
    for table in ("0" * 24, "0" * 300):
        visit.follow_link(table)
        assert "not here" in visit.take_problem()
        assert visit.link() == shown


def test_a_new_name_for_the_same_file_survives_a_restart():
    uploaded(shop(100), ADA)
    visit = uploaded(shop(100), ADA, name="renamed.csv")
    restart()
    assert reopened(visit).space.source.name == "renamed.csv"


def test_a_worker_that_is_lost_while_a_file_is_opened_again_costs_no_tags(monkeypatch):
    def lost(*arguments):
        raise WorkerLost

    uploaded(shop(100), ADA).space.update(ignore=["city"])
    restart()
    with monkeypatch.context() as patch:
        patch.setattr("pages.parts.server.workspace.read_table", lost)
        assert "worker process was killed" in uploaded(shop(100), ADA).take_problem()
    assert uploaded(shop(100), ADA).space.tagged.tags.roles["city"] == "ignore"


def test_a_result_that_cannot_be_read_is_computed_again(folder):
    visit = uploaded(shop(100), ADA)
    expected = scores_of(finish(visit.space, **QUICKLY).shown.comparison)
    restart()
    next(folder.rglob("*.result")).write_bytes(b"")
    space = reopened(visit).space
    wait_until(lambda: space.shown.state == "finished")
    assert scores_of(space.shown.comparison) == expected


def test_a_stray_file_in_the_folder_harms_nothing(folder):
    uploaded(shop(100), ADA)
    (folder / "workspaces" / ".DS_Store").touch()
    uploaded(shop(100), BEN)
    assert files_in(folder).count("upload") == 2


def test_a_table_that_made_room_is_written_again_only_when_it_is_used(monkeypatch):
    monkeypatch.setenv("ENCODER_LAB_KEEP_MB", "0.02")  # one table
    first, second = (uploaded(shop(seed=seed), ADA) for seed in range(2))
    with monkeypatch.context() as patch:
        patch.setattr(records, "save", lambda *arguments: pytest.fail("Nothing has changed."))
        workspaces().sweep(lambda tab: False)
    first.keep()
    assert [stored.path.name for stored in workspaces().store.stored_tables(second.browser.id)] == [first.link()]


def test_a_table_whose_runs_outgrow_the_store_is_not_said_to_be_saved(monkeypatch):
    monkeypatch.setenv("ENCODER_LAB_KEEP_MB", "0.016")
    visit = uploaded(shop(), ADA)
    assert workspaces().why_not_saved(visit.address) is None
    finish(visit.space, **QUICKLY)
    visit.keep()
    assert "larger than the space" in workspaces().why_not_saved(visit.address)


def test_a_table_that_a_tab_has_left_goes_from_memory_and_takes_nothing_from_its_page(monkeypatch):
    released, now = [], time.time()
    monkeypatch.setattr(internals, "drop_shown_tables", released.append)
    visit = uploaded(shop(100), ADA)
    left = visit.space
    shown = uploaded(shop(100, seed=1), ADA).space  # outside a server, all visits count as one tab
    monkeypatch.setattr(time, "time", lambda: now + 3600)
    workspaces().sweep(lambda tab: True)
    assert (left.source.content, shown.tagged.table.rows, released) == (b"", 100, [])


def test_a_table_that_is_forgotten_while_it_is_being_opened_stays_forgotten(folder, monkeypatch):
    visit, restore = uploaded(shop(100), ADA), records.restore
    restart()

    def forget_meanwhile(*arguments):
        space = restore(*arguments)
        workspaces().forget(visit.address)
        return space

    monkeypatch.setattr(records, "restore", forget_meanwhile)
    tab = reopened(visit)
    tab.keep()
    assert (tab.space, files_in(folder)) == (None, [])


def test_the_next_table_starts_clean():
    visit = uploaded(shop(100, "regression"), ADA)
    visit.space.update(encoders=["target"], pool_below=50, fill_missing=True, log_target=True, folds=3)
    visit.load_sample(SAMPLES["titanic"])
    assert visit.space.recipe.settings == Settings()


def test_the_logarithm_and_the_metric_go_with_their_target_and_undo_brings_them_back():
    space = uploaded(shop(100, "regression"), ADA).space
    space.update(log_target=True, metric="mae", mix={"plan": "count"})
    before = space.recipe
    space.update(target="plan")
    assert (space.recipe.settings, space.recipe.judging.metric) == (Settings(), None)
    space.undo()
    assert space.recipe == before


def test_restoring_a_run_keeps_a_mix_that_it_did_not_use():
    space = finish(uploaded(shop(100), ADA).space, **QUICKLY)
    space.update(mix={"city": "count"}, folds=4)
    space.restore(space.shown)
    assert (space.recipe.settings.mix, space.matches(space.shown)) == ({"city": "count"}, True)


@pytest.mark.parametrize("way_back", ["undo", "reread", "restart"])
def test_a_wrong_header_line_costs_no_tags(way_back):
    visit = uploaded(shop(100), ADA)
    visit.space.update(ignore=["price"], ordinal={"plan": ["team", "plus", "basic"]}, mix={"city": "count"})
    before = visit.space.complete_recipe
    visit.reread(ReadOptions(skip_rows=3, header=True))
    assert "price" not in visit.space.tagged.tags.roles
    if way_back == "restart":
        restart()
    visit.space.undo() if way_back == "undo" else visit.reread(ReadOptions())
    assert visit.space.complete_recipe == before


def test_two_sheets_are_two_tables_and_are_forgotten_together(folder):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        shop(100).to_excel(writer, sheet_name="May", index=False)
        shop(60, seed=1).to_excel(writer, sheet_name="June", index=False)
    first = uploaded(book.getvalue(), ADA, "shop.xlsx")
    first.space.update(ignore=["city"])
    second = reopened(first)
    second.reread(ReadOptions(sheet="June"))
    second.keep()
    seen = [(tab.space.tagged.table.rows, tab.space.tagged.tags.roles["city"]) for tab in (first, second)]
    assert seen == [(100, "ignore"), (60, "nominal")]
    assert {each.sheet for each in workspaces().recent(first.browser)} == {"May", "June"}
    second.reread(ReadOptions(sheet="May"))
    assert second.space is first.space
    first.forget(first.link())
    assert files_in(folder) == []


def test_the_sweep_deletes_only_what_the_store_wrote(folder, monkeypatch):
    visit, now = uploaded(shop(100), ADA), time.time()
    own = folder / "workspaces" / visit.browser.id / visit.link()
    foreign = [folder / "workspaces/thesis/draft/upload", own.parent / "notes/a.txt", own / "notes.txt"]
    for path in foreign:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    (folder / "workspaces/empty").mkdir()
    monkeypatch.setattr(time, "time", lambda: now + 25 * 3600)
    workspaces().sweep(lambda tab: False)
    assert (files_in(folder), (folder / "workspaces/empty").exists()) == (["a.txt", "notes.txt", "upload"], True)


def test_an_upload_that_was_cut_short_is_noticed_and_mended_by_the_next(folder):
    visit = uploaded(shop(), ADA)
    visit.space.update(ignore=["city"])
    restart()
    upload = next(folder.rglob("upload"))
    whole = upload.read_bytes()
    upload.write_bytes(whole[: len(whole) // 2])
    assert "Upload it again" in reopened(visit).why_no_table
    tagged = uploaded(shop(), ADA).space.tagged
    assert (tagged.table.rows, tagged.tags.roles["city"], upload.read_bytes()) == (600, "ignore", whole)


def test_a_result_is_not_shown_for_a_recipe_that_did_not_make_it(folder):
    visit = uploaded(shop(100), ADA)
    finish(visit.space, **QUICKLY)
    restart()
    path = next(folder.rglob("workspace.json"))
    record = json.loads(path.read_text())
    record["runs"][0]["settings"]["settings"]["seed"] = 7
    path.write_text(json.dumps(record))
    assert reopened(visit).space.shown.comparison.settings.seed == 7


@pytest.fixture
def other_server(folder):
    """Starts a process that owns the folder, and that stops for good just before it renames its second upload."""
    program = """
import os, sys
from pages.parts.server.keeping import Recent, workspaces
from pages.parts.shared import sources
store = workspaces().store
store.stored_table("a" * 24, "1" * 24).save({}, b"whole", {})
os.replace = lambda *paths: print("writing", flush=True) or sys.stdin.read()
store.stored_table("a" * 24, "2" * 24).save({}, b"rows", {})
"""
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT, stdin=PIPE, stdout=PIPE) as process:
        assert process.stdout.readline() == b"writing\n"
        yield process
        process.kill()


def test_a_second_server_leaves_the_folder_alone_until_the_first_is_killed(folder, other_server, monkeypatch):
    before = files_in(folder)
    assert any(name.endswith(".part") for name in before)
    for hours in ("0", "24"):
        monkeypatch.setenv("ENCODER_LAB_KEEP_HOURS", hours)
        restart()
        visit = uploaded(shop(100), ADA)
        workspaces().sweep(lambda tab: True)
        assert (files_in(folder), visit.space.tagged.table.rows) == (before, 100)
    assert "another was using" in workspaces().why_not_saved(visit.address)
    other_server.kill()
    other_server.wait()
    workspaces().sweep(lambda tab: True)
    assert (files_in(folder), workspaces().why_not_saved(visit.address)) == (
        ["upload"] * 2 + ["workspace.json"] * 2,
        None,
    )


def test_a_table_that_cannot_be_deleted_is_named_and_stops_nothing_else(folder, monkeypatch):
    def unlink(path, missing_ok=False):
        if stuck.link() in str(path):
            raise PermissionError(13, os.strerror(13))
        os.unlink(path)

    uploaded(shop(100), BEN)
    stuck, now = uploaded(shop(100), ADA), time.time()
    monkeypatch.setattr(Path, "unlink", unlink)
    tab = reopened(stuck)
    tab.forget(stuck.link())
    assert "could not be deleted" in tab.take_problem()
    restart()
    monkeypatch.setattr(time, "time", lambda: now + 25 * 3600)
    workspaces()
    assert files_in(folder) == ["upload", "workspace.json"]


def test_recent_files_of_one_name_are_numbered_in_the_order_of_their_upload():
    files = [Recent("b", 9, "shop.csv", added_at=2), Recent("a", 8, "shop.csv", added_at=1), Recent("c", 7, "x.csv")]
    names = [sources._distinct_name(each, files) for each in files]
    assert names == ["“shop.csv” (upload 2 of 2)", "“shop.csv” (upload 1 of 2)", "“x.csv”"]


def test_a_large_upload_never_touches_the_disk(monkeypatch):
    async def body():
        yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="t.csv"\r\n\r\n'
        yield b"x" * 2_000_000 + b"\r\n--b--\r\n"

    def is_on_disk():
        headers = Headers({"content-type": "multipart/form-data; boundary=b"})
        with asyncio.run(MultiPartParser(headers, body()).parse())["file"].file as upload:
            return upload.name is not None

    monkeypatch.setattr(MultiPartParser, "spool_max_size", 1_000_000)
    assert is_on_disk()
    internals.keep_uploads_in_memory()
    assert not is_on_disk()
