"""Housekeeping while the server runs, and when it stops. Python's own exit hooks miss a termination signal."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager

from streamlit import runtime

from pages.parts.server import copies
from pages.parts.server.keeping import workspaces

_log = logging.getLogger(__name__)
_SWEEP_SECONDS = 15
_MOST_DOWNLOADS = 500  # being made at once
_RECONNECT_SECONDS = 120  # Streamlit's own patience with a tab that has lost its connection

at_shutdown = ExitStack()
last_seen: dict[str, float] = {}  # when each tab was last connected


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    # A download waits for its job on one of these threads. Python would allow only four more than there are cores.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_MOST_DOWNLOADS))
    with at_shutdown:
        kept, sweeping = workspaces(), asyncio.create_task(_keep_house())
        try:
            yield
        finally:
            sweeping.cancel()
            kept.close()


async def _keep_house() -> None:
    while True:
        try:
            _close_departed_tabs()
            copies.expire_downloads()
            await asyncio.to_thread(workspaces().sweep, runtime.get_instance().is_active_session)
        except Exception:  # the next sweep must still happen
            _log.exception("Expired tables could not be cleared away")
        await asyncio.sleep(_SWEEP_SECONDS)


def _close_departed_tabs() -> None:
    """Streamlit would keep their state, and the data that it refers to, until some other tab closes."""
    server = runtime.get_instance()
    for tab, seen in list(last_seen.items()):
        if server.is_active_session(tab):
            last_seen[tab] = time.monotonic()
        elif time.monotonic() - seen > _RECONNECT_SECONDS - _SWEEP_SECONDS:
            server.close_session(tab)
            del last_seen[tab]
