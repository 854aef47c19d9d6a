"""Files are written whole or not at all."""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from encoders.messages import InputError, quote


def replace_whole(path: Path, write: Callable[[BinaryIO], object]) -> None:
    """Write a draft and rename it. A kill, a full disk or a power cut leaves the old file or the whole new one."""
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            write(file)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: str | Path, write: Callable[[BinaryIO], object]) -> None:
    """Write to a path that the user named, or say why that cannot be done."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device cannot be replaced
            with open(path, "wb") as stream:
                write(stream)
        else:
            replace_whole(Path(path).resolve(), write)
    except OSError as error:
        raise InputError(f"Cannot write {quote(path, 200)}: {error.strerror}. Choose another place.") from error


def own_file_kind(content: bytes) -> str | None:
    """Return "model" or "settings" if Encoder Lab saved this file as such, and otherwise None."""
    found = re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*"encoder_lab_(model|settings)"', content[:100])
    return found[1].decode() if found else None
