"""Workspaces on disk: a private folder for each browser, and in it a folder for each of its tables."""

import json
import logging
import os
import pickle
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import encoders
from encoders.messages import InputError, quote
from encoders.outputs import write_whole

_log = logging.getLogger(__name__)

FORMAT = 1
_RECORD, _UPLOAD = "workspace.json", "upload"


@cache
def _code_version() -> str:
    """Results are a cache: those that other code made are not read."""
    sources = sorted(Path(encoders.__file__).parent.rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


@dataclass(frozen=True)
class StoredTable:
    """One table's folder."""

    path: Path

    @property
    def used_at(self) -> float:
        return self.path.stat().st_mtime

    @property
    def size(self) -> int:
        return sum(file.stat().st_size for file in self.path.iterdir())

    def exists(self) -> bool:
        return (self.path / _RECORD).exists()

    def mark_used(self, moment: float) -> None:
        os.utime(self.path, (moment, moment))

    def record(self) -> dict[str, Any]:
        try:
            record = json.loads((self.path / _RECORD).read_bytes())
        except (OSError, ValueError) as error:
            raise InputError("The saved workspace is damaged.") from error
        if record["encoder_lab_workspace"] > FORMAT:
            raise InputError("A later release saved this workspace. Upgrade Encoder Lab, or upload the file again.")
        return record

    def upload(self) -> bytes:
        try:
            return (self.path / _UPLOAD).read_bytes()
        except OSError as error:
            raise InputError("The saved copy of the file is gone. Upload it again.") from error

    def save(self, record: dict[str, Any], upload: bytes | None) -> None:
        """The record goes last, so a workspace that can be found is whole."""
        try:
            for folder in (self.path.parents[1], self.path.parent, self.path):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot write {quote(self.path.parents[1], 200)}: {error.strerror}.") from error
        if upload is not None and not (self.path / _UPLOAD).exists():
            write_whole(self.path / _UPLOAD, lambda file: file.write(upload))
        content = json.dumps({"encoder_lab_workspace": FORMAT, **record}, ensure_ascii=False).encode()
        write_whole(self.path / _RECORD, lambda file: file.write(content))

    def result(self, number: int) -> Any:
        """Pickles are safe here: only this user's own server can have written into the folder."""
        path = self._result_path(number)
        if not path.exists():
            return None
        try:
            return pickle.loads(path.read_bytes())
        except Exception as error:  # a power cut, or other versions of the libraries; pickle may raise anything
            _log.warning("A stored result cannot be read, and is dropped: %r", error)
            path.unlink(missing_ok=True)
            return None

    def save_results(self, results: dict[int, Any]) -> None:
        """A result never changes, so only new ones are written. All others are deleted."""
        paths = {self._result_path(number): result for number, result in results.items()}
        for path in set(self.path.glob("*.result")) - set(paths):
            path.unlink()
        for path, result in paths.items():
            if not path.exists():
                write_whole(path, partial(pickle.dump, result))

    def delete(self) -> None:
        if self.path.exists():
            shutil.rmtree(self.path)

    def _result_path(self, number: int) -> Path:
        return self.path / f"{number}.{_code_version()}.result"


@dataclass(frozen=True)
class Store:
    folder: Path
    hours: float
    most_bytes: int

    def make_private(self) -> None:
        """A folder that another user made could hold anything, so it is refused."""
        try:
            self._workspaces.mkdir(mode=0o700, parents=True, exist_ok=True)
            if hasattr(os, "getuid") and self._workspaces.stat().st_uid != os.getuid():
                raise InputError(f"The folder {quote(self._workspaces, 200)} belongs to another user.")
            self._workspaces.chmod(0o700)
        except OSError as error:
            raise InputError(f"Cannot write {quote(self._workspaces, 200)}: {error.strerror}.") from error

    def stored_table(self, browser: str, table: str) -> StoredTable:
        return StoredTable(self._workspaces / browser / table)

    def stored_tables(self, browser: str) -> list[StoredTable]:
        """The most recently used first."""
        kept = [stored for stored in self._found(f"{browser}/*") if stored.exists() and not self.has_expired(stored)]
        return sorted(kept, key=lambda stored: -stored.used_at)

    def has_expired(self, stored: StoredTable) -> bool:
        return time.time() - stored.used_at > self.hours * 3600

    def sweep(self) -> None:
        """Delete what has expired, and then the least recently used until the rest fits."""
        total = 0
        for stored in sorted(self._found("*/*"), key=lambda stored: -stored.used_at):
            total += stored.size
            if self.has_expired(stored) or total > self.most_bytes:
                total -= stored.size
                stored.delete()
        for browser in self._workspaces.glob("*"):
            if browser.is_dir() and not any(browser.iterdir()):
                browser.rmdir()

    @property
    def _workspaces(self) -> Path:
        return self.folder / "workspaces"

    def _found(self, pattern: str) -> Iterator[StoredTable]:
        return (StoredTable(path) for path in self._workspaces.glob(pattern) if path.is_dir())
