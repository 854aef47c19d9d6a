"""A download's address works long enough to be fetched, whatever other visitors do, and no longer."""

import time
from types import SimpleNamespace

import pytest
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

from pages.parts.server import copies


@pytest.fixture
def server(monkeypatch):
    storage = MemoryMediaFileStorage("/media")
    files = MediaFileManager(storage)
    monkeypatch.setattr(copies, "_held", {})
    monkeypatch.setattr(copies.runtime, "exists", lambda: True)
    monkeypatch.setattr(copies.runtime, "get_instance", lambda: SimpleNamespace(media_file_mgr=files))

    def click(label, make, name, kind, **more):
        files.execute_deferred(files.add_deferred(make, kind, label, file_name=name))

    def download(tab, content):
        monkeypatch.setattr(copies, "get_script_run_ctx", lambda: SimpleNamespace(session_id=tab))
        copies.download_button("Get", lambda: content, "table.csv")

    def stored_bytes():
        return sum(each.byte_length for family in storage.get_stats().values() for each in family)

    monkeypatch.setattr(copies.st, "download_button", click)
    return SimpleNamespace(download=download, end_page=files.remove_orphaned_files, stored_bytes=stored_bytes)


def test_a_download_outlasts_other_clicks_but_not_its_time(server, monkeypatch):
    server.download("Ada", "12345")
    for _ in range(3):
        server.end_page()
        copies.expire_downloads()
    assert server.stored_bytes() == 5
    later = time.monotonic() + 16
    monkeypatch.setattr(time, "monotonic", lambda: later)
    copies.expire_downloads()
    assert server.stored_bytes() == 0


def test_forgetting_deletes_the_downloads_of_one_visitor(server):
    server.download("Ada", b"12345")
    server.download("Ben", b"12")
    copies.expire_downloads(["Ada"])
    assert server.stored_bytes() == 2
