"""What every request passes first: each browser gets a secret of its own, and other sites' pages are turned away."""

import ipaddress
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from urllib.parse import SplitResult, urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "encoder_lab_browser"
_COOKIE_SECONDS = 365 * 24 * 3600
_FOREIGN_HOST = (
    "This server answers only at this machine's own address. "
    "Behind a proxy, name the public address in STREAMLIT_SERVER_CORS_ALLOWED_ORIGINS."
)


@dataclass(frozen=True)
class Browser:
    secret: str = field(repr=False)
    has_cookie: bool = True

    @classmethod
    def of(cls, cookies: Mapping[str, str]) -> "Browser":
        """Return the browser that sent these cookies, or a new one."""
        cookie = cookies.get(COOKIE)
        if isinstance(cookie, str) and re.fullmatch("[0-9a-f]{64}", cookie):
            return cls(cookie)
        return cls(secrets.token_hex(32), has_cookie=False)

    @property
    def id(self) -> str:
        return self.digest(b"browser")

    def digest(self, content: bytes) -> str:
        """Return a name for the content that tells nothing of it, nor of the secret."""
        digest = sha256(self.secret.encode())
        digest.update(content)
        return digest.hexdigest()[:24]


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        connection = HTTPConnection(scope)
        if scope["type"] == "websocket" and (_has_foreign_host(connection) or _comes_from_another_site(connection)):
            await send({"type": "websocket.close", "code": 1008})
        elif _has_foreign_host(connection):
            await PlainTextResponse(_FOREIGN_HOST, 400)(scope, receive, send)
        elif scope.get("method") == "GET" and "text/html" in connection.headers.get("accept", ""):
            # Only on GET: a browser withholds its cookie from another site's POST, and would seem to be new.
            await self._app(scope, receive, _with_cookie(connection, send))
        else:
            await self._app(scope, receive, send)


def _parts(address: str) -> SplitResult:
    return urlsplit(address if "//" in address else f"//{address}")


def _is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return f".{host}".endswith(".localhost")


def _named_addresses() -> list[SplitResult]:
    """Return the public addresses that whoever started the server has named."""
    named = list(st.get_option("server.corsAllowedOrigins"))
    if (own := st.get_option("browser.serverAddress")) != "localhost":  # Streamlit's default
        named.append(own)
    return [_parts(each) for each in named]


def _has_foreign_host(connection: HTTPConnection) -> bool:
    """Any site can point its own name at loopback, and its pages would then count as this server's."""
    if not _is_loopback(st.get_option("server.address")):
        return False
    host = _parts(connection.headers.get("host", "")).hostname
    return not _is_loopback(host) and host not in (each.hostname for each in _named_addresses())


def _comes_from_another_site(connection: HTTPConnection) -> bool:
    """Streamlit would refuse it too, but only after asking another host for this machine's public address."""
    if "origin" not in connection.headers or not st.get_option("server.enableCORS"):
        return False
    origin = _parts(connection.headers["origin"])
    is_named = any(each.netloc in (origin.netloc, origin.hostname) for each in _named_addresses())
    return origin.netloc != connection.headers.get("host") and not is_named


def _with_cookie(connection: HTTPConnection, send: Send) -> Send:
    """Each page that is served renews the cookie. Scripts cannot read it."""

    async def send_with_cookie(message: Message) -> None:
        if message["type"] == "http.response.start":
            secret = Browser.of(connection.cookies).secret
            secure = "; Secure" if connection.url.scheme == "https" else ""
            MutableHeaders(scope=message).append(
                "set-cookie", f"{COOKIE}={secret}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax{secure}"
            )
        await send(message)

    return send_with_cookie
