"""The vault as an MCP server at /mcp. The API's token and guards stand in front of it."""

from __future__ import annotations

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Receive, Scope, Send

    from vault_runner.host.host import Host

_OFF = "MCP over HTTP is switched off. Switch on `serveMcp.http` in the settings."


class McpEndpoint:
    """An ASGI app, for `async with`. The SDK is imported at the first request that it serves."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._app: asyncio.Future[ASGIApp] | None = None
        self._task: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        task, self._task, self._app = self._task, None, None
        if task:
            task.cancel()
            await asyncio.wait([task])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (await self._host.config.get())["serveMcp"]["http"]:
            from vault_runner.web.api.responses import failure_reply

            return await failure_reply(404, _OFF)(scope, receive, send)
        if self._app is None:
            self._app = asyncio.get_running_loop().create_future()
            # The SDK's task group must be left by the task that entered it.
            self._task = asyncio.create_task(self._keep_open(self._app))
        app = await asyncio.shield(self._app)
        return await app(scope, receive, send)

    async def _keep_open(self, ready: asyncio.Future[ASGIApp]) -> None:
        try:
            await asyncio.to_thread(import_module, "vault_runner.web.mcp.protocol")
            from vault_runner.tools.over_mcp import http_app
            from vault_runner.web.mcp.protocol import vault_server

            async with http_app(vault_server(self._host)) as app:
                ready.set_result(app)
                await asyncio.Event().wait()
        finally:
            ready.cancel()
