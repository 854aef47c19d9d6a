"""Files are written whole or not at all."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from encoders.messages import InputError, quote


def write_whole(path: str | Path, write: Callable[[BinaryIO], object]) -> None:
    """An interruption or a full disk leaves whatever was at `path` untouched."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device cannot be replaced
            with open(path, "wb") as stream:
                write(stream)
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{uuid4().hex}.part")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                write(file)
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {quote(path, 200)}: {error.strerror}. Choose another place.") from error
