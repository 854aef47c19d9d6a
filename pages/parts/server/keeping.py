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


class Workspaces:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._open: dict[Address, _Open] = {}
        self._lock = threading.RLock()
        self._closed = False
        self.why_no_store: str | None = None
        if store.hours or store.exists():
            self._open_store()
            store.sweep()
        if not store.hours:  # that sweep has deleted what earlier servers stored
            store.close()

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
        if not self.store.is_open or not stored.exists() or self.store.has_expired(stored):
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
            sheets = [Address(address.browser, each.table) for each in self.recent(address.browser)]
            for sheet in {address, *(each for each in sheets if each.file == address.file)}:
                if reason := self._delete(sheet):
                    raise InputError(f"The table could not be deleted from the disk. {reason}")

    def replace(self, address: Address, space: "Workspace") -> "Workspace":
        with self._lock:
            self._delete(address)
            return self.add(address, space)

    def sweep(self, is_connected: Callable[[str], bool]) -> None:
        with self._lock:
            if self.store.hours and not self._closed:
                self._open_store()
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
            if version != known.tried_version or (retry and known.not_saved):
                known.tried_version = version
                self._write(known.space, stored)
                known.not_saved = None
            if not known.not_saved and stored.exists():
                stored.mark_used(known.used_at)
        except NotSaved as error:
            if str(error) != known.not_saved and error.__cause__:
                _log.warning("A workspace could not be saved: %s", error.__cause__)
            known.not_saved = str(error)

    def _write(self, space: "Workspace", stored: StoredTable) -> None:
        from pages.parts.server import records

        self.store.open()
        is_new = not stored.exists()
        if len(space.source.content) <= self.store.most_bytes:
            records.save(space, stored)
        if not stored.exists() or stored.size > self.store.most_bytes:  # by itself, or with its runs
            stored.delete()
            raise NotSaved("It is larger than the space that this server sets aside for all tables.")
        if is_new:
            stored.mark_used(time.time())
            self.store.sweep()

    def _open_store(self) -> None:
        try:
            self.store.open()
            self.why_no_store = None
        except NotSaved as error:
            if self.why_no_store is None:
                _log.warning("Tables are kept in memory. %s %s", error, error.__cause__ or "Set ENCODER_LAB_FOLDER.")
            self.why_no_store = str(error)

    def _delete(self, address: Address) -> NotSaved | None:
        """Return why its files are still there, if they are. The sweep tries again once they have expired."""
        with self._lock:
            self._release(address)
            try:
                if self.store.is_open:
                    self._stored(address).delete()
            except NotSaved as reason:
                return reason
        return None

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
    label: dict[str, Any] = {name: record.get(name) for name in ("name", "rows", "target", "sheet", "added_at")}
    return Recent(stored.path.name, stored.used_at, **label)


@st.cache_resource(show_spinner=False)
def workspaces() -> Workspaces:
    folder = os.environ.get("ENCODER_LAB_FOLDER") or platformdirs.user_state_dir("encoder-lab", appauthor=False)
    hours = number_from_environment("ENCODER_LAB_KEEP_HOURS", 24)
    return Workspaces(Store(Path(folder), hours, int(MEGABYTE * number_from_environment("ENCODER_LAB_KEEP_MB", 5_000))))
