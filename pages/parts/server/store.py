"""Workspaces on disk: a private folder for each browser, and in it a folder for each of its tables.

One server owns the store, and deletes only files and folders whose names it gives itself.
"""

import json
import logging
import math
import os
import pickle
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import filelock

import encoders
from encoders.messages import InputError
from encoders.outputs import replace_whole

_log = logging.getLogger(__name__)

FORMAT = 2  # format 1 lacks the time of the upload and the tags of other readings
TABLE_NAME = re.compile("[0-9a-f]{24}(-[0-9a-f]{8})?")  # a digest of the file, then one of the sheet
_RECORD, _UPLOAD = "workspace.json", "upload"
_DRAFT, _RESULT = re.compile(r"\.[0-9a-f]{32}\.part"), re.compile(r"\d+\.[0-9a-f]{12}\.result")
_HANDOVER_SECONDS = 60  # for a server that is just stopping


class NotSaved(Exception):
    """The message is for visitors, so it names no path."""


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NotSaved(f"The server cannot write to its disk: {error.strerror}.") from error


def _make_private(folder: Path) -> None:
    """Refuse a folder that another user made, since it could hold anything."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if hasattr(os, "getuid") and folder.stat().st_uid != os.getuid():
        raise NotSaved("The server's folder for tables belongs to another user.")


@cache
def _code_version() -> bytes:
    sources = sorted(Path(encoders.__file__).parent.rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in sources)).digest()


def result_name(number: int, recipe: str) -> str:
    """Return the name of a run's file, which stands for all that the result was computed from."""
    return f"{number}.{sha256(_code_version() + recipe.encode()).hexdigest()[:12]}.result"


@dataclass(frozen=True)
class StoredTable:
    """One table's folder."""

    path: Path

    @property
    def used_at(self) -> float:
        return self.path.stat().st_mtime

    @property
    def size(self) -> int:
        return sum(file.stat().st_size for file in self._files())

    def exists(self) -> bool:
        return (self.path / _RECORD).exists()

    def mark_used(self, moment: float) -> None:
        with _writing():
            os.utime(self.path, (moment, moment))

    def record(self) -> dict[str, Any]:
        try:
            record = json.loads((self.path / _RECORD).read_bytes())
            version = record["encoder_lab_workspace"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError("The saved workspace is damaged.") from error
        if version > FORMAT:
            raise InputError("A later release saved this workspace. Upgrade Encoder Lab, or upload the file again.")
        return {"added_at": self.used_at, "other_readings": [], "mappings": {}} | record

    def upload(self) -> bytes:
        """Return the file as it is on the disk, or nothing if it is gone."""
        path = self.path / _UPLOAD
        return path.read_bytes() if path.exists() else b""

    def drop_upload(self) -> None:
        (self.path / _UPLOAD).unlink(missing_ok=True)

    def result(self, name: str) -> Any:
        """Return a stored result, or None. Pickles are safe here: only this user can have written into the folder."""
        path = self.path / name
        if not path.exists():
            return None
        try:
            return pickle.loads(path.read_bytes())
        except Exception as error:  # other versions of the libraries, say; pickle may raise anything
            _log.warning("A stored result cannot be read, and is dropped: %r", error)
            path.unlink(missing_ok=True)
            return None

    def save(self, record: dict[str, Any], upload: bytes | None, results: Mapping[str, Any]) -> None:
        """Write what is new. The record follows the file, so a workspace that can be found is whole."""
        content = json.dumps({"encoder_lab_workspace": FORMAT, **record}, ensure_ascii=False).encode()
        with _writing():
            _make_private(self.path.parent)
            _make_private(self.path)
            if upload is not None and not (self.path / _UPLOAD).exists():
                replace_whole(self.path / _UPLOAD, lambda file: file.write(upload))
            replace_whole(self.path / _RECORD, lambda file: file.write(content))
            for file in self._files():
                if _RESULT.fullmatch(file.name) and file.name not in results:
                    file.unlink()
            for name, result in results.items():
                if not (self.path / name).exists():
                    replace_whole(self.path / name, partial(pickle.dump, result))

    def drop_drafts(self) -> None:
        used_at = self.used_at
        for file in self._files():
            if _DRAFT.fullmatch(file.name):
                file.unlink()
                self.mark_used(used_at)

    def delete(self) -> None:
        """The record goes first, so that a kill leaves nothing that passes for a workspace."""
        with _writing():
            for file in sorted(self._files(), key=lambda file: file.name != _RECORD):
                file.unlink()
        for folder in (self.path, self.path.parent):
            with suppress(OSError):  # it holds something else
                folder.rmdir()

    def _files(self) -> list[Path]:
        def is_ours(name: str) -> bool:
            return name in (_RECORD, _UPLOAD) or bool(_DRAFT.fullmatch(name) or _RESULT.fullmatch(name))

        return [file for file in self.path.glob("*") if is_ours(file.name) and file.is_file()]


class Store:
    def __init__(self, folder: Path, hours: float, most_bytes: int) -> None:
        self.hours, self.most_bytes = hours, most_bytes
        self._folder = folder / "workspaces"
        self._lock = filelock.FileLock(self._folder / "owner.lock", thread_local=False)
        self._patient_until = math.inf

    @property
    def is_open(self) -> bool:
        return self._lock.is_locked

    def open(self) -> None:
        """Become the folder's one owner, or raise `NotSaved`.

        A folder that stays taken is left alone for good, so that its owner finds it free after a restart.
        """
        if not self.is_open and time.monotonic() < self._patient_until:
            with _writing():
                _make_private(self._folder)
                try:
                    self._lock.acquire(blocking=False)
                except filelock.Timeout:
                    self._patient_until = min(self._patient_until, time.monotonic() + _HANDOVER_SECONDS)
        if not self.is_open:
            raise NotSaved("When this server started, another was using the same folder for its tables.")

    def close(self) -> None:
        self._lock.release()

    def exists(self) -> bool:
        return self._folder.exists()

    def stored_table(self, browser: str, table: str) -> StoredTable:
        return StoredTable(self._folder / browser / table)

    def stored_tables(self, browser: str) -> list[StoredTable]:
        """Return that browser's tables, the most recently used first."""
        return [stored for stored in self._found(browser) if stored.exists() and not self.has_expired(stored)]

    def has_expired(self, stored: StoredTable) -> bool:
        return time.time() - stored.used_at >= self.hours * 3600

    def sweep(self) -> None:
        """Delete what has expired or a kill left half written, then the least recently used until the rest fits."""
        total = 0
        for stored in self._found("*"):
            try:
                stored.drop_drafts()
                if not stored.exists() or self.has_expired(stored) or total + stored.size > self.most_bytes:
                    stored.delete()
                else:
                    total += stored.size
            except (NotSaved, OSError) as error:  # the others must still go
                _log.warning("A stored table cannot be deleted: %s", error.__cause__ or error)

    def _found(self, browser: str) -> list[StoredTable]:
        if not self.is_open:
            return []
        found = [
            StoredTable(path)
            for path in self._folder.glob(f"{browser}/*")
            if TABLE_NAME.fullmatch(path.parent.name) and TABLE_NAME.fullmatch(path.name) and path.is_dir()
        ]
        return sorted(found, key=lambda stored: -stored.used_at)
