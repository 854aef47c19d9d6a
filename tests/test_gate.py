"""Which requests reach the dashboard, and which of them give a browser its secret."""

import asyncio

import pytest

from pages.parts.server import gate

OPTIONS = {"server.address": "127.0.0.1", "server.enableCORS": True, "browser.serverAddress": "localhost"}


@pytest.fixture
def answer(monkeypatch):
    """Returns the first message with which a server under these options answers a request."""

    async def dashboard(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": []})

    def ask(kind="http", method="GET", named=(), address="127.0.0.1", **headers):
        async def send(message):
            sent.append(message)

        options, sent = OPTIONS | {"server.corsAllowedOrigins": named, "server.address": address}, []
        monkeypatch.setattr(gate.st, "get_option", options.get)
        pairs = [(name.encode(), value.encode()) for name, value in ({"host": "localhost:8501"} | headers).items()]
        asyncio.run(gate.Gate(dashboard)({"type": kind, "method": method, "path": "/", "headers": pairs}, None, send))
        return sent[0]

    return ask


def test_only_a_page_that_was_fetched_sets_the_cookie(answer):
    assert gate.COOKIE.encode() in dict(answer(accept="text/html")["headers"])[b"set-cookie"]
    assert answer(method="POST", accept="text/html")["headers"] == []


@pytest.mark.parametrize(
    ("asked", "is_let_in"),
    [
        ({"host": "127.0.0.1:8501"}, True),
        ({"host": "[::1]:8501"}, True),
        ({"host": "lab.localhost"}, True),
        ({"host": "elsewhere.test", "origin": "http://elsewhere.test"}, False),
        ({"host": "localhost.elsewhere.test"}, False),
        ({"host": "lab.test", "origin": "https://lab.test", "named": ["https://lab.test"]}, True),
        ({"host": "lab.test", "address": "0.0.0.0"}, True),
    ],
)
@pytest.mark.parametrize("kind", ["http", "websocket"])
def test_a_server_on_loopback_answers_only_to_its_own_names(answer, kind, asked, is_let_in):
    assert (answer(kind, **asked).get("status") == 200) == is_let_in


@pytest.mark.parametrize(
    ("named", "is_let_in"), [([], False), (["http://localhost:8080"], True), (["localhost:9"], False)]
)
def test_a_proxy_on_this_machine_is_let_in_once_it_is_named(answer, named, is_let_in):
    sent = answer("websocket", host="127.0.0.1:8501", origin="http://localhost:8080", named=named)
    assert (sent.get("status") == 200) == is_let_in
