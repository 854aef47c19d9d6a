"""What every request passes first: each browser gets a secret of its own, and other sites' pages are turned away."""

import re
import secrets
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "encoder_lab_browser"
_COOKIE_SECONDS = 365 * 24 * 3600


def secret_in(cookie: object) -> str | None:
    return cookie if isinstance(cookie, str) and re.fullmatch("[0-9a-f]{64}", cookie) else None


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and _comes_from_another_site(HTTPConnection(scope)):
            await send({"type": "websocket.close", "code": 1008})
        elif scope["type"] == "http":
            await self._app(scope, receive, _with_cookie(HTTPConnection(scope), send))
        else:
            await self._app(scope, receive, send)


def _comes_from_another_site(connection: HTTPConnection) -> bool:
    """Streamlit would refuse it too, but only after asking another host for this machine's public address."""
    origin = connection.headers.get("origin")
    if origin is None or not st.get_option("server.enableCORS"):
        return False
    named = [*st.get_option("server.corsAllowedOrigins"), st.get_option("browser.serverAddress")]
    allowed = {urlsplit(each if "//" in each else f"//{each}").hostname for each in named} - {"localhost"}
    return urlsplit(origin).netloc != connection.headers.get("host") and urlsplit(origin).hostname not in allowed


def _with_cookie(connection: HTTPConnection, send: Send) -> Send:
    """Each page that is served renews the cookie. Scripts cannot read it."""

    async def send_with_cookie(message: Message) -> None:
        if message["type"] == "http.response.start" and "text/html" in connection.headers.get("accept", ""):
            secret = secret_in(connection.cookies.get(COOKIE)) or secrets.token_hex(32)
            secure = "; Secure" if connection.url.scheme == "https" else ""
            MutableHeaders(scope=message).append(
                "set-cookie", f"{COOKIE}={secret}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax{secure}"
            )
        await send(message)

    return send_with_cookie
