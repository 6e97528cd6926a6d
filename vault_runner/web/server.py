"""Serving HTTP on the host's own loop. Nothing heavy is loaded until the first request."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from vault_runner.http_server import serving
from vault_runner.web.listener import Listener
from vault_runner.web.mcp.endpoint import McpEndpoint

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Message, Receive, Scope, Send

    from vault_runner.host.host import Host

_log = logging.getLogger(__name__)


@asynccontextmanager
async def serve_http(
    host: Host, listener: Listener, token: str, names: Collection[str] = ()
) -> AsyncIterator[None]:
    async with McpEndpoint(host) as mcp:
        app = _OnFirstRequest(host, token, (*listener.names, *names), mcp)
        async with serving(app, listener.socket):
            yield


class _OnFirstRequest:
    """An ASGI app that imports and builds the real one when the first request comes."""

    def __init__(self, host: Host, token: str, names: Collection[str], mcp: ASGIApp) -> None:
        self._arguments = (host, token, names, mcp)
        self._building: asyncio.Future[ASGIApp] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False

        async def noting(message: Message) -> None:
            nonlocal has_begun
            has_begun = True
            await send(message)

        # In a thread, since the imports take a second that the schedule should not wait for.
        self._building = self._building or asyncio.ensure_future(asyncio.to_thread(self._build))
        try:
            app = await asyncio.shield(self._building)
            await app(scope, receive, noting)
        except asyncio.CancelledError:
            if not has_begun:
                await send({"type": "http.response.start", "status": 503, "headers": []})
                await send({"type": "http.response.body", "body": b"The host is stopping."})
            raise
        except Exception:
            _log.exception("A request for %r failed", scope["path"])
            raise

    def _build(self) -> ASGIApp:
        from vault_runner.web.app import build_app

        return build_app(*self._arguments)
