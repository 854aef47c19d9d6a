"""Every browser's workspaces: in memory while they are in use, and on disk until they expire."""

import logging
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs
import streamlit as st

from encoders.jobs.machine import MEGABYTE, number_from_environment
from encoders.messages import InputError
from pages.parts.server import downloads, internals
from pages.parts.server.gate import Browser
from pages.parts.server.jobs import scheduler
from pages.parts.server.store import NotSaved, Store, StoredTable

if TYPE_CHECKING:
    from pages.parts.server.workspace import Workspace

_log = logging.getLogger(__name__)
_IDLE_SECONDS = 15 * 60  # then a workspace that no tab shows leaves memory
_HOURS_WITHOUT_DISK = 1
_TOO_LARGE = "It is larger than the space that this server sets aside for all tables."


@dataclass(frozen=True)
class Address:
    browser: Browser
    table: str  # the browser's digest of the file; for any sheet but the first one read, a digest of its name follows

    @property
    def file(self) -> str:
        return self.table.partition("-")[0]


@dataclass(frozen=True)
class Recent:
    table: str
    used_at: float
    name: str
    rows: int = 0
    target: str | None = None
    sheet: str | None = None
    added_at: float = 0.0


@dataclass(eq=False)
class _Open:
    space: "Workspace"
    used_at: float = field(default_factory=time.time)
    tabs: set[str] = field(default_factory=set)  # that show it
    tried_version: Any = None  # the last that was saved, or could not be
    not_saved: str | None = None  # why
    is_worth_retrying: bool = False


class Workspaces:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._open: dict[Address, _Open] = {}
        self._lock = threading.RLock()
        self._closed = False
        try:
            if store.hours:
                store.open()
            else:
                store.delete_all()
        except NotSaved as error:
            _log.warning("Tables will be kept in memory. %s %s", error, error.__cause__ or "Set ENCODER_LAB_FOLDER.")
        store.sweep()

    def hours_for(self, address: Address) -> float:
        return self.store.hours if self.is_stored(address) else _HOURS_WITHOUT_DISK

    def is_stored(self, address: Address) -> bool:
        """Without a cookie, nobody could ever open it again."""
        return bool(self.store.hours) and address.browser.has_cookie

    def find(self, address: Address, content: bytes | None = None) -> "Workspace | None":
        """Return the workspace from memory, or else from the disk. `content` is its file, where that is at hand."""
        if known := self._open.get(address):
            if not self._has_expired(address, known):
                return known.space
            self._delete(address)
        stored = self._stored(address)
        if stored not in self.store.stored_tables(address.browser.id):
            return None
        from pages.parts.server import records  # the first page needs no pandas

        space = records.restore(stored, address.browser.id, partial(self._whole_upload, address, content))
        with self._lock:
            if stored.exists():
                return self.add(address, space)
        space.close()  # it was forgotten while its file was being read
        return None

    def add(self, address: Address, space: "Workspace") -> "Workspace":
        """Return the address's workspace: this one, unless another tab has opened the same table meanwhile."""
        with self._lock:
            kept = self._open.setdefault(address, _Open(space)).space
        if kept is not space:
            space.close()
        return kept

    def use(self, address: Address | None, tab: str) -> None:
        """Note that the tab shows this table and no other, and save what has changed."""
        with self._lock:
            for each in self._open.values():
                each.tabs.discard(tab)
            if address and (known := self._open.get(address)):
                known.used_at = time.time()
                known.tabs.add(tab)
                if not self._stored(address).exists() and not known.not_saved:
                    known.tried_version = None  # it made room for others, and is now the latest again
                self._save(address, known)

    def why_not_saved(self, address: Address) -> str | None:
        return known.not_saved if (known := self._open.get(address)) else None

    def recent(self, browser: Browser) -> list[Recent]:
        """Return the browser's tables, the most recently used first."""
        with self._lock:
            found = {stored.path.name: _recent_on_disk(stored) for stored in self.store.stored_tables(browser.id)}
            for address, known in self._open.items():
                if address.browser == browser and not self._has_expired(address, known):
                    found[address.table] = Recent(address.table, known.used_at, **known.space.label())
        return sorted(found.values(), key=lambda each: -each.used_at)

    def forget(self, address: Address) -> None:
        """Delete the file with all of its sheets."""
        with self._lock:
            for each in self.recent(address.browser):
                if (sheet := Address(address.browser, each.table)).file == address.file:
                    self._delete(sheet)
            self._delete(address)

    def replace(self, address: Address, space: "Workspace") -> "Workspace":
        with self._lock:
            self._delete(address)
            return self.add(address, space)

    def sweep(self, is_connected: Callable[[str], bool]) -> None:
        with self._lock:
            for address, known in list(self._open.items()):
                self._save(address, known, retry=True)  # a run may have finished with nobody watching
                in_use = any(map(is_connected, known.tabs)) or any(past.job for past in known.space.runs)
                can_reopen = self.is_stored(address) and not known.not_saved
                if self._has_expired(address, known):
                    self._delete(address)
                elif can_reopen and not in_use and time.time() - known.used_at > _IDLE_SECONDS:
                    self._release(address)
            self.store.sweep()

    def close(self) -> None:
        """Save before the workers stop, so that runs are stored as running and begin again after a restart."""
        with self._lock:
            for address, known in self._open.items():
                self._save(address, known, retry=True)
            self._closed = True
            self.store.close()

    def _whole_upload(self, address: Address, at_hand: bytes | None) -> bytes:
        stored = self._stored(address)
        content = stored.upload()
        if address.browser.digest(content) == address.file:
            return content
        with self._lock:
            stored.drop_upload()  # so that the next save writes it again
        if at_hand is None:
            raise InputError("The saved copy of the file is damaged. Upload it again, and your work on it comes back.")
        return at_hand

    def _save(self, address: Address, known: _Open, retry: bool = False) -> None:
        from pages.parts.server import records

        if self._closed or not self.is_stored(address):
            return
        version, stored = records.version_of(known.space), self._stored(address)
        try:
            if version != known.tried_version or (retry and known.is_worth_retrying):
                known.tried_version, known.is_worth_retrying = version, False
                known.not_saved = None if self._write(known.space, stored) else _TOO_LARGE
            if not known.not_saved and stored.exists():
                stored.mark_used(known.used_at)
        except NotSaved as error:
            if str(error) != known.not_saved and error.__cause__:
                _log.warning("A workspace could not be saved: %s", error.__cause__)
            known.not_saved, known.is_worth_retrying = str(error), True

    def _write(self, space: "Workspace", stored: StoredTable) -> bool:
        """Return whether the workspace fits into the store."""
        from pages.parts.server import records

        self.store.open()
        if len(space.source.content) > self.store.most_bytes:
            return False
        is_new = not stored.exists()
        records.save(space, stored)
        if stored.size > self.store.most_bytes:  # with its runs
            stored.delete()
        elif is_new:
            stored.mark_used(time.time())
            self.store.sweep()
        return stored.exists()

    def _delete(self, address: Address) -> None:
        with self._lock:
            self._release(address)
            if self.store.is_open:
                self._stored(address).delete()

    def _release(self, address: Address) -> None:
        if known := self._open.pop(address, None):
            known.space.close()
            downloads.drop(lambda download: download.table == address)
            for tab in known.tabs:
                internals.drop_shown_tables(tab)
            scheduler().drop_tables()

    def _has_expired(self, address: Address, known: _Open) -> bool:
        return time.time() - known.used_at > self.hours_for(address) * 3600

    def _stored(self, address: Address) -> StoredTable:
        return self.store.stored_table(address.browser.id, address.table)


def _recent_on_disk(stored: StoredTable) -> Recent:
    try:
        record = stored.record()
    except InputError:  # it is listed all the same, and opening it says what is wrong
        return Recent(stored.path.name, stored.used_at, "A table that cannot be opened")
    label = {name: record.get(name) for name in ("name", "rows", "target", "sheet", "added_at")}
    return Recent(stored.path.name, stored.used_at, **label)


@st.cache_resource(show_spinner=False)
def workspaces() -> Workspaces:
    folder = os.environ.get("ENCODER_LAB_FOLDER") or platformdirs.user_state_dir("encoder-lab", appauthor=False)
    hours = number_from_environment("ENCODER_LAB_KEEP_HOURS", 24)
    return Workspaces(Store(Path(folder), hours, int(MEGABYTE * number_from_environment("ENCODER_LAB_KEEP_MB", 5_000))))
