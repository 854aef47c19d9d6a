"""In real Chromium: reloads, restarts, lost connections, strangers, and workers that are cancelled or killed."""

import socket
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from urllib.error import HTTPError

import numpy as np
import pandas as pd
import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks.browser import Visitor, chromium, serving
from tests.helpers import expect_text, needs_chromium, shop, wait_until

pytestmark = needs_chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


def status_of(url):
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).status
    except HTTPError as error:
        return error.code


@contextmanager
def cable_to(port):
    """A relay whose connections can be cut. Yields its own port, and the cut."""
    listener, ends = socket.create_server(("127.0.0.1", 0)), []

    def copy(source, target):
        with suppress(OSError):
            while data := source.recv(65_536):
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def relay():
        while listener.fileno() >= 0:
            with suppress(OSError):
                near = listener.accept()[0]
                ends.append(near)
                far = socket.create_connection(("127.0.0.1", port))
                ends.append(far)
                for pair in ((near, far), (far, near)):
                    threading.Thread(target=copy, args=pair, daemon=True).start()

    def cut():
        while ends:
            with suppress(OSError), ends.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    threading.Thread(target=relay, daemon=True).start()
    with listener:
        yield listener.getsockname()[1], cut
    cut()


def slow_worker(server):
    process = psutil.Process(server.process.pid)

    def found():
        return [child for child in process.children() if child.nice() > process.nice() + 4]

    wait_until(found)
    return found()[0]


def wait_for_the_forest(worker):
    wait_until(lambda: any("sklearn/ensemble" in each.path for each in worker.memory_maps()) or time.sleep(0.2))
    imported = worker.cpu_times().user
    wait_until(lambda: worker.cpu_times().user > imported + 1)


def press_compare(visitor):
    visitor.page.get_by_test_id("stBaseButton-primary").filter(has_text="Compare", visible=True).click()


def test_work_outlives_everything_but_forgetting(browser, tmp_path):
    # So wide that a forest goes straight to the slow lane.
    noise = pd.DataFrame(np.random.default_rng(0).random((3_000, 130)).round(2)).add_prefix("x")
    noise.join(shop(3_000)).to_csv(tmp_path / "shop.csv", index=False)
    store = tmp_path / "store"
    environment = {"ENCODER_LAB_FOLDER": str(store), "ENCODER_LAB_JOBS": "1"}
    with serving(tmp_path / "log", environment=environment) as server, cable_to(server.port) as (port, cut):
        visitor = Visitor(browser, f"http://127.0.0.1:{port}")
        visitor.upload(tmp_path / "shop.csv")
        expect_text(visitor, "for 24 hours after you last use it")
        for move in (visitor.page.reload, visitor.page.go_back, visitor.page.reload):
            move()
            expect_text(visitor, "3,000 rows")
            visitor.settle()
        visitor.go("Compare")
        visitor.press(visitor.page.get_by_test_id("stPopoverButton").filter(has_text="Model", visible=True))
        visitor.choose("Model", "Random forest")
        visitor.page.keyboard.press("Escape")
        press_compare(visitor)
        expect_text(visitor, "Training")

        visitor.page.reload()
        expect_text(visitor, "Training")
        worker = slow_worker(server)
        wait_for_the_forest(worker)
        visitor.click("Cancel")
        wait_until(lambda: not worker.is_running())
        expect_text(visitor, "The run was cancelled")

        press_compare(visitor)
        slow_worker(server).kill()
        expect_text(visitor, "A worker process was killed")

        cut()
        visitor.go("Columns")
        visitor.page.go_back()
        expect_text(visitor, "A worker process was killed")

        stranger = Visitor(browser, visitor.page.url)
        expect_text(stranger, "That table is not here")
        assert "shop.csv" not in stranger.page.content()
        stranger.close()
        with pytest.raises(InvalidStatus):
            connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", origin="http://elsewhere.test", proxy=None)

        press_compare(visitor)
        slow_worker(server)
        workers = psutil.Process(server.process.pid).children()
        server.stop()
        assert not any(each.is_running() for each in workers)

        with serving(tmp_path / "log", environment=environment, port=server.port) as server:
            visitor.page.reload()
            expect_text(visitor, "Training")
            visitor.click("Cancel")
            visitor.go("Export")
            visitor.page.get_by_text("Repeat this work").click()
            visitor.download("Settings", tmp_path)
            download = visitor.downloaded_from
            assert (visitor.page.request.get(download).status, status_of(download)) == (200, 404)
            visitor.go("Data")
            visitor.click("Forget this table")
            visitor.click("Forget it")
            expect_text(visitor, "start from a sample")
            assert visitor.page.request.get(download).status == 404
            assert [path for path in store.rglob("*") if path.is_file() and path.suffix != ".lock"] == []
            assert "Traceback" not in server.log.read_text()
    visitor.close()
