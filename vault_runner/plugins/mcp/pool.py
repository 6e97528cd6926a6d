"""Connections that are kept between runs, and opened again when they break."""

from __future__ import annotations

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING, Any

from vault_runner.plugins import RunFailed
from vault_runner.plugins.mcp.server import Server

if TYPE_CHECKING:
    import mcp_types as types

    from vault_runner.plugins.mcp.connection import Connection


def is_read_only(tool: types.Tool) -> bool:
    return bool(tool.annotations and tool.annotations.read_only_hint)


class Pool:
    def __init__(self) -> None:
        self._connections: set[Connection] = set()
        self._closed = False

    async def tools(self, server: Server) -> list[types.Tool]:
        """List a server's tools, reconnecting once if a kept connection has broken.

        The list is not cached, so each run also learns whether the server is still there.
        """
        connection = await self._connection(server)
        was_reused = connection.has_answered
        try:
            return await connection.tools()
        except RunFailed:
            if not was_reused:
                raise
        return await (await self._connection(server)).tools()

    async def call(
        self, server: Server, tool: str, arguments: dict[str, Any], as_data: bool
    ) -> str:
        connection = await self._connection(server)
        if not connection.has_answered:
            await connection.tools()  # starting is not counted against the call's time
        return await connection.call(tool, arguments, as_data)

    def keep_only(self, servers: list[Server]) -> None:
        """Close the connections to all other servers. A busy one is left for a later call."""
        for connection in self._connections:
            if connection.server not in servers and not connection.users:
                connection.close()

    async def close(self) -> None:
        self._closed = True
        for connection in self._connections:
            connection.close()
        if self._connections:
            await asyncio.wait([connection.task for connection in self._connections])

    async def _connection(self, server: Server) -> Connection:
        secrets = await asyncio.to_thread(_prepare_to_connect, server)
        if self._closed:
            raise RunFailed(f"{server} was disconnected.")
        for known in self._connections:
            if known.is_open and known.server == server:
                if known.secrets == secrets:
                    return known
                if not known.users:
                    known.close()
        from vault_runner.plugins.mcp.connection import Connection

        self._connections.add(connection := Connection(server, secrets))
        connection.task.add_done_callback(lambda _: self._connections.discard(connection))
        return connection


def _prepare_to_connect(server: Server) -> dict[str, str]:
    """Check that the server can be started, import the SDK, and return the secrets. Blocks."""
    secrets = server.secrets()
    server.check_target(secrets)
    import_module("vault_runner.plugins.mcp.connection")  # too slow to do on the loop
    return secrets
