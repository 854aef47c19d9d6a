"""A file that a visitor asked for, from the click until the browser has it."""

import secrets
import time
from dataclasses import dataclass, field
from urllib.parse import quote

from starlette.responses import Response

from encoders.jobs.job import Call

ROUTE = "/{base:path}downloads/{token}"  # beside the pages, under whatever path the server has
_KEEP_SECONDS = 60  # after it was fetched, since some browsers ask twice


@dataclass(eq=False)
class Download:
    file_name: str
    call: Call  # its value is the file's content
    tab: str
    token: str = field(default_factory=secrets.token_hex)
    started_at: float = field(default_factory=time.monotonic)
    fetched_at: float | None = None

    @property
    def address(self) -> str:
        return f"downloads/{self.token}"

    @property
    def was_fetched(self) -> bool:
        return self.fetched_at is not None

    @property
    def has_expired(self) -> bool:
        return self.fetched_at is not None and time.monotonic() - self.fetched_at > _KEEP_SECONDS

    def fetch(self) -> Response:
        self.fetched_at = time.monotonic()
        headers = {
            "Content-Disposition": f"attachment; filename*=UTF-8''{quote(self.file_name, safe='')}",
            "Cache-Control": "no-store",
            "Content-Encoding": "identity",  # compressing a large table takes longer than sending it
        }
        return Response(self.call.value(), headers=headers, media_type="application/octet-stream")
