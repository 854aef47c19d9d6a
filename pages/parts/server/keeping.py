"""Every browser's workspaces: in memory while they are in use, and on disk until they expire."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs
import streamlit as st

from encoders.jobs.machine import MEGABYTE, number_from_environment
from encoders.messages import InputError
from pages.parts.server import internals
from pages.parts.server.downloads import Download
from pages.parts.server.jobs import scheduler
from pages.parts.server.store import Store, StoredTable

if TYPE_CHECKING:
    from pages.parts.server.workspace import Workspace

_IDLE_SECONDS = 15 * 60  # then a workspace that no tab shows leaves memory
HOURS_WITHOUT_DISK = 1
_TOO_LARGE = "It is larger than the space that this server sets aside for all tables."


@dataclass(frozen=True)
class Address:
    browser: str  # a digest of its cookie
    table: str  # a digest of the file, which differs from browser to browser
    may_be_stored: bool = field(default=True, compare=False)  # without a cookie, nobody could ever open it again


@dataclass(frozen=True)
class Recent:
    table: str
    name: str
    rows: int
    target: str | None
    used_at: float


@dataclass(eq=False)
class _Open:
    space: "Workspace"
    used_at: float = field(default_factory=time.time)
    tabs: set[str] = field(default_factory=set)  # that show it
    saved_version: Any = None
    not_saved: str | None = None  # why


class Workspaces:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._open: dict[Address, _Open] = {}
        self._lock = threading.RLock()
        self._closed = False

    def hours_for(self, address: Address) -> float:
        return self.store.hours if self.is_stored(address) else HOURS_WITHOUT_DISK

    def is_stored(self, address: Address) -> bool:
        return bool(self.store.hours) and address.may_be_stored

    def find(self, address: Address) -> "Workspace | None":
        """From memory, or else from the disk."""
        if known := self._open.get(address):
            if not self._has_expired(address, known):
                return known.space
            self.forget(address)
        stored = self._stored(address)
        if not self.is_stored(address) or not stored.exists() or self.store.has_expired(stored):
            return None
        from pages.parts.server import records  # the first page needs no pandas

        self.store.make_private()
        space = records.restore(stored, address.browser)
        with self._lock:
            if stored.exists():
                return self.add(address, space)
        space.close()  # it was forgotten while its file was being read
        return None

    def add(self, address: Address, space: "Workspace") -> "Workspace":
        """If another tab opened the same table meanwhile, that workspace stands."""
        with self._lock:
            kept = self._open.setdefault(address, _Open(space)).space
        if kept is not space:
            space.close()
        return kept

    def use(self, address: Address | None, tab: str) -> None:
        """The tab shows this table and no other. Saves what has changed."""
        with self._lock:
            for each in self._open.values():
                each.tabs.discard(tab)
            if address and (known := self._open.get(address)):
                known.used_at = time.time()
                known.tabs.add(tab)
                stored = self._stored(address)
                if not stored.exists() and not known.not_saved:  # it made room for others, and is now the latest again
                    known.saved_version = None
                self._save(address, known)
                if self.is_stored(address) and stored.exists():
                    stored.mark_used(known.used_at)

    def download(self, browser: str, token: str) -> Download | None:
        """Return that browser's download. Without a cookie there are only samples, so the token is enough."""
        for address, known in list(self._open.items()):
            if token in known.space.downloads and (address.browser == browser or not address.may_be_stored):
                return known.space.downloads.get(token)
        return None

    def why_not_saved(self, address: Address) -> str | None:
        return known.not_saved if (known := self._open.get(address)) else None

    def recent(self, browser: str) -> list[Recent]:
        with self._lock:
            found = {each.table: each for each in self._recent_on_disk(browser)}
            for address, known in self._open.items():
                if address.browser == browser and not self._has_expired(address, known):
                    source, tagged = known.space.source, known.space.tagged
                    name = source.sample.title if source.sample else source.name
                    found[address.table] = Recent(
                        address.table, name, tagged.table.rows, tagged.tags.target, known.used_at
                    )
        return sorted(found.values(), key=lambda each: -each.used_at)

    def forget(self, address: Address) -> None:
        with self._lock:
            self._release(address)
            self._stored(address).delete()

    def sweep(self, is_connected: Callable[[str], bool]) -> None:
        with self._lock:
            for address, known in list(self._open.items()):
                self._save(address, known)  # a run may have finished with nobody watching
                known.space.drop_old_downloads()
                in_use = any(map(is_connected, known.tabs)) or any(past.job for past in known.space.runs)
                can_reopen = self.is_stored(address) and not known.not_saved
                if self._has_expired(address, known):
                    self.forget(address)
                elif can_reopen and not in_use and time.time() - known.used_at > _IDLE_SECONDS:
                    self._release(address)
            self.store.sweep()

    def close(self) -> None:
        """Before the workers stop, so that runs are stored as running and begin again after a restart."""
        with self._lock:
            for address, known in self._open.items():
                self._save(address, known)
            self._closed = True

    def _recent_on_disk(self, browser: str) -> list[Recent]:
        found = []
        for stored in self.store.stored_tables(browser):
            try:
                record = stored.record()
            except InputError:  # it is listed all the same, and opening it says what is wrong
                record = {"name": "A table that cannot be opened", "rows": 0, "target": None}
            found.append(Recent(stored.path.name, record["name"], record["rows"], record["target"], stored.used_at))
        return found

    def _save(self, address: Address, known: _Open) -> None:
        from pages.parts.server import records

        version, stored = records.version_of(known.space), self._stored(address)
        if self._closed or self._open.get(address) is not known or not self.is_stored(address):
            return
        if version == known.saved_version:
            return
        known.saved_version, known.not_saved, is_new = version, None, not stored.exists()
        try:
            if len(known.space.source.content) > self.store.most_bytes:
                raise InputError(_TOO_LARGE)
            self.store.make_private()
            records.save(known.space, stored)
        except InputError as error:
            known.not_saved = str(error)
            return
        stored.mark_used(known.used_at)
        if stored.size > self.store.most_bytes:  # with its runs
            known.not_saved = _TOO_LARGE
            stored.delete()
        elif is_new:
            self.store.sweep()

    def _release(self, address: Address) -> None:
        if known := self._open.pop(address, None):
            known.space.close()
            for tab in known.tabs:
                internals.drop_shown_tables(tab)
            scheduler().drop_tables()

    def _has_expired(self, address: Address, known: _Open) -> bool:
        return time.time() - known.used_at > self.hours_for(address) * 3600

    def _stored(self, address: Address) -> StoredTable:
        return self.store.stored_table(address.browser, address.table)


@st.cache_resource(show_spinner=False)
def workspaces() -> Workspaces:
    folder = os.environ.get("ENCODER_LAB_FOLDER") or platformdirs.user_state_dir("encoder-lab", appauthor=False)
    hours = number_from_environment("ENCODER_LAB_KEEP_HOURS", 24)
    return Workspaces(Store(Path(folder), hours, int(MEGABYTE * number_from_environment("ENCODER_LAB_KEEP_MB", 5_000))))
