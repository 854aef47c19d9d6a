"""Cleaning up when the server stops. Python's own exit hooks do not run after a termination signal."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

at_shutdown = ExitStack()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    with at_shutdown:
        yield
