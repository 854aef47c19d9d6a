"""What the server does apart from drawing pages: it keeps house, and stops tidily."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pages.parts.server import downloads, internals
from pages.parts.server.jobs import scheduler
from pages.parts.server.keeping import workspaces

_log = logging.getLogger(__name__)
_SWEEP_SECONDS = 15
_RECONNECT_SECONDS = 120  # Streamlit's own patience with a tab that has lost its connection

last_seen: dict[str, float] = {}  # when each tab was last connected


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Keep house while the server runs, and save as it stops. Python's exit hooks miss a termination signal."""
    internals.keep_uploads_in_memory()
    kept, sweeping = workspaces(), asyncio.create_task(_keep_house())
    try:
        yield
    finally:
        sweeping.cancel()
        kept.close()
        scheduler().close()


async def _keep_house() -> None:
    while True:
        try:
            _close_departed_tabs()
            downloads.drop(lambda download: download.has_expired)
            await asyncio.to_thread(workspaces().sweep, internals.is_connected)
        except Exception:  # the next sweep must still happen
            _log.exception("Expired tables could not be cleared away")
        await asyncio.sleep(_SWEEP_SECONDS)


def _close_departed_tabs() -> None:
    """Streamlit would keep their state, and the data that it refers to, until some other tab closes."""
    for tab, seen in list(last_seen.items()):
        if internals.is_connected(tab):
            last_seen[tab] = time.monotonic()
        elif time.monotonic() - seen > _RECONNECT_SECONDS - _SWEEP_SECONDS:
            internals.close_tab(tab)
            del last_seen[tab]
