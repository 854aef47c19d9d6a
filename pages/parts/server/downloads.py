"""The files that visitors have asked for, from the click until the browser has them."""

import secrets
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from encoders.jobs.job import Call
from pages.parts.server import internals
from pages.parts.server.gate import Browser

_SECONDS_AFTER_FETCH, _SECONDS_UNFETCHED = 60, 3600  # some browsers ask twice

_by_token: dict[str, "Download"] = {}


@dataclass(eq=False)
class Download:
    file_name: str
    call: Call  # its value is the file's content
    browser: Browser
    tab: str
    table: Hashable  # the address of the workspace that it comes from, if any
    token: str = field(default_factory=secrets.token_hex)
    started_at: float = field(default_factory=time.monotonic)
    fetched_at: float | None = None

    @property
    def address(self) -> str:
        return f"downloads/{self.token}"

    @property
    def has_expired(self) -> bool:
        if self.fetched_at is None:
            return time.monotonic() - self.started_at > _SECONDS_UNFETCHED
        return time.monotonic() - self.fetched_at > _SECONDS_AFTER_FETCH


def offer(download: Download) -> None:
    _by_token[download.token] = download


def adopt(browser: Browser, table: Hashable, tab: str) -> None:
    """Hand this tab the downloads from its table whose own tab has gone, as after a reload."""
    for each in list(_by_token.values()):
        if (each.browser, each.table) == (browser, table) and not internals.is_connected(each.tab):
            each.tab = tab


def awaited_by(tab: str) -> list[Download]:
    return [each for each in list(_by_token.values()) if each.tab == tab and each.fetched_at is None]


def drop(is_unwanted: Callable[[Download], bool]) -> None:
    for download in filter(is_unwanted, list(_by_token.values())):
        download.call.cancel()
        _by_token.pop(download.token, None)


def _send(request: Request) -> Response:
    """Return the file to the browser that asked for it. One without cookies has only samples, and needs no proof."""
    download = _by_token.get(request.path_params["token"])
    may_have_it = download and (download.browser == Browser.of(request.cookies) or not download.browser.has_cookie)
    if not (download and may_have_it and download.call.state == "finished"):
        return PlainTextResponse("This download has expired, or belongs to another browser.", 404)
    download.fetched_at = time.monotonic()
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(download.file_name, safe='')}",
        "Cache-Control": "no-store",
        "Content-Encoding": "identity",  # compressing a large table takes longer than sending it
    }
    return Response(download.call.value(), headers=headers, media_type="application/octet-stream")


ROUTE = Route("/{base:path}downloads/{token}", _send)  # beside the pages, under whatever path the server has
