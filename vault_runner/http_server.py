"""Serving an ASGI app on the process's own loop."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING

import uvicorn

if TYPE_CHECKING:
    from starlette.types import ASGIApp


@asynccontextmanager
async def serving(app: ASGIApp, listening: socket.socket) -> AsyncIterator[None]:
    server = _Server(
        uvicorn.Config(
            app,
            interface="asgi3",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            log_config=None,
            log_level="critical",
            access_log=False,  # the sign-in link holds the token
        )
    )
    task = asyncio.create_task(server.serve([listening]))
    try:
        yield
    finally:
        server.stopping.set()
        await task


class _Server(uvicorn.Server):
    """A uvicorn server that stops when `stopping` is set.

    It leaves signals to the command, and does not wake ten times a second to look for them.
    """

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stopping = asyncio.Event()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield

    async def main_loop(self) -> None:
        await self.stopping.wait()
        for server in self.servers:
            server.close()
        if requests := set(self.server_state.tasks):  # an open page always has one waiting
            for request in requests:
                request.cancel()
            await asyncio.wait(requests, timeout=0.3)
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        self.force_exit = True
